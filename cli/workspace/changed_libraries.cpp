#include "cli/workspace/changed_libraries.h"

#include <algorithm>

#include "cli/dotnet/dotnet.h"
#include "cli/io/terminal.h"
#include "cli/workspace/build_cache.h"
#include "cli/workspace/build_difference.h"
#include "engine/model/wording.h"

namespace jitgate {
namespace {

struct Library : TargetPair {
  bool must_build = false;
  Both<std::optional<Built>> builds;
  Both<std::optional<ProgramError>> errors;
  std::optional<CachedBuild> cached_base;

  const Target& target() const { return targets.diff ? *targets.diff : targets.base.value(); }
  std::string name() const {
    return names_of({target().project}) + (is_of_other_framework ? " for " + target().framework : "");
  }
};

class LibraryBuilder {
 public:
  LibraryBuilder(const WorkspaceRequest& request, SideTrees& sides, TemporaryFolder& scratch)
      : request_(request),
        changed_(request.revisions.changed_files),
        sides_(sides),
        projects_{sides.trees.base.projects.get(), sides.trees.diff.projects.get()},
        scratch_(scratch) {}

  void run(const Strings& chosen) {
    leave_out_unreadable();
    plan(chosen);
    build_both_sides();
    leave_out_failures();
    for (Library& library : libraries_) {
      if (is_worth_comparing(library)) compare(library);
    }
    add_notices(chosen);
  }

 private:
  void leave_out(const std::string& notice) {
    sides_.notices.push_back(notice);
    sides_.may_have_changed_unseen = true;
  }

  void leave_out_unreadable() {
    for (const auto& [project, error] : projects_.diff->unreadable()) {
      bool is_old_fault = std::ranges::count(projects_.base->all(), project) > 0;
      try {
        if (is_old_fault) projects_.base->facts_of(project);
        is_old_fault = false;
      } catch (const ProgramError&) {
        leave_out(notice_of_failure(project, error));
      }
      if (!is_old_fault) throw ProgramError(error);
    }
  }

  void plan(const Strings& chosen) {
    const Both<FrameworkChoice> choices = for_both([&](Side side) { return request_.framework_choice(side); });
    const FrameworkChoice& choice = choices.diff;
    const Strings touched = projects_.diff->touched_by(changed_);
    for (const TargetPair& pair :
         pair_targets(targets_of(chosen, *projects_.diff, choice), projects_, changed_, choices)) {
      Library library = {pair};
      if (pair.is_of_other_framework && major_version_of(library.target().framework) > choice.newest_major) {
        leave_out(fmt::format("{} was left out, since the runtime is older.", library.name()));
        continue;
      }
      const bool is_named = std::ranges::any_of(request_.build.projects, is_project_file);
      library.must_build = !pair.is_of_other_framework && (is_named || chosen.size() == 1 ||
                                                           std::ranges::count(touched, library.target().project) > 0);
      libraries_.push_back(std::move(library));
    }
  }

  void build_both_sides() {
    const Revisions& revisions = request_.revisions;
    std::optional<BuildCache> cache;
    // The diff is first, so that its errors are the ones shown.
    request_.options.parallel.parallel_for(2, [&](size_t index, size_t /*worker*/) {
      const Side side = index == 0 ? Side::diff : Side::base;
      if (side == Side::base && request_.uses_cache && revisions.repository && !revisions.sides.base.commit.empty())
        cache.emplace(*revisions.repository, revisions.sides.base.commit, sides_.trees.base);
      for (Library& library : libraries_) {
        if (side == Side::base && cache && library.targets.base)
          library.cached_base = cache->recall(*library.targets.base);
        if (side == Side::diff || !library.cached_base) build(library, side);
      }
    });
    for (Library& library : libraries_) {
      if (cache) take_or_store_base(library, *cache);
    }
  }

  void take_or_store_base(Library& library, const BuildCache& cache) {
    auto& [base, diff] = library.builds;
    if (library.cached_base && diff && library.cached_base->holds_beside(*diff)) {
      log_step(fmt::format("{}: using the cached build of {}", sides_.trees.base.label, library.name()));
      base = library.cached_base->built;
      return;
    }
    if (library.cached_base) build(library, Side::base);
    if (base && diff) cache.store(library.targets.base.value(), {*base, diff->circumstances});
  }

  void build(Library& library, Side side) {
    const std::optional<Target>& target = library.targets[side];
    if (!target) return;
    const bool has_choice = std::ranges::count(libraries_, false, &Library::is_of_other_framework) > 1;
    Text advice = has_choice ? "; --project chooses what to build" : "";
    if (library.is_of_other_framework) advice = "; --framework chooses one framework";
    try {
      library.builds[side] = build_target(sides_.trees[side], *target, sides_.user_root, advice);
    } catch (const ProgramError& error) {
      if (library.must_build) throw;
      library.errors[side] = error;
    }
  }

