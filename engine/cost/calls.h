// What each call of one method costs.
#pragma once

#include <map>

#include "engine/cost/summary.h"

namespace jitgate {

struct CallCost {
  Price price;  // of the call and of its callee's fixed part
  const MethodCost* callee = nullptr;
  std::optional<Work> known_loop;

  std::optional<float> latency_from(int slot, const Core& core) const;
};

// By instruction. Callees in rare and cold blocks are not looked up.
using CallCosts = std::map<int, CallCost>;

CallCosts price_calls(const Analysis& analysis, const FindCallee& find_callee);

}  // namespace jitgate
