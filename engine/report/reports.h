// The reports. Each is a function of an Outcome or a Comparison that streams its text to a sink.
#pragma once

#include "engine/model/comparison.h"
#include "engine/model/inspection.h"
#include "engine/report/entries.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {

struct ReportStyle {
  bool colour = false;
  bool all = false;  // notes, and methods that do not gate
  size_t count = 10;
  size_t width = 160;
  size_t markdown_bytes = 60'000;
  bool side_by_side = false;
  bool with_source = true;  // between the instructions of a diff
  FindingFilter filter;
  Parallel parallel;
};

// terminal.cpp
// Without a verdict, for someone who is editing.
void write_findings(const Outcome& outcome, const ReportStyle& style, const Sink& sink);
void write_terminal(const Outcome& outcome, const ReportStyle& style, const Sink& sink);

// aligned_diff.cpp
void write_aligned_diff(const Comparison& comparison, const ReportStyle& style, const Sink& sink);
void write_unified_artifact(const Comparison& comparison, Text id, const ReportStyle& style, const Sink& sink);

// json.cpp
constexpr int report_schema = 1;
void write_json(const Outcome& outcome, const ReportStyle& style, const Sink& sink);

// json_read.cpp
struct ReportHead {
  bool is_merged = false;
  std::string artifact_id;
};
Outcome read_json(Text text, const std::string& path);
// From the start of a file. Nothing unless it is a report.
std::optional<ReportHead> read_json_head(Text start);

constexpr Text comment_marker = "<!-- jitgate report -->";
void write_markdown(const Outcome& outcome, const ReportStyle& style, const Sink& sink);
void write_junit(const Outcome& outcome, const ReportStyle& style, const Sink& sink);
// A merge has no comparison, and its page shows excerpts in place of the code.
void write_html(const Outcome& outcome, const Comparison* comparison, const ReportStyle& style, const Sink& sink);

// speedscope.cpp
constexpr Text speedscope_start = R"({"exporter":"jitgate")";
bool has_stacks(const Outcome& outcome);
void write_speedscope(const Outcome& outcome, Side side, const Sink& sink);

// hot_code.cpp. Of the benchmarks' loops that changed, the one with most of its benchmark's time.
std::optional<CodeExcerpt> hottest_changed_loop(const Comparison& comparison);
// Where each benchmark's time went, and its instructions, for when there is no base.
void write_hot_code(const Comparison& comparison, const ReportStyle& style, const Sink& sink);

// annotations.cpp
enum class CiSystem : uint8_t { none, github, azure };
void write_annotations(const Outcome& outcome, CiSystem system, const Sink& sink);
std::string azure_value(Text text);

// show.cpp
void write_inspected_methods(const Inspection& inspection, const ReportStyle& style, const Sink& sink);
void write_show(const Inspection& inspection, const ReportStyle& style, const Sink& sink);

// explain.cpp; an empty rule lists them all.
void write_explanation(Text rule, const Sink& sink);

// phrases.cpp
std::string headline(const Outcome& outcome);
std::string coverage_sentence(const Outcome& outcome);
std::string size_sentence(const Outcome& outcome);
std::string filter_sentence(const FindingFilter& filter);
std::string excerpt_line_text(const ExcerptLine& line);
std::string acceptance_lines(const Entry& entry);
std::vector<Occurrence> occurrences_of(const Finding& finding);
// "avx2, sse; milder at arm64"
std::string scopes_text(const Finding& finding);
// "41 |  sum += x;", or empty.
std::string quoted_statement(const Finding& finding);
std::string estimate_sentence(const Finding& finding);
std::string doubts_sentence(const Finding& finding);
// Those two, and then the reason with its advice; any may be missing.
std::vector<std::string> reasoning_sentences(const Finding& finding);
// "The same in 3 more methods"
std::string others_phrase(const Entry& entry);
// "0.25x the time", of an improvement.
std::string gain_phrase(const Finding& finding);
// "Changed: `Parser.Scan`, `Parser.Skip` and others.", or empty.
std::string changed_sentence(const Outcome& outcome, size_t most);
// Where nothing needs a look, the gains and the names of the changed methods say enough.
bool is_told_briefly(const Outcome& outcome, const ReportStyle& style);
// Those that the terminal and the Markdown show in full: notes only on request.
std::vector<Entry> listed_entries(const Outcome& outcome, const ReportStyle& style);
std::string full_message(const Finding& finding);
std::string finding_place(const Finding& finding);
std::string severity_label(const Finding& finding);

}  // namespace jitgate
