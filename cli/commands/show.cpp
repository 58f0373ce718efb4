#include "cli/commands/show.h"

#include "cli/input/inputs.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/stages/one_side.h"
#include "cli/workspace/binaries.h"
#include "cli/workspace/solution.h"
#include "engine/coverage/preconditions.h"
#include "engine/inspect.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// A folder can hold both a project and listings, such as its baseline. Who asks for code or for a build means the
// project.
bool names_source(const ShowOptions& command) {
  const std::string& path = command.run;
  if (!is_folder(path)) return is_project_file(path) || is_solution(path) || is_solution_filter(path);
  const Strings files = list_files(path);
  if (std::ranges::none_of(files, is_project_file)) return false;
  const RecordingOptions& asked = command.compiling;
  return command.with_code || !asked.isa.empty() || !asked.both.empty() || !asked.build.framework.empty() ||
         !asked.build.configuration.empty() || !asked.build.properties.empty() ||
         std::ranges::none_of(files, must_be_listing);
}

std::string build_and_record(const ShowOptions& command, const Options& options, TemporaryFolder& scratch,
                             std::string& label) {
  const NoOrphans no_orphans;
  RecordingOptions settings = with_policy_defaults(command.compiling, options.policy);
  require_recordable(settings, {});
  Strings notices;
  SourceTree tree;
  if (names_binaries(command.run) && !is_folder(command.run)) {
    const FrameworkChoice choice = {settings.build.framework, newest_runtime_major(settings.both.runtime)};
    Binaries binaries = get_binaries(command.run, choice.for_new_project(), settings.build.timeout_seconds, scratch);
    const std::optional<Repository> repository = Repository::find();
    tree = {.label = binaries.label,
            .root = repository ? repository->root() : real_path("."),
            .assemblies = std::move(binaries.assemblies)};
  } else {
    settings.build.projects = {command.run};
    tree = tree_in_place(settings.build, options.parallel, scratch);
    tree.label = command.run;
    tree.assemblies = build_targets(
        choose_targets(settings, Projects::OnlyProject::with_references, tree.root, *tree.projects, notices),
        *tree.projects);
  }
  const SelectedRun run = record_selected(tree, settings, options, scratch, notices);
  for (const std::string& notice : notices) log_step(notice);
  label = tree.label;
  return run.folder;
}

}  // namespace

int run_show(const ShowOptions& command) {
  Options options = options_from(command.selection);
  std::optional<TemporaryFolder> scratch;
  std::string label;
  std::string run = command.run;
  if (names_source(command) || (names_binaries(run) && !is_folder(run))) {
    options.policy = options.policy.without_patterns();
    run = build_and_record(command, options, scratch.emplace(), label);
  }
  if (std::error_code error; run != "-" && !fs::exists(run, error) && !contains(run, '/') && !must_be_listing(run))
    fail("{0}: no such file or folder; for a method, run `jitgate show . --filter {0} --code`", run);
  Inputs inputs(format_from(command.format), options.parallel);
  Listing listing = inputs.load(run);
  if (!label.empty()) listing.label = label;
  require_readable(listing);
  if (command.selection.callees) select_callees(listing, options);
  const ReportStyle style = style_from(command.display, options.parallel);
  const Inspection inspection = inspect(
      listing, options, {.most_methods = style.count, .with_unmanaged = style.all, .with_code = command.with_code});
  write_stdout([&](const Sink& sink) { write_show(inspection, style, sink); });
  return inspection.requirements.failed ? 1 : 0;
}

}  // namespace jitgate
