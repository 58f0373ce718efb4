// Sentences that several reports share.
#include <algorithm>
#include <set>

#include "engine/flow/describe.h"
#include "engine/model/rule.h"
#include "engine/model/wording.h"
#include "engine/report/aligned_pair.h"
#include "engine/report/benchmarks.h"
#include "engine/report/escape.h"
#include "engine/report/reports.h"
#include "normalize/model/csharp_names.h"

namespace jitgate {

namespace {

Text noun_of(const Finding& finding) {
  if (finding.direction == Direction::improvement) return "improvement";
  if (!finding.is_loud() || finding.counts()) return name_of(finding.severity);
  return finding.unstable ? "unstable finding" : "accepted finding";
}

std::string findings_phrase(const Outcome& outcome) {
  std::map<Text, int64_t> counts;
  for (const Entry& entry : group_findings(outcome, Severity::note)) ++counts[noun_of(*entry.first)];
  std::string text;
  for (const Text noun : {"error", "warning", "accepted finding", "unstable finding", "improvement", "note"}) {
    if (counts[noun] > 0) text.append(text.empty() ? "" : ", ").append(counted(counts[noun], noun));
  }
  if (!text.empty()) return text;
  const Summary& summary = outcome.summary;
  const bool has_times = outcome.measured && !timed_benchmarks(*outcome.measured).empty();
  if (outcome.has_unseen_change) return "no findings";
  if (summary.paired == 0) return has_times ? "no findings" : "nothing to compare";
  if (summary.changed + summary.added + summary.removed + summary.skipped > 0 || !outcome.unaccounted.empty())
    return "no findings";
  return summary.unselected > 0 ? "no change in the selected code" : "no change in the code";
}

}  // namespace

std::string headline(const Outcome& outcome) {
  std::string text = findings_phrase(outcome);
  if (outcome.measured) text += "; " + measurement_phrase(*outcome.measured);
  if (!outcome.failed && !outcome.under_base_policy.empty())
    text +=
        fmt::format("; passes only because it changes the policy, and the base's gives {}", outcome.under_base_policy);
  return text;
}

std::string coverage_sentence(const Outcome& outcome) {
  const Summary& summary = outcome.summary;
  if (outcome.measured && !outcome.measured->has_base) return "There was nothing to compare with.";
  if (outcome.measured && summary.paired == 0) return "Only benchmarks were judged, and no code.";
  const std::string samples =
      summary.sample_coverage ? fmt::format(" with {:.0f}% of the samples", *summary.sample_coverage) : "";
  return fmt::format("Judged {}{}. In all: {} paired, {} changed, {} added, {} removed, {} skipped.",
                     counted(summary.gating, "method"), samples, summary.paired, summary.changed, summary.added,
                     summary.removed, summary.skipped);
}

std::string size_sentence(const Outcome& outcome) {
  const Summary& summary = outcome.summary;
  std::string text;
  if (summary.base_bytes && summary.diff_bytes) {
    const int64_t growth = *summary.diff_bytes - *summary.base_bytes;
    text = fmt::format(
        "Code size: {} -> {} bytes ({:+}, {:+.2f}%).", *summary.base_bytes, *summary.diff_bytes, growth,
        100.0 * static_cast<double>(growth) / static_cast<double>(std::max<int64_t>(1, *summary.base_bytes)));
  }
  if (summary.base_perf_score && summary.diff_perf_score) {
    text += fmt::format("{}PerfScore: {:.2f} -> {:.2f}.", text.empty() ? "" : " ", *summary.base_perf_score,
                        *summary.diff_perf_score);
  }
  return text;
}

std::string filter_sentence(const FindingFilter& filter) {
  if (!filter.is_set()) return "";
  return fmt::format("Only {}{}{} are shown.", filter.only_improvements ? "improvements" : "findings",
                     filter.rules.empty() ? "" : " of ", joined(filter.rules, " or "));
}

std::string excerpt_line_text(const ExcerptLine& line) {
  std::string samples = line.samples > 0 ? fmt::format("{:5.1f}  ", line.samples) : "       ";
  if (line.samples < 0) samples.clear();
  return fmt::format("{} {}{}", line.sign, samples, plain_text(shortened(line.text, 160)));
}

std::string acceptance_lines(const Entry& entry) {
  constexpr size_t most_in_line = 5;
  // Each method and each level may have changed in its own way.
  std::set<uint64_t, std::greater<>> fingerprints;
  std::vector<const Finding*> findings = entry.others;
  findings.push_back(entry.first);
  for (const Finding* finding : findings) {
    for (const Occurrence& occurrence : occurrences_of(*finding)) {
      if (occurrence.severity == finding->severity) fingerprints.insert(occurrence.fingerprint);
    }
  }
  std::string value;
  size_t written = 0;
  for (const uint64_t fingerprint : fingerprints) {
    if (written > 0) value += written % most_in_line == 0 ? ",\n               " : ", ";
    value += fmt::format("\"{:016x}\"", fingerprint);
    ++written;
  }
  return fmt::format("[[accept]]  # {} in {}{}\nfingerprint = {}\nreason = \"\"  # say why\n", entry.first->rule,
                     plain_text(shortened(subject_of(*entry.first), 80)),
                     entry.others.empty() ? "" : fmt::format(" and {} more", entry.others.size()),
                     written == 1 ? value : fmt::format("[{}]", value));
}

std::vector<Occurrence> occurrences_of(const Finding& finding) {
  if (!finding.occurrences) return {{finding.scope, finding.severity, finding.fingerprint}};
  std::vector<Occurrence> occurrences = *finding.occurrences;
  for (Occurrence& occurrence : occurrences) {
    if (occurrence.scope.empty()) occurrence.scope = "native";
  }
  return occurrences;
}

std::string scopes_text(const Finding& finding) {
  std::vector<std::string> alike;
  std::vector<std::string> milder;
  for (const Occurrence& occurrence : occurrences_of(finding))
    (occurrence.severity == finding.severity ? alike : milder).push_back(occurrence.scope);
  // A leg's scope has a comma of its own.
  const Text separator = contains(finding.scope, ',') ? " and " : ", ";
  return joined(alike, separator) + (milder.empty() ? "" : "; milder at " + joined(milder, separator));
}

std::string quoted_statement(const Finding& finding) {
  return finding.statement.empty() ? "" : statement_line(finding.source, finding.statement);
}

std::string estimate_sentence(const Finding& finding) {
  return finding.estimate && !finding.repeats_estimate ? finding.estimate->text : "";
}

std::string doubts_sentence(const Finding& finding) {
  std::string doubts;
  for (const Doubt& doubt : finding.doubts) doubts.append(doubts.empty() ? "" : "; and ").append(doubt.text);
  // The policy can make an error of a finding in doubt.
  const bool is_excused = finding.severity != Severity::error && finding.direction != Direction::improvement;
  return doubts.empty() ? "" : fmt::format("{} {}.", is_excused ? "Not an error, since" : "Note that", doubts);
}

std::vector<std::string> reasoning_sentences(const Finding& finding) {
  std::vector<std::string> sentences = {estimate_sentence(finding), doubts_sentence(finding), finding.reason};
  std::erase(sentences, "");
  return sentences;
}

std::string others_phrase(const Entry& entry) {
  return fmt::format("The same in {}", counted(std::ssize(entry.others),
                                               is_measured_rule(entry.first->rule) ? "more benchmark" : "more method"));
}

std::string gain_phrase(const Finding& finding) {
  if (!is_telling_gain(finding)) return "better";
  return rough_ratio(finding.estimate->shown_gain()) + " the time";
}

std::string changed_sentence(const Outcome& outcome, size_t most) {
  constexpr size_t longest_name = 100;
  std::vector<std::string> names;
  for (const std::string& method : outcome.changed_methods) {
    std::string name = fmt::format("`{}`", shortened(short_csharp_name(method), longest_name));
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  if (names.empty() || most == 0) return "";
  return fmt::format("Changed: {}{}.", joined(std::span(names).first(std::min(names.size(), most)), ", "),
                     names.size() > most ? " and others" : "");
}

bool is_told_briefly(const Outcome& outcome, const ReportStyle& style) {
  return outcome.is_quiet() && !style.all && !style.filter.is_set();
}

std::vector<Entry> listed_entries(const Outcome& outcome, const ReportStyle& style) {
  if (is_told_briefly(outcome, style)) return measured_gains(outcome);
  return group_findings(outcome, style.all || style.filter.is_set() ? Severity::note : Severity::warning, style.filter);
}

std::string full_message(const Finding& finding) {
  std::string text = finding.message;
  for (const std::string& sentence : reasoning_sentences(finding)) text.append(" ").append(sentence);
  return text;
}

std::string finding_place(const Finding& finding) {
  const std::string scopes = scopes_text(finding);
  return scopes.empty() || finding.source.empty() ? finding.source + scopes : finding.source + ", at " + scopes;
}

std::string severity_label(const Finding& finding) {
  if (finding.unstable) return "unstable";
  if (!finding.accepted.empty()) return "accepted";
  return std::string(finding.direction == Direction::improvement ? "better" : name_of(finding.severity));
}

}  // namespace jitgate
