#pragma once

#include "engine/flow/analysis.h"

namespace jitgate {

// Partners of blocks or loops, by index; -1 for none.
struct Pairing {
  std::vector<int> of_base;
  std::vector<int> of_diff;
  bool coarse = false;

  Pairing(size_t base_count, size_t diff_count) : of_base(base_count, -1), of_diff(diff_count, -1) {}
  bool are_free(int base, int diff) const { return of_base[base] < 0 && of_diff[diff] < 0; }
  void pair(int base, int diff) {
    of_base[base] = diff;
    of_diff[diff] = base;
  }
};

Pairing pair_blocks(const Analysis& base, const Analysis& diff);

// Leaves out ignored loops and slow clones.
Pairing pair_loops(const Analysis& base, const Analysis& diff);

}  // namespace jitgate
