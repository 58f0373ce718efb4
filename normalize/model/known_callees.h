// What the runtime's helpers and the common families of the class library cost, by their names.
#pragma once

#include <vector>

#include "normalize/support/text.h"

namespace jitgate {

// The loop of a callee that works through a span or a sequence.
struct KnownLoop {
  float cycles = 0;        // an iteration; 0 for no loop
  int bytes = 0;           // an iteration; 0 for one element of any size
  int least_elements = 0;  // where it searches a whole collection, and not a piece of the caller's input
};

struct KnownCallee {
  enum Trait : uint8_t {
    allocates = 1,
    locks = 2,
    builds_text = 4,
    takes_comparison = 8,  // its last argument is a StringComparison
    pools = 16,            // rents or returns a buffer
    compares_keys = 32,    // with the Equals of its first type argument
    makes_iterator = 64,
    enumerates = 128,  // a sequence, which takes longer if that is an iterator
  };

  Text patterns;  // for the dotted name after `System.`, with blanks between
  float cycles;   // of one call on short input, without the call's own overhead
  unsigned traits = 0;
  KnownLoop loop;
  int length_argument = -1;  // which argument is the length in bytes
  Text only_with;            // text that the callee's full name must hold

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// What a callee that `enumerates` does with an iterator: MoveNext and Current, through an interface.
constexpr KnownLoop through_iterator = {14};

// Null for any other callee.
const KnownCallee* known_callee(Text symbol);

// The class library's own out-of-line paths for a full buffer, a contended lock or unusual input.
bool is_slow_path(Text symbol);

// For an indirect call.
bool is_delegate_call(Text symbol);

// What a callee that `takes_comparison` costs on top, for this StringComparison.
float cycles_of_comparison(int64_t comparison);

// Globs for the dotted names that `known_callee` knows in all their overloads.
std::vector<std::string> known_callee_patterns();

}  // namespace jitgate
