// Who calls whom in one run. Nothing is indexed, decoded or priced until it is asked for, and then only once.
#pragma once

#include <mutex>
#include <unordered_map>

#include "engine/cost/summary.h"

namespace jitgate {

// Wrappers are inlined, so a kernel is seldom more calls away than this.
constexpr int deepest_call = 3;

// One worker's buffers for following calls.
struct CallWorker {
  Analyser analyser;
  std::array<Analysis, deepest_call> callees;
};

// A map that several workers fill. Two may compute one value at once; they agree, and the first is kept.
template <class Value>
class Memo {
 public:
  template <class Compute>
  const Value& get(uint64_t key, const Compute& compute) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = values_.find(key); found != values_.end()) return found->second;
    }
    Value value = compute();
    const std::lock_guard lock(mutex_);
    return values_.try_emplace(key, std::move(value)).first->second;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<uint64_t, Value> values_;
};

class CallGraph {
 public:
  struct Callee {
    const Listing* listing = nullptr;
    const Method* method = nullptr;
    bool is_context = false;
  };

  // Where this run lacks a callee from another assembly, as a baseline does, `other_run` lends its own.
  explicit CallGraph(const Listing& listing, const Listing* other_run = nullptr)
      : listing_(listing), other_run_(other_run) {}

  const Listing& listing() const { return listing_; }

  // The best optimised body of that name.
  std::optional<Callee> find(Text symbol, Text scope) const;

  // Follows calls `levels` deep, this one included. Recursion is not followed, since its depth is unknown.
  const MethodCost* cost_of(Text symbol, Text scope, CallWorker& worker, int levels = deepest_call) const;

  // Indexes of the methods that name it or one of its overloads.
  std::vector<int> possible_callers(const Method& callee) const;

 private:
  const Listing& listing_;
  const Listing* other_run_;
  mutable std::once_flag names_indexed_;
  mutable std::vector<std::pair<uint64_t, Callee>> by_name_;
  mutable std::once_flag mentions_indexed_;
  mutable std::vector<std::pair<uint32_t, int>> by_mention_;
  mutable Memo<std::optional<MethodCost>> costs_;
};

// The same for a method and for the symbol of a call to it.
uint64_t callee_key(Text name);

}  // namespace jitgate
