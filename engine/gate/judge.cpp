// The region is judged, and its causes only explain it: its severity goes to the cause that explains most, and the
// others are notes. What the policy accepts, lowers or turns off is taken out of the range first.
#include "engine/gate/judge.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/estimate/figures.h"
#include "engine/gate/earlier_fingerprints.h"
#include "engine/gate/severity.h"
#include "normalize/model/helpers.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// A first allocation or lock brings collections or contention that the model does not count, so it fails from less.
constexpr double threshold_of_first_kind = 1.1;

// What all the findings of one method share.
struct JudgedMethod {
  const Method& method;
  const Origin& origin;
  const Policy& policy;
  std::string name = display_name(method.name);
  uint64_t identity = identity_of(method.name);
};

// With its acceptance, and still without a severity.
Finding make_finding(const Observation& seen, const JudgedMethod& judged, const Tally& tally, const Code* diff) {
  const Method& method = judged.method;
  Finding finding = {.rule = name_of(seen.rule),
                     .direction = seen.direction,
                     .names_culprit = seen.names_culprit,
                     .weight = seen.weight,
                     .cause = cause_of(seen),
                     .fingerprint = fingerprint_of(seen, judged.identity, tally),
                     .method = judged.name,
                     .message = seen.message,
                     .scope = judged.origin.scope,
                     .source = std::string(seen.place.empty() && method.has_source ? method.place : seen.place),
                     .statement = std::string(seen.statement),
                     .reason = seen.reason,
                     .base = seen.evidence.base,
                     .diff = seen.evidence.diff};
  if (seen.culprit && std::ranges::count(finding.diff.marks, *seen.culprit) == 0)
    finding.diff.marks.push_back(*seen.culprit);
  if (judged.policy.accepted.empty() || seen.direction == Direction::improvement) return finding;
  std::vector<std::string> callees;
  for (const int mark : seen.evidence.diff.marks) {
    if (diff != nullptr && diff->leaves_by((*diff)[mark])) callees.push_back(dotted_name((*diff)[mark].symbol));
  }
  const EarlierFingerprints earlier(seen, method.name, tally, callees);
  for (const auto& [stored, reason] : judged.policy.accepted) {
    const bool is_accepted = covers(stored, finding.fingerprint) || earlier.cover(stored);
    if (is_accepted || earlier.lack_size(stored)) finding.accepted_as = stored;
    if (is_accepted) finding.accepted = reason;
    if (is_accepted) break;
  }
  return finding;
}

// A new call spills registers, a new object is stored through a barrier, and a callee's allocation is also a call.
bool brings_along(const Observation& cause, const Observation& seen) {
  if (cause.rule != RuleId::call && cause.rule != RuleId::allocation && cause.rule != RuleId::lock) return false;
  if (seen.rule == RuleId::stack_traffic) return seen.evidence.diff.count >= 0;
  if (cause.rule == RuleId::call) return false;
  const std::vector<int>& marks = seen.evidence.diff.marks;
  return (seen.rule == RuleId::runtime_helper &&
          (seen.kind.empty() || helper_named(seen.kind) == Helper::write_barrier)) ||
         (seen.rule == RuleId::call && std::ranges::find_first_of(marks, cause.evidence.diff.marks) != marks.end());
}

bool is_regression(const Observation& seen) { return seen.direction == Direction::regression; }

Estimated region_of(const JudgedPair& pair, size_t index, Heat heat, std::span<const Observation> observations) {
  return {pair.bodies,       pair.regions, pair.regions.list[index],
          pair.inlining,     observations, pair.heat.calling_cycles,
          heat == Heat::lean};
}

Heat heat_at(const JudgedPair& pair, size_t region) {
  return heat_of(pair.bodies, pair.regions.list[region], pair.heat, pair.policy.thresholds);
}

// Of those that are hot.
std::optional<size_t> heaviest_region(const JudgedPair& pair) {
  const std::vector<Region>& regions = pair.regions.list;
  const auto weight = [&](size_t index) {
    return std::pair(share_of(pair.bodies.diff, regions[index], Side::diff), regions[index].sides.diff.price.total());
  };
  std::optional<size_t> heaviest;
  for (size_t index = 0; index < regions.size(); ++index) {
    if (heat_at(pair, index) >= Heat::lean && (!heaviest || weight(index) > weight(*heaviest))) heaviest = index;
  }
  return heaviest;
}

