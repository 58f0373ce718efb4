#include "cli/stages/judge_change.h"

#include "cli/input/baseline.h"
#include "cli/output/report_files.h"
#include "cli/record/record_sides.h"
#include "engine/gate/measured.h"
#include "engine/gate/verdict.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

ComparedRuns compare_recorded(const RecordedSides& recorded, const SideTrees& sides, const Revisions& revisions,
                              const std::string& baseline, bool with_callees, const Options& options) {
  RunsRequest request = {.runs = recorded.runs, .labels = sides.labels(), .with_callees = with_callees};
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

void add_measured(Measured measured, const Options& options, ComparedRuns& compared) {
  compared.comparison.outcome.put_notices_first(measured.notices);
  add_sampled_code(compared, std::move(measured.sampled_code), options);
  judge_measurement(compared.comparison, std::move(measured.measurement), options.policy);
}

JudgedChange judge_change(const ChangeOptions& command, const Options& options, TemporaryFolder& scratch) {
  RecordingOptions recording = with_policy_defaults(command.recording, options.policy);
  const MeasuringOptions measuring = with_policy_defaults(command.measuring, options.policy);
  const bool measures = measuring.is_wanted == true;
  if (measures && !recording.build.assembly.empty())
    fail("--assembly: measuring builds the benchmarks over each side's projects; use --project, or --no-measure");
  const Baseline baseline = {recording.baseline, !command.recording.baseline.empty()};
  Strings read = files_read(recording, options.policy);
  std::ranges::copy_if(command.sides.refs, std::back_inserter(read), is_file);
  require_safe_reports(command.report, nullptr, read);
  const Revisions revisions = choose_revisions(command.sides, recording.build, baseline);
  if (revisions.has_binaries() && !recording.command.empty())
    fail("{}: a command builds its own code, so it cannot run an assembly or a package; give git refs",
         recording.command[0]);
  for (const Side side : both_sides) require_recordable(recording, revisions.sides[side].variant);
  if (revisions.from_baseline) {
    recording.isa = with_levels_of_baseline(recording.isa, baseline.path, options.parallel);
  } else {
    add_required_levels(recording, options.policy);
  }

  const WorkspaceRequest request = {revisions, recording.build,        recording.both,
                                    options,   !baseline.path.empty(), !recording.no_cache};
  const bool builds_itself = !recording.command.empty() && recording.build.assembly.empty();
  SideTrees sides = builds_itself ? check_out_sides(request, scratch) : build_sides(request, scratch);
  const bool with_callees = command.selection.callees;
  Options to_record = options;
  // A command lists only what its filter selects.
  if (with_callees && !recording.command.empty()) to_record.filter.clear();
  const RecordedSides recorded = record_sides(sides, revisions, recording, to_record, scratch);
  ComparedRuns compared = compare_recorded(recorded, sides, revisions, baseline.path, with_callees, options);

  Outcome& outcome = compared.comparison.outcome;
  outcome.has_unseen_change = outcome.has_unseen_change || sides.may_have_changed_unseen;
  if (measures) {
    add_measured(measure({measuring, recording, request, compared.comparison, recorded.levels}, sides, scratch),
                 options, compared);
  } else if (const std::string hint = has_changed_code(outcome) ? hint_of_benchmarks(sides) : ""; !hint.empty()) {
    outcome.notices.push_back(hint);
  }
  outcome.put_notices_first(recorded.notices);
  outcome.put_notices_first(sides.notices);
  outcome.put_notices_first(notices_of_silencing(revisions, {options.policy.path, baseline.path}));
  decide(outcome, options.policy);
  return {revisions, baseline.path, std::move(compared)};
}

}  // namespace jitgate
