#include "engine/flow/analysis.h"

#include <new>

#include "normalize/model/names.h"

namespace jitgate {

int past_jumps(const Analysis& analysis, int block) {
  for (int hops = 0; hops < 4; ++hops) {
    const Instruction& first = analysis.code[analysis.graph.blocks[block].begin];
    const int target = first.is(Kind::jump) ? analysis.code.target_of(first) : -1;
    if (target < 0) break;
    block = analysis.graph.block_of[target];
  }
  return block;
}

std::optional<int> test_of(const Analysis& analysis, int branch) {
  const Slots flags = analysis.effects[branch].reads & all_flags;
  if (flags.empty()) return branch;
  for (int index = branch - 1; index >= analysis.block_at(branch).begin; --index) {
    if (analysis.effects[index].writes.meets(flags)) return index;
  }
  return std::nullopt;
}

bool compares_with_constant(const Analysis& analysis, int branch) {
  const Operation op = analysis.code[branch].op;
  const std::optional<int> test = test_of(analysis, branch);
  if (!test || !analysis.code[*test].is(Kind::compare) ||
      !(op.has(Operation::on_equal) || op.has(Operation::on_unequal)))
    return false;
  const auto operands = analysis.code.operands_of(analysis.code[*test]);
  return operands.size() == 2 && operands[1].is(OperandKind::immediate) && operands[1].value != 0;
}

Slots tested_slots(const Analysis& analysis, int branch) {
  const std::optional<int> test = test_of(analysis, branch);
  return test ? analysis.effects[*test].reads & general_registers : Slots{};
}

Analyser::Callee Analyser::callee_of(Text symbol) {
  // Most names are used by a few neighbouring methods only, and the common ones are soon back.
  constexpr size_t most_remembered = 16384;
  if (callees_.size() == most_remembered) callees_.clear();
  const auto [entry, is_new] = callees_.try_emplace(hash_text(symbol));
  if (is_new)
    entry->second = {known_callee(symbol), is_slow_path(symbol),
                     static_cast<uint32_t>(hash_text(portable_name(symbol)))};
  return entry->second;
}

void Analyser::note_callees(Analysis& analysis) {
  for (int index = 0; index < analysis.code.size(); ++index) {
    const Instruction& instruction = analysis.code[index];
    if (instruction.symbol.empty() || !instruction.transfers_control()) continue;
    const Callee callee = callee_of(instruction.symbol);
    analysis.notes[index].callee = callee.known;
    analysis.notes[index].slow_path = callee.slow_path;
    analysis.notes[index].portable_callee = callee.portable_name;
  }
}

void Analyser::analyse(const Origin& origin, const Method& method, Analysis& analysis, Layout layout,
                       const std::vector<Branch>* base) {
  const Code& code = analysis.code;
  const Isa& isa = isa_for(code.arch);
  analysis.convention = origin.system == "Windows" ? &isa.on_windows : &isa.on_unix;
  analysis.is_laid_out_by_profile = method.profiled && layout == Layout::as_listed;
  build_graph(code, method.tier == Tier::osr ? Entrance::in_mid_loop : Entrance::at_the_top, analysis.graph);
  analysis.effects.resize(code.instructions.size());
  for (int index = 0; index < code.size(); ++index) {
    // A path that throws is never priced, unless samples show that it runs.
    const bool matters = !analysis.block_at(index).throws || code.sampled || analysis.graph.blocks[0].throws;
    // Built in place: copying the fields that were just written one by one stalls the core.
    new (&analysis.effects[index]) Effects(matters ? isa.effects(code, code[index]) : Effects{});
  }
  analysis.notes.assign(code.instructions.size(), {});
  analysis.definitions.find(analysis);
  note_callees(analysis);
  find_frame(analysis);
  note_expenses(analysis);
  note_vectors(analysis);
  weigh_blocks(analysis, base);
  measure_loops(analysis);
  mark_slow_clones(analysis);
}

void Analyser::load(const Listing& listing, const Method& method, Analysis& analysis, const std::vector<Branch>* base) {
  decoder.decode(listing, method, analysis.code);
  if (!analysis.code.damage.empty()) {
    analysis.code.instructions.clear();
    analysis.code.operands.clear();
    analysis.code.data.clear();
  }
  analyse(listing.origin_of(method), method, analysis, Layout::as_listed, base);
}

}  // namespace jitgate
