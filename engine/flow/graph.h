// Blocks, edges and loops of one method.
#pragma once

#include <span>
#include <vector>

#include "normalize/model/code.h"

namespace jitgate {

struct Block {
  int begin = 0;
  int end = 0;
  int first_edge = 0;
  int edge_count = 0;
  int loop = -1;   // the innermost
  int order = -1;  // in reverse postorder
  float samples = 0;
  bool throws = false;   // every path from here ends in a throw
  bool handler = false;  // only exception dispatch reaches it
};

struct Loop {
  int header = 0;
  int parent = -1;
  int depth = 1;
  bool innermost = true;
  std::vector<int> blocks;  // with those of inner loops, the header first, then in reverse postorder
};

struct Graph {
  std::vector<Block> blocks;
  std::vector<int> edges;
  std::vector<int> block_of;  // for each instruction
  std::vector<Loop> loops;    // a parent comes before its children

  int size() const { return static_cast<int>(blocks.size()); }

  // Of a conditional branch, the block that it falls into comes first.
  std::span<const int> successors(int block) const {
    return std::span(edges).subspan(blocks[block].first_edge, blocks[block].edge_count);
  }
};

// Reuses the buffers of `graph`.
void build_graph(const Code& code, Graph& graph);

// loops.cpp
void find_loops(Graph& graph);

}  // namespace jitgate
