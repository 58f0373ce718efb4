// The JIT makes a method's code from its IL, the IL of the callees that it considers for inlining, the layout of the
// types that those name, and the values of `static readonly` fields. The base's recording says which callees it
// considered, after devirtualisation and through the class library. If none of that changed, neither does the code.
//
//     edited: Cursor.Advance  ->  Scanner.ReadChar inlined it; Scanner.Skip tried to      both are compiled again
//                                 Parser.Parse only calls Scanner.Skip, which is large    its code is reused
//
// The values, and the instantiations that there are, only show once the host runs: see partial_recording.cpp.
#include "cli/record/affected_methods.h"

#include <fmt/core.h>

#include <algorithm>

namespace jitgate {
namespace {

// With those that only one side has, and those that hold or derive from any of them.
NameSet find_changed_types(const Outline& base, const Outline& diff) {
  NameSet changed;
  for (const auto& [own, other] : {std::pair(&base, &diff), std::pair(&diff, &base)}) {
    for (const auto& [name, type] : own->types) {
      const auto counterpart = other->types.find(name);
      if (counterpart == other->types.end() || counterpart->second.form != type.form) changed.insert(name);
    }
  }
  for (size_t known = 0; std::exchange(known, changed.size()) < changed.size();) {
    for (const auto& [name, type] : diff.types) {
      if (std::ranges::any_of(type.embedded_types, [&](const std::string& part) { return changed.contains(part); }))
        changed.insert(name);
    }
  }
  return changed;
}

// The JIT can know an object's class without any IL naming it, as from a `static readonly` field.
std::string doubt_about_types(const Outline& base, const Outline& diff) {
  if (!base.is_readable() || !diff.is_readable()) return "it holds more than IL";
  if (diff.has_unnamed_data) return "its constant data cannot be compared";
  for (const auto& [name, type] : diff.types) {
    const auto earlier = base.types.find(name);
    if (earlier != base.types.end() && earlier->second.dispatch != type.dispatch)
      return fmt::format("the base type, interfaces or virtual methods of {} changed", name);
  }
  return "";
}

NameSet find_changed_groups(const Outline& base, const Outline& diff, const NameSet& changed_types) {
  NameSet changed;
  const auto is_changed_type = [&](const std::string& type) { return changed_types.contains(type); };
  for (const auto& [name, group] : diff.groups) {
    const auto earlier = base.groups.find(name);
    if (earlier == base.groups.end() || earlier->second.form != group.form ||
        std::ranges::any_of(group.used_types, is_changed_type))
      changed.insert(name);
  }
  for (const auto& [name, group] : base.groups) {
    if (!diff.groups.contains(name)) changed.insert(name);
  }
  return changed;
}

}  // namespace

AffectedMethods find_affected(const Both<const Outline*>& outlines, const ReuseIndex& of_base) {
  const Outline& base = *outlines.base;
  const Outline& diff = *outlines.diff;
  AffectedMethods affected = {.doubt = doubt_about_types(base, diff)};
  if (!std::ranges::all_of(of_base, [](const auto& entry) { return entry.second.has_all_events; }))
    affected.doubt = "the runtime did not report all that the base inlined";
  if (!affected.doubt.empty()) return affected;
  affected.changed_types = find_changed_types(base, diff);
  affected.groups = find_changed_groups(base, diff, affected.changed_types);
  std::set<uint64_t> changed;
  for (const std::string& name : affected.groups) changed.insert(hash_text(name));
  for (const auto& [name, group] : diff.groups) {
    const auto record = of_base.find(name);
    if (affected.groups.contains(name)) continue;
    if (record == of_base.end() || base.groups.at(name).lines != group.lines ||
        std::ranges::any_of(record->second.inline_candidates,
                            [&](uint64_t callee) { return changed.contains(callee); }))
      affected.groups.insert(name);
  }
  return affected;
}

}  // namespace jitgate
