// One Listing in, an Inspection out.
#pragma once

#include "engine/cost/call_graph.h"
#include "engine/model/comparison.h"
#include "engine/model/inspection.h"

namespace jitgate {

struct Selection {
  size_t most_methods = 10;
  bool with_unmanaged = false;
  bool with_code = false;
};

Inspection inspect(const Listing& listing, const Options& options, const Selection& selection);

// inspect_method.cpp
InspectedMethod inspect_method(const Body& body, const Policy& policy, bool with_code);

}  // namespace jitgate
