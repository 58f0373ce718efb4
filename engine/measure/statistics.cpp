#include "engine/measure/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace jitgate {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

double margin_of(std::span<const double> values, double least_deviation) {
  // For 1 to 9 degrees of freedom. Beyond that, the last is a little too wide.
  constexpr std::array student_t = {6.314, 2.920, 2.353, 2.132, 2.015, 1.943, 1.895, 1.860, 1.833};
  const double mean = mean_of(values);
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = std::max(std::sqrt(squares / (count - 1)), least_deviation);
  return student_t[std::min(values.size() - 1, student_t.size()) - 1] * deviation / std::sqrt(count);
}

}  // namespace jitgate
