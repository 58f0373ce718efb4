#include "cli/measure/run_launch.h"

#include <cmath>

#include "engine/measure/enough_samples.h"

namespace jitgate {
namespace {

// Short enough for both sides to meet the same state of the machine, and long enough to dwarf reading the clocks.
constexpr double slice_nanoseconds = 1e6;
// The sides make the same number of calls, since a benchmark can have state, until one's slice would be this many times
// as long.
constexpr double most_uneven_slices = 4;

// The runtime promotes a method after 30 calls, and takes a moment to start compiling it.
constexpr double quiet_calls = 32;
constexpr double quiet_nanoseconds = 10e6;
// With calls this slow, the loops inside have long been optimised, and what is called only once in each takes no time.
constexpr double quiet_nanoseconds_of_slow_calls = 500e6;

// Looking for the tiering thread can take longer than a slice on Windows, so a long warm-up goes on in larger steps.
constexpr double seconds_of_short_warm_up = 1;
constexpr double slices_in_long_step = 20;

// What is compiled this long after the tiering thread was last seen is the benchmark's own work, on another thread.
constexpr double nanoseconds_of_own_compiling = 1e9;

// Until its second collection, a process pays for the first touch of every page that it allocates in.
constexpr double warm_up_collections = 2;
// One collection more or less on a side must not decide the ratio.
constexpr double timed_collections = 4;
// Below this rate, 50 MB a second, neither shows in a benchmark's time. A heap that is slow to fill is not waited for.
constexpr double least_bytes_per_nanosecond = 0.05;
constexpr double longest_wait_for_collections = 250e6;

constexpr size_t wanted_pairs = 20;
// Slow calls average themselves.
constexpr size_t least_pairs = 4;
constexpr double enough_timed_nanoseconds = 250e6;

// A large library always has some rare method that is just being promoted.
constexpr int most_restarts = 2;

// Long enough for the requests between the steps to get next to no samples.
constexpr double slices_in_sampled_step = 50;

// Linux keeps only the first 15 characters of a thread's name.
constexpr Text tiering_thread = ".NET Tiered";

// The slices of one side since some moment.
struct Stretch {
  std::vector<Slice> slices;
  double calls = 0;
  double elapsed = 0;
  double bytes = 0;
  double collections = 0;
  double least_per_call = HUGE_VAL;

  void add(const SliceReport& report) {
    slices.push_back(report.slice);
    calls += report.slice.calls;
    elapsed += report.elapsed;
    bytes += report.slice.bytes;
    collections += report.slice.collections;
    least_per_call = std::min(least_per_call, std::max(1.0, report.elapsed) / report.slice.calls);
  }

  bool awaits_collections(double seen, double wanted) const {
    return bytes >= least_bytes_per_nanosecond * elapsed && seen < wanted && elapsed < longest_wait_for_collections;
  }
};

struct Runner {
  explicit Runner(const Command& command) : process(command) {}

  BenchProcess process;
  SliceReport last;
  Stretch whole;
  Stretch quiet;  // since the JIT last had work
  double asked_calls = 0;
  double elapsed_without_tiering = 0;
  std::optional<double> queued;

  void begin(double calls) {
    asked_calls += calls;
    process.begin_run(calls);
  }

  // False if the JIT has compiled something since the slice before.
  bool end(Clock::time_point deadline) {
    SliceReport report = process.end_run(deadline);
    if (process.failure()) return false;
    const std::optional<double> queued_before = std::exchange(queued, process.tree().queued_nanoseconds());
    if (queued && queued_before) report.slice.queued = *queued - *queued_before;
    whole.add(report);
    const bool has_compiled = std::exchange(last, report).compiled_methods != report.compiled_methods;
    return !has_compiled || elapsed_without_tiering > nanoseconds_of_own_compiling;
  }

  void end_warming(Clock::time_point deadline) {
    const bool was_quiet = end(deadline);
    const bool is_tiering = process.tree().has_thread_named(tiering_thread);
    elapsed_without_tiering = is_tiering ? 0 : elapsed_without_tiering + last.elapsed;
    if (was_quiet && !is_tiering) {
      quiet.add(last);
    } else {
      quiet = {};
    }
  }

