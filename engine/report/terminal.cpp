// The verdict first, then the findings that matter, each with its proof.
#include <algorithm>
#include <set>

#include "engine/model/rule.h"
#include "engine/model/wording.h"
#include "engine/report/benchmarks.h"
#include "engine/report/colour.h"
#include "engine/report/escape.h"
#include "engine/report/overview.h"
#include "engine/report/reports.h"
#include "normalize/model/csharp_names.h"

namespace jitgate {
namespace {

constexpr Text indent = "         ";

Text colour_of(const Finding& finding) {
  if (finding.direction == Direction::improvement) return colour::green;
  if (!finding.is_loud() || !finding.counts()) return colour::cyan;
  return finding.severity == Severity::error ? colour::bold_red : colour::bold_yellow;
}

std::string entry_text(const Entry& entry, const ReportStyle& style, bool with_excerpt = true) {
  const Finding& finding = *entry.first;
  const auto paint = [&](Text code, Text text) { return painted(style.colour, code, text); };
  const std::string place = plain_text(finding_place(finding));
  std::string out =
      fmt::format("\n{} {}  {}{}\n{}{}\n", paint(colour_of(finding), fmt::format("{:<8}", severity_label(finding))),
                  paint(colour::bold, finding.rule), plain_text(subject_of(finding)),
                  place.empty() ? "" : paint(colour::dim, "  (" + place + ")"), indent, plain_text(finding.message));
  for (const std::string& sentence : reasoning_sentences(finding))
    out.append(indent).append(plain_text(sentence)) += "\n";
  if (!finding.accepted.empty()) out += fmt::format("{}Accepted: {}\n", indent, plain_text(finding.accepted));
  if (finding.unstable)
    out += fmt::format("{}This does not hold in every run, so it does not fail the gate.\n", indent);
  if (!finding.statement.empty())
    out.append(indent).append(paint(colour::bold, plain_text(quoted_statement(finding)))) += "\n";
  for (const ExcerptLine& line : std::span(finding.excerpt).first(with_excerpt ? finding.excerpt.size() : 0)) {
    const Text code = line.sign == '-' ? colour::red : colour::green;
    out.append(indent).append(paint(line.sign == ' ' ? colour::dim : code, excerpt_line_text(line))).append("\n");
  }
  const size_t shown = style.all ? entry.others.size() : std::min<size_t>(entry.others.size(), 2);
  if (!entry.others.empty()) out += fmt::format("{}{}:\n", indent, others_phrase(entry));
  for (const Finding* other : std::span(entry.others).first(shown)) {
    out += fmt::format("{}  {}{}\n", indent, plain_text(shortened(subject_of(*other), 140)),
                       finding_place(*other).empty() ? "" : plain_text("  (" + finding_place(*other) + ")"));
  }
  if (shown < entry.others.size()) out += fmt::format("{}  ... (--all lists them)\n", indent);
  return out;
}

std::string movers_text(const std::vector<Mover>& movers, Text what, size_t count) {
  std::string out;
  for (const bool grew : {true, false}) {
    size_t shown = 0;
    for (size_t i = 0; i < movers.size() && shown < count; ++i) {
      const Mover& mover = movers[grew ? i : movers.size() - 1 - i];
      if ((mover.diff > mover.base) != grew) break;
      if (shown++ == 0) out += fmt::format("\nTop {} by {}:\n", grew ? "regressions" : "improvements", what);
      out += fmt::format("{:>+9g} ({:+.1f}%)  {}\n", mover.diff - mover.base,
                         100 * (mover.diff - mover.base) / std::max(mover.base, 0.01),
                         plain_text(shortened(csharp_name(mover.method), 140)));
    }
  }
  return out;
}

std::string gains_text(Text heading, const std::vector<const Finding*>& gains) {
  std::string out;
  for (const Finding* finding : gains) {
    out += fmt::format("{:>22}  {}  {}{}\n", gain_phrase(*finding), finding->rule,
                       plain_text(shortened(subject_of(*finding), 140)),
                       finding->source.empty() ? "" : plain_text("  (" + finding->source + ")"));
  }
  return out.empty() ? "" : fmt::format("\n{}:\n{}", heading, out);
}

std::string brief_text(const Outcome& outcome, const ReportStyle& style, size_t most_gains) {
  const std::vector<Entry> measured = measured_gains(outcome);
  std::string out;
  for (const Entry& entry : std::span(measured).first(std::min(measured.size(), most_gains)))
    out += entry_text(entry, style);
  out += gains_text("Gains in the code", gains_in_code(outcome, most_gains));
  if (const std::string changed = changed_sentence(outcome, style.count); !changed.empty())
    out += fmt::format("\n{}\n", plain_text(changed));
  if (!outcome.findings.empty()) out += "--all shows every finding, and -u the code.\n";
  return out;
}

std::string painted_table(const Table& table, const ReportStyle& style) {
  const std::string text = table_text(table, "      ");
  return fmt::format("\n{}\n{}", painted(style.colour, colour::bold, before(text, "\n")), after(text, "\n"));
}

// Of the first few lines.
std::string headed_list(Text heading, const std::vector<std::string>& lines, size_t most) {
  std::string out = lines.empty() ? "" : fmt::format("\n{}:\n", heading);
  for (const std::string& line : std::span(lines).first(std::min(lines.size(), most)))
    out += fmt::format("  {}\n", plain_text(line));
  return lines.size() > most ? out + fmt::format("  ... and {} more; use --all.\n", lines.size() - most) : out;
}

std::string untimed_text(const Measurement& measurement, size_t most) {
  std::vector<std::string> reasons;
  for (const NotMeasured& reason : not_measured(measurement))
    reasons.push_back(fmt::format("{}: {}", reason.benchmarks, reason.why));
  std::vector<std::string> methods;
  methods.reserve(measurement.untimed_hot_methods.size());
  for (const std::string& method : measurement.untimed_hot_methods)
    methods.push_back(shortened(csharp_name(method), 140));
  return headed_list("Not measured", reasons, most) + headed_list(untimed_hot_heading, methods, most);
}

std::string skipped_text(const Outcome& outcome, size_t most) {
  std::vector<std::string> lines;
  for (const Skipped& entry : skipped_without_warning(outcome))
    lines.push_back(fmt::format("{}: {} ({})", shortened(csharp_name(entry.method), 140), entry.reason, entry.side));
  return headed_list("Skipped", lines, most);
}

void write_entries(const Outcome& outcome, const ReportStyle& style, size_t most_gains, const Sink& sink) {
  const std::vector<Entry> entries = listed_entries(outcome, style);
  const std::span<const Entry> shown = std::span(entries).first(std::min(entries.size(), style.count));
  // A benchmark's finding has the instructions of its cause.
  std::set<std::pair<int, std::vector<int>>> shown_by_benchmarks;
  for (const Entry& entry : shown) {
    const std::pair code(entry.first->pair, entry.first->diff.marks);
    sink(entry_text(entry, style, !shown_by_benchmarks.contains(code)));
    if (is_measured_rule(entry.first->rule) && !code.second.empty()) shown_by_benchmarks.insert(code);
  }
  const int64_t rest = std::ssize(group_findings(outcome, Severity::note, style.filter)) - std::ssize(shown);
  if (rest == 0) return;
  sink(fmt::format("\n{} not shown; use {}.\n", counted(rest, "more finding"),
                   entries.size() > style.count ? "--count N, --rule NAME or --all" : "--all"));
  std::vector<const Finding*> gains = best_improvements(outcome, style.filter.is_set() ? 0 : most_gains);
  std::erase_if(gains, [&](const Finding* gain) { return std::ranges::count(shown, gain, &Entry::first) > 0; });
  sink(gains_text("Best improvements (--improvements shows more)", gains));
}

void write_acceptances(const Outcome& outcome, size_t most, const Sink& sink) {
  std::vector<Entry> failing = group_findings(outcome, Severity::note);
  std::erase_if(failing, [&](const Entry& entry) { return !outcome.fails(*entry.first); });
  if (failing.empty()) return;
  sink(fmt::format("\n`jitgate explain {}` says what to try. To accept a regression, add this to jitgate.toml:\n",
                   failing[0].first->rule));
  for (const Entry& entry : std::span(failing).first(std::min(failing.size(), most)))
    sink(fmt::format("\n{}", acceptance_lines(entry)));
  if (failing.size() > most) sink("# ... --all prints the others.\n");
}

}  // namespace

void write_findings(const Outcome& outcome, const ReportStyle& style, const Sink& sink) {
  if (outcome.measured) {
    const Table times = benchmark_table(*outcome.measured, style.count);
    sink(times.empty() ? "" : painted_table(times, style));
  }
  const std::vector<Entry> entries = group_findings(outcome, Severity::note, style.filter);
  for (const Entry& entry : std::span(entries).first(std::min(entries.size(), style.count)))
    sink(entry_text(entry, style));
  if (outcome.measured) sink(untimed_text(*outcome.measured, style.count));
  const std::string size = outcome.summary.changed > 0 ? size_sentence(outcome) : "";
  sink(fmt::format("\n{}{}\n",
                   painted(style.colour, colour::bold,
                           fmt::format("Against {}: {}.", plain_text(outcome.base_label), headline(outcome))),
                   size.empty() ? "" : " " + size));
}

void write_terminal(const Outcome& outcome, const ReportStyle& style, const Sink& sink) {
  sink(fmt::format(
      "{}  {}\n      {}\n",
      painted(style.colour, outcome.failed ? colour::bold_red : colour::bold_green, outcome.failed ? "FAIL" : "PASS"),
      headline(outcome), coverage_sentence(outcome)));
  if (const std::string size = size_sentence(outcome); !size.empty()) sink(fmt::format("      {}\n", size));
  const bool is_brief = is_told_briefly(outcome, style);
  std::vector<Table> tables = is_brief ? std::vector<Table>() : overview_tables(outcome, style.count);
  if (outcome.measured) {
    // Without a comparison of all the code, the times are the main report.
    const bool shows_all = outcome.summary.paired == 0 || outcome.has_only_profiles;
    Table times = benchmark_table(*outcome.measured, shows_all ? SIZE_MAX : style.count);
    if (!times.empty()) tables.insert(tables.begin(), std::move(times));
  }
  for (const Table& table : tables) sink(painted_table(table, style));
  if (!tables.empty() && !outcome.notices.empty()) sink("\n");
  for (const std::string& notice : outcome.notices)
    sink(fmt::format("{} {}\n", painted(style.colour, colour::cyan, "Note:"), plain_text(notice)));

  const size_t few = style.all ? style.count : std::max<size_t>(1, style.count / 3);
  if (style.filter.is_set()) sink(fmt::format("\n{}\n", filter_sentence(style.filter)));
  if (is_brief) {
    sink(brief_text(outcome, style, few));
  } else {
    write_entries(outcome, style, few, sink);
  }
  if (style.filter.is_set()) return;

  if (outcome.measured) sink(untimed_text(*outcome.measured, style.count));
  if (outcome.summary.changed > 1 && !is_brief)
    sink(movers_text(outcome.size_movers, "code size in bytes", few) +
         movers_text(outcome.score_movers, "PerfScore", few));
  sink(skipped_text(outcome, style.count));
  write_acceptances(outcome, style.count, sink);
}

}  // namespace jitgate
