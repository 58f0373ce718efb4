// A listing does not say how often a branch is taken, what an unlisted callee costs, or what PGO would inline. Each
// such unknown moves the change in cycles, or the time that it is set against, by a bounded amount:
//
//     base:  2 cycles and a call to unknown code, at 14      diff:  the same and a divide, at 20
//     The callee is on both sides and cancels, so the change is 6. But it may take 100 cycles: 1.06x to 1.4x.
//
// The low end takes every unknown in the change's favour, and the high end against it. No bound takes away more than
// the cycles that it is about, so more work in the diff can only raise both ends.
#include "engine/estimate/range.h"

#include <algorithm>
#include <limits>

#include "engine/estimate/comparable.h"
#include "engine/model/wording.h"

namespace jitgate {
namespace {

// Times the guess: what a callee may cost at least and at most.
struct Bounds {
  double least;
  double most;
};
constexpr Bounds unknown_callee = {0, 10};
constexpr Bounds known_callee = {0.5, 1.5};
constexpr Bounds inlinable_call = {0, 1};

// A callee is taken to decide something on the data once in this many cycles.
constexpr double cycles_for_each_decision = 6;
// How many times as many iterations the base may make than another algorithm is taken to replace.
constexpr double error_between_algorithms = 8;
// After so many a search may have ended: the digits of a number, or the letters of a word.
constexpr double few_iterations = 12;
// What an OSR body's locals in the frame, or another profile's inlining, can add to the base's cycles.
constexpr double error_between_tiers = 0.6;
// A small method that no loop is seen to call has callers all the same, which take at least this long.
constexpr double least_cycles_of_caller = 15;
constexpr double times_as_long_in_caller = 2;
// What a counted instruction brings with it, to put its operands in place.
constexpr double cycles_of_moves = 0.35;
// The least that the model can tell from no change, and the least that a call or two less in front of a loop cannot
// save.
constexpr double least_gain = 0.03;
constexpr double least_gain_in_set_up = 0.1;
// Something to divide by.
constexpr double least_executions = 1e-6;

struct Assumption {
  Text name;  // in the JSON report
  Text text;  // completes "Not an error, since"
};

constexpr Assumption of_algorithm = {
    "turns", "the loops get through their input in another way, so their trip counts may not be comparable"};
constexpr Assumption of_pgo = {"pgo", "dynamic PGO may inline or devirtualise the call"};
constexpr Assumption of_callee = {"unknown-callee", "what a callee costs is not known well enough"};
constexpr Assumption of_hidden_loop = {"unknown-callee", "the work may have been in a callee that is not listed"};
constexpr Assumption of_foreign_code = {
    "foreign-code", "the class library here lacks its arm64 version, so this may be a fallback that no machine runs"};
constexpr Assumption of_other_jit = {
    "inlining", "the sides' runtimes inline other code, so the base may do the callee's work in another place"};
constexpr Assumption of_tiers = {"tiers", "the sides reached different tiers"};
constexpr Assumption of_rare_path = {"rare-path", "the work is behind a condition, which may seldom be true"};
constexpr Assumption of_old_rare_path = {"rare-path",
                                         "the base had work behind a condition, which may usually have been true"};
constexpr Assumption of_paths = {"paths",
                                 "the paths through the code have changed, and how often each runs is a guess"};
constexpr Assumption of_branches = {"branches", "a branch on the data is gone, which may have been mispredicted"};
constexpr Assumption of_new_branch = {"branches", "the branch costs little if the data makes it easy to predict"};
constexpr Assumption of_early_exit = {"early-exit", "the loop stops at what it finds, which may be too soon to matter"};
constexpr Assumption of_margin = {"margin", "the change is within the error of the model"};
constexpr Assumption of_overlap = {"margin", "the processor may do this work beside the rest, at no cost"};
constexpr Assumption of_other_code = {"other-code", "the code that runs along with it may take most of the time"};
constexpr Assumption of_heat = {"heat",
                                "nothing shows that the method is called often (the policy's `hot` can say so)"};

// What one assumption does to the estimate, in cycles.
struct Allowance {
  const Assumption* assumption;
  double to_change = 0;
  double to_base = 0;
};

// One end of the range.
struct End {
  double change = 0;
  double base = 0;
  std::vector<Allowance> allowances;

