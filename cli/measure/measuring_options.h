// What to time and for how long, as the command line and the policy give it.
#pragma once

#include "cli/io/system.h"
#include "engine/model/policy.h"

namespace jitgate {

struct MeasuringOptions {
  std::optional<bool> is_wanted;
  Strings projects;
  Strings filter;
  double budget_seconds = 0;  // 0 for the policy's
  Shard shard;
};

// The options, with what they leave open taken from [measure] in the policy.
MeasuringOptions with_policy_defaults(MeasuringOptions settings, const Policy& policy);

// Of `2/4`. Fails for anything else.
Shard shard_named(Text text);

}  // namespace jitgate
