// How much slower a region can be, from the assumptions kindest to the change to the harshest.
#pragma once

#include <span>

#include "engine/align/inlining.h"
#include "engine/model/observation.h"

namespace jitgate {

// The diff's time over the base's.
struct Range {
  double low = 1;
  double middle = 1;  // with the code that runs along with the region
  double high = 1;
  Doubt hangs_on;                 // the assumption that does most to keep the threshold within the range
  bool is_comparable = true;      // false for another algorithm, or work that one side may do out of view
  bool has_surroundings = false;  // other code runs along with the region
};

// A region, and what is known around it.
struct Estimated {
  const Both<Body>& bodies;
  const Regions& regions;
  const Region& region;
  const Inlining& inlining;
  std::span<const Observation> observations;
  double calling_cycles = 0;  // what the loop that makes it hot spends besides
  bool may_be_cold = false;   // nothing shows that it is called often
};

// Without the cycles of the `excused` observations.
Range range_of(const Estimated& code, double threshold, std::span<const Observation* const> excused = {});

// Whether the region is faster even under the harsh assumptions, given that `gain` is in it.
bool is_surely_faster(const Estimated& code, const Observation& gain);

}  // namespace jitgate
