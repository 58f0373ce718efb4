#include "cli/workspace/revisions.h"

#include <algorithm>
#include <set>

#include "cli/workspace/binaries.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::string describe(const std::string& ref, const std::string& commit, const Variant& variant) {
  if (commit.empty()) return with_settings("the working tree", variant);
  return with_settings(commit == ref ? commit.substr(0, 8) : fmt::format("{} ({})", ref, commit.substr(0, 8)), variant);
}

// A baseline needs no history. In a shallow clone the other branch's tip is the best that there is.
std::string start_of_change(const Repository& repository, const std::string& ref) {
  // A clone of one branch takes that for the default.
  if (ref == "origin/HEAD" && repository.is_shallow() && repository.find_commit(ref) == repository.find_commit("HEAD"))
    return "";
  try {
    return repository.merge_base(ref);
  } catch (const Error&) {
    return repository.find_commit(ref).value_or("");
  }
}

// There is no merge base with a package, so a ref stands for its own commit.
Revisions revisions_with_binaries(const SideOptions& settings, const BuildOptions& build, const Baseline& baseline) {
  if (baseline.is_named || !build.assembly.empty())
    fail("{}: names a side too, and so do the arguments; leave one out",
         baseline.is_named ? "--baseline" : "--assembly");
  Revisions revisions = {.repository = Repository::find()};
  for (const Side side : both_sides) {
    const size_t place = side == Side::base ? 0 : 1;
    const std::string named = place < settings.refs.size() ? settings.refs[place] : "";
    Revision& revision = revisions.sides[side] = {.variant = settings.variants[side]};
    if (names_binaries(named)) {
      revision.binaries = named;
      revision.label = with_settings(with_slashes(named), revision.variant);
      continue;
    }
    if (!named.empty() && !revisions.repository)
      fail("{}: is no assembly or package, and this folder is in no git repository", named);
    if (!named.empty()) revision.commit = revisions.repository->commit_of(named);
    revision.label = describe(named, revision.commit, revision.variant);
  }
  return revisions;
}

}  // namespace

std::string with_settings(std::string label, const Variant& variant) {
  if (!variant.framework.empty()) label += " for " + variant.framework;
  if (!variant.runtime.empty()) label += " on " + variant.runtime;
  for (const std::string& setting : variant.environment) label += " " + setting;
  return label;
}

Revisions choose_revisions(const SideOptions& settings, const BuildOptions& build, const Baseline& baseline) {
  const Strings& refs = settings.refs;
  if (std::ranges::any_of(refs, names_binaries)) return revisions_with_binaries(settings, build, baseline);
  Revisions revisions = {.repository = Repository::find(),
                         .sides = {{.variant = settings.variants.base},
                                   {.variant = settings.variants.diff, .borrowed = settings.benchmarks}}};
  const std::optional<Repository>& repository = revisions.repository;
  auto& [base, diff] = revisions.sides;
  const bool has_settings = !base.variant.empty() || !diff.variant.empty();
  const bool from_baseline = baseline.is_named || (refs.empty() && !has_settings && !baseline.path.empty());
  const bool one_tree = refs.empty() && has_settings && (settings.default_base.empty() || !build.assembly.empty());
  revisions.from_baseline = from_baseline;
  if (from_baseline && !is_file(baseline.path))
    fail("{}: no such baseline; create it with `jitgate record --update-baseline`", baseline.path);
  if (!build.assembly.empty() && !one_tree && !from_baseline)
    fail("--assembly: both sides would be the same file; use --project, or vary the runtime or the settings");
  if (!build.assembly.empty() && base.variant.framework != diff.variant.framework)
    fail("--assembly: is built already, so it cannot have a framework for each side; use --project");
  if (!repository && (!refs.empty() || !(one_tree || from_baseline))) Repository::require("compare");

  std::string base_ref = refs.empty() ? settings.default_base : refs[0];
  if (repository && !one_tree) {
    if (base_ref.empty()) base_ref = repository->default_branch();
    if (base_ref.empty() && !from_baseline)
      fail("this repository has no main or master; name the base, as in `jitgate compare develop`");
    if (refs.size() == 2) {
      base.commit = repository->commit_of(base_ref);
      diff.commit = repository->commit_of(refs[1]);
    } else if (!base_ref.empty()) {
      base.commit =
          from_baseline && refs.empty() ? start_of_change(*repository, base_ref) : repository->merge_base(base_ref);
    }
    if (!base.commit.empty()) revisions.changed_files = repository->changed_files(base.commit, diff.commit);
  }
  base.label = describe(base_ref, base.commit, base.variant);
  diff.label = describe(refs.size() == 2 ? refs[1] : "", diff.commit, diff.variant);
  // Files that git does not track, such as a CI job's downloads, are no change.
  if (settings.refuse_equal_sides && revisions.differ_in_source_alone() &&
      base.commit == (diff.commit.empty() ? repository->describe_head() : diff.commit))
    fail("{}: is the commit that is checked out, so nothing could fail; name the base, or check out the change",
         base.label);
  return revisions;
}

Revisions revisions_of_files(const SideOptions& settings) {
  return {.sides = for_both([&](Side side) {
            const std::string& file = side == Side::base ? settings.refs.front() : settings.refs.back();
            return Revision{"", with_settings(fs::path(file).filename().string(), settings.variants[side]),
                            settings.variants[side]};
          })};
}

Strings notices_of_silencing(const Revisions& revisions, const Strings& deciding_files) {
  if (!revisions.repository) return {};
  const Repository& repository = *revisions.repository;
  Strings deciding;
  for (const std::string& file : deciding_files) {
    if (const auto inside = file.empty() ? std::nullopt : path_within(file, repository.root()))
      deciding.push_back(inside->generic_string());
  }
  Strings notices;
  if (revisions.from_baseline && revisions.sides.base.commit.empty()) {
    for (const std::string& file : deciding) {
      notices.push_back(
          fmt::format("This clone lacks the base branch, so whether this change edits {}, which decides what passes, "
                      "is not known. Review that too, or fetch the branch.",
                      file));
    }
  }
  for (const std::string& file : std::set(revisions.changed_files.begin(), revisions.changed_files.end())) {
    if (fs::path(file).filename() != "jitgate.toml" && std::ranges::count(deciding, file) == 0) continue;
    const bool is_gone = !repository.has_file(revisions.sides.diff.commit, file);
    notices.push_back(fmt::format("This change {} {}, which decides what passes. Review that too.",
                                  is_gone ? "deletes" : "edits", file));
  }
  return notices;
}

}  // namespace jitgate
