// The time that measuring may take.
#pragma once

#include <algorithm>

#include "cli/io/conversation.h"

namespace jitgate {

class Budget {
 public:
  explicit Budget(double seconds) : seconds_(seconds), end_(seconds_from_now(seconds)) {}

  double seconds() const { return seconds_; }
  double seconds_left() const { return std::max(0.0, seconds_until(end_)); }
  bool is_spent() const { return Clock::now() >= end_; }

  // How long one setup, call or warm-up may take. A few that hang then leave time for the others.
  double patience_seconds() const {
    constexpr double parts = 6;
    constexpr double least = 5;
    return std::max(least, seconds_ / parts);
  }

  // For a step that starts now and gets this share of the patience.
  Clock::time_point deadline(double share = 1) const {
    return std::min(end_, seconds_from_now(share * patience_seconds()));
  }

 private:
  double seconds_;
  Clock::time_point end_;
};

}  // namespace jitgate
