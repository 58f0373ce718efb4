// The causes that only the model sees: a longer chain, slower instructions, a slower callee. One of them is named when
// a region's cost has moved, for what the counted causes leave unexplained.
#include <algorithm>
#include <cmath>

#include "engine/model/wording.h"
#include "engine/rules/subjects.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// A smaller move is within what the model gets wrong about two builds of the same source.
constexpr double least_ratio = 1.1;
constexpr size_t most_residue_marks = 6;

struct Sentence {
  RuleId rule = RuleId::instruction_cost;
  std::string kind;
  std::string predicate;
  Both<std::vector<int>> marks;
};

Sentence about_callees(const Scene& scene, const std::vector<CalleeCycles>& callees, bool worse) {
  const CalleeCycles& gained = callees.back();
  const CalleeCycles& lost = callees.front();
  Sentence sentence = {.rule = RuleId::callee_cost};
  if (lost.change() < 0) sentence.marks.base = lost.calls.base;
  if (gained.change() > 0) sentence.marks.diff = gained.calls.diff;
  const Both<Text> symbols = for_both([&](Side side) {
    std::vector<int>& marks = sentence.marks[side];
    marks.resize(std::min(marks.size(), most_residue_marks));
    return marks.empty() ? Text{} : scene.body(side).analysis.code[marks[0]].symbol;
  });
  const Both<std::string> names =
      for_both([&](Side side) { return symbols[side].empty() ? "" : callee_text(symbols[side]); });
  const Text adjective = worse ? "slower" : "faster";
  if (!names.diff.empty() && gained.calls.base.empty()) {
    sentence.kind = dotted_name(symbols.diff);
    sentence.predicate = fmt::format("now calls {}, which is {} than {}", names.diff, adjective,
                                     !names.base.empty() && names.base != names.diff ? names.base : "what it replaces");
  } else if (const std::string& name = worse ? names.diff : names.base; !name.empty()) {
    sentence.predicate = fmt::format("spends {} time in {}", worse ? "more" : "less", name);
  } else {
    sentence.predicate = fmt::format("calls {} code, which the listing does not name", adjective);
  }
  return sentence;
}

Bound bound_of(const Scene& scene, Side side) {
  const Work* const lead = scene.lead(side);
  return lead != nullptr && !scene.region().has_fixed_part ? lead->bound : scene.body(side).cost.bound;
}

Sentence about_own_instructions(const Scene& scene, Bound bound, bool worse) {
  const auto is_in_loop = [&](Side side) { return scene.lead(side) != nullptr && !scene.region().has_fixed_part; };
  Sentence sentence = {.marks = for_both([&](Side side) {
                         if (!is_in_loop(side)) return scene.body(side).cost.critical;
                         const Work& lead = *scene.lead(side);
                         return lead.critical.empty() ? work_marks(scene.body(side), lead) : lead.critical;
                       })};
  const Text longer = worse ? "longer" : "shorter";
  if (bound.kind == Bound::chain || bound.kind == Bound::memory_chain) {
    sentence.rule = RuleId::dependency_chain;
    sentence.kind = bound.kind == Bound::chain ? "registers" : "memory";
    sentence.predicate =
        fmt::format("has a {} dependency chain from one iteration to the next{}", longer,
                    worse && bound.kind == Bound::memory_chain ? ", through a store and its reload" : "");
  } else if (bound.kind == Bound::stall) {
    sentence = {RuleId::dependency_chain, "stall",
                fmt::format("{} loads a value whole that it stored in parts, which stalls store forwarding",
                            worse ? "now" : "no longer"),
                sentence.marks};
  } else if (bound.kind == Bound::cache) {
    sentence.kind = "cache";
    sentence.predicate = fmt::format("{} jumps to another cache line in each iteration", worse ? "now" : "no longer");
  } else {
    sentence.kind = bound_text(bound);
    sentence.predicate = bound.busiest == Unit::issue
                             ? fmt::format("runs {} instructions", worse ? "more" : "fewer")
                             : fmt::format("has {} instructions", worse ? "more or slower" : "fewer or faster");
  }
  return sentence;
}

