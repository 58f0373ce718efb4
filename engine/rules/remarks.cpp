// Changes that may explain a timing, but are no known cause of slowness.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/rules/subjects.h"

namespace jitgate {
namespace {

constexpr size_t most_remark_marks = 4;

Observation& add(RuleId rule, Direction direction, std::string message, Observations& observations) {
  return observations.emplace_back(Observation{.rule = rule, .direction = direction, .message = std::move(message)});
}

// A tenth or more, and more than `least`.
void note_growth(RuleId rule, Text what, Both<double> figures, double least, Observations& observations) {
  const auto [from, to] = figures;
  if (from < 0 || to < 0 || std::abs(to - from) < std::max(least, 0.1 * from)) return;
  Observation& seen =
      add(rule, worse_if(to > from),
          fmt::format("{} went from {:g} to {:g}{}.", what, from, to, rule == RuleId::perf_score ? "" : " bytes"),
          observations);
  seen.size = std::llround(std::abs(to - from));
  seen.starts_at = std::llround(from);
}

// A select cannot be mispredicted. A branch on the data can, which the model's cycles leave out.
void weigh_mispredictions(const Context& context, int loop, Observation& seen) {
  const Body& diff = context.sides.diff;
  for (size_t index = 0; index < context.regions.list.size(); ++index) {
    const Both<Portion>& sides = context.regions.list[index].sides;
    const Work* const lead = sides.diff.lead_in(diff);
    const double new_flips = sides.diff.price.coin_flips - sides.base.price.coin_flips;
    if (lead == nullptr || lead->loop != loop || new_flips <= 0) continue;
    seen.claim = Claim::cause;
    seen.direction = Direction::regression;
    seen.region = index;
    seen.potential = new_flips * mispredicted_share * core_for(diff.analysis.code.arch).misprediction;
    std::ranges::copy_if(diff.analysis.loops[loop].own, std::back_inserter(seen.evidence.diff.marks), [&](int at) {
      return diff.analysis.code[at].is(Kind::branch) && diff.analysis.block_at(at).coin_flip;
    });
  }
}

void check_conditional_moves(const Context& context, Both<int> loops, Observations& observations) {
  const Both<const LoopFacts*> facts =
      for_both([&](Side side) { return &context.sides[side].analysis.loops[loops[side]]; });
  const auto gained = [&](Expense expense) { return facts.diff->sites[expense] - facts.base->sites[expense]; };
  if (gained(Expense::select) * gained(Expense::branch) >= 0) return;
  const Side selects = gained(Expense::select) > 0 ? Side::diff : Side::base;
  Observation& seen = add(RuleId::conditional_move, Direction::change,
                          loop_subject(context.sides.diff.analysis, loops.diff) +
                              (selects == Side::diff ? " has a conditional move where it had a branch."
                                                     : " has a branch where it had a conditional move."),
                          observations);
  seen.kind = selects == Side::diff ? "select" : "branch";
  if (selects == Side::base) weigh_mispredictions(context, loops.diff, seen);
  std::vector<int>& marks = seen.evidence[selects].marks;
  for (const int index : facts[selects]->own) {
    if (context.sides[selects].analysis.notes[index].expense == Expense::select && marks.size() < most_remark_marks)
      marks.push_back(index);
  }
}

void check_loop_alignment(const Context& context, Both<int> loops, Observations& observations) {
  constexpr int boundary = 32;
  const Analysis& diff = context.sides.diff.analysis;
  const LoopFacts& facts = diff.loops[loops.diff];
  const bool could_matter = diff.code.sampled ? facts.share >= context.thresholds.hot_in_method
                                              : diff.graph.is_innermost(loops.diff) && facts.sites[Expense::call] == 0;
  const auto [from, to] = for_both([&](Side side) {
    const Analysis& analysis = context.sides[side].analysis;
    return analysis.code[std::ranges::min(analysis.loops[loops[side]].own)].offset;
  });
  if (!could_matter || from < 0 || to < 0 || (from % boundary == 0) == (to % boundary == 0)) return;
  const bool lost = from % boundary == 0;
  add(RuleId::loop_alignment, worse_if(lost),
      fmt::format("{} {} starts on a {}-byte boundary: offset {:#x} -> {:#x}.", loop_subject(diff, loops.diff),
                  lost ? "no longer" : "now", boundary, from, to),
      observations);
}

void check_upper_state(const Context& context, Observations& observations) {
  const Analysis& diff = context.sides.diff.analysis;
  const auto clears = [](const Instruction& instruction) { return instruction.is(Kind::clear_upper); };
  const auto is_wide = [](const Note& note) { return note.vector_bits > 128 && !note.copies; };
  if (std::ranges::none_of(diff.notes, is_wide) || std::ranges::any_of(diff.code.instructions, clears)) return;
  const std::vector<Instruction>& base = context.sides.base.analysis.code.instructions;
  const auto found = std::ranges::find_if(base, clears);
  if (found == base.end()) return;
  add(RuleId::vzeroupper, Direction::regression,
      "The method still uses wide registers, but no longer clears their upper halves.", observations)
      .evidence.base.marks = {static_cast<int>(found - base.begin())};
}

}  // namespace

void check_remarks(const Context& context, Observations& observations) {
  const std::vector<int>& partners = context.regions.loops.of_base;
  for (int loop = 0; loop < std::ssize(partners); ++loop) {
    if (partners[loop] < 0) continue;
    check_conditional_moves(context, {loop, partners[loop]}, observations);
    check_loop_alignment(context, {loop, partners[loop]}, observations);
  }
  check_upper_state(context, observations);
  const Body& base = context.sides.base;
  const Body& diff = context.sides.diff;
  const auto figures = [](auto from, auto to) {
    return Both<double>{static_cast<double>(from), static_cast<double>(to)};
  };
  if (base.analysis.code.size() > 0 && diff.analysis.code.size() > 0)
    note_growth(RuleId::frame_size, "The frame", figures(base.analysis.frame_bytes, diff.analysis.frame_bytes), 48,
                observations);
  note_growth(RuleId::code_size, "The code", figures(base.method.code_bytes, diff.method.code_bytes), 32, observations);
  note_growth(RuleId::perf_score, "PerfScore", figures(base.method.perf_score, diff.method.perf_score), 1,
              observations);
}

}  // namespace jitgate
