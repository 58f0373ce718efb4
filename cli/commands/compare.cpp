#include "cli/commands/compare.h"

#include "cli/io/terminal.h"
#include "cli/output/publish.h"
#include "cli/workspace/base_policy.h"
#include "engine/gate/policy_file.h"
#include "engine/model/rule.h"
#include "engine/model/wording.h"
#include "normalize/read/encoding.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// Empty if it passes. A policy also chooses what is built and timed, so all of that is done again.
std::string verdict_under(const PolicyText& policy, const CompareOptions& command, Options options,
                          TemporaryFolder& scratch) {
  log_step("the change passes under its own policy; trying the base's");
  try {
    options.policy = policy.path.empty()
                         ? Policy{}
                         : parse_policy(from_utf16(policy.text, policy.path).value_or(policy.text), policy.path);
    if (!command.report.fail_on.empty()) options.policy.fail_on = fail_on_named(command.report.fail_on);
    const JudgedChange judged = judge_change(command, options, scratch);
    const Outcome& outcome = judged.compared.comparison.outcome;
    const auto failures = std::ranges::count_if(
        outcome.findings, [&](const Finding& finding) { return !finding.is_repeat && outcome.fails(finding); });
    return failures == 0 ? "" : counted(failures, outcome.fail_on == Severity::error ? "error" : "failure");
  } catch (const std::runtime_error& error) {
    throw_if_signalled();
    log_line(fmt::format("under the base's policy: {}", error.what()));
    return "no verdict";
  }
}

}  // namespace

void clear_old_reports(const CompareOptions& command) { clear_old_reports(command.report, nullptr); }

int run_compare(const CompareOptions& command) {
  const Options options = options_from(command.selection, command.report.fail_on);
  for (const std::string& rule : command.report.rules) require_rule(rule);
  TemporaryFolder scratch;
  const NoOrphans no_orphans;
  JudgedChange judged = judge_change(command, options, scratch);
  Comparison& comparison = judged.compared.comparison;
  Outcome& outcome = comparison.outcome;
  if (!outcome.failed && !command.selection.no_config) {
    if (const std::optional<PolicyText> replaced = replaced_policy(judged.revisions, command.selection.config))
      outcome.under_base_policy = verdict_under(*replaced, command, options, scratch);
  }
  return publish(outcome, &comparison, command.report, options.parallel, nullptr, {judged.baseline});
}

}  // namespace jitgate
