// Log commands that put findings on the pull request. Both services show ten of each level for a step.
#include <fmt/core.h>

#include "engine/model/wording.h"
#include "engine/report/escape.h"
#include "engine/report/reports.h"

namespace jitgate {
namespace {

std::string github_message(Text text) { return replace_all(plain_text(text), "%", "%25"); }
std::string github_property(Text text) {
  return replace_all(replace_all(github_message(text), ":", "%3A"), ",", "%2C");
}

}  // namespace

std::string azure_value(Text text) {
  return replace_all(replace_all(replace_all(plain_text(text), "%", "%AZP25"), ";", "%3B"), "]", "%5D");
}

void write_annotations(const Outcome& outcome, CiSystem system, const Sink& sink) {
  constexpr int most_of_a_level = 10;
  std::array<int, 2> written{};
  for (const Entry& entry : group_findings(outcome, Severity::warning)) {
    const Finding& finding = *entry.first;
    const bool fails = outcome.fails(finding);
    if (!finding.counts() || ++written[fails ? 1 : 0] > most_of_a_level) continue;
    const Text level = fails ? "error" : "warning";
    const std::string scopes = scopes_text(finding);
    // An escape can make one byte four, and the limit is 4,096 characters.
    const std::string message = shortened(
        fmt::format("{}{}: {}{}{}", shortened(subject_of(finding), 300), scopes.empty() ? "" : " (" + scopes + ")",
                    full_message(finding), entry.others.empty() ? "" : fmt::format(" {}.", others_phrase(entry)),
                    finding.statement.empty() ? "" : fmt::format(" Statement: {}", finding.statement)),
        1000);
    const Text file = file_in(finding.source);
    const uint64_t line = line_in(finding.source);
    if (system == CiSystem::github) {
      sink(fmt::format("::{} {}title=jitgate {}::{}\n", level,
                       line == 0 ? "" : fmt::format("file={},line={},", github_property(file), line), finding.rule,
                       github_message(message)));
    } else if (system == CiSystem::azure) {
      sink(fmt::format("##vso[task.logissue type={};{}code={}]{}\n", level,
                       line == 0 ? "" : fmt::format("sourcepath={};linenumber={};", azure_value(file), line),
                       finding.rule, azure_value(message)));
    }
  }
}

}  // namespace jitgate
