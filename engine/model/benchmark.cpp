#include "engine/model/benchmark.h"

#include <algorithm>

#include "normalize/model/names.h"

namespace jitgate {

// A job's settings follow in brackets.
Text without_parameters(Text benchmark) { return before(before(benchmark, "("), " ["); }

bool matches_benchmark(const std::vector<std::string>& patterns, Text benchmark) {
  const std::string name = lower_case(benchmark);
  return std::ranges::any_of(patterns, [&](const std::string& given) {
    const std::string pattern = lower_case(given);
    const Text plain = without_parameters(name);
    for (size_t start = 0;; ++start) {
      if (matches_glob(pattern, Text(name).substr(start)) || matches_glob(pattern, plain.substr(start))) return true;
      if (start = plain.find('.', start); start == npos) return false;
    }
  });
}

}  // namespace jitgate
