#include "engine/gate/measured_cause.h"

#include "engine/model/rule.h"
#include "engine/model/wording.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

constexpr size_t most_causes_named = 3;

// Sizes say nothing of why code would take time, and in the benchmark's process a loop lies elsewhere than it was
// recorded.
bool explains_nothing(const Finding& finding) {
  return is_one_of(finding.rule, {name_of(RuleId::code_size), name_of(RuleId::frame_size), name_of(RuleId::perf_score),
                                  name_of(RuleId::loop_alignment)});
}

// Of the parts that moved in the finding's direction, those that account for much of the change, the largest first.
std::vector<const TimeSpent*> parts_behind(const Finding& measured, const Benchmark& benchmark, Direction direction) {
  constexpr double least_part_of_change = 0.2;
  std::vector<const TimeSpent*> parts;
  if (!benchmark.profile || !benchmark.time || measured.rule != name_of(RuleId::measured_time)) return parts;
  const double sign = direction == Direction::regression ? 1 : -1;
  const double change = std::abs(benchmark.time->nanoseconds.diff - benchmark.time->nanoseconds.base);
  for (const TimeSpent& part : benchmark.profile->parts) {
    if (part.is_beyond_noise && sign * part.gain() >= least_part_of_change * change) parts.push_back(&part);
  }
  if (sign < 0) std::ranges::reverse(parts);
  while (parts.size() > most_causes_named) parts.pop_back();
  return parts;
}

std::string part_text(const TimeSpent& part) {
  return fmt::format("{} {}{}{}", part.what, time_change_text(part.nanoseconds.base, part.nanoseconds.diff),
                     part.place.empty() ? "" : ", ", part.place);
}

bool is_in_part(const Finding& finding, const TimeSpent& part) {
  return dotted_name(stable_name(finding.method)) == part.method || finding.method == part.listed_method;
}

// The likeliest first, and one for each rule and line: a callee's finding is made again wherever it is inlined.
std::vector<const Finding*> findings_behind(const Finding& measured, const Benchmark& benchmark,
                                            std::span<const Finding> of_code, const TimeSpent* part) {
  const bool is_about_bytes = measured.rule == name_of(RuleId::measured_allocation);
  std::vector<const Finding*> candidates;
  for (const Finding& finding : of_code) {
    if (finding.direction == measured.direction && !explains_nothing(finding) &&
        (!is_about_bytes || finding.rule == name_of(RuleId::allocation)) &&
        (runs_method_of(benchmark, finding) ||
         (finding.scope == benchmark.title() && finding.rule != name_of(RuleId::coverage))))
      candidates.push_back(&finding);
  }
  const auto is_in_edited_method = [&](const Finding* finding) {
    const auto reached = std::ranges::find(benchmark.reaches, finding->method, &ReachedMethod::name);
    return reached != benchmark.reaches.end() && reached->is_edited;
  };
  const auto is_where_time_went = [&](const Finding* finding) {
    return part != nullptr && is_in_part(*finding, *part);
  };
  // With samples, a remark on code that did not take the time is no cause.
  if (part != nullptr)
    std::erase_if(candidates,
                  [&](const Finding* finding) { return !is_where_time_went(finding) && !finding->is_loud(); });
  std::ranges::sort(candidates, std::greater<>(), [&](const Finding* finding) {
    return std::tuple(is_where_time_went(finding), finding->severity, is_in_edited_method(finding), finding->weight,
                      finding->fingerprint);
  });
  std::vector<const Finding*> causes;
  for (const Finding* finding : candidates) {
    const auto repeats = [&](const Finding* cause) {
      return cause->rule == finding->rule && (cause->source == finding->source || cause->scope != finding->scope);
    };
    if (causes.size() < most_causes_named && std::ranges::none_of(causes, repeats)) causes.push_back(finding);
  }
  return causes;
}

std::string method_and_place(Text method, Text source) {
  return callee_text(method) + (source.empty() ? "" : fmt::format(" ({})", source));
}

std::string list_of_methods(const std::vector<const ReachedMethod*>& methods) {
  std::vector<std::string> names;
  for (const ReachedMethod* method : std::span(methods).first(std::min(methods.size(), most_causes_named)))
    names.push_back(method_and_place(method->name, method->source));
  return joined(names, ", ") +
         (names.size() < methods.size() ? fmt::format(" and {} more", methods.size() - names.size()) : "");
}

