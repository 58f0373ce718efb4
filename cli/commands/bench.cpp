#include "cli/commands/bench.h"

#include "cli/input/compare_runs.h"
#include "cli/measure/lone_files.h"
#include "cli/measure/measure.h"
#include "cli/output/publish.h"
#include "cli/stages/judge_change.h"
#include "engine/gate/verdict.h"
#include "engine/model/rule.h"
#include "normalize/support/error.h"

namespace jitgate {

void clear_old_reports(const BenchOptions& command) { clear_old_reports(command.report, nullptr); }

int run_bench(const BenchOptions& command) {
  Options options = options_from(command.selection, command.report.fail_on);
  // A repository's policy is about its own benchmarks, and not about a file that happens to lie in it.
  if (std::ranges::any_of(command.sides.refs, is_source_file) && command.selection.config.empty())
    options.policy = {.fail_on = command.report.fail_on.empty() ? Severity::error : options.policy.fail_on};
  const RecordingOptions running = with_policy_defaults(command.running, options.policy);
  const MeasuringOptions measuring = with_policy_defaults(command.measuring, options.policy);
  for (const std::string& rule : command.report.rules) require_rule(rule);
  const Strings& named = command.sides.refs;
  const bool has_files = std::ranges::any_of(named, is_source_file);
  if (has_files && !std::ranges::all_of(named, is_source_file))
    fail("{} and {}: only one is a C# file; give two files, or none", named[0], named[1]);
  Strings read = files_read(running, options.policy);
  std::ranges::copy_if(named, std::back_inserter(read), is_file);
  require_safe_reports(command.report, nullptr, read);
  const Revisions revisions =
      has_files ? revisions_of_files(command.sides) : choose_revisions(command.sides, running.build, {});
  for (const Side side : both_sides) require_recordable(running, revisions.sides[side].variant);

  TemporaryFolder scratch;
  const NoOrphans no_orphans;
  const WorkspaceRequest workspace = {revisions, running.build, running.both, options};
  SideTrees sides = sides_without_trees(workspace);
  if (!has_files)
    sides = sides.lays_builds_over_benchmarks ? build_sides(workspace, scratch) : check_out_sides(workspace, scratch);
  ComparedRuns compared = compare_runs({.labels = sides.labels()}, options);
  const MeasureRequest request = {.measuring = measuring,
                                  .recording = running,
                                  .workspace = workspace,
                                  .comparison = compared.comparison,
                                  .takes_all = true};
  add_measured(has_files ? measure_suites(request, build_lone_files(named, workspace, scratch), scratch)
                         : measure(request, sides, scratch),
               options, compared);

  Outcome& outcome = compared.comparison.outcome;
  outcome.put_notices_first(sides.notices);
  outcome.put_notices_first(notices_of_silencing(revisions, {options.policy.path}));
  decide(outcome, options.policy);
  return publish(outcome, &compared.comparison, command.report, options.parallel, nullptr);
}

}  // namespace jitgate
