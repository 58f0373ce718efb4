#include "cli/output/publish.h"

#include <algorithm>
#include <set>

#include "cli/io/files.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/report/excerpts.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

using Outputs = std::vector<std::pair<std::string, Writer>>;

CiSystem ci_system(const std::string& choice) {
  if (choice == "github" || (choice == "auto" && environment_value("GITHUB_ACTIONS") == "true"))
    return CiSystem::github;
  return choice == "azure" || (choice == "auto" && !environment_value("TF_BUILD").empty()) ? CiSystem::azure
                                                                                           : CiSystem::none;
}

// Aligning is the costly part, so only what will be printed gets an excerpt.
void prepare_excerpts(Outcome& outcome, const Comparison& comparison, const ReportOptions& report,
                      const ReportStyle& style, bool has_longer_report) {
  // More than fit into the largest Markdown, which is a step summary.
  constexpr size_t most_in_longer_report = 2000;
  std::set<Finding*> wanted;
  const auto want = [&](const std::vector<Entry>& entries, size_t most) {
    for (const Entry& entry : std::span(entries).first(std::min(entries.size(), most)))
      wanted.insert(&outcome.findings[static_cast<size_t>(entry.first - outcome.findings.data())]);
  };
  if (!report.json.empty() || !report.junit.empty() || !report.out.empty()) {
    for (Finding& finding : outcome.findings) wanted.insert(&finding);
  } else {
    want(listed_entries(outcome, style), style.count);
    if (has_longer_report) want(group_findings(outcome, Severity::note, style.filter), most_in_longer_report);
  }
  add_excerpts(comparison, {wanted.begin(), wanted.end()}, style.parallel);
}

std::string artifact_id(const Comparison& comparison, const std::string& given, const Parallel& parallel) {
  if (!given.empty() && !consists_of(given, [](char c) { return is_word_char(c) || c == '-' || c == '.'; })) {
    fail("--id {}: it becomes part of a file name, so use only letters, digits, '.', '_' and '-'", given);
  }
  if (!given.empty()) return given;
  uint64_t hash = 0;
  for (const Listing* listing : {&comparison.base, &comparison.diff}) {
    write_canonical(*listing, Detail::code_only, parallel, [&](Text text) { hash = mix_hash(hash, hash_text(text)); });
  }
  return fmt::format("{:08x}", hash >> 32);
}

Outputs list_outputs(const Outcome& outcome, const Comparison* comparison, const ReportOptions& report,
                     const ReportStyle& style) {
  const Writer json = [&](const Sink& sink) { write_json(outcome, style, sink); };
  const Writer markdown = [&](const Sink& sink) { write_markdown(outcome, style, sink); };
  const Writer junit = [&](const Sink& sink) { write_junit(outcome, style, sink); };
  const Writer html = [&outcome, &style, comparison](const Sink& sink) {
    write_html(outcome, comparison, style, sink);
  };
  Outputs outputs = {{report.json, json}, {report.markdown, markdown}, {report.junit, junit}, {report.html, html}};
  std::erase_if(outputs, [](const auto& output) { return output.first.empty(); });
  if (report.out.empty()) return outputs;

  const Artifacts artifacts(report.out, outcome.artifact_id);
  for (const Side side : both_sides) {
    outputs.emplace_back(side == Side::base ? artifacts.base : artifacts.diff,
                         [&style, comparison, side](const Sink& sink) {
                           write_canonical((*comparison)[side], Detail::annotated, style.parallel, sink);
                         });
  }
  outputs.emplace_back(artifacts.unified, [&outcome, &style, comparison](const Sink& sink) {
    write_unified_artifact(*comparison, outcome.artifact_id, style, sink);
  });
  for (const Side side : both_sides) {
    if (has_stacks(outcome))
      outputs.emplace_back(artifacts.profiles[side],
                           [&outcome, side](const Sink& sink) { write_speedscope(outcome, side, sink); });
  }
  const auto add = [&](Text extension, const std::string& named, const Writer& writer) {
    const std::string path = report_in(report.out, extension);
    if (named.empty() || !same_place(named, path)) outputs.emplace_back(path, writer);
  };
  add("json", report.json, json);
  add("md", report.markdown, markdown);
  add("html", report.html, html);
  return outputs;
}

// GitHub drops a summary of over 1 MiB whole, counting what the step has already written to it.
void write_step_summary(const Outcome& outcome, CiSystem system, ReportStyle style, const Sink& log) {
  constexpr size_t limit = 1'000'000;
  const std::string folder = environment_value("AGENT_TEMPDIRECTORY");
  std::string path = environment_value("GITHUB_STEP_SUMMARY");
  if (system == CiSystem::azure) path = folder.empty() ? "" : absolute_path(fs::path(folder) / "jitgate.md").string();
  const size_t used = system == CiSystem::github && is_file(path) ? fs::file_size(path) : 0;
  if (path.empty() || used + 1000 > limit) return;
  style.markdown_bytes = limit - used;
  std::string text;
  write_markdown(outcome, style, [&](Text part) { text += part; });
  try {
    system == CiSystem::github ? append_to_file(path, text) : write_file(path, text);
  } catch (const Error& error) {
    return log_line(error.what());
  }
  if (system == CiSystem::azure) log(fmt::format("##vso[task.uploadsummary]{}\n", azure_value(path)));
}

}  // namespace

int publish(Outcome& outcome, const Comparison* comparison, const ReportOptions& report, const Parallel& parallel,
            const ReadsFile& reads, const Strings& also_read) {
  const ReportStyle style = style_from(report, parallel);
  const CiSystem system = ci_system(report.ci);
  if (!report.out.empty()) outcome.artifact_id = artifact_id(*comparison, report.id, parallel);
  const Outputs outputs = list_outputs(outcome, comparison, report, style);
  Strings paths;
  for (const auto& [path, writer] : outputs) paths.push_back(path);
  require_safe_outputs(paths, reads, also_read);
  require_nothing_foreign(report, paths);
  if (comparison != nullptr)
    prepare_excerpts(outcome, *comparison, report, style, !outputs.empty() || system != CiSystem::none);
  if (comparison != nullptr) outcome.hottest_loop = hottest_changed_loop(*comparison);
  OutputFiles files;
  for (const auto& [path, writer] : outputs) files.write(path, writer);
  if (std::ranges::count(outputs, "-", &Outputs::value_type::first) == 0) {
    write_stdout([&](const Sink& sink) {
      write_terminal(outcome, style, sink);
      if (comparison != nullptr && outcome.measured && !outcome.measured->has_base)
        write_hot_code(*comparison, style, sink);
      if (report.unified || report.side_by_side) write_aligned_diff(*comparison, style, sink);
      if (system == CiSystem::none) return;
      write_annotations(outcome, system, sink);
      write_step_summary(outcome, system, style, sink);
    });
  }
  files.commit();
  return outcome.failed ? 1 : 0;
}

}  // namespace jitgate
