// Samples the cases that were timed, each in a launch of its own.
#pragma once

#include "cli/annotate/watching.h"
#include "cli/measure/cases.h"
#include "engine/model/benchmark.h"

namespace jitgate {

class CaseSampler {
 public:
  CaseSampler(const std::vector<Suite>& suites, const RunSettings& settings, bool has_base, Parallel parallel,
              TemporaryFolder& scratch);

  // Gives the benchmark, which has a time, its profile or the reason why it has none.
  void sample(Benchmark& benchmark, const BenchCase& chosen, const Budget& budget);

  // Of all so far, with each benchmark as a scope.
  Both<Listing> take_listings() { return std::move(listings_); }

 private:
  const std::vector<Suite>& suites_;
  const RunSettings& settings_;
  bool has_base_;
  Parallel parallel_;
  TemporaryFolder& scratch_;
  std::deque<Both<SourceFiles>> sources_;  // for each suite
  Both<Listing> listings_;
};

}  // namespace jitgate