// The edited methods that no cause names or, for want of any other explanation, all that changed.
std::vector<const ReachedMethod*> other_changed_methods(const Benchmark& benchmark,
                                                        const std::vector<const Finding*>& causes, bool has_part) {
  const bool takes_all =
      causes.empty() && !has_part && std::ranges::none_of(benchmark.reaches, &ReachedMethod::is_edited);
  std::vector<const ReachedMethod*> others;
  for (const ReachedMethod& method : benchmark.reaches) {
    const bool is_named = std::ranges::any_of(causes, [&](const Finding* cause) {
      return cause->method == method.name || (!cause->source.empty() && cause->source == method.source);
    });
    if (!is_named && (method.is_edited || takes_all)) others.push_back(&method);
  }
  // The compiler's own methods, such as a closure's constructor, have no line to change.
  const auto lacks_source = [](const ReachedMethod* method) { return method->source.empty(); };
  if (!causes.empty() || !std::ranges::all_of(others, lacks_source)) std::erase_if(others, lacks_source);
  return others;
}

}  // namespace

bool runs_method_of(const Benchmark& benchmark, const Finding& finding) {
  return benchmark.scope == finding.scope &&
         std::ranges::count(benchmark.reaches, finding.method, &ReachedMethod::name) > 0;
}

void explain_measured(Finding& finding, const Benchmark& benchmark, std::span<const Finding> of_code) {
  const std::vector<const TimeSpent*> parts = parts_behind(finding, benchmark, finding.direction);
  const TimeSpent* const part = parts.empty() ? nullptr : parts[0];
  const std::vector<const Finding*> causes = findings_behind(finding, benchmark, of_code, part);
  const std::vector<const ReachedMethod*> others = other_changed_methods(benchmark, causes, part != nullptr);

  std::vector<std::string> sentences;
  sentences.reserve(parts.size());
  for (const TimeSpent* each : parts)
    sentences.push_back(fmt::format("{} {}.", each == part ? "Cause:" : "Also", part_text(*each)));
  const Direction opposite =
      finding.direction == Direction::regression ? Direction::improvement : Direction::regression;
  if (const std::vector<const TimeSpent*> against = parts_behind(finding, benchmark, opposite);
      part != nullptr && !against.empty())
    sentences.push_back(fmt::format("Against that, {}.", part_text(*against[0])));
  for (const Finding* cause : causes) {
    // In code that ran, the line may be of any method that was inlined.
    const bool has_only_line = cause->scope == benchmark.title() && !cause->source.empty();
    const std::string found =
        has_only_line ? fmt::format("{} at {}", cause->rule, cause->source)
                      : fmt::format("{} in {}", cause->rule, method_and_place(cause->method, cause->source));
    const Text lead = cause != causes[0] ? "Also" : part == nullptr ? "Cause:" : "In the code:";
    sentences.push_back(fmt::format("{} {}.", lead, found));
    // A warning or an error of the recorded code follows with its own words.
    if (cause != causes[0] || (cause->is_loud() && cause->scope != benchmark.title())) continue;
    sentences.push_back(cause->message);
    if (!cause->reason.empty()) sentences.push_back(cause->reason);
  }
  if (!others.empty()) {
    sentences.push_back(fmt::format("It {}runs the {} {}.", causes.empty() ? "" : "also ",
                                    others[0]->is_edited ? "edited" : "changed", list_of_methods(others)));
  }
  finding.reason = joined(sentences, " ");

  uint64_t origin = hash_text(without_parameters(benchmark.name));
  const auto edit_in_part = std::ranges::find_if(others, [&](const ReachedMethod* method) {
    return part != nullptr && method->is_edited && dotted_name(stable_name(method->name)) == part->method;
  });
  if (!causes.empty() && (part == nullptr || is_in_part(*causes[0], *part) || causes[0]->severity == Severity::error)) {
    const Finding& cause = *causes[0];
    origin = mix_hash(cause.cause, hash_text(dotted_name(cause.method)));
    std::tie(finding.pair, finding.source, finding.statement) = std::tie(cause.pair, cause.source, cause.statement);
    std::tie(finding.base.marks, finding.diff.marks) = std::tie(cause.base.marks, cause.diff.marks);
  } else if (!others.empty() && (part == nullptr || !part->is_call || edit_in_part == others.end())) {
    // Where the time went into code that is as it was, the line to change is the edited one.
    const ReachedMethod& method = **(edit_in_part == others.end() ? others.begin() : edit_in_part);
    origin = hash_text(list_of_methods(others));
    std::tie(finding.source, finding.statement) = std::tie(method.source, method.statement);
  } else if (part != nullptr) {
    origin = hash_text(part->what + part->method);
    std::tie(finding.source, finding.statement) = std::tie(part->source, part->statement);
  }
  finding.cause = mix_hash(mix_hash(origin, hash_text(finding.rule)), static_cast<uint64_t>(finding.direction));
}

}  // namespace jitgate
