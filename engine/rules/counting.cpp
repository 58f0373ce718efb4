// The rules that count one kind of instruction. What counts is how many are executed for the same input, in callees
// too: unrolling a loop does not multiply its checks, and moving a divide into a helper does not remove it.
#include <algorithm>
#include <cmath>
#include <set>

#include "engine/model/wording.h"
#include "engine/rules/subjects.h"
#include "normalize/model/helpers.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

constexpr size_t most_marks = 8;
constexpr Text inside_callee = " in what it calls";
constexpr double any_growth = 1.02;
// Guessed frequencies alone move a count by less than this.
constexpr double clear_growth = 1.4;

struct CountedRule {
  RuleId rule;
  Expense expense;
  double typical_cycles;  // of one, where nothing hides it
};

constexpr auto counted_rules = std::to_array<CountedRule>({
    {RuleId::allocation, Expense::allocation, 29},
    {RuleId::lock, Expense::lock, 12},
    {RuleId::call, Expense::call, 5},
    {RuleId::division, Expense::divide, 6},
    {RuleId::bounds_check, Expense::check, 1.5},
    {RuleId::runtime_helper, Expense::helper, 4},
    {RuleId::stack_traffic, Expense::stack, 1},
});

struct Sites {
  std::vector<int> usual;
  std::vector<int> rare;
};

using SitesByExpense = std::array<Both<Sites>, expense_count>;

SitesByExpense find_sites(const Scene& scene) {
  SitesByExpense found;
  for (const Side side : both_sides) {
    const Analysis& analysis = scene.body(side).analysis;
    for (const int index : scene.instructions[side]) {
      const Expense expense = analysis.notes[index].expense;
      if (expense == Expense::plain || expense == Expense::branch || expense == Expense::select) continue;
      const Block& block = analysis.block_at(index);
      // Outside loops, the frame holds arguments and locals in any method.
      if (expense == Expense::stack && block.loop < 0) continue;
      Sites& sites = found[static_cast<size_t>(expense)][side];
      (block.traffic == Traffic::rare ? sites.rare : sites.usual).push_back(index);
    }
  }
  return found;
}

Text callee_at(const Analysis& analysis, int index) { return before(before(analysis.code[index].symbol, "("), "["); }

// "gained 1 call (`List.Contains`) in every iteration: 0 -> 1"
std::string count_predicate(Expense expense, Both<int> counts, Side more, Text callee, Text where) {
  const int change = std::abs(counts.diff - counts.base);
  const Text verb = more == Side::diff ? "gained" : "lost";
  if (where == inside_callee && !callee.empty()) {
    return fmt::format("{} {} inside {}: {} -> {}", verb, counted(change, noun_for(expense)), callee_text(callee),
                       counts.base, counts.diff);
  }
  if (helper_named(callee) == Helper::allocation) {
    return fmt::format("{} allocates {}{}{}: {} -> {}", more == Side::diff ? "now" : "no longer",
                       what_helper_allocates(callee), change > 1 ? " and more" : "", where, counts.base,
                       counted(counts.diff, "allocation"));
  }
  const std::string example =
      callee.empty() ? "" : fmt::format(" ({}{})", change > 1 ? "such as " : "", callee_text(callee));
  return fmt::format("{} {}{}{}: {} -> {}", verb, counted(change, noun_for(expense)), example, where, counts.base,
                     counts.diff);
}

class Counter {
 public:
  Counter(const Scene& scene, const CountedRule& rule, const Both<Sites>& sites)
      : scene_(scene), rule_(rule), sites_(sites) {}

  void report(Observations& observations) const {
    for (const Side more : {Side::diff, Side::base}) {
      if (runs_more_on(more)) return observations.push_back(describe_usual(more));
    }
    if (site_count(Side::diff) > site_count(Side::base) && sites_.diff.rare.size() > sites_.base.rare.size() &&
        rule_.expense != Expense::stack)
      observations.push_back(describe_rare());
  }

 private:
  double executed(Side side) const { return scene_.portion(side).price.count[rule_.expense]; }

  // What the other side would execute in as many iterations as this one makes, if those are more.
  double expected(Side side) const {
    const Portion& own = scene_.portion(side);
    const Portion& opposite = scene_.portion(other(side));
    const bool compares_turns = own.lead && opposite.lead && own.lead->depth == opposite.lead->depth;
    return executed(other(side)) * (compares_turns ? std::max(1.0, own.lead_turns() / opposite.lead_turns()) : 1);
  }

