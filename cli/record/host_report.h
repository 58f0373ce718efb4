// What the host wrote about the methods that it had the JIT compile: see host/MethodFacts.cs and ContextCallees.cs.
#pragma once

#include "cli/annotate/compilations.h"
#include "normalize/model/listing.h"

namespace jitgate {

struct HostFacts {
  Strings notices;
  std::string isa;
  std::string level;
  std::string runtime;
  bool reads_surroundings = false;  // in a static constructor
};

// Keeps the assembly's own methods, gives them their traits, and adds those that were not compiled. The listing then
// holds views into `report`.
HostFacts apply_host_report(Text report, Listing& listing);

// The callees from other assemblies: those that the host copied, which the JIT lists under the copy's name, and those
// that the JIT had to compile anyway.
std::vector<Method> find_context(Text report, const Listing& listing);

// The dotted names of the core library's methods that are written for another architecture than the JIT's.
NameSet find_foreign_methods(Text report);

}  // namespace jitgate
