// What a command needs in order to say anything. --allow-partial does not lift these.
#pragma once

#include "engine/model/comparison.h"

namespace jitgate {

// Fails if every method of a run is damaged.
void require_readable(const Listing& listing);

// Fails for a pattern of the policy or --filter that no method of the listings matches.
void require_patterns_match(const std::vector<const Listing*>& listings, const Options& options);

// Fails unless an optimised method was compared.
void require_something_judged(const Comparison& comparison);

// Each scope is compared with itself, so a run may hold several architectures.
void require_same_archs(const Listing& base, const Listing& diff);

// `key` is the option or the policy's key that gave the pattern, if any.
[[noreturn]] void fail_for_unknown_method(Text where, Text pattern, Text key,
                                          const std::vector<std::string>& dotted_names);

}  // namespace jitgate
