// The JIT removes a loop's range checks by cloning it: guards choose a fast copy without them, or else the original.
//
//         cmp edx, esi ; jg slow          the guard tests the bound that the checks would
//     fast: ... cmp eax, edx ; jl fast
//     slow: cmp eax, esi ; jae throw ; ... cmp eax, edx ; jl slow
//
// So the slow copy is a sibling that does the same work with more checks, where a guard that dominates the fast one
// leads to it, and tests a register that its checks or its exit test too.
#include <algorithm>

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

// Each array that a loop indexes takes up to three guards, and the JIT clones for few arrays.
constexpr int most_guards = 16;
// The two copies are neighbours among their siblings, but for inner loops that cloning has moved between them.
constexpr size_t farthest_sibling = 4;
constexpr double least_likeness = 0.8;

struct Candidate {
  int checks = 0;  // with those of inner loops
  Slots tested;
  Profile work;
};

// Checks, counters and loads all differ between the copies; the rest of the work does not.
void describe(const Analysis& analysis, const LoopFacts& facts, Candidate& candidate) {
  candidate.checks += facts.sites[Expense::check];
  candidate.tested |= facts.turn.exits.tested;
  for (const int at : facts.own) {
    const Instruction& instruction = analysis.code[at];
    const bool is_check = analysis.notes[at].expense == Expense::check;
    if (is_check) candidate.tested |= tested_slots(analysis, at);
    const bool differs = is_check || instruction.is(Kind::move) || instruction.is(Kind::address_math) ||
                         instruction.is(Kind::add) || instruction.is(Kind::subtract) || instruction.is(Kind::compare) ||
                         instruction.is(Kind::other);
    if (const uint32_t key = loose_key(analysis.code, instruction); key != 0 && !differs) candidate.work.push_back(key);
  }
  std::ranges::sort(candidate.work);
}

// Whether the block is the loop's header, or only sets it up.
bool leads_into(const Graph& graph, int block, int loop) {
  constexpr int longest_way_in = 3;
  for (int steps = 0; steps < longest_way_in && !graph.encloses(loop, block); ++steps) {
    if (graph.successors(block).empty()) return false;
    block = graph.blocks[block].usual_successor >= 0 ? graph.blocks[block].usual_successor : graph.successors(block)[0];
  }
  return graph.encloses(loop, block);
}

bool guard_selects(const Analysis& analysis, int fast, int slow, Slots tested) {
  const Graph& graph = analysis.graph;
  int below = graph.loops[fast].header;
  int guard = graph.blocks[below].dominator;
  for (int guards = 0; guards < most_guards && guard >= 0 && graph.blocks[guard].loop == graph.loops[fast].parent;
       ++guards) {
    const int branch = graph.blocks[guard].end - 1;
    const bool reaches_slow = std::ranges::any_of(
        graph.successors(guard), [&](int next) { return next != below && leads_into(graph, next, slow); });
    // Copies exclude each other. A loop that flows on into the next is another pass.
    const bool is_only_way_in = std::ranges::all_of(
        graph.predecessors(below), [&](int from) { return from == guard || !graph.is_forward(from, below); });
    if (reaches_slow && is_only_way_in && analysis.code[branch].is(Kind::branch) &&
        tested_slots(analysis, branch).meets(tested))
      return true;
    below = std::exchange(guard, graph.blocks[guard].dominator);
  }
  return false;
}

}  // namespace

void mark_slow_clones(Analysis& analysis) {
  const Graph& graph = analysis.graph;
  const int count = analysis.loop_count();
  if (count < 2) return;
  std::vector<Candidate> candidates(analysis.loops.size());
  std::vector<std::vector<int>> children(analysis.loops.size() + 1);
  for (int loop = count - 1; loop >= 0; --loop) {
    describe(analysis, analysis.loops[loop], candidates[loop]);
    const int parent = graph.loops[loop].parent;
    if (!analysis.loops[loop].ignored) children[parent + 1].push_back(loop);
    if (parent < 0) continue;
    candidates[parent].checks += candidates[loop].checks;
    candidates[parent].tested |= candidates[loop].tested;
  }
  const auto is_clone_of = [&](int slow, int fast) {
    const LoopFacts& copy = analysis.loops[slow];
    const LoopFacts& original = analysis.loops[fast];
    return candidates[fast].checks < candidates[slow].checks && copy.total_share < 1 &&
           copy.progress.bits == original.progress.bits && copy.progress.turns == original.progress.turns &&
           similarity(candidates[fast].work, candidates[slow].work) >= least_likeness &&
           (graph.loops[fast].usual_exit < 0 || !leads_into(graph, graph.loops[fast].usual_exit, slow)) &&
           guard_selects(analysis, fast, slow, candidates[slow].tested);
  };
  for (const std::vector<int>& siblings : children) {
    for (size_t i = 0; i < siblings.size(); ++i) {
      const size_t end = std::min(siblings.size(), i + farthest_sibling + 1);
      for (size_t j = i - std::min(i, farthest_sibling); j < end; ++j) {
        if (is_clone_of(siblings[i], siblings[j])) analysis.loops[siblings[i]].fast_clone = siblings[j];
      }
    }
  }
  for (int loop = 0; loop < count; ++loop) {
    LoopFacts& facts = analysis.loops[loop];
    const int parent = graph.loops[loop].parent;
    facts.slow_clone = facts.fast_clone >= 0 || (parent >= 0 && analysis.loops[parent].slow_clone);
  }
}

}  // namespace jitgate
