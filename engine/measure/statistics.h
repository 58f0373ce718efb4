// The little statistics that a measurement needs.
#pragma once

#include <span>
#include <vector>

namespace jitgate {

double mean_of(std::span<const double> values);
double median_of(std::vector<double> values);

// How far the true mean may lie to one side of the values' mean, with 95% confidence by Student's t. Takes two values
// or more, whose deviation counts as at least `least_deviation`.
double margin_of(std::span<const double> values, double least_deviation);

}  // namespace jitgate
