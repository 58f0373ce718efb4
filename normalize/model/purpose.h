// What .NET's conventions say a method is for, by its name and signature.
#pragma once

#include "normalize/support/text.h"

namespace jitgate {

struct Purpose {
  bool initialises_type = false;
  bool constructs = false;
  bool describes = false;          // ToString
  bool is_key_operation = false;   // Equals, GetHashCode or CompareTo, which collections call for every element
  bool avoids_allocation = false;  // it takes a span or a pointer, returns a ValueTask, or is a Try method
  bool steps_iterator = false;     // it runs once for each element of a `yield return`
  bool is_accessor = false;        // of a property or an event
  bool takes_text = false;
  bool returns_value = false;
  bool computes_value = false;  // it returns a number or a truth value
};

Purpose purpose_of(Text name);

}  // namespace jitgate
