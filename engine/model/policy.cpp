#include "engine/model/policy.h"

#include <algorithm>
#include <numeric>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

size_t edit_distance(Text a, Text b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (c == b[j] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

bool matches_any(const Patterns& patterns, Text method) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_method(pattern, method); });
}

bool Policy::needs_every_method() const {
  return !include.empty() || !ignore.empty() || !hot.empty() || !overrides.empty() || !requirements.empty() ||
         !accepted.empty() || max_growth_percent.has_value();
}

bool Policy::selects(Text method) const {
  return (include.empty() || matches_any(include, method)) && !matches_any(ignore, method);
}

bool Policy::names_as_hot(Text method) const {
  return matches_any(hot, method) || std::ranges::any_of(requirements, [&](const Requirement& required) {
           return matches_any(required.methods, method);
         });
}

std::optional<Severity> Policy::severity_for(Text rule, Text method) const {
  std::optional<Severity> severity;
  if (const auto set = rules.find(rule); set != rules.end()) severity = set->second;
  for (const Override& entry : overrides) {
    if (const auto set = entry.rules.find(rule); set != entry.rules.end() && matches_any(entry.methods, method))
      severity = set->second;
  }
  return severity;
}

Text nearest_word(Text word, const std::vector<Text>& candidates) {
  return *std::ranges::min_element(candidates, {}, [&](Text candidate) { return edit_distance(word, candidate); });
}

}  // namespace jitgate
