#include "engine/flow/describe.h"

#include <algorithm>

#include "engine/model/wording.h"
#include "normalize/write/print.h"

namespace jitgate {

std::string labelled_text(const Code& code, int index) {
  const std::string label = label_text(code, index);
  return fmt::format("{:>5} {}", label.empty() ? "" : label + ":", instruction_text(code, index));
}

// The lines of a method that was inlined into the loop can lie anywhere.
std::string statement_line(Text place, Text text) {
  return text.empty() ? std::string(place) : fmt::format("{} |  {}", line_in(place), text);
}

bool is_likelier_loop_head(const Statement& statement, const Statement& other) {
  const auto rank = [](const Statement& each) {
    const bool is_head = starts_with_any(each.text, {"for ", "for(", "foreach ", "foreach(", "while ", "while("});
    return std::pair(!is_head, line_in(each.place));
  };
  return rank(statement) < rank(other);
}

// The JIT moves a loop's test to its end, but in the source it comes first. An instruction that has no statement of its
// own is given the one before it, which can be from above the loop.
const Statement* loop_statement(const Analysis& analysis, int loop) {
  const SourceNotes& source = analysis.code.source;
  const Statement* first = nullptr;
  for (const Statement& statement : source.statements) {
    if (statement.place.empty() || statement.first >= analysis.code.size() ||
        analysis.block_at(statement.first).loop != loop)
      continue;
    if (first == nullptr || is_likelier_loop_head(statement, *first)) first = &statement;
  }
  return first != nullptr ? first : source.statement_at(analysis.header_of(loop));
}

std::string loop_name(const Analysis& analysis, int loop) {
  if (const Statement* const statement = loop_statement(analysis, loop))
    return fmt::format("loop at line {}", line_in(statement->place));
  const std::string label = label_text(analysis.code, analysis.header_of(loop));
  return label.empty() ? "loop" : "loop at " + label;
}

std::string describe_loop(const Analysis& analysis, int loop) {
  const LoopFacts& facts = analysis.loops[loop];
  const Progress& progress = facts.progress;
  std::string text = replace_all(width_text(progress.bits), " bits", "-bit");
  if (progress.bytes_per_turn != 0) text += fmt::format(", {} per iteration", counted(progress.bytes_per_turn, "byte"));
  if (progress.unroll > 1) text += fmt::format(", unrolled {} times", progress.unroll);
  if (progress.turns)
    text += fmt::format(", {}{}", progress.ends_early ? "up to " : "", counted(*progress.turns, "iteration"));
  if (analysis.code.sampled)
    text += facts.total_share > 0 ? fmt::format(", {:.0f}% of samples", facts.share) : ", no samples";
  if (facts.slow_clone) text += ", the slow copy of a cloned loop";
  return text;
}

std::vector<int> loop_marks(const Analysis& analysis, int loop) {
  constexpr size_t most = 6;
  std::vector<int> marks = analysis.loops[loop].own;
  std::ranges::stable_sort(marks, std::greater<>(), [&](int index) { return analysis.code[index].samples; });
  marks.resize(std::min(marks.size(), most));
  std::ranges::sort(marks);
  return marks;
}

}  // namespace jitgate
