// All that the rules know about one side of a method.
#pragma once

#include <array>

#include "engine/flow/graph.h"
#include "normalize/isa/isa.h"
#include "normalize/read/decode.h"

namespace jitgate {

// What an instruction costs that a rule counts.
enum class Cost : uint8_t {
  none,
  check,
  call,
  indirect_call,
  allocation,
  helper,
  divide,
  stack,
  select,
  branch,
  count
};

class Tally {
 public:
  int& operator[](Cost cost) { return counts_[static_cast<size_t>(cost)]; }
  int operator[](Cost cost) const { return counts_[static_cast<size_t>(cost)]; }
  void add(const Tally& other) {
    for (size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
  }
  void keep_least(const Tally& other) {
    for (size_t i = 0; i < counts_.size(); ++i) counts_[i] = std::min(counts_[i], other.counts_[i]);
  }

 private:
  std::array<int, static_cast<size_t>(Cost::count)> counts_{};
};

// An indirect call counts as a call too.
constexpr bool counts_as(Cost found, Cost wanted) {
  return found == wanted || (wanted == Cost::call && found == Cost::indirect_call);
}

void count(Cost cost, Tally& tally);

struct Note {
  Cost cost = Cost::none;
  bool copies = false;       // a vector load or store, not arithmetic
  uint16_t vector_bits = 0;  // of real vector work
};

// A sorted multiset of keys, for telling how alike two pieces of code are.
using Profile = std::vector<uint32_t>;
double similarity(const Profile& a, const Profile& b);

struct LoopFacts {
  int bits = 0;
  int arithmetic_bits = 0;  // of any vector arithmetic in it, even if that does not make it a vector loop
  int bytes_per_turn = 0;   // 0 if unknown
  int access_bytes = 0;
  int unroll = 1;
  int instructions = 0;  // on the main path
  int taken_jumps = 0;   // likewise
  double share = 0;      // of the method's samples, without inner loops
  double total_share = 0;
  bool counts_by_one = false;
  bool ignored = false;     // it only clears the frame, or is on a path that throws
  bool slow_clone = false;  // the checked copy, which runs when the fast one's guards fail
  Tally every_turn;         // the least that any turn pays
  Tally usual;              // in the blocks that samples or weights show to run often
  Tally total;
  std::vector<int> own;         // instructions outside inner loops
  std::vector<int> path;        // blocks of the main path
  std::vector<int> round_trip;  // a vector's store to the stack, and the narrower load of it
  Profile profile;

  bool is_live() const { return !ignored && !slow_clone; }
};

struct Analysis {
  Decoder decoder;
  Code code;
  Graph graph;
  std::vector<Note> notes;  // for each instruction
  std::vector<LoopFacts> loops;
  uint64_t frame_registers = 0;
  int frame_bytes = 0;

  const Block& block_at(int instruction) const { return graph.blocks[graph.block_of[instruction]]; }
  Effects effects(int instruction) const { return isa_for(code.arch).effects(code, code[instruction]); }
  int header_of(int loop) const { return graph.blocks[graph.loops[loop].header].begin; }
  int loop_count() const { return static_cast<int>(loops.size()); }
  bool on_stack(const Operand& memory) const {
    return ((slot_bit(memory.reg.slot()) | slot_bit(memory.index.slot())) & frame_registers) != 0;
  }

  // A throw path, a handler, or a block of no weight, unless samples show otherwise.
  bool is_cold(const Block& block) const {
    return block.samples < 1 && (block.throws || block.handler || code[block.begin].weight == 0);
  }
};

// Fills in the rest from `code`.
void analyse(Analysis& analysis);

// An operation's class: blind to registers, width and conditions. 0 for what only moves values or control.
uint32_t loose_key(const Code& code, const Instruction& instruction);

// The block that a chain of lone jumps leads to.
int past_jumps(const Analysis& analysis, int block);

// The instructions of one cost in a loop, without its inner loops.
std::vector<int> cost_sites(const Analysis& analysis, int loop, Cost cost);

// The steps of `analyse`, one file each.
void find_frame(Analysis& analysis);
void note_costs(Analysis& analysis);
void note_vectors(Analysis& analysis);
void measure_loops(Analysis& analysis);
void measure_stride(const Analysis& analysis, int loop, LoopFacts& facts);
void mark_slow_clones(Analysis& analysis);

}  // namespace jitgate
