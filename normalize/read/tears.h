// The JIT's output is flushed in blocks, so the program's own lines can land at any byte of a listing:
//
//            re  Warm up finished             add      eax, dword pWarm up finished
//     t                                tr [rdi]
//
// A line between two of the listing's is harmless. A tear shows in the half before it, or in the half after.
#pragma once

#include "normalize/model/code.h"

namespace jitgate {

// Whether the last instruction has a capitalised word where the JIT prints none.
bool has_words_in_it(const Code& code);

// Whether the last instruction is no longer one. Only worth asking where the next line is not in the listing's column.
bool ends_in_torn_instruction(const Code& code);

// Whether a line that is no instruction is the second half of one.
bool is_rest_of_instruction(Text line);

}  // namespace jitgate
