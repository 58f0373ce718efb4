#include "cli/io/threads.h"

#include <fmt/core.h>
#include <uv.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "cli/io/terminal.h"

namespace jitgate {
namespace {

void run_loop(size_t workers, size_t count, const Parallel::Task& task) {
  constexpr auto quiet_time = std::chrono::milliseconds(250);
  const size_t chunk = std::clamp<size_t>(count / (workers * 16), 1, 64);
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t failed_at = count;
  std::exception_ptr failure;
  auto last_shown = std::chrono::steady_clock::now();
  const auto work = [&](size_t worker) {
    for (size_t first = next.fetch_add(chunk); first < count; first = next.fetch_add(chunk)) {
      for (size_t index = first; index < std::min(count, first + chunk); ++index) {
        try {
          task(index, worker);
        } catch (...) {
          // The first failure by index is reported, so that the message does not depend on timing.
          const std::lock_guard lock(mutex);
          if (index < failed_at) std::tie(failed_at, failure) = std::pair(index, std::current_exception());
          next = count;
          return;
        }
      }
      if (worker != 0 || count < 100 || std::chrono::steady_clock::now() - last_shown < quiet_time) continue;
      last_shown = std::chrono::steady_clock::now();
      show_progress(fmt::format("{} of {}", first, count));
    }
  };
  {
    std::vector<std::jthread> threads;
    for (size_t worker = 1; worker < std::min(workers, count); ++worker) threads.emplace_back(work, worker);
    work(0);
  }
  show_progress("");
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

Parallel make_parallel(size_t jobs) {
  const size_t workers = jobs == 0 ? uv_available_parallelism() : jobs;
  return {workers, [workers](size_t count, const Parallel::Task& task) { run_loop(workers, count, task); }};
}

}  // namespace jitgate
