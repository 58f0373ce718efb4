// The JIT for arm64 is given the x64 build of the core library, from which the paths for arm64 were removed. Where
// that has paths for x64, the code that comes out is a fallback that no arm64 machine runs.
#pragma once

#include "cli/annotate/compilations.h"
#include "normalize/model/listing.h"

namespace jitgate {

using CompilationOf = std::function<const Compilation*(const Method&)>;

// Sets Method::foreign_code, and leaves out the callees that are made of such code. `foreign` holds its dotted names.
void note_foreign_code(const CompilationOf& compilation_of, const NameSet& foreign, Listing& listing);

}  // namespace jitgate
