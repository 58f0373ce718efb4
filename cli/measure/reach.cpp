#include "cli/measure/reach.h"

#include <atomic>
#include <cmath>

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/model/wording.h"

namespace jitgate {
namespace {

// A case whose pass takes longer is timed without it.
constexpr double share_of_patience = 0.5;
// So are the cases that are left when the passes have taken this much.
constexpr double share_of_budget = 0.4;

// More than one call, for the paths that only a later call takes, such as a buffer's growth.
constexpr double pass_nanoseconds = 10e6;
constexpr int64_t least_calls = 16;
constexpr double longest_pass_nanoseconds = 300e6;

void run_briefly(BenchProcess& process, const CaseAddress& address, const Budget& budget) {
  const Clock::time_point deadline = budget.deadline(share_of_patience);
  process.begin_open(address);
  process.end_open(deadline);
  // The first call is mostly the JIT's time, and does not count.
  process.begin_run(1);
  const bool is_slow = process.end_run(deadline).elapsed > 3 * longest_pass_nanoseconds;
  double elapsed = 0;
  for (int64_t calls = 1; !is_slow && !process.failure(); calls *= 2) {
    if (elapsed > (calls < least_calls ? longest_pass_nanoseconds : pass_nanoseconds)) break;
    process.begin_run(static_cast<double>(calls));
    elapsed += process.end_run(deadline).elapsed;
  }
  process.begin_close();
  process.end_close(deadline);
}

// Cases that can share a process.
using Group = std::vector<size_t>;

class ReachFinder {
 public:
  ReachFinder(const std::vector<BenchCase>& cases, const std::vector<ChangedCode>& changes, const Budget& budget,
              TemporaryFolder& scratch)
      : reaches(cases.size()), cases_(cases), changes_(changes), budget_(budget), folder_(scratch.make("reach")) {}

  // Gives the group's cases their reach, if one pass can. Otherwise each needs a pass of its own.
  bool settle(const Group& group) {
    Reach reach = {.is_in_doubt = true};
    if (budget_.seconds_left() > (1 - share_of_budget) * budget_.seconds()) {
      reach = run_pass(group);
    }
    if (group.size() > 1 && (reach.may_reach_change() || reach.throws)) return false;
    for (const size_t index : group) reaches[index] = reach;
    return true;
  }

  std::vector<Reach> reaches;

 private:
  // With MinOpts nothing is inlined, not even into code that a benchmark emits, so the JIT lists every method that is
  // entered.
  Reach run_pass(const Group& group) {
    const BenchCase& first = cases_[group[0]];
    const std::string summary = (folder_ / fmt::format("{}.txt", passes_++)).string();
    Command command = first.commands->diff;
    for (const auto& [name, value] : Environment{{"DOTNET_TieredCompilation", "0"},
                                                 {"DOTNET_JITMinOpts", "1"},
                                                 {"DOTNET_JitDisasmSummary", "1"},
                                                 {"DOTNET_JitStdOutFile", summary}})
      command.environment[name] = value;
    BenchProcess process(command);
    for (const size_t index : group) run_briefly(process, cases_[index].address, budget_);
    const bool has_exited = process.exit(budget_.deadline(share_of_patience));
    const std::string entered = is_file(summary) ? read_file(summary) : "";
    remove_file(summary);
    // A summary without the host's own methods would show that this runtime does not write one.
    return {.methods = changes_[first.suite].among(entered, first.scope),
            .is_in_doubt = !has_exited || !contains(entered, "JitgateBench."),
            .throws = process.failure().has_value()};
  }

  const std::vector<BenchCase>& cases_;
  const std::vector<ChangedCode>& changes_;
  const Budget& budget_;
  fs::path folder_;
  std::atomic<int> passes_ = 0;
};

// The groups' cases, by some key of theirs.
template <class KeyOf>
std::vector<Group> split_by(const std::vector<Group>& groups, const KeyOf& key_of) {
  std::vector<Group> parts;
  for (const Group& group : groups) {
    std::map<decltype(key_of(0)), size_t> places;
    for (const size_t index : group) {
      const auto [place, is_new] = places.try_emplace(key_of(index), parts.size());
      if (is_new) parts.emplace_back();
      parts[place->second].push_back(index);
    }
  }
  return parts;
}

}  // namespace

// A process lists a method only the first time that it is entered. So one pass can show that a whole class reaches
// nothing, and only the cases of the other classes need one each.
std::vector<Reach> find_reach(const std::vector<BenchCase>& cases, const std::vector<ChangedCode>& changes,
                              const Budget& budget, const Parallel& parallel, TemporaryFolder& scratch) {
  Group all;
  for (size_t index = 0; index < cases.size(); ++index) {
    if (cases[index].problem.empty() && !changes[cases[index].suite].empty()) all.push_back(index);
  }
  if (!all.empty())
    log_step(
        fmt::format("running each of {} once, to see which reach the change", counted(std::ssize(all), "benchmark")));
  ReachFinder finder(cases, changes, budget, scratch);
  const auto class_of = [&](size_t index) {
    return std::pair(cases[index].commands.get(), cases[index].address.class_id);
  };
  for (std::vector<Group> groups = split_by({all}, class_of); !groups.empty();
       groups = split_by(groups, [](size_t index) { return index; })) {
    parallel.parallel_for(groups.size(), [&](size_t index, size_t /*worker*/) {
      if (finder.settle(groups[index])) groups[index].clear();
    });
  }
  return std::move(finder.reaches);
}

}  // namespace jitgate
