#include "engine/cost/turns.h"

#include <algorithm>

namespace jitgate {
namespace {

constexpr double row_elements = 64;       // for an inner loop that runs to its end
constexpr double searched_elements = 16;  // for one that stops at what it finds
constexpr double open_turns = 4;          // for one that only its data ends, such as a probe or a run of set bits
constexpr double halving_turns = 10;
constexpr double remainder_turns = 4;
// The length of a line, a token or a match: what an iteration takes of the input when nothing shows how much.
constexpr double piece_elements = 32;
// An inner loop over the matches in a vector finds about one in this many elements.
constexpr double elements_per_match = 8;
// A step this large is a block size, not a vector's.
constexpr int least_block_elements = 128;
constexpr int least_block_bytes = 512;
// Deeper loops count once, or the product would overflow and outweigh all else.
constexpr int deepest_counted = 4;

bool has_unknown_or_large_step(const Progress& progress) {
  return progress.pace == Pace::open || progress.count_step >= least_block_elements ||
         (progress.count_step == 0 && progress.bytes_per_turn == 0) ||
         (progress.count_step != 1 && progress.bytes_per_turn >= least_block_bytes);
}

bool scans(const Work& work) { return work.part == Part::main && work.progress.pace == Pace::steady; }

double turns_over_input(const Work& work, const Scale& scale, bool cuts) {
  const Progress& progress = work.progress;
  if (cuts || (scale.unknown_steps_cut && progress.bits == 0 && has_unknown_or_large_step(progress)))
    return std::max(1.0, scale.elements / std::max<double>(piece_elements, progress.count_step));
  if (progress.turns && scale.trusts_long_counts) return *progress.turns;
  if (progress.pace == Pace::steady)
    return std::max(1.0, std::max<double>(scale.elements, work.least_elements) / elements_per_turn(work, scale));
  if (scale.open_loops_scan || progress.bits != 0) return scale.elements / elements_per_turn(work, scale);
  return std::max(open_turns / 2, scale.elements / piece_elements);
}

double turns_within(const Work& work, const Work& outer, const Scale& scale) {
  if (work.progress.pace == Pace::steady || (scale.inner_open_loops_scan && work.is_own())) {
    const double elements = std::max<double>(
        work.least_elements, work.progress.ends_early || !work.is_listed ? searched_elements : row_elements);
    const bool is_over_lanes = work.progress.bytes_per_turn == 0;
    return std::max(1.0, is_over_lanes ? elements / std::max(1, work.progress.count_step)
                                       : elements / elements_per_turn(work, scale));
  }
  return outer.progress.bits == 0 ? open_turns : std::max(1.0, elements_per_turn(outer, scale) / elements_per_match);
}

}  // namespace

double elements_per_turn(const Work& work, const Scale& scale) {
  const Progress& progress = work.progress;
  if (scale.word_bits != 0 && progress.word_bits == scale.word_bits) return 1.0 / scale.word_bits;
  const bool is_packed = scale.packed_bytes != 0 && progress.bytes_per_turn == scale.packed_bytes;
  if (progress.takes_one_element() && !is_packed) return 1;
  int bytes = progress.bytes_per_turn;
  if (!work.is_listed) bytes = std::max(bytes, scale.library_vector_bytes);
  if (bytes == 0 && progress.count_step <= 1) bytes = modelled_bits(progress.bits) / 8;
  return bytes > 0 ? static_cast<double>(bytes) / scale.element_bytes : std::max(1, progress.count_step);
}

std::vector<int> roots_of(const MethodCost& cost) {
  std::vector<int> roots;
  for (int index = 0; index < std::ssize(cost.works); ++index) {
    if (cost.works[index].parent < 0) roots.push_back(index);
  }
  return roots;
}

std::span<const Work> nest_of(const MethodCost& cost, int root) {
  const auto first = cost.works.begin() + root;
  return {first, std::find_if(first + 1, cost.works.end(), [](const Work& work) { return work.parent < 0; })};
}

std::vector<bool> find_cutters(const MethodCost& cost, int root) {
  const std::span<const Work> nest = nest_of(cost, root);
  std::vector<bool> cuts(nest.size());
  for (const Work& work : nest.subspan(1)) {
    const Work& outer = cost.works[work.parent];
    if (scans(work) && outer.part == Part::main && outer.progress.pace != Pace::halving &&
        has_unknown_or_large_step(outer.progress))
      cuts[work.parent - root] = true;
  }
  return cuts;
}

std::vector<Iterations> count_iterations(const MethodCost& cost, int root, const Scale& scale, Entries root_entries) {
  const std::span<const Work> nest = nest_of(cost, root);
  const std::vector<bool> cuts = find_cutters(cost, root);
  std::vector<Iterations> iterations(nest.size());
  std::vector<double> turns(nest.size());           // when the nest is entered once
  std::vector<double> share_of_input(nest.size());  // 0 for a loop that does not work through the whole input
  std::vector<int> depth(nest.size());
  share_of_input[0] = 1;
  for (size_t index = 0; index < nest.size(); ++index) {
    const Work& work = nest[index];
    double entries = 1;
    if (index > 0) {
      const int parent = work.parent - root;
      entries = turns[parent] * work.frequency;
      depth[index] = depth[parent] + 1;
      if (cuts[parent] && scans(work)) share_of_input[index] = share_of_input[parent] * work.frequency;
    }
    if (work.part == Part::idle) {
      turns[index] = 0;
    } else if (depth[index] >= deepest_counted) {
      turns[index] = entries;
    } else if (work.part == Part::bounded && scale.trusts_constant_turns) {
      const double most = work.progress.turns.value_or(1);
      turns[index] = entries * (work.progress.ends_early ? std::max(1.0, most / 2) : most);
    } else if (work.part == Part::remainder) {
      turns[index] = entries * remainder_turns;
    } else if (work.progress.pace == Pace::halving) {
      turns[index] = entries * halving_turns;
    } else if (share_of_input[index] > 0) {
      turns[index] = std::max(entries, share_of_input[index] * turns_over_input(work, scale, cuts[index]));
    } else {
      turns[index] = entries * (cuts[index] ? 1 : turns_within(work, cost.works[work.parent], scale));
    }
    const bool is_guessed = root_entries == Entries::as_guessed;
    Iterations& counted = iterations[index] = {turns[index] * (is_guessed ? nest[0].frequency : 1)};
    for (const size_t to : leanings) {
      if (index > 0) counted.leaning[to] = iterations[work.parent - root].leaning[to];
      if (index > 0 || is_guessed) counted.leaning[to] *= work.leaning[to];
    }
    if (work.progress.may_end_at_once && turns[index] > entries)
      counted.leaning[to_light] *= static_cast<float>(entries / turns[index]);
  }
  return iterations;
}

}  // namespace jitgate
