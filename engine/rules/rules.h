// What changed. Each rule is a function that adds Observations, and none of them gives a severity.
#pragma once

#include "engine/align/regions.h"
#include "engine/model/observation.h"
#include "engine/model/policy.h"

namespace jitgate {

struct Context {
  const Both<Body>& sides;
  const Regions& regions;  // without a list if the code is the same, or a side is not optimised
  const Thresholds& thresholds;
  std::function<const Method*(Text callee)>
      own_callee;  // null unless the diff has it among the methods that are judged
};

// One region of a Context.
struct Scene {
  const Context& context;
  size_t index;
  Both<std::vector<int>> instructions;

  const Region& region() const { return context.regions.list[index]; }
  const Body& body(Side side) const { return context.sides[side]; }
  const Portion& portion(Side side) const { return region().sides[side]; }
  const Work& work(Side side, const Portion::Counted& counted) const { return body(side).cost.works[counted.work]; }
  const Work* lead(Side side) const { return portion(side).lead_in(body(side)); }
};

Observations observe(const Context& context);

// Rules of a region, in the order in which they claim its change in cycles.
void check_vector_width(const Scene& scene, Observations& observations);
void check_loop_shape(const Scene& scene, Observations& observations);
void check_counts(const Scene& scene, Observations& observations);
// Takes what the others saw in this region.
void check_residue(const Scene& scene, std::span<const Observation> named, Observations& residues);

// Rules of a method.
void check_tier(const Context& context, Observations& observations);
void check_hot_spot_shift(const Context& context, Observations& observations);
void check_remarks(const Context& context, Observations& observations);

// Whether that side has class-library code for another architecture that the other side lacks.
bool has_more_foreign_code(const Method& method, const Method& other);

// Whether two shares differ by more than the floor and three standard errors.
bool is_significant_shift(double base_share, double base_count, double diff_share, double diff_count, double floor);

}  // namespace jitgate
