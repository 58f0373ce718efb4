// How many iterations loops make. No listing says, so both sides of a comparison are given the same made-up input.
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
  // A loop that takes one element of this size an iteration takes several of the other side's. 0 for no such size.
  int packed_bytes = 0;
  int word_bits = 0;             // one side takes a word of this size at a time, and the other a bit of it
  int library_vector_bytes = 0;  // the class library's vectors are at least this wide
  // A loop that only its data ends takes one element an iteration, as the other side's does.
  bool open_loops_scan = false;
  bool inner_open_loops_scan = false;  // so does one inside another, where its partner is too
  bool unknown_steps_cut = false;  // a loop with an unknown step takes a piece an iteration, as the other side's does
  bool trusts_constant_turns = true;
  bool trusts_long_counts = false;  // which are otherwise a size that the other side may take as an argument
};

double elements_per_turn(const Work& work, const Scale& scale);

// An outermost work and those inside it, which follow it.
std::span<const Work> nest_of(const MethodCost& cost, int root);

struct Iterations {
  double usual = 0;
  PerLeaning<float> leaning = {1, 1};  // how many times as many
};

// How often the outermost loop of a nest is entered.
enum class Entries : uint8_t { once, as_guessed };

// For each work of the nest, its iterations in all.
std::vector<Iterations> count_iterations(const MethodCost& cost, int root, const Scale& scale, Entries entries);

// For each work of the nest, whether it only cuts the input into pieces for its inner loops.
std::vector<bool> find_cutters(const MethodCost& cost, int root);

std::vector<int> roots_of(const MethodCost& cost);

}  // namespace jitgate
