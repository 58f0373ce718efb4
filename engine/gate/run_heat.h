// What its callers make of each method's heat, for a whole run.
#pragma once

#include "engine/gate/heat.h"
#include "normalize/support/parallel.h"

namespace jitgate {

// The most that the ways to a method are for, in rising order.
enum class Occasion : uint8_t { set_up, construction, ordinary };

struct CallerHeat {
  uint64_t key = 0;
  std::optional<float> calling_cycles;  // if it is reached from hot code
  Occasion occasion = Occasion::ordinary;
  bool is_named = false;
};

class RunHeat {
 public:
  RunHeat() = default;
  RunHeat(const Listing& run, const Policy& policy, const Parallel& parallel);

  // The method need not be in the run: its callers are enough.
  MethodHeat with_callers(const Body& body, MethodHeat own) const;

 private:
  std::vector<CallerHeat> by_key_;  // of those that their callers make hotter or colder
};

}  // namespace jitgate
