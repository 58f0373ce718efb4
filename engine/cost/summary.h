// What a method costs, with its callees: a fixed part, and the loops that it or they run.
#pragma once

#include <functional>

#include "engine/cost/price.h"
#include "engine/flow/analysis.h"
#include "normalize/isa/cores.h"

namespace jitgate {

// What limits a turn.
struct Bound {
  enum Kind : uint8_t { unit, chain, memory_chain, calls, lock, stall, cache };

  Kind kind = unit;
  Unit busiest = Unit::issue;
};

// For a sentence that starts "bound by".
Text bound_text(Bound bound);

// What a loop is for, among the loops that have the same parent.
enum class Part : uint8_t {
  main,       // it works through the input
  bounded,    // it makes a small constant number of turns
  remainder,  // it takes what a wider loop leaves, or input too short for that
  idle,       // samples show that it did not run
};

// One loop, of the method itself or of a callee.
struct Work {
  Price turn;  // without its inner loops
  Bound bound;
  Progress progress;
  Part part = Part::main;
  float frequency = 0;  // how often it is entered in a turn of its parent, or in a call
  int parent = -1;
  int loop = -1;          // in the method's own Analysis, if it is there
  int call = -1;          // or else the method's call that leads to it
  bool is_listed = true;  // false where the table of known callees stands in for its code
  uint64_t after = 0;     // of an outermost work, a bit for each of the first works that may run before it
  std::string owner;      // the callee that holds it
  Profile profile;
  std::vector<int> critical;  // its own instructions that make the bound

  bool is_own() const { return loop >= 0; }
};

// Cycles from a register at a method's entry to its result.
struct Latency {
  int slot = 0;
  float cycles = 0;
};

// A load that the store before it cannot simply be forwarded to.
struct RoundTrip {
  int store = 0;
  int load = 0;
  bool picks_lane = false;  // or else it stalls
};

struct MethodCost {
  Price fixed;  // of one call, outside loops
  Bound bound;
  std::vector<Work> works;  // a parent comes before its children
  std::vector<Latency> latencies;
  std::vector<std::pair<uint64_t, const MethodCost*>> callees;  // by the hash of their names; null if not followed
  // About its own instructions, and empty in the cost of a callee.
  std::vector<int> critical;
  std::vector<RoundTrip> round_trips;
  std::vector<std::pair<int, PerExpense<float>>> call_counts;  // what each call executes outside its callee's loops
  bool appends_text = false;  // a loop has a StringBuilder's inlined Append, whose call is only its slow path
  bool may_inline = false;
};

// One side of a method.
struct Body {
  const Method& method;
  const Origin& origin;
  const Analysis& analysis;
  const MethodCost& cost;
};

// Null for a callee of which the run has no optimised body.
using FindCallee = std::function<const MethodCost*(Text symbol)>;
inline const MethodCost* no_callees(Text /*symbol*/) { return nullptr; }

MethodCost cost_of(const Analysis& analysis, const FindCallee& find_callee);

// What a caller needs of it: minor loops become part of the fixed cost, and the rest are named after the method.
MethodCost cost_as_callee(const Method& method, const Analysis& analysis, const FindCallee& find_callee);

}  // namespace jitgate
