#include "engine/measure/enough_samples.h"

namespace jitgate {

bool needs_more_samples(size_t samples, double seconds) {
  // With this many, a share is within 2 points, 19 times in 20.
  constexpr size_t wanted_samples = 2500;
  constexpr double usual_seconds = 3;
  if (seconds < usual_seconds) return samples < wanted_samples;

  // Samples come with CPU time, which a busy machine gives slowly. A benchmark that waits is not waited for.
  constexpr double most_seconds = 15;
  const bool will_have_enough = static_cast<double>(samples) * most_seconds / seconds >= least_samples;
  // Some are dropped later, such as those of an iteration's setup.
  return seconds < most_seconds && will_have_enough && samples < 2 * least_samples;
}

}  // namespace jitgate
