// Made-up loops for property tests, drawn from a seed.
#pragma once

#include <random>

#include "tests/support.h"

namespace jitgate::test {

// Some instructions, and the rule that names their cost. `#` stands for a number that no other piece has.
struct Piece {
  Text rule;
  Text instructions;
};

const std::vector<Piece>& all_pieces();

// What runs together: always, or behind one test of the element.
struct KernelStep {
  int number = 0;
  bool is_conditional = false;
  std::vector<Piece> pieces;
};

struct Kernel {
  int bits = 0;
  bool exits_early = false;
  std::vector<KernelStep> steps;

  // With the methods that it may call.
  std::string listing(Text name = "Lib.Demo:Run(int)") const;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  // The standard distributions differ between libraries.
  size_t below(size_t end) { return engine_() % end; }
  Piece piece() { return all_pieces()[below(all_pieces().size())]; }
  Kernel kernel();

  // Into any step, or a new one.
  Kernel with_more(Kernel kernel);
  // More work, less work or another width.
  Kernel edited(Kernel kernel);

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::mt19937 engine_;
  int steps_ = 0;
};

}  // namespace jitgate::test
