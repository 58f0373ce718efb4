// What the runtime's helpers are for, by their names.
#pragma once

#include "normalize/support/text.h"

namespace jitgate {

enum class Helper : uint8_t {
  none,  // an ordinary callee, or a block copy
  range_failure,
  range_throw,  // a library's own throw for a bad index or slice
  throws,
  allocation,
  write_barrier,
  cast,
  array_store,  // checks the index and the element's type
  static_base,
  generic_lookup,
  bookkeeping,  // probes, polls and transitions, which no source change asks for
};

Helper helper_named(Text callee);
constexpr bool never_returns(Helper helper) { return helper >= Helper::range_failure && helper <= Helper::throws; }

// What that helper does, in a few words: "a write barrier". Empty if nothing is known.
Text purpose_of_helper(Text callee);

// "an object", "an array" or "a box"
Text what_helper_allocates(Text callee);

// What in the source makes the JIT call that helper, and what to try; empty if nothing is known.
Text cause_of_helper(Text callee);
constexpr Text class_check_cause =
    "A static constructor may not have run yet, so each use of its type's statics checks for that. Read the field into "
    "a local before the loop.";

constexpr Text throw_helper = "CORINFO_HELP_THROW";
constexpr Text string_literal_helper = "CORINFO_HELP_STRCNS";

// One name for a helper that was renamed between runtimes, or that a listing calls by what implements it.
Text current_helper_name(Text callee);

}  // namespace jitgate
