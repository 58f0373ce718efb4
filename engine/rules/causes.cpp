// One cause gives one error. A loop that went scalar also gains a range check and a shorter stride, and a new call
// also spills registers; those stay in the report, as what they are.
#include <algorithm>

#include "engine/rules/rules.h"

namespace jitgate {
namespace {

bool explains(Text cause, Text effect) {
  if (cause == "vector-width") return is_one_of(effect, {"bounds-check", "stack-traffic", "loop-shape"});
  if (cause == "allocation")
    return is_one_of(effect, {"call", "runtime-helper", "stack-traffic", "loop-shape", "bounds-check"});
  if (cause == "call") return is_one_of(effect, {"runtime-helper", "stack-traffic", "loop-shape"});
  if (cause == "division") return is_one_of(effect, {"bounds-check", "stack-traffic", "runtime-helper"});
  return is_one_of(cause, {"bounds-check", "runtime-helper"}) && effect == "stack-traffic";
}

}  // namespace

void reduce_to_causes(Drafts& drafts) {
  for (Draft& effect : drafts) {
    if (effect.loop < 0 || effect.direction != Direction::regression || drafts.size() > 200) continue;
    for (const Draft& cause : drafts) {
      if (cause.loop != effect.loop || cause.direction != Direction::regression || !cause.is_loud() ||
          !explains(cause.rule, effect.rule))
        continue;
      const bool adds_nothing =
          is_one_of(effect.rule, {"loop-shape", "stack-traffic"}) && cause.severity >= effect.severity;
      if (adds_nothing || cause.severity == Severity::error)
        effect.severity = std::min(effect.severity, adds_nothing ? Severity::note : Severity::warning);
    }
  }

  // The same finding in several loops of one method is one finding.
  std::ranges::stable_sort(drafts, std::greater<>(),
                           [](const Draft& draft) { return std::pair(draft.severity, draft.weight); });
  Drafts kept;
  std::vector<int> repeats;
  for (Draft& draft : drafts) {
    const auto first = std::ranges::find_if(
        kept, [&](const Draft& other) { return other.rule == draft.rule && other.direction == draft.direction; });
    if (first == kept.end()) {
      kept.push_back(std::move(draft));
      repeats.push_back(0);
    } else if (first->severity == draft.severity) {
      ++repeats[static_cast<size_t>(first - kept.begin())];
    }
  }
  for (size_t i = 0; i < kept.size(); ++i) {
    Draft& draft = kept[i];
    // Accepting a regression must not accept a second one, or a larger one, along with it.
    const int growth = draft.diff.count - draft.base.count;
    draft.fingerprint = mix_hash(mix_hash(draft.cause, static_cast<uint64_t>(repeats[i])),
                                 draft.rule == "stack-traffic" ? 0 : static_cast<uint64_t>(growth));
    if (repeats[i] > 0) draft.message += " The method has " + std::to_string(repeats[i]) + " more like it.";
  }
  drafts = std::move(kept);
}

}  // namespace jitgate
