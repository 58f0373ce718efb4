// Blocks, edges, dominators and loops of one method.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "normalize/model/code.h"

namespace jitgate {

// How often a block is expected to run, beside what its frequency says.
enum class Traffic : uint8_t {
  usual,
  rare,   // expensive work behind a condition, which is guessed to be seldom true
  never,  // a throw path, a handler, or a path that runs once or on a full buffer
};

// What a guess gives a rare block: little enough to leave the usual path as it was.
constexpr float rare_frequency = 1.0F / 64;

// A figure under two assumptions about the guessed branches: that they lean to their lighter arm, or to their heavier.
template <class Value>
using PerLeaning = std::array<Value, 2>;
constexpr size_t to_light = 0;
constexpr size_t to_heavy = 1;
constexpr std::array<size_t, 2> leanings = {to_light, to_heavy};

struct Block {
  int begin = 0;
  int end = 0;
  int first_edge = 0;
  int edge_count = 0;
  int first_predecessor = 0;
  int predecessor_count = 0;
  int loop = -1;       // the innermost
  int order = -1;      // in reverse postorder
  int dominator = -1;  // the immediate one
  int usual_successor = -1;
  float samples = 0;
  float frequency = 0;  // for each iteration of its loop, or for each call
  PerLeaning<float> frequencies = {};
  Traffic traffic = Traffic::usual;
  bool throws = false;      // every path from here ends in a throw that is not caught
  bool handler = false;     // only exception dispatch reaches it
  bool is_entry = false;    // the first, or one that only the parts that an excerpt leaves out lead to
  bool looks_rare = false;  // by what it holds now, though it did not in the base
  bool coin_flip = false;   // nothing tells which way its branch goes
};

struct Loop {
  int header = 0;
  int parent = -1;
  int last_inside = 0;  // the loops up to this one are nested in it
  int depth = 1;
  int usual_exit = -1;  // the block that usually follows it in an iteration of its parent
  float frequency = 0;  // how often it is entered in an iteration of its parent, or in a call
  PerLeaning<float> frequencies = {};
  std::vector<int> blocks;  // without those of inner loops; the header first, then in reverse postorder
};

struct Graph {
  std::vector<Block> blocks;
  std::vector<int> edges;
  std::vector<int> reverse_edges;
  std::vector<int> block_of;  // for each instruction
  std::vector<int> in_order;  // the blocks in reverse postorder
  std::vector<int> outside;   // those of them that are in no loop
  std::vector<Loop> loops;    // each is followed by those inside it

  // The depth-first walk: blocks in the order of their discovery, and for each block its place there and that of its
  // last descendant.
  struct Visit {
    int first = -1;
    int last = -1;
  };
  std::vector<int> discovered;
  std::vector<Visit> visits;
  std::vector<std::pair<int, size_t>> walk;

  int size() const { return static_cast<int>(blocks.size()); }

  // Of a conditional branch, the block that it falls into comes first.
  std::span<const int> successors(int block) const {
    return std::span(edges).subspan(blocks[block].first_edge, blocks[block].edge_count);
  }
  std::span<const int> predecessors(int block) const {
    return std::span(reverse_edges).subspan(blocks[block].first_predecessor, blocks[block].predecessor_count);
  }

  bool is_forward(int from, int to) const { return blocks[to].order > blocks[from].order; }
  bool is_header(int block) const { return blocks[block].loop >= 0 && loops[blocks[block].loop].header == block; }
  bool is_innermost(int loop) const { return loops[loop].last_inside == loop; }

  // Here and below, loop -1 is the whole method.
  bool encloses(int loop, int block) const {
    return loop < 0 || (blocks[block].loop >= loop && blocks[block].loop <= loops[loop].last_inside);
  }
  const std::vector<int>& own_blocks(int loop) const { return loop < 0 ? outside : loops[loop].blocks; }
};

// An OSR body is entered in the middle of its loops.
enum class Entrance : uint8_t { at_the_top, in_mid_loop };

// Reuses the buffers of `graph`. Frequencies are left to `weigh_blocks`.
void build_graph(const Code& code, Entrance entrance, Graph& graph);

// loops.cpp
void find_loops(Graph& graph);

}  // namespace jitgate
