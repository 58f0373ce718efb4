#include "cli/commands/bisect.h"

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/output/publish.h"
#include "cli/stages/regression.h"
#include "engine/model/rule.h"
#include "engine/model/wording.h"
#include "engine/report/escape.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// A comparison, with the folder that it reads from.
struct Compared {
  TemporaryFolder scratch;
  JudgedChange judged;

  Compared(ChangeOptions command, const Options& options, const std::string& base, const std::string& diff)
      : judged(judge(std::move(command), options, {base, diff})) {}

  Comparison& comparison() { return judged.compared.comparison; }

 private:
  JudgedChange judge(ChangeOptions command, const Options& options, Strings commits) {
    const NoOrphans no_orphans;
    command.sides.refs = std::move(commits);
    return judge_change(command, options, scratch);
  }
};

struct Found {
  std::string last_good;
  Strings suspects;                // the last is bad, and the others could not be judged
  std::string merge;               // that brought them in, if they are of another branch
  std::unique_ptr<Compared> step;  // that showed the last of them to be bad
};

class Search {
 public:
  Search(const Repository& repository, ChangeOptions command, Options options, Regression regression)
      : repository_(repository),
        command_(std::move(command)),
        options_(std::move(options)),
        regression_(std::move(regression)) {
    command_.measuring.is_wanted = is_measured_rule(regression_.rule);
    command_.measuring.filter = {regression_.subject};
    // The policy is today's, and may name what an earlier commit lacks. Trouble in other methods does not matter here.
    options_.allow_partial = options_.patterns_may_miss = true;
  }

  // `step` has compared the two.
  Found between(const std::string& good, const std::string& bad, std::unique_ptr<Compared> step) {
    const std::vector<Repository::Step> path = repository_.path_between(good, bad);
    const auto [last_good, first_bad] = bisect(path.size(), [&](size_t index, size_t left) {
      log_step(fmt::format("{} left; trying {}", counted(static_cast<int64_t>(left), "commit"),
                           repository_.describe_commit(path[index].commit)));
      return judge(good, path[index].commit, step);
    });
    Found found = {path[last_good].commit, {}, "", std::move(step)};
    for (size_t index = last_good + 1; index <= first_bad; ++index) found.suspects.push_back(path[index].commit);
    for (const std::string& branch : found.suspects.size() == 1 ? path[first_bad].other_parents : Strings{}) {
      const std::optional<std::string> fork = repository_.common_ancestor(found.last_good, branch);
      std::unique_ptr<Compared> of_branch;
      log_step(fmt::format("{} is a merge; trying the branch that it brought in", path[first_bad].commit.substr(0, 8)));
      if (!fork || *fork == branch || judge(*fork, branch, of_branch) != CommitState::bad) continue;
      Found in_branch = between(*fork, branch, std::move(of_branch));
      in_branch.merge = path[first_bad].commit;
      return in_branch;
    }
    return found;
  }

  // Without the changes that came before it, unless the regression only shows with them.
  void narrow_report(Found& found) {
    if (found.step->judged.revisions.sides.base.commit == found.last_good) return;
    log_step("comparing it with the last good commit, for the report");
    judge_quietly(found.last_good, found.suspects.back(), found.step);
  }

  const std::string& why_skipped(const std::string& commit) const { return why_skipped_.at(commit); }

 private:
  // `if_bad` gets the comparison only if that has the regression.
  CommitState judge_quietly(const std::string& good, const std::string& commit, std::unique_ptr<Compared>& if_bad) {
    std::string& why = why_skipped_[commit];
    CommitState state = CommitState::skipped;
    try {
      auto step = std::make_unique<Compared>(command_, options_, good, commit);
      state = state_of(step->comparison(), regression_, why);
      if (state == CommitState::bad) if_bad = std::move(step);
    } catch (const std::runtime_error& error) {
      throw_if_signalled();
      why = before(error.what(), ", in " + commit.substr(0, 8));
    }
    return state;
  }

  CommitState judge(const std::string& good, const std::string& commit, std::unique_ptr<Compared>& if_bad) {
    const CommitState state = judge_quietly(good, commit, if_bad);
    constexpr std::array<Text, 3> words = {"is good", "has the regression", "is skipped: "};
    log_step(fmt::format("{} {}{}", commit.substr(0, 8), words[static_cast<size_t>(state)], why_skipped(commit)));
    return state;
  }

  const Repository& repository_;
  ChangeOptions command_;
  Options options_;
  Regression regression_;
  std::map<std::string, std::string> why_skipped_;
};

