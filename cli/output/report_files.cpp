#include "cli/output/report_files.h"

#include <algorithm>

#include "cli/input/inputs.h"
#include "cli/io/output.h"
#include "engine/report/earlier_reports.h"
#include "engine/report/reports.h"
#include "normalize/model/canonical.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

constexpr size_t telling_bytes = 4096;

bool is_own_report(const std::string& path) {
  const std::string start = read_start(path, telling_bytes);
  return read_json_head(start) || start.starts_with(comment_marker) ||
         contains_any(start, {"<testsuite name=\"jitgate\"", "content=\"jitgate\""});
}

bool is_own_artifact(const std::string& path) {
  const std::string start = read_start(path, telling_bytes);
  return starts_with_any(start, {canonical_header, speedscope_start}) ||
         (starts_with_any(start, {"# PASS: ", "# FAIL: "}) && contains(start, "\n# Judged "));
}

bool is_standard_output(Text path) { return is_one_of(path, {"-", "/dev/stdout"}); }

Strings named_reports(const ReportOptions& report) {
  Strings paths = {report.json, report.markdown, report.junit, report.html};
  std::erase(paths, "");
  return paths;
}

Strings reports_in(const std::string& folder) {
  return folder.empty() ? Strings{}
                        : Strings{report_in(folder, "json"), report_in(folder, "md"), report_in(folder, "html")};
}

// The report says which artifacts are its own.
Strings last_artifact_ids(const std::string& folder) {
  const std::optional<ReportHead> head = read_json_head(read_start(report_in(folder, "json"), telling_bytes));
  if (!head) return {};
  if (!head->artifact_id.empty()) return {fs::path(head->artifact_id).filename().string()};
  Strings ids;
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    const std::string name = it->path().filename().string();
    Text id = name;
    if (consume(id, "diff_asm_") && consume_suffix(id, ".diff") && is_id_of_earlier_artifact(id)) ids.emplace_back(id);
  }
  return ids;
}

Strings old_artifacts(const ReportOptions& report) {
  if (report.out.empty()) return {};
  Strings ids = last_artifact_ids(report.out);
  if (!report.id.empty()) ids.push_back(report.id);
  Strings paths;
  for (const std::string& id : ids) {
    const Artifacts files(report.out, id);
    std::ranges::copy_if(Strings{files.base, files.diff, files.unified, files.profiles.base, files.profiles.diff},
                         std::back_inserter(paths), is_own_artifact);
  }
  return paths;
}

bool is_input(const std::string& path, const ReadsFile& reads) {
  return reads && is_file(path) && !is_stream(path) && reads(path);
}

bool is_link(const std::string& path) { return link_target(path).has_value(); }

}  // namespace

Artifacts::Artifacts(const std::string& folder, const std::string& id)
    : base((fs::path(folder) / fmt::format("base_asm_{}.asm", id)).string()),
      diff((fs::path(folder) / fmt::format("diff_asm_{}.asm", id)).string()),
      unified((fs::path(folder) / fmt::format("diff_asm_{}.diff", id)).string()),
      profiles(for_both([&](Side side) {
        return (fs::path(folder) / fmt::format("{}_profile_{}.speedscope.json", name_of(side), id)).string();
      })) {}

std::string report_in(const std::string& folder, Text extension) {
  return (fs::path(folder) / fmt::format("report.{}", extension)).string();
}

ReadsFile reads_runs(Strings runs) {
  return [runs = std::move(runs)](const std::string& path) {
    return std::ranges::any_of(runs, [&](const std::string& run) {
      // A folder's reports are passed over when it is read.
      return is_folder(run) && is_own_report(path) ? false : Inputs::would_read(run, path);
    });
  };
}

void clear_old_reports(const ReportOptions& report, const ReadsFile& reads) {
  Strings old = old_artifacts(report);
  // Artifacts that are being compared again stay together.
  const auto read = std::ranges::find_if(old, [&](const std::string& path) { return is_input(path, reads); });
  const std::string artifact_read = read == old.end() ? "" : *read;
  if (!artifact_read.empty()) old.clear();
  // The next artifacts may have another ID.
  for (const std::string& path : old) {
    const std::string name = fs::path(path).filename().string();
    if (!is_link(path)) remove_to_write_again(place_of(path), name.substr(0, name.find('_', name.find('_') + 1) + 1));
  }
  Strings reports = named_reports(report);
  std::ranges::copy_if(reports_in(report.out), std::back_inserter(reports), std::not_fn(is_link));
  for (const std::string& path : reports) {
    if (path != "-" && !is_stream(path) && is_own_report(path) && !is_input(path, reads))
      remove_to_write_again(place_of(path), place_of(path).filename().string());
  }
  if (!artifact_read.empty()) require_safe_outputs({artifact_read}, reads, {});
}

void require_safe_outputs(const Strings& outputs, const ReadsFile& reads, const Strings& also_read) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto is_it = [&](const std::string& other) {
      if (is_standard_output(other) || is_standard_output(*output))
        return is_standard_output(other) == is_standard_output(*output);
      return !other.empty() && !is_stream(other) && (same_file(other, *output) || same_place(other, *output));
    };
    if ((*output != "-" && is_input(*output, reads)) || std::ranges::any_of(also_read, is_it))
      fail("{}: this is one of the inputs, and would be overwritten; write the output elsewhere", *output);
    if (std::any_of(outputs.begin(), output, is_it))
      fail("{}: two reports would be written to it; give each its own file", *output);
  }
}

void require_safe_reports(const ReportOptions& report, const ReadsFile& reads, const Strings& also_read) {
  require_safe_outputs(named_reports(report), reads, also_read);
  for (const std::string& path : reports_in(report.out)) require_safe_outputs({path}, reads, also_read);
  require_nothing_foreign(report, reports_in(report.out));
}

void require_nothing_foreign(const ReportOptions& report, const Strings& outputs) {
  for (const std::string& path : outputs) {
    const auto names_it = [&](const std::string& named) {
      return absolute_path(named).lexically_normal() == absolute_path(path).lexically_normal();
    };
    if (std::ranges::any_of(named_reports(report), names_it)) continue;
    if (is_link(path))
      fail("{}: is a link, and --out would write through it; remove it, or choose another folder", path);
    if (!read_start(path, 1).empty() && !is_own_report(path) && !is_own_artifact(path))
      fail("{}: jitgate did not write this file, and --out would replace it; move it, or choose another folder", path);
  }
}

}  // namespace jitgate
