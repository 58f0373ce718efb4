#include <algorithm>
#include <set>

#include "engine/rules/wording.h"

namespace jitgate {
namespace {

constexpr size_t most_marks = 4;

Evidence loop_evidence(const Analysis& analysis, int loop) {
  const LoopFacts& facts = analysis.loops[loop];
  Evidence evidence = {.bits = facts.bits, .bytes_per_turn = facts.bytes_per_turn > 0 ? facts.bytes_per_turn : -1};
  for (const int index : facts.own) {
    const bool shows_width =
        facts.bits == 0 ? analysis.effects(index).memory != nullptr : analysis.notes[index].vector_bits == facts.bits;
    if (shows_width && evidence.marks.size() < most_marks) evidence.marks.push_back(index);
  }
  return evidence;
}

Evidence arithmetic_evidence(const Analysis& analysis) {
  Evidence evidence = {.bits = 0};
  for (int index = 0; index < analysis.code.size(); ++index) {
    const Note& note = analysis.notes[index];
    if (note.vector_bits == 0 || note.copies || note.vector_bits < evidence.bits ||
        analysis.is_cold(analysis.block_at(index)))
      continue;
    if (note.vector_bits > evidence.bits) evidence = {.bits = note.vector_bits};
    if (evidence.marks.size() < most_marks) evidence.marks.push_back(index);
  }
  return evidence;
}

Draft& report(const std::string& subject, Evidence base, Evidence diff, Heat heat, Drafts& drafts) {
  // A scalable vector is at least 128 bits, and how much more depends on the machine.
  const bool unknown = std::max(base.bits, diff.bits) == scalable_bits && std::min(base.bits, diff.bits) >= 128;
  const Direction direction = unknown ? Direction::change : worse_if(diff.bits < base.bits);
  const Text verb = direction == Direction::regression ? "narrowed" : "widened";
  std::string message =
      base.bits == 0 || diff.bits == 0 || unknown
          ? fmt::format("{} went from {} to {}", subject, width_text(base.bits), width_text(diff.bits))
          : fmt::format("{} {} from {} to {}", subject, verb, before(width_text(base.bits), " "),
                        width_text(diff.bits));
  if (base.bytes_per_turn > 0 && diff.bytes_per_turn > 0)
    message += fmt::format(": {} -> {} bytes a turn", base.bytes_per_turn, diff.bytes_per_turn);
  Draft& draft = add_draft(drafts, direction, severity_of(heat, direction), fmt::format("{}>{}", base.bits, diff.bits),
                           message + ".");
  draft.base = std::move(base);
  draft.diff = std::move(diff);
  return draft;
}

int loops_at_least(const Analysis& analysis, int bits) {
  return static_cast<int>(std::ranges::count_if(
      analysis.loops, [&](const LoopFacts& loop) { return loop.is_live() && loop.bits >= bits; }));
}

// Vector work that is gone from a body may be in a method that it did not call before.
bool has_new_call(const Analysis& earlier, const Analysis& now) {
  const auto callees = [](const Analysis& analysis) {
    std::multiset<Text> names;
    for (int index = 0; index < analysis.code.size(); ++index) {
      const Cost cost = analysis.notes[index].cost;
      if ((cost == Cost::call || cost == Cost::indirect_call) && !analysis.is_cold(analysis.block_at(index)))
        names.insert(before(analysis.code[index].symbol, "("));
    }
    return names;
  };
  return !std::ranges::includes(callees(earlier), callees(now));
}

// Returns whether it reported on the loop that ran, or on the widest.
bool check_pairs(const Context& context, Drafts& drafts) {
  bool found = false;
  for (const LoopPair& pair : context.loops) {
    if (!pair.is_paired()) continue;
    const int from = context.base.loop(pair.base).bits;
    const int to = context.diff.loop(pair.diff).bits;
    const int wider = std::max(from, to);
    if (context.base.loop(pair.base).arithmetic_bits == wider && context.diff.loop(pair.diff).arithmetic_bits == wider)
      continue;
    if (from == to || (!context.sampled() &&
                       loops_at_least(context.base.analysis, wider) == loops_at_least(context.diff.analysis, wider)))
      continue;
    const bool outlined =
        to == 0 && context.diff.loop(pair.diff).total[Cost::call] > context.base.loop(pair.base).total[Cost::call];
    place_in_loop(context, pair,
                  report(loop_phrase(context, pair), loop_evidence(context.base.analysis, pair.base),
                         loop_evidence(context.diff.analysis, pair.diff),
                         outlined ? std::min(pair.heat, Heat::runs) : pair.heat, drafts));
    const bool is_widest =
        loops_at_least(context.base.analysis, wider + 1) + loops_at_least(context.diff.analysis, wider + 1) == 0;
    found = found || (context.sampled() ? pair.heat != Heat::cold : is_widest);
  }
  return found;
}

const LoopPair* widest(const Context& context, const Body& body, int LoopPair::*side) {
  const LoopPair* best = nullptr;
  for (const LoopPair& pair : context.loops) {
    if (pair.*side < 0 || pair.moved ||
        (body.code().sampled && body.loop(pair.*side).share < context.thresholds.hot_in_method))
      continue;
    if (best == nullptr || body.loop(pair.*side).bits > body.loop(best->*side).bits) best = &pair;
  }
  return best;
}

void check_widest(const Context& context, Drafts& drafts) {
  const LoopPair* const base = widest(context, context.base, &LoopPair::base);
  const LoopPair* const diff = widest(context, context.diff, &LoopPair::diff);
  Evidence from =
      base != nullptr ? loop_evidence(context.base.analysis, base->base) : arithmetic_evidence(context.base.analysis);
  Evidence to =
      diff != nullptr ? loop_evidence(context.diff.analysis, diff->diff) : arithmetic_evidence(context.diff.analysis);
  const LoopPair* const wider = from.bits > to.bits ? base : diff;
  if (from.bits == to.bits || wider == nullptr || wider->is_paired()) return;
  // With samples, a loop that is still there but did not run is a shift, not a change of width.
  const Body& other = from.bits > to.bits ? context.diff : context.base;
  if (loops_at_least(other.analysis, std::max(from.bits, to.bits)) > 0) return;
  const bool may_have_moved = from.bits > to.bits && (diff == nullptr || to.bits == 0) &&
                              has_new_call(context.base.analysis, context.diff.analysis);
  Draft& draft = report("The widest loop", std::move(from), std::move(to),
                        may_have_moved ? std::min(wider->heat, Heat::runs) : wider->heat, drafts);
  if (may_have_moved) draft.message += " The work may have moved into a new call.";
  place_in_loop(context, *wider, draft);
}

void check_without_loops(const Context& context, Drafts& drafts) {
  Evidence from = arithmetic_evidence(context.base.analysis);
  Evidence to = arithmetic_evidence(context.diff.analysis);
  if (from.bits == to.bits) return;
  Heat heat = heat_outside_loops(context) == Heat::cold ? Heat::cold : Heat::hot;
  // Shorter code without the vectors has folded them away, or calls a method for them.
  if (to.bits == 0 && context.diff.code().size() <= context.base.code().size()) heat = Heat::cold;
  if (has_new_call(context.base.analysis, context.diff.analysis)) heat = std::min(heat, Heat::runs);
  report("The vector arithmetic", std::move(from), std::move(to), heat, drafts).weight = 1;
}

}  // namespace

void check_vector_width(const Context& context, Drafts& drafts) {
  if (context.loops.empty()) {
    check_without_loops(context, drafts);
  } else if (!check_pairs(context, drafts)) {
    check_widest(context, drafts);
  }
}

}  // namespace jitgate