  double ratio() const {
    Allowance all = {};
    for (const Allowance& each : allowances)
      all = {nullptr, all.to_change + each.to_change, all.to_base + each.to_base};
    return ratio_with(all);
  }
  double ratio_with(const Allowance& allowance) const {
    return std::max(1 + (change + allowance.to_change) / (base + allowance.to_base), least_ratio_shown);
  }
};

// What both sides spend on a guess cancels. The surplus of one side is scaled in its favour, or against it.
double surplus_at(double base, double diff, double on_base, double on_diff) {
  return (diff - base) * ((diff > base ? on_diff : on_base) - 1);
}

class Estimator {
 public:
  Estimator(const Estimated& code, std::span<const Observation* const> excused)
      : code_(code), region_(code.region), excused_(excused), callees_(cycles_by_callee(code.bodies, code.region)) {}

  End low_end(size_t to) const {
    End end = start(to);
    // A base that leans to less has less to set the change against.
    end.base = std::clamp<double>(price(Side::base).leaning[to].cycles, end.base / 2, end.base);
    std::vector<Allowance>& all = end.allowances;
    for (const auto& [guess, bounds, assumption] : guesses()) {
      const Both<double> spent = spent_on(guess, to);
      const double on_base = (spent_on(guess, to_light).base + spent_on(guess, to_heavy).base) / 2;
      all.push_back({assumption,
                     std::max(surplus_at(spent.base, spent.diff, bounds.most, bounds.least), -most_taken_off(to)),
                     std::min(on_base, end.base) * (bounds.most - 1)});
    }
    all.push_back({&of_paths, -growth_of_old_calls(to, Extent::possible)});
    all.push_back({&of_hidden_loop, -cycles_out_of_view(Side::diff)});
    if (code_.inlining.has_other_jit) all.push_back({&of_other_jit, -growth_inside_callees(to, end)});
    // A callee that took over the work makes the same decisions.
    const double in_callees =
        std::max(0.0F, price(Side::diff).leaning[to].guessed.sum() - price(Side::base).leaning[to].guessed.sum());
    const double lost_flips = std::max(
        0.0, price(Side::base).coin_flips - price(Side::diff).coin_flips - in_callees / cycles_for_each_decision);
    const double mispredicted = lost_flips * mispredicted_share * misprediction();
    if (!code_.inlining.is_lost()) all.push_back({&of_branches, -mispredicted, mispredicted});
    const Work* const lead = region_.has_fixed_part ? nullptr : region_.sides.base.lead_in(code_.bodies.base);
    const double iterations = region_.sides.base.lead_turns();
    if (lead != nullptr && lead->progress.ends_early && lead->progress.bits == 0 && !has_samples())
      all.push_back({&of_early_exit, 0, iterations / few_iterations * misprediction()});
    if (lead == nullptr) all.push_back({&of_margin, -region_.least_felt_cycles()});
    // That cannot hide twice as many iterations.
    if (lead != nullptr && region_.sides.diff.lead_turns() < 2 * iterations)
      all.push_back({&of_margin, -error_in_iteration * iterations});
    if (tiers_differ()) all.push_back({&of_tiers, -error_between_tiers * end.base});
    if (code_.may_be_cold)
      all.push_back({&of_heat, 0, std::max(least_cycles_of_caller, times_as_long_in_caller * end.base)});
    all.push_back({&of_other_code, change_of_companions(), companions()});
    add_what_is_not_comparable(end);
    return end;
  }

  End high_end(size_t to) const {
    End end = start(to);
    // A loop is worth a warning by itself, but a little more set-up for a long loop is not.
    if (region_.has_fixed_part) end = {end.change, end.base + companions(), end.allowances};
    // Where it makes calls, so much is lost among them.
    if (region_.has_fixed_part && price(Side::base).count[Expense::call] > 0)
      end.allowances.push_back({&of_margin, -std::clamp(end.change, 0.0, region_.least_felt_cycles())});
    end.allowances.push_back({&of_other_code, std::min(0.0, change_of_companions())});
    for (const auto& [guess, bounds, assumption] : guesses()) {
      // Inlining moves the guesses from one kind to another.
      if (!code_.inlining.callees.empty()) break;
      const Both<double> spent = spent_on(guess, to);
      // An unknown callee may take any time, but that alone would make every call that changes worth a warning.
      const Bounds likely = guess == &Guessed::unknown_callees ? known_callee : bounds;
      end.allowances.push_back({assumption, surplus_at(spent.base, spent.diff, likely.least, likely.most)});
    }
    end.allowances.push_back({&of_paths, -growth_of_old_calls(to, Extent::likely)});
    end.allowances.push_back({&of_hidden_loop, cycles_out_of_view(Side::base)});
    return end;
  }

