// Nothing marks the end of a snippet or of a perf symbol, so one that was cut can look whole by itself.
#pragma once

#include "normalize/model/code.h"

namespace jitgate {

// Whether it is seen to be cut when it is held beside the other side's code.
bool is_cut_beside(const Method& method, const Code& code, const Code& other);

}  // namespace jitgate
