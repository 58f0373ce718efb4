#include <algorithm>

#include "engine/flow/describe.h"
#include "engine/model/wording.h"
#include "engine/rules/subjects.h"

namespace jitgate {
namespace {

Evidence shape_evidence(const Body& body, const Work& work) {
  const int bytes = work.progress.bytes_per_turn;
  return {.bytes_per_turn = bytes > 0 ? bytes : -1, .marks = work_marks(body, work)};
}

Observation& add(const Scene& scene, Direction direction, Text kind, std::string message, Observations& observations) {
  return observations.emplace_back(Observation{.rule = RuleId::loop_shape,
                                               .claim = direction == Direction::change ? Claim::remark : Claim::shape,
                                               .direction = direction,
                                               .kind = std::string(kind),
                                               .message = std::move(message),
                                               .region = scene.index});
}

void check_stride(const Scene& scene, const Both<Portion::Counted>& kernels, Observations& observations) {
  const Both<const Work*> works = for_both([&](Side side) { return &scene.work(side, kernels[side]); });
  const Progress& base = works.base->progress;
  const Progress& diff = works.diff->progress;
  if (base.bits != diff.bits || kernels.base.depth != kernels.diff.depth || base.bytes_per_turn == 0 ||
      diff.bytes_per_turn == 0 || base.bytes_per_turn == diff.bytes_per_turn)
    return;
  const double factor =
      elements_per_turn(*works.base, scene.region().scale) / elements_per_turn(*works.diff, scene.region().scale);
  const std::string subject = work_subject(scene.body(Side::diff), *works.diff);
  const std::string bytes = fmt::format("{} -> {} bytes per iteration", base.bytes_per_turn, diff.bytes_per_turn);
  const auto times = [](int unroll) { return unroll == 1 ? "not unrolled" : fmt::format("unrolled {} times", unroll); };
  if (base.takes_one_element() && diff.takes_one_element()) {
    add(scene, Direction::change, "element", fmt::format("{} has elements of another size: {}.", subject, bytes),
        observations);
  } else if (base.access_bytes == diff.access_bytes &&
             base.bytes_per_turn * diff.unroll == diff.bytes_per_turn * base.unroll) {
    add(scene, worse_if(factor > 1), "unroll",
        fmt::format("{} was {} and is now {}: {}.", subject, times(base.unroll), times(diff.unroll), bytes),
        observations);
  } else {
    add(scene, worse_if(factor > 1), "stride", fmt::format("{} has another stride: {}.", subject, bytes), observations);
  }
  Observation& seen = observations.back();
  seen.evidence = for_both([&](Side side) { return shape_evidence(scene.body(side), *works[side]); });
  seen.explains = cycles_of_more_turns(scene, kernels, factor);
  seen.size = size_of_factor(factor);
}

// The loops that count when one side has more of them.
std::vector<Portion::Counted> working_loops(const Scene& scene, Side side) {
  std::vector<Portion::Counted> loops = scene.portion(side).works;
  std::erase_if(loops, [&](const Portion::Counted& counted) {
    const Work& work = scene.work(side, counted);
    return work.part == Part::remainder || work.part == Part::idle ||
           (work.is_own() && scene.body(side).analysis.loops[work.loop].prepares_stack);
  });
  return loops;
}

// The heaviest of a side's own loops that has no partner.
std::optional<Portion::Counted> lone_loop(const Scene& scene, Side side, const std::vector<Portion::Counted>& loops) {
  const Pairing& pairing = scene.context.regions.loops;
  std::optional<Portion::Counted> heaviest;
  const auto cycles = [&](const Portion::Counted& counted) {
    return scene.work(side, counted).turn.total() * counted.turns;
  };
  for (const Portion::Counted& counted : loops) {
    const Work& work = scene.work(side, counted);
    const bool is_lone = work.is_own() && (side == Side::base ? pairing.of_base : pairing.of_diff)[work.loop] < 0;
    if (is_lone && (!heaviest || cycles(counted) > cycles(*heaviest))) heaviest = counted;
  }
  return heaviest;
}

void report_new(const Scene& scene, const Portion::Counted& counted, int64_t count, Observations& observations) {
  const Body& body = scene.body(Side::diff);
  const Work& work = scene.work(Side::diff, counted);
  const int parent = body.analysis.graph.loops[work.loop].parent;
  const double change = scene.region().change();
  Observation& seen = add(scene, change > 0 ? Direction::regression : Direction::change, "new",
                          fmt::format("{} is new{}.", work_subject(body, work),
                                      parent < 0 ? "" : ", inside the " + loop_name(body.analysis, parent)),
                          observations);
  // Beside the old loops, one that only the model gives any time leaves their shape as it was.
  if (parent < 0 && change > 0 && !body.analysis.code.sampled) seen.claim = Claim::cause;
  seen.evidence.diff = shape_evidence(body, work);
  seen.size = count;
  // What other rules have a name for is theirs to explain.
  const PerExpense<float>& cycles = work.turn.cycles;
  const double unnamed =
      work.turn.total() - cycles[Expense::allocation] - cycles[Expense::lock] - cycles[Expense::stack];
  seen.explains = std::clamp(change, 0.0, unnamed * counted.turns);
}

void check_lost_shortcut(const Scene& scene, Observations& observations) {
  const Both<const Work*> leads = for_both([&](Side side) { return scene.lead(side); });
  if (!scene.region().is_pooled || leads.base == nullptr || leads.diff == nullptr || scene.region().change() <= 0 ||
      leads.base->progress.bits != leads.diff->progress.bits || !leads.base->is_own() || !leads.diff->is_own() ||
      scene.context.regions.loops.of_base[leads.base->loop] != leads.diff->loop ||
      leads.diff->frequency <= leads.base->frequency)
    return;
  const Body& body = scene.body(Side::diff);
  Observation& seen = add(
      scene, Direction::regression, "shortcut",
      work_subject(body, *leads.diff) + " now always runs: the quicker pass that could skip it is gone.", observations);
  seen.evidence.diff = shape_evidence(body, *leads.diff);
  for (const int root : scene.portion(Side::base).roots) {
    const Work& work = scene.body(Side::base).cost.works[root];
    if (&work != leads.base) seen.evidence.base.marks = work_marks(scene.body(Side::base), work);
  }
  seen.explains = scene.region().change();
}

void check_loop_count(const Scene& scene, Observations& observations) {
  const Both<std::vector<Portion::Counted>> loops = for_both([&](Side side) { return working_loops(scene, side); });
  const int64_t gained = std::ssize(loops.diff) - std::ssize(loops.base);
  const Both<std::optional<Portion::Counted>> lone =
      for_both([&](Side side) { return lone_loop(scene, side, loops[side]); });
  if (gained > 0 && lone.diff) return report_new(scene, *lone.diff, gained, observations);
  if (gained < 0) check_lost_shortcut(scene, observations);
  if (gained < 0 && lone.base) {
    const Work& work = scene.work(Side::base, *lone.base);
    add(scene, scene.region().change() < 0 ? Direction::improvement : Direction::change, "gone",
        loop_subject(scene, Side::base, work.loop) + " is gone.", observations)
        .evidence.base = shape_evidence(scene.body(Side::base), work);
    return;
  }
  const Both<const Work*> leads = for_both([&](Side side) { return scene.lead(side); });
  if (leads.base == nullptr || leads.diff == nullptr || leads.base->is_own() == leads.diff->is_own() ||
      leads.base->progress.bits != leads.diff->progress.bits)
    return;
  const Side own = leads.base->is_own() ? Side::base : Side::diff;
  add(scene, Direction::change, "moved",
      fmt::format("{} {} {}.", loop_subject(scene, own, leads[own]->loop),
                  own == Side::base ? "left its work to" : "does the work of", owner_text(*leads[other(own)])),
      observations)
      .evidence = for_both([&](Side side) { return shape_evidence(scene.body(side), *leads[side]); });
}

}  // namespace

void check_loop_shape(const Scene& scene, Observations& observations) {
  if (const auto kernels = kernels_of(scene)) check_stride(scene, *kernels, observations);
  check_loop_count(scene, observations);
}

}  // namespace jitgate
