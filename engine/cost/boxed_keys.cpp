#include "engine/cost/boxed_keys.h"

#include <algorithm>

#include "normalize/model/names.h"

namespace jitgate {

std::set<Text> find_types_without_equals(const Listing& run) {
  std::set<Text> types;
  if (!std::ranges::all_of(run.origins, &Origin::is_whole)) return types;
  std::vector<Text> equatable;
  for (const Method& method : run.methods) {
    const NameParts parts = split_name(method.name);
    types.insert(parts.type);
    if (parts.method.ends_with("Equals") && parts.parameters == parts.type) equatable.push_back(parts.type);
  }
  for (const Text type : equatable) types.erase(type);
  return types;
}

const CalleeSummary& boxing_equals() {
  // One box and Equals(object). Without an override of that, reflection compares the fields, which takes far longer.
  static const CalleeSummary summary = [] {
    CalleeSummary equals;
    equals.fixed.count[Expense::allocation] = 1;
    equals.fixed.spend(Expense::allocation, 29);
    equals.fixed.spend(Expense::callee, 20, &Guessed::known_callees);
    return equals;
  }();
  return summary;
}

}  // namespace jitgate
