#include "engine/rules/rules.h"

#include <algorithm>

#include "engine/rules/blame.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

std::vector<Text> words_of(Text text) {
  std::vector<Text> words;
  while (!text.empty()) words.push_back(take_token(text));
  return words;
}

// A fallback is often a local function, such as `Math.<BigMul>g__SoftwareFallback`.
bool is_call_to_fallback(const Context& context, const Observation& seen) {
  return std::ranges::any_of(both_sides, [&](Side side) {
    const Body& body = context.sides[side];
    if (body.method.foreign_code.empty() || seen.evidence[side].marks.empty()) return false;
    const std::string callee = dotted_name(body.analysis.code[seen.evidence[side].marks[0]].symbol);
    return contains(callee, ">g__") &&
           std::ranges::count(words_of(body.method.foreign_code), replace_all(before(callee, ">g__"), "<", "")) > 0;
  });
}

// Whether the observation is of a statement that calls nothing, or of a call to a method that has no such code.
bool is_clear_of_foreign_code(const Context& context, const Observation& seen) {
  if (seen.direction != Direction::regression || seen.evidence.diff.marks.empty()) return false;
  if (seen.rule == RuleId::bounds_check) return !seen.statement.empty() && !contains(seen.statement, '(');
  if (seen.rule != RuleId::call) return false;
  const Method* const callee = context.own_callee(context.sides.diff.analysis.code[seen.evidence.diff.marks[0]].symbol);
  return callee != nullptr && callee->foreign_code.empty();
}

// Such code is a fallback that no machine runs, and is slower than the real thing. It does not allocate, lock or divide
// more, and it leaves the width of the method's own loops alone.
void mark_foreign_code(const Context& context, Observations& observations) {
  const Both<bool> has_more = for_both(
      [&](Side side) { return has_more_foreign_code(context.sides[side].method, context.sides[other(side)].method); });
  const auto compares_own_loops = [&](const Observation& seen) {
    return std::ranges::all_of(both_sides, [&](Side side) {
      const Work* const lead = context.regions.list[*seen.region].sides[side].lead_in(context.sides[side]);
      return lead != nullptr && lead->is_own();
    });
  };
  const auto could_be_foreign = [&](const Observation& seen) {
    return seen.rule != RuleId::allocation && seen.rule != RuleId::lock && seen.rule != RuleId::division &&
           !is_clear_of_foreign_code(context, seen) && !(seen.rule == RuleId::vector_width && compares_own_loops(seen));
  };
  for (Observation& seen : observations) {
    const Side slower = seen.direction == Direction::regression ? Side::diff : Side::base;
    seen.may_be_foreign =
        seen.region && (is_call_to_fallback(context, seen) || (has_more[slower] && could_be_foreign(seen)));
  }
}

}  // namespace

bool has_more_foreign_code(const Method& method, const Method& other) {
  return !method.foreign_code.empty() &&
         !std::ranges::includes(words_of(other.foreign_code), words_of(method.foreign_code));
}

Observations observe(const Context& context) {
  Observations observations;
  check_tier(context, observations);
  if (!gates(context.sides.base.method) || !gates(context.sides.diff.method)) return observations;
  const auto blame_from = [&](size_t first, const Scene* scene) {
    for (Observation& seen : std::span(observations).subspan(first)) {
      if (scene != nullptr) give_reason(*scene, seen);
      blame_statement(context, scene, seen);
    }
  };
  check_hot_spot_shift(context, observations);
  blame_from(0, nullptr);
  if (context.regions.list.empty()) return observations;
  for (size_t index = 0; index < context.regions.list.size(); ++index) {
    const Scene scene = {context, index, for_both([&](Side side) {
                           return instructions_of(context.sides[side], context.regions.list[index], side);
                         })};
    const size_t first_of_region = observations.size();
    Observations seen;
    for (const auto check : {check_vector_width, check_loop_shape, check_counts}) check(scene, seen);
    check_residue(scene, seen, observations);
    std::ranges::move(seen, std::back_inserter(observations));
    blame_from(first_of_region, &scene);
  }
  const size_t first_remark = observations.size();
  check_remarks(context, observations);
  blame_from(first_remark, nullptr);
  mark_foreign_code(context, observations);
  return observations;
}

}  // namespace jitgate
