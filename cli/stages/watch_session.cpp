#include "cli/stages/watch_session.h"

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/stages/judge_change.h"
#include "cli/workspace/binaries.h"
#include "cli/workspace/libraries.h"
#include "engine/gate/verdict.h"
#include "engine/inspect.h"

namespace jitgate {
namespace {

// Whoever watches a method cares about its time, whatever calls it.
Options options_for_watching(const SelectionOptions& selection) {
  Options options = options_from(selection);
  options.policy = options.policy.without_patterns();
  options.policy.hot = options.filter;
  options.allow_partial = true;
  return options;
}

// The next build replaces the output.
Built kept_in(TemporaryFolder& folder, Built built) {
  const fs::path output = built.assembly.parent_path();
  const fs::path copy = folder.make("output");
  for (const std::string& name : list_files(output.string())) copy_making_folders(copy / name, output / name);
  built.assembly = copy / built.assembly.filename();
  return built;
}

template <class Write>
std::string text_of(const Write& write) {
  std::string text;
  write([&](Text part) { text += part; });
  return text;
}

}  // namespace

WatchSession::WatchSession(const WatchOptions& command, TemporaryFolder& scratch)
    : command_(command),
      scratch_(scratch),
      options_(options_for_watching(command.selection)),
      settings_(with_policy_defaults(command.compiling, options_.policy)),
      measuring_(with_policy_defaults(command.measuring, options_.policy)),
      style_(style_from(command.display, options_.parallel)) {
  require_recordable(settings_, {});
  // The policy's wish to measure is about the gate.
  measuring_.is_wanted = command.measuring.is_wanted;
  if (!command.against.empty())
    revisions_ = choose_revisions(
        {.refs = names_binaries(command.against) ? Strings{command.against} : Strings{command.against, "HEAD"}},
        settings_.build, {});
  SourceTree& tree = sides_.trees.diff = tree_in_place(settings_.build, options_.parallel, scratch);
  tree.projects->keep_warm();
  sides_.user_root = tree.root;
  sides_.has_own_base = sides_.lays_builds_over_benchmarks = true;
  sides_.trees.base = {"the last edit", tree.root};
  targets_ =
      choose_targets(settings_, Projects::OnlyProject::with_references, tree.root, *tree.projects, sides_.notices);
  for (const std::string& notice : sides_.notices) log_step(notice);
  if (!command.against.empty()) record_fixed_base();
}

void WatchSession::record_fixed_base() {
  const WorkspaceRequest request = {revisions_, settings_.build, settings_.both, options_};
  const Revision& revision = revisions_.sides.base;
  SourceTree& base = sides_.trees.base;
  if (revision.binaries.empty()) {
    base = check_out(revision, request, sides_, scratch_);
    for (const Target& target : targets_) {
      if (const auto project = counterpart_of(target.project, {base.projects.get(), &projects()}))
        base.assemblies.push_back(
            build_target(base, targets_of({*project}, *base.projects, request.framework_choice(Side::base))[0],
                         sides_.user_root, ""));
    }
  } else {
    Binaries binaries = get_binaries(revision.binaries, request.framework_choice(Side::base).for_new_project(),
                                     settings_.build.timeout_seconds, scratch_);
    base = {.label = binaries.label, .root = sides_.user_root, .assemblies = std::move(binaries.assemblies)};
  }
  base_ = record(base);
}

std::vector<Target> WatchSession::watched_targets() {
  std::vector<Target> targets = targets_;
  if (measuring_.is_wanted != true) return targets;
  for (const std::string& project : choose_benchmark_projects(measuring_.projects, sides_.user_root, projects()))
    targets.push_back({project});
  return targets;
}

void WatchSession::read_projects_again() {
  projects().read_again();
  try {
    Strings names;
    for (const Target& target : targets_) names.push_back(target.project);
    targets_ = targets_of(names, projects(), {settings_.build.framework, newest_runtime_major(settings_.both.runtime)});
  } catch (const std::runtime_error&) {
    // The build that follows says what is wrong with them.
    throw_if_signalled();
  }
}

WatchSession::Version WatchSession::record(const SourceTree& tree) {
  Version version = {std::make_unique<TemporaryFolder>()};
  Strings notices;
  version.run = record_selected(tree, settings_, options_, *version.folder, notices);
  const bool is_timed_later = measuring_.is_wanted == true && command_.against.empty();
  for (size_t index = 0; index < tree.assemblies.size(); ++index) {
    if (version.run.has_selected[index])
      version.assemblies.push_back(is_timed_later ? kept_in(*version.folder, tree.assemblies[index])
                                                  : tree.assemblies[index]);
  }
  for (const std::string& notice : notices) log_step(notice);
  return version;
}

std::string WatchSession::describe(const Version& version, bool with_code) const {
  Inputs inputs(nullptr, options_.parallel);
  const Listing listing = inputs.load(version.run.folder);
  const Inspection inspection = inspect(listing, options_, {.most_methods = style_.count, .with_code = with_code});
  return text_of([&](const Sink& sink) { write_inspected_methods(inspection, style_, sink); });
}

// The findings come last, where they stay in sight below a long method.
void WatchSession::compare_with_base(const Version& version, const Sink& sink) {
  const Version& base = base_.value();
  const RunsRequest runs = {
      .runs = {{base.run.folder}, {version.run.folder}}, .labels = sides_.labels(), .with_callees = true};
  ComparedRuns compared = compare_runs(runs, options_);
  Outcome& outcome = compared.comparison.outcome;
  const auto findings_text = [&] { return text_of([&](const Sink& part) { write_findings(outcome, style_, part); }); };
  decide(outcome, options_.policy);
  const bool has_changed = outcome.summary.changed + outcome.summary.added + outcome.summary.removed > 0;
  const std::string difference =
      has_changed ? text_of([&](const Sink& part) { write_aligned_diff(compared.comparison, style_, part); }) : "";
  // What is redrawn would otherwise lose the code.
  sink(difference + describe(version, !has_changed && (!has_shown_code_ || stdout_is_terminal())) + findings_text());
  has_shown_code_ = true;
  if (measuring_.is_wanted != true) return;

  ComparedRuns timed = compare_runs(runs, options_);
  sides_.trees.base.assemblies = base.assemblies;
  sides_.trees.diff.assemblies = version.assemblies;
  const WorkspaceRequest request = {revisions_, settings_.build, settings_.both, options_};
  add_measured(measure({measuring_, settings_, request, timed.comparison, version.run.levels}, sides_, *version.folder),
               options_, timed);
  Outcome& measured = timed.comparison.outcome;
  decide(measured, options_.policy);
  ReportStyle only_times = style_;
  only_times.filter.rules = {"measured-time", "measured-allocation"};
  sink(text_of([&](const Sink& part) { write_findings(measured, only_times, part); }));
}

void WatchSession::answer(const Sink& sink) {
  SourceTree& tree = sides_.trees.diff;
  tree.assemblies = build_targets(targets_, *tree.projects);
  Version version = record(tree);
  // Building those that have the method builds what they refer to.
  std::vector<Target> with_method;
  for (size_t index = 0; index < targets_.size(); ++index) {
    if (version.run.has_selected[index]) with_method.push_back(targets_[index]);
  }
  targets_ = std::move(with_method);
  if (base_) {
    compare_with_base(version, sink);
  } else {
    sink(describe(version, true));
  }
  has_shown_code_ = true;
  if (command_.against.empty()) base_ = std::move(version);
}

}  // namespace jitgate
