// Sixteen bytes at a time, for the scans that touch all of a large input. GCC and Clang map these to any CPU's vectors.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace jitgate {

using ByteLanes = signed char __attribute__((vector_size(16)));

inline ByteLanes load_lanes(const char* bytes) {
  ByteLanes lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

inline bool any_lane(ByteLanes lanes) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(lanes);
  return (halves[0] | halves[1]) != 0;
}

}  // namespace jitgate