  // What a cause would cost on top, if the processor could not overlap it with other work.
  double hidden_cycles(const Observation& seen) const {
    const bool counts =
        seen.direction == Direction::regression && !is_excused(seen) && !seen.came_in_line && !tiers_differ();
    return counts ? std::max(0.0, seen.potential - seen.explains) : 0;
  }

  double middle() const {
    return End{region_.change(), region_.cycles(Side::base)}.ratio_with(
        {nullptr, change_of_companions(), companions()});
  }

  // As by inlining. Each side's guesses are then about other branches, and a growth that hangs on them shows nothing.
  bool are_paths_rewritten() const { return code_.bodies.diff.analysis.has_rewritten_branches; }

  bool tiers_differ() const {
    const Both<Tier> tiers = for_both([&](Side side) { return code_.bodies[side].method.tier; });
    return tiers.base != tiers.diff && tiers.base != Tier::unknown && tiers.diff != Tier::unknown;
  }

 private:
  struct Guess {
    float Guessed::* cycles;
    Bounds bounds;
    const Assumption* assumption;
  };

  const Price& price(Side side) const { return region_.sides[side].price; }
  bool has_samples() const { return code_.bodies.base.analysis.code.sampled; }
  double misprediction() const { return core_for(code_.bodies.base.analysis.code.arch).misprediction; }
  bool is_excused(const Observation& seen) const { return std::ranges::count(excused_, &seen) > 0; }
  double companions() const { return region_.sides.base.companions + code_.calling_cycles; }

  // Slower companions are judged by themselves. But loops that all get slower must not hide behind each other, so they
  // count with the one that grows most, up to its own ratio.
  double change_of_companions() const {
    const double change = region_.sides.diff.companions - region_.sides.base.companions;
    const double in_proportion = region_.sides.base.companions * std::max(0.0, region_.ratio() - 1);
    return std::min(change,
                    region_.grows_most && excused_.empty() ? std::min(region_.growth_beside, in_proportion) : 0);
  }

  std::array<Guess, 3> guesses() const {
    // Code that ran has had its PGO.
    const Bounds of_inlining = code_.bodies.diff.origin.compiled_ahead ? inlinable_call : Bounds{1, 1};
    return {{{&Guessed::unknown_callees, unknown_callee, &of_callee},
             {&Guessed::known_callees, known_callee, &of_callee},
             {&Guessed::inlinable_calls, of_inlining, &of_pgo}}};
  }

  Both<double> spent_on(float Guessed::* guess, size_t to) const {
    Both<double> spent = for_both([&](Side side) { return double{price(side).leaning[to].guessed.*guess}; });
    // What has been taken off as excused must not be taken off again as a guess.
    if (std::ranges::any_of(excused_, [](const Observation* seen) {
          return seen->rule == RuleId::call || seen->rule == RuleId::callee_cost;
        }))
      spent.diff = std::min(spent.diff, spent.base);
    return spent;
  }

  // What inlining has accounted for must not be taken off again as a guess.
  double most_taken_off(size_t to) const {
    return code_.inlining.is_lost() ? std::max(0.0, change_without_excused(to))
                                    : std::numeric_limits<double>::infinity();
  }

  enum class Extent : uint8_t { likely, possible };

