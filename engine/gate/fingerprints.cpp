#include "engine/gate/fingerprints.h"

#include <algorithm>
#include <bit>
#include <set>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

constexpr int size_bits = 16;
constexpr uint64_t size_mask = (uint64_t{1} << size_bits) - 1;

// The first four digits of a benchmark's fingerprint.
constexpr uint64_t measured_mark = 0xbe7c;
constexpr int measured_mark_shift = 48;

// Rises with the size: exact below 2^15, and from there on a float with 10 bits of fraction.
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

// jitgate 0.1 hashed everything into one number, the wording of where a count grew included. Such a fingerprint is
// recognised by making every one that it could have printed for this change.
class EarlierFingerprints {
 public:
  EarlierFingerprints(const Observation& observation, uint64_t method, const Tally& tally,
                      const std::vector<std::string>& callees)
      : method_(method), direction_(observation.direction), least_repeats_(tally.places - 1) {
    const RuleId rule = observation.rule;
    add(0, hash_text(observation.kind), rule);
    add(0, 0, rule);
    add_of_pair(hash_text(observation.kind), rule, 0);
    if (observation.claim == Claim::residue) add_of_pair(hash_text("length"), RuleId::loop_shape, 0);
    const Both<Evidence>& evidence = observation.evidence;
    // It counted along other paths, so its growth may be a little less, or much more.
    const int growth = evidence.diff.count < 0 ? 1 : std::max(1, (evidence.diff.count - evidence.base.count + 1) / 2);
    for (const Text where :
         {" on every turn", " on its usual path", " on some turns", " outside the loops it had", ""}) {
      add_counts(std::string(where), rule, growth);
      for (const std::string& callee : callees) {
        add_counts(std::string(where) + callee, rule, growth);
        add_counts(std::string(where) + callee, RuleId::call, 1);
      }
    }
  }

  bool has(uint64_t fingerprint) const { return fingerprints_.contains(fingerprint); }

 private:
  static constexpr int most_extra_repeats = 4;
  static constexpr int most_extra_growth = 16;

  void add(uint64_t start, uint64_t kind, RuleId rule) {
    fingerprints_.insert(mix_hash(mix_hash(start, cause_hash(kind, rule, direction_)), method_));
  }

  void add_of_pair(uint64_t kind, RuleId rule, int growth) {
    for (int repeats = least_repeats_; repeats <= least_repeats_ + most_extra_repeats; ++repeats)
      add(mix_hash(mix_hash(kind, static_cast<uint64_t>(repeats)), static_cast<uint64_t>(growth)), kind, rule);
  }

  void add_counts(const std::string& kind, RuleId rule, int least_growth) {
    if (rule == RuleId::stack_traffic) return add_of_pair(hash_text(kind), rule, 0);
    for (int growth = least_growth; growth <= 2 * least_growth + most_extra_growth; ++growth)
      add_of_pair(hash_text(kind), rule, growth);
  }

  uint64_t method_;
  Direction direction_;
  int least_repeats_;
  std::set<uint64_t> fingerprints_;
};

}  // namespace

uint64_t identity_of(Text method) { return hash_text(portable_name(method)); }

uint64_t cause_of(const Observation& observation) {
  return cause_hash(hash_text(observation.kind), observation.rule, observation.direction);
}

uint64_t fingerprint_of(const Observation& observation, uint64_t method, const Tally& tally) {
  return (mix_hash(cause_of(observation), method) & ~size_mask) | size_code(tally.size);
}

uint64_t measured_fingerprint(Text benchmark, Text kind, int64_t size) {
  const uint64_t identity = mix_hash(hash_text(benchmark), hash_text(kind)) >> (64 - measured_mark_shift);
  return measured_mark << measured_mark_shift | (identity & ~size_mask) | size_code(size);
}

bool is_measured_fingerprint(uint64_t fingerprint) { return fingerprint >> measured_mark_shift == measured_mark; }

uint64_t without_size(uint64_t fingerprint) { return fingerprint >> size_bits; }

bool covers(uint64_t fingerprint, uint64_t other) {
  return without_size(fingerprint) == without_size(other) && fingerprint >= other;
}

const Acceptance* find_acceptance(const Policy& policy, const Observation& observation, Text method, const Tally& tally,
                                  const std::vector<std::string>& callees) {
  if (policy.accepted.empty() || observation.direction == Direction::improvement) return nullptr;
  const uint64_t own = fingerprint_of(observation, identity_of(method), tally);
  const EarlierFingerprints earlier(observation, hash_text(portable_name(method, Places::kept)), tally, callees);
  const auto found = std::ranges::find_if(policy.accepted, [&](const Acceptance& acceptance) {
    const uint64_t stored = acceptance.fingerprint;
    return covers(stored, own) || earlier.has(stored);
  });
  return found == policy.accepted.end() ? nullptr : &*found;
}

}  // namespace jitgate
