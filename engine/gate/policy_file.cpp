// The only user of toml++.
#include "engine/gate/policy_file.h"

#include <toml++/toml.h>

#include <algorithm>

#include "engine/model/nearest.h"
#include "engine/model/rule.h"
#include "normalize/model/levels.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

constexpr int64_t policy_version = 1;

class Section {
 public:
  Section(const toml::table& table, const std::string& path, const std::vector<Text>& keys)
      : table_(table), path_(path) {
    for (const auto& [key, value] : table) {
      if (std::ranges::find(keys, key.str()) != keys.end()) continue;
      fail("{}:{}: unknown key '{}'; did you mean '{}'?", path, key.source().begin.line, key.str(),
           nearest_word(key.str(), keys));
    }
  }

  [[noreturn]] void reject(Text key, Text wanted) const {
    const toml::node* const node = table_.get(key);
    fail("{}:{}: '{}' must be {}", path_, (node != nullptr ? node->source() : table_.source()).begin.line, key, wanted);
  }

  bool has(Text key) const { return table_.contains(key); }

  std::string text(Text key) const {
    if (has(key) && !table_[key].is_string()) reject(key, "a string in quotes");
    return table_[key].value_or(std::string());
  }

  bool flag(Text key) const {
    if (has(key) && !table_[key].is_boolean()) reject(key, "true or false");
    return table_[key].value_or(false);
  }

  std::optional<double> number(Text key, double most) const {
    const std::optional<double> value = table_[key].value<double>();
    if (has(key) && !(value && *value >= 0 && *value <= most))
      reject(key, fmt::format("a number from 0 to {:.0f}", most));
    return value;
  }

  Patterns texts(Text key) const {
    const toml::array* const array = table_[key].as_array();
    if (array == nullptr) return has(key) ? Patterns{text(key)} : Patterns{};
    Patterns values;
    for (const toml::node& node : *array) {
      if (!node.is_string()) reject(key, "a string or a list of strings");
      values.push_back(node.value_or(std::string()));
    }
    return values;
  }

  size_t choice(Text key, Text value, const std::vector<Text>& choices) const {
    const auto found = std::ranges::find(choices, value);
    if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
    std::string list;
    for (const Text option : choices) list.append(list.empty() ? "" : ", ").append(option);
    reject(key, fmt::format("one of {}, not '{}'; did you mean '{}'?", list, value, nearest_word(value, choices)));
  }

  Section table(Text key, const std::vector<Text>& keys) const {
    static const toml::table empty;
    if (has(key) && !table_[key].is_table()) reject(key, fmt::format("a table, written [{}]", key));
    return {has(key) ? *table_[key].as_table() : empty, path_, keys};
  }

  std::vector<Section> tables(Text key, const std::vector<Text>& keys) const {
    std::vector<Section> sections;
    if (!has(key)) return sections;
    if (!table_[key].is_array_of_tables()) reject(key, fmt::format("a list of tables, each written [[{}]]", key));
    for (const toml::node& node : *table_[key].as_array()) sections.emplace_back(*node.as_table(), path_, keys);
    return sections;
  }

 private:
  const toml::table& table_;
  const std::string& path_;
};

Severities read_severities(const Section& parent) {
  const Section section = parent.table("rules", rule_names());
  Severities severities;
  for (const Text rule : rule_names()) {
    if (!section.has(rule)) continue;
    severities[std::string(rule)] =
        static_cast<Severity>(section.choice(rule, section.text(rule), {severity_names.begin(), severity_names.end()}));
  }
  return severities;
}

Patterns required_methods(const Section& section) {
  Patterns methods = section.texts("methods");
  if (methods.empty()) section.reject("methods", "given, as a pattern or a list of patterns");
  return methods;
}

Override read_override(const Section& section) {
  Override entry = {required_methods(section), read_severities(section)};
  if (entry.sets_measured_rule() &&
      !std::ranges::all_of(entry.rules, [](const auto& set) { return is_measured_rule(set.first); }))
    section.reject("rules", "either measured rules, for benchmarks, or others, for methods; use two overrides");
  return entry;
}

Requirement read_requirement(const Section& section) {
  Requirement required = {.methods = required_methods(section), .levels = section.texts("isa")};
  for (const std::string& level : required.levels)
    section.choice("isa", level, {level_names.begin(), level_names.end()});
  for (const std::string& arch : section.texts("arch"))
    required.archs.push_back(static_cast<Arch>(section.choice("arch", arch, {"x64", "x86", "arm64"}) + 1));
  required.min_bits = static_cast<int>(section.number("min_bits", 2048).value_or(0));
  constexpr std::array costs = {Expense::check,  Expense::call,   Expense::allocation, Expense::stack,
                                Expense::divide, Expense::helper, Expense::lock};
  for (const std::string& rule : section.texts("forbid")) {
    required.forbidden.push_back(costs[section.choice(
        "forbid", rule,
        {"bounds-check", "call", "allocation", "stack-traffic", "division", "runtime-helper", "lock"})]);
  }
  return required;
}

