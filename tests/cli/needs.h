// doctest cannot skip while it runs, so these are for its `skip` decorator. Each says once why it skips.
#pragma once

#include "tests/support.h"

namespace jitgate::test {

// Never with JITGATE_REQUIRE_DOTNET, which CI sets: the tests then fail instead.
bool lacks_dotnet();
bool cannot_sample();

}  // namespace jitgate::test
