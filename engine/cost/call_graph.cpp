#include "engine/cost/call_graph.h"

#include <algorithm>

#include "normalize/model/names.h"
#include "normalize/read/mentions.h"

namespace jitgate {

uint64_t callee_key(Text name) { return has_unstable_part(name) ? hash_text(stable_name(name)) : hash_text(name); }

std::optional<CallGraph::Callee> CallGraph::find(Text symbol, Text scope) const {
  std::call_once(names_indexed_, [&] {
    const auto add = [&](const Listing& listing, const std::vector<Method>& methods, bool is_context) {
      for (const Method& method : methods) {
        if (gates(method) && method.damage.empty())
          by_name_.emplace_back(callee_key(method.name), Callee{&listing, &method, is_context});
      }
    };
    by_name_.reserve(listing_.methods.size());
    add(listing_, listing_.methods, false);
    add(listing_, listing_.context, true);
    if (other_run_ != nullptr) add(*other_run_, other_run_->context, true);
    std::ranges::stable_sort(by_name_, {}, &std::pair<uint64_t, Callee>::first);
  });
  std::optional<Callee> best;
  for (const auto& [key, callee] :
       std::ranges::equal_range(by_name_, hash_text(symbol), {}, &std::pair<uint64_t, Callee>::first)) {
    if (callee.listing->origin_of(*callee.method).scope != scope) continue;
    if (!best || callee.method->tier > best->method->tier) best = callee;
  }
  return best;
}

const MethodCost* CallGraph::cost_of(Text symbol, Text scope, CallWorker& worker, int levels) const {
  const std::optional<Callee> callee = levels > 0 ? find(symbol, scope) : std::nullopt;
  if (!callee) return nullptr;
  // The depth is part of the key, so that a cost does not depend on which caller asked first.
  const uint64_t key = reinterpret_cast<uintptr_t>(callee->method) + static_cast<uint64_t>(levels);
  const std::optional<MethodCost>& cost = costs_.get(key, [&]() -> std::optional<MethodCost> {
    Analysis& analysis = worker.callees[levels - 1];
    worker.analyser.load(*callee->listing, *callee->method, analysis);
    if (analysis.code.size() == 0) return std::nullopt;
    return cost_as_callee(*callee->method, analysis, [&](Text inner) {
      return inner == symbol ? nullptr : cost_of(inner, scope, worker, levels - 1);
    });
  });
  return cost ? &*cost : nullptr;
}

std::vector<int> CallGraph::possible_callers(const Method& callee) const {
  std::call_once(mentions_indexed_, [&] {
    std::vector<uint64_t> keys;
    for (int index = 0; index < std::ssize(listing_.methods); ++index) {
      keys.clear();
      if (gates(listing_.methods[index])) find_mentions(listing_.methods[index].body, keys);
      for (const uint64_t key : keys) by_mention_.emplace_back(static_cast<uint32_t>(key), index);
    }
    std::ranges::sort(by_mention_);
    by_mention_.erase(std::unique(by_mention_.begin(), by_mention_.end()), by_mention_.end());
  });
  std::vector<int> callers;
  const auto key = static_cast<uint32_t>(mention_key(callee.name));
  for (const auto& [mention, index] :
       std::ranges::equal_range(by_mention_, key, {}, &std::pair<uint32_t, int>::first)) {
    if (listing_.origin_of(listing_.methods[index]).scope == listing_.origin_of(callee).scope) callers.push_back(index);
  }
  return callers;
}

}  // namespace jitgate
