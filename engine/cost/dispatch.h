// Which methods an indirect call may reach. A listing names no base class and no delegate's target, so a call and a
// method meet under a key that both can make from their own names.
#pragma once

#include <vector>

#include "normalize/model/listing.h"

namespace jitgate {

// Of a virtual or interface call, and of each method that could override it: the name and the shape of the parameters.
uint64_t key_of_slot(Text name, Text scope);

// Of a delegate's Invoke, and of each method that the delegate could stand for: the shape of the signature.
uint64_t key_of_delegate(Text name, Text scope);

// Those of the delegates that a callee is handed.
std::vector<uint64_t> keys_of_callbacks(Text symbol, Text scope);

// Of the method's type, or else of the method. Empty without one.
Text first_type_argument(Text name);

bool may_be_delegate_target(const Method& method);

}  // namespace jitgate
