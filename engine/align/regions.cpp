// Work is compared, not loops. A loop that has a partner forms a region with it. The main loops that have none are
// pooled into one region, which is how a loop meets the call that replaced it, the helper that it moved to, or the two
// loops that it was split into. What is left, with the code outside loops, is the last region. A pool with loops on one
// side only is part of that last region, since its job was done without a loop on the other side.
#include "engine/align/regions.h"

#include <algorithm>
#include <map>

#include "engine/cost/parts.h"
#include "normalize/model/purpose.h"

namespace jitgate {
namespace {

// A method with more regions than this is no kernel, and comparing each with each would take quadratic time.
constexpr size_t most_companions = 32;
// Guessed frequencies move this much when a guard is merely rewritten.
constexpr float frequency_noise = 1.5F;

// Checks of the arguments, a few calls to pass them on, and the set-up of a vector loop.
constexpr float most_cycles_of_wrapper = 80;

// The rest sets up the copy's operands.
constexpr double least_peeled_share = 0.7;

// Something to divide by.
constexpr double least_cycles = 0.01;

bool is_main(const Work& work) { return work.part == Part::main; }

Profile profile_outside_loops(const Analysis& analysis) {
  Profile profile;
  for (const int index : analysis.graph.outside) {
    const Block& block = analysis.graph.blocks[index];
    for (int at = block.begin; at < block.end && !Analysis::is_cold(block); ++at) {
      if (const uint32_t key = loose_key(analysis.code, analysis.code[at]); key != 0) profile.push_back(key);
    }
  }
  std::ranges::sort(profile);
  return profile;
}

Profile without(const Profile& all, const Profile& some) {
  Profile rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

Portion price_portion(const Body& body, std::vector<int> roots, const Region& region, const Scale& scale) {
  const MethodCost& cost = body.cost;
  Portion portion = {.roots = std::move(roots)};
  if (region.has_fixed_part) {
    portion.price = cost.fixed;
    if (!region.is_inlined) portion.price.spend(Expense::plain, core_for(body.analysis.code.arch).call_overhead);
  }
  // A pool is priced for the calls that reach it at all.
  float reached = 0;
  for (const int root : portion.roots) reached += is_main(cost.works[root]) ? cost.works[root].frequency : 0;
  double heaviest = 0;
  for (const int root : portion.roots) {
    const double weight = !region.has_fixed_part && region.is_pooled && reached > 0 && reached < 1 ? 1 / reached : 1;
    const std::vector<Iterations> iterations = count_iterations(
        cost, root, scale, region.is_pooled || region.has_fixed_part ? Entries::as_guessed : Entries::once);
    const std::vector<bool> cuts = find_cutters(cost, root);
    const size_t first = portion.works.size();
    for (int index = 0; index < std::ssize(iterations); ++index) {
      const Work& work = cost.works[root + index];
      const int parent = work.parent - root;
      const int depth = index == 0 ? 0 : portion.works[first + parent].depth + (cuts[parent] ? 0 : 1);
      const double turns = iterations[index].usual * weight;
      portion.works.push_back({root + index, turns, depth, iterations[index].leaning});
      portion.price.add(work.turn, turns, iterations[index].leaning);
      const double cycles = work.turn.total() * turns;
      const bool prepares_stack = work.is_own() && body.analysis.loops[work.loop].prepares_stack;
      if (cycles > heaviest && !prepares_stack)
        std::tie(heaviest, portion.lead) = std::pair(cycles, portion.works.back());
    }
  }
  return portion;
}

int element_bytes_of(const Progress& progress) {
  if (progress.bytes_per_turn == 0) return 0;
  if (progress.takes_one_element()) return progress.bytes_per_turn;
  if (progress.count_step > 1 && progress.bytes_per_turn % progress.count_step == 0)
    return progress.bytes_per_turn / progress.count_step;
  return progress.bits == 0 ? progress.bytes_per_turn / progress.unroll : 0;
}

// Whichever way the branches lean, and without what is guessed of callees.
double sure_growth_of(const Region& region) {
  const auto growth = [&](size_t to) {
    const Both<const LeaningPrice*> prices = {&region.sides.base.price.leaning[to],
                                              &region.sides.diff.price.leaning[to]};
    return prices.diff->cycles - std::max(0.0F, prices.diff->guessed.sum() - prices.base->guessed.sum()) -
           prices.base->cycles;
  };
  return std::max(0.0,
                  std::min(growth(to_light), growth(to_heavy)) - error_in_iteration * region.sides.base.lead_turns());
}

class RegionFinder {
 public:
  explicit RegionFinder(const Both<Body>& bodies)
      : bodies_(bodies), regions_{pair_loops(bodies.base.analysis, bodies.diff.analysis)} {}

  Regions run() {
    for (const Side side : both_sides) free_[side] = roots_of(bodies_[side].cost);
    main_counts_ = for_both([&](Side side) {
      return std::ranges::count_if(free_[side], [&](int root) { return is_main(work(side, root)); });
    });
    match_partners();
    pool_the_rest();
    for (Region& region : regions_.list) price(region);
    allow_for_peeling(regions_.list.back());
    if (bodies_.base.analysis.code.sampled) {
      pair_pooled_leads();
    } else {
      add_companions();
    }
    return std::move(regions_);
  }

 private:
  const Work& work(Side side, int index) const { return bodies_[side].cost.works[index]; }

  bool has_main(Side side, const std::vector<int>& roots) const {
    return std::ranges::any_of(roots, [&](int root) { return is_main(work(side, root)); });
  }

  // A count that is a constant on one side only leaves a loop its job, unless a new main loop has taken that over.
  bool play_same_part(const Work& base, const Work& diff) const {
    if (base.part == Part::main && diff.part == Part::bounded) return main_counts_.diff < main_counts_.base;
    if (base.part == Part::bounded && diff.part == Part::main) return main_counts_.base < main_counts_.diff;
    return base.part == diff.part;
  }

  void match_partners() {
    std::vector<int> root_of_loop(bodies_.diff.analysis.loops.size(), -1);
    std::multimap<Text, int> by_owner;
    for (const int root : free_.diff) {
      const Work& diff = work(Side::diff, root);
      if (diff.is_own()) root_of_loop[diff.loop] = root;
      if (!diff.is_own()) by_owner.emplace(diff.owner, root);
    }
    Both<std::vector<bool>> taken =
        for_both([&](Side side) { return std::vector<bool>(bodies_[side].cost.works.size()); });
    for (const int root : free_.base) {
      const Work& base = work(Side::base, root);
      int partner = -1;
      if (base.is_own() && regions_.loops.of_base[base.loop] >= 0)
        partner = root_of_loop[regions_.loops.of_base[base.loop]];
      if (const auto found = by_owner.lower_bound(base.owner);
          !base.is_own() && found != by_owner.end() && found->first == base.owner)
        partner = by_owner.extract(found).mapped();
      if (partner < 0) continue;
      const Work& diff = work(Side::diff, partner);
      if (!play_same_part(base, diff)) {
        if (base.part == Part::idle || diff.part == Part::idle) ran_on_one_side_.push_back({root, partner});
        continue;
      }
      taken.base[root] = taken.diff[partner] = true;
      regions_.list.push_back({.sides = {{{root}}, {{partner}}}});
    }
    for (const Side side : both_sides) std::erase_if(free_[side], [&](int root) { return taken[side][root]; });
  }

  // A new or lost fast path changes how often a loop that has a partner runs.
  void release_loops_with_other_guards() {
    std::erase_if(regions_.list, [&](const Region& region) {
      const Work& base = work(Side::base, region.sides.base.roots[0]);
      const Work& diff = work(Side::diff, region.sides.diff.roots[0]);
      const auto [least, most] = std::minmax(base.frequency, diff.frequency);
      if (!is_main(base) || !is_main(diff) || most <= frequency_noise * least) return false;
      for (const Side side : both_sides) free_[side].push_back(region.sides[side].roots[0]);
      return true;
    });
  }

  // Some callee has a loop in almost any method. Only one that does little else is there for that loop.
  bool works_through_input() const {
    const auto has_own_loop = [&](Side side) {
      return std::ranges::any_of(free_[side],
                                 [&](int root) { return is_main(work(side, root)) && work(side, root).is_own(); });
    };
    return std::ranges::any_of(both_sides, has_own_loop) || bodies_.base.cost.fixed.total() <= most_cycles_of_wrapper;
  }

  void pool_the_rest() {
    // With nothing else to compare it with, a loop that ran on one side only is a shift of samples.
    if (!has_main(Side::base, free_.base) || !has_main(Side::diff, free_.diff)) {
      for (const Both<int>& roots : ran_on_one_side_) {
        for (const Side side : both_sides) std::erase(free_[side], roots[side]);
      }
    }
    if (has_main(Side::base, free_.base) || has_main(Side::diff, free_.diff)) release_loops_with_other_guards();
    const bool has_pool = has_main(Side::base, free_.base) && has_main(Side::diff, free_.diff) && works_through_input();
    Region pool = {.is_pooled = true};
    Region rest = {.has_fixed_part = true,
                   .is_inlined = bodies_.base.method.aggressive_inlining && bodies_.diff.method.aggressive_inlining};
    for (const Side side : both_sides) {
      for (const int root : free_[side])
        (has_pool && is_main(work(side, root)) ? pool : rest).sides[side].roots.push_back(root);
    }
    if (has_pool) regions_.list.push_back(std::move(pool));
    regions_.list.push_back(std::move(rest));
  }

  // Without a loop of its own over its input, a method is as likely to be given a key as a buffer.
  double elements_for(const Region& region) const {
    if (!region.has_fixed_part) return long_input;
    const auto scans = [](const Work& w) {
      return w.is_judged_here() && is_main(w) && w.progress.pace == Pace::steady;
    };
    const bool on_both_sides =
        std::ranges::any_of(bodies_.base.cost.works, scans) && std::ranges::any_of(bodies_.diff.cost.works, is_main);
    if (!on_both_sides) return short_input;
    const bool only_searches =
        std::ranges::all_of(bodies_.base.cost.works, [&](const Work& w) { return !scans(w) || w.progress.ends_early; });
    return only_searches || purpose_of(bodies_.base.method.name).takes_text ? text_input : long_input;
  }

  // Makes the sides' elements the same size, by what their heaviest loops show.
  void fit_scale(Region& region) const {
    const Both<const Work*> leads = for_both([&](Side side) { return region.sides[side].lead_in(bodies_[side]); });
    Scale& scale = region.scale;
    std::optional<std::pair<bool, int>> element;
    for (const Work* lead : {leads.base, leads.diff}) {
      if (lead == nullptr) continue;
      const std::pair candidate(!lead->progress.takes_one_element(), element_bytes_of(lead->progress));
      if (candidate.second > 0) element = std::min(element.value_or(candidate), candidate);
      if (lead->is_listed)
        scale.library_vector_bytes = std::max(scale.library_vector_bytes, modelled_bits(lead->progress.bits) / 8);
    }
    if (element) scale.element_bytes = element->second;
    if (leads.base == nullptr || leads.diff == nullptr) return;
    const Progress& base = leads.base->progress;
    const Progress& diff = leads.diff->progress;
    if (base.takes_one_element() && diff.takes_one_element() && base.bytes_per_turn > 0 &&
        diff.bytes_per_turn > base.bytes_per_turn && diff.access_bytes > base.access_bytes &&
        diff.least_bytes_per_turn * base.bytes_per_turn == base.least_bytes_per_turn * diff.bytes_per_turn)
      scale.packed_bytes = diff.bytes_per_turn;
    for (const Side side : both_sides) {
      const int word_bits = leads[side]->progress.word_bits;
      const auto takes_words = [&](int root) {
        const Progress& progress = work(other(side), root).progress;
        return progress.takes_one_element() && progress.bytes_per_turn * 8 == word_bits;
      };
      if (word_bits != 0 && std::ranges::any_of(region.sides[other(side)].roots, takes_words))
        scale.word_bits = word_bits;
    }
    scale.open_loops_scan = (base.pace == Pace::steady) != (diff.pace == Pace::steady);
    for (const Side side : both_sides) {
      for (const int root : region.sides[side].roots)
        scale.unknown_steps_cut =
            scale.unknown_steps_cut || (!region.is_pooled && find_cutters(bodies_[side].cost, root)[0]);
    }
    scale.inner_open_loops_scan = scale.open_loops_scan && leads.base->is_own() && leads.diff->is_own() &&
                                  leads.base->parent >= 0 && leads.diff->parent >= 0 &&
                                  region.sides.base.works.size() == region.sides.diff.works.size();
    scale.trusts_long_counts = region.sides.base.lead->depth != region.sides.diff.lead->depth;
    scale.trusts_constant_turns = region.sides.base.works.size() != region.sides.diff.works.size() ||
                                  bounded_count(region, Side::base) == bounded_count(region, Side::diff);
  }

  ptrdiff_t bounded_count(const Region& region, Side side) const {
    return std::ranges::count_if(region.sides[side].works, [&](const Portion::Counted& counted) {
      return work(side, counted.work).part == Part::bounded;
    });
  }

  void price(Region& region) const {
    region.scale.elements = elements_for(region);
    const auto price_sides = [&] {
      for (const Side side : both_sides)
        region.sides[side] = price_portion(bodies_[side], region.sides[side].roots, region, region.scale);
    };
    price_sides();
    if (!region.sides.base.lead && !region.sides.diff.lead) return;
    fit_scale(region);
    price_sides();
  }

  // A loop tests its condition once more than it iterates. The JIT may put a copy of that test in front of it.
  void allow_for_peeling(Region& outside) const {
    if (outside.change() <= 0 || regions_.list.size() == 1) return;
    const Profile gained =
        without(profile_outside_loops(bodies_.diff.analysis), profile_outside_loops(bodies_.base.analysis));
    for (const Region& region : regions_.list) {
      const Work* const loop = region.has_fixed_part ? nullptr : &work(Side::base, region.sides.base.roots[0]);
      if (loop == nullptr || !loop->is_own() || gained.empty() ||
          kept_share(gained, loop->profile) < least_peeled_share)
        continue;
      Price iteration = loop->turn;
      for (const Portion::Counted& inner : region.sides.base.works) {
        const Work& callee = work(Side::base, inner.work);
        if (!callee.is_own()) iteration.add(callee.turn, inner.turns / region.sides.base.works[0].turns);
      }
      return outside.sides.base.price.add(iteration, std::min(1.0, outside.change() / iteration.middle()));
    }
  }

  Both<double> cycles_on(double elements, Region region) const {
    if (std::exchange(region.scale.elements, elements) != elements) {
      for (const Side side : both_sides)
        region.sides[side] = price_portion(bodies_[side], region.sides[side].roots, region, region.scale);
    }
    return for_both([&](Side side) { return region.cycles(side); });
  }

  int bits_of(const Region& region) const {
    const Work* const lead = region.sides.base.lead_in(bodies_.base);
    return lead == nullptr ? 0 : lead->progress.bits;
  }

  float frequency_of(const Region& region) const {
    if (region.has_fixed_part) return 1;
    float frequency = 0;
    for (const int root : region.sides.base.roots) frequency += work(Side::base, root).frequency;
    return std::min(frequency, 1.0F);
  }

  // How often the companion runs when the region does.
  double weight_beside(const Region& region, const Region& companion) const {
    if (&region == &companion) return 0;
    if (region.has_fixed_part) return frequency_of(companion);
    if (companion.has_fixed_part) return 1;
    // A loop was vectorised because the time is there. A narrower one beside it is for what that cannot take.
    if (bits_of(companion) < bits_of(region)) return 0;
    if (!run_together(bodies_.base.cost.works, region.sides.base.roots[0], companion.sides.base.roots[0])) return 0;
    return std::min(1.0F, frequency_of(companion) / std::max(frequency_of(region), rare_frequency));
  }

  void add_companions() {
    std::vector<Region>& regions = regions_.list;
    for (size_t index = 0; index < regions.size() && regions.size() > 1; ++index) {
      const Region& companion = regions[index];
      if (index >= most_companions && !companion.has_fixed_part) continue;
      std::map<double, Both<double>> by_elements;
      for (Region& region : regions) {
        const double weight = weight_beside(region, companion);
        if (weight <= 0) continue;
        const auto [entry, is_new] = by_elements.try_emplace(region.scale.elements);
        if (is_new) entry->second = cycles_on(region.scale.elements, companion);
        for (const Side side : both_sides) region.sides[side].companions += weight * entry->second[side];
        if (region.has_fixed_part || companion.has_fixed_part) continue;
        region.growth_beside += weight * sure_growth_of(companion);
        region.grows_most = region.grows_most && sure_growth_of(companion) <= sure_growth_of(region);
      }
    }
  }

  // With samples, a hot region matters by itself, and has no companions.
  void pair_pooled_leads() {
    for (const Region& region : regions_.list) {
      const Both<Portion>& sides = region.sides;
      if (region.is_pooled && sides.base.lead && sides.diff.lead)
        pair_leads(work(Side::base, sides.base.lead->work), work(Side::diff, sides.diff.lead->work));
    }
  }

  // When the 256-bit loop ran before and the scalar one runs now, no samples have moved.
  void pair_leads(const Work& base, const Work& diff) {
    Pairing& loops = regions_.loops;
    if (!base.is_own() || !diff.is_own()) return;
    if (loops.of_base[base.loop] >= 0) loops.of_diff[loops.of_base[base.loop]] = -1;
    if (loops.of_diff[diff.loop] >= 0) loops.of_base[loops.of_diff[diff.loop]] = -1;
    loops.pair(base.loop, diff.loop);
  }

  const Both<Body>& bodies_;
  Regions regions_;
  Both<std::vector<int>> free_;
  Both<ptrdiff_t> main_counts_ = {0, 0};
  std::vector<Both<int>> ran_on_one_side_;
};

}  // namespace

double Region::cycles(Side side) const {
  const double base = std::max<double>(std::min(sides.base.price.total(), sides.base.price.middle()), least_cycles);
  if (side == Side::base) return base;
  const double lightest =
      std::min(sides.diff.price.leaning[to_light].cycles, sides.diff.price.leaning[to_heavy].cycles);
  return std::max({base + change(), std::min(lightest, base), least_cycles});
}

Regions find_regions(const Both<Body>& bodies) { return RegionFinder(bodies).run(); }

std::vector<int> instructions_of(const Body& body, const Region& region, Side side) {
  const Analysis& analysis = body.analysis;
  std::vector<int> instructions;
  if (region.has_fixed_part) {
    instructions.reserve(analysis.code.instructions.size());
    for (const int index : analysis.graph.outside) {
      const Block& block = analysis.graph.blocks[index];
      if (Analysis::is_cold(block)) continue;
      for (int at = block.begin; at < block.end; ++at) instructions.push_back(at);
    }
  }
  for (const Portion::Counted& counted : region.sides[side].works) {
    const Work& work = body.cost.works[counted.work];
    if (work.is_own()) std::ranges::copy(analysis.loops[work.loop].own, std::back_inserter(instructions));
  }
  return instructions;
}

std::vector<CalleeCycles> cycles_by_callee(const Both<Body>& bodies, const Region& region) {
  std::map<uint32_t, CalleeCycles> by_name;
  for (const Side side : both_sides) {
    const Analysis& analysis = bodies[side].analysis;
    const auto add = [&](int call, const Portion::Counted& counted, const PerLeaning<float>& each) {
      CalleeCycles& callee = by_name[analysis.notes[call].portable_callee];
      for (const size_t to : leanings) callee.cycles[side][to] += each[to] * counted.turns * counted.leaning[to];
      if (std::ranges::count(callee.calls[side], call) == 0) callee.calls[side].push_back(call);
    };
    std::map<int, Portion::Counted> own_loops;
    if (region.has_fixed_part) own_loops[-1] = {.turns = 1};
    for (const Portion::Counted& counted : region.sides[side].works) {
      const Work& work = bodies[side].cost.works[counted.work];
      if (work.is_own()) own_loops[work.loop] = counted;
      if (work.is_own()) continue;
      add(work.call, counted, {work.turn.leaning[to_light].cycles, work.turn.leaning[to_heavy].cycles});
      by_name[analysis.notes[work.call].portable_callee].has_loops = true;
    }
    for (const int call : instructions_of(bodies[side], region, side)) {
      const CallSite* const site =
          analysis.notes[call].expense == Expense::call ? bodies[side].cost.call_at(call) : nullptr;
      const auto loop = own_loops.find(analysis.block_at(call).loop);
      if (site == nullptr || loop == own_loops.end()) continue;
      const PerLeaning<float>& cycles = site->cycles;
      for (const size_t to : leanings)
        by_name[analysis.notes[call].portable_callee].executions[side][to] +=
            analysis.frequency_of(call, to) * loop->second.turns * loop->second.leaning[to];
      add(call, loop->second,
          {cycles[to_light] * analysis.frequency_of(call, to_light),
           cycles[to_heavy] * analysis.frequency_of(call, to_heavy)});
    }
  }
  std::vector<CalleeCycles> callees;
  callees.reserve(by_name.size());
  for (auto& [name, callee] : by_name) {
    callee.name = name;
    callee.is_unconditional = std::ranges::any_of(callee.calls.diff, [&](int call) {
      return bodies.diff.analysis.frequency_of(call, to_light) > 1 - 2 * rare_frequency;
    });
    const Both<CallSites> of_callee = {bodies.base.cost.sites_of(name), bodies.diff.cost.sites_of(name)};
    callee.has_more_calls = of_callee.diff.count > of_callee.base.count;
    callee.is_in_more_loops = of_callee.diff.depth > of_callee.base.depth;
    callees.push_back(std::move(callee));
  }
  std::ranges::stable_sort(callees, {}, &CalleeCycles::change);
  return callees;
}

double share_of(const Body& body, const Region& region, Side side) {
  const Analysis& analysis = body.analysis;
  double share = 0;
  bool counts_outside = region.has_fixed_part;
  for (const int root : region.sides[side].roots) {
    const Work& work = body.cost.works[root];
    if (work.is_own()) share += analysis.loops[work.loop].total_share;
    counts_outside = counts_outside || !work.is_own();
  }
  if (!counts_outside) return share;
  for (const int index : analysis.graph.outside) share += analysis.graph.blocks[index].samples;
  return share;
}

}  // namespace jitgate
