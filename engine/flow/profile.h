// For telling how alike two pieces of code are.
#pragma once

#include "normalize/model/code.h"

namespace jitgate {

// A sorted multiset of keys.
using Profile = std::vector<uint32_t>;

// From 0 for nothing in common to 1 for the same.
double similarity(const Profile& a, const Profile& b);

// How much of the first is in the second as well, from 0 to 1.
double kept_share(const Profile& before, const Profile& after);

// An operation's class: blind to registers, width and conditions. 0 for what only moves values or control.
uint32_t loose_key(const Code& code, const Instruction& instruction);

}  // namespace jitgate