  // Not if it was behind a condition, in a callee that both sides call, or in a loop that it has moved out of.
  bool is_first() const {
    if (executed(Side::base) > 0 || (site_count(Side::base) > 0 && site_count(Side::base) >= site_count(Side::diff)))
      return false;
    const auto has_it = [&](const Work& work) { return work.turn.count[rule_.expense] > 0; };
    if (scene_.region().has_fixed_part && std::ranges::any_of(scene_.body(Side::base).cost.works, has_it)) return false;
    if (has_more_sites(Side::diff)) return true;
    const std::vector<int> calls = calls_that_lead_to_it(Side::diff);
    return calls.empty() || scene_.body(Side::base)
                                    .cost.sites_of(scene_.body(Side::diff).analysis.notes[calls[0]].portable_callee)
                                    .count == 0;
  }

  bool has_more_sites(Side side) const { return sites_[side].usual.size() > sites_[other(side)].usual.size(); }

  size_t site_count(Side side) const { return sites_[side].usual.size() + sites_[side].rare.size(); }

  bool runs_more_on(Side side) const {
    // The same calls under other conditions are not new ones. What that costs is left to `callee-cost`.
    if (rule_.expense == Expense::call && has_more_sites(side) && site_count(side) <= site_count(other(side)))
      return false;
    if (has_more_sites(side)) return executed(side) > any_growth * expected(side);
    if (rule_.expense == Expense::stack && scene_.region().has_fixed_part) return false;
    return executed(side) > clear_growth * expected(side) &&
           executed(side) - expected(side) >= 0.5 * turns_that_run_it(side);
  }

  double turns_that_run_it(Side side) const {
    double turns = scene_.region().has_fixed_part ? 1 : scene_.portion(side).lead_turns();
    double most = 0;
    for (const Portion::Counted& counted : scene_.portion(side).works) {
      const double count = scene_.work(side, counted).turn.count[rule_.expense] * counted.turns;
      if (count > most) std::tie(most, turns) = std::pair(count, counted.turns);
    }
    return turns;
  }

  // Of a side's sites, those that the other side has no namesake for, if the names tell; the innermost first.
  std::vector<int> unmatched(Side side, std::vector<int> Sites::* kind) const {
    const Analysis& analysis = scene_.body(side).analysis;
    std::multiset<Text> names;
    for (const int index : sites_[other(side)].*kind) names.insert(callee_at(scene_.body(other(side)).analysis, index));
    std::vector<int> rest;
    for (const int index : sites_[side].*kind) {
      const auto found = callee_at(analysis, index).empty() ? names.end() : names.find(callee_at(analysis, index));
      if (found == names.end()) rest.push_back(index);
      if (found != names.end()) names.erase(found);
    }
    if (rest.empty()) rest = sites_[side].*kind;
    std::ranges::stable_sort(rest, std::greater<>(), [&](int index) {
      const Block& block = analysis.block_at(index);
      return std::pair(block.loop < 0 ? 0 : analysis.graph.loops[block.loop].depth, block.frequency);
    });
    rest.resize(std::min(rest.size(), most_marks));
    return rest;
  }

  // The calls through which it is reached, where the method has none of its own.
  std::vector<int> calls_that_lead_to_it(Side side) const {
    std::set<Text> old_callees;
    for (const int index : scene_.instructions[other(side)])
      old_callees.insert(scene_.body(other(side)).analysis.code[index].symbol);
    const Body& body = scene_.body(side);
    std::vector<int> calls;
    for (const int index : scene_.instructions[side]) {
      const CallSite* const call = body.analysis.is_call(index) ? body.cost.call_at(index) : nullptr;
      if (call != nullptr && call->count[rule_.expense] > 0) calls.push_back(index);
      if (calls.size() == most_marks) break;
    }
    std::ranges::stable_partition(calls,
                                  [&](int call) { return !old_callees.contains(body.analysis.code[call].symbol); });
    for (const Portion::Counted& counted : scene_.portion(side).works) {
      const Work& work = scene_.work(side, counted);
      if (calls.empty() && !work.is_own() && work.turn.count[rule_.expense] > 0) calls.push_back(work.call);
    }
    return calls;
  }