Strings describe_result(const Found& found, const Regression& regression, const Search& search,
                        const Repository& repository) {
  const std::string& what = regression.description;
  const std::string bad = repository.describe_commit(found.suspects.back());
  Strings lines;
  if (found.suspects.size() == 1) {
    lines.push_back(fmt::format("The first commit with {} is {}.", what, bad));
  } else {
    lines.push_back(
        fmt::format("The first commit with {} is one of {}, since only the last of them could be judged: {}.", what,
                    found.suspects.size(), bad));
    for (const std::string& commit : std::span(found.suspects).first(found.suspects.size() - 1))
      lines.push_back(fmt::format("Skipped {}: {}", repository.describe_commit(commit), search.why_skipped(commit)));
  }
  if (!found.merge.empty())
    lines.push_back(fmt::format("It came in with the merge {}.", repository.describe_commit(found.merge)));
  return lines;
}

// Where GOOD has moved on, the search starts at the last commit that both have.
Both<std::string> choose_ends(const Repository& repository, const Strings& refs) {
  const std::string bad_ref = refs.size() > 1 ? refs[1] : "HEAD";
  const std::string bad = repository.commit_of(bad_ref);
  const std::optional<std::string> good = repository.common_ancestor(repository.commit_of(refs[0]), bad);
  if (!good)
    fail("{}: has no history in common with {}{}", refs[0], bad_ref,
         repository.is_shallow() ? " in this shallow clone; run `git fetch --unshallow`" : "");
  if (*good == bad)
    fail("{}: has no commit that {} lacks; give the older commit first, and commit any edits", bad_ref, refs[0]);
  return {*good, bad};
}

// An earlier commit may lack the benchmark, or have it in another form.
BorrowedFiles benchmarks_for_all_steps(const Repository& repository, const std::string& commit,
                                       const ChangeOptions& command, const Options& options, TemporaryFolder& scratch) {
  const Revisions revisions = {.repository = repository};
  const RecordingOptions recording = with_policy_defaults(command.recording, options.policy);
  const WorkspaceRequest request = {revisions, recording.build, recording.both, options};
  SideTrees sides = sides_without_trees(request);
  const SourceTree tree = check_out({commit, "the benchmarks"}, request, sides, scratch);
  return files_of_benchmarks(with_policy_defaults(command.measuring, options.policy).projects, sides.user_root, tree);
}

}  // namespace

void clear_old_reports(const BisectOptions& command) { clear_old_reports(command.report, nullptr); }

int run_bisect(const BisectOptions& given) {
  ChangeOptions command = given;
  const Options options = options_from(command.selection);
  for (const std::string& rule : command.report.rules) require_rule(rule);
  const Repository repository = Repository::require("bisect");
  const auto [good, bad] = choose_ends(repository, command.sides.refs);
  const bool measures = command.measuring.is_wanted.value_or(
      !command.measuring.filter.empty() || std::ranges::any_of(command.report.rules, is_measured_rule));
  command.measuring.is_wanted = measures;
  TemporaryFolder scratch;
  if (measures)
    command.sides.benchmarks =
        benchmarks_for_all_steps(repository, command.sides.refs.size() > 1 ? bad : "", command, options, scratch);

  auto whole = std::make_unique<Compared>(command, options, good, bad);
  const std::optional<Regression> regression = choose_regression(whole->comparison(), {command.report.rules, measures});
  Strings result = {fmt::format("There is no {}error or warning{} from {} to {}, so there is no commit to find.",
                                measures ? "measured " : "", command.report.rules.empty() ? "" : " of that rule",
                                good.substr(0, 8), bad.substr(0, 8))};
  if (regression) {
    log_step("looking for " + regression->description);
    Search search(repository, command, options, *regression);
    Found found = search.between(good, bad, std::move(whole));
    search.narrow_report(found);
    result = describe_result(found, *regression, search, repository);
    whole = std::move(found.step);
  }
  Outcome& outcome = whole->comparison().outcome;
  outcome.put_notices_first(result);
  if (regression) std::tie(outcome.failed, outcome.fail_on) = std::pair(true, Severity::warning);
  publish(outcome, &whole->comparison(), command.report, options.parallel, nullptr);
  // A long report would hide it.
  if (regression && command.report.json != "-" && command.report.markdown != "-")
    write_stdout([&](const Sink& sink) { sink("\n" + plain_text(result[0]) + "\n"); });
  return regression ? 1 : 0;
}

}  // namespace jitgate
