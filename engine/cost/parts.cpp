// A tuned method has several loops for one job, and on long input only the widest matters:
//
//     if (length >= 32) { 256-bit loop } else if (length >= 16) { 128-bit loop }      the second is for short input
//     for (; i < length; i++) { scalar loop }                                         this resumes where those stopped
//
// A narrower loop that starts afresh after a wide one is a second pass, and stays a main loop.
#include "engine/cost/parts.h"

#include <algorithm>

namespace jitgate {
namespace {

// More iterations than this are a buffer's size, which the other side may take as an argument.
constexpr int most_bounded_turns = 64;
// One bit for each. A method with more loops than this is no kernel, and the rest stay main loops.
constexpr size_t most_ordered = 64;

int block_of(const Analysis& analysis, const Work& work) {
  return work.is_own() ? analysis.graph.loops[work.loop].header : analysis.graph.block_of[work.call];
}

// For each block, the candidates that may have run by the time it ends, within one iteration of the loops around it.
std::vector<uint64_t> find_earlier(const Analysis& analysis, const std::vector<Work*>& candidates) {
  const Graph& graph = analysis.graph;
  std::vector<uint64_t> earlier(graph.blocks.size());
  for (size_t i = 0; i < candidates.size(); ++i) earlier[block_of(analysis, *candidates[i])] |= uint64_t{1} << i;
  for (const int block : graph.in_order) {
    for (const int next : graph.successors(block)) {
      if (graph.is_forward(block, next)) earlier[next] |= earlier[block];
    }
  }
  return earlier;
}

bool resumes(const Analysis& analysis, const Work& work) {
  if (work.is_own()) return analysis.loops[work.loop].resumes;
  return std::ranges::any_of(analysis.convention->arguments, [&](int slot) {
    const Definition definition = analysis.definitions.before(analysis, work.call, slot);
    return definition >= 0 && is_leftover(analysis, definition);
  });
}

// A nest is as wide as the loop inside it that advances most.
Progress widest_progress(const std::vector<Work>& works, size_t index) {
  Progress widest = works[index].progress;
  for (size_t inner = index + 1;
       widest.bytes_per_turn == 0 && inner < works.size() && works[inner].parent >= static_cast<int>(index); ++inner) {
    if (works[inner].progress.bits > widest.bits) widest = works[inner].progress;
  }
  return widest;
}

bool is_wider(const Progress& wide, const Progress& narrow) {
  if (wide.pace != Pace::steady && wide.bits == 0) return false;
  if (wide.bits > narrow.bits && (wide.bytes_per_turn == 0 || narrow.bytes_per_turn == 0)) return true;
  return !wide.takes_one_element() && wide.bytes_per_turn > 0 && wide.bytes_per_turn >= 2 * narrow.bytes_per_turn &&
         (narrow.bytes_per_turn > 0 || wide.count_step > narrow.count_step);
}

// As over a span that was cast to a larger type.
bool takes_words(const Progress& wide, const Progress& narrow) {
  return narrow.takes_one_element() && narrow.bytes_per_turn > 0 && wide.access_bytes >= 2 * narrow.access_bytes &&
         wide.bytes_per_turn == wide.access_bytes;
}

void mark_remainders(const Analysis& analysis, std::vector<Work>& works) {
  std::vector<Work*> candidates;
  std::vector<Progress> widths;
  for (size_t index = 0; index < works.size() && candidates.size() < most_ordered; ++index) {
    Work& work = works[index];
    const bool is_placed_here = work.parent < 0 || works[work.parent].is_own();
    const bool has_samples = work.is_own() && analysis.code.sampled;
    if (work.part != Part::main || !is_placed_here || has_samples) continue;
    candidates.push_back(&work);
    widths.push_back(widest_progress(works, index));
  }
  if (candidates.size() < 2) return;
  const std::vector<uint64_t> earlier = find_earlier(analysis, candidates);
  const auto precedes = [&](size_t first, size_t second) {
    if (block_of(analysis, *candidates[first]) == block_of(analysis, *candidates[second]))
      return candidates[first]->call < candidates[second]->call;
    return (earlier[block_of(analysis, *candidates[second])] >> first & 1) != 0;
  };
  for (size_t narrow = 0; narrow < candidates.size(); ++narrow) {
    Work& work = *candidates[narrow];
    std::optional<size_t> widest_alternative;
    for (size_t wide = 0; wide < candidates.size(); ++wide) {
      const bool is_same_call = !work.is_own() && work.call == candidates[wide]->call;
      if (candidates[wide]->parent != work.parent || is_same_call) continue;
      const bool is_narrower = is_wider(widths[wide], widths[narrow]);
      if (precedes(wide, narrow)) {
        // The class library's loops are wide, but seldom what a scalar loop of the caller's finishes off.
        if ((is_narrower || takes_words(widths[wide], widths[narrow])) && candidates[wide]->is_listed &&
            resumes(analysis, work))
          work.part = Part::remainder;
      } else if (is_narrower && !precedes(narrow, wide) &&
                 (!widest_alternative || is_wider(widths[wide], widths[*widest_alternative]))) {
        widest_alternative = wide;
      }
    }
    if (!widest_alternative) continue;
    work.part = Part::remainder;
    candidates[*widest_alternative]->take_over(work.frequency);
  }
}

void order_roots(const Analysis& analysis, std::vector<Work>& works) {
  if (works.size() < 2) return;
  std::vector<Work*> first;
  for (Work& work : std::span(works).first(std::min(works.size(), most_ordered))) first.push_back(&work);
  const std::vector<uint64_t> earlier = find_earlier(analysis, first);
  for (Work& work : works) work.after = earlier[block_of(analysis, work)];
}

}  // namespace

bool run_together(const std::vector<Work>& works, int first, int second) {
  const auto follows = [&](int later, int sooner) {
    return static_cast<size_t>(sooner) < most_ordered && (works[later].after >> sooner & 1) != 0;
  };
  return follows(first, second) || follows(second, first);
}

void assign_parts(const Analysis& analysis, std::vector<Work>& works) {
  for (Work& work : works) {
    if (!work.is_own()) continue;
    const LoopFacts& facts = analysis.loops[work.loop];
    if (facts.prepares_stack && !work.progress.turns) work.progress.turns = 1;
    if (facts.prepares_stack || work.progress.turns.value_or(INT32_MAX) <= most_bounded_turns)
      work.part = Part::bounded;
    if (!analysis.code.sampled) continue;
    if (facts.total_share < least_running_share) work.part = Part::idle;
    if (facts.total_share >= least_running_share) work.frequency = std::max(work.frequency, work.parent < 0 ? 1 : 0.5F);
  }
  mark_remainders(analysis, works);
  order_roots(analysis, works);
}

}  // namespace jitgate