  bool is_warm() const {
    const bool has_stood = (quiet.calls >= quiet_calls && quiet.elapsed >= quiet_nanoseconds) ||
                           quiet.elapsed >= quiet_nanoseconds_of_slow_calls;
    return has_stood && !quiet.awaits_collections(whole.collections, warm_up_collections);
  }

  double nanoseconds_per_call() const {
    return quiet.slices.empty() ? std::max(1.0, last.elapsed) / last.slice.calls : quiet.least_per_call;
  }
};

class Launcher {
 public:
  Launcher(const Both<Command>& commands, const Budget& budget)
      : runners_{Runner(commands.base), Runner(commands.diff)}, budget_(budget) {}

  LaunchOutcome run(const CaseAddress& address) {
    const double operations_per_call = open(address);
    for (int restarts = 0; !outcome_.launch && warm_up(); ++restarts) {
      if (const std::optional<Both<Stretch>> timed = take_turns(restarts < most_restarts))
        outcome_.launch =
            summarise_launch({timed->base.slices, timed->diff.slices}, operations_per_call, this_system().is_linux());
    }
    let_base_catch_up();
    close();
    outcome_.failures = for_both([&](Side side) { return runners_[side].process.failure(); });
    outcome_.calls = {runners_.base.asked_calls, runners_.diff.asked_calls};
    if (has_failed()) outcome_.launch.reset();
    return outcome_;
  }

  std::optional<Both<SampleWindow>> sample(const CaseAddress& address, const Both<std::string>& files) {
    // At once, since the request itself runs code that would have to warm up.
    for (const Side side : both_sides) runners_[side].process.start_sampling(files[side], budget_.deadline());
    open(address);
    const bool is_warm = warm_up();
    Both<SampleWindow> windows = for_both([&](Side side) { return SampleWindow{count_samples(files[side])}; });
    const Clock::time_point start = Clock::now();
    for (bool needs_more = is_warm; needs_more && !has_failed() && !budget_.is_spent();) {
      step_together(
          [&](Runner& runner, Side /*side*/) {
            runner.begin(std::ceil(slices_in_sampled_step * slice_nanoseconds / runner.nanoseconds_per_call()));
          },
          [](Runner& runner, Clock::time_point deadline) { runner.end(deadline); });
      for (const Side side : both_sides) windows[side].end = count_samples(files[side]);
      needs_more = needs_more_samples(std::min(windows.base.size(), windows.diff.size()), -seconds_until(start));
    }
    close();
    const auto exits = [&](Side side) { return runners_[side].process.exit(budget_.deadline()); };
    return is_warm && !has_failed() && !budget_.is_spent() && std::ranges::all_of(both_sides, exits)
               ? std::optional(windows)
               : std::nullopt;
  }

 private:
  // Returns the operations that one call stands for.
  double open(const CaseAddress& address) {
    double operations_per_call = 1;
    step_together(
        [&](Runner& runner, Side /*side*/) { runner.process.begin_open(address); },
        [&](Runner& runner, Clock::time_point deadline) { operations_per_call = runner.process.end_open(deadline); });
    return operations_per_call;
  }

  // One after the other, since a cleanup often removes or writes a file.
  void close() {
    for (const Side side : both_sides) {
      runners_[side].process.begin_close();
      runners_[side].process.end_close(budget_.deadline());
    }
  }

  bool has_failed() const { return runners_.base.process.failure() || runners_.diff.process.failure(); }

  template <class Begin, class End>
  void step_together(const Begin& begin, const End& end) {
    const Clock::time_point start = Clock::now();
    const Clock::time_point deadline = budget_.deadline();
    for (const Side side : both_sides) begin(runners_[side], side);
    end(runners_.base, deadline);
    if (!runners_.diff.process.failure()) outcome_.base_step_seconds = -seconds_until(start);
    end(runners_.diff, deadline);
  }

  Both<double> calls_for_a_slice() const {
    const double fastest = std::min(runners_.base.nanoseconds_per_call(), runners_.diff.nanoseconds_per_call());
    const Both<double> lengths = for_both(
        [&](Side side) { return std::min(runners_[side].nanoseconds_per_call() / fastest, most_uneven_slices); });
    // A pair takes as long however it is shared, since a large ratio needs less precision.
    const double shortest = 2 * slice_nanoseconds / (lengths.base + lengths.diff);
    return for_both(
        [&](Side side) { return std::ceil(shortest * lengths[side] / runners_[side].nanoseconds_per_call()); });
  }

