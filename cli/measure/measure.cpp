#include "cli/measure/measure.h"

#include <numeric>

#include "cli/io/terminal.h"
#include "cli/measure/reach.h"
#include "cli/measure/sample_case.h"
#include "cli/measure/time_case.h"
#include "engine/gate/measured.h"
#include "engine/gate/measured_cause.h"
#include "engine/report/escape.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// With one thing to time, the least number of launches will do.
constexpr double never_reached_threshold = 1000;

RunSettings run_settings(const MeasureRequest& request, const std::vector<Suite>& suites, TemporaryFolder& scratch,
                         Strings& notices) {
  const WorkspaceRequest& workspace = request.workspace;
  RunSettings settings = {
      .variants = for_both([&](Side side) { return workspace.revisions.sides[side].variant.over(workspace.shared); }),
      .memory_megabytes = request.recording.memory_megabytes};
  const Runtime runtime = find_runtime(settings.variants.diff.runtime, suites[0].framework);
  settings.levels = runnable_levels(request.recording.isa, request.levels, runtime, scratch.make("levels"), notices);
  return settings;
}

// Names can hold random values, and so are left out.
std::string identity_of_whole(const std::vector<BenchCase>& cases, const RunSettings& settings) {
  uint64_t hash = 0;
  const auto add = [&](Text text) { hash = mix_hash(hash, hash_text(text)); };
  for (const BenchCase& each : cases)
    add(each.scope + each.address.class_id + each.address.method + each.address.index);
  for (const Side side : both_sides)
    add(settings.variants[side].runtime + joined(settings.variants[side].environment, " "));
  return fmt::format("{}-{}-{:016x}", this_system().runtime_system, machine_architecture(), hash);
}

std::vector<BenchCase> keep_filtered(std::vector<BenchCase> cases, const Strings& filter) {
  const auto is_wanted = [](const Strings& patterns, const BenchCase& each) {
    return matches_benchmark(patterns, each.name);
  };
  for (const std::string& pattern : filter) {
    if (std::ranges::none_of(cases, [&](const BenchCase& each) { return is_wanted({pattern}, each); }))
      fail("{}: no benchmark matches this pattern; they have names such as {}", pattern, cases[0].name);
  }
  if (!filter.empty()) std::erase_if(cases, [&](const BenchCase& each) { return !is_wanted(filter, each); });
  return cases;
}

// Dealt out in turn, since neighbours tend to reach the same code.
std::vector<BenchCase> keep_shard(std::vector<BenchCase> cases, const Shard& shard) {
  std::vector<BenchCase> kept;
  for (size_t index = shard.index - 1; index < cases.size(); index += shard.count)
    kept.push_back(std::move(cases[index]));
  return kept;
}

// First those that reach an error, then a warning, then edited code. Among equals, every benchmark method gets a turn
// before any gets its next parameters, so that a budget that runs out has still covered most code.
std::vector<size_t> in_order_of_urgency(const std::vector<Benchmark>& benchmarks, const Outcome& of_code) {
  std::map<Text, Severity> worst;
  for (const Finding& finding : of_code.findings) {
    if (finding.is_loud()) worst[finding.method] = std::max(worst[finding.method], finding.severity);
  }
  std::vector<std::pair<int, int>> keys;
  std::map<std::pair<int, Text>, int> turns;
  for (const Benchmark& benchmark : benchmarks) {
    int urgency = 0;
    for (const ReachedMethod& method : benchmark.reaches) {
      const auto found = worst.find(method.name);
      urgency =
          std::max({urgency, method.is_edited ? 1 : 0, found == worst.end() ? 0 : static_cast<int>(found->second)});
    }
    keys.emplace_back(-urgency, turns[{urgency, without_parameters(benchmark.name)}]++);
  }
  std::vector<size_t> order(benchmarks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return keys[index]; });
  return order;
}

void show_step(Text doing, const Benchmark& benchmark, size_t number, size_t count, const Budget& budget) {
  constexpr size_t longest_name = 70;
  const std::string text = fmt::format("{} {} of {}, {:.0f} s of the budget left: {}", doing, number, count,
                                       budget.seconds_left(), plain_text(shortened(benchmark.name, longest_name)));
  // A line that wraps cannot be overwritten.
  constexpr size_t room_for_prefix = 14;
  stderr_is_terminal()
      ? show_progress(shortened(text, std::max(terminal_width(), 2 * room_for_prefix) - room_for_prefix))
      : log_step(text);
}

void time_selected(std::vector<Benchmark>& benchmarks, const std::vector<BenchCase>& cases, const Outcome& of_code,
                   const Budget& budget) {
  std::vector<size_t> order = in_order_of_urgency(benchmarks, of_code);
  std::erase_if(order, [&](size_t index) { return benchmarks[index].result == BenchmarkResult::not_reached; });
  for (size_t done = 0; done < order.size(); ++done) {
    Benchmark& benchmark = benchmarks[order[done]];
    if (!budget.is_spent()) show_step("timing", benchmark, done + 1, order.size(), budget);
    benchmark = time_case(std::move(benchmark), cases[order[done]], budget);
    // What a benchmark left running would disturb the next.
    end_orphans();
  }
  show_progress("");
}

bool needs_samples(const Benchmark& benchmark, const MeasureRequest& request) {
  const auto is_reached = [&](const Finding& finding) {
    return finding.is_loud() && runs_method_of(benchmark, finding);
  };
  return benchmark.time && (request.takes_all || benchmark.result == BenchmarkResult::slower ||
                            benchmark.result == BenchmarkResult::unsure ||
                            std::ranges::any_of(request.comparison.outcome.findings, is_reached));
}

