#include "cli/workspace/build_cache.h"

#include <algorithm>

#include "cli/dotnet/cache.h"
#include "cli/io/output.h"
#include "engine/report/json_stream.h"

namespace jitgate {
namespace {

// Shells and CI services change these from one run to the next.
bool varies_by_run(Text name) {
  return starts_with_any(name, {"github_", "runner_", "actions_", "input_", "build_", "agent_", "system_", "endpoint_",
                                "ci_", "ssh_", "xdg_", "term", "wt_", "vscode_", "tmux", "jitgate_"}) ||
         is_one_of(name, {"_", "pwd", "oldpwd", "shlvl", "invocation_id", "journal_stream", "systemd_exec_pid",
                          "hostname", "columns", "lines", "windowid"});
}

// Every variable is a property to MSBuild.
std::string environment_of_build(const Projects& projects) {
  const std::string project_text = projects.all_project_text();
  std::string text;
  for (const std::string& entry : inherited_variables()) {
    const std::string name = lower_case(before(entry, "="));
    const bool is_read = contains_any(
        project_text, {"$(" + name + ")", "$(" + name + ".", "'" + name + "'", "$" + name, "%" + name + "%"});
    if (is_read || !varies_by_run(name)) text.append(entry) += '\n';
  }
  return text;
}

fs::path builds_folder() { return cache_folder() / "builds"; }

// Most of an output is packages, which are the same in every commit.
fs::path place_of_content(Text hash) { return builds_folder() / "files" / hash; }

}  // namespace

BuildCache::BuildCache(const Repository& repository, const std::string& commit, const SourceTree& tree)
    : root_(tree.root) {
  const BuildSettings& settings = tree.projects->msbuild().settings;
  key_ = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", JITGATE_VERSION, commit, settings.configuration,
                     joined(settings.properties, "\n"), repository.describe_surroundings(),
                     environment_of_build(*tree.projects));
  make_private_folder(builds_folder().string());
}

fs::path BuildCache::entry_of(const Target& target) const {
  return builds_folder() /
         fmt::format("{:016x}.json", hash_text(fmt::format("{}\n{}\n{}", key_, target.project, target.framework)));
}

std::optional<CachedBuild> BuildCache::recall(const Target& target) const {
  const Json entry = Json::parse(read_cached(entry_of(target)).value_or(""), nullptr, false);
  if (!entry.is_object()) return std::nullopt;
  CachedBuild cached = {{.assembly = (root_ / entry.at("assembly").get<std::string>()).make_preferred(),
                         .framework = entry.at("framework"),
                         .inputs = {root_ / target.project},
                         .circumstances = entry.at("circumstances")},
                        entry.at("circumstances_of_diff")};
  for (const Json& path : entry.at("references"))
    cached.built.references.push_back((root_ / path.get<std::string>()).string());
  if (!std::ranges::all_of(cached.built.references, is_file)) return std::nullopt;
  for (const auto& [name, hash] : entry.at("files").items()) {
    const std::optional<std::string> content = read_cached(place_of_content(hash.get<std::string>()));
    if (!content) return std::nullopt;
    write_file((cached.built.assembly.parent_path() / name).string(), *content);
  }
  return cached;
}

void BuildCache::store(const Target& target, const CachedBuild& build) const {
  const Built& built = build.built;
  const fs::path folder = built.assembly.parent_path();
  if (!path_within(folder, root_)) return;
  const auto from_root = [&](const fs::path& path) { return path_within(path, root_).value_or(path).generic_string(); };
  Json entry = {{"assembly", from_root(built.assembly)}, {"framework", built.framework},
                {"circumstances", built.circumstances},  {"circumstances_of_diff", build.circumstances_of_diff},
                {"references", Json::array()},           {"files", Json::object()}};
  for (const std::string& path : built.references) entry["references"].push_back(from_root(path));
  for (const std::string& name : list_files(folder.string())) {
    const std::string content = read_file((folder / name).string());
    const std::string hash = fmt::format("{:016x}-{}", hash_text(content), content.size());
    if (!read_cached(place_of_content(hash))) write_cached(place_of_content(hash), content);
    entry["files"][name] = hash;
  }
  write_cached(entry_of(target), json_text(entry));
}

}  // namespace jitgate
