#pragma once

#include <cstddef>
#include <functional>

namespace jitgate {

// The only way that the libraries use threads: the caller passes one in. `worker` is below `workers`, and no two
// tasks run at once with the same one, so it can index reused buffers.
struct Parallel {
  using Task = std::function<void(size_t index, size_t worker)>;

  size_t workers = 1;
  std::function<void(size_t count, const Task&)> parallel_for = [](size_t count, const Task& task) {
    for (size_t index = 0; index < count; ++index) task(index, 0);
  };
};

}  // namespace jitgate
