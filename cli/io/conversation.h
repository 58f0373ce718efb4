// A child process that answers requests. Its standard input is a pipe in both directions, and what it prints is
// dropped.
#pragma once

#include <chrono>

#include "cli/io/process.h"

namespace jitgate {

using Clock = std::chrono::steady_clock;

inline Clock::time_point seconds_from_now(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}
inline double seconds_until(Clock::time_point moment) {
  return std::chrono::duration<double>(moment - Clock::now()).count();
}

class Conversation {
 public:
  explicit Conversation(const Command& command);
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  ~Conversation();

  // If the child has gone, the next `receive` says so.
  void send(Text line);

  // Nothing if the child has ended, has grown too large or lets the deadline pass. It is then gone, and `finish` says
  // why.
  std::optional<std::string> receive(Clock::time_point deadline);

  // Closes the pipe, and gives the child until the deadline to end by itself.
  Finished finish(Clock::time_point deadline);

  const ProcessTree& tree() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jitgate
