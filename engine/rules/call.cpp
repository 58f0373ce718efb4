#include <algorithm>

#include "engine/rules/counting.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

Severity review_call(const Context& context, const LoopPair* pair, const Draft& draft) {
  const Severity severity = unless_only_named(context, pair, draft);
  if (pair == nullptr || context.sampled() || severity != Severity::error) return severity;
  const auto may_inline = [&](int index) {
    return context.diff.analysis.notes[index].cost == Cost::call &&
           context.may_inline(context.diff.code()[index].symbol);
  };
  if (context.diff.origin.compiled_ahead && std::ranges::all_of(draft.diff.marks, may_inline)) return Severity::warning;
  // A loop that already calls out on some turns may be a formatting loop. There, only a call that replaced code is lost
  // inlining; one that came on top is a new feature.
  const LoopFacts& base = context.base.loop(pair->base);
  const LoopFacts& diff = context.diff.loop(pair->diff);
  const bool replaced_code = diff.profile.size() <= base.profile.size();
  return base.total[Cost::call] == 0 || base.bits != 0 || context.named_hot || replaced_code ? severity
                                                                                             : Severity::warning;
}

// Inlining a wrapper also trades a direct call for an indirect one, but for one of another name.
Severity review_indirect(const Context& context, const LoopPair* /*pair*/, const Draft& draft) {
  if (context.base.origin.source != context.diff.origin.source) return Severity::off;
  const Text callee = split_name(context.diff.code()[draft.diff.marks[0]].symbol).method;
  const Analysis& base = context.base.analysis;
  for (int index = 0; index < base.code.size(); ++index) {
    if (base.notes[index].cost == Cost::call &&
        (callee.empty() || split_name(base.code[index].symbol).method == callee))
      return draft.severity;
  }
  return Severity::off;
}

}  // namespace

void check_calls(const Context& context, Drafts& drafts) {
  const size_t first = drafts.size();
  check_count({Cost::call, "call", true, review_call}, context, drafts);
  // With as many calls as before, more indirect ones means that a direct call turned indirect.
  Drafts indirect;
  check_count({Cost::indirect_call, "indirect call", true, review_indirect}, context, indirect);
  for (Draft& draft : indirect) {
    if (std::ranges::count(std::span(drafts).subspan(first), draft.loop, &Draft::loop) == 0)
      drafts.push_back(std::move(draft));
  }
}

}  // namespace jitgate