class Judge {
 public:
  Judge(const JudgedPair& pair, Observations observations)
      : pair_(pair),
        observations_(std::move(observations)),
        judged_{pair.bodies.diff.method, pair.bodies.diff.origin, pair.policy} {}

  std::vector<Finding> run() {
    for (Observation& seen : observations_) allow_for_inlining(seen);
    std::ranges::stable_sort(observations_, std::greater<>(), [](const Observation& seen) {
      return std::tuple(seen.region, is_regression(seen), !seen.is_minor, seen.claim == Claim::first_kind,
                        seen.explains);
    });
    std::vector<std::span<Observation>> groups;
    for (auto first = observations_.begin(); first != observations_.end(); first += std::ssize(groups.back()))
      groups.emplace_back(first, std::find_if(first, observations_.end(),
                                              [&](const Observation& seen) { return seen.region != first->region; }));
    for (const std::span<Observation> group : groups) withdraw_unproven_gains(group);
    for (const std::span<Observation> group : groups) add_to_tallies(group);
    for (const std::span<Observation> group : groups)
      group[0].region ? judge_region(*group[0].region, group) : judge_rest(group);
    return merge_repeats();
  }

 private:
  void allow_for_inlining(Observation& seen) const {
    const std::vector<int>& marks = seen.evidence.diff.marks;
    seen.came_in_line = seen.region && !marks.empty() && std::ranges::all_of(marks, [&](int mark) {
                          return pair_.inlining.has_call_at(pair_.bodies.diff.analysis, mark);
                        });
    if (seen.came_in_line && seen.claim == Claim::first_kind) seen.claim = Claim::cause;
    const auto took_vectors = [](const InlinedCallee& callee) {
      return callee.caller == Side::diff && callee.has_vectors;
    };
    if (seen.rule == RuleId::vector_width && seen.evidence.diff.bits == 0 &&
        std::ranges::any_of(pair_.inlining.callees, took_vectors))
      std::tie(seen.claim, seen.direction) = std::pair(Claim::remark, Direction::change);
  }

  // Less code of some kind is an improvement only where that makes it faster. What is of no region comes last.
  void withdraw_unproven_gains(std::span<Observation> group) {
    for (Observation& seen : group) {
      if (seen.direction != Direction::improvement || seen.rule == RuleId::tier) continue;
      const bool is_proven = seen.region ? is_surely_faster(region_of(pair_, *seen.region, Heat::hot, group), seen)
                                         : has_gain_ || pair_.bodies.diff.analysis.code.size() == 0;
      has_gain_ = has_gain_ || is_proven;
      if (!is_proven) seen.direction = Direction::change;
    }
  }

  // What no cause explains counts with the leading one, since accepting that accepts it too.
  void add_to_tallies(std::span<const Observation> group) {
    const std::optional<size_t> region = group[0].region;
    const double base = region ? pair_.regions.list[*region].cycles(Side::base) : 0;
    for (const Observation& seen : group) {
      if (seen.is_minor) tallies_[cause_of(group[0])].cycles.diff += seen.explains;
      Tally& tally = tallies_[cause_of(seen)];
      tally.size += std::max<int64_t>(seen.size, 1);
      tally.starts_at += seen.starts_at;
      tally.places += !region || heat_at(pair_, *region) >= Heat::lean ? 1 : 0;
      tally.cycles = {tally.cycles.base + base, tally.cycles.diff + base + seen.explains};
    }
  }

  Finding finding_of(const Observation& seen) {
    Tally tally = tallies_[cause_of(seen)];
    tally.places = std::max(tally.places, 1);
    return make_finding(seen, judged_, tally, &pair_.bodies.diff.analysis.code);
  }

