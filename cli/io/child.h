// A running child process, for process.cpp and conversation.cpp.
#pragma once

#include "cli/io/open_file.h"
#include "cli/io/process.h"

namespace jitgate {

// NAME=VALUE for each of this process's variables, with those that are wanted on top.
std::vector<std::string> merged_environment(const Environment& wanted);

// A file, since a pipe stays open for as long as anything that the child left running, such as a compiler server.
OpenFile file_for_output();
std::string written_to(const OpenFile& file);

// Each has a loop of its own, so that any thread can run one. It is killed, with all that it started, with its owner.
class Child {
 public:
  using Streams = std::array<uv_stdio_container_t, 3>;

  Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // A handle on this loop is closed with the Child, and so has to outlive it.
  uv_loop_t* loop() { return &loop_; }

  void start(const Command& command, Streams streams);

  // Until it ends, until something stops the loop, or for a tenth of a second.
  void wait_briefly();

  const ProcessTree& tree() const { return *tree_; }
  std::optional<int> status() const { return status_; }

  // Whether it holds more memory than its command allows.
  bool is_too_large() const;

 private:
  static void on_exit(uv_process_t* process, int64_t status, int signal);

  uv_loop_t loop_{};
  uv_timer_t timer_{};
  uv_process_t process_{};
  size_t most_megabytes_ = 0;
  std::unique_ptr<ProcessTree> tree_;
  std::optional<int> status_;
};

inline uv_stdio_container_t stream_to(const OpenFile& file) {
  return {.flags = UV_INHERIT_FD, .data = {.fd = file.number()}};
}

}  // namespace jitgate
