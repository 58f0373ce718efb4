#include "engine/rules/subjects.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/flow/describe.h"
#include "engine/model/wording.h"

namespace jitgate {

std::string loop_subject(const Analysis& analysis, int loop) {
  const std::string subject = "The " + loop_name(analysis, loop);
  return analysis.code.sampled ? fmt::format("{} ({:.0f}% of samples)", subject, analysis.loops[loop].share) : subject;
}

std::string loop_subject(const Scene& scene, Side side, int loop) {
  const Analysis& analysis = scene.body(side).analysis;
  if (side == Side::diff) return loop_subject(analysis, loop);
  const int partner = scene.context.regions.loops.of_base[loop];
  if (partner >= 0) return loop_subject(scene.body(Side::diff).analysis, partner);
  return "The former " + std::string(after(loop_subject(analysis, loop), "The "));
}

std::string owner_text(const Work& work) { return contains(work.owner, ' ') ? work.owner : callee_text(work.owner); }

std::string work_subject(const Body& body, const Work& work) {
  return work.is_own() ? loop_subject(body.analysis, work.loop) : "The loop in " + owner_text(work);
}

std::string region_subject(const Scene& scene) {
  const Work* const lead = scene.lead(Side::diff);
  return lead == nullptr || scene.region().has_fixed_part ? "The method" : work_subject(scene.body(Side::diff), *lead);
}

std::vector<int> work_marks(const Body& body, const Work& work) {
  return work.is_own() ? loop_marks(body.analysis, work.loop) : std::vector{work.call};
}

std::optional<Both<Portion::Counted>> kernels_of(const Scene& scene) {
  if (!scene.portion(Side::base).lead || !scene.portion(Side::diff).lead) return std::nullopt;
  Both<Portion::Counted> kernels = for_both([&](Side side) { return *scene.portion(side).lead; });
  const auto bits = [&](Side side, const Portion::Counted& counted) { return scene.work(side, counted).progress.bits; };
  const Side narrower = bits(Side::base, kernels.base) < bits(Side::diff, kernels.diff) ? Side::base : Side::diff;
  const int wider_bits = bits(other(narrower), kernels[other(narrower)]);
  if (bits(narrower, kernels[narrower]) == wider_bits) return kernels;
  for (const Portion::Counted& counted : scene.portion(narrower).works) {
    if (bits(narrower, counted) == wider_bits && scene.work(narrower, counted).part == Part::main)
      kernels[narrower] = counted;
  }
  return kernels;
}

double cycles_of_more_turns(const Scene& scene, const Both<Portion::Counted>& kernels, double factor) {
  // An iteration that also got slower has another cause for that.
  const double each =
      std::min(scene.work(Side::base, kernels.base).turn.total(), scene.work(Side::diff, kernels.diff).turn.total());
  return factor <= 1 ? 0 : std::clamp(scene.region().change(), 0.0, each * kernels.diff.turns * (1 - 1 / factor));
}

double change_on_rare_paths(const Scene& scene) {
  return scene.region().change() - (scene.portion(Side::diff).price.total() - scene.portion(Side::base).price.total());
}

int64_t size_of_factor(double factor) {
  // Steps of a tenth, so that a rerun under another profile gives the same size.
  constexpr double step = 1.1;
  // It goes into a fingerprint, and std::log differs between systems in its last bit.
  int64_t steps = 0;
  for (double reached = 1; reached < factor; ++steps) reached *= step;
  return steps;
}

}  // namespace jitgate
