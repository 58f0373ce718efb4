// The rules that only give notes: changes that explain a timing, but are no reason to stop a pull request.
#include <algorithm>
#include <cmath>

#include "engine/rules/wording.h"

namespace jitgate {
namespace {

std::vector<int> find_all(const Code& code, const std::function<bool(int)>& wanted) {
  constexpr size_t most = 4;
  std::vector<int> found;
  for (int index = 0; index < code.size() && found.size() < most; ++index) {
    if (wanted(index)) found.push_back(index);
  }
  return found;
}

// A tenth or more, and more than `least`.
void note_growth(Text what, Text unit, double from, double to, double least, Drafts& drafts) {
  if (from < 0 || to < 0 || std::abs(to - from) < std::max(least, 0.1 * from)) return;
  add_draft(drafts, worse_if(to > from), Severity::note, "",
            fmt::format("{} went from {:g} to {:g}{}.", what, from, to, unit));
}

}  // namespace

void check_conditional_moves(const Context& context, Drafts& drafts) {
  for (const LoopPair& pair : context.loops) {
    if (!pair.is_paired() || pair.heat == Heat::cold) continue;
    const Tally& base = context.base.loop(pair.base).total;
    const Tally& diff = context.diff.loop(pair.diff).total;
    const int selects = diff[Cost::select] - base[Cost::select];
    if (selects * (diff[Cost::branch] - base[Cost::branch]) >= 0) continue;
    Draft& draft =
        add_draft(drafts, Direction::change, Severity::note, selects > 0 ? "select" : "branch",
                  loop_phrase(context, pair) + (selects > 0 ? " has a conditional move where it had a branch."
                                                            : " has a branch where it had a conditional move."));
    const Analysis& side = (selects > 0 ? context.diff : context.base).analysis;
    const int loop = selects > 0 ? pair.diff : pair.base;
    (selects > 0 ? draft.diff : draft.base).marks = find_all(side.code, [&](int index) {
      return side.notes[index].cost == Cost::select && side.block_at(index).loop == loop;
    });
    place_in_loop(context, pair, draft);
  }
}

void check_upper_state(const Context& context, Drafts& drafts) {
  const Code& base = context.base.code();
  const Code& diff = context.diff.code();
  const auto clears = [](const Instruction& instruction) { return instruction.is(Kind::clear_upper); };
  const auto is_wide = [](const Note& note) { return note.vector_bits > 128 && !note.copies; };
  if (std::ranges::none_of(context.diff.analysis.notes, is_wide) || std::ranges::any_of(diff.instructions, clears))
    return;
  std::vector<int> marks = find_all(base, [&](int index) { return clears(base[index]); });
  if (marks.empty()) return;
  add_draft(drafts, Direction::regression, Severity::note, "",
            "The method still uses wide registers, but no longer clears their upper halves.")
      .base.marks = std::move(marks);
}

void check_loop_alignment(const Context& context, Drafts& drafts) {
  constexpr int boundary = 32;
  for (const LoopPair& pair : context.loops) {
    if (!pair.is_paired() || pair.heat != Heat::hot) continue;
    const auto top = [](const Analysis& analysis, int loop) {
      return analysis.code[std::ranges::min(analysis.loops[loop].own)].offset;
    };
    const int from = top(context.base.analysis, pair.base);
    const int to = top(context.diff.analysis, pair.diff);
    if (from < 0 || to < 0 || (from % boundary == 0) == (to % boundary == 0)) continue;
    const bool lost = from % boundary == 0;
    place_in_loop(context, pair,
                  add_draft(drafts, worse_if(lost), Severity::note, "",
                            fmt::format("{} {} starts on a {}-byte boundary: offset {:#x} -> {:#x}.",
                                        loop_phrase(context, pair), lost ? "no longer" : "now", boundary, from, to)));
  }
}

void check_frame_size(const Context& context, Drafts& drafts) {
  if (context.base.code().size() > 0 && context.diff.code().size() > 0)
    note_growth("The frame", " bytes", context.base.analysis.frame_bytes, context.diff.analysis.frame_bytes, 48,
                drafts);
}

void check_code_size(const Context& context, Drafts& drafts) {
  note_growth("The code", " bytes", context.base.method.code_bytes, context.diff.method.code_bytes, 32, drafts);
}

void check_perf_score(const Context& context, Drafts& drafts) {
  note_growth("PerfScore", "", context.base.method.perf_score, context.diff.method.perf_score, 1, drafts);
}

}  // namespace jitgate