  void judge_rest(std::span<const Observation> group) {
    const std::optional<size_t> heaviest = heaviest_region(pair_);
    const auto made = heaviest ? estimates_.find(*heaviest) : estimates_.end();
    const SharedEstimate estimate = made == estimates_.end() ? estimate_of_method(pair_) : made->second;
    for (const Observation& seen : group) {
      Finding& finding = findings_.emplace_back(finding_of(seen));
      finding.severity = severity_under(pair_.policy, seen.rule, judged_.name, {seen.claim, seen.direction});
      finding.estimate = estimate;
    }
  }

  std::vector<const Observation*> find_excused(std::span<const Observation> group,
                                               std::span<const Finding> findings) const {
    std::vector<const Observation*> excused;
    for (size_t index = 0; index < group.size() && is_regression(group[index]); ++index) {
      const Observation& seen = group[index];
      const bool is_lowered =
          pair_.policy.severity_for(name_of(seen.rule), judged_.name).value_or(Severity::error) < Severity::error;
      const bool is_brought =
          std::ranges::any_of(excused, [&](const Observation* cause) { return brings_along(*cause, seen); });
      const bool goes_with_first = seen.is_minor && seen.explains > 0;
      if (is_lowered || is_brought || !findings[goes_with_first ? 0 : index].accepted.empty()) excused.push_back(&seen);
    }
    return excused;
  }

  // Whether it runs even if the guessed branches lean away from it. In a callee, only the cycles show that.
  bool is_sure_to_run(const Observation& seen) const {
    const std::vector<int>& marks = seen.evidence.diff.marks;
    const Analysis& diff = pair_.bodies.diff.analysis;
    if (marks.empty()) return true;
    if (diff.frequency_of(marks[0], to_light) == 0) return false;
    if (pair_.inlining.may_have_inlined ||
        (pair_.inlining.has_other_jit && diff.notes[marks[0]].expense == Expense::call))
      return false;
    if (diff.notes[marks[0]].expense != Expense::call || diff.notes[marks[0]].callee != nullptr) return true;
    const Both<Portion>& sides = pair_.regions.list[*seen.region].sides;
    return sides.diff.price.leaning[to_light].cycles - sides.base.price.leaning[to_light].cycles >= seen.explains / 2;
  }

  Placement place_for(const Observation& seen, const Range& range, Heat heat) const {
    const bool is_sure_first =
        seen.claim == Claim::first_kind && heat == Heat::hot && range.is_comparable && is_sure_to_run(seen);
    return is_sure_first && range.middle >= threshold_of_first_kind ? Placement::above
                                                                    : place(range, pair_.policy.thresholds.slower);
  }

  // What is sure to run explains an error, however much more may be behind a condition.
  static const Observation* leading_cause(std::span<const Observation> group,
                                          const std::vector<const Observation*>& excused, const auto& is_error) {
    const Observation* leading = nullptr;
    for (const Observation& seen : group) {
      if (!is_regression(seen) || std::ranges::count(excused, &seen) > 0) continue;
      if (leading == nullptr) leading = &seen;
      if (!seen.on_rare_path && !seen.may_be_foreign && is_error(seen)) return &seen;
    }
    return leading;
  }

  void judge_region(size_t index, std::span<const Observation> group) {
    const Heat heat = heat_at(pair_, index);
    std::vector<Finding> findings;
    for (const Observation& seen : group) findings.push_back(finding_of(seen));
    std::vector<Placement> placements(group.size());
    if (heat >= Heat::lean) {
      const Estimated code = region_of(pair_, index, heat, group);
      const Range whole = range_of(code, pair_.policy.thresholds.slower);
      const auto estimate = estimates_[index] =
          std::make_shared<const Estimate>(estimate_of(pair_.bodies, code.region, whole));
      const std::vector<const Observation*> excused = find_excused(group, findings);
      const Range left = excused.empty() ? whole : range_of(code, pair_.policy.thresholds.slower, excused);
      const Observation* const leading = leading_cause(
          group, excused, [&](const Observation& seen) { return place_for(seen, left, heat) == Placement::above; });
      for (size_t at = 0; at < group.size(); ++at) {
        findings[at].estimate = estimate;
        findings[at].weight = weight_of(code.region, whole, group[at].direction);
        if (&group[at] != leading && findings[at].accepted.empty()) continue;
        const Range& range = &group[at] == leading ? left : whole;
        placements[at] = place_for(group[at], range, heat);
        if (placements[at] == Placement::spanning) findings[at].doubts = {range.hangs_on};
      }
    }
    for (size_t at = 0; at < group.size(); ++at) {
      const Observation& seen = group[at];
      if (seen.is_minor && placements[at] == Placement::below) continue;
      findings[at].severity =
          severity_under(pair_.policy, seen.rule, judged_.name, {seen.claim, seen.direction, heat, placements[at]});
      if (findings[at].severity == Severity::error) findings[at].doubts.clear();
      findings_.push_back(std::move(findings[at]));
    }
  }

