// The two forms of fingerprint that earlier releases printed, and that policies still hold.
#pragma once

#include <set>

#include "engine/gate/fingerprints.h"

namespace jitgate {

// Those that could have been printed for one change.
class EarlierFingerprints {
 public:
  // `callees` are the dotted names of the calls among the observation's marks.
  EarlierFingerprints(const Observation& observation, Text method, const Tally& tally,
                      const std::vector<std::string>& callees);

  bool cover(uint64_t stored) const;

  // Whether it is of this change, but says nothing of its size.
  bool lack_size(uint64_t stored) const { return without_size_.contains(stored); }

 private:
  void add_first_form(std::set<uint64_t>& forms, uint64_t start, uint64_t kind, RuleId rule) const;
  void add_of_pair(std::set<uint64_t>& forms, uint64_t kind, RuleId rule, int growth) const;
  void add_counts(const std::string& kind, RuleId rule, int least_growth);

  uint64_t second_form_;
  uint64_t method_;
  Direction direction_;
  int least_repeats_;
  bool has_one_size_;
  std::set<uint64_t> with_size_;
  std::set<uint64_t> without_size_;
};

}  // namespace jitgate
