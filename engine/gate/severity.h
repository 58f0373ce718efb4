// The one place that gives a severity, for `diff`, `show` and requirements alike.
#pragma once

#include "engine/gate/heat.h"
#include "engine/model/observation.h"

namespace jitgate {

// What the model and the other observations say of one observation.
struct Standing {
  Heat heat = Heat::plain;
  bool is_costly = false;     // the policy's threshold is reached, or it is a first allocation or lock of some weight
  bool could_matter = false;  // it would be felt if nothing hid it
  bool is_explained = false;  // another finding names the cause of the region's cost
  bool cheaper_overall = false;
  size_t doubts = 0;
};

Severity severity_of(const Observation& observation, const Standing& standing);

// With the policy's `[rules]` and `[[override]]`.
Severity severity_under(const Policy& policy, Text method, const Observation& observation, const Standing& standing);

}  // namespace jitgate