  // Under the runtime's own defaults. With DOTNET_TC_BackgroundWorkerTimeoutMs=0 its tiering thread exists only while
  // it has work or waits to start counting calls, which the number of compiled methods alone does not show.
  bool warm_up() {
    const Clock::time_point start = Clock::now();
    const Clock::time_point give_up = budget_.deadline();
    while (!has_failed() && !budget_.is_spent()) {
      if (runners_.base.is_warm() && runners_.diff.is_warm()) return true;
      if (Clock::now() > give_up) break;
      const Both<double> calls = runners_.diff.whole.slices.empty() ? Both<double>{1, 1} : calls_for_a_slice();
      const bool is_long = -seconds_until(start) > seconds_of_short_warm_up;
      const double stretch = is_long && std::min(calls.base, calls.diff) > 1 ? slices_in_long_step : 1;
      step_together([&](Runner& runner, Side side) { runner.begin(calls[side] * stretch); },
                    [](Runner& runner, Clock::time_point deadline) { runner.end_warming(deadline); });
    }
    return false;
  }

  static bool is_enough(const Both<Stretch>& timed) {
    const size_t pairs = timed.base.slices.size();
    const bool is_long = pairs >= least_pairs && timed.base.elapsed + timed.diff.elapsed >= enough_timed_nanoseconds;
    const auto awaits = [&](Side side) {
      return timed[side].awaits_collections(timed[side].collections, timed_collections);
    };
    return pairs % 2 == 0 && (is_long || (pairs >= wanted_pairs && !awaits(Side::base) && !awaits(Side::diff)));
  }

  // In the order ABBA, so that a drift falls on both alike, and on one core, so that both get the same one.
  std::optional<Both<Stretch>> take_turns(bool restarts_if_compiling) {
    if (!uses_threads(runners_.base.quiet.slices) && !uses_threads(runners_.diff.quiet.slices)) {
      for (const Side side : both_sides) runners_[side].process.tree().pin_to(runners_.base.last.core);
    }
    const Both<double> calls = calls_for_a_slice();
    Both<Stretch> timed;
    for (Side first = Side::base; !is_enough(timed); first = other(first)) {
      for (const Side side : {first, other(first)}) {
        Runner& runner = runners_[side];
        runner.begin(calls[side]);
        const bool was_quiet = runner.end(budget_.deadline());
        // Compiling takes a millisecond or so, which is nothing beside a slow call.
        const bool is_disturbed = !was_quiet && runner.last.elapsed < quiet_nanoseconds_of_slow_calls / quiet_calls;
        if (has_failed() || budget_.is_spent() || (is_disturbed && restarts_if_compiling)) {
          runner.quiet = {};
          return std::nullopt;
        }
        timed[side].add(runner.last);
      }
    }
    return timed;
  }

  // A benchmark that fails after some number of calls may do so on both sides.
  void let_base_catch_up() {
    auto& [base, diff] = runners_;
    if (!diff.process.failure() || base.asked_calls >= diff.asked_calls) return;
    base.begin(diff.asked_calls - base.asked_calls);
    base.end(budget_.deadline());
  }

  Both<Runner> runners_;
  const Budget& budget_;
  LaunchOutcome outcome_;
};

}  // namespace

LaunchOutcome run_launch(const Both<Command>& commands, const CaseAddress& address, const Budget& budget) {
  return Launcher(commands, budget).run(address);
}

std::optional<Both<SampleWindow>> run_sampled_launch(const Both<Command>& commands, const CaseAddress& address,
                                                     const Both<std::string>& files, const Budget& budget) {
  return Launcher(commands, budget).sample(address, files);
}

bool fails_alone(const Command& command, const CaseAddress& address, double calls, const Budget& budget) {
  BenchProcess process(command);
  process.begin_open(address);
  process.end_open(budget.deadline());
  process.begin_run(calls);
  process.end_run(budget.deadline());
  process.begin_close();
  process.end_close(budget.deadline());
  return process.failure().has_value();
}

}  // namespace jitgate
