// What a method costs, with its callees: a fixed part, and the loops that it or they run.
#pragma once

#include <functional>

#include "engine/cost/price.h"
#include "engine/flow/analysis.h"
#include "normalize/isa/cores.h"

namespace jitgate {

// What limits an iteration.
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
  bounded,    // it makes a small constant number of iterations
  remainder,  // it takes what a wider loop leaves, or input too short for that
  idle,       // samples show that it did not run
};

// One loop, of the method itself or of a callee.
struct Work {
  Price turn;  // without its inner loops
  Bound bound;
  Progress progress;
  Part part = Part::main;
  float frequency = 0;                 // how often it is entered in an iteration of its parent, or in a call
  PerLeaning<float> leaning = {1, 1};  // how many times as often
  int parent = -1;
  int loop = -1;              // in the method's own Analysis, if it is there
  int call = -1;              // or else the method's call that leads to it
  bool is_listed = true;      // false where the table of known callees stands in for its code
  bool is_one_sided = false;  // it is in a callee that the other run lacks
  bool calls_back = false;    // it calls a delegate that it was handed
  int least_elements = 0;     // where it searches a whole collection
  uint64_t after = 0;         // of an outermost work, a bit for each of the first works that may run before it
  std::string owner;          // the callee that holds it
  Profile profile;
  std::vector<int> critical;  // its own instructions that make the bound

  bool is_own() const { return loop >= 0; }
  // No other pair of methods has it.
  bool is_judged_here() const { return is_own() || is_one_sided; }

  // Makes it stand for another loop as well, so that the choice between the two no longer matters.
  void take_over(float other_frequency) {
    frequency = std::min(1.0F, frequency + other_frequency);
    leaning = {1, 1};
  }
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

// A store through an argument, as a callee makes it for a struct that it returns.
struct ArgumentStore {
  int slot = 0;
  int offset = 0;
  int bytes = 0;
};

// What one call executes outside its callee's loops.
struct CallSite {
  int instruction = 0;
  PerLeaning<float> cycles = {};
  PerExpense<float> count;
};

// All of a method's calls of one callee.
struct CallSites {
  uint32_t callee = 0;  // as in Note::portable_callee
  int count = 0;
  int depth = 0;  // of the deepest, in loops
};

struct MethodCost {
  Price fixed;  // of one call, outside loops
  Bound bound;
  std::vector<Work> works;  // a parent comes before its children
  // About its own instructions.
  std::vector<int> critical;
  std::vector<RoundTrip> round_trips;
  std::vector<CallSite> calls;       // in their order
  std::vector<CallSites> by_callee;  // sorted

  const CallSite* call_at(int instruction) const;
  CallSites sites_of(uint32_t callee) const;
};

// What a caller needs to know of a method. Its minor loops are part of the fixed cost.
struct CalleeSummary {
  Price fixed;
  std::vector<Work> works;
  std::vector<Latency> latencies;
  std::vector<ArgumentStore> stores;
  float short_input_cycles = 0;    // with its loops
  float one_iteration_cycles = 0;  // of its loops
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
using FindCallee = std::function<const CalleeSummary*(Text symbol)>;
inline const CalleeSummary* no_callees(Text /*symbol*/) { return nullptr; }

// What the compiler made of a method's source, and no call of the method's names.
struct GeneratedCode {
  const CalleeSummary* iterator_step = nullptr;  // someone is taken to enumerate the iterator
  std::vector<const CalleeSummary*> lambdas;
};

MethodCost cost_of(const Analysis& analysis, const FindCallee& find_callee, const GeneratedCode& generated = {});

// Each loop around a call multiplies the guessed trip counts inside it, which soon gives billions of cycles. So below
// the code that is being compared, a callee's loops count for one iteration where a loop calls it.
enum class Depth : uint8_t { compared, below };

CalleeSummary summarise_callee(const Method& method, const Analysis& analysis, const FindCallee& find_callee,
                               Depth depth);

}  // namespace jitgate
