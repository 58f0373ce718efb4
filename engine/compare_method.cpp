#include "engine/compare_method.h"

#include <algorithm>

#include "normalize/model/fingerprint.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"

namespace jitgate {
namespace {

// A listing that was cut after a return still looks whole, until it is seen to be the start of the other side.
bool is_cut_from(const Method& method, const Code& code, const Code& whole) {
  if (!method.open_ended || method.role != Role::managed || code.size() > whole.size()) return false;
  if (code.size() == whole.size() && code.data.size() >= whole.data.size()) return false;
  for (int index = 0; index < code.size(); ++index) {
    if (instruction_key(code, code[index], true) != instruction_key(whole, whole[index], true)) return false;
  }
  return true;
}

void skip(int index, PairResult& pair, const Method& method, Text base_damage, Text diff_damage, Workspace& workspace) {
  pair.status = Status::skipped;
  const Text side = base_damage.empty() ? "diff" : "base";
  workspace.skipped.emplace_back(
      index, Skipped{display_name(method.name), std::string(base_damage.empty() || diff_damage.empty() ? side : "both"),
                     std::string(diff_damage.empty() ? base_damage : diff_damage)});
}

// Samples on one side alone would make its blocks and loops weigh differently from the other's.
void drop_lone_samples(Both<Analysis>& sides) {
  if (sides.base.code.sampled == sides.diff.code.sampled) return;
  for (const Side side : both_sides) {
    sides[side].code.sampled = false;
    for (Instruction& instruction : sides[side].code.instructions) instruction.samples = 0;
  }
}

}  // namespace

MethodComparer::MethodComparer(const Comparison& comparison, const Options& options)
    : base_(comparison.base), diff_(comparison.diff), pair_judge_(comparison, options) {
  spellings_differ_ = base_.origins[0].runtime != diff_.origins[0].runtime ||
                      std::ranges::count(comparison.pairs, PairedBy::spelling, &PairResult::by) > 0;
}

void MethodComparer::look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const {
  const bool removed = pair.diff < 0;
  const Listing& listing = removed ? base_ : diff_;
  const Method& method = listing.methods[removed ? pair.base : pair.diff];
  Analyser& analyser = workspace.worker.analyser;
  Analysis& analysis = workspace.sides.base;
  pair.status = removed ? Status::removed : Status::added;
  analyser.decoder.decode(listing, method, analysis.code);
  if (const Text damage = analysis.code.damage; !damage.empty())
    return skip(index, pair, method, removed ? damage : "", removed ? "" : damage, workspace);
  if (!removed || std::ranges::none_of(analysis.code.instructions, &Instruction::computes_with_vectors)) return;
  analyser.analyse(listing.origin_of(method), method, analysis);
  for (const LoopFacts& loop : analysis.loops) {
    if (loop.is_live()) pair.vanished_bits = std::max(pair.vanished_bits, static_cast<uint16_t>(loop.progress.bits));
  }
}

void MethodComparer::compare_method(int index, PairResult& pair, Workspace& workspace) const {
  if (pair.base < 0 || pair.diff < 0) return look_at_unpaired(index, pair, workspace);
  const Method& base = base_.methods[pair.base];
  const Method& diff = diff_.methods[pair.diff];
  const bool looks_whole = base.damage.empty() && diff.damage.empty() && !base.open_ended && !diff.open_ended;
  const bool needs_rules = base.tier != diff.tier || (base.sampled && diff.sampled);
  Code& left = workspace.sides.base.code;
  Code& right = workspace.sides.diff.code;
  Decoder& decoder = workspace.worker.analyser.decoder;
  if (looks_whole && !needs_rules && base.code_bytes == diff.code_bytes && !base.name.empty() &&
      decoder.plainly_same_code(base_.origin_of(base), base, diff_.origin_of(diff), diff)) {
    return;
  }
  decoder.decode(base_, base, left);
  decoder.decode(diff_, diff, right);
  if (left.damage.empty() && right.damage.empty()) {
    constexpr Text cut = "its listing is cut short";
    if (is_cut_from(base, left, right)) left.damage = cut;
    if (is_cut_from(diff, right, left)) right.damage = cut;
  }
  if (!left.damage.empty() || !right.damage.empty())
    return skip(index, pair, diff, left.damage, right.damage, workspace);

  const bool only_sizes = left.size() == 0 || right.size() == 0;
  const bool has_same_operations = std::ranges::equal(left.instructions, right.instructions, {},
                                                      &Instruction::mnemonic_hash, &Instruction::mnemonic_hash);
  bool changed =
      only_sizes ? base.code_bytes != diff.code_bytes : !has_same_operations || fingerprint(left) != fingerprint(right);
  if (changed && has_same_operations && !only_sizes) {
    const Leniency leniency = {spellings_differ_, has_cut_operands(left) != has_cut_operands(right)};
    if (leniency.primitive_spellings || leniency.cut_operands)
      changed = fingerprint(left, leniency) != fingerprint(right, leniency);
  }
  pair.status = changed ? Status::changed : Status::same;
  pair.unplaced_jumps = changed && !base.name.empty() && left.unplaced_jumps + right.unplaced_jumps > 0;
  if (only_sizes) {
    left.clear();
    right.clear();
  }
  if (!(changed || needs_rules) || !(gates(base) || gates(diff))) return;
  drop_lone_samples(workspace.sides);
  for (Finding& finding : pair_judge_.judge_pair(pair, workspace.sides, workspace.worker)) {
    finding.pair = index;
    workspace.findings.push_back(std::move(finding));
  }
}

}  // namespace jitgate
