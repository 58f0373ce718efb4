#include "engine/judge_pair.h"

#include <algorithm>

#include "engine/gate/judge.h"
#include "engine/rules/changed_lines.h"
#include "engine/rules/rules.h"
#include "normalize/model/purpose.h"

namespace jitgate {
namespace {

// The same for the same calls in any order.
uint64_t calls_key(const Code& code) {
  uint64_t key = 0;
  for (const Instruction& instruction : code.instructions) {
    if (instruction.is(Kind::call)) key += hash_text(instruction.symbol);
  }
  return key;
}

}  // namespace

PairJudge::PairJudge(const Comparison& comparison, const std::vector<MethodPair>& all_pairs, const Options& options)
    : comparison_(comparison),
      options_(options),
      pricer_(comparison.base, comparison.diff, all_pairs),
      spellings_differ_(comparison.base.origins[0].runtime != comparison.diff.origins[0].runtime ||
                        std::ranges::count(all_pairs, PairedBy::spelling, &MethodPair::by) > 0) {}

void PairJudge::find_heat() { run_heat_ = RunHeat(comparison_.base, options_.policy, options_.parallel); }

PairJudge::Priced PairJudge::analyse_and_price(const MethodPair& pair, Both<Analysis>& sides,
                                               CallWorker& worker) const {
  const Both<const Method*> methods = comparison_.methods_of(pair);
  const Origin& origin = comparison_.base.origin_of(*methods.base);
  // Two profiles of one program lay out the same code differently, so layout only helps to weigh calls that are new.
  const bool trusts_layout =
      methods.base->profiled && methods.diff->profiled && calls_key(sides.base.code) != calls_key(sides.diff.code);
  const Layout layout = trusts_layout ? Layout::as_listed : Layout::ignored;
  worker.analyser.analyse(origin, *methods.base, sides.base, layout);
  Priced priced = {pricer_.price(methods, sides, layout, worker)};
  priced.heat = heat_of_method({*methods.base, origin, sides.base, priced.costs.base}, *methods.diff);
  return priced;
}

Both<Body> PairJudge::bodies_of(const MethodPair& pair, const Both<Analysis>& sides,
                                const Both<MethodCost>& costs) const {
  return for_both([&](Side side) {
    const Method& method = comparison_[side].methods[pair[side]];
    return Body{method, comparison_[side].origin_of(method), sides[side], costs[side]};
  });
}

// Its code then differs only by the profile that it happened to get.
bool PairJudge::is_of_shared_runtime(const Method& method, const Origin& origin) const {
  return method.in_class_library && !origin.runtime_build.empty() && !options_.policy.names_as_hot(method.name) &&
         std::ranges::all_of(both_sides, [&](Side side) {
           return std::ranges::count(comparison_[side].origins, origin.runtime_build, &Origin::runtime_build) > 0;
         });
}

MethodHeat PairJudge::heat_of_method(const Body& base, const Method& diff) const {
  if (options_.policy.names_as_hot(diff.name)) return {.heat = Heat::hot, .is_named = true};
  if (is_of_shared_runtime(base.method, base.origin)) return {.heat = Heat::cold, .is_borrowed = true};
  MethodHeat own = own_heat(base, options_.policy);
  if (diff.aggressive_inlining && own.heat == Heat::lean) own.heat = Heat::hot;
  return run_heat_.with_callers(base, own);
}

SharedEstimate PairJudge::estimate_for(const MethodPair& pair) const {
  CallWorker worker;
  Both<Analysis> sides;
  for (const Side side : both_sides)
    worker.analyser.decoder.decode(comparison_[side], comparison_[side].methods[pair[side]], sides[side].code);
  if (sides.base.code.size() == 0 || sides.diff.code.size() == 0) return nullptr;
  const auto [costs, heat] = analyse_and_price(pair, sides, worker);
  const Both<Body> bodies = bodies_of(pair, sides, costs);
  return estimate_of_method({bodies, find_regions(bodies), options_.policy, heat});
}

Heat PairJudge::heat_alone(Side side, int index, Analysis& analysis, CallWorker& worker, Callers callers) const {
  const Listing& listing = comparison_[side];
  const Method& method = listing.methods[index];
  const Origin& origin = listing.origin_of(method);
  const Policy& policy = options_.policy;
  if (method.role != Role::managed || is_of_shared_runtime(method, origin)) return Heat::cold;
  // perf annotates only what ran.
  if (method.sampled || method.share >= 0)
    return method.share < 0 || method.share >= policy.thresholds.hot_in_run ? Heat::hot : Heat::plain;
  if (options_.names(method.name)) return Heat::hot;
  const Purpose purpose = purpose_of(method.name);
  if (!gates(method) || purpose.initialises_type) return Heat::cold;
  const Heat without_callers = purpose.constructs || purpose.describes ? Heat::plain : Heat::lean;
  if (!analysis.code.damage.empty()) return without_callers;
  if (analysis.code.size() == 0) return Heat::plain;
  worker.analyser.analyse(origin, method, analysis);
  const MethodCost cost = cost_of(analysis, [&](Text symbol) {
    return callers == Callers::counted ? pricer_.run(side).summary_of(symbol, origin.scope, worker) : nullptr;
  });
  const Body body = {method, origin, analysis, cost};
  const MethodHeat own = own_heat(body, policy);
  if (callers == Callers::ignored) return std::max(heat_without_partner(body, own), without_callers);
  return heat_without_partner(body, run_heat_.with_callers(body, own));
}

std::vector<Finding> PairJudge::judge_pair(PairResult& pair, Both<Analysis>& sides, CallWorker& worker) const {
  const Both<const Method*> methods = comparison_.methods_of(pair);
  const auto [costs, heat] = analyse_and_price(pair, sides, worker);
  // Otherwise only tiers and samples can differ.
  const bool compares_costs = (pair.status == Status::changed || uses_changed_key(*methods.diff)) &&
                              gates(*methods.base) && gates(*methods.diff);
  const Both<Body> bodies = bodies_of(pair, sides, costs);
  Regions regions =
      compares_costs ? find_regions(bodies) : Regions{Pairing(sides.base.loops.size(), sides.diff.loops.size())};
  for (int loop = 0; !compares_costs && loop < std::min(sides.base.loop_count(), sides.diff.loop_count()); ++loop)
    regions.loops.pair(loop, loop);
  pair.coarse = regions.loops.coarse;
  const auto own_callee = [&](Text symbol) {
    const std::optional<CallGraph::Callee> callee = pricer_.run(Side::diff).find(symbol, bodies.diff.origin.scope);
    return callee && !callee->is_context ? callee->method : nullptr;
  };
  Observations observations = observe({bodies, regions, options_.policy.thresholds, own_callee});
  if (observations.empty()) return {};
  JudgedPair judged = {bodies, regions, options_.policy, heat, {are_of_other_runtimes(bodies)}};
  std::vector<Finding> findings = judge(judged, observations);
  // Looking into the callees takes long, and only matters where something would be reported.
  if (std::ranges::any_of(findings, [](const Finding& finding) {
        return finding.severity > Severity::note || !finding.accepted.empty();
      })) {
    judged.inlining = find_inlining(bodies, {&pricer_.run(Side::base), &pricer_.run(Side::diff)}, worker);
    if (!judged.inlining.callees.empty() || judged.inlining.may_have_inlined)
      findings = judge(judged, std::move(observations));
  }
  mark_changed_lines(bodies, {.primitive_spellings = spellings_differ_}, findings);
  if (compares_costs || sides.base.code.size() == 0) return findings;
  const SharedEstimate estimate = estimate_of_method({bodies, find_regions(bodies), options_.policy, heat});
  for (Finding& finding : findings) finding.estimate = estimate;
  return findings;
}

}  // namespace jitgate
