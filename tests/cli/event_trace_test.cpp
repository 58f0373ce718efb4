#include "cli/annotate/event_trace.h"

#include <algorithm>

#include "tests/support.h"

namespace jitgate::test {
namespace {

TEST_CASE("a trace in another version of the format is reported, and one that was cut is not") {
  const auto trace_for_readers_from = [](char version) {
    std::string trace("Nettrace\x14\0\0\0!FastSerialization.1\x05\x05\x01V\0\0\0V\0\0\0\x05\0\0\0Trace", 52);
    std::ranges::replace(trace, 'V', version);
    return trace;
  };
  const std::string known = trace_for_readers_from(4);
  for (size_t kept = 0; kept <= known.size(); ++kept) CHECK(notice_of_unknown_version(known.substr(0, kept)).empty());
  CHECK_HAS(notice_of_unknown_version(trace_for_readers_from(5)), "no source lines");
  // From version 6, a zero and the two parts of the version follow the first word.
  CHECK_HAS(notice_of_unknown_version(Text("Nettrace\0\0\0\0\x06\0\0\0\0\0\0\0", 20)), "no source lines");
}

}  // namespace
}  // namespace jitgate::test
