#include "cli/input/compare_runs.h"

#include <algorithm>

#include "cli/input/selection.h"
#include "engine/compare.h"
#include "engine/coverage/second_run.h"
#include "engine/gate/verdict.h"
#include "engine/report/excerpts.h"
#include "normalize/model/names.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

Strings compared_methods(const Comparison& comparison) {
  Strings names;
  for (const PairResult& pair : comparison.pairs) {
    if (comparison.was_judged(pair)) names.push_back(display_name(comparison.method_of(pair).name));
  }
  std::ranges::sort(names);
  return names;
}

Comparison compare_sides(Sides& sides, const Options& options) {
  if (options.allow_partial) {
    for (const auto& [listing, other] :
         {std::pair(&sides.first, &sides.second), std::pair(&sides.second, &sides.first)})
      std::ranges::move(drop_earlier_runs(*listing, other), std::back_inserter(listing->notices));
  }
  return compare(sides.first, sides.second, options);
}

// Each further pairing is dropped once it is compared, so its findings get their excerpts now.
void add_other_pairings(Comparison& first, const RunsRequest& request, const Options& options) {
  const auto& [base, diff] = request.runs;
  std::vector<Outcome> others;
  std::vector<Strings> compared = {compared_methods(first)};
  for (size_t pairing = 1; pairing < base.size() * diff.size(); ++pairing) {
    Inputs inputs(request.format, options.parallel);
    Sides sides = inputs.load_both(base[pairing / diff.size()], diff[pairing % diff.size()]);
    Comparison comparison = compare_sides(sides, options);
    std::vector<Finding*> loud;
    for (Finding& finding : comparison.outcome.findings) {
      if (finding.is_loud()) loud.push_back(&finding);
    }
    add_excerpts(comparison, loud, options.parallel);
    compared.push_back(compared_methods(comparison));
    others.push_back(std::move(comparison.outcome));
  }
  const auto lacks_code = [](const Outcome& outcome) { return !outcome.waived.empty(); };
  if (lacks_code(first.outcome) && std::ranges::all_of(others, lacks_code)) throw Error(first.outcome.waived);
  combine_runs(first.outcome, std::move(others), compared);
}

}  // namespace

ComparedRuns compare_runs(const RunsRequest& request, Options options) {
  const auto& [base, diff] = request.runs;
  auto inputs = std::make_unique<Inputs>(request.format, options.parallel);
  auto sides = std::make_unique<Sides>();
  if (base.empty()) {
    const Outcome nothing = {
        .base_label = request.labels.base, .diff_label = request.labels.diff, .fail_on = options.policy.fail_on};
    Comparison empty = {sides->first, sides->second, {}, nothing};
    return {std::move(inputs), std::move(sides), std::move(empty)};
  }
  options.is_one_of_several = base.size() * diff.size() > 1;
  *sides = diff.empty() ? inputs->load_both_from(base[0], request.jobs) : inputs->load_both(base[0], diff[0]);
  for (const Side side : both_sides) {
    Listing& listing = side == Side::base ? sides->first : sides->second;
    if (request.with_callees) select_callees(listing, options);
    if (request.labels[side].empty()) continue;
    listing.label = request.labels[side];
    for (Origin& origin : listing.origins) origin.path = listing.label;
  }
  Comparison comparison = compare_sides(*sides, options);
  if (options.is_one_of_several) add_other_pairings(comparison, request, options);
  inputs->verify_unchanged();
  return {std::move(inputs), std::move(sides), std::move(comparison)};
}

void add_sampled_code(ComparedRuns& compared, Both<Listing> sampled, Options options) {
  if (sampled.base.methods.empty() || sampled.diff.methods.empty()) return;
  options.only_explains = true;
  options.policy.requirements.clear();
  options.policy.max_growth_bytes.reset();
  options.policy.max_growth_percent.reset();
  Comparison added = compare(sampled.base, sampled.diff, options);
  Comparison& whole = compared.comparison;
  Outcome& outcome = whole.outcome;
  if (whole.pairs.empty()) {
    outcome.has_only_profiles = outcome.has_unseen_change = true;
    outcome.summary = added.outcome.summary;
    // Of whichever methods happened to be hot.
    outcome.summary.base_bytes = outcome.summary.diff_bytes = std::nullopt;
  }
  for (Finding& finding : added.outcome.findings) {
    if (finding.pair >= 0) finding.pair += static_cast<int>(whole.pairs.size());
    outcome.findings.push_back(std::move(finding));
  }
  for (PairResult pair : added.pairs) {
    if (pair.base >= 0) pair.base += static_cast<int>(whole.base.methods.size());
    if (pair.diff >= 0) pair.diff += static_cast<int>(whole.diff.methods.size());
    whole.pairs.push_back(pair);
  }
  compared.sides->first.append(std::move(sampled.base));
  compared.sides->second.append(std::move(sampled.diff));
}

}  // namespace jitgate
