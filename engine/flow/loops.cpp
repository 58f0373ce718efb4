// A backward jump is not a loop: the JIT rotates loops, moves their blocks after the return, and gives some several
// entries. A loop is a strongly connected component of the graph. Its header is the block that is reached first, and
// its inner loops are the components that remain without the header.
//
// They are found from the inside out, in Havlak's way, so that a block is visited once however deep it lies. Blocks
// are tried as headers from the last discovered to the first. What reaches a header's back edges, among its
// descendants in the walk, is its loop, and from then on the header stands for all of it.
#include <algorithm>
#include <numeric>

#include "engine/flow/graph.h"

namespace jitgate {
namespace {

class LoopFinder {
 public:
  explicit LoopFinder(Graph& graph)
      : graph_(graph),
        stands_for_(graph.blocks.size()),
        enclosing_(graph.blocks.size(), -1),
        loop_of_header_(enclosing_) {
    std::iota(stands_for_.begin(), stands_for_.end(), 0);
  }

  void run() {
    for (auto header = graph_.discovered.rbegin(); header != graph_.discovered.rend(); ++header) collapse(*header);
    number_loops();
    for (int block = 0; block < graph_.size(); ++block) {
      const int header = loop_of_header_[block] >= 0 ? block : enclosing_[block];
      if (header >= 0) graph_.blocks[block].loop = loop_of_header_[header];
    }
  }

 private:
  struct Found {
    int header = 0;
    std::vector<int> entries;  // blocks outside that lead into it, but not to its header
    std::vector<int> children;
  };

  bool descends_from(int ancestor, int block) const {
    const Graph::Visit visit = graph_.visits[ancestor];
    return graph_.visits[block].first >= visit.first && graph_.visits[block].first <= visit.last;
  }

  int representative(int block) {
    while (stands_for_[block] != block) block = stands_for_[block] = stands_for_[stands_for_[block]];
    return block;
  }

  void collapse(int header) {
    std::vector<int> pending;
    for (const int from : graph_.predecessors(header)) {
      if (descends_from(header, from)) pending.push_back(from);
    }
    if (pending.empty()) return;
    Found loop = {.header = header};
    while (!pending.empty()) {
      const int block = representative(pending.back());
      pending.pop_back();
      if (block == header) continue;
      if (!descends_from(header, block)) {
        loop.entries.push_back(block);
        continue;
      }
      stands_for_[block] = enclosing_[block] = header;
      std::ranges::copy(graph_.predecessors(block), std::back_inserter(pending));
      if (const int inner = loop_of_header_[block]; inner >= 0) {
        loop.children.push_back(inner);
        std::ranges::copy(std::exchange(found_[inner].entries, {}), std::back_inserter(pending));
      }
    }
    loop_of_header_[header] = static_cast<int>(found_.size());
    found_.push_back(std::move(loop));
  }

  // Each loop is followed by those inside it, and siblings are in the order in which they can run.
  void number_loops() {
    std::vector<std::pair<int, int>> pending;  // a found loop, and its parent's final number
    const auto push = [&](std::vector<int> siblings, int parent) {
      std::ranges::sort(siblings, std::greater<>(), [&](int loop) { return graph_.blocks[found_[loop].header].order; });
      for (const int loop : siblings) pending.emplace_back(loop, parent);
    };
    std::vector<int> outermost;
    for (int loop = 0; loop < std::ssize(found_); ++loop) {
      if (enclosing_[found_[loop].header] < 0) outermost.push_back(loop);
    }
    for (push(outermost, -1); !pending.empty();) {
      const auto [loop, parent] = pending.back();
      pending.pop_back();
      const int number = static_cast<int>(graph_.loops.size());
      graph_.loops.push_back({.header = found_[loop].header,
                              .parent = parent,
                              .last_inside = number,
                              .depth = parent < 0 ? 1 : graph_.loops[parent].depth + 1});
      loop_of_header_[found_[loop].header] = number;
      push(std::move(found_[loop].children), number);
    }
    for (auto loop = graph_.loops.rbegin(); loop != graph_.loops.rend(); ++loop) {
      if (loop->parent < 0) continue;
      int& last = graph_.loops[loop->parent].last_inside;
      last = std::max(last, loop->last_inside);
    }
  }

  Graph& graph_;
  std::vector<int> stands_for_;
  std::vector<int> enclosing_;  // the header of the loop that took the block in
  std::vector<int> loop_of_header_;
  std::vector<Found> found_;
};

}  // namespace

void find_loops(Graph& graph) { LoopFinder(graph).run(); }

}  // namespace jitgate
