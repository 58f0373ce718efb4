#include "engine/flow/graph.h"

#include <algorithm>

#include "normalize/model/helpers.h"

namespace jitgate {
namespace {

bool call_never_returns(const Code& code, int index) {
  if (!code[index].is(Kind::call)) return false;
  // With a trap after it, the trap ends the block.
  if (index + 1 < code.size() && code[index + 1].is(Kind::trap)) return false;
  return never_returns(helper_named(code[index].symbol));
}

// A switch adds its table's entry to a base; a tail call through a register does not.
bool is_switch(const Code& code, int index) {
  const Instruction& jump = code[index];
  return jump.is(Kind::jump) && jump.operand_count == 1 && index > 0 && code.target_of(jump) < 0 &&
         ((code.operands_of(jump)[0].is(OperandKind::reg) && code[index - 1].is(Kind::add)) ||
          code.operands_of(jump)[0].index);
}

void split_blocks(const Code& code, Graph& graph) {
  graph.block_of.resize(code.instructions.size());
  bool starts = true;
  for (int index = 0; index < code.size(); ++index) {
    const Instruction& instruction = code[index];
    if (starts || instruction.label >= 0) graph.blocks.push_back({.begin = index});
    graph.blocks.back().end = index + 1;
    graph.blocks.back().samples += instruction.samples;
    graph.block_of[index] = graph.size() - 1;
    starts = instruction.never_falls_through() || instruction.is(Kind::branch) || call_never_returns(code, index);
  }
}

Text table_before(const Code& code, int jump) {
  for (int index = jump; index >= 0 && index > jump - 8; --index) {
    for (const Operand& operand : code.operands_of(code[index])) {
      if (operand.has(Operand::in_data)) return operand.text;
    }
  }
  return {};
}

// perf shows no tables. There, the cases are the unlabelled blocks that nothing falls into, up to the next switch.
void add_cases(const Code& code, int block, Graph& graph) {
  const Text table = table_before(code, graph.blocks[block].end - 1);
  Text current;
  for (const DataLine& line : code.data) {
    if (!line.label.empty()) current = line.label;
    if (current == table && line.target >= 0) graph.edges.push_back(graph.block_of[line.target]);
  }
  for (int next = block + 1; code.data.empty() && next < graph.size(); ++next) {
    const int begin = graph.blocks[next].begin;
    if (code[begin].label < 0 && code[begin - 1].never_falls_through()) graph.edges.push_back(next);
    if (is_switch(code, graph.blocks[next].end - 1)) break;
  }
}

void add_edges(const Code& code, Graph& graph) {
  for (int index = 0; index < graph.size(); ++index) {
    Block& block = graph.blocks[index];
    const Instruction& last = code[block.end - 1];
    block.first_edge = static_cast<int>(graph.edges.size());
    block.throws = last.is(Kind::trap) || call_never_returns(code, block.end - 1);
    if (!last.never_falls_through() && !block.throws && index + 1 < graph.size()) graph.edges.push_back(index + 1);
    if (const int target = code.target_of(last); target >= 0 && (last.is(Kind::jump) || last.is(Kind::branch))) {
      graph.edges.push_back(graph.block_of[target]);
    }
    if (is_switch(code, block.end - 1)) add_cases(code, index, graph);
    block.edge_count = static_cast<int>(graph.edges.size()) - block.first_edge;
  }
}

// One depth-first walk from the entry, then from whatever it did not reach. Returns whether there is a cycle.
bool order_blocks(const Code& code, Graph& graph) {
  constexpr int open = -2;
  std::vector<std::pair<int, size_t>> stack;
  int next_order = graph.size();
  bool cycle = false;
  for (int root = 0; root < graph.size(); ++root) {
    if (graph.blocks[root].order != -1) continue;
    graph.blocks[root].order = open;
    stack.assign(1, {root, 0});
    while (!stack.empty()) {
      const int index = stack.back().first;
      const auto successors = graph.successors(index);
      if (stack.back().second < successors.size()) {
        // Walking by condition, not by layout, gives the same order when a branch is inverted.
        const size_t flip = successors.size() == 2 ? code[graph.blocks[index].end - 1].op.condition & 1U : 0;
        const int next = successors[stack.back().second++ ^ flip];
        cycle = cycle || graph.blocks[next].order == open;
        if (graph.blocks[next].order != -1) continue;
        graph.blocks[next].order = open;
        stack.emplace_back(next, 0);
        continue;
      }
      Block& block = graph.blocks[index];
      block.order = --next_order;
      block.handler = root > 0;
      const bool may_leave = code[block.end - 1].is(Kind::branch) && successors.size() < 2;
      if (!successors.empty() && !may_leave) {
        block.throws = std::ranges::all_of(successors, [&](int next) { return graph.blocks[next].throws; });
      }
      stack.pop_back();
    }
  }
  return cycle;
}

}  // namespace

void build_graph(const Code& code, Graph& graph) {
  graph.blocks.clear();
  graph.edges.clear();
  graph.loops.clear();
  split_blocks(code, graph);
  add_edges(code, graph);
  if (order_blocks(code, graph)) find_loops(graph);
}

}  // namespace jitgate