  Observation describe(Side more, std::vector<int> marks, Both<int> counts, Text where) const {
    const Analysis& analysis = scene_.body(more).analysis;
    const Text callee = !marks.empty() && analysis.is_call(marks[0]) ? analysis.code[marks[0]].symbol : Text{};
    const int loop = marks.empty() ? -1 : analysis.block_at(marks[0]).loop;
    const int change = std::abs(counts.diff - counts.base);
    Observation seen = {.rule = rule_.rule,
                        .claim = Claim::cause,
                        .direction = worse_if(more == Side::diff),
                        .kind = callee.empty() ? "" : dotted_name(callee),
                        .message = fmt::format("{} {}.", loop < 0 ? "The method" : loop_subject(scene_, more, loop),
                                               count_predicate(rule_.expense, counts, more, callee, where)),
                        .evidence = {{.count = counts.base}, {.count = counts.diff}},
                        .region = scene_.index,
                        .names_culprit = !callee.empty() && helper_named(callee) == Helper::none,
                        .size = change,
                        .starts_at = rule_.expense == Expense::stack ? 0 : counts.base};
    seen.evidence[more].marks = std::move(marks);
    return seen;
  }

  Observation describe_usual(Side more) const {
    const Analysis& analysis = scene_.body(more).analysis;
    const bool is_own = has_more_sites(more) || calls_that_lead_to_it(more).empty();
    std::vector<int> marks = is_own ? unmatched(more, &Sites::usual) : calls_that_lead_to_it(more);
    Both<int> counts = for_both([&](Side side) { return static_cast<int>(sites_[side].usual.size()); });
    const auto has_moved_in = [&](const Portion::Counted& counted) {
      return scene_.work(other(more), counted).is_one_sided;
    };
    if (!has_more_sites(more) || std::ranges::any_of(scene_.portion(other(more)).works, has_moved_in)) {
      counts[other(more)] = static_cast<int>(std::floor(expected(more) / turns_that_run_it(more) + 0.25));
      counts[more] =
          std::max(counts[other(more)] + 1, static_cast<int>(std::lround(executed(more) / turns_that_run_it(more))));
    }
    Text where;
    if (!marks.empty() && analysis.block_at(marks[0]).loop >= 0)
      where = analysis.block_at(marks[0]).frequency > 0.9F ? " in every iteration" : " in some iterations";
    if (!is_own) where = inside_callee;
    Observation seen = describe(more, std::move(marks), counts, where);
    seen.executions = executed(more) - expected(more);
    if (more == Side::base) {
      seen.potential = is_own && rule_.expense != Expense::call ? seen.executions * rule_.typical_cycles : 0;
      return seen;
    }
    // Register allocation wobbles from run to run under PGO, so only a doubling is a larger change.
    if (rule_.expense == Expense::stack) seen.size = std::bit_width(static_cast<uint64_t>(seen.size));
    const bool is_grave = rule_.expense == Expense::allocation || rule_.expense == Expense::lock;
    if (is_grave && is_first()) seen.claim = Claim::first_kind;
    // Spills wobble around any call and wherever registers were short already. What a callee holds is its own affair
    // unless it is grave.
    const Work* const lead = scene_.lead(Side::diff);
    const bool is_wobble =
        rule_.expense == Expense::stack && lead != nullptr &&
        (lead->bound.kind == Bound::calls || lead->turn.count[Expense::call] > 0 || executed(Side::base) > 0);
    if (is_grave || (is_own && !is_wobble)) seen.potential = seen.executions * rule_.typical_cycles;
    const auto growth = [&](Expense expense) {
      return std::max(
          0.0F, scene_.portion(Side::diff).price.cycles[expense] - scene_.portion(Side::base).price.cycles[expense]);
    };
    // A new call brings its callee's work along.
    seen.explains = growth(rule_.expense) + (rule_.expense == Expense::call ? growth(Expense::callee) : 0);
    // What a longer chain hides on the usual path shows on the others.
    const double on_usual_path = scene_.portion(Side::diff).price.total() - scene_.portion(Side::base).price.total();
    if (seen.explains == 0)
      seen.explains = std::clamp(scene_.region().change() - on_usual_path, 0.0, std::max(0.0, seen.potential));
    return seen;
  }

  Observation describe_rare() const {
    const Both<int> counts = for_both([&](Side side) { return static_cast<int>(sites_[side].rare.size()); });
    Observation seen = describe(Side::diff, unmatched(Side::diff, &Sites::rare), counts, " behind a condition");
    seen.on_rare_path = true;
    seen.explains = std::max(0.0, change_on_rare_paths(scene_));
    return seen;
  }

