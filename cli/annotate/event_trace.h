// Reads the trace that a .NET process writes of its runtime's events.
#pragma once

#include <functional>

#include "normalize/support/text.h"

namespace jitgate {

// Takes little-endian values from the front of some bytes. Past their end, all is zero or empty.
class FieldReader {
 public:
  explicit FieldReader(Text bytes) : rest_(bytes) {}

  uint64_t number(size_t bytes);
  uint64_t variable_number();
  Text bytes(size_t count);
  // Up to a zero, and still in UTF-16: most are never looked at.
  Text wide_text();

  Text rest() const { return rest_; }

 private:
  Text rest_;
};

std::string from_wide(Text wide);

// Added to the numbers of the runtime's private events, which are counted apart from its others.
constexpr uint16_t first_private_event = 0x8000;

struct RuntimeEvent {
  uint64_t id = 0;
  uint64_t thread = 0;
  Text payload;
};

// What to tell the user of a trace in a version of the format that cannot be read. Empty for any other.
std::string notice_of_unknown_version(Text trace);

// Each thread's events come in their order. The trace of a process that was killed is read as far as it goes.
void read_runtime_events(Text trace, const std::function<void(const RuntimeEvent&)>& take);

}  // namespace jitgate
