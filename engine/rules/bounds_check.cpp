#include "engine/rules/counting.h"
#include "normalize/model/helpers.h"

namespace jitgate {
namespace {

// The array store helper checks the index itself, so a check that takes its place is not a new one.
Severity review_check(const Context& context, const LoopPair* pair, const Draft& draft) {
  const auto helper_calls = [&](const Analysis& analysis, int LoopPair::*side) {
    int count = 0;
    for (int index = 0; index < analysis.code.size(); ++index) {
      const bool in_region = pair == nullptr || analysis.block_at(index).loop == pair->*side;
      if (in_region && analysis.notes[index].cost == Cost::helper &&
          helper_named(analysis.code[index].symbol) == Helper::array_store)
        ++count;
    }
    return count;
  };
  const int replaced =
      helper_calls(context.base.analysis, &LoopPair::base) - helper_calls(context.diff.analysis, &LoopPair::diff);
  return replaced >= draft.diff.count - draft.base.count ? Severity::off : draft.severity;
}

}  // namespace

void check_bounds_checks(const Context& context, Drafts& drafts) {
  check_count({Cost::check, "range or overflow check", true, review_check}, context, drafts);
}

}  // namespace jitgate
