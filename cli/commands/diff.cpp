#include "cli/commands/diff.h"

#include <algorithm>

#include "cli/input/compare_runs.h"
#include "cli/output/publish.h"
#include "engine/gate/verdict.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

ReadsFile reads_runs_of(const DiffOptions& command) {
  Strings runs = command.runs;
  for (const Side side : both_sides) std::ranges::copy(command.runs_of[side], std::back_inserter(runs));
  return reads_runs(std::move(runs));
}

Both<Strings> runs_by_side(const DiffOptions& command) {
  const auto& [base, diff] = command.runs_of;
  const Strings& runs = command.runs;
  if (!base.empty() && !diff.empty() && runs.empty()) return command.runs_of;
  if (!base.empty() || !diff.empty() || runs.empty() || runs.size() > 2)
    fail("diff takes BASE and DIFF, one argument that holds both, or --base and --diff; see `jitgate diff --help`");
  return {{runs[0]}, {runs.begin() + 1, runs.end()}};
}

Strings notices_of_equal_files(const Both<Strings>& runs) {
  Strings notices;
  for (const std::string& run : runs.base) {
    if (std::ranges::any_of(runs.diff,
                            [&](const std::string& other) { return same_file(file_of(run), file_of(other)); }))
      notices.push_back(fmt::format("The base and the diff are the same file, {}, so it cannot show a change.", run));
  }
  return notices;
}

}  // namespace

void clear_old_reports(const DiffOptions& command) { clear_old_reports(command.report, reads_runs_of(command)); }

int run_diff(const DiffOptions& command) {
  const Both<Strings> runs = runs_by_side(command);
  const Options options = options_from(command.selection, command.report.fail_on);
  require_safe_reports(command.report, reads_runs_of(command), {options.policy.path});
  ComparedRuns compared = compare_runs({.runs = runs,
                                        .jobs = command.jobs,
                                        .format = format_from(command.format),
                                        .with_callees = command.selection.callees},
                                       options);
  Outcome& outcome = compared.comparison.outcome;
  outcome.put_notices_first(notices_of_equal_files(runs));
  decide(outcome, options.policy);
  return publish(outcome, &compared.comparison, command.report, options.parallel, reads_runs_of(command));
}

}  // namespace jitgate
