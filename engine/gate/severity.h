// The one place that gives a severity: for estimates and measurements, in `diff`, `show` and requirements alike.
#pragma once

#include "engine/estimate/range.h"
#include "engine/model/heat.h"
#include "engine/model/policy.h"

namespace jitgate {

// Where a range, or the interval of a measurement, lies beside the threshold.
enum class Placement : uint8_t { below, spanning, above };

Placement place(const Range& range, double threshold);
Placement place(BenchmarkResult result);

struct Standing {
  Claim claim = Claim::cause;
  Direction direction = Direction::regression;
  Heat heat = Heat::plain;
  Placement placement = Placement::below;
};

Severity severity_of(const Standing& standing);

// With the policy's `[rules]` and `[[override]]`.
Severity severity_under(const Policy& policy, RuleId rule, Text method, const Standing& standing);

}  // namespace jitgate
