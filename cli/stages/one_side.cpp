#include "cli/stages/one_side.h"

#include "cli/io/terminal.h"
#include "cli/record/needed_methods.h"
#include "cli/workspace/libraries.h"

namespace jitgate {

SourceTree tree_in_place(const BuildOptions& build, const Parallel& parallel, TemporaryFolder& scratch) {
  const std::optional<Repository> repository = Repository::find();
  const fs::path root = source_root_of(build, repository);
  return {"the working tree", root, projects_in_place(root, repository, build, parallel, scratch)};
}

std::vector<Target> choose_targets(const RecordingOptions& settings, Projects::OnlyProject only_project,
                                   const fs::path& user_root, Projects& projects, Strings& notices) {
  const BuildOptions& build = settings.build;
  std::vector<Target> targets = targets_of(choose_projects(build, only_project, user_root, projects), projects,
                                           {build.framework, newest_runtime_major(settings.both.runtime)});
  for (const Target& target : targets) {
    if (build.framework.empty() && projects.frameworks_of(target.project).size() > 1)
      notices.push_back(notice_of_one_framework(target));
  }
  for (const auto& [project, error] : projects.unreadable()) notices.push_back(notice_of_failure(project, error));
  return targets;
}

std::vector<Built> build_targets(const std::vector<Target>& targets, Projects& projects) {
  std::vector<Built> assemblies;
  assemblies.reserve(targets.size());
  for (const auto& [project, framework] : targets) {
    log_step("building " + project);
    assemblies.push_back(projects.build(project, framework));
  }
  return assemblies;
}

SelectedRun record_selected(const SourceTree& tree, const RecordingOptions& settings, const Options& options,
                            TemporaryFolder& scratch, Strings& notices) {
  Job job = make_job(settings, {}, {}, options.parallel);
  job.assemblies = tree.assemblies;
  job.source_root = tree.root;
  Outlines outlines(scratch);
  job.outlines = &outlines;
  job.is_for_verdict = false;
  SelectedRun run = {scratch.make("run").string(), std::vector<bool>(job.assemblies.size(), true)};
  if (!options.filter.empty()) {
    const std::vector<const Outline*> of_all = outlines.of_all(job.assemblies, tree.root);
    job.needed = find_needed({{}, of_all}, options, tree.label);
    for (size_t index = 0; index < of_all.size() && job.needed; ++index)
      run.has_selected[index] = has_match(*of_all[index], options.filter);
  }
  run.levels = job.levels = levels_for({job}, scratch, notices);
  if (record_run(job, run.folder, scratch).levels.empty()) fail_for_lack_of_code(job);
  return run;
}

}  // namespace jitgate
