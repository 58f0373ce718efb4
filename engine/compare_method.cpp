#include "engine/compare_method.h"

#include <algorithm>

#include "engine/align/cuts.h"
#include "normalize/model/damage.h"
#include "normalize/model/fingerprint.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"

namespace jitgate {
namespace {

using Callers = PairJudge::Callers;

// Samples on one side alone would make its blocks and loops weigh differently from the other's.
void drop_lone_samples(Both<Analysis>& sides) {
  if (sides.base.code.sampled == sides.diff.code.sampled) return;
  for (const Side side : both_sides) {
    sides[side].code.sampled = false;
    for (Instruction& instruction : sides[side].code.instructions) instruction.samples = 0;
  }
}

// Other damage is worth a warning whoever calls the method: two runs of a large program always have a few torn
// listings, and finding their callers would take longer than all the rest.
bool is_cut(const Workspace& workspace) {
  return std::ranges::any_of(both_sides,
                             [&](Side side) { return workspace.sides[side].code.damage == damage::cut_short; });
}

void note_what_is_shown(const Both<Analysis>& sides, PairResult& pair) {
  for (const Side side : both_sides) {
    const Code& code = sides[side].code;
    Shown shown = code.has_elisions ? Shown::with_elisions : Shown::whole;
    if (code.size() == 0) shown = Shown::size_only;
    if (code.unplaced_jumps > 0 && pair.status == Status::changed) shown = Shown::with_unplaced_jumps;
    if (shown > pair.shown) std::tie(pair.shown, pair.lacking) = std::pair(shown, side);
  }
}

}  // namespace

void Workspace::free_large_buffers() {
  // Ninety-nine methods in a hundred are smaller, and reach their callees in fewer steps.
  constexpr size_t most_kept_instructions = 1024;
  constexpr size_t most_kept_callees = 8;
  worker.callees.resize(std::min(worker.callees.size(), most_kept_callees));
  const auto free_if_large = [](Analysis& analysis) {
    if (analysis.code.instructions.capacity() > most_kept_instructions) analysis = {};
  };
  for (const Side side : both_sides) free_if_large(sides[side]);
  std::ranges::for_each(worker.callees, free_if_large);
}

MethodComparer::MethodComparer(const Comparison& comparison, const PairJudge& pair_judge)
    : comparison_(comparison), pair_judge_(pair_judge) {}

// Tiers, samples and the cost of a key can differ where the code does not.
bool MethodComparer::needs_rules_anyway(const Method& base, const Method& diff) const {
  return base.tier != diff.tier || (base.sampled && diff.sampled) || pair_judge_.uses_changed_key(diff);
}

void MethodComparer::note_heat(PairResult& pair, Workspace& workspace, Callers callers) const {
  // A damaged body says little, if the other side's is whole.
  const auto is_whole = [&](Side side) { return pair[side] >= 0 && workspace.sides[side].code.damage.empty(); };
  for (const Side side : both_sides) {
    if (pair[side] < 0 ||
        (!is_whole(side) && is_whole(other(side)) && gates(comparison_[other(side)].methods[pair[other(side)]])))
      continue;
    const Heat heat = pair_judge_.heat_alone(side, pair[side], workspace.sides[side], workspace.worker, callers);
    pair.heat = std::max(pair.heat.value_or(heat), heat);
  }
}

void MethodComparer::skip(int index, PairResult& pair, Workspace& workspace, Callers callers) const {
  const Both<Text> damage =
      for_both([&](Side side) { return pair[side] < 0 ? Text{} : workspace.sides[side].code.damage; });
  pair.status = Status::skipped;
  pair.lacking = damage.diff.empty() ? Side::base : Side::diff;
  const Text side = damage[other(pair.lacking)].empty() ? name_of(pair.lacking) : "both";
  workspace.skipped.emplace_back(index, Skipped{display_name(comparison_.method_of(pair).name), std::string(side),
                                                std::string(damage[pair.lacking])});
  note_heat(pair, workspace, callers);
}

void MethodComparer::look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const {
  const Side side = pair.diff < 0 ? Side::base : Side::diff;
  const Method& method = comparison_.method_of(pair);
  Analysis& analysis = workspace.sides[side];
  pair.status = side == Side::base ? Status::removed : Status::added;
  pair.lacking = other(side);
  workspace.worker.analyser.decoder.decode(comparison_[side], method, analysis.code);
  if (!analysis.code.damage.empty()) return skip(index, pair, workspace, Callers::counted);
  note_heat(pair, workspace, Callers::counted);
  if (side == Side::diff || pair.heat != Heat::hot) return;
  workspace.worker.analyser.analyse(comparison_.base.origin_of(method), method, analysis);
  for (const LoopFacts& loop : analysis.loops) {
    if (loop.is_live()) pair.vanished_bits = std::max<int>(pair.vanished_bits.value_or(0), loop.progress.bits);
  }
}

bool MethodComparer::has_changed(const Both<const Method*>& methods, const Code& base, const Code& diff) const {
  if (base.size() == 0 || diff.size() == 0) return methods.base->code_bytes != methods.diff->code_bytes;
  if (!std::ranges::equal(base.instructions, diff.instructions, {}, &Instruction::mnemonic_hash,
                          &Instruction::mnemonic_hash))
    return true;
  if (fingerprint(base) == fingerprint(diff)) return false;
  const Leniency leniency = {pair_judge_.spellings_differ(), has_cut_operands(base) != has_cut_operands(diff)};
  return !(leniency.primitive_spellings || leniency.cut_operands) ||
         fingerprint(base, leniency) != fingerprint(diff, leniency);
}

void MethodComparer::read_pair(PairResult& pair, Workspace& workspace) const {
  const Both<const Method*> methods = comparison_.methods_of(pair);
  Analyser& analyser = workspace.worker.analyser;
  Code& base = workspace.sides.base.code;
  Code& diff = workspace.sides.diff.code;
  analyser.decoder.decode(comparison_.base, *methods.base, base);
  analyser.decoder.decode(comparison_.diff, *methods.diff, diff);
  if (base.damage.empty() && diff.damage.empty()) {
    if (is_cut_beside(*methods.base, base, diff)) base.damage = damage::cut_short;
    if (is_cut_beside(*methods.diff, diff, base)) diff.damage = damage::cut_short;
  }
  if (!base.damage.empty() || !diff.damage.empty()) {
    pair.status = Status::skipped;
    return;
  }
  pair.status = has_changed(methods, base, diff) ? Status::changed : Status::same;
  note_what_is_shown(workspace.sides, pair);
  if (base.size() == 0 || diff.size() == 0) {
    base.clear();
    diff.clear();
  }
}

bool MethodComparer::settle_without_heat(int index, PairResult& pair, Workspace& workspace) const {
  if (pair.base < 0 || pair.diff < 0) return false;
  const Method& base = comparison_.base.methods[pair.base];
  const Method& diff = comparison_.diff.methods[pair.diff];
  const bool is_listed_whole = base.damage.empty() && diff.damage.empty();
  if (is_listed_whole && (needs_rules_anyway(base, diff) || base.code_bytes != diff.code_bytes)) return false;
  if (gates(base) && !base.name.empty() && base.code_bytes == diff.code_bytes &&
      workspace.worker.analyser.decoder.plainly_same_code(comparison_.base.origin_of(base), base,
                                                          comparison_.diff.origin_of(diff), diff)) {
    return true;
  }
  read_pair(pair, workspace);
  if (pair.status == Status::skipped) return settle_if_torn(index, pair, workspace);
  if (pair.status != Status::same || needs_rules_anyway(base, diff)) return false;
  if (comparison_.was_judged(pair)) return true;
  if (gates(base) || gates(diff)) return false;
  // Callers give no heat to code that is not optimised.
  note_heat(pair, workspace, Callers::ignored);
  return true;
}

bool MethodComparer::settle_if_torn(int index, PairResult& pair, Workspace& workspace) const {
  if (pair.base < 0 || pair.diff < 0) return false;
  read_pair(pair, workspace);
  if (pair.status != Status::skipped || is_cut(workspace)) return false;
  skip(index, pair, workspace, Callers::ignored);
  return true;
}

std::vector<Finding> MethodComparer::compare_method(int index, PairResult& pair, Workspace& workspace) const {
  if (pair.base < 0 || pair.diff < 0) {
    look_at_unpaired(index, pair, workspace);
    return {};
  }
  const Method& base = comparison_.base.methods[pair.base];
  const Method& diff = comparison_.diff.methods[pair.diff];
  const bool needs_rules = needs_rules_anyway(base, diff);
  read_pair(pair, workspace);
  if (pair.status == Status::skipped) {
    skip(index, pair, workspace, is_cut(workspace) ? Callers::counted : Callers::ignored);
    return {};
  }
  if (gates(base) != gates(diff)) pair.lacking = gates(base) ? Side::diff : Side::base;
  if (pair.shown == Shown::with_unplaced_jumps || !comparison_.was_judged(pair))
    note_heat(pair, workspace, Callers::counted);
  if (!(pair.status == Status::changed || needs_rules) || !comparison_.is_gating(pair)) return {};
  drop_lone_samples(workspace.sides);
  std::vector<Finding> findings = pair_judge_.judge_pair(pair, workspace.sides, workspace.worker);
  for (Finding& finding : findings) finding.pair = index;
  // Noted while it is analysed, so that counting hot methods need not do that again.
  if (!pair.heat && !base.sampled && std::ranges::any_of(workspace.sides.base.loops, &LoopFacts::is_live))
    pair.heat = Heat::hot;
  return findings;
}

}  // namespace jitgate
