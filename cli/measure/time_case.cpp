#include "cli/measure/time_case.h"

#include <fmt/core.h>

#include "cli/measure/run_launch.h"
#include "engine/measure/stopping_rule.h"
#include "engine/model/wording.h"

namespace jitgate {
namespace {

// A diff hangs if it has had this many times as long as the base needed.
constexpr double least_hang_ratio = 10;

// Projects often prepare their data there.
constexpr Text main_is_skipped = "The project's Main is not run, so move whatever that prepares into a [GlobalSetup].";

std::string as_sentence(std::string text) { return text.ends_with('.') ? text : text + '.'; }

std::string out_of_budget(const Budget& budget) {
  return fmt::format("The budget of {:g} s ran out; raise --budget, or split the work with --shard.", budget.seconds());
}

bool breaks_with_change(const LaunchOutcome& outcome, const Budget& budget) {
  const auto& [base, diff] = outcome.failures;
  if (base || !diff) return false;
  return diff->kind != BenchFailure::Kind::timed_out ||
         (!budget.is_spent() && outcome.longest_base_step * least_hang_ratio < budget.patience_seconds());
}

std::string why_not_measured(const LaunchOutcome& outcome, const Budget& budget) {
  const auto& [base, diff] = outcome.failures;
  const auto timed_out = [](const std::optional<BenchFailure>& failure) {
    return failure && failure->kind == BenchFailure::Kind::timed_out;
  };
  if (diff && breaks_with_change(outcome, budget))
    return as_sentence(fmt::format("With the change, and not on the base, it {}{}", diff->text,
                                   timed_out(diff) ? fmt::format(" within {:.0f} s", budget.patience_seconds()) : ""));
  if (base && !diff && base->is_missing_api())
    return as_sentence("It has no base, since it uses something new: there it " + base->text);
  if (base && !diff && !timed_out(base)) return as_sentence("It has no base, since there it " + base->text);
  if (diff && !timed_out(diff))
    return fmt::format("It fails on both sides. {} {}", as_sentence("It " + diff->text), main_is_skipped);
  if (budget.is_spent()) return out_of_budget(budget);
  if (outcome.never_warmed_up)
    return fmt::format(
        "It did not warm up: after {:.0f} s the JIT was still compiling. A larger --budget gives it longer.",
        budget.patience_seconds());
  return fmt::format("Its setup or one call took over {:.0f} s. A larger --budget gives it longer.",
                     budget.patience_seconds());
}

}  // namespace

Benchmark time_case(Benchmark benchmark, const BenchCase& chosen, const Budget& budget) {
  benchmark.result = BenchmarkResult::not_measured;
  if (!chosen.problem.empty()) {
    benchmark.why =
        fmt::format("{} {}", as_sentence("Its cases cannot be made, since that " + chosen.problem), main_is_skipped);
    return benchmark;
  }
  std::vector<Launch> launches;
  std::optional<Conclusion> conclusion;
  bool has_broken_once = false;
  while (!(conclusion && conclusion->is_final) && !budget.is_spent()) {
    const LaunchOutcome outcome = run_launch(*chosen.commands, chosen.address, budget);
    if (outcome.launch) {
      launches.push_back(*outcome.launch);
      if (launches.size() >= least_launches) conclusion = conclude(launches, benchmark.threshold);
      continue;
    }
    const bool breaks = breaks_with_change(outcome, budget);
    if (!breaks && budget.is_spent()) break;
    // A benchmark with random input can throw on either side by chance. Waiting for a hang again would cost too much.
    const bool hangs = outcome.failures.diff && outcome.failures.diff->kind == BenchFailure::Kind::timed_out;
    if (breaks && !hangs && !std::exchange(has_broken_once, true)) continue;
    benchmark.breaks_with_change = breaks;
    benchmark.why = why_not_measured(outcome, budget);
    return benchmark;
  }
  if (!conclusion) {
    benchmark.why = out_of_budget(budget);
    return benchmark;
  }
  benchmark.result = conclusion->result;
  benchmark.time = conclusion->time;
  benchmark.allocated = conclusion->allocated;
  if (benchmark.result == BenchmarkResult::unsure) {
    benchmark.why = fmt::format("After {} launches it is not plain whether that is over the threshold of {}.",
                                launches.size(), ratio_text(benchmark.threshold));
    if (!conclusion->is_final) benchmark.why.append(" ").append(out_of_budget(budget));
  }
  return benchmark;
}

}  // namespace jitgate
