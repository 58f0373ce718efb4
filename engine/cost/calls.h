// What each call of one method costs.
#pragma once

#include <map>

#include "engine/cost/summary.h"

namespace jitgate {

struct CallCost {
  Price price;  // of the call and of its callee's fixed part
  const CalleeSummary* callee = nullptr;
  std::optional<Work> known_loop;
  bool includes_loops = false;  // one iteration of each

  std::optional<float> latency_from(int slot, const Core& core) const;
};

// Its instructions are all one expense, but for those that matter wherever they are.
Price as_seen_by_caller(const CalleeSummary& callee);

// Whether the instruction is a call whose callee is looked up. Those in rare and cold blocks are not.
bool is_followed(const Analysis& analysis, int instruction);

// By instruction.
using CallCosts = std::map<int, CallCost>;

CallCosts price_calls(const Analysis& analysis, const FindCallee& find_callee, Depth depth);

}  // namespace jitgate
