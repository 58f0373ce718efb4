// Heat flows down the call graph from loops and tuned methods, by the way that spends the fewest cycles besides:
//
//     AddAll: a loop of 3 cycles  ->  "any Add(int)"  ->  Adder.Add, 5 cycles  ->  Step       Step is hot, beside 8
//
// An indirect call goes to a node that stands for every method that it could reach. Cold flows down as well: a method
// is cold if all the ways to it are.
#include "engine/gate/run_heat.h"

#include <algorithm>
#include <queue>

#include "engine/cost/call_graph.h"
#include "engine/cost/dispatch.h"
#include "normalize/model/purpose.h"

namespace jitgate {
namespace {

// What a loop of the class library spends on an element besides its callback.
constexpr float cycles_around_callback = 4;

struct Call {
  uint64_t caller = 0;
  uint64_t callee = 0;
  float cycles_besides = 0;
  Traffic traffic = Traffic::usual;
  bool is_in_hot_loop = false;
  bool is_direct = false;
  uint32_t callee_node = 0;
};

struct Node {
  CallerHeat heat;
  bool is_tuned = false;
  bool has_unseen_callers = true;
  bool is_set_up_unless_called = false;
  bool takes_no_heat = false;
  std::span<const Call> calls;
};

struct CallFacts {
  std::vector<Call> calls;
  std::vector<Node> nodes;
};

class CallReader {
 public:
  CallFacts facts;

  void read(const Listing& run, const Method& method, const Policy& policy) {
    const Origin& origin = run.origin_of(method);
    analyser_.load(run, method, analysis_);
    // Its callees are not followed, since what it spends only dilutes.
    const MethodCost cost = cost_of(analysis_, no_callees);
    const MethodHeat own = own_heat({method, origin, analysis_, cost}, policy);
    const Purpose purpose = purpose_of(method.name);
    const uint64_t key = callee_key(method.name, origin.scope);
    const bool is_delegate_target = may_be_delegate_target(method);
    const Occasion occasion = own.heat == Heat::cold ? Occasion::set_up
                              : own.constructs       ? Occasion::construction
                                                     : Occasion::ordinary;
    facts.nodes.push_back({.heat = {.key = key, .occasion = occasion, .is_named = own.is_named},
                           .is_tuned = own.heat == Heat::hot,
                           .has_unseen_callers = method.is_public || is_delegate_target,
                           .is_set_up_unless_called = method.setup_only,
                           .takes_no_heat = purpose.initialises_type || only_throws(analysis_)});
    // Code that formats anything would make every ToString hot.
    const bool may_override = method.name.ends_with(":this") && (method.is_public || !origin.compiled_ahead);
    if (may_override && !purpose.constructs && !purpose.describes)
      facts.calls.push_back({key_of_slot(method.name, origin.scope), key});
    if (is_delegate_target) facts.calls.push_back({key_of_delegate(method.name, origin.scope), key});
    add_calls(key, origin.scope, cost, own);
  }

