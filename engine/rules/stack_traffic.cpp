#include <algorithm>

#include "engine/rules/counting.h"

namespace jitgate {
namespace {

// Register allocation wobbles from run to run under PGO, so only a first spill, or many more, stand out.
Severity review_spills(const Context& context, const LoopPair* pair, const Draft& draft) {
  const LoopFacts& base = context.base.loop(pair->base);
  if (base.total[Cost::stack] == 0) return draft.severity;
  if (draft.diff.count < draft.base.count + 2 || 2 * draft.diff.count < 3 * draft.base.count) return Severity::note;
  return context.sampled() && base.total[Cost::call] == 0 ? draft.severity : Severity::warning;
}

void check_round_trip(const Context& context, const LoopPair& pair, Drafts& drafts) {
  const std::vector<int> none;
  const std::vector<int>& before = pair.base < 0 ? none : context.base.loop(pair.base).round_trip;
  const std::vector<int>& now = pair.diff < 0 ? none : context.diff.loop(pair.diff).round_trip;
  if (before.empty() == now.empty() || pair.moved) return;
  const Direction direction = worse_if(before.empty());
  const Heat heat = pair.is_paired() || context.sampled() ? pair.heat : std::min(pair.heat, Heat::runs);
  Text predicate = pair.base < 0 ? "is new, and stores a vector to the stack to reload one lane"
                                 : "now stores a vector to the stack to reload one lane";
  if (now.empty())
    predicate =
        pair.diff < 0 ? "took a vector through the stack, and is gone" : "no longer takes a vector through the stack";
  Draft& draft = add_draft(drafts, direction, severity_of(heat, direction), "round trip",
                           fmt::format("{} {}.", loop_phrase(context, pair), predicate));
  draft.base.marks = before;
  draft.diff.marks = now;
  place_in_loop(context, pair, draft);
}

}  // namespace

void check_stack_traffic(const Context& context, Drafts& drafts) {
  const size_t first = drafts.size();
  for (const LoopPair& pair : context.loops) check_round_trip(context, pair, drafts);
  Drafts spills;
  check_count({Cost::stack, "stack operand", false, review_spills}, context, spills);
  for (Draft& draft : spills) {
    if (std::ranges::count(std::span(drafts).subspan(first), draft.loop, &Draft::loop) == 0)
      drafts.push_back(std::move(draft));
  }
}

}  // namespace jitgate
