// What a user may have meant by a name that does not exist.
#pragma once

#include <vector>

#include "normalize/support/text.h"

namespace jitgate {

// The candidate that takes the fewest edits to reach.
Text nearest_word(Text word, const std::vector<Text>& candidates);

// "the nearest are a, b and c", whatever their case. Empty without a candidate.
std::string nearest_names(Text name, const std::vector<std::string>& candidates);

// The same for a method's pattern, which may leave out the namespace, among dotted names.
std::string nearest_methods(Text pattern, const std::vector<std::string>& dotted_names);

// The phrase for names that are known to be the nearest.
std::string nearest_phrase(std::vector<std::string> names);

}  // namespace jitgate
