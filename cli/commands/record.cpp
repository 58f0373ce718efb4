#include "cli/commands/record.h"

#include <algorithm>

#include "cli/input/inputs.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/output/report_files.h"
#include "cli/record/needed_methods.h"
#include "cli/stages/one_side.h"
#include "cli/workspace/libraries.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

void require_replaceable(const std::string& output, bool is_baseline) {
  if (is_baseline && output.empty())
    fail("--update-baseline: name the file with --baseline, or with `baseline` under [record] in jitgate.toml");
  if (!fs::exists(output) || fs::is_empty(output)) return;
  const bool is_ours = is_baseline ? contains(read_start(output, 100), canonical_header)
                                   : is_file((fs::path(output) / manifest_name).string());
  if (!is_ours)
    fail("{}: exists and is not a {} of jitgate's; choose another name", output,
         is_baseline ? "baseline" : "recorded run");
}

std::vector<Built> build_assemblies(const Job& job, const std::optional<Repository>& repository,
                                    TemporaryFolder& scratch, Strings& notices) {
  const BuildOptions& settings = job.settings.build;
  if (!settings.assembly.empty()) return {given_assembly(settings)};
  const std::unique_ptr<Projects> projects =
      projects_in_place(job.source_root, repository, settings, job.parallel, scratch);
  // A run of the projects that were named may become a baseline, which is compared with those alone.
  const bool may_be_baseline = !job.settings.baseline.empty() || !settings.projects.empty();
  const auto only_project = may_be_baseline ? Projects::OnlyProject::alone : Projects::OnlyProject::with_references;
  return build_targets(choose_targets(job.settings, only_project, job.source_root, *projects, notices), *projects);
}

void log_what_is_missing(const Listing& run) {
  constexpr size_t most_named = 5;
  size_t named = 0;
  for (const Method& method : run.methods) {
    if (!method.damage.empty() && ++named <= most_named)
      log_step(fmt::format("skipped {}: {}", method.name, method.damage));
  }
}

}  // namespace

int run_record(const RecordOptions& command) {
  const Options options = options_from(command.selection);
  RecordingOptions settings = with_policy_defaults(command.recording, options.policy);
  add_required_levels(settings, options.policy);
  const bool is_baseline = command.update_baseline;
  std::string output = command.out.empty() ? "jitgate-run" : command.out;
  if (is_baseline) output = settings.baseline;
  require_replaceable(output, is_baseline);
  if (!settings.keep_listing.empty())
    require_safe_outputs({settings.keep_listing}, nullptr, files_read(settings, options.policy));
  require_recordable(settings, {});

  TemporaryFolder scratch;
  const NoOrphans no_orphans;
  const std::optional<Repository> repository = Repository::find();
  Strings notices;
  Job job = make_job(settings, options.filter, {}, options.parallel);
  job.folder = fs::current_path();
  job.source_root = source_root_of(settings.build, repository);
  if (repository) job.commit = repository->describe_head();
  if (job.command.empty()) job.assemblies = build_assemblies(job, repository, scratch, notices);
  if (job.assemblies.size() > 1 && !settings.keep_listing.empty())
    fail("--keep-listing: there are {} libraries; choose one with --project", job.assemblies.size());
  Outlines outlines(scratch);
  job.outlines = &outlines;
  if (!job.assemblies.empty() && !job.filter.empty() && settings.keep_listing.empty())
    job.needed =
        find_needed({{}, outlines.of_all(job.assemblies, job.source_root)}, {.filter = job.filter}, "--filter");
  const fs::path folder = is_baseline ? scratch.make("run") : fs::path(output);
  job.levels = levels_for({job}, scratch, notices);
  const std::set<std::string> reached = record_run(job, folder, scratch).levels;
  if (reached.empty()) fail_for_lack_of_code(job);
  add_notice_of_unchecked(settings, reached, notices);

  Inputs inputs(nullptr, options.parallel);
  const Listing run = inputs.load(folder.string());
  if (is_baseline) {
    OutputFiles files;
    files.write(output, [&](const Sink& sink) { write_canonical(run, Detail::code_only, options.parallel, sink); });
    files.commit();
  }
  log_what_is_missing(run);
  for (const std::string& notice : run.notices) log_step(notice);
  for (const std::string& notice : notices) log_step(notice);
  const auto skipped = std::ranges::count_if(run.methods, [](const Method& method) { return !method.damage.empty(); });
  write_stdout([&](const Sink& sink) {
    sink(fmt::format("Recorded {} methods in {}; {} skipped.\n", run.methods.size() - skipped, output, skipped));
  });
  return 0;
}

}  // namespace jitgate
