#include "engine/report/overview.h"

#include <map>
#include <span>
#include <unordered_set>

#include "engine/model/wording.h"
#include "engine/report/entries.h"
#include "engine/report/escape.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Counts each subject once in each column of a row.
class RowCounter {
 public:
  void add(Text row, const Finding& finding, uint64_t subject) {
    Counts& counts = rows_[row];
    const auto count = [&](uint64_t column, int64_t& total) {
      total += seen_.insert(mix_hash(mix_hash(hash_text(row), subject), column)).second ? 1 : 0;
    };
    if (finding.counts() && finding.severity == Severity::error) count(0, counts.errors);
    if (finding.counts() && finding.severity == Severity::warning) count(1, counts.warnings);
    if (finding.direction == Direction::regression) count(2, counts.worse);
    if (finding.direction == Direction::improvement) count(3, counts.better);
    if (finding.direction == Direction::change) count(4, counts.other);
  }

  std::map<Text, Counts>& rows() { return rows_; }

 private:
  std::map<Text, Counts> rows_;
  std::unordered_set<uint64_t> seen_;
};

auto urgency(const Counts& counts) {
  return std::tuple(counts.errors, counts.warnings, counts.worse + counts.better + counts.other);
}

std::string cell(int64_t count) { return count == 0 ? "" : std::to_string(count); }

Table rule_table(const std::vector<RuleRow>& rows) {
  Table table = {{"Findings by rule", "Errors", "Warnings", "Worse", "Better", "Neither"}};
  for (const auto& [rule, counts] : rows) {
    table.push_back({std::string(rule), cell(counts.errors), cell(counts.warnings), cell(counts.worse),
                     cell(counts.better), cell(counts.other)});
  }
  return table;
}

std::vector<std::string> namespace_cells(const NamespaceRow& row) {
  constexpr size_t longest_namespace = 48;
  const Both<int64_t> bytes = row.total.bytes;
  const std::string growth = bytes.base == 0
                                 ? ""
                                 : fmt::format("{:+.1f}%", 100.0 * static_cast<double>(bytes.diff - bytes.base) /
                                                               static_cast<double>(bytes.base));
  return {row.total.name.empty() ? "(none)" : shortened(plain_text(row.total.name), longest_namespace),
          cell(row.counts.errors),
          cell(row.counts.warnings),
          cell(row.counts.worse),
          cell(row.counts.better),
          fmt::format("{} of {}", row.total.changed, row.total.methods),
          growth};
}

Table namespace_table(std::span<const NamespaceRow> rows, size_t most) {
  Table table = {{"By namespace", "Errors", "Warnings", "Worse", "Better", "Differ", "Code size"}};
  const size_t shown = rows.size() - 1 <= most ? rows.size() : most;
  for (const NamespaceRow& row : rows.first(shown)) table.push_back(namespace_cells(row));
  NamespaceRow rest = {{.name = fmt::format("({} more)", rows.size() - shown)}};
  for (const NamespaceRow& row : rows.subspan(shown)) {
    rest.total.add(row.total);
    for (const auto column : {&Counts::errors, &Counts::warnings, &Counts::worse, &Counts::better})
      rest.counts.*column += row.counts.*column;
  }
  if (shown < rows.size()) table.push_back(namespace_cells(rest));
  return table;
}

// Of benchmarks and files, and of namespaces in which no method changed, so that both tables have the same totals.
void add_row_of_other_findings(const Overview& overview, Table& table) {
  std::vector<std::string> row = {"(elsewhere)"};
  for (const auto column : {&Counts::errors, &Counts::warnings, &Counts::worse, &Counts::better}) {
    int64_t count = 0;
    for (const RuleRow& rule : overview.rules) count += rule.counts.*column;
    for (const NamespaceRow& space : overview.namespaces) count -= space.counts.*column;
    row.push_back(cell(count));
  }
  if (std::ranges::all_of(std::span(row).subspan(1), &std::string::empty)) return;
  row.resize(table[0].size());
  table.push_back(std::move(row));
}

// Each finding comes with what it counts as.
Overview overview_of(const Outcome& outcome, const std::vector<std::pair<const Finding*, uint64_t>>& subjects) {
  RowCounter by_rule;
  RowCounter by_namespace;
  for (const auto& [finding, subject] : subjects) {
    by_rule.add(finding->rule, *finding, subject);
    by_namespace.add(namespace_of(finding->method), *finding, subject);
  }
  Overview overview;
  for (const auto& [rule, counts] : by_rule.rows()) overview.rules.push_back({rule, counts});
  for (const NamespaceTotal& total : outcome.namespaces)
    overview.namespaces.push_back({total, by_namespace.rows()[total.name]});
  std::ranges::stable_sort(overview.rules, std::greater<>(), [](const RuleRow& row) { return urgency(row.counts); });
  std::ranges::stable_sort(overview.namespaces, std::greater<>(),
                           [](const NamespaceRow& row) { return std::pair(urgency(row.counts), row.total.changed); });
  return overview;
}

}  // namespace

Overview overview_of_methods(const Outcome& outcome) {
  std::vector<std::pair<const Finding*, uint64_t>> subjects;
  for (const Finding& finding : outcome.findings) {
    if (!finding.is_repeat) subjects.emplace_back(&finding, hash_text(finding.method));
  }
  return overview_of(outcome, subjects);
}

std::vector<Table> overview_tables(const Outcome& outcome, size_t most_namespaces) {
  // Twice the entries that a terminal shows.
  constexpr int64_t least_large = 20;
  int64_t changed = 0;
  for (const NamespaceTotal& total : outcome.namespaces) changed += total.changed;
  if (changed < least_large && std::cmp_less(outcome.distinct_findings(), 2 * least_large)) return {};
  std::vector<std::pair<const Finding*, uint64_t>> subjects;
  for (const Entry& entry : group_findings(outcome, Severity::note))
    subjects.emplace_back(entry.first, subjects.size());
  const Overview overview = overview_of(outcome, subjects);
  std::vector<Table> tables;
  if (!overview.rules.empty()) tables.push_back(rule_table(overview.rules));
  if (!overview.namespaces.empty()) {
    tables.push_back(namespace_table(overview.namespaces, most_namespaces));
    add_row_of_other_findings(overview, tables.back());
  }
  return tables;
}

std::string table_text(const Table& table, Text line_start) {
  std::vector<size_t> widths(table[0].size());
  for (const std::vector<std::string>& row : table) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : table) {
    std::string line = fmt::format("{}{:<{}}", line_start, row[0], widths[0]);
    for (size_t column = 1; column < row.size(); ++column) line += fmt::format("  {:>{}}", row[column], widths[column]);
    text.append(trim_right(line)) += '\n';
  }
  return text;
}

}  // namespace jitgate
