#include "engine/report/excerpts.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/flow/describe.h"
#include "engine/report/aligned_pair.h"

namespace jitgate {
namespace {

constexpr size_t most_rows = 7;

// The marked rows, changed ones first; then the other changes beside them; then a line of context.
std::vector<size_t> choose_rows(const Finding& finding, const std::vector<Row>& rows) {
  std::vector<size_t> marked;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (std::ranges::count(finding.base.marks, rows[i].base) + std::ranges::count(finding.diff.marks, rows[i].diff) > 0)
      marked.push_back(i);
  }
  if (finding.base.count >= 0 && std::ranges::any_of(marked, [&](size_t i) { return rows[i].is_edit(); }))
    std::erase_if(marked, [&](size_t i) { return !rows[i].is_edit(); });
  std::ranges::stable_partition(marked, [&](size_t i) { return rows[i].is_edit(); });
  while (marked.size() >= most_rows) marked.pop_back();
  std::vector<size_t> chosen = marked;
  const auto add = [&](size_t i) {
    if (i < rows.size() && chosen.size() < most_rows && std::ranges::count(chosen, i) == 0) chosen.push_back(i);
  };
  for (const size_t distance : {1, 2}) {
    for (const size_t i : marked) {
      for (const size_t near : {i - distance, i + distance}) {
        if (near < rows.size() && (rows[near].is_edit() || (distance == 1 && marked.size() <= 2))) add(near);
      }
    }
  }
  std::ranges::sort(chosen);
  return chosen;
}

void fill(Finding& finding, const Code& base, const Code& diff, const std::vector<Row>& rows) {
  std::vector<ExcerptLine> added;
  const auto line = [&](char sign, const Code& code, int index) {
    return ExcerptLine{sign, base.sampled || diff.sampled ? code[index].samples : -1, labelled_text(code, index)};
  };
  const auto flush = [&] { std::ranges::move(std::exchange(added, {}), std::back_inserter(finding.excerpt)); };
  size_t next = 0;
  for (const size_t i : choose_rows(finding, rows)) {
    const Row& row = rows[i];
    if (i != next || !row.is_edit()) flush();
    if (i != next && !finding.excerpt.empty())
      finding.excerpt.push_back({' ', finding.excerpt[0].samples < 0 ? -1.0F : 0.0F, "      ..."});
    next = i + 1;
    if (!row.is_edit()) finding.excerpt.push_back(line(' ', diff, row.diff));
    if (row.is_edit() && row.base >= 0) finding.excerpt.push_back(line('-', base, row.base));
    if (row.is_edit() && row.diff >= 0) added.push_back(line('+', diff, row.diff));
  }
  flush();
}

}  // namespace

void add_excerpts(const Comparison& comparison, const std::vector<Finding*>& findings, const Parallel& parallel) {
  std::map<int, std::vector<Finding*>> by_pair;
  for (Finding* finding : findings) {
    if (finding->pair >= 0 && finding->excerpt.empty() && finding->base.marks.size() + finding->diff.marks.size() > 0)
      by_pair[finding->pair].push_back(finding);
  }
  const std::vector<std::pair<int, std::vector<Finding*>>> work(by_pair.begin(), by_pair.end());
  std::vector<AlignedPair> buffers(parallel.workers);
  parallel.parallel_for(work.size(), [&](size_t index, size_t worker) {
    AlignedPair& pair = buffers[worker];
    pair.load(comparison, comparison.pairs[work[index].first], LabelColumns::one);
    for (Finding* finding : work[index].second)
      fill(*finding, pair.code(Side::base), pair.code(Side::diff), pair.rows());
  });
}

std::vector<int> pairs_by_interest(const Comparison& comparison, bool with_non_gating, const FindingFilter& filter) {
  std::vector<size_t> first_finding(comparison.pairs.size(), SIZE_MAX);
  for (size_t i = comparison.outcome.findings.size(); i-- > 0;) {
    const Finding& finding = comparison.outcome.findings[i];
    if (finding.pair >= 0 && (filter.is_set() ? filter.admits(finding) : finding.is_loud()))
      first_finding[finding.pair] = i;
  }
  std::vector<int> chosen;
  for (int index = 0; index < static_cast<int>(comparison.pairs.size()); ++index) {
    const PairResult& pair = comparison.pairs[index];
    const bool matters = first_finding[index] != SIZE_MAX ||
                         (!filter.is_set() && (pair.status != Status::same || comparison.method_of(pair).sampled));
    if (matters && pair.status != Status::skipped && (with_non_gating || comparison.is_gating(pair)))
      chosen.push_back(index);
  }
  std::ranges::stable_sort(chosen, {}, [&](int index) {
    const PairResult& pair = comparison.pairs[index];
    return std::tuple(first_finding[index], -comparison.method_of(pair).share, pair.status != Status::changed);
  });
  return chosen;
}

}  // namespace jitgate
