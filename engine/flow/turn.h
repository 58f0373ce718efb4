// The usual path through one iteration of a loop, or through a whole method, with what each instruction waits for.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "normalize/model/slots.h"

namespace jitgate {

struct Analysis;

// How an address moves from one iteration to the next.
enum class Access : uint8_t {
  none,
  fixed,
  stream,   // by a constant
  strided,  // by an amount that only the running program knows, such as a row's length
  scattered,
};

struct Dependency {
  int step = 0;
  uint8_t turns_back = 0;
  uint8_t slot = 0;  // `memory_slot` for a store that a load reads back
};

struct Step {
  int instruction = 0;
  int stride = 0;  // of a stream, in bytes
  Access access = Access::none;
  bool stalls = false;      // loads more than the latest store there wrote
  bool picks_lane = false;  // loads, by a variable index, from a vector that was stored to the frame
  uint8_t dependency_count = 0;
  std::array<Dependency, 6> dependencies;
  Slots reads_from_entry;  // slots that nothing on the path has written

  std::span<const Dependency> waits_for() const { return std::span(dependencies).first(dependency_count); }
};

// What the tests that end a loop show.
struct Exits {
  bool counted = false;             // one of them moves by the same amount in each iteration
  bool on_any_other_value = false;  // one of them ends it unless the data equals a constant
  bool early = false;               // one of them depends on the data
  std::optional<int> count_step;    // that amount, if it is a constant
  std::optional<int> turns;         // if the start and the end are constants too
  Slots tested;
};

struct Turn {
  std::vector<Step> steps;
  Exits exits;
  Slots inductions;  // general registers that grow by the same amount in each iteration
  bool has_unit_induction = false;
};

// Loop -1 is the code outside loops, once. Inner loops are stepped over.
Turn trace_turn(const Analysis& analysis, int loop);

// Only the steps, which is much quicker.
Turn list_turn(const Analysis& analysis, int loop);

// False if no load from the frame can stall on a store, or pick a lane from one.
bool may_reload_stores(const Analysis& analysis);

}  // namespace jitgate
