// Reads what the sampler in cli/dotnet/sampler wrote.
#pragma once

#include <functional>

#include "cli/dotnet/sampler/record.h"
#include "normalize/support/text.h"

namespace jitgate {

// In the order in which they were taken. A record that is still being written is left out.
void read_samples(Text bytes, const std::function<void(const SampleRecord&)>& take);

// Those that the file has so far. A file that is missing has none.
size_t count_samples(const std::string& path);

// The samples from number `first` up to, and not including, number `end`.
struct SampleWindow {
  size_t first = 0;
  size_t end = 0;

  size_t size() const { return end - first; }
};

// Those that were taken that long after the first.
SampleWindow samples_after(const std::string& path, double seconds);

}  // namespace jitgate
