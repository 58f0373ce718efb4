#pragma once

#include "engine/flow/graph.h"
#include "engine/model/expense.h"

namespace jitgate {

// What a callee of which nothing is known is taken to cost: a small method.
constexpr float unknown_callee_cycles = 10;

// The share of a data-driven branch's runs that go wrong on random data.
constexpr double mispredicted_share = 0.4;

// The cycles that rest on a guess. No cycle is in two of them.
struct Guessed {
  float unknown_callees = 0;
  float known_callees = 0;    // by the table of the class library
  float inlinable_calls = 0;  // what dynamic PGO could save

  float sum() const { return unknown_callees + known_callees + inlinable_calls; }

  void add(const Guessed& other, float times) {
    unknown_callees += other.unknown_callees * times;
    known_callees += other.known_callees * times;
    inlinable_calls += other.inlinable_calls * times;
  }
};

// What some code costs if its guessed branches lean one way.
struct LeaningPrice {
  float cycles = 0;
  // The two bounds that would be left without the instructions that a rule counts.
  float plain_units = 0;
  float plain_chain = 0;
  float units = 0;  // the bound without the chain
  Guessed guessed;

  void add(const LeaningPrice& other, float times) {
    cycles += other.cycles * times;
    plain_units += other.plain_units * times;
    units += other.units * times;
    plain_chain += other.plain_chain * times;
    guessed.add(other.guessed, times);
  }
};

// What some code costs each time it runs.
struct Price {
  PerExpense<float> cycles;  // on the usual paths, without rare blocks
  PerExpense<float> count;   // how many of each it executes there, in its callees too
  PerLeaning<LeaningPrice> leaning;
  float indirect_calls = 0;
  float text_calls = 0;  // that format or append text
  float coin_flips = 0;  // branches in a loop that only the data decides

  float total() const { return cycles.sum(); }
  float middle() const { return (leaning[to_light].cycles + leaning[to_heavy].cycles) / 2; }

  // On every path.
  void spend(Expense expense, float amount, float Guessed::* guess = nullptr) {
    cycles[expense] += amount;
    for (LeaningPrice& price : leaning) {
      price.cycles += amount;
      if (guess != nullptr) price.guessed.*guess += amount;
    }
  }

  // `factors` say how many times as often it runs under each leaning.
  void add(const Price& other, double times = 1, PerLeaning<float> factors = {1, 1}) {
    const auto usual = static_cast<float>(times);
    cycles.add(other.cycles, usual);
    count.add(other.count, usual);
    for (const size_t to : leanings) leaning[to].add(other.leaning[to], usual * factors[to]);
    for (const auto figure : {&Price::indirect_calls, &Price::text_calls, &Price::coin_flips})
      this->*figure += other.*figure * usual;
  }
};

}  // namespace jitgate
