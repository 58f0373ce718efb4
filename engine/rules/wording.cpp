#include "engine/rules/wording.h"

#include <algorithm>

#include "normalize/write/print.h"

namespace jitgate {

std::string width_text(int bits) {
  if (bits == scalable_bits) return "scalable";
  return bits == 0 ? "scalar" : fmt::format("{} bits", bits);
}

std::string counted(int64_t count, Text noun) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); }

std::string loop_name(const Analysis& analysis, int loop) {
  const std::string label = label_text(analysis.code, analysis.header_of(loop));
  return label.empty() ? "loop" : "loop at " + label;
}

std::string loop_phrase(const Context& context, const LoopPair& pair) {
  const Body& body = pair.diff >= 0 ? context.diff : context.base;
  const int loop = pair.diff >= 0 ? pair.diff : pair.base;
  const std::string name = loop_name(body.analysis, loop);
  if (body.code().sampled)
    return fmt::format("The {}{} ({:.0f}% of samples)", pair.heat == Heat::hot ? "hot " : "", name,
                       body.loop(loop).share);
  const Body& first = pair.base >= 0 ? context.base : context.diff;
  const int first_loop = pair.base >= 0 ? pair.base : pair.diff;
  if (first.loop(first_loop).bits != 0) return "The vector " + name;
  return (is_tight(first.analysis, first_loop) ? "The tight " : "The ") + name;
}

std::vector<int> loop_marks(const Analysis& analysis, int loop) {
  constexpr size_t most = 6;
  std::vector<int> marks = analysis.loops[loop].own;
  std::ranges::stable_sort(marks, std::greater<>(), [&](int index) { return analysis.code[index].samples; });
  marks.resize(std::min(marks.size(), most));
  std::ranges::sort(marks);
  return marks;
}

Draft& add_draft(Drafts& drafts, Direction direction, Severity severity, Text kind, std::string message) {
  Draft& draft = drafts.emplace_back();
  draft.direction = direction;
  draft.severity = severity;
  draft.cause = hash_text(kind);
  draft.message = std::move(message);
  return draft;
}

void place_in_loop(const Context& context, const LoopPair& pair, Draft& draft) {
  draft.loop = static_cast<int>(&pair - context.loops.data());
  for (const auto& [body, loop] : {std::pair(&context.base, pair.base), std::pair(&context.diff, pair.diff)}) {
    if (loop < 0) continue;
    const LoopFacts& facts = body->loop(loop);
    // Without samples, the shorter the loop, the more one more cost in it matters.
    const double guess = (facts.bits != 0 ? 2 : 1) + 4.0 / (4 + facts.instructions);
    const double weight =
        body->code().sampled ? facts.share * (body->method.share < 0 ? 1 : body->method.share / 100) : guess;
    draft.weight = std::max(draft.weight, static_cast<float>(weight));
  }
}

}  // namespace jitgate
