// What one turn of each loop does. Without its back edges a loop has no cycles, so one pass in reverse postorder finds
// both the least that any turn costs and the main path: the one with the most samples, or else the most instructions.
#include <algorithm>

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

struct Route {
  int loop = -1;  // whose walk reached the block
  int from = -1;
  double score = 0;
  Tally least;
};

Tally tally_of(const Analysis& analysis, const Block& block) {
  Tally tally;
  for (int index = block.begin; index < block.end; ++index) count(analysis.notes[index].cost, tally);
  return tally;
}

void arrive(const Route& from, int block, int loop, Route& to) {
  if (to.loop != loop) {
    to = {loop, block, from.score, from.least};
    return;
  }
  to.least.keep_least(from.least);
  if (from.score <= to.score) return;
  to.score = from.score;
  to.from = block;
}

void walk_turns(const Analysis& analysis, int loop, std::vector<Route>& routes, LoopFacts& facts) {
  const Graph& graph = analysis.graph;
  const int header = graph.loops[loop].header;
  routes[header] = {.loop = loop};
  Route turn;
  for (const int index : graph.loops[loop].blocks) {
    const Block& block = graph.blocks[index];
    if (routes[index].loop != loop) continue;
    Route route = routes[index];
    if (block.loop == loop) {
      route.least.add(tally_of(analysis, block));
      const double weight = std::max(0.0F, analysis.code[block.begin].weight);
      route.score += 1000.0 * (block.samples + weight) + block.end - block.begin;
    }
    for (const int next : graph.successors(index)) {
      if (next == header) arrive(route, index, loop, turn);
      if (graph.blocks[next].order > block.order) arrive(route, index, loop, routes[next]);
    }
  }
  facts.every_turn = turn.least;
  for (int index = turn.from; index >= 0; index = routes[index].from) facts.path.push_back(index);
  std::ranges::reverse(facts.path);
  for (size_t i = 0; i < facts.path.size(); ++i) {
    const Block& block = graph.blocks[facts.path[i]];
    if (block.loop != loop) continue;
    facts.instructions += block.end - block.begin - (analysis.code[block.end - 1].is(Kind::jump) ? 1 : 0);
    facts.taken_jumps += facts.path[(i + 1) % facts.path.size()] != facts.path[i] + 1 ? 1 : 0;
  }
}

void add_blocks(const Analysis& analysis, int loop, LoopFacts& facts) {
  const Graph& graph = analysis.graph;
  for (const int index : graph.loops[loop].blocks) {
    facts.total_share += graph.blocks[index].samples;
    if (graph.blocks[index].loop == loop) facts.share += graph.blocks[index].samples;
  }
  const float header_weight = analysis.code[analysis.header_of(loop)].weight;
  for (const int index : graph.loops[loop].blocks) {
    const Block& block = graph.blocks[index];
    if (block.loop != loop || analysis.is_cold(block)) continue;
    const Tally tally = tally_of(analysis, block);
    facts.total.add(tally);
    const bool sampled_often = block.samples > 0 && block.samples >= 0.1 * facts.share;
    if (sampled_often || (header_weight > 0 && analysis.code[block.begin].weight > 0.5 * header_weight))
      facts.usual.add(tally);
    for (int at = block.begin; at < block.end; ++at) {
      facts.own.push_back(at);
      if (const uint32_t key = loose_key(analysis.code, analysis.code[at])) facts.profile.push_back(key);
    }
  }
  std::ranges::sort(facts.profile);
}