// One cause has a fingerprint for each instantiation, level or method.
std::vector<Acceptance> read_acceptances(const Section& section) {
  constexpr Text wanted = "the 16 hex digits that the report prints, or a list of those";
  std::vector<Acceptance> acceptances;
  for (const std::string& digits : section.texts("fingerprint")) {
    const std::optional<uint64_t> fingerprint = digits.size() == 16 ? parse_hex(digits) : std::nullopt;
    if (!fingerprint) section.reject("fingerprint", wanted);
    acceptances.push_back({*fingerprint, section.text("reason")});
  }
  if (acceptances.empty()) section.reject("fingerprint", wanted);
  if (trim(section.text("reason")).empty()) section.reject("reason", "given: say why the regression is acceptable");
  return acceptances;
}

double read_slower(const Section& section, std::optional<double> usual) {
  const double slower = section.number("slower", 1000).value_or(usual.value_or(0));
  if (slower <= 1) section.reject("slower", "more than 1, such as 1.5 for half as long again");
  return slower;
}

MeasureSettings read_measuring(const Section& root) {
  const Section section = root.table("measure", {"enabled", "project", "filter", "budget", "slower", "override"});
  const MeasureSettings usual;
  MeasureSettings settings = {.enabled = section.flag("enabled"),
                              .projects = section.texts("project"),
                              .filter = section.texts("filter"),
                              .budget_seconds = section.number("budget", 1e7).value_or(usual.budget_seconds),
                              .slower = read_slower(section, usual.slower)};
  if (settings.budget_seconds < 1) section.reject("budget", "at least 1 second");
  for (const Section& entry : section.tables("override", {"benchmarks", "slower"})) {
    if (entry.texts("benchmarks").empty()) entry.reject("benchmarks", "given, as a pattern or a list of patterns");
    settings.overrides.push_back({entry.texts("benchmarks"), read_slower(entry, std::nullopt)});
  }
  return settings;
}

Policy read_policy(const Section& root) {
  Policy policy;
  if (root.number("version", 1e6).value_or(policy_version) != policy_version)
    root.reject("version", "1, the newest that this jitgate reads");
  constexpr std::array levels = {Severity::error, Severity::warning, Severity::off};
  if (root.has("fail_on"))
    policy.fail_on = levels[root.choice("fail_on", root.text("fail_on"), {"error", "warning", "never"})];
  policy.include = root.texts("include");
  policy.ignore = root.texts("ignore");
  policy.hot = root.texts("hot");
  policy.rules = read_severities(root);

  const Section limits = root.table("thresholds", {"slower", "hot_in_method", "hot_in_run", "shift"});
  const Thresholds usual;
  policy.thresholds = {.slower = read_slower(limits, usual.slower),
                       .hot_in_method = limits.number("hot_in_method", 100).value_or(usual.hot_in_method),
                       .hot_in_run = limits.number("hot_in_run", 100).value_or(usual.hot_in_run),
                       .shift = limits.number("shift", 100).value_or(usual.shift)};

  const Section size = root.table("size", {"max_growth_bytes", "max_growth_percent"});
  if (const auto bytes = size.number("max_growth_bytes", 1e12)) policy.max_growth_bytes = static_cast<int64_t>(*bytes);
  policy.max_growth_percent = size.number("max_growth_percent", 1e6);

  for (const Section& entry : root.tables("override", {"methods", "rules"}))
    policy.overrides.push_back(read_override(entry));
  for (const Section& entry : root.tables("require", {"methods", "arch", "isa", "min_bits", "forbid"}))
    policy.requirements.push_back(read_requirement(entry));
  for (const Section& entry : root.tables("accept", {"fingerprint", "reason"}))
    std::ranges::move(read_acceptances(entry), std::back_inserter(policy.accepted));

  const Section record =
      root.table("record", {"project", "framework", "baseline", "isa", "instantiate", "configuration", "properties"});
  policy.record = {.projects = record.texts("project"),
                   .framework = record.text("framework"),
                   .baseline = record.text("baseline"),
                   .isa = record.texts("isa"),
                   .instantiate = record.texts("instantiate"),
                   .configuration = record.text("configuration"),
                   .properties = record.texts("properties")};
  std::erase(policy.record.projects, "");
  policy.measure = read_measuring(root);
  return policy;
}

}  // namespace

Policy parse_policy(Text toml, const std::string& path) {
  try {
    const toml::table table = toml::parse(toml);
    Policy policy = read_policy({table,
                                 path,
                                 {"version", "fail_on", "include", "ignore", "hot", "rules", "thresholds", "size",
                                  "override", "require", "accept", "record", "measure"}});
    policy.path = path;
    return policy;
  } catch (const toml::parse_error& error) {
    fail("{}:{}: not valid TOML: {}", path, error.source().begin.line, error.description());
  }
}

}  // namespace jitgate
