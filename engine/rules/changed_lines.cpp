#include "engine/rules/changed_lines.h"

#include <algorithm>

#include "engine/align/rows.h"
#include "engine/model/rule.h"

namespace jitgate {
namespace {

// An excerpt has room for these beside the finding's own marks.
constexpr size_t most_changed_marks = 3;

bool marks(const Finding& finding, const Row& row) {
  return std::ranges::count(finding.base.marks, row.base) + std::ranges::count(finding.diff.marks, row.diff) > 0;
}

void mark_nearest(const Both<Body>& bodies, const std::vector<Row>& rows, Finding& finding) {
  if (std::ranges::any_of(rows, [&](const Row& row) { return row.is_edit() && marks(finding, row); })) return;
  const auto anchor = std::ranges::find_if(rows, [&](const Row& row) { return marks(finding, row); });
  const auto side_of = [](const Row& row) { return row.diff >= 0 ? Side::diff : Side::base; };
  const auto block_of = [&](const Row& row, Side side) { return bodies[side].analysis.block_at(row[side]); };
  // What decides how often the marked code runs is in its loop, and more likely a branch than not.
  const auto remoteness = [&](const Row* row) {
    const Side side = side_of(*row);
    const bool has_anchor = anchor != rows.end();
    const bool shares_loop = has_anchor && block_of(*anchor, side).loop == block_of(*row, side).loop;
    return std::tuple(Analysis::is_cold(block_of(*row, side)), !shares_loop,
                      !bodies[side].analysis.code[(*row)[side]].transfers_control(),
                      has_anchor ? std::abs(row - &*anchor) : row - rows.data());
  };
  std::vector<const Row*> edits;
  for (const Row& row : rows) {
    if (row.is_edit()) edits.push_back(&row);
  }
  std::ranges::stable_sort(edits, {}, remoteness);
  for (const Row* row : std::span(edits).first(std::min(edits.size(), most_changed_marks)))
    (side_of(*row) == Side::diff ? finding.diff : finding.base).marks.push_back((*row)[side_of(*row)]);
}

}  // namespace

void mark_changed_lines(const Both<Body>& bodies, Leniency leniency, std::vector<Finding>& findings) {
  const auto is_about_cost = [](const Finding& finding) {
    return finding.is_loud() && finding.direction == Direction::regression && finding.rule != name_of(RuleId::tier) &&
           finding.rule != name_of(RuleId::hot_spot_shift);
  };
  if (std::ranges::none_of(findings, is_about_cost)) return;
  const Alignment alignment = align(bodies.base.analysis, bodies.diff.analysis, leniency);
  for (Finding& finding : findings) {
    if (is_about_cost(finding)) mark_nearest(bodies, alignment.rows, finding);
  }
}

}  // namespace jitgate
