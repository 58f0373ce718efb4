#include "engine/gate/verdict.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "engine/gate/fingerprints.h"
#include "engine/gate/shards.h"
#include "engine/model/rule.h"
#include "engine/model/wording.h"

namespace jitgate {
namespace {

// The first of the findings that differ only in their scope stands for the rest.
void join_scopes(std::vector<Finding>& findings) {
  if (std::ranges::all_of(findings, [&](const Finding& finding) { return finding.scope == findings[0].scope; })) return;
  std::map<std::tuple<Text, Text, Direction, bool>, Finding*> firsts;
  const auto occurrence_of = [](const Finding& finding) {
    return Occurrence{finding.scope, finding.severity, finding.fingerprint};
  };
  for (Finding& finding : findings) {
    if (finding.explains_benchmark) continue;
    Finding& first = *firsts.try_emplace({finding.method, finding.rule, finding.direction, finding.counts()}, &finding)
                          .first->second;
    if (finding.scope == first.scope) continue;
    if (!first.occurrences) first.occurrences = std::make_shared<std::vector<Occurrence>>(1, occurrence_of(first));
    const auto place = std::ranges::upper_bound(*first.occurrences, finding.scope, {}, &Occurrence::scope);
    first.occurrences->insert(place, occurrence_of(finding));
    finding.occurrences = first.occurrences;
    finding.is_repeat = true;
  }
}

// The causes in one loop share its estimate, and the loud ones come first.
void mark_repeated_estimates(std::vector<Finding>& findings) {
  std::set<std::pair<Text, Text>> told;
  for (Finding& finding : findings) {
    if (!finding.estimate || finding.is_repeat || finding.explains_benchmark) continue;
    finding.repeats_estimate = !told.emplace(finding.method, finding.estimate->text).second && !finding.is_loud();
  }
}

void rank(Outcome& outcome) {
  std::vector<Finding>& findings = outcome.findings;
  const auto key = [&](size_t index) {
    const Finding& finding = findings[index];
    const int urgency = finding.is_loud() ? (finding.counts() ? 2 : 0) + static_cast<int>(finding.severity) : 0;
    return std::tuple(-urgency, finding.direction, -finding.weight, finding.pair, finding.fingerprint,
                      Text(finding.scope), Text(finding.message));
  };
  // Findings are large, so their indexes are sorted and each then moves once.
  std::vector<size_t> order(findings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, key);
  for (size_t start = 0; start < order.size(); ++start) {
    size_t at = start;
    for (; order[at] != start; at = std::exchange(order[at], at)) std::swap(findings[at], findings[order[at]]);
    order[at] = at;
  }
  join_scopes(findings);
  mark_repeated_estimates(findings);
  outcome.failed = std::ranges::any_of(findings, [&](const Finding& finding) { return outcome.fails(finding); });
}

std::string identity(const Finding& finding) {
  return fmt::format("{}\n{}\n{}\n{}", finding.scope, finding.method, finding.rule, name_of(finding.direction));
}

template <class Number>
void add(std::optional<Number>& total, const std::optional<Number>& part) {
  if (part) total = total.value_or(0) + *part;
}

// The legs have the same source, so a namespace's methods count for the leg that has most, and its bytes for all.
void add_leg_totals(const std::string& name, const Outcome& leg, Outcome& merged) {
  for (const NamespaceTotal& total : leg.namespaces) {
    auto known = std::ranges::find(merged.namespaces, total.name, &NamespaceTotal::name);
    if (known == merged.namespaces.end()) known = merged.namespaces.insert(known, {total.name});
    known->add_other_target(total);
  }
  for (const std::string& method : leg.changed_methods) {
    if (std::ranges::count(merged.changed_methods, method) == 0) merged.changed_methods.push_back(method);
  }
  for (const auto list : {&Outcome::size_movers, &Outcome::score_movers}) {
    for (const Mover& mover : leg.*list)
      (merged.*list).push_back({fmt::format("{} ({})", mover.method, name), mover.base, mover.diff});
    std::ranges::stable_sort(merged.*list, std::greater<>(),
                             [](const Mover& mover) { return mover.diff - mover.base; });
  }
}

std::string scope_in_leg(const std::string& leg, const std::string& scope) {
  return scope.empty() ? leg : fmt::format("{}, {}", leg, scope);
}

void add_leg_measurement(const std::string& name, Measurement leg, Outcome& merged) {
  Measurement& all = merged.measured ? *merged.measured : merged.measured.emplace();
  for (Benchmark& benchmark : leg.benchmarks) {
    benchmark.scope = scope_in_leg(name, benchmark.scope);
    all.benchmarks.push_back(std::move(benchmark));
  }
  for (const std::string& method : leg.untimed_hot_methods) {
    if (std::ranges::count(all.untimed_hot_methods, method) == 0) all.untimed_hot_methods.push_back(method);
  }
}

}  // namespace

void note_if_stale(Outcome& outcome, const Acceptance& acceptance, const Policy& policy) {
  const auto finding = std::ranges::find(outcome.findings, acceptance.fingerprint, &Finding::accepted_as);
  if (finding != outcome.findings.end() && finding->accepted.empty()) {
    outcome.notices.push_back(fmt::format(
        "The fingerprint {:016x} in {} holds no size, and no longer accepts {} in {}. Replace it with {:016x}.",
        acceptance.fingerprint, policy.path, finding->rule, subject_of(*finding), finding->fingerprint));
  }
  if (finding != outcome.findings.end()) return;
  outcome.notices.push_back(
      fmt::format("Stale entry in {}: nothing has the fingerprint {:016x} (\"{}\"), so it can be removed.", policy.path,
                  acceptance.fingerprint, acceptance.reason));
}

void decide(Outcome& outcome, const Policy& policy) {
  for (const Acceptance& acceptance : policy.accepted) {
    if (outcome.summary.paired > 0 && !outcome.has_only_profiles && !is_measured_fingerprint(acceptance.fingerprint))
      note_if_stale(outcome, acceptance, policy);
  }
  rank(outcome);
}

void combine_runs(Outcome& first, std::vector<Outcome> others,
                  const std::vector<std::vector<std::string>>& compared_methods) {
  std::vector<std::map<std::string, Severity>> seen(others.size() + 1);
  for (size_t run = 0; run < seen.size(); ++run) {
    for (Finding& finding : (run == 0 ? first : others[run - 1]).findings) {
      const std::string key = identity(finding);
      const bool is_new = run > 0 && std::none_of(seen.begin(), seen.begin() + static_cast<ptrdiff_t>(run),
                                                  [&](const auto& earlier) { return earlier.contains(key); });
      seen[run][key] = std::max(seen[run][key], finding.severity);
      if (!is_new) continue;
      finding.pair = -1;
      first.findings.push_back(std::move(finding));
    }
  }
  for (Finding& finding : first.findings) {
    const std::string key = identity(finding);
    Severity least = finding.severity;
    for (size_t run = 0; run < seen.size(); ++run) {
      // A run that could not compare the method says nothing about it.
      const auto found = seen[run].find(key);
      if (found != seen[run].end()) least = std::min(least, found->second);
      if (found == seen[run].end() && std::ranges::binary_search(compared_methods[run], finding.method))
        least = Severity::off;
    }
    finding.unstable = least == Severity::off || (finding.is_loud() && least == Severity::note);
    if (!finding.unstable) finding.severity = least;
  }
  // What one pairing could not judge, another did.
  std::erase_if(first.findings,
                [](const Finding& finding) { return finding.unstable && finding.rule == name_of(RuleId::coverage); });
  first.notices.push_back(fmt::format(
      "Each base run was compared with each diff run, in {}. The counts and the listings are those of the first.",
      counted(static_cast<int64_t>(seen.size()), "pair")));
}

Outcome merge_legs(std::vector<std::pair<std::string, Outcome>> legs) {
  Outcome merged = {.base_label = "base",
                    .diff_label = fmt::format("diff on {}", counted(static_cast<int64_t>(legs.size()), "leg")),
                    .legs = std::ssize(legs),
                    .fail_on = legs[0].second.fail_on};
  legs = join_shards(std::move(legs));
  // The shards of one run read as that run, without a leg's name beside everything.
  if (legs.size() == 1 && merged.legs > 1) {
    Outcome whole = std::move(legs[0].second);
    whole.legs = merged.legs;
    for (Finding& finding : whole.findings) finding.pair = static_cast<int>(&finding - whole.findings.data());
    rank(whole);
    return whole;
  }
  Summary& total = merged.summary;
  bool failed = false;
  for (auto& [name, leg] : legs) {
    for (const auto count : {&Summary::paired, &Summary::changed, &Summary::added, &Summary::removed, &Summary::skipped,
                             &Summary::gating, &Summary::unselected})
      total.*count += leg.summary.*count;
    add(total.base_bytes, leg.summary.base_bytes);
    add(total.diff_bytes, leg.summary.diff_bytes);
    if (leg.summary.sample_coverage)
      total.sample_coverage = std::min(total.sample_coverage.value_or(100), *leg.summary.sample_coverage);
    failed = failed || leg.failed;
    merged.has_unseen_change = merged.has_unseen_change || leg.has_unseen_change;
    if (merged.under_base_policy.empty()) merged.under_base_policy = leg.under_base_policy;
    if (leg.fail_on != Severity::off && (merged.fail_on == Severity::off || leg.fail_on < merged.fail_on) && leg.failed)
      merged.fail_on = leg.fail_on;
    merged.notices.push_back(fmt::format("{}: {}, {} compared.", name, leg.failed ? "failed" : "passed",
                                         counted(leg.summary.gating, "method")));
    for (const std::string& notice : leg.notices) merged.notices.push_back(fmt::format("{}: {}", name, notice));
    for (const auto list : {&Outcome::skipped, &Outcome::unaccounted}) {
      for (Skipped& entry : leg.*list)
        (merged.*list)
            .push_back({std::move(entry.method), fmt::format("{}, {}", name, entry.side), std::move(entry.reason)});
    }
    add_leg_totals(name, leg, merged);
    if (leg.measured) add_leg_measurement(name, std::move(*leg.measured), merged);
    for (Finding& finding : leg.findings) {
      finding.scope = scope_in_leg(name, finding.scope);
      finding.pair = static_cast<int>(merged.findings.size());
      merged.findings.push_back(std::move(finding));
    }
  }
  rank(merged);
  merged.failed = failed;
  return merged;
}

}  // namespace jitgate
