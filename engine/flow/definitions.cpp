#include "engine/flow/definitions.h"

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

// The JIT seldom puts more copies and offsets than this between a value and its use.
constexpr int longest_derivation = 6;

Slots written_by(const Analysis& analysis, int instruction) {
  const Slots writes = analysis.effects[instruction].writes;
  return analysis.code[instruction].is(Kind::call) ? writes | isa_for(analysis.code.arch).call_clobbers : writes;
}

Definition merge(const Analysis& analysis, Definition left, Definition right) {
  if (left == right) return left;
  const auto saw_loop = [&](Definition definition) {
    return definition == from_loop || (definition >= 0 && analysis.block_at(definition).loop >= 0);
  };
  return saw_loop(left) || saw_loop(right) ? from_loop : from_branches;
}

std::optional<int64_t> constant_of(const Analysis& analysis, Definition definition, int slot) {
  for (int copies = 0; definition >= 0 && copies < longest_derivation; ++copies) {
    const Affine& affine = analysis.effects[definition].affine;
    if (affine.result != slot) break;
    if (affine.first < 0 && affine.second < 0) return affine.constant;
    if (!affine.is_copy() || !is_general_slot(affine.first)) break;
    slot = affine.first;
    definition = analysis.definitions.before(analysis, definition, slot);
  }
  return std::nullopt;
}

bool is_leftover_within(const Analysis& analysis, Definition definition, int steps) {
  if (definition < 0) return definition == from_loop;
  const Effects& effects = analysis.effects[definition];
  const Instruction& instruction = analysis.code[definition];
  if (effects.affine.result < 0) return instruction.is(Kind::logic) || instruction.is(Kind::shift);
  for (const int source : {effects.affine.first, effects.affine.second}) {
    if (steps > 0 && is_general_slot(source) &&
        is_leftover_within(analysis, analysis.definitions.before(analysis, definition, source), steps - 1))
      return true;
  }
  return false;
}

}  // namespace

void Definitions::find(const Analysis& analysis) {
  const Graph& graph = analysis.graph;
  written_in_loop_.assign(graph.loops.size(), {});
  for (int loop = static_cast<int>(graph.loops.size()) - 1; loop >= 0; --loop) {
    for (const int index : graph.loops[loop].blocks) {
      for (int at = graph.blocks[index].begin; at < graph.blocks[index].end; ++at)
        written_in_loop_[loop] |= written_by(analysis, at);
    }
    if (const int parent = graph.loops[loop].parent; parent >= 0) written_in_loop_[parent] |= written_in_loop_[loop];
  }
  Slots written;
  for (int at = 0; at < analysis.code.size(); ++at) written |= written_by(analysis, at) & general_registers;
  at_end_.resize(graph.blocks.size());
  for (const int index : graph.in_order) {
    const Block& block = graph.blocks[index];
    auto& definitions = at_end_[index];
    if (block.predecessor_count == 1 && graph.is_forward(graph.predecessors(index)[0], index)) {
      definitions = at_end_[graph.predecessors(index)[0]];
    } else {
      definitions.fill(from_caller);
      written.for_each([&](int slot) { definitions[slot] = at_start(analysis, index, slot); });
    }
    for (int at = block.begin; at < block.end; ++at)
      (written_by(analysis, at) & general_registers).for_each([&](int slot) { definitions[slot] = at; });
  }
}

Definition Definitions::from_predecessors(const Analysis& analysis, int block, int slot) const {
  std::optional<Definition> merged;
  for (const int from : analysis.graph.predecessors(block)) {
    if (analysis.graph.is_forward(from, block))
      merged = merged ? merge(analysis, *merged, at_end_[from][slot]) : at_end_[from][slot];
  }
  return merged.value_or(from_caller);
}

Definition Definitions::at_start(const Analysis& analysis, int block, int slot) const {
  const Graph& graph = analysis.graph;
  if (graph.is_header(block) && written_in(graph.blocks[block].loop).has(slot)) return from_loop;
  return from_predecessors(analysis, block, slot);
}

Definition Definitions::before(const Analysis& analysis, int instruction, int slot) const {
  const int block = analysis.graph.block_of[instruction];
  const int begin = analysis.graph.blocks[block].begin;
  if (at_end_[block][slot] < begin || at_end_[block][slot] >= analysis.graph.blocks[block].end)
    return at_end_[block][slot];
  for (int index = instruction - 1; index >= begin; --index) {
    if (written_by(analysis, index).has(slot)) return index;
  }
  return at_start(analysis, block, slot);
}

Definition Definitions::on_entry(const Analysis& analysis, int loop, int slot) const {
  return from_predecessors(analysis, analysis.graph.loops[loop].header, slot);
}

std::optional<int64_t> constant_before(const Analysis& analysis, int instruction, int slot) {
  return constant_of(analysis, analysis.definitions.before(analysis, instruction, slot), slot);
}

std::optional<int64_t> constant_on_entry(const Analysis& analysis, int loop, int slot) {
  return constant_of(analysis, analysis.definitions.on_entry(analysis, loop, slot), slot);
}

bool is_leftover(const Analysis& analysis, Definition definition) {
  return is_leftover_within(analysis, definition, longest_derivation);
}

}  // namespace jitgate
