// JUnit XML: a test for the gate itself, one for each warning or error, and a skipped one for each skipped method
// and each benchmark that could not be timed.
#include <fmt/core.h>

#include "engine/report/benchmarks.h"
#include "engine/report/escape.h"
#include "engine/report/overview.h"
#include "engine/report/reports.h"

namespace jitgate {

void write_junit(const Outcome& outcome, const ReportStyle& /*style*/, const Sink& sink) {
  std::vector<Skipped> untested = outcome.skipped;
  std::vector<Table> tables = overview_tables(outcome, SIZE_MAX);
  if (outcome.measured) {
    for (const Benchmark& benchmark : outcome.measured->benchmarks) {
      if (benchmark.result == BenchmarkResult::not_measured && !benchmark.breaks_with_change)
        untested.push_back({.method = benchmark.title(), .reason = benchmark.why});
    }
    if (Table times = benchmark_table(*outcome.measured, SIZE_MAX); !times.empty())
      tables.insert(tables.begin(), std::move(times));
  }
  size_t tests = 1 + untested.size();
  size_t failures = 0;
  for (const Finding& finding : outcome.findings) {
    tests += finding.is_loud() ? 1 : 0;
    failures += outcome.fails(finding) ? 1 : 0;
  }
  sink(
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"jitgate\" tests=\"{}\" "
                  "failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
                  tests, failures, untested.size()));
  std::string summary = markup_text(coverage_sentence(outcome));
  for (const Table& table : tables) {
    const std::string text = table_text(table, "");
    summary += '\n';
    for (Text rest = text; !rest.empty();) summary.append("\n").append(markup_text(take_line(rest)));
  }
  sink(fmt::format("<testcase classname=\"jitgate\" name=\"comparison\"><system-out>{}</system-out></testcase>\n",
                   summary));
  for (const Finding& finding : outcome.findings) {
    if (!finding.is_loud()) continue;
    std::string details = markup_text(full_message(finding)) + "\n";
    if (!finding.source.empty()) details += markup_text(trim(finding.source + "  " + finding.statement)) + "\n";
    for (const ExcerptLine& line : finding.excerpt) details.append(markup_text(excerpt_line_text(line))).append("\n");
    const std::string body = outcome.fails(finding)
                                 ? fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", finding.rule,
                                               markup_text(finding.message), details)
                                 : fmt::format("<system-out>{}: {}</system-out>", severity_label(finding), details);
    sink(fmt::format("<testcase classname=\"jitgate.{}\" name=\"{}\">{}</testcase>\n", finding.rule,
                     markup_text(trim(finding.method + " " + finding.scope)), body));
  }
  for (const Skipped& skipped : untested) {
    sink(fmt::format("<testcase classname=\"jitgate.skipped\" name=\"{}\"><skipped message=\"{}\"/></testcase>\n",
                     markup_text(skipped.method), markup_text(skipped.reason)));
  }
  sink("</testsuite>\n</testsuites>\n");
}

}  // namespace jitgate
