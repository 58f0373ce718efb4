#include "engine/compare_method.h"

#include <algorithm>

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

}  // namespace

std::vector<int> Callees::named(Text symbol, const Origin& caller) const {
  std::call_once(built_, [&] {
    for (int index = 0; index < static_cast<int>(listing_.methods.size()); ++index) {
      const Method& method = listing_.methods[index];
      if (gates(method))
        by_name_.emplace_back(contains(method.name, '<') ? hash_text(stable_name(method.name)) : hash_text(method.name),
                              index);
    }
    std::ranges::sort(by_name_);
  });
  std::vector<int> found;
  for (const auto& [key, index] :
       std::ranges::equal_range(by_name_, hash_text(symbol), {}, &std::pair<uint64_t, int>::first)) {
    if (listing_.origin_of(listing_.methods[index]).scope == caller.scope) found.push_back(index);
    if (found.size() == 4) break;
  }
  return found;
}

bool Callees::have_loop(const Method& method, const Analysis& caller, const Analysis& other, const LoopFacts& loop,
                        Analysis& scratch) const {
  constexpr size_t most_callees = 12;
  std::vector<int> callees;
  // perf's calls have no names, but it lists only the few methods that ran.
  for (size_t i = 0; method.sampled && i < listing_.methods.size() && callees.size() < most_callees; ++i) {
    const Method& candidate = listing_.methods[i];
    if (&candidate != &method && gates(candidate) && candidate.origin == method.origin)
      callees.push_back(static_cast<int>(i));
  }
  if (static_cast<int64_t>(caller.code.size()) * caller.loop_count() > 200'000) return false;
  for (const Instruction& instruction : caller.code.instructions) {
    if (instruction.symbol.empty() || callees.size() >= most_callees || instruction.symbol.starts_with("CORINFO_"))
      continue;
    if (std::ranges::find(other.code.instructions, instruction.symbol, &Instruction::symbol) !=
        other.code.instructions.end())
      continue;
    std::ranges::copy(named(instruction.symbol, listing_.origin_of(method)), std::back_inserter(callees));
  }
  return std::ranges::any_of(callees, [&](int callee) {
    load_analysis(listing_, callee, scratch);
    return std::ranges::any_of(scratch.loops, [&](const LoopFacts& found) {
      return found.bits == loop.bits && similarity(found.profile, loop.profile) >= 0.75;
    });
  });
}

MethodComparer::MethodComparer(const Comparison& comparison, const Options& options)
    : base_(comparison.base), diff_(comparison.diff), options_(options), base_callees_(base_), diff_callees_(diff_) {
  spellings_differ_ = base_.origins[0].runtime != diff_.origins[0].runtime ||
                      std::ranges::count(comparison.pairs, PairedBy::spelling, &PairResult::by) > 0;
}

void MethodComparer::look_at_unpaired(int index, PairResult& pair, Workspace& workspace) const {
  const bool removed = pair.diff < 0;
  const Listing& listing = removed ? base_ : diff_;
  const Method& method = listing.methods[removed ? pair.base : pair.diff];
  Analysis& analysis = workspace.base;
  pair.status = removed ? Status::removed : Status::added;
  analysis.decoder.decode(listing, method, analysis.code);
  if (const Text damage = analysis.code.damage; !damage.empty())
    return skip(index, pair, method, removed ? damage : "", removed ? "" : damage, workspace);
  if (!removed || std::ranges::none_of(analysis.code.instructions,
                                       [](const Instruction& i) { return i.op.kind >= Kind::vector_bitwise; }))
    return;
  analyse(analysis);
  pair.was_vectorised =
      std::ranges::any_of(analysis.loops, [](const LoopFacts& loop) { return loop.bits != 0 && !loop.ignored; });
}

void MethodComparer::compare_method(int index, PairResult& pair, Workspace& workspace) const {
  if (pair.base < 0 || pair.diff < 0) return look_at_unpaired(index, pair, workspace);
  const Method& base = base_.methods[pair.base];
  const Method& diff = diff_.methods[pair.diff];
  const bool looks_whole = base.damage.empty() && diff.damage.empty() && !base.open_ended && !diff.open_ended;
  const bool needs_rules = base.tier != diff.tier || (base.sampled && diff.sampled);
  Code& left = workspace.base.code;
  Code& right = workspace.diff.code;
  if (looks_whole && !needs_rules && base.code_bytes == diff.code_bytes && !base.name.empty() &&
      workspace.base.decoder.plainly_same_code(base_.origin_of(base), base, diff_.origin_of(diff), diff)) {
    return;
  }
  workspace.base.decoder.decode(base_, base, left);
  workspace.base.decoder.decode(diff_, diff, right);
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

void MethodComparer::apply_rules(int index, PairResult& pair, Workspace& workspace) const {
  const Method& base = base_.methods[pair.base];
  const Method& diff = diff_.methods[pair.diff];
  if (!gates(base) && !gates(diff)) return;
  analyse(workspace.base);
  analyse(workspace.diff);
  Context context = {{base, base_.origin_of(base), workspace.base,
                      [&](const LoopFacts& loop) {
                        return base_callees_.have_loop(base, workspace.base, workspace.diff, loop, workspace.callee);
                      }},
                     {diff, diff_.origin_of(diff), workspace.diff,
                      [&](const LoopFacts& loop) {
                        return diff_callees_.have_loop(diff, workspace.diff, workspace.base, loop, workspace.callee);
                      }},
                     options_.policy.thresholds,
                     pair.status == Status::changed,
                     options_.policy.names_as_hot(diff.name),
                     [&](Text callee) {
                       return std::ranges::any_of(diff_callees_.named(callee, diff_.origin_of(diff)),
                                                  [&](int found) { return diff_.methods[found].may_inline; });
                     }};
  for (Draft& draft : check_rules(context)) {
    draft.pair = index;
    identify(diff_, diff, draft);
    workspace.findings.push_back(std::move(static_cast<Finding&>(draft)));
  }
  pair.coarse = context.coarse;
}

}  // namespace jitgate
