#include "cli/io/folder_watcher.h"

#include <uv.h>

#include <map>

#include "cli/io/signals.h"
#include "normalize/support/error.h"

namespace jitgate {

struct FolderWatcher::State {
  struct Watch {
    uv_fs_event_t handle{};
    fs::path folder;
  };

  uv_loop_t loop{};
  uv_timer_t timer{};
  std::map<fs::path, Watch> watches;
  std::set<fs::path> changed;
  size_t events = 0;

  static void on_event(uv_fs_event_t* handle, const char* name, int /*kinds*/, int /*status*/) {
    State& state = *static_cast<State*>(handle->loop->data);
    state.changed.insert(static_cast<Watch*>(handle->data)->folder / (name == nullptr ? "" : name));
    ++state.events;
    uv_stop(handle->loop);
  }

  // False if the time passes without an event.
  bool wait_for_event(uint64_t milliseconds) {
    const size_t before = events;
    uv_update_time(&loop);
    uv_timer_start(&timer, [](uv_timer_t* expired) { uv_stop(expired->loop); }, milliseconds, 0);
    uv_run(&loop, UV_RUN_DEFAULT);
    throw_if_signalled();
    return events > before;
  }
};

FolderWatcher::FolderWatcher() : state_(std::make_unique<State>()) {
  if (const int error = uv_loop_init(&state_->loop); error < 0) fail("cannot watch files: {}", uv_strerror(error));
  state_->loop.data = state_.get();
  uv_timer_init(&state_->loop, &state_->timer);
}

FolderWatcher::~FolderWatcher() {
  uv_walk(&state_->loop, [](uv_handle_t* handle, void* /*context*/) { uv_close(handle, nullptr); }, nullptr);
  uv_run(&state_->loop, UV_RUN_DEFAULT);
  uv_loop_close(&state_->loop);
}

void FolderWatcher::add(const fs::path& folder) {
  const auto [entry, is_new] = state_->watches.try_emplace(folder);
  State::Watch& watch = entry->second;
  if (is_new) uv_fs_event_init(&state_->loop, &watch.handle);
  watch.folder = folder;
  watch.handle.data = &watch;
  uv_fs_event_stop(&watch.handle);
  const int error = uv_fs_event_start(&watch.handle, State::on_event, folder.string().c_str(), 0);
  if (error < 0 && error != UV_ENOENT)
    fail("{}: cannot watch it: {}; name fewer projects with --project", folder.string(), uv_strerror(error));
}

std::set<fs::path> FolderWatcher::wait() {
  constexpr uint64_t milliseconds_between_signal_checks = 100;
  // An editor saves in several steps, and a checkout in many. A log that is always being written must not hold it up.
  constexpr uint64_t quiet_milliseconds = 25;
  constexpr uint64_t most_nanoseconds = 500'000'000;
  while (state_->changed.empty()) state_->wait_for_event(milliseconds_between_signal_checks);
  const uint64_t start = uv_hrtime();
  while (state_->wait_for_event(quiet_milliseconds) && uv_hrtime() - start < most_nanoseconds) {
  }
  return std::exchange(state_->changed, {});
}

}  // namespace jitgate
