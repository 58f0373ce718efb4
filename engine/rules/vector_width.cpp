#include <algorithm>

#include "engine/model/wording.h"
#include "engine/rules/subjects.h"

namespace jitgate {
namespace {

constexpr size_t most_width_marks = 4;

Evidence work_evidence(const Body& body, const Work& work) {
  const Progress& progress = work.progress;
  Evidence evidence = {.bits = progress.bits,
                       .bytes_per_turn = progress.bytes_per_turn > 0 && work.is_listed ? progress.bytes_per_turn : -1};
  if (!work.is_own()) {
    evidence.marks = {work.call};
    return evidence;
  }
  const Analysis& analysis = body.analysis;
  for (const int index : analysis.loops[work.loop].own) {
    const bool shows_width = progress.bits == 0 ? analysis.effects[index].memory != nullptr
                                                : analysis.notes[index].vector_bits == progress.bits;
    if (shows_width && evidence.marks.size() < most_width_marks) evidence.marks.push_back(index);
  }
  return evidence;
}

Evidence arithmetic_evidence(const Analysis& analysis, const std::vector<int>& instructions) {
  Evidence evidence = {.bits = 0};
  for (const int index : instructions) {
    const Note& note = analysis.notes[index];
    if (note.vector_bits == 0 || note.copies || note.vector_bits < evidence.bits) continue;
    if (note.vector_bits > evidence.bits) evidence = {.bits = note.vector_bits};
    if (evidence.marks.size() < most_width_marks) evidence.marks.push_back(index);
  }
  return evidence;
}

Observation width_change(const Scene& scene, const std::string& subject, Both<Evidence> evidence) {
  const Evidence& base = evidence.base;
  const Evidence& diff = evidence.diff;
  // A scalable vector is at least 128 bits, and how much more depends on the machine.
  const bool unknown = std::max(base.bits, diff.bits) == scalable_bits && std::min(base.bits, diff.bits) >= 128;
  const Direction direction = unknown ? Direction::change : worse_if(diff.bits < base.bits);
  std::string message =
      base.bits == 0 || diff.bits == 0 || unknown
          ? fmt::format("{} went from {} to {}", subject, width_text(base.bits), width_text(diff.bits))
          : fmt::format("{} {} from {} to {}", subject, direction == Direction::regression ? "narrowed" : "widened",
                        before(width_text(base.bits), " "), width_text(diff.bits));
  if (base.bytes_per_turn > 0 && diff.bytes_per_turn > 0)
    message += fmt::format(": {} -> {} bytes per iteration", base.bytes_per_turn, diff.bytes_per_turn);
  return {.rule = RuleId::vector_width,
          .claim = Claim::shape,
          .direction = direction,
          .kind = fmt::format("{}>{}", base.bits, diff.bits),
          .message = message + ".",
          .evidence = std::move(evidence),
          .region = scene.index,
          .names_culprit = base.bits != 0 && diff.bits != 0};
}

void check_kernels(const Scene& scene, const Both<Portion::Counted>& kernels, Observations& observations) {
  const Work& base = scene.work(Side::base, kernels.base);
  const Work& diff = scene.work(Side::diff, kernels.diff);
  // The class library picks its own width, so only its being vectorised at all is known.
  const bool library_meets_vectors =
      (!base.is_listed || !diff.is_listed) && base.progress.bits != 0 && diff.progress.bits != 0;
  // Nor is it known that the library gets input that is long enough for vectors.
  const bool saves_library_call = !base.is_listed && base.progress.bits != 0 && scene.region().ratio() < 1;
  if (base.progress.bits == diff.progress.bits || library_meets_vectors || saves_library_call) return;
  const std::string subject = work_subject(scene.body(Side::diff), diff);
  Observation seen = width_change(
      scene, subject, {work_evidence(scene.body(Side::base), base), work_evidence(scene.body(Side::diff), diff)});
  if (!base.is_listed && base.progress.bits != 0)
    seen.message = fmt::format("{} is scalar, and does the work of the vectorised {}.", subject, owner_text(base));
  if (!diff.is_listed && diff.progress.bits != 0)
    seen.message = fmt::format("The vectorised {} does the work of a scalar loop.", owner_text(diff));
  double factor = elements_per_turn(base, scene.region().scale) / elements_per_turn(diff, scene.region().scale);
  if (base.progress.bytes_per_turn == 0 || diff.progress.bytes_per_turn == 0) factor = std::max(factor, 2.0);
  seen.explains = seen.direction == Direction::regression ? cycles_of_more_turns(scene, kernels, factor) : 0;
  seen.size = size_of_factor(factor);
  observations.push_back(std::move(seen));
}

void check_without_loops(const Scene& scene, Observations& observations) {
  Both<Evidence> evidence =
      for_both([&](Side side) { return arithmetic_evidence(scene.body(side).analysis, scene.instructions[side]); });
  if (evidence.base.bits == evidence.diff.bits) return;
  // Vectors that are gone from code that is no more expensive were folded away, or are in a callee.
  const bool was_replaced = evidence.diff.bits == 0 && scene.region().ratio() < scene.context.thresholds.slower;
  const bool is_inlined_callee = evidence.base.bits == 0 && scene.region().ratio() >= 1;
  if (was_replaced || is_inlined_callee) return;
  Observation seen = width_change(scene, "The vector arithmetic", std::move(evidence));
  seen.explains = std::max(0.0, scene.region().change() - scene.portion(Side::diff).price.cycles[Expense::allocation]);
  observations.push_back(std::move(seen));
}

}  // namespace

void check_vector_width(const Scene& scene, Observations& observations) {
  if (const auto kernels = kernels_of(scene)) {
    check_kernels(scene, *kernels, observations);
  } else if (scene.lead(Side::base) == nullptr && scene.lead(Side::diff) == nullptr) {
    check_without_loops(scene, observations);
  }
}

}  // namespace jitgate