  // What this machine cannot build, such as a library for another system, must not stop a change that is not about it.
  void leave_out_failures() {
    const bool has_any =
        std::ranges::any_of(libraries_, [](const Library& library) { return library.builds.diff.has_value(); });
    std::erase_if(libraries_, [&](const Library& library) {
      const std::optional<ProgramError>& error = library.errors.diff ? library.errors.diff : library.errors.base;
      if (!error) return false;
      if (!has_any || !library.errors.base || (!library.errors.diff && !library.is_of_other_framework))
        throw ProgramError(*error);
      leave_out(notice_of_failure(library.name(), *error));
      return true;
    });
  }

  bool is_worth_comparing(Library& library) {
    auto& [base, diff] = library.builds;
    for (const Side side : both_sides) {
      if (library.builds[side])
        sides_.trees[side].built.emplace_back(library.targets[side].value(), library.builds[side]->assembly);
    }
    const BuildDifference difference =
        base && diff ? compare_builds({&*base, &*diff}, scratch_.make("difference")) : BuildDifference{true, true};
    if (diff && !difference.changed_dependency.empty())
      diff->dependency_change = difference.changed_dependency + " changed too";
    has_difference_ = has_difference_ || difference.in_bytes;
    sides_.may_have_changed_unseen = sides_.may_have_changed_unseen || difference.in_il_or_data;
    std::set<std::string>& compared_edits = compared_edits_[library.target().project];
    const bool has_own_edit = !std::ranges::includes(compared_edits, difference.edits);
    compared_edits.insert(difference.edits.begin(), difference.edits.end());
    if (library.is_of_other_framework) return has_own_edit;
    const Options& options = request_.options;
    return difference.in_bytes || !request_.revisions.differ_in_source_alone() || changed_.empty() ||
           options.policy.needs_every_method() || !options.filter.empty();
  }

  void compare(Library& library) {
    auto& [base, diff] = library.builds;
    // A change of framework must not bring a change of runtime with it.
    const std::string newer = base && diff ? best_framework({base->framework, diff->framework}, UINT64_MAX) : "";
    for (const Side side : both_sides) {
      std::optional<Built>& built = library.builds[side];
      if (!built) continue;
      if (!newer.empty() && request_.revisions.sides[side].variant.runtime.empty()) built->framework = newer;
      if (library.is_of_other_framework) built->other_framework = library.target().framework;
      sides_.trees[side].assemblies.push_back(*built);
    }
    if (diff) compared_.push_back(library.name());
  }

  void add_notices(const Strings& chosen) {
    Strings passed_over = projects_.diff->touched_by(changed_);
    std::erase_if(passed_over, [&](const std::string& project) { return std::ranges::count(chosen, project) > 0; });
    if (!passed_over.empty())
      sides_.notices.push_back(
          fmt::format("Changed, but not among the libraries, and so not compared: {}. --project can name more.",
                      names_of(passed_over)));
    const Both<Revision>& revisions = request_.revisions.sides;
    if (request_.revisions.differ_in_framework() && revisions.base.variant.runtime == revisions.diff.variant.runtime)
      sides_.notices.emplace_back(
          "Both frameworks ran on one runtime. --base-runtime and --diff-runtime give each its own.");
    if (compared_.empty()) {
      sides_.has_affected_code = false;
      sides_.notices.push_back(
          fmt::format("The libraries were built from both sides, and {}. The change has {}, such as {}.",
                      has_difference_ ? "none has new IL" : "came out the same, byte for byte",
                      counted(std::ssize(changed_), "file"), changed_.at(0)));
    } else if (sides_.trees.base.assemblies.empty()) {
      sides_.has_affected_code = false;
      sides_.notices.push_back(fmt::format("{} is new, so there is nothing to compare it with.", compared_[0]));
    } else if (libraries_.size() > 1) {
      sides_.notices.push_back(fmt::format("Compared {}.{}", joined(compared_, ", "),
                                           compared_.size() < libraries_.size()
                                               ? " The other libraries and frameworks have no change of their own."
                                               : ""));
    }
    sides_.may_have_changed_unseen =
        sides_.may_have_changed_unseen || (sides_.has_affected_code && !passed_over.empty());
  }

  const WorkspaceRequest& request_;
  const Strings& changed_;
  SideTrees& sides_;
  Both<Projects*> projects_;
  TemporaryFolder& scratch_;
  std::vector<Library> libraries_;
  std::map<std::string, std::set<std::string>> compared_edits_;  // by project
  Strings compared_;
  bool has_difference_ = false;
};

}  // namespace

void build_changed_libraries(const Strings& libraries, const WorkspaceRequest& request, SideTrees& sides,
                             TemporaryFolder& scratch) {
  LibraryBuilder(request, sides, scratch).run(libraries);
}

}  // namespace jitgate
