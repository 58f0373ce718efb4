#include "engine/gate/fingerprints.h"

#include <algorithm>
#include <bit>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

constexpr int size_bits = 16;
constexpr int level_bits = 8;
constexpr int identity_shift = size_bits + 2 * level_bits;
constexpr uint64_t size_mask = (uint64_t{1} << size_bits) - 1;
constexpr uint64_t level_mask = (uint64_t{1} << level_bits) - 1;

// The first four digits of a benchmark's fingerprint.
constexpr uint64_t measured_mark = 0xbe7c;
constexpr int measured_mark_shift = 48;

// One level is a tenth more cycles. A neighbouring level still matches, which leaves room for a rerun under another
// profile or a small edit, and none for another slowdown of the default size.
constexpr double level_step = 1.1;
constexpr int64_t level_tolerance = 1;

// std::log differs between systems in its last bit.
uint64_t level_of_cycles(double cycles) {
  uint64_t level = 0;
  for (double reached = 1; reached < cycles && level < level_mask; ++level) reached *= level_step;
  return level;
}

int64_t level_in(uint64_t fingerprint, Side side) {
  return static_cast<int64_t>(fingerprint >> (size_bits + (side == Side::base ? level_bits : 0)) & level_mask);
}

}  // namespace

// Exact below 2^15, and from there on a float with 10 bits of fraction.
uint64_t size_code(int64_t size) {
  constexpr int exact_bits = 15;
  constexpr int fraction_bits = 10;
  const auto value = static_cast<uint64_t>(std::max<int64_t>(size, 0));
  const int excess = static_cast<int>(std::bit_width(value)) - exact_bits;
  if (excess <= 0) return value;
  const uint64_t fraction = (value >> (excess + exact_bits - 1 - fraction_bits)) & ((1U << fraction_bits) - 1);
  return std::min(size_mask,
                  (uint64_t{1} << exact_bits) + (static_cast<uint64_t>(excess - 1) << fraction_bits) + fraction);
}

uint64_t cause_hash(uint64_t kind, RuleId rule, Direction direction) {
  return mix_hash(mix_hash(kind, hash_text(name_of(rule))), static_cast<uint64_t>(direction));
}

uint64_t cause_of(const Observation& observation) {
  return cause_hash(hash_text(observation.kind), observation.rule, observation.direction);
}

uint64_t identity_of(Text method) { return hash_text(portable_name(method)); }

uint64_t fingerprint_of(const Observation& observation, uint64_t method, const Tally& tally) {
  uint64_t identity = mix_hash(mix_hash(cause_of(observation), method), static_cast<uint64_t>(tally.starts_at));
  if (is_measured_fingerprint(identity)) identity = ~identity;
  return identity >> identity_shift << identity_shift | level_of_cycles(tally.cycles.base) << (size_bits + level_bits) |
         level_of_cycles(tally.cycles.diff) << size_bits | size_code(tally.size);
}

bool covers(uint64_t accepted, uint64_t other) {
  const auto rise = [&](Side side) { return level_in(other, side) - level_in(accepted, side); };
  return without_size(accepted) == without_size(other) && (accepted & size_mask) >= (other & size_mask) &&
         std::abs(rise(Side::base)) <= level_tolerance && rise(Side::diff) <= level_tolerance;
}

uint64_t measured_fingerprint(Text benchmark, Text kind, int64_t size) {
  const uint64_t identity = mix_hash(hash_text(benchmark), hash_text(kind)) >> (64 - measured_mark_shift);
  return measured_mark << measured_mark_shift | (identity & ~size_mask) | size_code(size);
}

bool is_measured_fingerprint(uint64_t fingerprint) { return fingerprint >> measured_mark_shift == measured_mark; }

bool covers_measured(uint64_t accepted, uint64_t other) {
  return without_size(accepted) == without_size(other) && accepted >= other;
}

uint64_t without_size(uint64_t fingerprint) {
  return fingerprint >> (is_measured_fingerprint(fingerprint) ? size_bits : identity_shift);
}

}  // namespace jitgate
