// Writes canonical text. read/canonical.cpp reads it back, and docs/reports.md describes it.
#pragma once

#include <functional>

#include "normalize/model/canonical.h"
#include "normalize/model/code.h"
#include "normalize/support/parallel.h"

namespace jitgate {

using Sink = std::function<void(Text)>;

// `code_only` is the same for every run of the same code. `annotated` adds samples, offsets, source lines and all
// other methods.
enum class Detail : uint8_t { code_only, annotated };

// Lets the caller amend each method and callee after it is decoded. Called from several threads.
using Amend = std::function<void(const Method&, Code&, size_t worker)>;

void write_canonical(const Listing& listing, Detail detail, const Parallel& parallel, const Sink& sink,
                     const Amend& amend = {});

}  // namespace jitgate
