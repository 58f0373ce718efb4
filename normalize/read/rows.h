// What people and debuggers put around an instruction: remarks, elisions, addresses and code bytes.
#pragma once

#include "normalize/model/listing.h"

namespace jitgate {

// `add eax, 1  <-- this is new`
Text without_remark(Text line);

// `...`, `; ...`, `[...]` or `... 40 lines ...`
bool is_elision(Text line);

// `G_M000_IG02`, `M00_L01`, `L001a` or `IG07`
bool looks_like_label(Text text);

// The offset in SharpLab's `L001a:`, or in LINQPad's `L001a`.
std::optional<uint64_t> offset_in_label(Text token);

// Whether a line has operands with a register, and is neither prose nor source code.
bool looks_like_code(Text line, Arch arch);

// `00007FF9A1C01203` or 00007ff9`a1c01203, with or without a colon.
std::optional<uint64_t> address_in(Text token);

// Code bytes can look like an address, but do not rise by the length of an instruction from row to row.
bool has_address_column(Text lines);

// What follows the address of a row, as the JIT would print it: without code bytes, and with a jump's target as an
// address and a call's as a name.
std::string plain_instruction(Text row, Arch arch);

}  // namespace jitgate
