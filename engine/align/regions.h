// Which work of one body does the job of which work of the other, wherever each side keeps its loops.
#pragma once

#include "engine/align/pairing.h"
#include "engine/cost/turns.h"
#include "engine/model/both.h"

namespace jitgate {

// In cycles. The front end takes a loop's instructions in whole cycles, by where they lie, which can hide one or two.
constexpr double error_in_iteration = 0.25;

// One side of a region.
struct Portion {
  struct Counted {
    int work = 0;
    double turns = 0;
    int depth = 0;  // the loops around it that multiply its iterations
    PerLeaning<float> leaning = {1, 1};
  };

  std::vector<int> roots;
  std::vector<Counted> works;  // those, and the works inside them
  Price price;
  std::optional<Counted> lead;  // the work that takes the most cycles
  double companions = 0;        // the cycles of the rest of the method that runs along with it

  const Work* lead_in(const Body& body) const { return lead ? &body.cost.works[lead->work] : nullptr; }
  double lead_turns() const { return lead ? std::max(lead->turns, 1.0) : 1; }
};

struct Region {
  bool has_fixed_part = false;  // the code outside loops
  bool is_pooled = false;       // its loops have no partners of their own
  bool is_inlined = false;      // into its callers, so that no call is part of its cost
  Both<Portion> sides;
  Scale scale;
  double growth_beside = 0;  // the cycles that the loops among its companions are sure to have gained
  bool grows_most = true;    // of all those

  // Outside loops, neighbouring calls overlap and a few cycles are lost in that.
  double least_felt_cycles() const { return is_inlined ? 0.7 : 2; }

  // What both sides do behind the same conditions cancels out of the change, however seldom it runs.
  double change() const { return sides.diff.price.middle() - sides.base.price.middle(); }
  double cycles(Side side) const;
  double ratio() const { return cycles(Side::diff) / cycles(Side::base); }
};

struct Regions {
  Pairing loops;
  std::vector<Region> list;
};

// What the calls of one callee cost in a region, with the loops that they run.
struct CalleeCycles {
  uint32_t name = 0;  // as in Note::portable_callee
  Both<PerLeaning<double>> cycles = {};
  Both<PerLeaning<double>> executions = {};
  Both<std::vector<int>> calls;
  bool is_unconditional = false;  // one of the diff's calls is
  bool has_loops = false;
  // In the whole method.
  bool has_more_calls = false;
  bool is_in_more_loops = false;

  double middle(Side side) const { return (cycles[side][to_light] + cycles[side][to_heavy]) / 2; }
  double change() const { return middle(Side::diff) - middle(Side::base); }
};

Regions find_regions(const Both<Body>& bodies);

// The method's own instructions in a portion, without cold ones.
std::vector<int> instructions_of(const Body& body, const Region& region, Side side);

// From the one whose cycles fell most to the one whose cycles grew most.
std::vector<CalleeCycles> cycles_by_callee(const Both<Body>& bodies, const Region& region);

// Percent of the method's samples.
double share_of(const Body& body, const Region& region, Side side);

}  // namespace jitgate
