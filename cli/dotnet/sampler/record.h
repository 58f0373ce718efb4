// What the sampler writes from inside a .NET process, and cli/sample reads.
//
// FILE has one record for each sample: a SampleHeader, its stack words, then its return addresses.
// FILE.modules has a line for each file of code in the process: its first address, its end and its path.
#pragma once

#include <cstdint>

namespace jitgate {

struct SampleHeader {
  uint64_t nanoseconds;  // on a steady clock
  uint64_t instruction;  // its address
  // From the top of the stack. Some of them are return addresses that no frame pointer leads to.
  uint32_t stack_words;
  // By the chain of frame pointers, the nearest caller first.
  uint32_t return_addresses;
};

constexpr uint32_t most_addresses_in_sample = 96;

struct SampleRecord {
  SampleHeader header;
  uint64_t addresses[most_addresses_in_sample];

  uint32_t bytes() const {
    return static_cast<uint32_t>(sizeof header + sizeof(uint64_t) * (header.stack_words + header.return_addresses));
  }
};

}  // namespace jitgate
