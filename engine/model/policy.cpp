#include "engine/model/policy.h"

#include <algorithm>

#include "engine/model/rule.h"
#include "normalize/model/names.h"

namespace jitgate {

bool matches_any(const Patterns& patterns, Text method) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_method(pattern, method); });
}

bool asks_for(const Patterns& patterns, Text method) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches_method_or_owner(pattern, method); });
}

bool Override::sets_measured_rule() const {
  return std::ranges::any_of(rules, [](const auto& entry) { return is_measured_rule(entry.first); });
}

double MeasureSettings::threshold_for(Text benchmark) const {
  double threshold = slower;
  for (const OwnThreshold& entry : overrides) {
    if (matches_benchmark(entry.benchmarks, benchmark)) threshold = entry.slower;
  }
  return threshold;
}

bool Policy::needs_every_method() const {
  return !include.empty() || !ignore.empty() || !hot.empty() || !overrides.empty() || !requirements.empty() ||
         !accepted.empty() || max_growth_percent.has_value();
}

Policy Policy::without_patterns() const {
  return {.path = path, .rules = rules, .thresholds = thresholds, .record = record, .measure = measure};
}

bool Policy::selects(Text method) const {
  return (include.empty() || asks_for(include, method)) && !matches_any(ignore, method);
}

bool Policy::names_as_hot(Text method) const {
  return asks_for(hot, method) || std::ranges::any_of(requirements, [&](const Requirement& required) {
           return matches_any(required.methods, method);
         });
}

std::optional<Severity> Policy::severity_for(Text rule, Text method) const {
  std::optional<Severity> severity;
  if (const auto set = rules.find(rule); set != rules.end()) severity = set->second;
  for (const Override& entry : overrides) {
    const auto set = entry.rules.find(rule);
    if (set == entry.rules.end()) continue;
    if (is_measured_rule(rule) ? matches_benchmark(entry.methods, method) : matches_any(entry.methods, method))
      severity = set->second;
  }
  return severity;
}

}  // namespace jitgate
