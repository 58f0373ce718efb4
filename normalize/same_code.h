#pragma once

#include "normalize/code.h"

namespace jitgate {

// True only if two bodies are sure to have the same fingerprint. False says nothing. The buffers are scratch space.
bool plainly_same_code(const Origin& base_origin, const Method& base, const Origin& diff_origin, const Method& diff,
                       Code& left, Code& right);

}  // namespace jitgate
