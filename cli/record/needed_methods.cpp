// A verdict must not depend on the filter, so a selected method needs three kinds of others:
//
//     its callees, to any depth     they give its calls their cost
//     its callers, to any depth     they make it hot, unless the filter names it without a wildcard
//     whatever was edited           its code may have moved there, or it may have been renamed
//
// These are found in the IL, before anything is compiled, and so generously.
#include "cli/record/needed_methods.h"

#include <algorithm>

#include "engine/coverage/preconditions.h"

namespace jitgate {
namespace {

using enum MethodGroup::Call;

// An explicit implementation has its interface's name in front.
Text slot_of(Text dotted) { return dotted.substr(dotted.rfind('.') + 1); }

// Type arguments and parameters are only known once the JIT has spelled them, and a wildcard may stand for those.
std::string for_dotted_names(Text pattern) {
  const size_t signature = pattern.find_first_of("([`");
  if (signature != npos && has_wildcard(pattern.substr(0, signature))) return "*";
  return without_signature(pattern) + (signature == npos || pattern[signature] == '(' ? "" : "*");
}

// Of all assemblies and both sides, so that each side compiles the same names.
class CallsInIl {
 public:
  explicit CallsInIl(const Both<std::vector<const Outline*>>& outlines) {
    for (const Side side : both_sides) {
      for (const Outline* outline : outlines[side]) add(*outline);
    }
  }

  size_t size() const { return groups_.size(); }

  Strings names() const {
    Strings all;
    for (const auto& [name, versions] : groups_) all.emplace_back(name);
    return all;
  }

  NameSet matching(const Patterns& patterns) const {
    NameSet found;
    for (const std::string& pattern : patterns) {
      const std::string loose = for_dotted_names(pattern);
      for (const auto& [name, versions] : groups_) {
        const bool has_code = std::ranges::any_of(versions, &MethodGroup::has_code);
        if (has_code && matches_method_or_owner(loose, name)) found.emplace(name);
      }
    }
    return found;
  }

  bool is_on_one_side(Text name) const { return groups_.at(name).size() % 2 == 1; }

  NameSet edited() const {
    NameSet found;
    for (const auto& [name, versions] : groups_) {
      uint64_t odd_forms = 0;
      for (const MethodGroup* version : versions) odd_forms ^= version->form;
      if (odd_forms != 0) found.emplace(name);
    }
    return found;
  }

  // A virtual call costs what its target does only once it is devirtualised, and for that the JIT has to know the type.
  NameSet with_callees(NameSet reached) const {
    for (size_t known = 0; std::exchange(known, reached.size()) < reached.size();) {
      std::set<Text> known_types;
      std::map<Text, bool> slots;  // and whether a type argument decides the target
      for (std::vector<Text> left(reached.begin(), reached.end()); !left.empty();) {
        const Text name = left.back();
        left.pop_back();
        for (const MethodGroup* caller : groups_.at(name)) {
          add_types_known_to(*caller, known_types);
          for (const auto& [kind, callee] : caller->calls) {
            if (groups_.contains(callee) && reached.insert(callee).second) left.push_back(callee);
            if (kind != direct) slots[slot_of(callee)] |= kind == constrained;
          }
        }
      }
      add_overrides(slots, known_types, reached);
    }
    return reached;
  }

  NameSet with_callers(NameSet reached) const {
    for (std::vector<Text> left(reached.begin(), reached.end()); !left.empty();) {
      const Text name = left.back();
      left.pop_back();
      for (const Text caller : callers_of(name)) {
        if (reached.emplace(caller).second) left.push_back(caller);
      }
    }
    return reached;
  }

 private:
  using Callers = std::map<Text, std::set<Text>>;

  void add(const Outline& outline) {
    for (const auto& [name, type] : outline.types) {
      if (type.is_struct) structs_.insert(name);
    }
    for (const auto& [name, group] : outline.groups) {
      groups_[name].push_back(&group);
      if (name.ends_with("..cctor")) static_constructors_.emplace(group.type, &group);
      if (group.calls_delegate) delegate_callers_.insert(name);
      for (const std::string& type : group.used_types) users_of_type_[type].insert(name);
      for (const auto& [kind, callee] : group.calls) {
        direct_callers_[callee].insert(name);
        if (kind != direct) slot_callers_[slot_of(callee)].insert(name);
        if (kind == address) delegate_targets_.insert(callee);
      }
    }
  }

