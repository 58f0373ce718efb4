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

// The likeliest first, and one for each rule and line: a callee's finding is made again wherever it is inlined.
std::vector<const Finding*> findings_behind(const Finding& measured, const Benchmark& benchmark,
                                            std::span<const Finding> of_code) {
  const bool is_about_bytes = measured.rule == name_of(RuleId::measured_allocation);
  std::vector<const Finding*> candidates;
  for (const Finding& finding : of_code) {
    if (finding.direction == measured.direction && !explains_nothing(finding) &&
        (!is_about_bytes || finding.rule == name_of(RuleId::allocation)) && runs_method_of(benchmark, finding))
      candidates.push_back(&finding);
  }
  const auto is_in_edited_method = [&](const Finding* finding) {
    return std::ranges::find(benchmark.reaches, finding->method, &ReachedMethod::name)->is_edited;
  };
  std::ranges::sort(candidates, std::greater<>(), [&](const Finding* finding) {
    return std::tuple(finding->severity, is_in_edited_method(finding), finding->weight, finding->fingerprint);
  });
  std::vector<const Finding*> causes;
  for (const Finding* finding : candidates) {
    const auto repeats = [&](const Finding* cause) {
      return cause->rule == finding->rule && cause->source == finding->source;
    };
    if (causes.size() < most_causes_named && std::ranges::none_of(causes, repeats)) causes.push_back(finding);
  }
  return causes;
}

std::string method_and_place(Text method, Text source) {
  return dotted_name(method) + (source.empty() ? "" : fmt::format(" ({})", source));
}

std::string list_of_methods(const std::vector<const ReachedMethod*>& methods) {
  std::vector<std::string> names;
  for (const ReachedMethod* method : std::span(methods).first(std::min(methods.size(), most_causes_named)))
    names.push_back(method_and_place(method->name, method->source));
  return joined(names, ", ") +
         (names.size() < methods.size() ? fmt::format(" and {} more", methods.size() - names.size()) : "");
}

}  // namespace

bool runs_method_of(const Benchmark& benchmark, const Finding& finding) {
  return benchmark.scope == finding.scope &&
         std::ranges::count(benchmark.reaches, finding.method, &ReachedMethod::name) > 0;
}

void explain_measured(Finding& finding, const Benchmark& benchmark, std::span<const Finding> of_code) {
  const std::vector<const Finding*> causes = findings_behind(finding, benchmark, of_code);
  const bool has_edited = std::ranges::any_of(benchmark.reaches, &ReachedMethod::is_edited);
  std::vector<const ReachedMethod*> others;
  for (const ReachedMethod& method : benchmark.reaches) {
    const bool is_named =
        std::ranges::any_of(causes, [&](const Finding* cause) { return cause->method == method.name; });
    if (!is_named && (method.is_edited || (!has_edited && causes.empty()))) others.push_back(&method);
  }

  // The compiler's own methods, such as a closure's constructor, have no line to change.
  const auto lacks_source = [](const ReachedMethod* method) { return method->source.empty(); };
  if (!causes.empty() || !std::ranges::all_of(others, lacks_source)) std::erase_if(others, lacks_source);

  std::vector<std::string> sentences;
  for (const Finding* cause : causes) {
    const std::string found = fmt::format("{} in {}", cause->rule, method_and_place(cause->method, cause->source));
    sentences.push_back(sentences.empty() ? fmt::format("Cause: {}. {}", found, cause->message)
                                          : fmt::format("Also {}.", found));
  }
  if (!others.empty()) {
    sentences.push_back(fmt::format("It {}runs the {} {}.", causes.empty() ? "" : "also ",
                                    has_edited ? "edited" : "changed", list_of_methods(others)));
  }
  finding.reason = joined(sentences, " ");

  uint64_t origin = hash_text(without_parameters(benchmark.name));
  if (!causes.empty()) {
    const Finding& cause = *causes[0];
    origin = mix_hash(cause.cause, hash_text(dotted_name(cause.method)));
    std::tie(finding.pair, finding.source, finding.statement) = std::tie(cause.pair, cause.source, cause.statement);
    std::tie(finding.base.marks, finding.diff.marks) = std::tie(cause.base.marks, cause.diff.marks);
  } else if (!others.empty()) {
    origin = hash_text(finding.reason);
    std::tie(finding.source, finding.statement) = std::tie(others[0]->source, others[0]->statement);
  }
  finding.cause = mix_hash(mix_hash(origin, hash_text(finding.rule)), static_cast<uint64_t>(finding.direction));
}

}  // namespace jitgate
