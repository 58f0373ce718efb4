#include "cli/workspace/build_difference.h"

#include <algorithm>

#include "cli/dotnet/tools.h"
#include "cli/io/output.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// By their names within the output.
std::map<std::string, Both<std::string>> pair_files(const Both<const Built*>& builds) {
  std::map<std::string, Both<std::string>> files;
  for (const Side side : both_sides) {
    const fs::path folder = builds[side]->assembly.parent_path();
    for (const std::string& name : list_files(folder.string())) files[name][side] = (folder / name).string();
    for (const std::string& path : builds[side]->references) files[fs::path(path).filename().string()][side] = path;
  }
  return files;
}

}  // namespace

bool is_only_description(const fs::path& file) {
  const std::string name = file.filename().string();
  // Any other XML file may be data.
  if (name.ends_with(".xml")) return is_file(fs::path(file).replace_extension(".dll").string());
  return name.ends_with(".pdb") || name.ends_with(".deps.json") || name.ends_with(".runtimeconfig.json");
}

BuildDifference compare_builds(const Both<const Built*>& builds, const fs::path& scratch) {
  BuildDifference difference;
  Strings assemblies;
  for (const auto& [name, paths] : pair_files(builds)) {
    if (have_same_bytes(paths.base, paths.diff)) continue;
    difference.in_bytes = true;
    if (is_only_description(paths.diff.empty() ? paths.base : paths.diff)) continue;
    if (!paths.base.empty() && !paths.diff.empty() && (name.ends_with(".dll") || name.ends_with(".exe"))) {
      assemblies.insert(assemblies.end(), {paths.base, paths.diff});
    } else {
      difference.in_il_or_data = true;
      difference.changed_dependency = name;
    }
  }
  if (assemblies.empty()) return difference;
  const std::string own_name = builds.diff->assembly.filename().string();
  const std::string list = (scratch / "assemblies.txt").string();
  write_file(list, joined(assemblies, "\n"));
  const std::string edits = ask_host({"edits", list}, scratch, own_name + ": comparing its two builds");
  for (Text rest = edits; !rest.empty();) {
    Text line = take_line(rest);
    const size_t pair = parse_decimal(take_until(line, '\t')).value_or(0);
    difference.in_il_or_data = true;
    if (const fs::path file = assemblies.at(2 * pair + 1); file == builds.diff->assembly) {
      difference.edits.emplace(line);
    } else {
      difference.changed_dependency = file.filename().string();
    }
  }
  return difference;
}

}  // namespace jitgate
