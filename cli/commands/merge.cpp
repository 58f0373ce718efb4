#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/commands/publish.h"
#include "cli/io/files.h"
#include "engine/gate/verdict.h"
#include "normalize/read/clean_text.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

Strings report_paths(const Arguments& arguments) {
  Strings paths;
  const auto add = [&](const std::string& path) {
    if (std::ranges::any_of(paths, [&](const std::string& other) { return same_file(path, other); }))
      fail("{}: given twice; each leg counts once", path);
    paths.push_back(path);
  };
  for (const std::string& input : arguments.inputs) {
    if (!is_folder(input)) add(input);
    for (const std::string& name : is_folder(input) ? list_files(input) : Strings{}) {
      const std::string path = (fs::path(input) / name).string();
      if (name.ends_with(".json") && !same_file(path, arguments.report.json)) add(path);
    }
  }
  return paths;
}

// `x64.json` and `x64/report.json` are both the leg x64.
std::string leg_name(const fs::path& path) {
  return (path.stem() == "report" && path.has_parent_path() ? path.parent_path().filename() : path.stem()).string();
}

}  // namespace

int run_merge(const Arguments& arguments) {
  const Strings paths = report_paths(arguments);
  std::vector<std::pair<std::string, Outcome>> legs;
  std::string names;
  for (const std::string& path : paths) {
    const std::string bytes = read_file(path);
    legs.emplace_back(leg_name(path),
                      read_json(bytes.starts_with("\xFF\xFE") ? clean_text(bytes, path).value_or(bytes) : bytes, path));
    names += (names.empty() ? " (" : ", ") + path;
  }
  if (legs.size() != arguments.expect) {
    fail("expected {} reports but found {}{}; a leg that could not compare writes none, so check its log",
         arguments.expect, legs.size(), names.empty() ? "" : names + ")");
  }
  Outcome outcome = merge_legs(std::move(legs));
  if (!arguments.report.fail_on.empty()) {
    outcome.fail_on = fail_on_named(arguments.report.fail_on);
    outcome.failed =
        std::ranges::any_of(outcome.findings, [&](const Finding& finding) { return outcome.fails(finding); });
  }
  return publish(outcome, nullptr, arguments.report, {}, [&](const std::string& output) {
    return std::ranges::any_of(paths, [&](const std::string& path) { return same_file(path, output); });
  });
}

}  // namespace jitgate
