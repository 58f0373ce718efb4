#include "engine/report/entries.h"

#include <set>
#include <unordered_map>

#include "engine/model/rule.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Fewer methods are each worth an entry of their own.
constexpr int least_methods_in_group = 6;
// A method that takes more of its old time than this has not gained enough to be held up.
constexpr double telling_gain = 0.9;

uint64_t with_standing(uint64_t cause, const Finding& finding) {
  const std::array<uint64_t, 5> standing = {hash_text(finding.rule), static_cast<uint64_t>(finding.direction),
                                            static_cast<uint64_t>(finding.severity), finding.unstable ? 1U : 0U,
                                            finding.accepted.empty() ? 0U : 1U};
  for (const uint64_t part : standing) cause = mix_hash(cause, part);
  return cause;
}

// Overloads are other code, and are told from instantiations by their line or their number of parameters.
uint64_t definition_of(const Finding& finding) {
  return mix_hash(mix_hash(hash_text(dotted_name(finding.method)), hash_text(finding.source)),
                  portable_parameters(finding.method).size());
}

}  // namespace

bool FindingFilter::admits(const Finding& finding) const {
  if (finding.explains_benchmark && !with_sampled_code && rules.empty()) return false;
  return (!only_improvements || finding.direction == Direction::improvement) &&
         (rules.empty() || std::ranges::count(rules, finding.rule) > 0);
}

std::vector<Entry> group_findings(const Outcome& outcome, Severity least, const FindingFilter& filter) {
  std::vector<const Finding*> shown;
  std::unordered_map<uint64_t, int> sharing;
  for (const Finding& finding : outcome.findings) {
    if (finding.severity < least || finding.is_repeat || !filter.admits(finding)) continue;
    shown.push_back(&finding);
    if (finding.names_culprit) ++sharing[with_standing(finding.cause, finding)];
  }
  std::vector<Entry> entries;
  std::unordered_map<uint64_t, size_t> places;
  for (const Finding* finding : shown) {
    const uint64_t cause = with_standing(finding->cause, *finding);
    const bool is_widespread =
        is_measured_rule(finding->rule) || (finding->names_culprit && sharing[cause] >= least_methods_in_group);
    const auto [place, is_new] =
        places.try_emplace(is_widespread ? cause : mix_hash(cause, definition_of(*finding)), entries.size());
    if (is_new) {
      entries.push_back({finding});
    } else {
      entries[place->second].others.push_back(finding);
    }
  }
  return entries;
}

std::vector<Entry> measured_gains(const Outcome& outcome) {
  return group_findings(
      outcome, Severity::note,
      {.only_improvements = true,
       .rules = {std::string(name_of(RuleId::measured_time)), std::string(name_of(RuleId::measured_allocation))}});
}

std::vector<Skipped> skipped_without_warning(const Outcome& outcome) {
  std::set<Text> warned;
  for (const Finding& finding : outcome.findings) {
    if (finding.is_loud() && finding.rule == name_of(RuleId::coverage)) warned.insert(finding.method);
  }
  std::vector<Skipped> skipped = outcome.skipped;
  std::erase_if(skipped, [&](const Skipped& entry) { return warned.contains(entry.method); });
  return skipped;
}

bool is_telling_gain(const Finding& finding) {
  return finding.direction == Direction::improvement && finding.estimate && finding.doubts.empty() &&
         finding.estimate->shown_gain() < telling_gain;
}

std::vector<const Finding*> best_improvements(const Outcome& outcome, size_t most) {
  std::vector<const Finding*> best;
  std::set<std::string> methods;
  for (const Entry& entry : group_findings(outcome, Severity::note)) {
    const Finding& finding = *entry.first;
    if (best.size() == most) break;
    // They come first, and a method that fails is no good example.
    if (finding.is_loud() && finding.direction == Direction::regression) methods.insert(dotted_name(finding.method));
    if (is_telling_gain(finding) && methods.insert(dotted_name(finding.method)).second) best.push_back(&finding);
  }
  return best;
}

std::vector<const Finding*> gains_in_code(const Outcome& outcome, size_t most) {
  std::vector<const Finding*> gains = best_improvements(outcome, most);
  for (const Entry& entry : group_findings(outcome, Severity::note, {.only_improvements = true})) {
    if (gains.size() == most) break;
    if (!is_measured_rule(entry.first->rule) && std::ranges::count(gains, entry.first->method, &Finding::method) == 0)
      gains.push_back(entry.first);
  }
  return gains;
}

}  // namespace jitgate
