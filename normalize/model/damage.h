// Why a method cannot be trusted. Each completes "cannot compare it:".
#pragma once

#include "normalize/support/text.h"

namespace jitgate::damage {

constexpr Text cut_short = "its listing is cut short";
constexpr Text cut_in_header = "the file ends in its header";
constexpr Text stops_early = "BenchmarkDotNet's listing of it stops before its end";
constexpr Text interleaved = "two JIT threads wrote their listings into each other";
constexpr Text torn = "other output was written into the middle of its listing";
constexpr Text no_code = "its listing has no instructions";
constexpr Text too_long = "it is longer than the limit of 1,000,000 instructions or 64 MiB a method";
constexpr Text is_a_diff = "its listing is a unified diff; give that file as the only argument";

// Of a recorded assembly. The last is followed by the runtime's message.
constexpr Text not_instantiated = "it is generic, and no type arguments were found that meet its constraints";
constexpr Text not_listed = "the JIT did not list it";
constexpr Text not_compiled = "the JIT could not compile it: ";

constexpr bool is_lack_of_code(Text damage) {
  return damage == not_instantiated || damage == not_listed || damage.starts_with(not_compiled);
}

}  // namespace jitgate::damage
