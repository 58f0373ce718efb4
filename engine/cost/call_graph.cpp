// A summary needs those of its callees, so they are made on the way back from a depth-first walk. Recursion must not
// make a summary depend on where the walk began, or on which thread made it. So the walk finds each set of methods that
// can all reach each other, in Tarjan's way. Calls within such a set are not followed, and it is published as a whole.
#include "engine/cost/call_graph.h"

#include <algorithm>
#include <unordered_map>

#include "engine/cost/calls.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Published for a method that has no summary.
const CalleeSummary nothing;

}  // namespace

uint64_t callee_key(Text name, Text scope) {
  if (name.starts_with("System.Runtime.CompilerServices.Async")) {
    const NameParts parts = split_name(name);
    if (parts.method == "Start" && !parts.arguments.empty())
      return callee_key(std::string(parts.arguments.substr(1, parts.arguments.size() - 2)) + ":MoveNext():this", scope);
  }
  return mix_hash(has_unstable_part(name) ? hash_text(stable_name(name)) : hash_text(name), hash_text(scope));
}

class CallGraph::Walk {
 public:
  Walk(const CallGraph& graph, Text scope, CallWorker& worker) : graph_(graph), scope_(scope), worker_(worker) {}

  void start_at(int root) {
    for (enter(root); !frames_.empty();) {
      Frame& frame = frames_.back();
      if (frame.next == frame.callees.size()) {
        leave();
        continue;
      }
      const int callee = frame.callees[frame.next++];
      if (const auto open = places_.find(callee); open != places_.end()) {
        frame.earliest_reached = std::min(frame.earliest_reached, open->second);
      } else if (graph_.summaries_[callee] == nullptr) {
        enter(callee);
      }
    }
  }

 private:
  struct Frame {
    size_t place = 0;  // among the unpublished
    size_t earliest_reached = 0;
    std::vector<int> callees;
    size_t next = 0;
  };

  struct Unpublished {
    int node = 0;
    std::optional<CalleeSummary> own;
  };

  void enter(int node) {
    Frame& frame = frames_.emplace_back(Frame{unpublished_.size(), unpublished_.size()});
    places_[node] = frame.place;
    unpublished_.push_back({node});
    if (worker_.depth == worker_.callees.size()) worker_.callees.emplace_back();
    Analysis& analysis = worker_.callees[worker_.depth++];
    const Callee callee = graph_.callee_at(node);
    worker_.analyser.load(*callee.listing, *callee.method, analysis);
    for (int index = 0; index < analysis.code.size(); ++index) {
      const int inner = is_followed(analysis, index) ? graph_.node_of(analysis.code[index].symbol, scope_) : -1;
      if (inner >= 0) frame.callees.push_back(inner);
    }
  }

  void summarise(Unpublished& entry, const Analysis& analysis) {
    // What a call to a throw helper costs is no part of the usual path.
    if (analysis.code.size() == 0 || analysis.graph.blocks[0].throws) return;
    const Callee callee = graph_.callee_at(entry.node);
    entry.own = summarise_callee(
        *callee.method, analysis,
        [&](Text symbol) {
          const int node = graph_.node_of(symbol, scope_);
          const CalleeSummary* const summary =
              node < 0 || places_.contains(node) ? nullptr : graph_.summaries_[node].load();
          return summary == &nothing ? nullptr : summary;
        },
        graph_.depth_of(entry.node));
  }

  void leave() {
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    summarise(unpublished_[frame.place], worker_.callees[worker_.depth - 1]);
    --worker_.depth;
    if (frame.earliest_reached < frame.place) {
      frames_.back().earliest_reached = std::min(frames_.back().earliest_reached, frame.earliest_reached);
      return;
    }
    const std::lock_guard lock(graph_.publishing_);
    for (; unpublished_.size() > frame.place; unpublished_.pop_back()) {
      auto& [node, own] = unpublished_.back();
      places_.erase(node);
      if (graph_.summaries_[node] == nullptr)
        graph_.summaries_[node] = own ? &graph_.kept_.emplace_back(std::move(*own)) : &nothing;
    }
  }

  const CallGraph& graph_;
  Text scope_;
  CallWorker& worker_;
  std::vector<Frame> frames_;
  std::vector<Unpublished> unpublished_;
  std::unordered_map<int, size_t> places_;
};

CallGraph::Callee CallGraph::callee_at(int node) const {
  auto index = static_cast<size_t>(node);
  if (index < listing_.methods.size()) return {&listing_, &listing_.methods[index]};
  index -= listing_.methods.size();
  if (index < listing_.context.size()) return {&listing_, &listing_.context[index], true};
  return {other_run_, &other_run_->context[index - listing_.context.size()], true};
}

void CallGraph::index_names() const {
  const size_t count =
      listing_.methods.size() + listing_.context.size() + (other_run_ == nullptr ? 0 : other_run_->context.size());
  summaries_ = std::vector<std::atomic<const CalleeSummary*>>(count);
  nodes_by_key_.reserve(count);
  for (int node = 0; node < static_cast<int>(count); ++node) {
    const auto [listing, method, is_context] = callee_at(node);
    if (gates(*method) && method->damage.empty())
      nodes_by_key_.emplace_back(callee_key(method->name, listing->origin_of(*method).scope), node);
  }
  // Of namesakes, the one that is taken must not depend on their order.
  const auto preference = [&](int node) {
    const auto [listing, method, is_context] = callee_at(node);
    return std::tuple(-static_cast<int>(method->tier), listing != &listing_, is_context, method->code_bytes,
                      method->body);
  };
  std::ranges::sort(nodes_by_key_, [&](const auto& left, const auto& right) {
    return left.first != right.first ? left.first < right.first : preference(left.second) < preference(right.second);
  });
}

int CallGraph::node_of(Text symbol, Text scope) const {
  std::call_once(names_indexed_, [&] { index_names(); });
  const uint64_t key = callee_key(symbol, scope);
  const auto found = std::ranges::lower_bound(nodes_by_key_, key, {}, &std::pair<uint64_t, int>::first);
  return found == nodes_by_key_.end() || found->first != key ? -1 : found->second;
}

std::optional<CallGraph::Callee> CallGraph::find(Text symbol, Text scope) const {
  const int node = node_of(symbol, scope);
  return node < 0 ? std::nullopt : std::optional(callee_at(node));
}

const Method* CallGraph::find_one_sided(Text symbol, Text scope) const {
  const int node = one_sided_.empty() ? -1 : node_of(symbol, scope);
  return one_sided_.contains(node) ? &listing_.methods[node] : nullptr;
}

const CalleeSummary* CallGraph::summary_of(Text symbol, Text scope, CallWorker& worker) const {
  const int node = node_of(symbol, scope);
  if (node < 0) return nullptr;
  if (summaries_[node] == nullptr) Walk(*this, scope, worker).start_at(node);
  return summaries_[node] == &nothing ? nullptr : summaries_[node].load();
}

}  // namespace jitgate
