#pragma once

#include "engine/model/expense.h"

namespace jitgate {

// Guessed frequencies alone move a count by less than this.
constexpr double clear_growth = 1.4;

// What a callee of which nothing is known is taken to cost: a small method.
constexpr float unknown_callee_cycles = 10;

// What some code costs each time it runs.
struct Price {
  PerExpense<float> cycles;
  PerExpense<float> count;  // how many of each it executes, in its callees too

  // What the estimate rests on, so that the gate can try other assumptions.
  float rare_cycles = 0;       // not in `cycles`: what its rare blocks would add if they ran half the time
  float inlinable_cycles = 0;  // in `cycles`: what dynamic PGO could save
  float unknown_calls = 0;
  float guessed_cycles = 0;  // in `cycles`: what those are taken to cost
  float indirect_calls = 0;
  float text_calls = 0;        // that format or append text
  float guessed_branches = 0;  // whose arms were given a made-up share
  float coin_flips = 0;        // branches in a loop that only the data decides

  float total() const { return cycles.sum(); }

  void add(const Price& other, double times = 1) {
    const auto factor = static_cast<float>(times);
    cycles.add(other.cycles, factor);
    count.add(other.count, factor);
    for (const auto figure :
         {&Price::rare_cycles, &Price::inlinable_cycles, &Price::unknown_calls, &Price::guessed_cycles,
          &Price::indirect_calls, &Price::text_calls, &Price::guessed_branches, &Price::coin_flips})
      this->*figure += other.*figure * factor;
  }
};

}  // namespace jitgate