int width_of(const Analysis& analysis, LoopFacts& facts) {
  int& arithmetic = facts.arithmetic_bits;
  int copied = 0;
  bool has_bit_operations = false;
  for (const int index : facts.own) {
    int& widest = analysis.notes[index].copies ? copied : arithmetic;
    widest = std::max<int>(widest, analysis.notes[index].vector_bits);
    has_bit_operations = has_bit_operations || analysis.code[index].is(Kind::vector_bitwise);
  }
  const bool calls = facts.total[Cost::call] + facts.total[Cost::helper] + facts.total[Cost::allocation] > 0;
  const bool streams = facts.access_bytes >= 16 && facts.bytes_per_turn >= 16;
  // A loop over objects that compares a Guid between its calls does not work through its data with vectors.
  const auto vector_work =
      std::ranges::count_if(facts.own, [&](int index) { return analysis.notes[index].vector_bits != 0; });
  if (arithmetic != 0) return streams || !calls || 4 * vector_work >= std::ssize(facts.own) ? arithmetic : 0;
  // Nor does one that moves a struct a turn.
  const bool covers = facts.access_bytes * 8 >= copied && facts.bytes_per_turn * 8 >= copied;
  return covers && !calls && (has_bit_operations || !facts.counts_by_one) ? copied : 0;
}

// A whole vector is stored to the frame, and a lane of it is read back.
void find_round_trip(const Analysis& analysis, LoopFacts& facts) {
  int store = -1;
  Effects stored;
  uint64_t into_frame = 0;
  for (const int index : facts.own) {
    if (store < 0 && !analysis.code[index].is(Kind::vector_move) && analysis.code.arch != Arch::arm64) continue;
    const Effects effects = analysis.effects(index);
    const bool in_frame = effects.memory != nullptr && analysis.on_stack(*effects.memory);
    const bool via_pointer = effects.memory != nullptr && (slot_bit(effects.memory->reg.slot()) & into_frame) != 0;
    if (in_frame && effects.stores && effects.vector_bits != 0) {
      store = index;
      stored = effects;
    } else if (store >= 0 && effects.loads && effects.access_bytes < stored.access_bytes && (in_frame || via_pointer) &&
               effects.memory->index && (via_pointer || effects.memory->value == stored.memory->value)) {
      facts.round_trip = {store, index};
      return;
    }
    into_frame &= ~effects.writes;
    if ((slot_bit(effects.affine.first) & analysis.frame_registers) != 0) into_frame |= slot_bit(effects.affine.result);
  }
}

// The prolog's loop that zeroes the frame, and stackalloc's that pushes zeros or probes pages.
bool only_prepares_stack(const Analysis& analysis, const LoopFacts& facts) {
  constexpr size_t longest = 8;
  if (facts.own.size() > longest || facts.total[Cost::call] > 0) return false;
  bool touches_stack = false;
  for (const int index : facts.own) {
    const Effects effects = analysis.effects(index);
    const bool clears = effects.memory != nullptr && analysis.on_stack(*effects.memory) &&
                        (effects.memory->reg.slot() == isa_for(analysis.code.arch).stack_pointer ||
                         (effects.stores && effects.vector_bits != 0 && effects.memory->index));
    if (effects.memory != nullptr && !clears) return false;
    if (analysis.notes[index].vector_bits != 0 || (effects.loads && analysis.code[index].is(Kind::move))) return false;
    touches_stack = touches_stack || analysis.code[index].is(Kind::push) ||
                    (clears && (effects.memory->index || effects.memory->value <= 0));
  }
  return touches_stack;
}

}  // namespace

void measure_loops(Analysis& analysis) {
  analysis.loops.assign(analysis.graph.loops.size(), {});
  std::vector<Route> routes(analysis.loops.empty() ? 0 : analysis.graph.blocks.size());
  for (int loop = 0; loop < analysis.loop_count(); ++loop) {
    LoopFacts& facts = analysis.loops[loop];
    add_blocks(analysis, loop, facts);
    walk_turns(analysis, loop, routes, facts);
    measure_stride(analysis, loop, facts);
    facts.bits = width_of(analysis, facts);
    find_round_trip(analysis, facts);
    facts.ignored = facts.own.empty() || only_prepares_stack(analysis, facts);
  }
}

}  // namespace jitgate