void sample_selected(std::vector<Benchmark>& benchmarks, const std::vector<BenchCase>& cases,
                     const MeasureRequest& request, CaseSampler& sampler, const Budget& budget) {
  std::vector<size_t> order = in_order_of_urgency(benchmarks, request.comparison.outcome);
  std::erase_if(order, [&](size_t index) { return !needs_samples(benchmarks[index], request); });
  std::ranges::stable_partition(order, [&](size_t index) { return benchmarks[index].result != BenchmarkResult::same; });
  for (size_t done = 0; done < order.size(); ++done) {
    if (!budget.is_spent()) show_step("sampling", benchmarks[order[done]], done + 1, order.size(), budget);
    sampler.sample(benchmarks[order[done]], cases[order[done]], budget);
    end_orphans();
  }
  show_progress("");
}

void make_one_time_of_both(Benchmark& benchmark) {
  if (!benchmark.time || !benchmark.allocated) return;
  const double nanoseconds = std::midpoint(benchmark.time->nanoseconds.base, benchmark.time->nanoseconds.diff);
  benchmark.time = {.nanoseconds = {nanoseconds, nanoseconds}, .is_wall_time = benchmark.time->is_wall_time};
  benchmark.allocated = {{benchmark.allocated->bytes.diff, benchmark.allocated->bytes.diff}};
  benchmark.result = BenchmarkResult::same;
}

// A difference is real all the same, but an equal time may be the change's against its own.
void withdraw_if_without_base(Benchmark& benchmark, const ChangedCode& changed) {
  const bool is_equal = benchmark.result == BenchmarkResult::same && benchmark.allocated &&
                        benchmark.allocated->change == AllocationChange::none;
  if (!is_equal || changed.constant_without_base().empty()) return;
  benchmark.result = BenchmarkResult::not_measured;
  benchmark.time.reset();
  benchmark.allocated.reset();
  benchmark.why = fmt::format(
      "It may have no base. The change's benchmarks do not compile there, so both sides got the change's constant or "
      "default of `{}`.",
      changed.constant_without_base());
}

}  // namespace

Measured measure(const MeasureRequest& request, SideTrees& sides, TemporaryFolder& scratch) {
  complete_sides(request.workspace, sides, scratch);
  return measure_suites(request, build_suites(request.measuring.projects, request.workspace, sides), scratch);
}

Measured measure_suites(const MeasureRequest& request, BuiltSuites built, TemporaryFolder& scratch) {
  const Options& options = request.workspace.options;
  if (this_system().runtime_system == "osx") fail("measuring needs Linux or Windows, whose clocks it knows");
  const std::vector<Suite>& suites = built.suites;
  Strings& notices = built.notices;
  const RunSettings settings = run_settings(request, suites, scratch, notices);
  // Another runtime or setting can change any code, the class library's too.
  const bool times_all = request.takes_all || settings.variants.base != settings.variants.diff;
  std::vector<ChangedCode> changes;
  for (const Suite& suite : suites) {
    const std::string& opaque =
        changes.emplace_back(suite, request.comparison, suite.source_roots.diff, scratch).opaque_file();
    if (!opaque.empty() && !times_all)
      notices.push_back(
          fmt::format("{} changed, and what uses it cannot be seen, so every benchmark of {} was selected.", opaque,
                      suite.project));
  }

  const Budget budget(request.measuring.budget_seconds);
  std::vector<BenchCase> cases = find_cases(suites, settings, budget, scratch);
  Strings names;
  for (const BenchCase& each : cases) names.push_back(each.name);
  require_benchmark_patterns_match(names, options.policy);
  cases = keep_filtered(std::move(cases), request.measuring.filter);
  Measurement measurement = {.shard = request.measuring.shard, .has_base = built.has_base};
  measurement.shard.whole = identity_of_whole(cases, settings);
  cases = keep_shard(std::move(cases), measurement.shard);

  std::vector<Reach> reaches = find_reach(cases, changes, budget, options.parallel, scratch);
  bool needs_a_time = false;
  for (size_t index = 0; index < cases.size(); ++index) {
    const BenchCase& each = cases[index];
    const ChangedCode& changed = changes[each.suite];
    const bool is_needed = times_all || changed.may_reach_anything() || reaches[index].may_reach_change();
    needs_a_time = needs_a_time || is_needed;
    // One that fails without entering the change is run for its reason, and does not hold up every pull request.
    const bool is_selected = is_needed || reaches[index].throws || (!each.problem.empty() && !changed.empty());
    measurement.benchmarks.push_back(
        {.name = each.name,
         .scope = each.scope,
         .result = is_selected ? BenchmarkResult::not_measured : BenchmarkResult::not_reached,
         .threshold = built.has_base ? options.policy.measure.threshold_for(each.name) : never_reached_threshold,
         .reaches = std::move(reaches[index].methods)});
  }
  time_selected(measurement.benchmarks, cases, request.comparison.outcome, budget);
  for (size_t index = 0; index < cases.size(); ++index)
    withdraw_if_without_base(measurement.benchmarks[index], changes[cases[index].suite]);
  if (needs_a_time && !options.allow_partial) require_something_timed(measurement);
  if (!built.has_base) std::ranges::for_each(measurement.benchmarks, make_one_time_of_both);
  // After all the timing, which is what decides, so that a short budget is spent on that.
  CaseSampler sampler(suites, settings, built.has_base, options.parallel, scratch);
  sample_selected(measurement.benchmarks, cases, request, sampler, budget);
  return {std::move(measurement), std::move(notices), sampler.take_listings()};
}

}  // namespace jitgate
