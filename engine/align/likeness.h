#pragma once

#include <algorithm>

#include "engine/flow/analysis.h"

namespace jitgate {

// What a whole method does, blind to registers and vector width.
inline Profile method_profile(const Code& code) {
  Profile profile;
  for (const Instruction& instruction : code.instructions) {
    if (const uint32_t key = loose_key(code, instruction)) profile.push_back(key);
  }
  std::ranges::sort(profile);
  return profile;
}

}  // namespace jitgate
