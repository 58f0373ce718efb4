#include "cli/commands/merge.h"

#include <algorithm>

#include "cli/input/selection.h"
#include "cli/io/files.h"
#include "cli/output/publish.h"
#include "engine/gate/verdict.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

Strings report_paths(const MergeOptions& command) {
  Strings paths;
  for (const std::string& input : command.inputs) {
    if (!is_folder(input)) paths.push_back(input);
    for (const std::string& name : is_folder(input) ? list_files(input) : Strings{}) {
      if (name.ends_with(".json")) paths.push_back(path_in(input, name));
    }
  }
  return paths;
}

// Merges can be merged. But among legs, or alone, one is the output of an earlier run, and would stand in for a leg.
bool are_merges_legs(size_t merges, size_t reports) { return merges == reports && merges > 1; }

bool is_merge(const std::string& path) {
  constexpr size_t head_bytes = 4096;
  const std::optional<ReportHead> head = read_json_head(read_start(path, head_bytes));
  return head && head->is_merged;
}

// `x64.json` and `x64/report.json` are both the leg x64.
std::string leg_name(const fs::path& path) {
  return (path.stem() == "report" && path.has_parent_path() ? path.parent_path().filename() : path.stem()).string();
}

bool is_leg(const std::string& path, const MergeOptions& command) {
  const Strings paths = report_paths(command);
  const auto is_it = [&](const std::string& leg) { return same_file(file_of(leg), path); };
  return std::ranges::any_of(paths, is_it) &&
         (!is_merge(path) ||
          are_merges_legs(static_cast<size_t>(std::ranges::count_if(paths, is_merge)), paths.size()));
}

ReadsFile reads_legs(const MergeOptions& command) {
  return [&command](const std::string& path) { return is_leg(path, command); };
}

}  // namespace

void clear_old_reports(const MergeOptions& command) { clear_old_reports(command.report, reads_legs(command)); }

int run_merge(const MergeOptions& command) {
  require_safe_reports(command.report, reads_legs(command));
  Strings paths = report_paths(command);
  // A wildcard may have named the last merge's output, which has been cleared.
  std::erase_if(paths, [&](const std::string& path) {
    return !fs::exists(path) && path != "-" && same_place(path, command.report.json);
  });
  std::vector<Outcome> reports;
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    if (std::any_of(paths.begin(), path, [&](const std::string& other) { return same_file(*path, other); }))
      fail("{}: given twice; each leg counts once", *path);
    reports.push_back(read_json(read_text(*path), *path));
  }
  const auto merges =
      static_cast<size_t>(std::ranges::count_if(reports, [](const Outcome& report) { return report.legs > 0; }));
  std::vector<std::pair<std::string, Outcome>> legs;
  std::string names;
  for (size_t i = 0; i < reports.size(); ++i) {
    const bool counts = reports[i].legs == 0 || are_merges_legs(merges, reports.size());
    if (counts) legs.emplace_back(leg_name(paths[i]), std::move(reports[i]));
    names += fmt::format("{}{}{}", names.empty() ? " (" : ", ", paths[i],
                         counts ? "" : " is the output of a merge, and not of a leg");
  }
  if (legs.size() != command.expect) {
    fail("expected {} reports but found {}{}; a leg that could not compare writes none, so check its log",
         command.expect, legs.size(), names.empty() ? "" : names + ")");
  }
  Outcome outcome = merge_legs(std::move(legs));
  if (!command.report.fail_on.empty()) {
    outcome.fail_on = fail_on_named(command.report.fail_on);
    outcome.failed =
        std::ranges::any_of(outcome.findings, [&](const Finding& finding) { return outcome.fails(finding); });
  }
  return publish(outcome, nullptr, command.report, {}, reads_legs(command));
}

}  // namespace jitgate