 private:
  void add_calls(uint64_t caller, Text scope, const MethodCost& cost, const MethodHeat& own) {
    std::vector<const Work*> loops(analysis_.loops.size());
    std::vector<bool> is_hot(analysis_.loops.size());
    for (const Work& work : cost.works) {
      if (!work.is_own()) continue;
      loops[work.loop] = &work;
      is_hot[work.loop] = is_hot_loop(work, own) ||
                          (work.part == Part::bounded && work.parent >= 0 && is_hot[cost.works[work.parent].loop]);
    }
    const float price_of_call = unknown_callee_cycles + core_for(analysis_.code.arch).call_overhead;
    for (int index = 0; index < analysis_.code.size(); ++index) {
      const Text symbol = analysis_.code[index].symbol;
      if (symbol.empty() || !analysis_.code[index].transfers_control()) continue;
      const Note& note = analysis_.notes[index];
      const Block& block = analysis_.block_at(index);
      const Work* const loop = block.loop < 0 ? nullptr : loops[block.loop];
      const float cycles =
          (loop == nullptr ? cost.fixed : loop->turn).total() / std::max(block.frequency, rare_frequency);
      Call call = {caller, 0, std::max(0.0F, cycles - price_of_call), block.traffic,
                   loop != nullptr && is_hot[block.loop]};
      if (note.callee == nullptr) {
        facts.calls.push_back(
            {caller, callee_key(symbol, scope), call.cycles_besides, call.traffic, call.is_in_hot_loop, true});
        if (!note.indirect) continue;
        call.callee = is_delegate_call(symbol) ? key_of_delegate(symbol, scope) : key_of_slot(symbol, scope);
        facts.calls.push_back(call);
      } else if (note.callee->loop.cycles > 0) {
        for (const uint64_t callback : keys_of_callbacks(symbol, scope))
          facts.calls.push_back({caller, callback, cycles_around_callback, block.traffic, own.heat != Heat::cold});
      }
    }
  }

  Analyser analyser_;
  Analysis analysis_;
};

class HeatFlow {
 public:
  explicit HeatFlow(CallFacts facts) : calls_(std::move(facts.calls)), nodes_(std::move(facts.nodes)) {
    merge_namesakes();
    std::ranges::sort(calls_, {}, &Call::caller);
    for (Call& call : calls_) call.callee_node = static_cast<uint32_t>(find(call.callee) - nodes_.data());
    for (Node& node : nodes_) node.calls = std::ranges::equal_range(calls_, node.heat.key, {}, &Call::caller);
  }

  std::vector<CallerHeat> run() {
    spread_cold();
    spread_names();
    spread_heat();
    std::vector<CallerHeat> changed;
    for (const auto& node : nodes_) {
      if (node.heat.calling_cycles || node.heat.is_named || node.heat.occasion != Occasion::ordinary)
        changed.push_back(node.heat);
    }
    return changed;
  }

 private:
  // What is only called, or stands for other methods, gets a node too.
  void merge_namesakes() {
    std::vector<uint64_t> keys;
    keys.reserve(nodes_.size() + calls_.size());
    for (const Node& node : nodes_) keys.push_back(node.heat.key);
    for (const Call& call : calls_) keys.push_back(call.callee);
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    std::vector<Node> listed = std::exchange(nodes_, std::vector<Node>(keys.size()));
    for (size_t index = 0; index < keys.size(); ++index) nodes_[index].heat.key = keys[index];
    // The hottest of a name comes last, and stands for all.
    std::ranges::sort(listed, {}, [](const Node& node) {
      return std::tuple(node.heat.occasion, node.is_tuned, node.has_unseen_callers, !node.is_set_up_unless_called);
    });
    for (const Node& node : listed) *find(node.heat.key) = node;
  }

  Node* find(uint64_t key) {
    const auto found = std::ranges::lower_bound(nodes_, key, {}, [](const Node& node) { return node.heat.key; });
    return found == nodes_.end() || found->heat.key != key ? nullptr : &*found;
  }

  static bool is_to_another(const Call& call) { return call.is_direct && call.callee != call.caller; }

  // Every method starts as it is by itself, and falls once the last caller that held it up has.
  void spread_cold() {
    for (const Occasion occasion : {Occasion::ordinary, Occasion::construction}) {
      std::vector<int> callers(nodes_.size());
      std::vector<int> warm_callers(nodes_.size());
      const auto is_warm = [&](const Call& call) { return is_to_another(call) && call.traffic != Traffic::never; };
      for (const Node& node : nodes_) {
        for (const Call& call : node.calls) {
          callers[call.callee_node] += is_to_another(call) ? 1 : 0;
          warm_callers[call.callee_node] += is_warm(call) && node.heat.occasion >= occasion ? 1 : 0;
        }
      }
      std::vector<Node*> fallen;
      const auto let_fall = [&](Node& node) {
        const ptrdiff_t index = &node - nodes_.data();
        const bool has_only_these = callers[index] > 0 ? !node.has_unseen_callers : node.is_set_up_unless_called;
        if (node.heat.occasion != occasion || !has_only_these || warm_callers[index] > 0) return;
        node.heat.occasion = occasion == Occasion::ordinary ? Occasion::construction : Occasion::set_up;
        fallen.push_back(&node);
      };
      std::ranges::for_each(nodes_, let_fall);
      for (size_t next = 0; next < fallen.size(); ++next) {
        for (const Call& call : fallen[next]->calls) {
          if (is_warm(call) && --warm_callers[call.callee_node] == 0) let_fall(nodes_[call.callee_node]);
        }
      }
    }
  }

