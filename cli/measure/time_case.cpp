#include "cli/measure/time_case.h"

#include <fmt/core.h>

#include "cli/measure/run_launch.h"
#include "engine/measure/stopping_rule.h"
#include "engine/model/wording.h"

namespace jitgate {
namespace {

// Both sides take a step at the same time, so load on the machine does not make one of them take this much longer.
constexpr double least_hang_ratio = 3;

// Projects often prepare their data there.
constexpr Text main_is_skipped =
    "The project's Main is not run; if it needs what that prepares, move that into a [GlobalSetup].";

struct NoResult {
  std::string why;
  bool breaks_with_change = false;
};

std::string sentence(Text start, Text end) { return fmt::format("{} {}{}", start, end, end.ends_with('.') ? "" : "."); }

std::string out_of_budget(const Budget& budget) {
  return fmt::format("The budget of {:g} s ran out; raise --budget, or split the work with --shard.", budget.seconds());
}

bool timed_out(const std::optional<BenchFailure>& failure) {
  return failure && failure->kind == BenchFailure::Kind::timed_out;
}

// The sources of parameters can call the library too.
NoResult explain_missing_cases(const BenchCase& chosen, const Budget& budget) {
  BenchProcess base(chosen.commands->base);
  const std::vector<ListedCase> listed = base.list_cases(chosen.address.class_id, budget.deadline());
  const bool has_base = std::ranges::any_of(listed, [&](const ListedCase& each) {
    return each.problem.empty() && (chosen.address.method.empty() || each.address.method == chosen.address.method);
  });
  if (has_base) return {sentence("With the change, and not on the base, making its cases", chosen.problem), true};
  return {fmt::format("{} {}", sentence("Making its cases", chosen.problem), main_is_skipped)};
}

// Nothing if one side failed, and then ran well by itself.
std::optional<NoResult> explain_failure(const LaunchOutcome& outcome, const BenchCase& chosen, const Budget& budget) {
  const auto& [base, diff] = outcome.failures;
  const double patience = budget.patience_seconds();
  if (base && !diff && base->is_missing_api())
    return NoResult{sentence("It has no base, since it uses something new: there it", base->text)};
  if (base && diff && !timed_out(diff))
    return NoResult{fmt::format("It fails on both sides. {} {}", sentence("It", diff->text), main_is_skipped)};
  if (!base && !diff)
    return NoResult{fmt::format(
        "It did not warm up: after {:.0f} s the JIT was still compiling. A larger --budget gives it longer.",
        patience)};
  if (timed_out(base) || (timed_out(diff) && (base || outcome.base_step_seconds * least_hang_ratio > patience)))
    return NoResult{
        fmt::format("Its setup or one call took over {:.0f} s. A larger --budget gives it longer.", patience)};
  const Side side = diff ? Side::diff : Side::base;
  if (!fails_alone((*chosen.commands)[side], chosen.address, outcome.calls[side], budget)) return std::nullopt;
  if (base) return NoResult{sentence("It has no base, since there it", base->text)};
  const std::string what =
      diff.value_or(BenchFailure{}).text + (timed_out(diff) ? fmt::format(" within {:.0f} s", patience) : "");
  return NoResult{sentence("With the change, and not on the base, it", what), true};
}

std::string why_only_alone(const LaunchOutcome& outcome) {
  const BenchFailure failure = outcome.failures.diff.value_or(outcome.failures.base.value_or(BenchFailure{}));
  return sentence("It runs by itself, but not beside the other side's process, as with a fixed port or file. There it",
                  failure.text);
}

Benchmark without_result(Benchmark benchmark, NoResult reason) {
  benchmark.result = BenchmarkResult::not_measured;
  benchmark.why = std::move(reason.why);
  benchmark.breaks_with_change = reason.breaks_with_change;
  return benchmark;
}

}  // namespace

Benchmark time_case(Benchmark benchmark, const BenchCase& chosen, const Budget& budget) {
  if (!chosen.problem.empty()) return without_result(std::move(benchmark), explain_missing_cases(chosen, budget));
  std::vector<Launch> launches;
  std::optional<Conclusion> conclusion;
  bool has_failed_before = false;
  while (!(conclusion && conclusion->is_final) && !budget.is_spent()) {
    const LaunchOutcome outcome = run_launch(*chosen.commands, chosen.address, budget);
    if (outcome.launch) {
      launches.push_back(*outcome.launch);
      if (launches.size() >= least_launches) conclusion = conclude(launches, benchmark.threshold);
      continue;
    }
    if (budget.is_spent()) break;
    if (std::optional<NoResult> reason = explain_failure(outcome, chosen, budget))
      return without_result(std::move(benchmark), std::move(*reason));
    // A benchmark with random input can throw once by chance.
    if (std::exchange(has_failed_before, true)) return without_result(std::move(benchmark), {why_only_alone(outcome)});
  }
  if (!conclusion) return without_result(std::move(benchmark), {out_of_budget(budget)});
  benchmark.result = conclusion->result;
  benchmark.time = conclusion->time;
  benchmark.allocated = conclusion->allocated;
  if (benchmark.result == BenchmarkResult::unsure) {
    benchmark.why = fmt::format("After {} launches it is not clear whether that is over the threshold of {}.",
                                launches.size(), ratio_text(benchmark.threshold));
    if (!conclusion->is_final) benchmark.why.append(" ").append(out_of_budget(budget));
  }
  return benchmark;
}

}  // namespace jitgate
