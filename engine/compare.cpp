#include "engine/compare.h"

#include <algorithm>

#include "engine/compare_method.h"
#include "engine/gate/coverage.h"
#include "engine/gate/run_rules.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/support/error.h"

namespace jitgate {

void load_analysis(const Listing& listing, int method, Analysis& analysis) {
  if (method >= 0) analysis.decoder.decode(listing, listing.methods[method], analysis.code);
  if (method < 0 || !analysis.code.damage.empty()) analysis.code.clear();
  analyse(analysis);
}

void identify(const Listing& listing, const Method& method, Finding& finding) {
  finding.method = display_name(method.name);
  finding.scope = listing.origin_of(method).scope;
  if (method.has_source) finding.source = method.place;
  finding.cause = mix_hash(mix_hash(finding.cause, hash_text(finding.rule)), static_cast<uint64_t>(finding.direction));
  for (const uint64_t part : {finding.cause, hash_text(portable_name(method.name))})
    finding.fingerprint = mix_hash(finding.fingerprint, part);
}

Finding make_finding(Text rule, Severity severity, const Listing& listing, const Method* method, std::string message) {
  Finding finding = {
      .rule = rule, .direction = Direction::regression, .severity = severity, .message = std::move(message)};
  identify(listing, method != nullptr ? *method : Method{.name = "(all methods)"}, finding);
  return finding;
}

Comparison compare(const Listing& base, const Listing& diff, const Options& options) {
  const Arch base_arch = arch_of(base);
  const Arch diff_arch = arch_of(diff);
  if (base_arch != diff_arch && base_arch != Arch::unknown && diff_arch != Arch::unknown) {
    fail("{}: holds {} code, but {} holds {} code; compare two runs of one architecture", diff.label,
         arch_name(diff_arch), base.label, arch_name(base_arch));
  }
  Comparison comparison = {
      base, diff, {}, {.base_label = base.label, .diff_label = diff.label, .fail_on = options.policy.fail_on}};
  for (const MethodPair& pair : pair_methods(base, diff, options.renames, options.parallel)) {
    const bool selected = (pair.base >= 0 && options.selects(base.methods[pair.base].name)) ||
                          (pair.diff >= 0 && options.selects(diff.methods[pair.diff].name));
    if (selected) comparison.pairs.push_back({pair});
  }

  const MethodComparer comparer(comparison, options);
  std::vector<Workspace> workspaces(options.parallel.workers);
  options.parallel.parallel_for(comparison.pairs.size(), [&](size_t index, size_t worker) {
    comparer.compare_method(static_cast<int>(index), comparison.pairs[index], workspaces[worker]);
  });

  // Which worker took which method must not show.
  std::vector<Finding>& findings = comparison.outcome.findings;
  size_t total = 0;
  for (const Workspace& workspace : workspaces) total += workspace.findings.size();
  findings.reserve(total + total / 16);
  std::vector<std::pair<int, Skipped>> skipped;
  for (Workspace& workspace : workspaces) {
    for (; !workspace.findings.empty(); workspace.findings.pop_front())
      findings.push_back(std::move(workspace.findings.front()));
    std::ranges::move(workspace.skipped, std::back_inserter(skipped));
  }
  std::ranges::sort(skipped, {}, &std::pair<int, Skipped>::first);
  for (auto& [pair, entry] : skipped) comparison.outcome.skipped.push_back(std::move(entry));

  summarise(comparison);
  require_coverage(comparison, options);
  add_notices(comparison);
  check_run_rules(comparison, options);
  return comparison;
}

}  // namespace jitgate
