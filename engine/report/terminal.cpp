// The verdict first, then the findings that matter, each with its proof.
#include <algorithm>

#include "engine/model/wording.h"
#include "engine/report/benchmarks.h"
#include "engine/report/colour.h"
#include "engine/report/escape.h"
#include "engine/report/overview.h"
#include "engine/report/reports.h"

namespace jitgate {
namespace {

constexpr Text indent = "         ";

Text colour_of(const Finding& finding) {
  if (finding.direction == Direction::improvement) return colour::green;
  if (!finding.is_loud() || !finding.counts()) return colour::cyan;
  return finding.severity == Severity::error ? colour::bold_red : colour::bold_yellow;
}

std::string entry_text(const Entry& entry, const ReportStyle& style) {
  const Finding& finding = *entry.first;
  const auto paint = [&](Text code, Text text) { return painted(style.colour, code, text); };
  const std::string place = plain_text(finding_place(finding));
  std::string out =
      fmt::format("\n{} {}  {}{}\n{}{}\n", paint(colour_of(finding), fmt::format("{:<8}", severity_label(finding))),
                  paint(colour::bold, finding.rule), plain_text(finding.method),
                  place.empty() ? "" : paint(colour::dim, "  (" + place + ")"), indent, plain_text(finding.message));
  for (const std::string& sentence : reasoning_sentences(finding))
    out.append(indent).append(plain_text(sentence)) += "\n";
  if (!finding.accepted.empty()) out += fmt::format("{}Accepted: {}\n", indent, plain_text(finding.accepted));
  if (finding.unstable)
    out += fmt::format("{}This does not hold in every run, so it does not fail the gate.\n", indent);
  if (!finding.statement.empty())
    out.append(indent).append(paint(colour::bold, plain_text(quoted_statement(finding)))) += "\n";
  for (const ExcerptLine& line : finding.excerpt) {
    const Text code = line.sign == '-' ? colour::red : colour::green;
    out.append(indent).append(paint(line.sign == ' ' ? colour::dim : code, excerpt_line_text(line))).append("\n");
  }
  const size_t shown = style.all ? entry.others.size() : std::min<size_t>(entry.others.size(), 2);
  if (!entry.others.empty()) out += fmt::format("{}The same in {} more:\n", indent, entry.others.size());
  for (const Finding* other : std::span(entry.others).first(shown)) {
    out += fmt::format("{}  {}{}\n", indent, plain_text(shortened(other->method, 140)),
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
                         plain_text(shortened(mover.method, 140)));
    }
  }
  return out;
}

std::string improvements_text(const Outcome& outcome, std::span<const Entry> shown, size_t count) {
  std::string out;
  for (const Finding* finding : best_improvements(outcome, count)) {
    if (std::ranges::count(shown, finding, &Entry::first) > 0) return "";
    out += fmt::format("{:>9}x the time  {}  {}\n", rough_number(finding->estimate->shown_gain()), finding->rule,
                       plain_text(shortened(finding->method, 140)));
  }
  return out.empty() ? "" : "\nBest improvements (--improvements shows more):\n" + out;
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
  for (const std::string& method : measurement.untimed_hot_methods) methods.push_back(shortened(method, 140));
  return headed_list("Not measured", reasons, most) + headed_list(untimed_hot_heading, methods, most);
}

void write_acceptances(const Outcome& outcome, const Sink& sink) {
  constexpr size_t most = 3;
  std::vector<uint64_t> shown;
  for (const Finding& finding : outcome.findings) {
    if (!outcome.fails(finding) || finding.is_repeat || std::ranges::count(shown, finding.fingerprint) > 0) continue;
    if (shown.size() == most) return sink("# ... --json has the fingerprint of every finding.\n");
    if (shown.empty())
      sink(fmt::format("\n`jitgate explain {}` says what to try. To accept a regression, add this to jitgate.toml:\n",
                       finding.rule));
    sink(fmt::format("\n{}", acceptance_lines(finding)));
    shown.push_back(finding.fingerprint);
  }
}

}  // namespace

// Notes fill the screen only when nothing more important does.
std::vector<Entry> terminal_entries(const Outcome& outcome, const ReportStyle& style) {
  const bool has_loud = !outcome.findings.empty() && outcome.findings[0].is_loud();
  const bool with_notes = style.all || style.filter.is_set() || !has_loud;
  return group_findings(outcome, with_notes ? Severity::note : Severity::warning, style.filter);
}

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
  std::vector<Table> tables = overview_tables(outcome, style.count);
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
  const std::vector<Entry> entries = terminal_entries(outcome, style);
  const std::span<const Entry> shown = std::span(entries).first(std::min(entries.size(), style.count));
  int64_t rest = std::ranges::count_if(
      outcome.findings, [&](const Finding& finding) { return !finding.is_repeat && style.filter.admits(finding); });
  for (const Entry& entry : shown) {
    sink(entry_text(entry, style));
    rest -= 1 + std::ssize(entry.others);
  }
  if (rest > 0) {
    sink(fmt::format("\n{} not shown; use {}.\n", counted(rest, "more finding"),
                     entries.size() > style.count ? "--count N, --rule NAME or --all" : "--all"));
  }
  if (style.filter.is_set()) return;

  if (outcome.measured) sink(untimed_text(*outcome.measured, style.count));
  if (rest > 0) sink(improvements_text(outcome, shown, few));
  if (outcome.summary.changed > 1)
    sink(movers_text(outcome.size_movers, "code size in bytes", few) +
         movers_text(outcome.score_movers, "PerfScore", few));
  std::vector<std::string> skipped;
  skipped.reserve(outcome.skipped.size());
  for (const Skipped& entry : outcome.skipped)
    skipped.push_back(fmt::format("{}: {} ({})", shortened(entry.method, 140), entry.reason, entry.side));
  sink(headed_list("Skipped", skipped, style.count));
  write_acceptances(outcome, sink);
}

}  // namespace jitgate