  // Those that it names, and those of the objects in their `static readonly` fields.
  void add_types_known_to(const MethodGroup& caller, std::set<Text>& known) const {
    for (const std::string& type : caller.used_types) {
      known.insert(type);
      const auto [first, last] = static_constructors_.equal_range(type);
      for (auto entry = first; entry != last; ++entry)
        known.insert(entry->second->used_types.begin(), entry->second->used_types.end());
    }
  }

  // A struct's virtual methods are also called by generics of the class library, as a state machine's are.
  void add_overrides(const std::map<Text, bool>& slots, const std::set<Text>& known_types, NameSet& reached) const {
    for (const auto& [name, versions] : groups_) {
      const MethodGroup& group = *versions.back();
      const auto slot = slots.find(slot_of(name));
      const bool is_known = known_types.contains(group.type);
      const bool is_of_struct = structs_.contains(group.type);
      const bool is_called = slot != slots.end() &&
                             ((is_known && group.is_virtual) || (slot->second && (is_of_struct || !group.is_instance)));
      const bool is_generated = contains(group.type, '<');
      if (is_called || (is_known && group.is_virtual && (is_of_struct || is_generated))) reached.emplace(name);
    }
  }

  std::set<Text> callers_of(Text name) const {
    std::set<Text> callers;
    const auto add_from = [&](const Callers& all, Text key) {
      if (const auto found = all.find(key); found != all.end())
        callers.insert(found->second.begin(), found->second.end());
    };
    add_from(direct_callers_, name);
    if (delegate_targets_.contains(name)) callers.insert(delegate_callers_.begin(), delegate_callers_.end());
    add_from(slot_callers_, slot_of(name));
    for (const MethodGroup* group : groups_.at(name)) {
      if (group->is_virtual && structs_.contains(group->type)) add_from(users_of_type_, group->type);
    }
    return callers;
  }

  std::map<Text, std::vector<const MethodGroup*>> groups_;
  std::multimap<Text, const MethodGroup*> static_constructors_;  // by type
  std::set<Text> structs_;
  std::set<Text> delegate_targets_;
  std::set<Text> delegate_callers_;
  Callers direct_callers_;
  Callers slot_callers_;
  Callers users_of_type_;
};

// Each has to match a method, and a requirement holds whatever is selected.
NameSet named_by(const Policy& policy, const CallsInIl& calls) {
  Patterns required;
  for (const Requirement& entry : policy.requirements)
    required.insert(required.end(), entry.methods.begin(), entry.methods.end());
  NameSet named = calls.with_callees(calls.matching(required));
  for (const Patterns* patterns : {&policy.include, &policy.ignore, &policy.hot})
    named.merge(calls.matching(*patterns));
  for (const Override& entry : policy.overrides) named.merge(calls.matching(entry.methods));
  return named;
}

}  // namespace

std::optional<NameSet> find_needed(const Both<std::vector<const Outline*>>& outlines, const Options& options,
                                   Text label) {
  for (const Side side : both_sides) {
    if (!std::ranges::all_of(outlines[side], &Outline::is_readable)) return std::nullopt;
  }
  const CallsInIl calls(outlines);
  NameSet selected;
  NameSet by_wildcard;
  for (const std::string& pattern : options.filter) {
    NameSet found = calls.matching({pattern});
    if (found.empty() && options.patterns_may_miss) return std::nullopt;
    if (found.empty()) fail_for_unknown_method(label, pattern, "", calls.names());
    if (has_wildcard(pattern)) by_wildcard.insert(found.begin(), found.end());
    selected.merge(found);
  }
  NameSet needed = named_by(options.policy, calls);
  if (!outlines.base.empty()) {
    NameSet edited = calls.edited();
    // One that only one side has is judged as part of its callers.
    for (const std::string& name : selected) {
      if (calls.is_on_one_side(name)) by_wildcard.insert(name);
    }
    needed.merge(calls.with_callers(by_wildcard));
    needed.merge(edited);
  }
  needed.merge(calls.with_callees(selected));
  // A whole recording costs little more, and serves any later comparison.
  if (needed.size() > calls.size() / 2 && !outlines.base.empty()) return std::nullopt;
  return needed;
}

bool has_match(const Outline& outline, const Patterns& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const std::string loose = for_dotted_names(pattern);
    return std::ranges::any_of(outline.groups,
                               [&](const auto& entry) { return matches_method_or_owner(loose, entry.first); });
  });
}

}  // namespace jitgate
