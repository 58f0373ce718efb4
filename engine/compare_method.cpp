#include "engine/compare_method.h"

#include <algorithm>

#include "engine/gate/judge.h"
#include "engine/rules/rules.h"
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

double cycles_on_short_input(const MethodCost& cost) {
  double cycles = cost.fixed.total();
  for (const int root : roots_of(cost)) {
    const std::vector<double> turns = count_turns(cost, root, {});
    for (size_t i = 0; i < turns.size(); ++i)
      cycles += cost.works[root].frequency * turns[i] * cost.works[root + i].turn.total();
  }
  return cycles;
}

// Each callee at the level where it is first reached.
std::unordered_map<uint64_t, const MethodCost*> reached_callees(const MethodCost& caller) {
  std::unordered_map<uint64_t, const MethodCost*> reached;
  std::vector<const MethodCost*> queue = {&caller};
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const auto& [name, cost] : queue[next]->callees) {
      const MethodCost*& known = reached[name];
      if (known != nullptr || cost == nullptr) continue;
      known = cost;
      queue.push_back(cost);
    }
  }
  return reached;
}

}  // namespace

MethodComparer::MethodComparer(const Comparison& comparison, const Options& options)
    : comparison_(comparison),
      base_(comparison.base),
      diff_(comparison.diff),
      options_(options),
      runs_{CallGraph(base_, &diff_), CallGraph(diff_, &base_)},
      caller_heat_(runs_.diff, options.policy) {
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
  const auto works_on_vectors = [](const Instruction& i) {
    return i.is(Kind::vector_bitwise) || i.is(Kind::vector_math);
  };
  if (!removed || std::ranges::none_of(analysis.code.instructions, works_on_vectors)) return;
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
  bool changed = only_sizes ? base.code_bytes != diff.code_bytes
                            : left.size() != right.size() || fingerprint(left) != fingerprint(right);
  if (changed && left.size() == right.size() && !only_sizes) {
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
  if (changed || needs_rules) apply_rules(index, pair, workspace);
}

Both<MethodCost> MethodComparer::price(const PairResult& pair, Workspace& workspace) const {
  const Text scope = diff_.origin_of(diff_.methods[pair.diff]).scope;
  MethodCost base =
      cost_of(workspace.sides.base, [&](Text symbol) { return runs_.base.cost_of(symbol, scope, workspace.worker); });
  const std::unordered_map<uint64_t, const MethodCost*> base_callees = reached_callees(base);
  // A callee that both sides reach and that got dearer is judged by itself, and must not fail its callers too. Nor
  // must it look dearer because inlining has brought it a level closer, and more of it into view.
  const auto in_diff = [&](Text symbol) {
    const MethodCost* const cost = runs_.diff.cost_of(symbol, scope, workspace.worker);
    const auto earlier = base_callees.find(hash_text(symbol));
    if (earlier == base_callees.end()) return cost;
    if (cost == nullptr || earlier->second == nullptr) return earlier->second;
    return options_.selects(symbol) && cycles_on_short_input(*cost) >= cycles_on_short_input(*earlier->second)
               ? earlier->second
               : cost;
  };
  return {std::move(base), cost_of(workspace.sides.diff, in_diff)};
}

void MethodComparer::apply_rules(int index, PairResult& pair, Workspace& workspace) const {
  const Both<const Method*> methods = {&base_.methods[pair.base], &diff_.methods[pair.diff]};
  if (!gates(*methods.base) && !gates(*methods.diff)) return;
  Both<Analysis>& sides = workspace.sides;
  drop_lone_samples(sides);
  for (const Side side : both_sides)
    workspace.worker.analyser.analyse(comparison_[side].origin_of(*methods[side]), *methods[side], sides[side]);
  const bool is_comparable = pair.status == Status::changed && gates(*methods.base) && gates(*methods.diff);
  const Both<MethodCost> costs = is_comparable ? price(pair, workspace) : Both<MethodCost>{};
  const Both<Body> bodies = for_both([&](Side side) {
    return Body{*methods[side], comparison_[side].origin_of(*methods[side]), sides[side], costs[side]};
  });
  Regions regions =
      is_comparable ? find_regions(bodies) : Regions{Pairing(sides.base.loops.size(), sides.diff.loops.size())};
  for (int loop = 0; !is_comparable && loop < std::min(sides.base.loop_count(), sides.diff.loop_count()); ++loop)
    regions.loops.pair(loop, loop);
  pair.coarse = regions.loops.coarse;

  const auto with_callers = [&](MethodHeat own) {
    return caller_heat_.with_callers(*methods.diff, own, workspace.worker);
  };
  for (Finding& finding : judge({bodies, regions, options_.policy, with_callers},
                                observe({bodies, regions, options_.policy.thresholds}))) {
    finding.pair = index;
    workspace.findings.push_back(std::move(finding));
  }
}

}  // namespace jitgate
