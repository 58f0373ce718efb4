// Why the JIT made a call, a spill or a helper: from its own account, or from what the listing shows.
#include <fmt/core.h>

#include <algorithm>

#include "engine/model/wording.h"
#include "engine/rules/blame.h"
#include "normalize/model/helpers.h"
#include "normalize/model/inlining.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

void explain_call(const Scene& scene, Observation& seen) {
  const Body& diff = scene.body(Side::diff);
  const Code& code = diff.analysis.code;
  const std::vector<int>& marks = seen.evidence.diff.marks;
  if (marks.empty()) return;
  const Text symbol = code[marks[0]].symbol;
  const Text reason = code.source.refusal_at(marks[0]);
  const Code& base = scene.body(Side::base).analysis.code;
  if (reason.empty()) return;
  // The base had the same call in its source, and none in its code.
  const Text text = code.source.text_at(marks[0]);
  const bool was_written = (diff.method.il_hash != 0 && diff.method.il_hash == scene.body(Side::base).method.il_hash) ||
                           (!text.empty() && base.source.has_text(text));
  const bool was_inlined =
      was_written && std::ranges::none_of(base.instructions, [&](const Instruction& other) {
        return !other.symbol.empty() && split_name(other.symbol).method == split_name(symbol).method;
      });
  const InliningAdvice advice = advice_for(reason);
  const Method* const callee = scene.context.own_callee(symbol);
  const bool can_edit_callee = callee != nullptr && !callee->in_class_library;
  const bool can_follow = !advice.what_to_try.empty() && (!advice.changes_callee || can_edit_callee);
  seen.reason = fmt::format("{} is {} inlined: {}.{}{}", callee_text(symbol), was_inlined ? "no longer" : "not", reason,
                            can_follow ? " " : "", can_follow ? advice.what_to_try : "");
}

// In the loop, on any path that comes back to it.
std::optional<int> find_new_call(const Scene& scene, int loop) {
  const auto calls_in_loops = [](const Analysis& analysis, Text symbol) {
    int count = 0;
    for (int at = 0; at < analysis.code.size(); ++at)
      count += analysis.is_call(at) && analysis.block_at(at).loop >= 0 && analysis.code[at].symbol == symbol ? 1 : 0;
    return count;
  };
  const Analysis& diff = scene.body(Side::diff).analysis;
  for (int at = 0; at < diff.code.size(); ++at) {
    const Text symbol = diff.code[at].symbol;
    // A write barrier leaves most registers alone.
    if (diff.is_call(at) && diff.graph.encloses(loop, diff.graph.block_of[at]) &&
        helper_named(symbol) != Helper::write_barrier &&
        calls_in_loops(diff, symbol) > calls_in_loops(scene.body(Side::base).analysis, symbol))
      return at;
  }
  return std::nullopt;
}

std::optional<int> find_address_of_slot(const Analysis& analysis, const std::vector<int>& accesses) {
  for (int at = 0; at < analysis.code.size(); ++at) {
    const Affine& affine = analysis.effects[at].affine;
    if (affine.result < 0 || analysis.frame_registers.has(affine.result)) continue;
    const bool is_of_slot = std::ranges::any_of(accesses, [&](int access) {
      const Operand* const memory = analysis.effects[access].memory;
      return memory != nullptr && affine.first == memory->reg.slot() && affine.constant == memory->value;
    });
    if (is_of_slot) return at;
  }
  return std::nullopt;
}

void explain_spills(const Scene& scene, Observation& seen) {
  const Analysis& diff = scene.body(Side::diff).analysis;
  const std::vector<int>& marks = seen.evidence.diff.marks;
  // A round trip has no count, and its message says what it is.
  if (marks.empty() || seen.evidence.diff.count < 0) return;
  const auto has_handler = [&](Side side) {
    return std::ranges::any_of(scene.body(side).analysis.graph.blocks, &Block::handler);
  };
  const int loop = diff.block_at(marks[0]).loop;
  if (has_handler(Side::diff) && !has_handler(Side::base)) {
    seen.reason =
        "The method now has a `try`, and locals that are live across it stay on the stack. Move the loop into a method "
        "without one.";
  } else if (const std::optional<int> address = find_address_of_slot(diff, marks)) {
    seen.reason = "The address of a local is taken, so it stays on the stack. Pass a copy of it instead.";
    seen.culprit = address;
  } else if (const std::optional<int> call = loop < 0 ? std::nullopt : find_new_call(scene, loop)) {
    const Text symbol = diff.code[*call].symbol;
    const bool is_usual = diff.block_at(*call).traffic == Traffic::usual;
    seen.reason =
        fmt::format("A call{}{} keeps values out of the registers that it may overwrite. Move it out of the loop.",
                    symbol.empty() ? "" : " (" + callee_text(symbol) + ")", is_usual ? "" : " on a cold path");
    seen.culprit = call;
  }
}

void explain_helper(const Scene& scene, Observation& seen) {
  const Analysis& diff = scene.body(Side::diff).analysis;
  if (seen.evidence.diff.marks.empty()) return;
  const int mark = seen.evidence.diff.marks[0];
  // The only helper that is counted at a branch is the one that initialises a class.
  seen.reason = diff.code[mark].is(Kind::branch) ? class_check_cause : cause_of_helper(diff.code[mark].symbol);
}

}  // namespace

void give_reason(const Scene& scene, Observation& seen) {
  if (seen.direction != Direction::regression) return;
  if (seen.rule == RuleId::call) explain_call(scene, seen);
  if (seen.rule == RuleId::stack_traffic) explain_spills(scene, seen);
  if (seen.rule == RuleId::runtime_helper) explain_helper(scene, seen);
}

}  // namespace jitgate
