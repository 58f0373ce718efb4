#include "cli/commands/compare.h"

#include "cli/input/baseline.h"
#include "cli/input/compare_runs.h"
#include "cli/measure/measure.h"
#include "cli/measure/suites.h"
#include "cli/output/publish.h"
#include "cli/record/record_sides.h"
#include "engine/gate/measured.h"
#include "engine/gate/verdict.h"
#include "engine/model/rule.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

ComparedRuns compare_recorded(const RecordedSides& recorded, const Revisions& revisions, const std::string& baseline,
                              bool with_callees, const Options& options) {
  RunsRequest request = {.runs = recorded.runs,
                         .labels = {revisions.sides.base.label, revisions.sides.diff.label},
                         .with_callees = with_callees};
  if (revisions.from_baseline && !recorded.runs.diff.empty()) {
    require_same_target(baseline, recorded.runs.diff[0], options.parallel);
    request.runs.base = {baseline};
    request.labels.base.clear();
  }
  throw_if_signalled();
  return compare_runs(request, options);
}

bool has_changed_code(const Outcome& outcome) {
  return outcome.summary.changed + outcome.summary.added + outcome.summary.removed > 0;
}

}  // namespace

void clear_old_reports(const CompareOptions& command) { clear_old_reports(command.report, nullptr); }

int run_compare(const CompareOptions& command) {
  const Options options = options_from(command.selection, command.report.fail_on);
  RecordingOptions recording = with_policy_defaults(command.recording, options.policy);
  const MeasuringOptions measuring = with_policy_defaults(command.measuring, options.policy);
  const bool measures = measuring.is_wanted == true;
  if (measures && !recording.build.assembly.empty())
    fail("--assembly: measuring builds the benchmarks over each side's projects; use --project, or --no-measure");
  const Baseline baseline = {recording.baseline, !command.recording.baseline.empty()};
  for (const std::string& rule : command.report.rules) require_rule(rule);
  require_safe_reports(command.report, nullptr, files_read(recording, options.policy));
  const Revisions revisions = choose_revisions(command.sides, recording.build, baseline);
  for (const Side side : both_sides) require_recordable(recording, revisions.sides[side].variant);
  if (revisions.from_baseline) {
    recording.isa = with_levels_of_baseline(recording.isa, baseline.path, options.parallel);
  } else {
    add_required_levels(recording, options.policy);
  }

  TemporaryFolder scratch;
  const NoOrphans no_orphans;
  const WorkspaceRequest request = {revisions, recording.build, recording.both, options, !baseline.path.empty()};
  const bool builds_itself = !recording.command.empty() && recording.build.assembly.empty();
  SideTrees sides = builds_itself ? check_out_sides(request, scratch) : build_sides(request, scratch);
  const bool with_callees = command.selection.callees;
  const RecordedSides recorded =
      record_sides(sides, revisions, recording, with_callees ? Strings{} : options.filter, options.parallel, scratch);
  ComparedRuns compared = compare_recorded(recorded, revisions, baseline.path, with_callees, options);

  Outcome& outcome = compared.comparison.outcome;
  if (measures) {
    Measured measured = measure({measuring, recording, request, compared.comparison, recorded.levels}, sides, scratch);
    outcome.put_notices_first(measured.notices);
    judge_measurement(compared.comparison, std::move(measured.measurement), options.policy);
  } else if (const std::string hint = has_changed_code(outcome) ? hint_of_benchmarks(sides) : ""; !hint.empty()) {
    outcome.notices.push_back(hint);
  }
  outcome.put_notices_first(recorded.notices);
  outcome.put_notices_first(sides.notices);
  outcome.put_notices_first(notices_of_silencing(revisions, {options.policy.path, baseline.path}));
  decide(outcome, options.policy);
  return publish(outcome, &compared.comparison, command.report, options.parallel, nullptr, {baseline.path});
}

}  // namespace jitgate
