// A signal must leave no half-written file, temporary folder or child process behind.
#pragma once

#include <string>

namespace jitgate {

void install_signal_handlers();

// The file is removed if a signal ends the process before the ticket is returned.
int remove_on_signal(const std::string& path);
void keep_on_signal(int ticket);

// Lets the message name a mapped file that shrinks.
void name_mapping(const void* address, size_t size, const std::string& path);

// While one exists, a signal is only noted, so that destructors can clean up what a handler cannot.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();
};

bool signal_is_pending();
void throw_if_signalled();

// Ends the process with the signal that was noted, if there is one.
void obey_pending_signal();

}  // namespace jitgate
