#include "engine/coverage/preconditions.h"

#include <algorithm>

#include "engine/model/nearest.h"
#include "normalize/model/csharp_names.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/support/error.h"

namespace jitgate {

void require_readable(const Listing& listing) {
  Decoder decoder;
  Code code;
  for (const Method& method : listing.methods) {
    decoder.decode(listing, method, code);
    if (code.damage.empty()) return;
  }
  fail("{}: cannot read {}: {}; record or copy the listing again", listing.label,
       csharp_name(listing.methods.back().name), code.damage);
}

void require_same_archs(const Listing& base, const Listing& diff) {
  const std::map<Text, Arch> of_base = archs_of(base);
  for (const auto& [scope, arch] : archs_of(diff)) {
    const auto other = of_base.find(scope);
    if (other != of_base.end() && other->second != arch) {
      fail("{}: holds {} code, but {} holds {} code; compare two runs of one architecture", diff.label, arch_name(arch),
           base.label, arch_name(other->second));
    }
  }
}

void fail_for_unknown_method(Text where, Text pattern, Text key, const std::vector<std::string>& dotted_names) {
  const std::string nearest = nearest_methods(pattern, dotted_names);
  fail("{}: no method matches the pattern '{}'{}{}; {}", where, pattern, key.empty() ? "" : " of ", key,
       nearest.empty() ? "there is no method at all" : nearest);
}

void require_patterns_match(const std::vector<const Listing*>& listings, const Options& options) {
  if (options.patterns_may_miss) return;
  const auto require = [&](const Patterns& patterns, Text where, Text key) {
    for (const std::string& pattern : patterns) {
      const auto matches = [&](const Method& method) { return matches_method(pattern, method.name); };
      if (std::ranges::any_of(listings,
                              [&](const Listing* listing) { return std::ranges::any_of(listing->methods, matches); }))
        continue;
      std::vector<std::string> names;
      for (const Method& method : listings.back()->methods) names.push_back(dotted_name(method.name));
      fail_for_unknown_method(where, pattern, key, names);
    }
  };
  const Policy& policy = options.policy;
  require(options.filter, listings.back()->label, "--filter");
  require(policy.include, policy.path, "include");
  require(policy.ignore, policy.path, "ignore");
  require(policy.hot, policy.path, "hot");
  for (const Override& entry : policy.overrides) {
    if (!entry.sets_measured_rule()) require(entry.methods, policy.path, "[[override]]");
  }
  for (const Requirement& entry : policy.requirements) {
    if (entry.archs.empty() ||
        std::ranges::any_of(entry.archs, [&](Arch arch) { return has_arch(*listings.back(), arch); }))
      require(entry.methods, policy.path, "[[require]]");
  }
}

void require_something_judged(const Comparison& comparison) {
  const Outcome& outcome = comparison.outcome;
  if (outcome.summary.gating > 0) return;
  if (!outcome.skipped.empty()) {
    const PairResult& pair = *std::ranges::find(comparison.pairs, Status::skipped, &PairResult::status);
    const Listing& listing = comparison[pair.lacking];
    fail("{}: cannot compare {}: {}, and no other method is left; record or copy the listing again",
         listing.origin_of(listing.methods[pair[pair.lacking]]).path, outcome.skipped[0].method,
         outcome.skipped[0].reason);
  }
  for (const Side side : both_sides) {
    if (std::ranges::none_of(comparison[side].methods, gates))
      fail(
          "{}: holds no optimised method, only stubs, harness or Tier0 code; run longer, or set "
          "DOTNET_TieredCompilation=0",
          comparison[side].label);
  }
  fail(
      "{}: has no optimised method in common with {}; check that both ran the same code, or name a renamed method with "
      "--pair OLD=NEW",
      comparison.diff.label, comparison.base.label);
}

}  // namespace jitgate
