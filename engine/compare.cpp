#include "engine/compare.h"

#include <algorithm>
#include <mutex>

#include "engine/align/methods.h"
#include "engine/compare_method.h"
#include "engine/coverage/preconditions.h"
#include "engine/coverage/second_run.h"
#include "engine/coverage/summary.h"
#include "engine/coverage/through_caller.h"
#include "engine/gate/judge.h"
#include "engine/model/wording.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

void require_trust(Comparison& comparison, const Omissions& omissions, const Options& options,
                   const PairJudge& pair_judge) {
  constexpr size_t most_notices = 10;
  CallWorker worker;
  Analysis analysis;
  const auto heat_of_pair = [&](const PairResult& pair) {
    worker.analyser.decoder.decode(comparison.base, comparison.base.methods[pair.base], analysis.code);
    return pair_judge.heat_alone(Side::base, pair.base, analysis, worker, PairJudge::Callers::counted);
  };
  Outcome& outcome = comparison.outcome;
  size_t allowed = 0;
  for (const Distrust& distrust : find_distrust(comparison, omissions, options, heat_of_pair)) {
    if (options.allow_partial) {
      if (++allowed <= most_notices) outcome.notices.push_back(distrust.as_notice());
    } else if (!options.is_one_of_several || !distrust.is_absence) {
      throw Error(distrust.as_error());
    } else if (outcome.waived.empty()) {
      outcome.waived = distrust.as_error();
    }
  }
}

void judge_whole_run(Comparison& comparison, const Omissions& omissions, const PairJudge& pair_judge,
                     const Policy& policy) {
  std::vector<RunObservation> of_run = observe_run(comparison, policy);
  std::ranges::move(observe_coverage(comparison, omissions), std::back_inserter(of_run));
  std::ranges::move(check_requirements(CallGraph(comparison.diff, &comparison.base), policy),
                    std::back_inserter(of_run));
  for (const RunObservation& observed : of_run) {
    std::optional<Finding> finding = judge(observed, policy);
    if (!finding) continue;
    const Side side = observed.listing == &comparison.diff ? Side::diff : Side::base;
    const auto pair = std::ranges::find_if(
        comparison.pairs, [&](const PairResult& candidate) { return candidate[side] == observed.method; });
    if (pair != comparison.pairs.end()) {
      finding->pair = static_cast<int>(pair - comparison.pairs.begin());
      if (pair->was_compared() && observed.observation.rule != RuleId::coverage)
        finding->estimate = pair_judge.estimate_for(*pair);
    }
    comparison.outcome.findings.push_back(std::move(*finding));
  }
}

}  // namespace

Comparison compare(const Listing& base, const Listing& diff, const Options& options) {
  require_same_archs(base, diff);
  if (!options.only_explains) require_patterns_match({&base, &diff}, options);
  Both<std::optional<SecondRun>> second_runs;
  options.parallel.parallel_for(2, [&](size_t index, size_t /*worker*/) {
    second_runs[both_sides[index]] = index == 0 ? find_second_run(base, &diff) : find_second_run(diff, &base);
  });
  for (const Side side : both_sides) {
    if (const std::optional<SecondRun>& second = second_runs[side]) throw Error(second->distrust.as_error());
  }
  Comparison comparison = {
      base, diff, {}, {.base_label = base.label, .diff_label = diff.label, .fail_on = options.policy.fail_on}};
  const auto [pairs, surplus] = pair_methods(base, diff, options.renames, options.parallel);
  if (surplus > 0) {
    comparison.outcome.notices.push_back(fmt::format("Not counted: {} of generics that only one side compiled.",
                                                     counted(static_cast<int64_t>(surplus), "instantiation")));
  }
  for (const MethodPair& pair : pairs) {
    const bool selected = (pair.base >= 0 && options.selects(base.methods[pair.base].name)) ||
                          (pair.diff >= 0 && options.selects(diff.methods[pair.diff].name));
    if (selected) {
      comparison.pairs.push_back({pair});
    } else {
      ++comparison.outcome.summary.unselected;
    }
  }

  PairJudge pair_judge(comparison, pairs, options);
  const MethodComparer comparer(comparison, pair_judge);
  std::vector<Workspace> workspaces(options.parallel.workers);
  std::vector<uint8_t> is_settled(comparison.pairs.size());
  options.parallel.parallel_for(comparison.pairs.size(), [&](size_t index, size_t worker) {
    is_settled[index] =
        comparer.settle_without_heat(static_cast<int>(index), comparison.pairs[index], workspaces[worker]) ? 1 : 0;
  });
  for (size_t index = 0; index < is_settled.size(); ++index) {
    if (is_settled[index] == 0 &&
        !comparer.settle_if_torn(static_cast<int>(index), comparison.pairs[index], workspaces[0])) {
      pair_judge.find_heat();
      break;
    }
    is_settled[index] = 1;
  }
  // In one list from the start, since joining the workers' own would need the memory twice. `decide` sorts it.
  std::vector<Finding>& findings = comparison.outcome.findings;
  findings.reserve(static_cast<size_t>(std::ranges::count(is_settled, 0)));
  std::mutex adding;
  options.parallel.parallel_for(comparison.pairs.size(), [&](size_t index, size_t worker) {
    if (is_settled[index] != 0) return;
    std::vector<Finding> found =
        comparer.compare_method(static_cast<int>(index), comparison.pairs[index], workspaces[worker]);
    workspaces[worker].free_large_buffers();
    const std::lock_guard lock(adding);
    std::ranges::move(found, std::back_inserter(findings));
  });

  // Which worker took which method must not show.
  std::vector<std::pair<int, Skipped>> skipped;
  for (Workspace& workspace : workspaces) std::ranges::move(workspace.skipped, std::back_inserter(skipped));
  std::ranges::sort(skipped, {}, &std::pair<int, Skipped>::first);
  for (auto& [pair, entry] : skipped) comparison.outcome.skipped.push_back(std::move(entry));

  summarise(comparison);
  if (!options.only_explains) require_something_judged(comparison);
  const Omissions omissions = find_omissions(comparison, judged_through_caller(comparison, pairs, options.parallel));
  if (!options.only_explains) require_trust(comparison, omissions, options, pair_judge);
  comparison.outcome.unaccounted = list_unaccounted(comparison, omissions);
  add_notices(comparison);
  judge_whole_run(comparison, omissions, pair_judge, options.policy);
  return comparison;
}

}  // namespace jitgate
