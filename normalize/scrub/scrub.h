// The one scrubber: it takes out of decoded code whatever differs between two runs of the same program.
#pragma once

#include <set>

#include "normalize/model/code.h"

namespace jitgate {

void scrub(Code& code);

// The steps, in the order in which `scrub` takes them.
void join_parts(Code& code);
void remove_padding(Code& code);
void scrub_cookie(Code& code);
void scrub_addresses(Code& code);
void scrub_symbols(Code& code);

// Masks the constants in which two compilations of one method differ, such as a folded random seed.
void mask_varying(Code& code, const Code& again);

// Masks these values, wherever an instruction holds one.
void mask_constants(Code& code, const std::set<int64_t>& values);

}  // namespace jitgate