  // Of callees that both sides call from as many places, and so perhaps as often. A guess is no evidence that a call
  // runs more often. That it has lost its condition or moved into a loop is, unless the paths around it have been
  // rewritten.
  double growth_of_old_calls(size_t to, Extent extent) const {
    const bool has_same_loops = !region_.has_fixed_part && !region_.is_pooled;
    const double iterations = has_same_loops ? region_.sides.diff.lead_turns() / region_.sides.base.lead_turns() : 1;
    double growth = 0;
    for (const CalleeCycles& callee : callees_) {
      if (callee.has_more_calls || code_.inlining.names.contains(callee.name)) continue;
      if (!are_paths_rewritten() && (callee.is_unconditional || callee.is_in_more_loops)) continue;
      if (extent == Extent::likely && callee.is_in_more_loops) continue;
      // Without loops, a call that costs more each time has other arguments.
      const Both<double> each = for_both(
          [&](Side side) { return callee.cycles[side][to] / std::max(callee.executions[side][to], least_executions); });
      const double as_before =
          callee.has_loops ? callee.cycles.base[to] : callee.executions.base[to] * std::max(each.base, each.diff);
      growth += std::max(0.0, callee.cycles.diff[to] - as_before * std::max(1.0, iterations));
    }
    return growth;
  }

  // What a side does in loops or callees that the other lacks, the other may do in a call to unknown code.
  double cycles_out_of_view(Side side) const {
    const Both<double> unknown = spent_on(&Guessed::unknown_callees, to_heavy);
    const double more_unknown = unknown[other(side)] - unknown[side];
    if (more_unknown <= 0) return 0;
    const double surplus = std::max(0.0, side == Side::diff ? region_.change() : -region_.change());
    if (region_.sides[side].works.size() > region_.sides[other(side)].works.size()) return surplus;
    return side == Side::diff && more_unknown > unknown_callee_cycles / 2
               ? std::clamp(cycles_of_new_callees(), 0.0, surplus)
               : 0;
  }

  // Without the calls themselves, and without what the other allowances of this end have taken off.
  double growth_inside_callees(size_t to, const End& end) const {
    const double overhead = core_for(code_.bodies.diff.analysis.code.arch).call_overhead;
    double growth = 0;
    for (const CalleeCycles& callee : callees_) {
      const double more_calls = std::max(0.0, callee.executions.diff[to] - callee.executions.base[to]);
      growth += std::max(0.0, callee.cycles.diff[to] - callee.cycles.base[to] - more_calls * overhead);
    }
    if (code_.inlining.may_have_inlined) growth = std::max(growth, change_without_excused(to));
    for (const Allowance& allowance : std::span(end.allowances).subspan(1))
      growth += std::min(0.0, allowance.to_change);
    return std::max(0.0, growth);
  }

  double cycles_of_new_callees() const {
    double growth = 0;
    for (const CalleeCycles& callee : callees_) growth += callee.calls.base.empty() ? callee.change() : 0;
    return growth;
  }

  double change_without_excused(size_t to) const {
    const LeaningPrice& diff = price(Side::diff).leaning[to];
    LeaningPrice left = diff;
    for (const Observation* seen : excused_) {
      const auto moves = static_cast<float>(seen->executions * cycles_of_moves);
      const auto own =
          static_cast<float>(seen->on_rare_path ? (to == to_heavy ? 2 : 0) * seen->explains : seen->explains);
      left.cycles -= own + moves;
      left.plain_units -= seen->rule == RuleId::instruction_cost || seen->claim == Claim::shape ? diff.cycles : moves;
      // The moves on the chain of a named cause say nothing of another chain.
      const bool is_whole_chain = seen->rule == RuleId::dependency_chain && !(seen->is_minor && seen->explains > 0);
      if (is_whole_chain || seen->claim == Claim::shape) left.plain_chain = 0;
    }
    const auto is_chain = [](const Observation* seen) { return seen->rule == RuleId::dependency_chain; };
    if (std::ranges::all_of(excused_, is_chain)) left.plain_units = diff.units;
    const double base = price(Side::base).leaning[to].cycles;
    const double apparent = code_.inlining.apparent_change(code_.bodies, region_, callees_, to);
    if (excused_.empty()) return diff.cycles - base - apparent;
    // A bound that the excused instructions hid is still there.
    return std::max(left.cycles - base,
                    std::max(left.plain_units, left.plain_chain) - std::min(base, region_.cycles(Side::base))) -
           apparent;
  }

