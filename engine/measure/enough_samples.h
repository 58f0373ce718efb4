// When a benchmark has been sampled for long enough.
#pragma once

#include <cstddef>

namespace jitgate {

// With fewer, a share is not known to within ten points.
constexpr size_t least_samples = 100;

// `samples` are those of the side that has got the fewest in these seconds.
bool needs_more_samples(size_t samples, double seconds);

}  // namespace jitgate
