// Finds the first bad one in a row of commits, some of which cannot be judged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace jitgate {

enum class CommitState : uint8_t { good, bad, skipped };

// All between them were skipped.
struct Bisected {
  size_t last_good = 0;
  size_t first_bad = 0;
};

// The first of `count` is good and the last bad. Each other is judged at most once; `left` are those still in question.
Bisected bisect(size_t count, const std::function<CommitState(size_t index, size_t left)>& judge);

}  // namespace jitgate
