// One generic modern core for each architecture: what instructions cost, whichever machine runs jitgate.
#pragma once

#include <array>

#include "normalize/isa/isa.h"

namespace jitgate {

// What an iteration can run short of. `integer` and `vector` are pools, which the units after each also draw on.
enum class Unit : uint8_t {
  issue,
  loads,
  vector_loads,
  stores,
  branches,
  taken_jumps,
  divider,
  float_divider,
  serial,  // work that nothing overlaps with: atomics, stalls and calls
  integer,
  shifter,
  multiplier,
  vector,
  float_adder,
  float_multiplier,
  shuffler,
  transfers,
};
constexpr size_t unit_count = static_cast<size_t>(Unit::transfers) + 1;

// For a sentence that starts "bound by".
Text unit_name(Unit unit);

// How long an instruction keeps a unit busy, in cycles of the whole unit.
struct Use {
  Unit unit = Unit::issue;
  float cycles = 0;
};

struct Timing {
  float latency = 0;  // from its register operands to its result
  std::array<Use, 7> uses;
  size_t use_count = 0;
};

// In cycles.
struct Core {
  float load_latency;
  float vector_load_latency;
  float forwarding_latency;  // from a store to a load of what it stored
  float vector_forwarding_latency;
  float forwarding_stall;  // where the load takes more than the last store wrote
  float call_overhead;     // the call, the return, and the front end's restarts after both
  float cache_line;        // the throughput for lines that no prefetcher brought
  float misprediction;
};

const Core& core_for(Arch arch);

Timing timing_of(Arch arch, Kind kind, const Effects& effects);

}  // namespace jitgate
