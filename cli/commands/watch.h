// `jitgate watch`: shows a method's code, and after each save what the edit did to it.
#pragma once

#include "cli/stages/watch_session.h"

namespace jitgate {

int run_watch(const WatchOptions& command);

}  // namespace jitgate
