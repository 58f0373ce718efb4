#include "engine/compare_method.h"

#include <algorithm>

#include "engine/align/cuts.h"
#include "normalize/model/damage.h"
#include "normalize/model/fingerprint.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"

namespace jitgate {
namespace {

// Samples on one side alone would make its blocks and loops weigh differently from the other's.
void drop_lone_samples(Both<Analysis>& sides) {
  if (sides.base.code.sampled == sides.diff.code.sampled) return;
  for (const Side side : both_sides) {
    sides[side].code.sampled = false;
    for (Instruction& instruction : sides[side].code.instructions) instruction.samples = 0;
  }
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

MethodComparer::MethodComparer(const Comparison& comparison, const Options& options)
    : comparison_(comparison), pair_judge_(comparison, options) {
  spellings_differ_ = comparison.base.origins[0].runtime != comparison.diff.origins[0].runtime ||
                      std::ranges::count(comparison.pairs, PairedBy::spelling, &PairResult::by) > 0;
}

void MethodComparer::note_heat(PairResult& pair, Workspace& workspace) const {
  // A damaged body says little, if the other side's is whole.
  const auto is_whole = [&](Side side) { return pair[side] >= 0 && workspace.sides[side].code.damage.empty(); };
  for (const Side side : both_sides) {
    if (pair[side] < 0 ||
        (!is_whole(side) && is_whole(other(side)) && gates(comparison_[other(side)].methods[pair[other(side)]])))
      continue;
    const Heat heat = pair_judge_.heat_alone(side, pair[side], workspace.sides[side], workspace.worker);
    pair.heat = std::max(pair.heat.value_or(heat), heat);
  }
}

void MethodComparer::skip(int index, PairResult& pair, Workspace& workspace) const {
  const Both<Text> damage =
      for_both([&](Side side) { return pair[side] < 0 ? Text{} : workspace.sides[side].code.damage; });
  pair.status = Status::skipped;
  pair.lacking = damage.diff.empty() ? Side::base : Side::diff;
  const Text side = damage[other(pair.lacking)].empty() ? name_of(pair.lacking) : "both";
  workspace.skipped.emplace_back(index, Skipped{display_name(comparison_.method_of(pair).name), std::string(side),
                                                std::string(damage[pair.lacking])});
  note_heat(pair, workspace);
}

void MethodComparer::look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const {
  const Side side = pair.diff < 0 ? Side::base : Side::diff;
  const Method& method = comparison_.method_of(pair);
  Analysis& analysis = workspace.sides[side];
  pair.status = side == Side::base ? Status::removed : Status::added;
  pair.lacking = other(side);
  workspace.worker.analyser.decoder.decode(comparison_[side], method, analysis.code);
  if (!analysis.code.damage.empty()) return skip(index, pair, workspace);
  note_heat(pair, workspace);
  if (side == Side::diff || std::ranges::none_of(analysis.code.instructions, &Instruction::computes_with_vectors))
    return;
  workspace.worker.analyser.analyse(comparison_.base.origin_of(method), method, analysis);
  for (const LoopFacts& loop : analysis.loops) {
    if (loop.is_live()) pair.vanished_bits = std::max(pair.vanished_bits, static_cast<uint16_t>(loop.progress.bits));
  }
}

bool MethodComparer::has_changed(const Both<const Method*>& methods, const Code& base, const Code& diff) const {
  if (base.size() == 0 || diff.size() == 0) return methods.base->code_bytes != methods.diff->code_bytes;
  if (!std::ranges::equal(base.instructions, diff.instructions, {}, &Instruction::mnemonic_hash,
                          &Instruction::mnemonic_hash))
    return true;
  if (fingerprint(base) == fingerprint(diff)) return false;
  const Leniency leniency = {spellings_differ_, has_cut_operands(base) != has_cut_operands(diff)};
  return !(leniency.primitive_spellings || leniency.cut_operands) ||
         fingerprint(base, leniency) != fingerprint(diff, leniency);
}

void MethodComparer::read_pair(PairResult& pair, Workspace& workspace) const {
  const Both<const Method*> methods = comparison_.methods_of(pair);
  Analyser& analyser = workspace.worker.analyser;
  Code& base = workspace.sides.base.code;
  Code& diff = workspace.sides.diff.code;
  analyser.decoder.decode(comparison_.base, *methods.base, base);
  const bool is_spared = base.damage.empty() && pair_judge_.spares(*methods.base, workspace.sides.base, analyser);
  const bool sizes_tell = methods.base->code_bytes >= 0 && methods.diff->code_bytes >= 0 &&
                          methods.base->code_bytes != methods.diff->code_bytes && methods.diff->damage.empty();
  if (is_spared && sizes_tell) {
    diff.clear();
  } else {
    analyser.decoder.decode(comparison_.diff, *methods.diff, diff);
  }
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
  if (is_spared && pair.status == Status::changed) pair.shown = Shown::spared;
  if (is_spared || base.size() == 0 || diff.size() == 0) {
    base.clear();
    diff.clear();
  }
}

void MethodComparer::compare_method(int index, PairResult& pair, Workspace& workspace) const {
  if (pair.base < 0 || pair.diff < 0) return look_at_unpaired(index, pair, workspace);
  const Method& base = comparison_.base.methods[pair.base];
  const Method& diff = comparison_.diff.methods[pair.diff];
  const bool needs_rules = base.tier != diff.tier || (base.sampled && diff.sampled);
  if (!needs_rules && gates(base) && base.code_bytes == diff.code_bytes && !base.name.empty() &&
      workspace.worker.analyser.decoder.plainly_same_code(comparison_.base.origin_of(base), base,
                                                          comparison_.diff.origin_of(diff), diff)) {
    return;
  }
  read_pair(pair, workspace);
  if (pair.status == Status::skipped) return skip(index, pair, workspace);
  if (gates(base) != gates(diff)) pair.lacking = gates(base) ? Side::diff : Side::base;
  if (pair.shown == Shown::with_unplaced_jumps || !comparison_.was_judged(pair)) note_heat(pair, workspace);
  if (!(pair.status == Status::changed || needs_rules) || !comparison_.is_gating(pair)) return;
  drop_lone_samples(workspace.sides);
  for (Finding& finding : pair_judge_.judge_pair(pair, workspace.sides, workspace.worker)) {
    finding.pair = index;
    workspace.findings.push_back(std::move(finding));
  }
  // Noted while it is analysed, so that counting hot methods need not do that again.
  if (!pair.heat && !base.sampled && std::ranges::any_of(workspace.sides.base.loops, &LoopFacts::is_live))
    pair.heat = Heat::hot;
}

}  // namespace jitgate