  void spread_names() {
    std::vector<const Node*> named;
    for (const Node& node : nodes_) {
      if (node.heat.is_named) named.push_back(&node);
    }
    for (size_t next = 0; next < named.size(); ++next) {
      for (const Call& call : named[next]->calls) {
        Node& callee = nodes_[call.callee_node];
        if (call.traffic != Traffic::never && !callee.takes_no_heat && !std::exchange(callee.heat.is_named, true))
          named.push_back(&callee);
      }
    }
  }

  // In Dijkstra's way.
  void spread_heat() {
    using Offer = std::pair<float, uint32_t>;
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    for (const Node& node : nodes_) {
      for (const Call& call : node.calls) {
        const bool is_hot = (call.is_in_hot_loop && node.heat.occasion != Occasion::set_up) ||
                            (node.is_tuned && node.heat.occasion == Occasion::ordinary);
        if (is_hot && call.traffic == Traffic::usual) offers.emplace(call.cycles_besides, call.callee_node);
      }
    }
    while (!offers.empty()) {
      const auto [cycles, index] = offers.top();
      offers.pop();
      Node& node = nodes_[index];
      if (node.heat.calling_cycles || node.takes_no_heat) continue;
      node.heat.calling_cycles = cycles;
      for (const Call& call : node.calls) {
        if (call.traffic == Traffic::usual)
          offers.emplace(call.cycles_besides + (call.is_in_hot_loop ? 0 : cycles), call.callee_node);
      }
    }
  }

  std::vector<Call> calls_;
  std::vector<Node> nodes_;
};

CallFacts read_calls(const Listing& run, const Policy& policy, const Parallel& parallel) {
  std::vector<CallReader> readers(parallel.workers);
  parallel.parallel_for(run.methods.size(), [&](size_t index, size_t worker) {
    if (gates(run.methods[index])) readers[worker].read(run, run.methods[index], policy);
  });
  CallFacts all = std::move(readers[0].facts);
  for (CallReader& reader : std::span(readers).subspan(1)) {
    std::ranges::copy(std::exchange(reader.facts.calls, {}), std::back_inserter(all.calls));
    std::ranges::copy(std::exchange(reader.facts.nodes, {}), std::back_inserter(all.nodes));
  }
  return all;
}

}  // namespace

RunHeat::RunHeat(const Listing& run, const Policy& policy, const Parallel& parallel)
    : by_key_(HeatFlow(read_calls(run, policy, parallel)).run()) {}

MethodHeat RunHeat::with_callers(const Body& body, MethodHeat own) const {
  const uint64_t key = callee_key(body.method.name, body.origin.scope);
  const auto found = std::ranges::lower_bound(by_key_, key, {}, &CallerHeat::key);
  if (own.is_named || found == by_key_.end() || found->key != key) return own;
  if (found->is_named) return {.heat = Heat::hot, .is_named = true};
  if (found->calling_cycles)
    return own.heat == Heat::hot ? own : MethodHeat{.heat = Heat::hot, .calling_cycles = *found->calling_cycles};
  return found->occasion == Occasion::set_up ? MethodHeat{Heat::cold} : MethodHeat{.constructs = true};
}

}  // namespace jitgate
