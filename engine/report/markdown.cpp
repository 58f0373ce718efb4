// For a pull request's comment or a step summary. Both have a size limit, so whole entries are dropped to fit, the
// least important first.
#include <algorithm>

#include "engine/model/wording.h"
#include "engine/report/benchmarks.h"
#include "engine/report/escape.h"
#include "engine/report/overview.h"
#include "engine/report/reports.h"
#include "normalize/model/csharp_names.h"

namespace jitgate {
namespace {

constexpr size_t longest_name = 200;

std::string name_code(Text name, bool in_table = false) {
  return markdown_code(shortened(name, longest_name), in_table);
}

std::string table_row(const Entry& entry) {
  const Finding& finding = *entry.first;
  const std::string place = finding_place(finding);
  const std::string label = severity_label(finding);
  return fmt::format(
      "| {} | {} | {}{}{} | {}{}{} |\n", label == "error" ? "**error**" : label, finding.rule,
      name_code(subject_of(finding), true), place.empty() ? "" : "<br>" + name_code(place, true),
      entry.others.empty() ? "" : fmt::format("<br>and {} more", entry.others.size()),
      markdown_text(shortened(full_message(finding), 900), true),
      finding.accepted.empty() ? "" : " Accepted: " + markdown_text(shortened(finding.accepted, 300), true),
      finding.statement.empty() ? "" : "<br>" + name_code(trim(finding.statement), true));
}

std::string fenced(Text language, Text lines) {
  std::string fence = "```";
  while (contains(lines, fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}{0}\n", fence, language, lines);
}

std::string list_of_others(const Entry& entry) {
  constexpr size_t most = 40;
  std::string list = entry.others.empty() ? "" : fmt::format("\n{}:\n\n", others_phrase(entry));
  for (const Finding* other : std::span(entry.others).first(std::min(entry.others.size(), most)))
    list += fmt::format("- {}\n", name_code(subject_of(*other)));
  return entry.others.size() > most ? list + "- ...\n" : list;
}

std::string folded_details(const Outcome& outcome, const Entry& entry) {
  const Finding& finding = *entry.first;
  std::string lines;
  for (const ExcerptLine& line : finding.excerpt) lines.append(excerpt_line_text(line)).append("\n");
  std::string details = (lines.empty() ? "" : fenced("diff", lines)) + list_of_others(entry);
  if (outcome.fails(finding))
    details += "\nTo accept it, add to `jitgate.toml`:\n\n" + fenced("toml", acceptance_lines(entry));
  if (details.empty()) return "";
  return fmt::format("\n<details><summary>{} {}: <code>{}</code></summary>\n\n{}\n</details>\n",
                     severity_label(finding), finding.rule, markup_text(shortened(subject_of(finding), longest_name)),
                     details);
}

std::string markdown_table(const Table& table) {
  if (table.empty()) return "";
  std::string text = fmt::format("\n| {} |\n|---|", joined(table[0], " | "));
  for (size_t column = 1; column < table[0].size(); ++column) text += "--:|";
  for (const std::vector<std::string>& row : std::span(table).subspan(1)) {
    text += fmt::format("\n| {} |", markdown_code(row[0], true));
    for (const std::string& figure : std::span(row).subspan(1)) text += fmt::format(" {} |", figure);
  }
  return text + '\n';
}

std::string overview_text(const Outcome& outcome) {
  constexpr size_t most_namespaces = 8;
  std::string text;
  for (const Table& table : overview_tables(outcome, most_namespaces)) text += markdown_table(table);
  return text;
}

std::string benchmarks_text(const Outcome& outcome, size_t room) {
  // About a screen.
  constexpr size_t most_benchmarks = 30;
  for (size_t rows = most_benchmarks; outcome.measured && rows > 0; rows /= 2) {
    if (std::string text = markdown_table(benchmark_table(*outcome.measured, rows)); text.size() <= room) return text;
  }
  return "";
}

std::string hottest_loop_text(const Outcome& outcome) {
  if (!outcome.hottest_loop) return "";
  std::string lines;
  for (const ExcerptLine& line : outcome.hottest_loop->lines) lines.append(excerpt_line_text(line)).append("\n");
  return fmt::format(
      "\n**The hottest loop that changed** is {}. The figures are percent of its method's samples.\n\n{}",
      markdown_text(shortened(outcome.hottest_loop->title, 2 * longest_name)), fenced("diff", lines));
}

std::string improvements_text(const Outcome& outcome, bool is_brief) {
  constexpr size_t most = 5;
  std::string text;
  for (const Finding* finding : is_brief ? gains_in_code(outcome, most) : best_improvements(outcome, most)) {
    text += fmt::format("- {}: {} ({})\n", gain_phrase(*finding), name_code(subject_of(*finding)), finding->rule);
  }
  return text.empty() ? "" : fmt::format("\n**{}**\n\n{}", is_brief ? "Gains in the code" : "Best improvements", text);
}

// Lines that are kept from the first on, as far as they fit.
struct Remarks {
  std::string text;
  size_t left_out = 0;

  Remarks(const std::vector<std::string>& lines, size_t room) : left_out(lines.size()) {
    for (; left_out > 0 && text.size() + lines[lines.size() - left_out].size() < room; --left_out)
      text += lines[lines.size() - left_out];
  }
};

Remarks notices_of(const Outcome& outcome, size_t room) {
  std::vector<std::string> lines;
  lines.reserve(outcome.notices.size());
  for (const std::string& notice : outcome.notices)
    lines.push_back(fmt::format("{}- Note: {}\n", lines.empty() ? "\n" : "", markdown_text(shortened(notice, 600))));
  return {lines, room};
}

Remarks folded_list(Text summary, const std::vector<std::string>& lines, size_t room) {
  Remarks remarks(lines, room);
  if (!remarks.text.empty())
    remarks.text = fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", summary, remarks.text);
  return remarks;
}

std::string name_and_reason(Text name, Text reason) {
  return fmt::format("- {}: {}\n", name_code(name), markdown_text(shortened(reason, longest_name)));
}

// The methods that were skipped, and what was not timed. Each list gets `room`.
Remarks omissions_of(const Outcome& outcome, size_t room) {
  std::vector<std::string> skipped;
  for (const Skipped& entry : skipped_without_warning(outcome))
    skipped.push_back(name_and_reason(csharp_name(entry.method), entry.reason));
  Remarks all = folded_list("Skipped: " + counted(std::ssize(skipped), "method"), skipped, room);
  if (!outcome.measured) return all;
  std::vector<std::string> reasons;
  for (const NotMeasured& reason : not_measured(*outcome.measured))
    reasons.push_back(name_and_reason(reason.benchmarks, reason.why));
  std::vector<std::string> methods;
  for (const std::string& method : outcome.measured->untimed_hot_methods)
    methods.push_back(fmt::format("- {}\n", name_code(csharp_name(method))));
  for (const Remarks& list :
       {folded_list("Not measured", reasons, room), folded_list(untimed_hot_heading, methods, room)}) {
    all.text += list.text;
    all.left_out += list.left_out;
  }
  return all;
}

}  // namespace

void write_markdown(const Outcome& outcome, const ReportStyle& style, const Sink& sink) {
  constexpr size_t room_for_omissions = 160;
  constexpr Text table_head = "\n| | Rule | Method | What changed |\n|---|---|---|---|\n";
  // Findings come first, so each other part gets a fixed share of the room.
  const size_t share = style.markdown_bytes / 12;
  const auto if_it_fits = [](const std::string& text, size_t room) { return text.size() <= room ? text : ""; };
  const Remarks notices = notices_of(outcome, share);
  const Remarks skipped = omissions_of(outcome, share);
  const bool is_brief = is_told_briefly(outcome, style);
  const std::vector<Entry> entries = listed_entries(outcome, style);
  const std::string overview = is_brief ? "" : if_it_fits(overview_text(outcome), 3 * share);
  const std::string head = fmt::format(
      "{}\n### {} jitgate {}: {}\n\n{}\n{}{}", comment_marker, outcome.failed ? "❌" : "✅",
      outcome.failed ? "failed" : "passed", headline(outcome),
      trim(fmt::format("{} {} {}", coverage_sentence(outcome), size_sentence(outcome), filter_sentence(style.filter))),
      benchmarks_text(outcome, 2 * share) + overview, notices.text);
  const bool lists_gains = !style.all && !style.filter.is_set();
  std::string gains = lists_gains ? if_it_fits(improvements_text(outcome, is_brief), share) : "";
  if (const std::string changed = changed_sentence(outcome, is_brief ? style.count : 0); !changed.empty())
    gains += if_it_fits("\n" + markdown_text(changed) + "\n", 3 * share);
  const std::string loop = if_it_fits(hottest_loop_text(outcome), 2 * share);
  const size_t fixed = head.size() + loop.size() + table_head.size() + gains.size() + skipped.text.size();
  const size_t remarks_left_out = notices.left_out + skipped.left_out;

  // Room for saying what was left out is only needed if something is.
  size_t whole = fixed + (remarks_left_out == 0 ? 0 : room_for_omissions);
  for (size_t i = 0; i < entries.size() && whole <= style.markdown_bytes; ++i)
    whole += table_row(entries[i]).size() + folded_details(outcome, entries[i]).size();
  const size_t room = whole <= style.markdown_bytes
                          ? SIZE_MAX
                          : style.markdown_bytes - std::min(style.markdown_bytes, fixed + room_for_omissions);
  std::string rows;
  std::string details;
  size_t left_out = 0;
  for (const Entry& entry : entries) {
    const std::string row = left_out > 0 ? "" : table_row(entry);
    const std::string folded = left_out > 0 ? "" : folded_details(outcome, entry);
    if (left_out > 0 || rows.size() + details.size() + row.size() + folded.size() > room) {
      ++left_out;
      continue;
    }
    rows += row;
    details += folded;
  }
  sink(head + (rows.empty() ? "" : std::string(table_head)) + rows + loop + details + gains + skipped.text);
  if (left_out == 0 && remarks_left_out == 0) return;
  sink(fmt::format("\nLeft out for space: {} and {}. The JSON report has everything.\n",
                   counted(static_cast<int64_t>(left_out), "less important finding"),
                   counted(static_cast<int64_t>(remarks_left_out), "remark")));
}

}  // namespace jitgate
