// What each loop holds, and how it gets through its input.
#include <algorithm>
#include <map>

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

constexpr int least_vector_bytes = 16;

void add_blocks(const Analysis& analysis, int loop, LoopFacts& facts) {
  for (const int index : analysis.graph.loops[loop].blocks) {
    const Block& block = analysis.graph.blocks[index];
    facts.share += block.samples;
    if (Analysis::is_cold(block)) continue;
    for (int at = block.begin; at < block.end; ++at) {
      facts.own.push_back(at);
      ++facts.sites[analysis.notes[at].expense];
      if (const uint32_t key = loose_key(analysis.code, analysis.code[at])) facts.profile.push_back(key);
    }
  }
  std::ranges::sort(facts.profile);
}

void measure_streams(const Analysis& analysis, const Turn& turn, Progress& progress) {
  // Keyed by bytes an iteration and access size; the loads and the stores are counted apart.
  std::map<std::pair<int, int>, std::array<int, 2>> streams;
  for (const Step& step : turn.steps) {
    const Effects& effects = analysis.effects[step.instruction];
    if (step.access == Access::stream)
      streams[{step.stride, effects.access_bytes}][effects.stores ? 1 : 0] += effects.access_count;
  }
  if (streams.empty()) return;
  const auto& [shape, accesses] = *streams.rbegin();
  std::tie(progress.bytes_per_turn, progress.access_bytes) = shape;
  progress.least_bytes_per_turn = streams.begin()->first.first;
  // The fields of one struct are not several elements.
  if (progress.count_step != 1 || progress.access_bytes >= least_vector_bytes) {
    progress.unroll = std::clamp(progress.bytes_per_turn / std::max(1, progress.access_bytes), 1,
                                 std::max({1, accesses[0], accesses[1]}));
  }
}

int width_of(const Analysis& analysis, const LoopFacts& facts) {
  const Progress& progress = facts.progress;
  int arithmetic = 0;
  int copied = 0;
  int vector_work = 0;
  bool has_bit_operations = false;
  for (const int index : facts.own) {
    const Note& note = analysis.notes[index];
    int& widest = note.copies ? copied : arithmetic;
    widest = std::max<int>(widest, note.vector_bits);
    vector_work += note.vector_bits != 0 ? 1 : 0;
    has_bit_operations = has_bit_operations || analysis.code[index].is(Kind::vector_bitwise);
  }
  const bool calls = facts.sites[Expense::call] + facts.sites[Expense::helper] + facts.sites[Expense::allocation] > 0;
  const bool streams = progress.access_bytes >= least_vector_bytes && progress.bytes_per_turn >= least_vector_bytes;
  // A loop over objects that compares a Guid between its calls does not work through its data with vectors.
  if (arithmetic != 0) return streams || !calls || 4 * vector_work >= std::ssize(facts.own) ? arithmetic : 0;
  // Nor does one that moves a struct an iteration, by the element or among other work.
  const bool covers = progress.access_bytes * 8 >= copied && progress.bytes_per_turn * 8 >= copied;
  const bool only_copies_blocks =
      progress.unroll > 1 && 5 * vector_work >= 2 * std::ssize(facts.own) && facts.sites[Expense::stack] == 0;
  const auto only_moves_on = [&](int index) {
    const Effects& effects = analysis.effects[index];
    return effects.memory == nullptr ? analysis.notes[index].expense != Expense::check
                                     : analysis.notes[index].copies && !effects.memory->index;
  };
  // One that does nothing but copy through two moving pointers may count its blocks, and not its bytes.
  const bool counts_blocks = vector_work >= 2 && std::ranges::all_of(facts.own, only_moves_on);
  return covers && !calls && (has_bit_operations || progress.count_step != 1 || only_copies_blocks || counts_blocks)
             ? copied
             : 0;
}

Pace pace_of(const Analysis& analysis, const LoopFacts& facts) {
  // A count that is tested against a bound that the loop fetches anew is a count all the same.
  const bool counts = facts.turn.has_unit_induction && facts.turn.inductions.meets(facts.turn.exits.tested);
  if (facts.turn.exits.counted || counts || facts.progress.bytes_per_turn > 0) return Pace::steady;
  const auto halves = [&](const Step& step) { return analysis.effects[step.instruction].right_shift == 1; };
  const auto looks_up = [](const Step& step) { return step.access == Access::scattered; };
  const auto halves_the_count = [&](const Step& step) {
    return halves(step) && analysis.effects[step.instruction].writes.meets(facts.turn.exits.tested);
  };
  const bool searches =
      std::ranges::any_of(facts.turn.steps, halves_the_count) ||
      (std::ranges::any_of(facts.turn.steps, halves) && std::ranges::any_of(facts.turn.steps, looks_up));
  return searches ? Pace::halving : Pace::open;
}

