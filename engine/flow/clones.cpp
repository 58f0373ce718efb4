// The JIT removes a loop's range checks by cloning it: guards choose a fast copy without them, or else the original.
// The slow copy is known as a sibling that does the same work with more checks, where neither loop leads to the other.
#include <algorithm>

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

// Blocks that can be reached from a loop within one turn of its parent.
std::vector<bool> reachable_from(const Graph& graph, int loop) {
  std::vector<bool> seen(graph.blocks.size());
  std::vector<int> pending = {graph.loops[loop].header};
  for (int outer = graph.loops[loop].parent; outer >= 0; outer = graph.loops[outer].parent)
    seen[graph.loops[outer].header] = true;
  while (!pending.empty()) {
    const int block = pending.back();
    pending.pop_back();
    for (const int next : graph.successors(block)) {
      if (!seen[next]) pending.push_back(next);
      seen[next] = true;
    }
  }
  return seen;
}

// Checks, counters and loads all differ between the copies; the rest of the work does not.
Profile work_of(const Analysis& analysis, int loop, int& checks) {
  Profile work;
  for (const int index : analysis.graph.loops[loop].blocks) {
    const Block& block = analysis.graph.blocks[index];
    for (int at = block.begin; at < block.end; ++at) {
      const Instruction& instruction = analysis.code[at];
      const bool is_check = analysis.notes[at].cost == Cost::check;
      checks += is_check ? 1 : 0;
      const bool differs = is_check || instruction.op.kind <= Kind::subtract || instruction.is(Kind::compare);
      if (const uint32_t key = loose_key(analysis.code, instruction); key != 0 && !differs) work.push_back(key);
    }
  }
  std::ranges::sort(work);
  return work;
}

}  // namespace

void mark_slow_clones(Analysis& analysis) {
  constexpr int most_loops = 200;
  const Graph& graph = analysis.graph;
  const int count = analysis.loop_count();
  if (count < 2 || count > most_loops) return;
  std::vector<int> checks(analysis.loops.size());
  std::vector<Profile> work;
  work.reserve(analysis.loops.size());
  for (int loop = 0; loop < count; ++loop) work.push_back(work_of(analysis, loop, checks[loop]));
  std::vector<bool> taken(analysis.loops.size());
  for (int slow = 0; slow < count; ++slow) {
    LoopFacts& facts = analysis.loops[slow];
    const int parent = graph.loops[slow].parent;
    if (facts.total_share >= 1) continue;
    facts.slow_clone = parent >= 0 && analysis.loops[parent].slow_clone;
    for (int fast = 0; fast < count && !facts.slow_clone; ++fast) {
      if (checks[fast] >= checks[slow] || graph.loops[fast].parent != parent || taken[fast] ||
          analysis.loops[fast].ignored || analysis.loops[fast].bits != facts.bits ||
          similarity(work[fast], work[slow]) < 0.8) {
        continue;
      }
      facts.slow_clone = !reachable_from(graph, fast)[graph.loops[slow].header] &&
                         !reachable_from(graph, slow)[graph.loops[fast].header];
      taken[fast] = facts.slow_clone;
    }
  }
}

}  // namespace jitgate
