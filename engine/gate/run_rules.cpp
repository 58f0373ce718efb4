#include "engine/gate/run_rules.h"

#include <algorithm>
#include <map>

#include "engine/rules/wording.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

struct Weight {
  int pair = -1;
  double from = 0;
  double to = 0;
};

// A scope's methods with their shares, and the number of samples that those are shares of.
struct Run {
  std::vector<Weight> methods;
  double base_samples = 0;
  double diff_samples = 0;
};

std::map<Text, Run> runs_by_scope(const Comparison& comparison) {
  std::map<Text, Run> runs;
  for (int index = 0; index < static_cast<int>(comparison.pairs.size()); ++index) {
    const PairResult& pair = comparison.pairs[index];
    const Method none;
    const Method& base = pair.base < 0 ? none : comparison.base.methods[pair.base];
    const Method& diff = pair.diff < 0 ? none : comparison.diff.methods[pair.diff];
    if (base.share <= 0 && diff.share <= 0) continue;
    Run& run = runs[pair.diff >= 0 ? comparison.diff.origin_of(diff).scope : comparison.base.origin_of(base).scope];
    run.methods.push_back({index, std::max(0.0F, base.share), std::max(0.0F, diff.share)});
    if (base.share > 0) run.base_samples = std::max(run.base_samples, 100.0 * base.samples / base.share);
    if (diff.share > 0) run.diff_samples = std::max(run.diff_samples, 100.0 * diff.samples / diff.share);
  }
  return runs;
}

void check_shift_between_methods(Comparison& comparison, const Thresholds& thresholds) {
  for (const auto& entry : runs_by_scope(comparison)) {
    const Run& run = entry.second;
    const auto [source, sink] =
        std::ranges::minmax(run.methods, {}, [](const Weight& weight) { return weight.to - weight.from; });
    const auto moved = [&](const Weight& weight) {
      return comparison.is_gating(comparison.pairs[weight.pair]) &&
             is_significant_shift(weight.from, run.base_samples, weight.to, run.diff_samples, thresholds.shift);
    };
    if (!moved(source) && !moved(sink)) continue;
    const auto describe = [&](const Weight& weight, bool counts) -> std::string {
      if (!counts) return "code that is not listed";
      const PairResult& pair = comparison.pairs[weight.pair];
      constexpr std::array<Text, 5> states = {"same code", "changed code", "only in the diff", "only in the base",
                                              "skipped"};
      return fmt::format("{} ({:.0f}% -> {:.0f}% of the run, {})", display_name(comparison.method_of(pair).name),
                         weight.from, weight.to, states[static_cast<size_t>(pair.status)]);
    };
    const Weight& subject = moved(sink) && sink.to > sink.from ? sink : source;
    const PairResult& pair = comparison.pairs[subject.pair];
    Finding finding = {.rule = "hot-spot-shift",
                       .severity = Severity::warning,
                       .pair = subject.pair,
                       .weight = static_cast<float>(std::abs(subject.to - subject.from)),
                       .message = fmt::format("Samples moved from {} to {}.", describe(source, source.to < source.from),
                                              describe(sink, sink.to > sink.from))};
    identify(pair.diff >= 0 ? comparison.diff : comparison.base, comparison.method_of(pair), finding);
    comparison.outcome.findings.push_back(std::move(finding));
  }
}

void check_vanished(Comparison& comparison) {
  const auto is_complete = [](const Listing& listing) {
    return std::ranges::all_of(listing.origins, &Origin::complete);
  };
  if (!is_complete(comparison.base) || !is_complete(comparison.diff)) return;
  for (int index = 0; index < static_cast<int>(comparison.pairs.size()); ++index) {
    const PairResult& pair = comparison.pairs[index];
    if (!pair.was_vectorised || !comparison.is_gating(pair)) continue;
    Finding finding =
        make_finding("vector-width", Severity::warning, comparison.base, &comparison.method_of(pair),
                     "The method had a vector loop and is no longer listed. If it was renamed, name it with --pair.");
    Analysis analysis;
    load_analysis(comparison.base, pair.base, analysis);
    finding.base.bits = std::ranges::max(analysis.loops, {}, &LoopFacts::bits).bits;
    finding.diff.bits = 0;
    finding.pair = index;
    comparison.outcome.findings.push_back(std::move(finding));
  }
}

void check_size_budget(Comparison& comparison, const Policy& policy) {
  if (!policy.max_growth_bytes && !policy.max_growth_percent) return;
  Outcome& outcome = comparison.outcome;
  if (!outcome.summary.base_bytes || !outcome.summary.diff_bytes) {
    outcome.notices.emplace_back("The code-size budget was not checked, because these listings have no sizes.");
    return;
  }
  const int64_t growth = *outcome.summary.diff_bytes - *outcome.summary.base_bytes;
  const double percent =
      100.0 * static_cast<double>(growth) / static_cast<double>(std::max<int64_t>(1, *outcome.summary.base_bytes));
  std::string budget;
  if (policy.max_growth_percent && percent > *policy.max_growth_percent)
    budget = fmt::format("{:g}%", *policy.max_growth_percent);
  if (policy.max_growth_bytes && growth > *policy.max_growth_bytes) budget = counted(*policy.max_growth_bytes, "byte");
  if (budget.empty()) return;
  outcome.findings.push_back(make_finding(
      "size-budget", Severity::error, comparison.diff, nullptr,
      fmt::format("The code grew by {} ({:.2f}%), past the budget of {}.", counted(growth, "byte"), percent, budget)));
}

}  // namespace

void check_run_rules(Comparison& comparison, const Options& options) {
  check_shift_between_methods(comparison, options.policy.thresholds);
  check_vanished(comparison);
  check_size_budget(comparison, options.policy);
  for (Finding& finding : check_requirements(comparison.diff, options.policy)) {
    const auto pair = std::ranges::find(comparison.pairs, finding.pair, &PairResult::diff);
    finding.pair =
        finding.pair < 0 || pair == comparison.pairs.end() ? -1 : static_cast<int>(pair - comparison.pairs.begin());
    comparison.outcome.findings.push_back(std::move(finding));
  }
}

}  // namespace jitgate
