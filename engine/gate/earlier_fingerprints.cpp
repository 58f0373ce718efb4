// The first form hashed everything into one number, the wording of where a count grew included, so it is recognised by
// making every one that could have been printed. The second has 48 bits for the kind of change and the method, and 16
// for the size.
#include "engine/gate/earlier_fingerprints.h"

#include <algorithm>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

constexpr int second_form_size_bits = 16;
constexpr int most_extra_repeats = 4;
constexpr int most_extra_growth = 16;
// In steps of a tenth. Where the size is an estimated ratio, the model that printed it had other figures.
constexpr int64_t drift_of_estimates = 2;

}  // namespace

EarlierFingerprints::EarlierFingerprints(const Observation& observation, Text method, const Tally& tally,
                                         const std::vector<std::string>& callees)
    : second_form_(mix_hash(cause_of(observation), identity_of(method)) >> second_form_size_bits
                                                                               << second_form_size_bits |
                   size_code(tally.size - (observation.claim == Claim::residue ? drift_of_estimates : 0))),
      method_(hash_text(portable_name(method, Places::kept))),
      direction_(observation.direction),
      least_repeats_(tally.places - 1),
      // The kind of a narrowing names both widths.
      has_one_size_(observation.size <= 1 || observation.rule == RuleId::vector_width) {
  const RuleId rule = observation.rule;
  add_first_form(without_size_, 0, hash_text(observation.kind), rule);
  add_first_form(without_size_, 0, 0, rule);
  add_of_pair(without_size_, hash_text(observation.kind), rule, 0);
  if (observation.claim == Claim::residue) add_of_pair(without_size_, hash_text("length"), RuleId::loop_shape, 0);
  const Both<Evidence>& evidence = observation.evidence;
  // It counted along other paths, so its growth may be a little less, or much more.
  const int growth = evidence.diff.count < 0 ? 1 : std::max(1, (evidence.diff.count - evidence.base.count + 1) / 2);
  for (const Text where : {" on every turn", " on its usual path", " on some turns", " outside the loops it had", ""}) {
    add_counts(std::string(where), rule, growth);
    for (const std::string& callee : callees) {
      add_counts(std::string(where) + callee, rule, growth);
      add_counts(std::string(where) + callee, RuleId::call, 1);
    }
  }
}

bool EarlierFingerprints::cover(uint64_t stored) const {
  const bool is_second_form = stored >> second_form_size_bits == second_form_ >> second_form_size_bits;
  return (is_second_form && stored >= second_form_) || with_size_.contains(stored) ||
         (has_one_size_ && lack_size(stored));
}

void EarlierFingerprints::add_first_form(std::set<uint64_t>& forms, uint64_t start, uint64_t kind, RuleId rule) const {
  forms.insert(mix_hash(mix_hash(start, cause_hash(kind, rule, direction_)), method_));
}

void EarlierFingerprints::add_of_pair(std::set<uint64_t>& forms, uint64_t kind, RuleId rule, int growth) const {
  for (int repeats = least_repeats_; repeats <= least_repeats_ + most_extra_repeats; ++repeats)
    add_first_form(forms, mix_hash(mix_hash(kind, static_cast<uint64_t>(repeats)), static_cast<uint64_t>(growth)), kind,
                   rule);
}

void EarlierFingerprints::add_counts(const std::string& kind, RuleId rule, int least_growth) {
  if (rule == RuleId::stack_traffic) return add_of_pair(without_size_, hash_text(kind), rule, 0);
  for (int growth = least_growth; growth <= 2 * least_growth + most_extra_growth; ++growth)
    add_of_pair(with_size_, hash_text(kind), rule, growth);
}

}  // namespace jitgate
