// When two sides are too incomplete for a verdict.
#pragma once

#include "engine/coverage/coverage.h"

namespace jitgate {

// A reason for exit status 2 that --allow-partial overrides.
struct Distrust {
  std::string path;
  std::string fault;
  Text advice = "record or copy the listing again";
  bool is_absence = false;  // the run may just not have reached the code

  std::string as_error() const;
  std::string as_notice() const;
};

Distrust distrust_of(const Gap& empty_file);

// Of a compared pair. It may have to analyse the method.
using HeatOfPair = std::function<Heat(const PairResult& pair)>;

std::vector<Distrust> find_distrust(const Comparison& comparison, const Omissions& omissions, const Options& options,
                                    const HeatOfPair& heat_of_pair);

}  // namespace jitgate