  const Scene& scene_;
  const CountedRule& rule_;
  const Both<Sites>& sites_;
};

// With as many calls as before, more indirect ones means that a direct call turned indirect.
void check_indirect_calls(const Scene& scene, Observations& observations) {
  if (scene.portion(Side::diff).price.indirect_calls == 0) return;
  const Both<std::vector<int>> sites = for_both([&](Side side) {
    std::vector<int> calls;
    const Analysis& analysis = scene.body(side).analysis;
    std::ranges::copy_if(scene.instructions[side], std::back_inserter(calls),
                         [&](int index) { return analysis.notes[index].indirect; });
    return calls;
  });
  const Both<const Price*> prices = for_both([&](Side side) { return &scene.portion(side).price; });
  if (sites.diff.size() <= sites.base.size() ||
      prices.diff->indirect_calls <= clear_growth * prices.base->indirect_calls ||
      scene.body(Side::base).origin.source != scene.body(Side::diff).origin.source)
    return;
  const int change = static_cast<int>(sites.diff.size() - sites.base.size());
  const auto of_calls = [](const Price* price) {
    return price->cycles[Expense::call] + price->cycles[Expense::callee];
  };
  observations.push_back(
      {.rule = RuleId::call,
       .claim = Claim::cause,
       .direction = Direction::regression,
       .kind = "indirect",
       .message = fmt::format("{} gained {} in place of a direct one: {} -> {}.", region_subject(scene),
                              counted(change, "indirect call"), sites.base.size(), sites.diff.size()),
       .evidence = {{.count = static_cast<int>(sites.base.size())},
                    {.count = static_cast<int>(sites.diff.size()), .marks = sites.diff}},
       .region = scene.index,
       .explains = std::max(0.0F, of_calls(prices.diff) - of_calls(prices.base)),
       .potential = 2.0 * (prices.diff->indirect_calls - prices.base->indirect_calls),
       .size = change});
}

// A store to the frame that a load cannot simply take over: of a whole vector for one lane, or of parts for the whole.
void check_round_trip(const Scene& scene, Observations& observations) {
  const Both<std::vector<RoundTrip>> trips = for_both([&](Side side) {
    std::vector<RoundTrip> found;
    for (const RoundTrip& trip : scene.body(side).cost.round_trips) {
      const Analysis& analysis = scene.body(side).analysis;
      if (analysis.notes[trip.load].expense == Expense::stack &&
          std::ranges::count(scene.instructions[side], trip.load) > 0)
        found.push_back(trip);
    }
    return found;
  });
  if (trips.base.empty() == trips.diff.empty()) return;
  const Side more = trips.base.empty() ? Side::diff : Side::base;
  const RoundTrip& trip = trips[more][0];
  const Analysis& analysis = scene.body(more).analysis;
  const int loop = analysis.block_at(trip.load).loop;
  const double growth =
      scene.portion(Side::diff).price.cycles[Expense::stack] - scene.portion(Side::base).price.cycles[Expense::stack];
  std::erase_if(observations, [](const Observation& seen) { return seen.rule == RuleId::stack_traffic; });
  Observation& seen = observations.emplace_back(Observation{
      .rule = RuleId::stack_traffic,
      .claim = Claim::cause,
      .direction = worse_if(more == Side::diff),
      .kind = "round trip",
      .message = fmt::format(
          "{} {} {}.", loop < 0 ? "The method" : loop_subject(scene, more, loop),
          more == Side::diff ? "now" : "no longer",
          trip.picks_lane ? "stores a vector to the stack to reload one lane"
                          : "stores a value to the stack in parts and loads it whole, which stalls store forwarding"),
      .region = scene.index,
      .explains = std::max(0.0, growth),
      .potential = std::max(0.0, growth),
      .size = std::ssize(trips[more])});
  seen.evidence[more].marks = {trip.store, trip.load};
}

}  // namespace

void check_counts(const Scene& scene, Observations& observations) {
  const SitesByExpense sites = find_sites(scene);
  for (const CountedRule& rule : counted_rules) {
    const size_t before_rule = observations.size();
    Counter(scene, rule, sites[static_cast<size_t>(rule.expense)]).report(observations);
    if (rule.rule == RuleId::call && observations.size() == before_rule) check_indirect_calls(scene, observations);
  }
  check_round_trip(scene, observations);
}

}  // namespace jitgate
