#include "cli/record/host_report.h"

#include <algorithm>
#include <map>
#include <set>

#include "normalize/model/damage.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// A method that the host asked the JIT for; one for all its instantiations.
struct Asked {
  Text name;
  Text source;
  Text failure;
  uint64_t il_hash = 0;
  Text traits;  // words of `method_traits`, with blanks between
  Text overload;
  bool listed = false;
  Strings parameters;
};

struct HostReport {
  std::map<std::string, std::vector<Asked>> by_name;
  HostFacts facts;
};

HostReport read_host_report(Text text) {
  HostReport report;
  std::set<Text> seen;
  while (!text.empty()) {
    Text line = take_until(text, '\n');
    if (!seen.insert(line).second) continue;
    const Text kind = take_until(line, '\t');
    if (kind == "notice") report.facts.notices.emplace_back(line);
    if (kind == "isa") report.facts.isa = line;
    if (kind == "level") report.facts.level = line;
    if (kind == "runtime") report.facts.runtime = line;
    if (kind != "method") continue;
    Asked asked = {.name = take_until(line, '\t'), .source = take_until(line, '\t')};
    asked.il_hash = parse_hex(take_until(line, '\t')).value_or(0);
    asked.traits = take_until(line, '\t');
    asked.overload = take_until(line, '\t');
    asked.failure = line;
    asked.parameters = portable_parameters(asked.name);
    report.by_name[dotted_name(asked.name)].push_back(std::move(asked));
  }
  return report;
}

// Of each parameter's type, which is all that tells `Func<T, U>` from `Func<C, T, U>` in shared code.
std::vector<Text> arities_of(Text name) {
  std::vector<Text> arities;
  for (const Text type : split_outside_brackets(split_name(name).parameters, ','))
    arities.push_back(after(before(type, "["), "`"));
  return arities;
}

Asked* find_overload(HostReport& report, Text name) {
  const auto found = report.by_name.find(dotted_name(name));
  if (found == report.by_name.end()) return nullptr;
  const Strings parameters = portable_parameters(name);
  const NameParts parts = split_name(name);
  const std::vector<Text> arities = arities_of(name);
  const auto likeness = [&](const Asked& asked) {
    // A dotted name does not tell `Cache<K>` from `Cache<K, V>`, or `Parse(string)` from `Parse<T>(string)`.
    const bool is_of_type = before(split_name(asked.name).type, "[") == before(parts.type, "[");
    const bool is_as_generic = contains(asked.traits, "generic") != parts.arguments.empty();
    int equal = 0;
    for (size_t i = 0; i < std::min(parameters.size(), asked.parameters.size()); ++i)
      equal += parameters[i] == asked.parameters[i] ? 1 : 0;
    return std::tuple(asked.failure.empty(), is_of_type, is_as_generic, asked.parameters.size() == parameters.size(),
                      equal, arities_of(asked.name) == arities, !asked.listed);
  };
  return &*std::ranges::max_element(found->second, {}, likeness);
}

Text damage_of(const Asked& asked, Listing& listing) {
  if (asked.failure.empty()) return damage::not_listed;
  if (asked.failure == "open") return damage::not_instantiated;
  return listing.keep(std::string(damage::not_compiled).append(asked.failure));
}

void reconcile(HostReport& report, Listing& listing) {
  std::erase_if(listing.methods,
                [&](const Method& method) { return !report.by_name.contains(dotted_name(method.name)); });
  for (Method& method : listing.methods) {
    Asked& asked = *find_overload(report, method.name);
    asked.listed = true;
    method.place = asked.source;
    method.has_source = !method.place.empty();
    method.il_hash = asked.il_hash;
    method.overload = asked.overload.empty() ? 0 : static_cast<uint32_t>(hash_text(asked.overload));
    for (Text words = asked.traits; !words.empty();) {
      const auto* const trait =
          std::ranges::find(method_traits, take_until(words, ' '), [](const auto& entry) { return entry.first; });
      if (trait != method_traits.end()) method.*trait->second = true;
    }
  }
  for (const auto& [name, overloads] : report.by_name) {
    for (const Asked& asked : overloads) {
      // Instantiations over reference types share one body.
      const auto shares_body = [&](const Asked& other) {
        return other.listed && other.il_hash == asked.il_hash && other.source == asked.source;
      };
      if (asked.failure.empty() ? std::ranges::any_of(overloads, shares_body) : asked.listed) continue;
      Method& missing = listing.add_method(asked.name, {});
      missing.damage = damage_of(asked, listing);
      missing.il_hash = asked.il_hash;
      missing.place = asked.source;
      missing.has_source = !missing.place.empty();
    }
  }
}

// Without their kind.
std::set<Text> lines_of_kind(Text report, Text kind) {
  std::set<Text> lines;
  while (!report.empty()) {
    if (Text line = take_line(report); consume(line, kind) && consume(line, "\t")) lines.insert(line);
  }
  return lines;
}

}  // namespace

HostFacts apply_host_report(Text text, Listing& listing) {
  HostReport report = read_host_report(text);
  reconcile(report, listing);
  return std::move(report.facts);
}

NameSet find_foreign_methods(Text report) {
  NameSet names;
  for (const Text name : lines_of_kind(report, "foreign")) names.insert(dotted_name(name));
  return names;
}

std::string find_trouble(Text report) { return joined(lines_of_kind(report, "trouble"), "\n"); }

std::string find_folded(Text report, Text other_report) {
  std::vector<Text> in_both;
  std::ranges::set_intersection(lines_of_kind(report, "folded"), lines_of_kind(other_report, "folded"),
                                std::back_inserter(in_both));
  return joined(in_both, "\n");
}

bool have_same_values(Text folded, Text other_folded) {
  std::map<Text, Text> values;
  for (Text rest : {folded, other_folded}) {
    while (!rest.empty()) {
      const Text line = take_line(rest);
      if (values.try_emplace(before(line, "\t"), line).first->second != line) return false;
    }
  }
  return true;
}

std::vector<Method> find_context(Text report, const Listing& listing) {
  std::map<Text, Text> originals;
  std::set<Text> compiled;
  while (!report.empty()) {
    Text line = take_until(report, '\n');
    const Text kind = take_until(line, '\t');
    if (kind == "compiled") compiled.insert(line);
    if (kind != "callee") continue;
    const Text copy = take_until(line, '\t');
    originals[copy] = line;
  }
  std::vector<Method> context;
  for (Method method : listing.methods) {
    const auto original = originals.find(before(after(method.name, "(dynamicClass):"), "("));
    if (original != originals.end()) method.name = original->second;
    method.origin = 0;
    if ((original != originals.end() || compiled.erase(method.name) > 0) && gates(method) && method.damage.empty())
      context.push_back(method);
  }
  return context;
}

}  // namespace jitgate
