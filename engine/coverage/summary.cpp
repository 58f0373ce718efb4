#include "engine/coverage/summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

template <class Number, class Total>
void add_to_totals(const Comparison& comparison, Number Method::* figure, std::optional<Total>& base,
                   std::optional<Total>& diff, std::vector<Mover>& movers) {
  std::vector<std::tuple<double, const Method*, const Method*>> moved;
  for (const PairResult& pair : comparison.pairs) {
    if (pair.status == Status::skipped) continue;
    const Method* const from = pair.base < 0 ? nullptr : &comparison.base.methods[pair.base];
    const Method* const to = pair.diff < 0 ? nullptr : &comparison.diff.methods[pair.diff];
    const bool has_from = from != nullptr && from->*figure >= 0;
    const bool has_to = to != nullptr && to->*figure >= 0;
    if (has_from) base = base.value_or(0) + from->*figure;
    if (has_to) diff = diff.value_or(0) + to->*figure;
    if (has_from && has_to && from->*figure != to->*figure) moved.emplace_back(to->*figure - from->*figure, from, to);
  }
  std::ranges::stable_sort(moved, std::greater<>(), [](const auto& entry) { return std::get<0>(entry); });
  // A method that moved at several levels is listed for its largest move.
  if (level_count(comparison.diff) > 1) {
    std::map<Text, const Method*> largest;
    std::map<Text, double> sizes;
    for (const auto& [change, from, to] : moved) {
      if (std::abs(change) <= sizes[to->name]) continue;
      sizes[to->name] = std::abs(change);
      largest[to->name] = to;
    }
    std::erase_if(moved, [&](const auto& entry) { return largest[std::get<2>(entry)->name] != std::get<2>(entry); });
  }
  constexpr size_t most_each_way = 100;
  for (size_t i = 0; i < moved.size(); ++i) {
    const auto& [change, from, to] = moved[i];
    if (change > 0 ? i >= most_each_way : moved.size() - i > most_each_way) continue;
    movers.push_back({display_name(to->name), static_cast<double>(from->*figure), static_cast<double>(to->*figure)});
  }
}

// The mean over scopes, since each benchmark's shares add up to a hundred.
std::optional<double> sample_coverage(const Comparison& comparison, const Listing& listing, int MethodPair::* side) {
  std::set<Text> scopes;
  double covered = 0;
  for (const PairResult& pair : comparison.pairs) {
    if (pair.*side < 0) continue;
    const Method& method = listing.methods[pair.*side];
    if (method.share < 0) continue;
    scopes.insert(listing.origin_of(method).scope);
    if (pair.was_compared() && gates(method)) covered += method.share;
  }
  return scopes.empty() ? std::nullopt : std::optional(std::min(100.0, covered / static_cast<double>(scopes.size())));
}

std::vector<NamespaceTotal> total_namespaces(const Comparison& comparison) {
  std::map<std::pair<Text, Text>, NamespaceTotal> by_level;
  auto last = by_level.end();
  for (const PairResult& pair : comparison.pairs) {
    if (pair.status == Status::skipped || !comparison.is_gating(pair)) continue;
    const Method& method = comparison.method_of(pair);
    const std::pair key(namespace_of(method.name), Text(comparison.listing_of(pair).origin_of(method).scope));
    // Neighbours are mostly of one type.
    if (last == by_level.end() || last->first != key) last = by_level.try_emplace(key).first;
    const Both<const Method*> methods = comparison.methods_of(pair);
    last->second.add({.methods = 1,
                      .changed = pair.status == Status::same ? 0 : 1,
                      .bytes = for_both([&](Side side) {
                        return int64_t{methods[side] == nullptr ? 0 : std::max(methods[side]->code_bytes, 0)};
                      })});
  }
  std::vector<NamespaceTotal> totals;
  for (const auto& [key, total] : by_level) {
    if (totals.empty() || totals.back().name != key.first) totals.push_back({std::string(key.first)});
    totals.back().add_other_target(total);
  }
  std::erase_if(totals, [](const NamespaceTotal& total) { return total.changed == 0; });
  return totals;
}

// Instantiations and overloads go by one name. An edit explains the methods that only inline it, so it comes first.
std::vector<std::string> name_changed_methods(const Comparison& comparison) {
  constexpr size_t most = 100;
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const bool wants_edit : {true, false}) {
    for (const PairResult& pair : comparison.pairs) {
      if (names.size() == most) break;
      if (pair.status == Status::same || pair.status == Status::skipped || !comparison.is_gating(pair)) continue;
      const auto [base, diff] = comparison.methods_of(pair);
      const bool is_edit = base == nullptr || diff == nullptr || base->il_hash != diff->il_hash;
      const Text name = comparison.method_of(pair).name;
      if (is_edit == wants_edit && seen.insert(dotted_name(name)).second) names.push_back(display_name(name));
    }
  }
  return names;
}

}  // namespace

void summarise(Comparison& comparison) {
  Outcome& outcome = comparison.outcome;
  Summary& summary = outcome.summary;
  for (const PairResult& pair : comparison.pairs) {
    summary.paired += pair.was_compared() ? 1 : 0;
    summary.gating += pair.was_compared() && comparison.is_gating(pair) ? 1 : 0;
    summary.changed += pair.status == Status::changed ? 1 : 0;
    summary.added += pair.status == Status::added ? 1 : 0;
    summary.removed += pair.status == Status::removed ? 1 : 0;
    summary.skipped += pair.status == Status::skipped ? 1 : 0;
  }
  if (summary.changed + summary.added + summary.removed > 0) {
    outcome.namespaces = total_namespaces(comparison);
    outcome.changed_methods = name_changed_methods(comparison);
  }
  add_to_totals(comparison, &Method::code_bytes, summary.base_bytes, summary.diff_bytes, outcome.size_movers);
  add_to_totals(comparison, &Method::perf_score, summary.base_perf_score, summary.diff_perf_score,
                outcome.score_movers);
  const auto base = sample_coverage(comparison, comparison.base, &MethodPair::base);
  const auto diff = sample_coverage(comparison, comparison.diff, &MethodPair::diff);
  if (base || diff) summary.sample_coverage = std::min(base.value_or(100), diff.value_or(100));
}

}  // namespace jitgate
