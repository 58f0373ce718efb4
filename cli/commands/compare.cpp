#include <algorithm>
#include <set>

#include "cli/commands/commands.h"
#include "cli/commands/inputs.h"
#include "cli/commands/recording_setup.h"
#include "cli/commands/report_files.h"
#include "cli/commands/settings.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

struct Revision {
  std::string commit;  // empty for the working tree
  std::string label;
  Variant variant;
};

class Sources {
 public:
  Sources(const Arguments& arguments, const Options& options, std::vector<Level> levels)
      : arguments_(arguments),
        options_(options),
        levels_(std::move(levels)),
        repository_(Repository::find()),
        project_(resolve_project(arguments.record, repository_)) {}

  const std::optional<Repository>& repository() const { return repository_; }

  std::vector<NamedRun> record(const Revision& side, bool cached) {
    Job job = make_job(arguments_.record, arguments_.filter, side.variant, levels_, options_.parallel);
    job.commit = side.commit;
    // The filter is applied when comparing, so that callees outside it are still known.
    if (arguments_.record.command.empty()) job.filter.clear();
    cached = cached && !side.commit.empty() && !project_.empty() && !arguments_.record.no_cache;
    std::vector<NamedRun> runs;
    for (size_t run = 0; run < arguments_.record.runs; ++run) {
      const fs::path folder = cached ? cache_entry(job, run) : scratch_.make("run");
      if (is_file((folder / manifest_name).string())) {
        log_step(fmt::format("{}: using the cached recording", side.label));
      } else {
        prepare(side, job);
        record_run(job, folder, scratch_);
      }
      runs.push_back({folder.string(), side.label});
    }
    return runs;
  }

 private:
  fs::path cache_entry(const Job& job, size_t run) const {
    const RecordArguments& settings = job.settings;
    std::string key =
        fmt::format("{} {} {} {} {} {} {} {} {} {}", JITGATE_VERSION, host_stamp(), installation_stamp(job.runtime),
                    cpu_features(), inside(project_, "").string(), settings.framework, settings.no_constructors,
                    settings.constructor_seconds, run, inherited_settings());
    for (const Level& level : job.levels) key += "\n" + level.name;

    for (const auto& [name, value] : job.environment) key += fmt::format("\n{}={}", name, value);
    return cache_folder() / "runs" / fmt::format("{}-{:016x}", job.commit, hash_text(key));
  }

  fs::path inside(const fs::path& path, const fs::path& tree) const {
    const fs::path relative = fs::relative(path, repository_.value().root());
    if (relative.string().starts_with(".."))
      fail("{}: is outside the repository, so both sides would be the same; use a project in it", path.string());
    return tree / relative;
  }

  // Two sides of one commit share its checkout and its build.
  void prepare(const Revision& side, Job& job) {
    auto [entry, is_new] = prepared_.try_emplace(side.commit, job);
    Job& ready = entry->second;
    if (is_new) {
      fs::path project = project_;
      ready.folder = ready.source_root = fs::current_path();
      if (repository_ && job.settings.assembly.empty()) {
        log_step(fmt::format("{}: checking out", side.label));
        ready.source_root = scratch_.make("tree");
        repository_->export_to(side.commit, ready.source_root);
        ready.folder = inside(ready.folder, ready.source_root);
        fs::create_directories(ready.folder);
        if (!project.empty()) project = inside(project, ready.source_root);
        if (!project.empty() && !is_file(project.string()))
          fail("{}: has no {}; choose a project that both sides have", side.label, inside(project_, "").string());
      }
      prepare_assembly(ready, project, scratch_);
    }
    job.built = ready.built;
    job.folder = ready.folder;
    job.source_root = ready.source_root;
  }

  const Arguments& arguments_;
  const Options& options_;
  std::vector<Level> levels_;
  TemporaryFolder scratch_;
  NoOrphans no_orphans_;
  std::optional<Repository> repository_;
  fs::path project_;
  std::map<std::string, Job> prepared_;
};