Sentence about_what_moved_most(const Scene& scene, double unexplained, bool worse) {
  const Side slower = worse ? Side::diff : Side::base;
  const std::vector<CalleeCycles> callees = cycles_by_callee(scene.context.sides, scene.region());
  double in_callees = 0;
  for (const CalleeCycles& callee : callees) in_callees += callee.change();
  const Work* const lead = scene.lead(slower);
  const Work* const other_lead = scene.lead(other(slower));
  const bool is_other_callee = lead != nullptr && !lead->is_own() && (other_lead == nullptr || !other_lead->is_own());
  const bool is_of_callees = in_callees / (scene.region().change() + unexplained) > 0.25 || is_other_callee;
  return is_of_callees && !callees.empty() ? about_callees(scene, callees, worse)
                                           : about_own_instructions(scene, bound_of(scene, slower), worse);
}

Observation& add_residue(const Scene& scene, Sentence sentence, bool worse, Observations& residues) {
  const Work* const lead = scene.lead(Side::diff);
  const bool is_about_own_loop = sentence.rule != RuleId::callee_cost || (lead != nullptr && lead->is_own());
  Observation& seen = residues.emplace_back(Observation{
      .rule = sentence.rule,
      .claim = Claim::residue,
      .direction = worse_if(worse),
      .kind = std::move(sentence.kind),
      .message = fmt::format("{} {}.", is_about_own_loop ? region_subject(scene) : "The method", sentence.predicate),
      .region = scene.index,
      .size = size_of_factor(scene.region().ratio())});
  seen.names_culprit = seen.rule == RuleId::callee_cost && !seen.kind.empty();
  for (const Side side : both_sides) seen.evidence[side].marks = std::move(sentence.marks[side]);
  return seen;
}

// A bound that is past the base's whole cost would limit the loop even without the causes that do so now.
void add_hidden_bounds(const Scene& scene, std::optional<RuleId> named, Observations& residues) {
  const LeaningPrice& diff = scene.portion(Side::diff).price.leaning[to_light];
  const float base = scene.portion(Side::base).price.leaning[to_light].cycles;
  for (const auto& [cycles, bound] : {std::pair(diff.plain_chain, Bound{Bound::chain}), {diff.plain_units, {}}}) {
    if (cycles <= base) continue;
    if (Sentence sentence = about_own_instructions(scene, bound, true); sentence.rule != named)
      add_residue(scene, std::move(sentence), true, residues).is_minor = true;
  }
}

}  // namespace

void check_residue(const Scene& scene, std::span<const Observation> named, Observations& residues) {
  const Region& region = scene.region();
  const bool worse = region.change() > 0;
  if ((region.has_fixed_part && std::abs(region.change()) < region.least_felt_cycles()) ||
      (worse ? region.ratio() : 1 / region.ratio()) < std::min(least_ratio, scene.context.thresholds.slower))
    return;
  double unexplained = region.change();
  double best_explained = 0;
  for (const Observation& seen : named) {
    if (!worse && seen.direction == Direction::improvement) return;
    if (seen.direction != Direction::regression) continue;
    unexplained -= seen.explains;
    best_explained = std::max(best_explained, seen.explains);
  }
  Observation& seen = add_residue(scene, about_what_moved_most(scene, unexplained, worse), worse, residues);
  if (!worse) return;
  seen.explains = std::max(0.0, unexplained);
  // A named cause brings moves and spills with it, and says more to the reader.
  seen.is_minor = unexplained <= 2 * best_explained;
  const bool is_chain_of_cause = seen.is_minor && seen.rule == RuleId::dependency_chain;
  add_hidden_bounds(scene, is_chain_of_cause ? std::nullopt : std::optional(seen.rule), residues);
}

}  // namespace jitgate
