// All that is known about one body by itself. Each fact is computed once, by `analyse`.
#pragma once

#include <unordered_map>

#include "engine/flow/branches.h"
#include "engine/flow/definitions.h"
#include "engine/flow/graph.h"
#include "engine/flow/profile.h"
#include "engine/flow/turn.h"
#include "engine/model/expense.h"
#include "normalize/isa/isa.h"
#include "normalize/model/known_callees.h"
#include "normalize/read/decode.h"

namespace jitgate {

struct Note {
  Expense expense = Expense::plain;
  bool calls = false;  // a call or a tail call that returns
  bool indirect = false;
  bool slow_path = false;        // its callee is one
  bool copies = false;           // a vector load or store, not arithmetic
  uint16_t vector_bits = 0;      // of real vector work
  uint32_t portable_callee = 0;  // a hash of its name that is the same on any runtime
  const KnownCallee* callee = nullptr;
};

// How a loop gets through its input.
enum class Pace : uint8_t {
  open,     // only the data says when it ends
  steady,   // by the same amount in each iteration
  halving,  // a binary search, or a walk over the bits of a number
};

struct Progress {
  Pace pace = Pace::open;
  int bits = 0;            // the width of its own work; 0 is scalar
  int bytes_per_turn = 0;  // of the stream that advances most; 0 if unknown
  int least_bytes_per_turn = 0;
  int access_bytes = 0;
  int unroll = 1;
  int count_step = 0;  // of the counter that ends it; 0 if unknown
  int word_bits = 0;   // where it walks the bits of such words, one at a time
  bool ends_early = false;
  bool may_end_at_once = false;  // as when it goes on only while the data equals a constant
  std::optional<int> turns;      // where that is a constant

  bool takes_one_element() const { return bits == 0 && unroll == 1 && count_step == 1; }
};

// Percent of a method's samples. Fewer are what lands beside code that did run.
constexpr double least_running_share = 1;

struct LoopFacts {
  Turn turn;
  Progress progress;
  double share = 0;  // of the method's samples, without inner loops
  double total_share = 0;
  bool ignored = false;  // it is on a path that throws
  bool prepares_stack = false;
  bool resumes = false;     // it starts where earlier code left off, as a remainder does
  bool slow_clone = false;  // the checked copy, which runs when the fast one's guards fail
  int fast_clone = -1;      // that other copy
  PerExpense<int> sites;    // among `own`
  std::vector<int> own;     // instructions outside inner loops and cold blocks
  Profile profile;

  bool is_live() const { return !ignored && !prepares_stack && !slow_clone; }
};

struct Analysis {
  Code code;
  const CallingConvention* convention = nullptr;
  std::vector<Effects> effects;  // for each instruction
  std::vector<Note> notes;       // likewise
  Graph graph;
  Definitions definitions;
  std::vector<Branch> branches;
  std::vector<LoopFacts> loops;
  Slots frame_registers;
  int frame_bytes = 0;
  bool is_laid_out_by_profile = false;
  bool has_rewritten_branches = false;  // some of the base's are gone, and others are new

  const Block& block_at(int instruction) const { return graph.blocks[graph.block_of[instruction]]; }
  int header_of(int loop) const { return graph.blocks[graph.loops[loop].header].begin; }
  int loop_count() const { return static_cast<int>(loops.size()); }
  bool is_call(int instruction) const { return notes[instruction].calls; }
  bool on_stack(const Operand& memory) const {
    return frame_registers.has(memory.reg.slot()) || frame_registers.has(memory.index.slot());
  }
  // Under a leaning. An arm that now looks rare may be, but that cannot make what it did before any cheaper.
  float frequency_of(int instruction, size_t to) const {
    const Block& block = block_at(instruction);
    return block.looks_rare && to == to_light && is_expensive(notes[instruction].expense) ? 0 : block.frequencies[to];
  }
  static bool is_cold(const Block& block) { return block.traffic == Traffic::never; }
};

// Whether the order of a profiled method's blocks may say which of them run.
enum class Layout : uint8_t { as_listed, ignored };

// Decodes and analyses methods. Each worker has its own.
class Analyser {
 public:
  // A damaged method is analysed as an empty one, and keeps its `code.damage`.
  void load(const Listing& listing, const Method& method, Analysis& analysis,
            const std::vector<Branch>* base = nullptr);

  // Fills in the rest from `analysis.code`, which is that method's. Branches that are in `base` too go as they do
  // there.
  void analyse(const Origin& origin, const Method& method, Analysis& analysis, Layout layout = Layout::as_listed,
               const std::vector<Branch>* base = nullptr);

  struct Callee {
    const KnownCallee* known = nullptr;
    bool slow_path = false;
    uint32_t portable_name = 0;
  };
  Callee callee_of(Text symbol);

  Decoder decoder;

 private:
  void note_callees(Analysis& analysis);

  std::unordered_map<uint64_t, Callee> callees_;  // by the hash of their names, since matching those is slow
};

// The block that a chain of lone jumps leads to.
int past_jumps(const Analysis& analysis, int block);

// The instruction in the same block that sets the flags for a branch; the branch itself if it tests a register.
std::optional<int> test_of(const Analysis& analysis, int branch);

// Whether the branch asks if a value equals a constant other than zero, which is how flags and null are tested.
bool compares_with_constant(const Analysis& analysis, int branch);

// The general registers that decide a branch.
Slots tested_slots(const Analysis& analysis, int branch);

// The steps of `analyse`, in their order.
void find_frame(Analysis& analysis);
void note_expenses(Analysis& analysis);
void note_vectors(Analysis& analysis);
void weigh_blocks(Analysis& analysis, const std::vector<Branch>* base);
void measure_loops(Analysis& analysis);
void mark_slow_clones(Analysis& analysis);

}  // namespace jitgate
