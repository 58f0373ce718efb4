// How many turns loops make. No listing says, so both sides of a comparison are given the same made-up input.
#pragma once

#include "engine/cost/summary.h"

namespace jitgate {

// Elements of input. Long is a steady state in which fixed costs vanish, and short is a key or a token.
constexpr double long_input = 4096;
constexpr double short_input = 32;
constexpr double text_input = 128;  // a line, or how far a search gets

struct Scale {
  double elements = short_input;
  int element_bytes = 4;
  // A loop that takes one element of this size a turn takes several of the other side's. 0 for no such size.
  int packed_bytes = 0;
  int library_vector_bytes = 0;    // the class library's vectors are at least this wide
  bool open_loops_scan = false;    // a loop that only its data ends takes one element a turn, as the other side's does
  bool unknown_steps_cut = false;  // a loop with an unknown step takes a piece a turn, as the other side's does
  bool trusts_constant_turns = true;
};

double elements_per_turn(const Work& work, const Scale& scale);

// An outermost work and those inside it, which follow it.
std::span<const Work> nest_of(const MethodCost& cost, int root);

// For each work of the nest, its turns in all when the nest is entered once.
std::vector<double> count_turns(const MethodCost& cost, int root, const Scale& scale);

// For each work of the nest, whether it only cuts the input into pieces for its inner loops.
std::vector<bool> find_cutters(const MethodCost& cost, int root);

std::vector<int> roots_of(const MethodCost& cost);

}  // namespace jitgate
