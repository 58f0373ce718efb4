// Which findings a report for people shows, and which of them it shows as one.
#pragma once

#include "engine/model/outcome.h"

namespace jitgate {

// What --improvements and --rule ask for. It never changes the verdict.
struct FindingFilter {
  bool only_improvements = false;
  std::vector<std::string> rules;
  bool with_sampled_code = false;  // the findings that a benchmark's own stands for

  bool is_set() const { return only_improvements || !rules.empty(); }
  bool admits(const Finding& finding) const;
};

// One finding, or several of one cause. Reports for people count these.
struct Entry {
  const Finding* first = nullptr;
  std::vector<const Finding*> others;
};

// In the findings' order. The instantiations of a generic are one entry, and so are many methods that name one culprit,
// and the benchmarks that have one cause.
std::vector<Entry> group_findings(const Outcome& outcome, Severity least, const FindingFilter& filter = {});

std::vector<Entry> measured_gains(const Outcome& outcome);

// A warning of the rule `coverage` has told of the others.
std::vector<Skipped> skipped_without_warning(const Outcome& outcome);

// Whether it is estimated to save enough time to be held up.
bool is_telling_gain(const Finding& finding);

// Those with the largest estimated gain, one for each method and each cause.
std::vector<const Finding*> best_improvements(const Outcome& outcome, size_t most);

// Those, and then the other methods that got better.
std::vector<const Finding*> gains_in_code(const Outcome& outcome, size_t most);

}  // namespace jitgate