// As in `words[i >> 6]`. A shift by three is as likely to pack an array of bool.
int bits_of_walked_word(const Analysis& analysis, const Turn& turn) {
  for (const Step& step : turn.steps) {
    const Effects& effects = analysis.effects[step.instruction];
    if (effects.right_shift != 5 && effects.right_shift != 6) continue;
    bool shifts_counter = false;
    (effects.reads & general_registers).for_each([&](int slot) {
      const Definition copy = analysis.definitions.before(analysis, step.instruction, slot);
      shifts_counter =
          shifts_counter || turn.inductions.has(slot) ||
          (copy >= 0 && analysis.effects[copy].affine.is_copy() && analysis.effects[copy].reads.meets(turn.inductions));
    });
    if (shifts_counter) return 1 << effects.right_shift;
  }
  return 0;
}

void measure_progress(const Analysis& analysis, LoopFacts& facts) {
  const Exits& exits = facts.turn.exits;
  Progress& progress = facts.progress;
  progress.count_step = exits.count_step.value_or(facts.turn.has_unit_induction ? 1 : 0);
  progress.turns = exits.turns;
  progress.ends_early = exits.early;
  measure_streams(analysis, facts.turn, progress);
  progress.bits = width_of(analysis, facts);
  progress.may_end_at_once = exits.on_any_other_value && progress.bits == 0;
  if (progress.bits == 0 && progress.count_step == 1) progress.unroll = 1;
  progress.pace = pace_of(analysis, facts);
  if (progress.takes_one_element() && progress.bytes_per_turn == 0)
    progress.word_bits = bits_of_walked_word(analysis, facts.turn);
  const auto moves_enumerator = [&](const Step& step) {
    return analysis.is_call(step.instruction) && contains(analysis.code[step.instruction].symbol, "MoveNext()");
  };
  if (progress.pace == Pace::open && std::ranges::any_of(facts.turn.steps, moves_enumerator))
    std::tie(progress.pace, progress.count_step, progress.ends_early) = std::tuple(Pace::steady, 1, false);
}

bool resumes(const Analysis& analysis, int loop, const Turn& turn) {
  const Slots bounds = turn.exits.tested.without(analysis.definitions.written_in(loop));
  Slots cursors = turn.inductions | bounds;
  for (const Step& step : turn.steps) {
    if (step.access == Access::stream) cursors |= analysis.effects[step.instruction].address_reads & general_registers;
  }
  bool found = false;
  cursors.for_each(
      [&](int slot) { found = found || is_leftover(analysis, analysis.definitions.on_entry(analysis, loop, slot)); });
  return found;
}

// The prolog's loop that zeroes the frame, and stackalloc's that pushes zeros or probes pages.
bool only_prepares_stack(const Analysis& analysis, const LoopFacts& facts) {
  constexpr size_t longest = 8;
  if (facts.own.size() > longest || facts.sites[Expense::call] > 0) return false;
  bool touches_stack = false;
  for (const int index : facts.own) {
    const Effects& effects = analysis.effects[index];
    const bool clears = effects.memory != nullptr && analysis.on_stack(*effects.memory) &&
                        (effects.memory->reg.slot() == isa_for(analysis.code.arch).stack_pointer ||
                         (effects.stores && effects.vector_bits != 0 && effects.memory->index));
    // A loop over a buffer on the stack stores or loads values of its own.
    const bool stores_value = effects.stores && !analysis.code[index].is(Kind::push) &&
                              effects.reads.without(effects.address_reads).meets(general_registers);
    const bool uses_value = effects.loads && !analysis.code[index].op.has(Operation::no_result);
    if (effects.memory != nullptr && (!clears || stores_value || uses_value)) return false;
    if (analysis.notes[index].vector_bits != 0) return false;
    touches_stack = touches_stack || analysis.code[index].is(Kind::push) ||
                    (clears && (effects.memory->index || effects.memory->value <= 0));
  }
  return touches_stack;
}

}  // namespace

void measure_loops(Analysis& analysis) {
  analysis.loops.assign(analysis.graph.loops.size(), {});
  for (int loop = analysis.loop_count() - 1; loop >= 0; --loop) {
    LoopFacts& facts = analysis.loops[loop];
    add_blocks(analysis, loop, facts);
    facts.total_share += facts.share;
    if (const int parent = analysis.graph.loops[loop].parent; parent >= 0)
      analysis.loops[parent].total_share += facts.total_share;
    facts.ignored = facts.own.empty();
    if (facts.ignored) continue;
    facts.turn = trace_turn(analysis, loop);
    for (const Step& step : facts.turn.steps) {
      if (step.picks_lane) analysis.notes[step.instruction].expense = Expense::stack;
    }
    measure_progress(analysis, facts);
    facts.resumes = resumes(analysis, loop, facts.turn);
    facts.prepares_stack = only_prepares_stack(analysis, facts);
  }
}

}  // namespace jitgate
