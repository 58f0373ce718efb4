// What the parts of the reader for `perf annotate` share.
#pragma once

#include "normalize/read/builder.h"

namespace jitgate::perf {

// Sets the name, tier and role from a symbol such as `int32 [app] Demo::Sum()[OptimizedTier1]`.
void name_method(Text symbol, Method& method);

// The length of the symbol's own name at the start of `text`, whole or as perf cuts it; 0 if it is not there.
size_t own_name_length(Text text, Text symbol);

// A body that lost its line breaks, with one instruction on each line again.
std::string restore_lines(Text body, Text symbol);

// What the TUI draws after the values.
constexpr Text screen_bar = "│";

bool is_percentage(Text token);
void decode(const Method& method, CodeBuilder& builder);

}  // namespace jitgate::perf
