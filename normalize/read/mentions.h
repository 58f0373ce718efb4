// Finds which methods a body may call without decoding it.
#pragma once

#include <vector>

#include "normalize/support/text.h"

namespace jitgate {

// The same for a method's own name and for a mention of it. Overloads share one.
uint64_t mention_key(Text name);

// Appends a key for each line that names a method.
void find_mentions(Text body, std::vector<uint64_t>& keys);

}  // namespace jitgate
