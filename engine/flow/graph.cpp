#include "engine/flow/graph.h"

#include <algorithm>
#include <map>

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

// From a block that throws to the one at which its `catch` resumes.
using Catches = std::map<int, int>;

void add_edges(const Code& code, const Catches& catches, Graph& graph) {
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
    if (const auto caught = catches.find(index); caught != catches.end()) graph.edges.push_back(caught->second);
    block.edge_count = static_cast<int>(graph.edges.size()) - block.first_edge;
  }
}

// Listings do not show what a `try` covers. But where the code after a `catch` leads back to a block that cannot but
// throw, that throw is what it catches, in every iteration of a loop.
Catches find_certain_catches(const Code& code, const Graph& graph) {
  Catches catches;
  for (int latch = 0; latch < graph.size(); ++latch) {
    if (!graph.blocks[latch].handler) continue;
    for (int thrower : graph.successors(latch)) {
      if (graph.blocks[thrower].handler || !graph.blocks[thrower].throws || thrower > latch) continue;
      int resumption = latch;
      while (graph.blocks[resumption].dominator >= 0) resumption = graph.blocks[resumption].dominator;
      while (!graph.successors(thrower).empty() && graph.is_forward(thrower, graph.successors(thrower)[0]))
        thrower = graph.successors(thrower)[0];
      const Block& block = graph.blocks[thrower];
      const auto last = std::span(code.instructions).subspan(block.begin, block.end - block.begin);
      if (std::ranges::count(last, throw_helper, &Instruction::symbol) > 0) catches[thrower] = resumption;
    }
  }
  return catches;
}

void add_predecessors(Graph& graph) {
  for (const int target : graph.edges) ++graph.blocks[target].predecessor_count;
  int next = 0;
  for (Block& block : graph.blocks) {
    block.first_predecessor = next;
    next += std::exchange(block.predecessor_count, 0);
  }
  graph.reverse_edges.resize(graph.edges.size());
  for (int index = 0; index < graph.size(); ++index) {
    for (const int target : graph.successors(index)) {
      Block& block = graph.blocks[target];
      graph.reverse_edges[block.first_predecessor + block.predecessor_count++] = index;
    }
  }
}

class DepthFirstWalk {
 public:
  DepthFirstWalk(const Code& code, Graph& graph) : code_(code), graph_(graph), next_order_(graph.size()) {
    graph.visits.assign(graph.blocks.size(), {});
    graph.in_order.resize(graph.blocks.size());
    graph.discovered.clear();
  }

  void start_at(int root, bool is_handler) {
    if (graph_.visits[root].first >= 0) return;
    for (enter(root); !graph_.walk.empty();) {
      const int index = graph_.walk.back().first;
      const auto successors = graph_.successors(index);
      if (graph_.walk.back().second == successors.size()) {
        finish(index, is_handler);
        continue;
      }
      // Walking by condition, not by layout, gives the same order when a branch is inverted.
      const size_t flip = successors.size() == 2 ? code_[graph_.blocks[index].end - 1].op.condition & 1U : 0;
      const int next = successors[graph_.walk.back().second++ ^ flip];
      if (graph_.visits[next].first < 0) {
        enter(next);
      } else if (graph_.visits[next].last < 0) {
        found_cycle_ = true;
      }
    }
  }

  bool found_cycle() const { return found_cycle_; }

 private:
  void enter(int block) {
    graph_.visits[block].first = static_cast<int>(graph_.discovered.size());
    graph_.discovered.push_back(block);
    graph_.walk.emplace_back(block, 0);
  }

  void finish(int index, bool is_handler) {
    Block& block = graph_.blocks[index];
    const auto successors = graph_.successors(index);
    graph_.visits[index].last = static_cast<int>(graph_.discovered.size()) - 1;
    block.order = --next_order_;
    graph_.in_order[block.order] = index;
    block.handler = is_handler;
    const bool may_leave = code_[block.end - 1].is(Kind::branch) && successors.size() < 2;
    if (!successors.empty() && !may_leave)
      block.throws = std::ranges::all_of(successors, [&](int next) { return graph_.blocks[next].throws; });
    graph_.walk.pop_back();
  }

  const Code& code_;
  Graph& graph_;
  int next_order_;
  bool found_cycle_ = false;
};

// Walked from an OSR body's entry, the inner loop's test would head the whole nest, and the two loops would be one. So
// the walk starts at the top of the nest: the first block that the entry jumps over and a later one jumps back to.
std::optional<int> top_of_entered_nest(const Graph& graph) {
  int block = 0;
  while (graph.successors(block).size() == 1 && graph.successors(block)[0] == block + 1) ++block;
  if (graph.successors(block).size() != 1) return std::nullopt;
  const int entered = graph.successors(block)[0];
  for (int top = block + 1; top < entered; ++top) {
    if (std::ranges::any_of(graph.predecessors(top), [&](int from) { return from >= entered; })) return top;
  }
  return std::nullopt;
}

// One pass is enough, because it leaves out back edges, and with them the side entries of a loop.
void find_dominators(Graph& graph) {
  const auto common = [&](int left, int right) {
    while (left != right && left >= 0 && right >= 0) {
      int& later = graph.blocks[left].order > graph.blocks[right].order ? left : right;
      later = graph.blocks[later].dominator;
    }
    return std::min(left, right);
  };
  for (const int index : graph.in_order) {
    Block& block = graph.blocks[index];
    bool first = true;
    for (const int from : graph.predecessors(index)) {
      if (!graph.is_forward(from, index) || graph.blocks[from].handler != block.handler) continue;
      block.dominator = std::exchange(first, false) ? from : common(block.dominator, from);
    }
  }
}

void build_with(const Code& code, Entrance entrance, const Catches& catches, Graph& graph) {
  graph.blocks.clear();
  graph.edges.clear();
  graph.loops.clear();
  graph.outside.clear();
  split_blocks(code, graph);
  add_edges(code, catches, graph);
  add_predecessors(graph);
  DepthFirstWalk walk(code, graph);
  if (entrance == Entrance::in_mid_loop && graph.size() > 0)
    walk.start_at(top_of_entered_nest(graph).value_or(0), false);
  for (int root = 0; root < graph.size(); ++root) {
    graph.blocks[root].is_entry = root == 0 || (code.is_excerpt && graph.visits[root].first < 0);
    walk.start_at(root, !graph.blocks[root].is_entry);
  }
  if (walk.found_cycle()) find_loops(graph);
  for (const int index : graph.in_order) {
    const int loop = graph.blocks[index].loop;
    (loop < 0 ? graph.outside : graph.loops[loop].blocks).push_back(index);
  }
  find_dominators(graph);
}

}  // namespace

void build_graph(const Code& code, Entrance entrance, Graph& graph) {
  build_with(code, entrance, {}, graph);
  if (const Catches catches = find_certain_catches(code, graph); !catches.empty())
    build_with(code, entrance, catches, graph);
}

}  // namespace jitgate