void require_same_target(const std::string& baseline, const std::string& run, const Parallel& parallel) {
  Inputs inputs(nullptr, parallel);
  const auto targets = [&](const std::string& path) {
    std::set<std::string> found;
    for (const Origin& origin : inputs.load(path).origins)
      found.insert(fmt::format("{} on {} {} ({}{})", origin.runtime, origin.system, arch_name(origin.arch),
                               origin.scope.empty() ? "" : origin.scope + ": ", origin.isa));
    std::string list;
    for (const std::string& target : found) list.append(list.empty() ? "" : " and ").append(target);
    return list;
  };
  const std::string stored = targets(baseline);
  const std::string current = targets(run);
  if (stored != current)
    fail(
        "{}: the baseline is of {}, but this run is of {}; use the same runtime and --isa, or run `jitgate record "
        "--update-baseline`",
        baseline, stored, current);
}

std::string describe(const std::string& ref, const std::string& commit, const Variant& variant) {
  std::string label = commit.empty() ? "the working tree" : fmt::format("{} ({})", ref, commit.substr(0, 8));
  if (!variant.runtime.empty()) label += " on " + variant.runtime;
  for (const std::string& setting : variant.environment) label += " " + setting;
  return label;
}

}  // namespace

int run_compare(const Arguments& given) {
  const Options options = options_from(given);
  const Arguments arguments = with_policy_defaults(given, options.policy);
  const RecordArguments& settings = arguments.record;
  const Strings& refs = arguments.inputs;
  require_safe_reports(arguments, files_read(arguments, options.policy));
  const auto is_set = [](const Variant& variant) { return !variant.runtime.empty() || !variant.environment.empty(); };
  const bool one_tree = refs.empty() && (is_set(settings.base) || is_set(settings.diff));
  const bool from_baseline =
      !given.record.baseline.empty() || (refs.empty() && !one_tree && !settings.baseline.empty());
  if (from_baseline && !is_file(settings.baseline))
    fail("{}: no such baseline; create it with `jitgate record --update-baseline`", settings.baseline);
  if (!settings.assembly.empty() && !one_tree && !from_baseline)
    fail("--assembly: both sides would be the same file; use --project, or vary the runtime or the settings");

  Strings notices;
  Sources sources(arguments, options, reachable_levels(settings.isa, notices));
  const std::optional<Repository>& repository = sources.repository();
  if (!repository && (!refs.empty() || !(one_tree || from_baseline)))
    fail("{}: not in a git repository, or git is missing; run compare inside the project's clone",
         fs::current_path().string());
  Revision base = {.variant = settings.base};
  Revision diff = {.variant = settings.diff};
  std::string base_ref = refs.empty() ? "" : refs[0];
  if (repository && !one_tree) {
    if (refs.empty()) base_ref = repository->default_branch();
    if (base_ref.empty() && !from_baseline)
      fail("this repository has no main or master; name the base, as in `jitgate compare develop`");
    if (refs.size() == 2) diff.commit = repository->commit_of(refs[1]);
    try {
      if (!base_ref.empty())
        base.commit = refs.size() == 2 ? repository->commit_of(base_ref) : repository->merge_base(base_ref);
    } catch (const Error&) {
      // A baseline needs no history.
      if (!from_baseline || !refs.empty()) throw;
    }
    for (const std::string& file : {options.policy.path, settings.baseline}) {
      if (file.empty() || base.commit.empty() || !repository->file_differs(file, base.commit, diff.commit)) continue;
      notices.insert(notices.begin(),
                     fmt::format("This change edits {}, which decides what passes. Review that too.", file));
    }
  }
  base.label = describe(base_ref, base.commit, base.variant);
  diff.label = describe(refs.size() == 2 ? refs[1] : "", diff.commit, diff.variant);

  const std::vector<NamedRun> base_runs =
      from_baseline ? std::vector<NamedRun>{{settings.baseline, ""}} : sources.record(base, true);
  const std::vector<NamedRun> diff_runs = sources.record(diff, false);
  if (from_baseline) require_same_target(settings.baseline, diff_runs[0].path, options.parallel);
  throw_if_signalled();
  return gate_runs(base_runs, diff_runs, arguments, options, notices);
}

}  // namespace jitgate
