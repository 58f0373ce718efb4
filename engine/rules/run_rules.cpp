#include "engine/rules/run_rules.h"

#include <algorithm>
#include <map>

#include "engine/model/wording.h"
#include "engine/rules/rules.h"
#include "normalize/model/csharp_names.h"
#include "normalize/model/levels.h"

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
  Both<double> nanoseconds = {};  // of an operation, if it is a benchmark that was timed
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
    if (pair.base >= 0) run.nanoseconds.base = comparison.base.origin_of(base).nanoseconds;
    if (pair.diff >= 0) run.nanoseconds.diff = comparison.diff.origin_of(diff).nanoseconds;
    if (base.share > 0) run.base_samples = std::max(run.base_samples, 100.0 * base.samples / base.share);
    if (diff.share > 0) run.diff_samples = std::max(run.diff_samples, 100.0 * diff.samples / diff.share);
  }
  return runs;
}

void check_shift_between_methods(const Comparison& comparison, const Thresholds& thresholds,
                                 std::vector<RunObservation>& of_run) {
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
      const std::string amounts =
          run.nanoseconds.base > 0 && run.nanoseconds.diff > 0
              ? time_change_text(run.nanoseconds.base * weight.from / 100, run.nanoseconds.diff * weight.to / 100) +
                    " per operation"
              : fmt::format("{:.0f}% -> {:.0f}% of the run", weight.from, weight.to);
      return fmt::format("`{}` ({}, {})", short_csharp_name(comparison.method_of(pair).name), amounts,
                         states[static_cast<size_t>(pair.status)]);
    };
    const Weight& subject = moved(sink) && sink.to > sink.from ? sink : source;
    const PairResult& pair = comparison.pairs[subject.pair];
    of_run.push_back(
        {{.rule = RuleId::hot_spot_shift,
          .claim = Claim::caution,
          .message = fmt::format("{} moved from {} to {}.", run.nanoseconds.diff > 0 ? "The hot spot" : "Samples",
                                 describe(source, source.to < source.from), describe(sink, sink.to > sink.from)),
          .weight = static_cast<float>(std::abs(subject.to - subject.from))},
         &comparison.listing_of(pair),
         pair.diff >= 0 ? pair.diff : pair.base});
  }
}

// A program runs at one level and with one framework's build, so the budget holds for each by itself.
std::map<std::string, Both<int64_t>> bytes_by_level(const Comparison& comparison) {
  std::map<std::string, Both<int64_t>> totals;
  for (const PairResult& pair : comparison.pairs) {
    for (const Side side : both_sides) {
      const Method* const method = comparison.methods_of(pair)[side];
      if (method == nullptr || pair.status == Status::skipped || comparison[side].origin_of(*method).nanoseconds > 0)
        continue;
      const Text scope = comparison[side].origin_of(*method).scope;
      totals[scope_of(level_of(scope), framework_of(scope))][side] += std::max(method->code_bytes, 0);
    }
  }
  return totals;
}

void check_size_of_level(const Comparison& comparison, Text level, Both<int64_t> bytes, const Policy& policy,
                         std::vector<RunObservation>& of_run) {
  const int64_t growth = bytes.diff - bytes.base;
  const double percent = 100.0 * static_cast<double>(growth) / static_cast<double>(std::max<int64_t>(1, bytes.base));
  std::string budget;
  if (policy.max_growth_percent && percent > *policy.max_growth_percent)
    budget = fmt::format("{:g}%", *policy.max_growth_percent);
  if (policy.max_growth_bytes && growth > *policy.max_growth_bytes) budget = counted(*policy.max_growth_bytes, "byte");
  if (budget.empty()) return;
  of_run.push_back({.observation = {.rule = RuleId::size_budget,
                                    .claim = Claim::violation,
                                    .direction = Direction::regression,
                                    .message = fmt::format("The code grew by {} ({:.2f}%), past the budget of {}.",
                                                           counted(growth, "byte"), percent, budget),
                                    .size = growth,
                                    .starts_at = bytes.base},
                    .listing = &comparison.diff,
                    .name = "(all methods)",
                    .scope = std::string(level)});
}

void check_size_budget(Comparison& comparison, const Policy& policy, std::vector<RunObservation>& of_run) {
  if (!policy.max_growth_bytes && !policy.max_growth_percent) return;
  Outcome& outcome = comparison.outcome;
  if (!outcome.summary.base_bytes || !outcome.summary.diff_bytes) {
    outcome.notices.emplace_back("The code-size budget was not checked, because these listings have no sizes.");
    return;
  }
  for (const auto& [level, bytes] : bytes_by_level(comparison))
    check_size_of_level(comparison, level, bytes, policy, of_run);
}

}  // namespace

std::vector<RunObservation> observe_run(Comparison& comparison, const Policy& policy) {
  std::vector<RunObservation> of_run;
  check_shift_between_methods(comparison, policy.thresholds, of_run);
  check_size_budget(comparison, policy, of_run);
  return of_run;
}

}  // namespace jitgate
