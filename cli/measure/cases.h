// The benchmark cases of the built suites, each with the commands that run it.
#pragma once

#include "cli/measure/bench_process.h"
#include "cli/measure/budget.h"
#include "cli/measure/suites.h"
#include "cli/record/levels.h"

namespace jitgate {

struct RunSettings {
  Both<Variant> variants;
  std::vector<Level> levels;  // that this CPU can run
  size_t memory_megabytes = 0;
};

// One combination of a benchmark, its parameters, a job and a level.
struct BenchCase {
  size_t suite = 0;
  std::string name;
  std::string scope;
  CaseAddress address;
  std::string problem;                            // why it cannot be run; completes "It"
  std::shared_ptr<const Both<Command>> commands;  // shared by the cases of one suite, job and level
};

// In the order of the suites, their classes and their methods. Fails if there is none.
std::vector<BenchCase> find_cases(const std::vector<Suite>& suites, const RunSettings& settings, const Budget& budget,
                                  TemporaryFolder& scratch);

}  // namespace jitgate
