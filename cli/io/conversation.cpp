#include "cli/io/conversation.h"

#include "cli/io/child.h"

namespace jitgate {

struct Conversation::State {
  DeferredSignals until_child_is_gone;
  OpenFile errors = file_for_output();
  std::array<char, 1 << 16> buffer{};
  std::string received;
  size_t taken = 0;
  Finished finished;
  Clock::time_point next_memory_check;
  uv_pipe_t pipe{};
  Child child;

  uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&pipe); }

  static void offer_buffer(uv_handle_t* handle, size_t /*suggested*/, uv_buf_t* room) {
    auto& buffer = static_cast<State*>(handle->data)->buffer;
    *room = uv_buf_init(buffer.data(), static_cast<unsigned>(buffer.size()));
  }

  static void on_read(uv_stream_t* stream, ssize_t count, const uv_buf_t* room) {
    if (count < 0) uv_read_stop(stream);
    if (count <= 0) return;
    static_cast<State*>(stream->data)->received.append(room->base, static_cast<size_t>(count));
    uv_stop(stream->loop);
  }

  void wait_within_limits(Clock::time_point deadline) {
    // Asking costs about as much as a short slice of a benchmark.
    constexpr double seconds_between_memory_checks = 0.1;
    child.wait_briefly();
    throw_if_signalled();
    if (child.status()) return;
    if (Clock::now() > next_memory_check) {
      next_memory_check = seconds_from_now(seconds_between_memory_checks);
      finished.grew_too_large = finished.grew_too_large || child.is_too_large();
    }
    // An answer that came in time counts, however late it is read.
    finished.timed_out = finished.timed_out || (Clock::now() > deadline && received.find('\n', taken) == npos);
    if (finished.timed_out || finished.grew_too_large) child.tree().kill();
  }
};

Conversation::Conversation(const Command& command) : state_(std::make_unique<State>()) {
  throw_if_signalled();
  State& state = *state_;
  uv_pipe_init(state.child.loop(), &state.pipe, 0);
  state.pipe.data = &state;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): libuv's flags are meant to be combined
  const auto both_ways = static_cast<uv_stdio_flags>(UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE);
  state.child.start(
      command,
      {{{.flags = both_ways, .data = {.stream = state.stream()}}, {.flags = UV_IGNORE}, stream_to(state.errors)}});
  uv_read_start(state.stream(), State::offer_buffer, State::on_read);
}

Conversation::~Conversation() = default;

void Conversation::send(Text line) {
  struct Writing {
    uv_write_t request{};
    std::string text;
  };
  auto writing = std::make_unique<Writing>(Writing{.text = std::string(line) + '\n'});
  writing->request.data = writing.get();
  const uv_buf_t bytes = uv_buf_init(writing->text.data(), static_cast<unsigned>(writing->text.size()));
  const auto on_written = [](uv_write_t* request, int /*status*/) { delete static_cast<Writing*>(request->data); };
  if (uv_write(&writing->request, state_->stream(), &bytes, 1, on_written) == 0) std::ignore = writing.release();
}

std::optional<std::string> Conversation::receive(Clock::time_point deadline) {
  State& state = *state_;
  size_t end = npos;
  while ((end = state.received.find('\n', state.taken)) == npos && !state.child.status())
    state.wait_within_limits(deadline);
  if (end == npos) return std::nullopt;
  std::string line = state.received.substr(state.taken, end - state.taken);
  state.taken = end + 1;
  if (state.taken == state.received.size()) std::tie(state.received, state.taken) = std::pair("", 0);
  return line;
}

Finished Conversation::finish(Clock::time_point deadline) {
  State& state = *state_;
  auto* const pipe = reinterpret_cast<uv_handle_t*>(&state.pipe);
  if (uv_is_closing(pipe) == 0) uv_close(pipe, nullptr);
  state.taken = state.received.size();
  while (!state.child.status()) state.wait_within_limits(deadline);
  state.finished.status = state.child.status().value_or(0);
  state.finished.errors = written_to(state.errors);
  return state.finished;
}

const ProcessTree& Conversation::tree() const { return state_->child.tree(); }

}  // namespace jitgate
