// Which work of one body does the job of which work of the other, wherever each side keeps its loops.
#pragma once

#include "engine/align/pairing.h"
#include "engine/cost/turns.h"
#include "engine/model/both.h"

namespace jitgate {

// One side of a region.
struct Portion {
  struct Counted {
    int work = 0;
    double turns = 0;
    int depth = 0;  // the loops around it that multiply its turns
  };

  std::vector<int> roots;
  std::vector<Counted> works;  // those, and the works inside them
  Price price;
  std::optional<Counted> lead;  // the work that takes the most cycles
  double guesses = 0;           // about how many branches were given made-up shares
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

  // Outside loops, neighbouring calls overlap and a few cycles are lost in that.
  double least_felt_cycles() const { return is_inlined ? 0.3 : 3; }
  double change() const { return sides.diff.price.total() - sides.base.price.total(); }
  double ratio() const { return sides.diff.price.total() / std::max(sides.base.price.total(), 0.01F); }
};

struct Regions {
  Pairing loops;
  std::vector<Region> list;
  double overall_ratio = 1;  // of the whole method, with loops that both sides have on long input
  double short_ratio = 1;    // and on short input
};

Regions find_regions(const Both<Body>& bodies);

// The method's own instructions in a portion, without cold ones.
std::vector<int> instructions_of(const Body& body, const Region& region, Side side);

// Percent of the method's samples.
double share_of(const Body& body, const Region& region, Side side);

}  // namespace jitgate
