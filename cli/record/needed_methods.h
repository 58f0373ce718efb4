// Which methods have to be compiled to judge or show those that a filter selects.
#pragma once

#include "cli/record/outline.h"
#include "engine/model/comparison.h"

namespace jitgate {

// `outlines` has those of each side's assemblies; without any of the base, there is only code to show.
// Nothing stands for all. Fails, with the nearest names, if a pattern of the filter matches no method.
std::optional<NameSet> find_needed(const Both<std::vector<const Outline*>>& outlines, const Options& options,
                                   Text label);

// Whether a pattern may select one of its methods.
bool has_match(const Outline& outline, const Patterns& patterns);

}  // namespace jitgate
