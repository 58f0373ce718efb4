#include <algorithm>

#include "engine/rules/wording.h"

namespace jitgate {
namespace {

Draft& report(const Context& context, const LoopPair& pair, Direction direction, Severity severity, Text kind,
              const std::string& predicate, Drafts& drafts) {
  Draft& draft =
      add_draft(drafts, direction, severity, kind, fmt::format("{} {}.", loop_phrase(context, pair), predicate));
  for (const auto& [body, loop, evidence] :
       {std::tuple(&context.base, pair.base, &draft.base), std::tuple(&context.diff, pair.diff, &draft.diff)}) {
    if (loop < 0) continue;
    const int bytes = body->loop(loop).bytes_per_turn;
    *evidence = {.bytes_per_turn = bytes > 0 ? bytes : -1, .marks = loop_marks(body->analysis, loop)};
  }
  place_in_loop(context, pair, draft);
  return draft;
}

Severity at_most_warning(const LoopPair& pair, Direction direction) {
  return pair.heat == Heat::hot && direction != Direction::improvement ? Severity::warning : Severity::note;
}

void check_unpaired(const Context& context, const LoopPair& pair, Drafts& drafts) {
  const bool is_new = pair.base < 0;
  if (pair.moved) {
    report(context, pair, Direction::change, Severity::note, "moved",
           is_new ? "was inlined from a callee" : "moved into a callee", drafts);
    return;
  }
  if (!is_new) {
    report(context, pair, Direction::improvement, Severity::note, "gone", "is gone", drafts);
    return;
  }
  const Analysis& diff = context.diff.analysis;
  const int parent = diff.graph.loops[pair.diff].parent;
  // A first vector loop is what the change was for.
  const bool widens =
      std::ranges::all_of(context.base.analysis.loops,
                          [&](const LoopFacts& loop) { return loop.bits < diff.loops[pair.diff].bits; }) &&
      diff.loops[pair.diff].bits > 0;
  const bool vectorised = widens || (std::ranges::any_of(drafts, [](const Draft& d) {
                            return d.rule == "vector-width" && d.direction == Direction::improvement;
                          }));
  const Direction direction = vectorised ? Direction::change : Direction::regression;
  report(context, pair, direction, vectorised ? Severity::note : at_most_warning(pair, direction), "new",
         parent < 0 ? "is new" : "is new, inside the " + loop_name(diff, parent), drafts);
}

bool check_stride(const Context& context, const LoopPair& pair, Drafts& drafts) {
  const LoopFacts& base = context.base.loop(pair.base);
  const LoopFacts& diff = context.diff.loop(pair.diff);
  if (base.bytes_per_turn == 0 || diff.bytes_per_turn == 0 || base.bytes_per_turn == diff.bytes_per_turn) return false;
  const std::string bytes = fmt::format("{} -> {} bytes a turn", base.bytes_per_turn, diff.bytes_per_turn);
  const Direction direction = worse_if(diff.bytes_per_turn < base.bytes_per_turn);
  const bool same_elements =
      base.access_bytes == diff.access_bytes && base.bytes_per_turn * diff.unroll == diff.bytes_per_turn * base.unroll;
  if (same_elements) {
    const auto times = [](int unroll) {
      return unroll == 1 ? "not unrolled" : fmt::format("unrolled {} times", unroll);
    };
    report(context, pair, direction, severity_of(pair.heat, direction), "unroll",
           fmt::format("was {} and is now {}: {}", times(base.unroll), times(diff.unroll), bytes), drafts);
  } else if (base.counts_by_one && diff.counts_by_one) {
    report(context, pair, Direction::change, Severity::note, "element", "has elements of another size: " + bytes,
           drafts);
  } else {
    report(context, pair, direction, at_most_warning(pair, direction), "stride", "has another stride: " + bytes,
           drafts);
  }
  return true;
}

void check_pair(const Context& context, const LoopPair& pair, Drafts& drafts) {
  const LoopFacts& base = context.base.loop(pair.base);
  const LoopFacts& diff = context.diff.loop(pair.diff);
  if (base.bits != diff.bits || check_stride(context, pair, drafts)) return;
  const int from = context.base.analysis.graph.loops[pair.base].depth;
  const int to = context.diff.analysis.graph.loops[pair.diff].depth;
  const int index = static_cast<int>(&pair - context.loops.data());
  const bool explained = std::ranges::any_of(drafts, [&](const Draft& draft) { return draft.loop == index; });
  // With branches in the loop, which path is the main one can differ between runs.
  const int longer = std::max(base.instructions, diff.instructions);
  const int shorter = std::min(base.instructions, diff.instructions);
  const bool grew = diff.instructions > base.instructions;
  const bool whole_loop_agrees = grew ? diff.own.size() >= base.own.size() + 4 : base.own.size() >= diff.own.size() + 4;
  if (!explained && whole_loop_agrees && longer >= shorter + 4 && 2 * longer >= 3 * shorter) {
    report(context, pair, worse_if(grew), at_most_warning(pair, worse_if(grew)), "length",
           fmt::format("went from {} to {} instructions a turn", base.instructions, diff.instructions), drafts);
  } else if (from != to) {
    report(context, pair, Direction::change, Severity::note, "depth",
           fmt::format("went from depth {} to {} in its nest", from, to), drafts);
  } else if (pair.heat == Heat::hot && !explained && base.taken_jumps != diff.taken_jumps) {
    report(context, pair, worse_if(diff.taken_jumps > base.taken_jumps), Severity::note, "jumps",
           fmt::format("went from {} to {} a turn", base.taken_jumps, counted(diff.taken_jumps, "taken jump")), drafts);
  }
}

}  // namespace

void check_loop_shape(const Context& context, Drafts& drafts) {
  for (const LoopPair& pair : context.loops) (pair.is_paired() ? check_pair : check_unpaired)(context, pair, drafts);
}

}  // namespace jitgate
