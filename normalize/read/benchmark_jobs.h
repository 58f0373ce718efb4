// BenchmarkDotNet lists a benchmark once for each job and each value of its parameters. Each listing is a case, whose
// heading names the runtime and, in newer versions, the job.
#pragma once

#include <string>
#include <vector>

#include "normalize/support/text.h"

namespace jitgate {

// Counted from 1, as the user gave them; 0 for none.
struct JobChoice {
  size_t base = 0;
  size_t diff = 0;
};

// The cases to compare, as indexes into `headings`: the base's, then the diff's. Fails if they cannot be told.
std::vector<std::pair<size_t, size_t>> pair_cases(const std::vector<Text>& headings, JobChoice choice, Text path);

// `--disasmDiff` compares every case with every later one. Returns one unified diff of the cases that belong together,
// or nothing if the text is no such report.
std::optional<std::string> diff_of_chosen_jobs(Text report, JobChoice choice, Text path);

}  // namespace jitgate