  End start(size_t to) const {
    const double middle = (change_without_excused(to_light) + change_without_excused(to_heavy)) / 2;
    const double leaning = change_without_excused(to) - middle;
    const bool may_end_at_once = std::ranges::any_of(region_.sides.diff.works, [&](const Portion::Counted& counted) {
      return code_.bodies.diff.cost.works[counted.work].progress.may_end_at_once;
    });
    const Assumption& assumption = to == to_heavy && leaning < 0 ? of_old_rare_path
                                   : may_end_at_once             ? of_early_exit
                                                                 : of_rare_path;
    return {middle, region_.cycles(Side::base), {{&assumption, leaning}}};
  }

  void add_what_is_not_comparable(End& end) const {
    double of_own_code = 0;
    bool has_foreign = false;
    for (const Observation& seen : code_.observations) {
      if (seen.direction != Direction::regression || is_excused(seen)) continue;
      has_foreign = has_foreign || seen.may_be_foreign;
      if (!seen.may_be_foreign) of_own_code += seen.explains;
    }
    if (has_foreign) end.allowances.push_back({&of_foreign_code, std::min(0.0, of_own_code - end.change)});
    const double saved = (error_between_algorithms - 1) * (end.base + (region_.has_fixed_part ? companions() : 0));
    if (end.change > 0 && !code_.inlining.is_lost() && has_another_algorithm(code_.bodies, code_.regions, region_))
      end.allowances.push_back({&of_algorithm, -saved, saved});
  }

  const Estimated& code_;
  const Region& region_;
  std::span<const Observation* const> excused_;
  std::vector<CalleeCycles> callees_;
};

// The one that gets furthest by itself, in that direction.
Doubt strongest_of(const End& end, double sign) {
  const Assumption& assumption = *std::ranges::max(end.allowances, {}, [&](const Allowance& allowance) {
                                    return sign * end.ratio_with(allowance);
                                  }).assumption;
  return {std::string(assumption.name), std::string(assumption.text)};
}

}  // namespace

Range range_of(const Estimated& code, double threshold, std::span<const Observation* const> excused) {
  const Estimator estimator(code, excused);
  const End low = std::ranges::min({estimator.low_end(to_light), estimator.low_end(to_heavy)}, {}, &End::ratio);
  const std::array highs = {estimator.high_end(to_light), estimator.high_end(to_heavy)};
  End high = estimator.are_paths_rewritten() ? std::ranges::min(highs, {}, &End::ratio)
                                             : std::ranges::max(highs, {}, &End::ratio);
  for (const Observation& seen : code.observations)
    high.allowances.push_back(
        {seen.rule == RuleId::conditional_move ? &of_new_branch : &of_overlap, estimator.hidden_cycles(seen)});
  const double middle = std::min(estimator.middle(), std::max(high.ratio(), low.ratio()));
  const auto is_unseen = [](const Allowance& allowance) {
    return (allowance.assumption == &of_algorithm || allowance.assumption == &of_hidden_loop) &&
           allowance.to_change < 0;
  };
  return {.low = std::min(low.ratio(), middle),
          .middle = middle,
          .high = std::max(high.ratio(), low.ratio()),
          .hangs_on = low.ratio_with({}) >= threshold ? strongest_of(low, -1) : strongest_of(high, 1),
          .is_comparable = std::ranges::none_of(low.allowances, is_unseen),
          .has_surroundings = code.region.sides.base.companions + code.calling_cycles > 0};
}

bool is_surely_faster(const Estimated& code, const Observation& gain) {
  const Estimator estimator(code, {});
  if (gain.may_be_foreign || (estimator.tiers_differ() && gain.rule != RuleId::vector_width)) return false;
  const End light = estimator.high_end(to_light);
  const End heavy = estimator.high_end(to_heavy);
  const Both<Portion>& sides = code.region.sides;
  // What a removed check saves can be hidden, but not where the code got slower in another way.
  const double hidden = code.region.change() <= 0 ? gain.potential / light.base : 0;
  const bool has_slower_companions =
      sides.diff.companions - sides.base.companions > least_gain * sides.base.companions - code.region.change();
  const bool is_set_up = code.region.has_fixed_part && sides.base.companions > 0;
  return (light.ratio() + heavy.ratio()) / 2 - hidden < 1 - (is_set_up ? least_gain_in_set_up : least_gain) &&
         !(code.region.has_fixed_part && has_slower_companions);
}

}  // namespace jitgate
