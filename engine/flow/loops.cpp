// A backward jump is not a loop: the JIT rotates loops, moves their blocks after the return, and gives some several
// entries. A loop is a strongly connected component of the graph. Its header is the block that is reached first, and
// its inner loops are the components that remain without the header.
#include <algorithm>
#include <numeric>

#include "engine/flow/graph.h"

namespace jitgate {
namespace {

// Tarjan's algorithm without recursion, over the blocks of one loop, or of none.
class Components {
 public:
  explicit Components(Graph& graph) : graph_(graph), number_(graph.blocks.size()), low_(graph.blocks.size()) {}

  std::vector<std::vector<int>> cycles_in(const std::vector<int>& blocks, int loop, int header) {
    loop_ = loop;
    header_ = header;
    count_ = 0;
    for (const int block : blocks) number_[block] = 0;
    for (const int block : blocks) {
      if (block != header && number_[block] == 0) walk(block);
    }
    return std::exchange(cycles_, {});
  }

 private:
  static constexpr int finished = INT32_MAX;

  void enter(int block) {
    number_[block] = low_[block] = ++count_;
    pending_.push_back(block);
    path_.emplace_back(block, 0);
  }

  void walk(int root) {
    for (enter(root); !path_.empty();) {
      const int block = path_.back().first;
      const auto successors = graph_.successors(block);
      if (path_.back().second < successors.size()) {
        const int next = successors[path_.back().second++];
        if (next == header_ || graph_.blocks[next].loop != loop_) continue;
        if (number_[next] == 0) enter(next);
        low_[block] = std::min(low_[block], number_[next]);
        continue;
      }
      path_.pop_back();
      if (!path_.empty()) low_[path_.back().first] = std::min(low_[path_.back().first], low_[block]);
      if (low_[block] == number_[block]) close(block);
    }
  }

  void close(int root) {
    const auto first = std::find(pending_.rbegin(), pending_.rend(), root).base() - 1;
    for (auto it = first; it != pending_.end(); ++it) number_[*it] = finished;
    if (pending_.end() - first > 1 || std::ranges::count(graph_.successors(root), root) > 0)
      cycles_.emplace_back(first, pending_.end());
    pending_.erase(first, pending_.end());
  }

  Graph& graph_;
  std::vector<int> number_;
  std::vector<int> low_;
  std::vector<int> pending_;
  std::vector<std::pair<int, size_t>> path_;
  std::vector<std::vector<int>> cycles_;
  int loop_ = -1;
  int header_ = -1;
  int count_ = 0;
};

}  // namespace

void find_loops(Graph& graph) {
  Components components(graph);
  std::vector<int> all(graph.blocks.size());
  std::iota(all.begin(), all.end(), 0);
  for (int parent = -1; parent < static_cast<int>(graph.loops.size()); ++parent) {
    auto cycles = parent < 0 ? components.cycles_in(all, -1, -1)
                             : components.cycles_in(graph.loops[parent].blocks, parent, graph.loops[parent].header);
    for (std::vector<int>& blocks : cycles)
      std::ranges::sort(blocks, {}, [&](int block) { return graph.blocks[block].order; });
    std::ranges::sort(cycles, {}, [](const std::vector<int>& blocks) { return blocks[0]; });
    for (std::vector<int>& blocks : cycles) {
      for (const int block : blocks) graph.blocks[block].loop = static_cast<int>(graph.loops.size());
      if (parent >= 0) graph.loops[parent].innermost = false;
      const int depth = parent < 0 ? 1 : graph.loops[parent].depth + 1;
      graph.loops.push_back({blocks[0], parent, depth, true, std::move(blocks)});
    }
  }
}

}  // namespace jitgate
