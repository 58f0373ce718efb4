#include "engine/rules/counting.h"

#include <algorithm>
#include <set>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

constexpr size_t most_marks = 8;

Text callee(const Analysis& analysis, int index) { return before(before(analysis.code[index].symbol, "("), "["); }

// Of `sites`, those that the other side has no namesake for, if the names tell.
std::vector<int> unmatched(const Analysis& analysis, std::vector<int> sites, const Analysis& other,
                           const std::vector<int>& other_sites) {
  std::multiset<Text> names;
  for (const int index : other_sites) names.insert(callee(other, index));
  std::vector<int> rest;
  for (const int index : sites) {
    const auto found = callee(analysis, index).empty() ? names.end() : names.find(callee(analysis, index));
    if (found == names.end()) rest.push_back(index);
    if (found != names.end()) names.erase(found);
  }
  if (!rest.empty()) sites = std::move(rest);
  sites.resize(std::min(sites.size(), most_marks));
  return sites;
}

struct Sites {
  std::vector<int> base;
  std::vector<int> diff;
};

Draft& report(const Counted& rule, const Context& context, const Sites& sites, int from, int to,
              const std::string& subject, Text where, Heat heat, Drafts& drafts) {
  const bool worse = to > from;
  const Analysis& base = context.base.analysis;
  const Analysis& diff = context.diff.analysis;
  std::vector<int> marks =
      worse ? unmatched(diff, sites.diff, base, sites.base) : unmatched(base, sites.base, diff, sites.diff);
  const Text symbol = marks.empty() ? Text{} : (worse ? diff : base).code[marks[0]].symbol;
  const std::string name =
      symbol.empty() || rule.cost == Cost::stack || rule.cost == Cost::divide ? "" : dotted_name(symbol);
  const int change = std::abs(to - from);
  Draft& draft = add_draft(
      drafts, worse_if(worse), severity_of(heat, worse_if(worse)), std::string(where) + name,
      fmt::format("{} {} {}{}{}: {} -> {}.", subject, worse ? "gained" : "lost", counted(change, rule.noun),
                  name.empty() ? "" : fmt::format(" ({}{})", name, change > 1 ? ", ..." : ""), where, from, to));
  draft.base.count = from;
  draft.diff.count = to;
  (worse ? draft.diff : draft.base).marks = std::move(marks);
  return draft;
}

void review(const Counted& rule, const Context& context, const LoopPair* pair, Drafts& drafts) {
  Draft& draft = drafts.back();
  if (rule.review != nullptr && draft.direction == Direction::regression)
    draft.severity = std::min(draft.severity, rule.review(context, pair, draft));
  if (draft.severity == Severity::off) drafts.pop_back();
}

void check_loop(const Counted& rule, const Context& context, const LoopPair& pair, Drafts& drafts) {
  const LoopFacts& base = context.base.loop(pair.base);
  const LoopFacts& diff = context.diff.loop(pair.diff);
  // Counted per element, so that unrolling a loop four times is not three more of everything.
  const bool per_byte =
      base.bytes_per_turn != 0 && diff.bytes_per_turn != 0 && (base.unroll != diff.unroll || base.bits != diff.bits);
  const auto trend = [&](Tally LoopFacts::*tally) {
    const int64_t from = (base.*tally)[rule.cost];
    const int64_t to = (diff.*tally)[rule.cost];
    const int64_t rate = per_byte ? to * base.bytes_per_turn - from * diff.bytes_per_turn : to - from;
    return to > from && rate > 0 ? 1 : -static_cast<int>(to < from && rate < 0);
  };
  const int total = trend(&LoopFacts::total);
  const int every_turn = trend(&LoopFacts::every_turn);
  if (total == 0 && every_turn == 0) return;
  Tally LoopFacts::*tally = &LoopFacts::total;
  Text where = " on some turns";
  Heat heat = std::min(pair.heat, context.sampled() ? Heat::cold : Heat::runs);
  if (every_turn != 0 && every_turn * total >= 0) {
    tally = &LoopFacts::every_turn;
    where = " on every turn";
    // With no more of them in all, only the paths through the loop changed; without samples that may be layout.
    heat = total == 0 && !context.sampled() ? std::min(pair.heat, Heat::runs) : pair.heat;
  } else if (trend(&LoopFacts::usual) == total) {
    tally = &LoopFacts::usual;
    where = " on its usual path";
    heat = pair.heat;
  }
  const Sites sites = {cost_sites(context.base.analysis, pair.base, rule.cost),
                       cost_sites(context.diff.analysis, pair.diff, rule.cost)};
  place_in_loop(context, pair,
                report(rule, context, sites, (base.*tally)[rule.cost], (diff.*tally)[rule.cost],
                       loop_phrase(context, pair), where, heat, drafts));
  review(rule, context, &pair, drafts);
}

