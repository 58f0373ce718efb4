// doctest cannot skip while it runs, so this is for its `skip` decorator. It says once why it skips.
#pragma once

#include "tests/support.h"

namespace jitgate::test {

// Never with JITGATE_REQUIRE_DOTNET, which CI sets: the tests then fail instead.
bool lacks_dotnet();

}  // namespace jitgate::test
