#include "tests/cli/needs.h"

#include "cli/io/terminal.h"

namespace jitgate::test {
namespace {

bool skips_if(bool is_missing, Text tests, Text reason) {
  if (is_missing) fmt::print(stderr, "SKIPPED: the tests of {}, since {}.\n", tests, reason);
  return is_missing;
}

}  // namespace

bool lacks_dotnet() {
  static const bool lacks = environment_value("JITGATE_REQUIRE_DOTNET").empty() &&
                            (skips_if(find_program("dotnet").empty(), "record and compare", "dotnet is not on PATH") ||
                             skips_if(!contains(cpu_features(), "avx2"), "record and compare", "this CPU lacks AVX2"));
  return lacks;
}

}  // namespace jitgate::test