// What is neither cold nor in a paired loop, and the count for all that is not cold.
std::vector<int> sites_outside(const Context& context, const Analysis& analysis, int LoopPair::*side, Cost cost,
                               int& everywhere) {
  std::vector<int> sites;
  std::vector<bool> covered(analysis.loops.size());
  for (const LoopPair& pair : context.loops) {
    if (pair.*side >= 0) covered[pair.*side] = pair.is_paired() || pair.moved;
  }
  for (int index = 0; index < analysis.code.size(); ++index) {
    if (!counts_as(analysis.notes[index].cost, cost)) continue;
    const Block& block = analysis.block_at(index);
    if (analysis.is_cold(block) || (block.loop >= 0 && analysis.loops[block.loop].slow_clone)) continue;
    ++everywhere;
    if (block.loop < 0 || !covered[block.loop]) sites.push_back(index);
  }
  return sites;
}

void check_rest(const Counted& rule, const Context& context, Drafts& drafts) {
  int base_total = 0;
  int diff_total = 0;
  const Sites sites = {sites_outside(context, context.base.analysis, &LoopPair::base, rule.cost, base_total),
                       sites_outside(context, context.diff.analysis, &LoopPair::diff, rule.cost, diff_total)};
  const int from = static_cast<int>(sites.base.size());
  const int to = static_cast<int>(sites.diff.size());
  // What is hoisted out of a loop has not been added.
  if (static_cast<int64_t>(to - from) * (diff_total - base_total) <= 0) return;
  const auto ran = [](const Analysis& analysis, const std::vector<int>& all) {
    return std::ranges::count_if(all, [&](int index) { return analysis.block_at(index).samples >= 1; });
  };
  const bool runs =
      !context.diff.code().sampled || ran(context.diff.analysis, sites.diff) > ran(context.base.analysis, sites.base);
  const bool has_paired_loops = std::ranges::any_of(context.loops, &LoopPair::is_paired);
  Text where = has_paired_loops ? " outside the loops it had" : "";
  if (!runs && to > from) where = " in code that did not run";
  report(rule, context, sites, from, to, "The method", where, runs ? heat_outside_loops(context) : Heat::cold, drafts);
  review(rule, context, nullptr, drafts);
}

}  // namespace

void check_count(const Counted& rule, const Context& context, Drafts& drafts) {
  for (const LoopPair& pair : context.loops) {
    if (pair.is_paired()) check_loop(rule, context, pair, drafts);
  }
  if (rule.outside_loops) check_rest(rule, context, drafts);
}

int all_calls(const Tally& tally) { return tally[Cost::call] + tally[Cost::allocation] + tally[Cost::helper]; }

bool has_nameless_calls(const Analysis& analysis) {
  for (int index = 0; index < analysis.code.size(); ++index) {
    if (analysis.notes[index].cost == Cost::call && analysis.code[index].symbol.empty()) return true;
  }
  return false;
}

Severity unless_only_named(const Context& context, const LoopPair* pair, const Draft& draft) {
  if (!has_nameless_calls(context.base.analysis) && !has_nameless_calls(context.diff.analysis)) return draft.severity;
  const auto calls = [&](const Body& body, int LoopPair::*side) {
    if (pair != nullptr) return all_calls(body.loop(pair->*side).total);
    Tally tally;
    for (const Note& note : body.analysis.notes) count(note.cost, tally);
    return all_calls(tally);
  };
  return calls(context.diff, &LoopPair::diff) > calls(context.base, &LoopPair::base) ? draft.severity : Severity::off;
}

}  // namespace jitgate
