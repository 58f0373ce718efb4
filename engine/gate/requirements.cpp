// Standing requirements need no baseline: they are checked on one run.
#include <algorithm>

#include "engine/gate/run_rules.h"
#include "engine/inspect.h"
#include "engine/rules/wording.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

void check_method(const Listing& listing, int index, const Requirement& required, const Policy& policy,
                  std::vector<Finding>& findings) {
  const Method& method = listing.methods[index];
  Analysis analysis;
  analysis.decoder.decode(listing, method, analysis.code);
  if (!analysis.code.damage.empty()) {
    fail("{}: cannot check the requirement on {}: {}; record the listing again", listing.origin_of(method).path,
         display_name(method.name), analysis.code.damage);
  }
  analyse(analysis);
  const auto violate = [&](Text kind, std::string message, std::vector<int> marks) {
    Finding finding = {.rule = "requirement",
                       .direction = Direction::regression,
                       .severity = Severity::error,
                       .pair = index,
                       .weight = 50,
                       .cause = hash_text(kind),
                       .message = std::move(message),
                       .diff = {.marks = std::move(marks)}};
    identify(listing, method, finding);
    findings.push_back(std::move(finding));
  };
  if (!gates(method))
    return violate(
        "tier",
        fmt::format("The policy has requirements for this method, but it only reached {}.", tier_name(method.tier)),
        {});

  const std::vector<int> loops = main_loops(analysis, policy.thresholds);
  int bits = 0;
  for (const int loop : loops) bits = std::max(bits, analysis.loops[loop].bits);
  for (size_t i = 0; loops.empty() && i < analysis.notes.size(); ++i)
    bits = std::max<int>(bits, analysis.notes[i].copies ? 0 : analysis.notes[i].vector_bits);
  if ((bits == scalable_bits ? 128 : bits) < required.min_bits) {
    violate(
        width_text(bits),
        fmt::format("The policy requires at least {} bits, but the method is {}.", required.min_bits, width_text(bits)),
        loops.empty() ? std::vector<int>{} : loop_marks(analysis, loops[0]));
  }
  for (const Cost cost : required.forbidden) {
    for (const int loop : loops) {
      std::vector<int> marks = cost_sites(analysis, loop, cost);
      if (marks.empty()) continue;
      std::string message = fmt::format("The policy forbids any {} in the hot loop, but the {} has {}.",
                                        cost_noun(cost), loop_name(analysis, loop), marks.size());
      violate(cost_noun(cost), std::move(message), std::move(marks));
      break;
    }
  }
}

}  // namespace

std::vector<Finding> check_requirements(const Listing& listing, const Policy& policy) {
  std::vector<Finding> findings;
  if (policy.requirements.empty()) return findings;
  const std::vector<int> methods = best_bodies(listing);
  for (const Requirement& required : policy.requirements) {
    if (!required.archs.empty() && std::ranges::count(required.archs, arch_of(listing)) == 0) continue;
    for (const std::string& pattern : required.methods) {
      bool exists = false;
      for (const int index : methods) {
        if (!matches_method(pattern, listing.methods[index].name)) continue;
        exists = true;
        // A level that was narrowed on purpose is held only to the requirements that name it.
        const std::string& scope = listing.origin_of(listing.methods[index]).scope;
        const std::string level = is_one_of(scope, {"avx2", "v128"}) ? scope : "native";
        if (required.levels.empty() ? level == "native" : std::ranges::count(required.levels, level) > 0)
          check_method(listing, index, required, policy, findings);
      }
      const Method missing = {.name = pattern};
      if (!exists)
        findings.push_back(make_finding("requirement", Severity::error, listing, &missing,
                                        "The policy requires this method, but it no longer exists."));
    }
  }
  return findings;
}

}  // namespace jitgate
