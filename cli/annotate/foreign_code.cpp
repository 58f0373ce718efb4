#include "cli/annotate/foreign_code.h"

#include <algorithm>

#include "cli/annotate/context.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

using NamesByMethod = std::map<Text, std::set<Text>>;

std::set<Text> of_callees(const Compilation& caller, const NamesByMethod& by_method) {
  std::set<Text> names;
  for (const FailedInline& call : caller.failed) {
    if (const auto found = by_method.find(call.callee); found != by_method.end() && call.callee != caller.name)
      names.insert(found->second.begin(), found->second.end());
  }
  return names;
}

// A caller's cost includes that of its callees.
NamesByMethod find_reached(const std::vector<const Compilation*>& compilations) {
  NamesByMethod reached;
  for (int level = 0; level < recorded_call_depth; ++level) {
    NamesByMethod further;
    for (const Compilation* compilation : compilations) {
      std::set<Text> names = of_callees(*compilation, reached);
      names.insert(compilation->foreign_inlinees.begin(), compilation->foreign_inlinees.end());
      if (!names.empty()) further[compilation->name].merge(names);
    }
    reached = std::move(further);
  }
  return reached;
}

}  // namespace

void note_foreign_code(const CompilationOf& compilation_of, const NameSet& foreign, Listing& listing) {
  std::vector<const Compilation*> compilations;
  for (const Method& method : listing.methods) {
    if (const Compilation* const compilation = compilation_of(method)) compilations.push_back(compilation);
  }
  const NamesByMethod reached = find_reached(compilations);
  for (Method& method : listing.methods) {
    const Compilation* const compilation = compilation_of(method);
    if (compilation == nullptr) continue;
    // Inlining it is another use than calling what has it, so the latter is marked.
    std::multiset<std::string> names(compilation->foreign_inlinees.begin(), compilation->foreign_inlinees.end());
    for (const Text name : of_callees(*compilation, reached)) names.insert(std::string(name) + "()");
    if (!names.empty()) method.foreign_code = listing.keep(joined(names, " "));
  }
  std::erase_if(listing.context, [&](const Method& callee) { return foreign.contains(dotted_name(callee.name)); });
}

}  // namespace jitgate
