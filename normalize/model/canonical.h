// What the reader and the writer of canonical text agree on.
#pragma once

#include "normalize/support/text.h"

namespace jitgate {

constexpr Text canonical_header = "; jitgate listing ";
constexpr uint64_t canonical_version = 1;

}  // namespace jitgate
