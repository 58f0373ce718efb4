// Recordings for which only some methods are compiled.
#pragma once

#include "cli/record/recording.h"

namespace jitgate {

// For `compile_ahead`. Empty if the assembly has none of those dotted names. A verdict needs the very code of a whole
// recording, down to the slots of generic dictionaries, and that takes longer.
std::string selection_of(const Outline& outline, const NameSet& groups, bool is_for_verdict);

struct CachedBase {
  Compiling compiling;
  Recorded recorded;
};

// The whole recording of the base's assembly of that name, if the job has a base and that is cached.
std::optional<CachedBase> find_cached_base(const Compiling& diff);

// A whole recording of the diff: the base's, with what the change can affect compiled again. Nothing where that might
// differ from compiling every method.
std::optional<Recorded> patch_cached_base(const Compiling& diff, const CachedBase& base, TemporaryFolder& scratch);

}  // namespace jitgate
