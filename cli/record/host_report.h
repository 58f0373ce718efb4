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
};

// Keeps the assembly's own methods, gives them their traits, and adds those that were not compiled. The listing then
// holds views into `report`.
HostFacts apply_host_report(Text report, Listing& listing);

// The callees from other assemblies: those that the host copied, which the JIT lists under the copy's name, and those
// that the JIT had to compile anyway.
std::vector<Method> find_context(Text report, const Listing& listing);

// The lines that say which static constructors met exceptions or did not finish.
std::string find_trouble(Text report);

// A line for each `static readonly` field that has one value in both reports: its name, a tab and a hash.
std::string find_folded(Text report, Text other_report);

// Whether no field has different values in two such texts.
bool have_same_values(Text folded, Text other_folded);

// The dotted names of the core library's methods that are written for another architecture than the JIT's.
NameSet find_foreign_methods(Text report);

}  // namespace jitgate
