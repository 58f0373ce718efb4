#include "cli/commands/bench.h"

#include "cli/input/compare_runs.h"
#include "cli/measure/measure.h"
#include "cli/output/publish.h"
#include "engine/gate/measured.h"
#include "engine/gate/verdict.h"
#include "engine/model/rule.h"

namespace jitgate {

void clear_old_reports(const BenchOptions& command) { clear_old_reports(command.report, nullptr); }

int run_bench(const BenchOptions& command) {
  const Options options = options_from(command.selection, command.report.fail_on);
  const RecordingOptions running = with_policy_defaults(command.running, options.policy);
  const MeasuringOptions measuring = with_policy_defaults(command.measuring, options.policy);
  for (const std::string& rule : command.report.rules) require_rule(rule);
  require_safe_reports(command.report, nullptr, files_read(running, options.policy));
  const Revisions revisions = choose_revisions(command.sides, running.build, {});
  for (const Side side : both_sides) require_recordable(running, revisions.sides[side].variant);

  TemporaryFolder scratch;
  const NoOrphans no_orphans;
  const WorkspaceRequest request = {revisions, running.build, running.both, options};
  SideTrees sides = check_out_sides(request, scratch);
  ComparedRuns no_code = compare_runs({.labels = {revisions.sides.base.label, revisions.sides.diff.label}}, options);
  Measured measured = measure({.measuring = measuring,
                               .recording = running,
                               .workspace = request,
                               .comparison = no_code.comparison,
                               .times_unreached = true},
                              sides, scratch);
  judge_measurement(no_code.comparison, std::move(measured.measurement), options.policy);

  Outcome& outcome = no_code.comparison.outcome;
  outcome.put_notices_first(measured.notices);
  outcome.put_notices_first(sides.notices);
  outcome.put_notices_first(notices_of_silencing(revisions, {options.policy.path}));
  decide(outcome, options.policy);
  return publish(outcome, &no_code.comparison, command.report, options.parallel, nullptr);
}

}  // namespace jitgate