  // With samples, the share of the run that the change adds or saves. Without, how far from no change the estimate is.
  float weight_of(const Region& region, const Range& range, Direction direction) const {
    const double move = direction == Direction::improvement
                            ? std::max(0.0, -std::log2(std::max(range.middle, region.ratio())))
                            : std::abs(std::log2(range.middle));
    const Body& diff = pair_.bodies.diff;
    if (!diff.analysis.code.sampled) return static_cast<float>(1 + move);
    const double share = std::max(share_of(pair_.bodies.base, region, Side::base), share_of(diff, region, Side::diff));
    return static_cast<float>(share * (diff.method.share < 0 ? 1 : diff.method.share / 100) * (1 + move));
  }

  // The same finding in several loops of one method is one finding.
  std::vector<Finding> merge_repeats() {
    std::ranges::stable_sort(findings_, std::greater<>(),
                             [](const Finding& finding) { return std::pair(finding.severity, finding.weight); });
    std::vector<Finding> kept;
    std::vector<int> repeats;
    for (Finding& finding : findings_) {
      if (finding.severity == Severity::off) continue;
      const auto first = std::ranges::find_if(kept, [&](const Finding& other) {
        return other.rule == finding.rule && other.direction == finding.direction &&
               other.accepted_as == finding.accepted_as;
      });
      if (first == kept.end()) {
        kept.push_back(std::move(finding));
        repeats.push_back(0);
      } else if (first->severity == finding.severity) {
        ++repeats[static_cast<size_t>(first - kept.begin())];
      }
    }
    for (size_t i = 0; i < kept.size(); ++i) {
      if (repeats[i] > 0) kept[i].message += " The method has " + std::to_string(repeats[i]) + " more like it.";
    }
    return kept;
  }

  const JudgedPair& pair_;
  Observations observations_;
  JudgedMethod judged_;
  std::map<uint64_t, Tally> tallies_;
  std::map<size_t, SharedEstimate> estimates_;  // by region
  std::vector<Finding> findings_;
  bool has_gain_ = false;
};

}  // namespace

std::vector<Finding> judge(const JudgedPair& pair, Observations observations) {
  return observations.empty() ? std::vector<Finding>{} : Judge(pair, std::move(observations)).run();
}

SharedEstimate estimate_of_method(const JudgedPair& pair) {
  const std::optional<size_t> heaviest = heaviest_region(pair);
  if (!heaviest) return nullptr;
  const Estimated code = region_of(pair, *heaviest, heat_at(pair, *heaviest), {});
  return std::make_shared<const Estimate>(
      estimate_of(pair.bodies, code.region, range_of(code, pair.policy.thresholds.slower)));
}

std::optional<Finding> judge(const RunObservation& observed, const Policy& policy) {
  const Method method = observed.method ? observed.listing->methods[*observed.method] : Method{.name = observed.name};
  const Observation& seen = observed.observation;
  Finding finding = make_finding(seen, {method, observed.listing->origin_of(method), policy},
                                 {.size = seen.size, .starts_at = seen.starts_at, .places = 1}, nullptr);
  if (!observed.method) finding.scope = observed.scope;
  finding.severity = severity_under(policy, seen.rule, finding.method, {seen.claim, seen.direction});
  return finding.severity == Severity::off ? std::nullopt : std::optional(std::move(finding));
}

}  // namespace jitgate
