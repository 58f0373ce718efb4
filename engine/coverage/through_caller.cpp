#include "engine/coverage/through_caller.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "engine/cost/call_graph.h"
#include "engine/cost/dispatch.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/read/mentions.h"

namespace jitgate {
namespace {

// Sorted. perf gives no callee a name, so there a call stands for any method of its scope.
using Calls = std::vector<uint64_t>;

struct CallLister {
  Decoder decoder;
  Code code;
  std::vector<uint64_t> mentions;
  Calls found;

  Calls calls_of(const Listing& listing, int index) {
    const Method& method = listing.methods[index];
    const Text scope = listing.origin_of(method).scope;
    decoder.decode(listing, method, code);
    Calls calls;
    for (const Instruction& instruction : code.instructions) {
      if (!code.leaves_by(instruction)) continue;
      const Text symbol = instruction.symbol;
      calls.push_back(is_delegate_call(symbol) ? key_of_delegate(symbol, scope) : callee_key(symbol, scope));
    }
    std::ranges::sort(calls);
    return calls;
  }
};

// The methods that only one side has, under each key by which something can lead to them.
class OneSided {
 public:
  OneSided(const Comparison& comparison, const std::vector<MethodPair>& pairs, Side side)
      : comparison_(comparison), listing_(comparison[side]), pairs_(pairs), side_(side) {
    for (const MethodPair& pair : pairs) {
      if (pair[other(side)] < 0) add(pair[side]);
    }
  }

  // By their place in the listing.
  std::vector<bool> find_reached(const Parallel& parallel) {
    std::vector<bool> reached(listing_.methods.size());
    if (by_key_.empty()) return reached;
    std::vector<CallLister> listers(parallel.workers);
    parallel.parallel_for(pairs_.size(),
                          [&](size_t index, size_t worker) { add_ways_from(pairs_[index], listers[worker]); });
    Calls wanted;
    for (const CallLister& lister : listers) std::ranges::copy(lister.found, std::back_inserter(wanted));
    for (size_t next = 0; next < wanted.size(); ++next) {
      for (auto found = by_key_.find(wanted[next]); found != by_key_.end(); found = by_key_.find(wanted[next])) {
        const int index = by_key_.extract(found).mapped();
        const Method& method = listing_.methods[index];
        reached[index] = true;
        // A nameless call stands for one method, and below it nothing is followed.
        if (method.sampled) break;
        std::ranges::copy(listers[0].calls_of(listing_, index), std::back_inserter(wanted));
        wanted.push_back(key_as_owner(method));
      }
    }
    return reached;
  }

 private:
  uint64_t key_as_owner(const Method& method) const {
    return callee_key(dotted_name(method.name), listing_.origin_of(method).scope);
  }

  void add(int index) {
    const Method& method = listing_.methods[index];
    const Text scope = listing_.origin_of(method).scope;
    if (!gates(method) || method.name.empty()) return;
    by_key_.emplace(callee_key(method.sampled ? Text{} : method.name, scope), index);
    mentions_.insert(mention_key(method.name));
    if (const std::string owner = owner_of_generated(method.name); !owner.empty()) {
      by_key_.emplace(callee_key(owner, scope), index);
      owners_.insert(hash_text(Text(owner).substr(owner.rfind('.') + 1)));
    } else if (method.is_delegate_target) {
      by_key_.emplace(key_of_delegate(method.name, scope), index);
      has_delegate_targets_ = true;
    }
  }

  void add_ways_from(const MethodPair& pair, CallLister& lister) const {
    if (pair.base < 0 || pair.diff < 0) return;
    const Both<const Method*> methods = comparison_.methods_of(pair);
    if (!gates(*methods.base) || !gates(*methods.diff)) return;
    const Method& method = *methods[side_];
    if (!owners_.empty() && methods.base->code_bytes != methods.diff->code_bytes &&
        owners_.contains(hash_text(split_name(method.name).method)))
      lister.found.push_back(key_as_owner(method));
    // Decoding is slow, and most methods name nothing that only one side has.
    lister.mentions.clear();
    find_mentions(method.body, lister.mentions);
    const bool may_reach = method.sampled || (has_delegate_targets_ && contains(method.body, ":Invoke(")) ||
                           std::ranges::any_of(lister.mentions, [&](uint64_t key) { return mentions_.contains(key); });
    if (!may_reach) return;
    const Calls own = lister.calls_of(listing_, pair[side_]);
    std::ranges::set_difference(own, lister.calls_of(comparison_[other(side_)], pair[other(side_)]),
                                std::back_inserter(lister.found));
  }

  const Comparison& comparison_;
  const Listing& listing_;
  const std::vector<MethodPair>& pairs_;
  Side side_;
  std::multimap<uint64_t, int> by_key_;
  std::unordered_set<uint64_t> mentions_;
  std::unordered_set<uint64_t> owners_;  // their names without their types
  bool has_delegate_targets_ = false;
};

}  // namespace

std::vector<bool> judged_through_caller(const Comparison& comparison, const std::vector<MethodPair>& all_pairs,
                                        const Parallel& parallel) {
  const Both<std::vector<bool>> reached =
      for_both([&](Side side) { return OneSided(comparison, all_pairs, side).find_reached(parallel); });
  std::vector<bool> judged;
  judged.reserve(comparison.pairs.size());
  for (const PairResult& pair : comparison.pairs)
    judged.push_back((pair.diff < 0 && reached.base[pair.base]) || (pair.base < 0 && reached.diff[pair.diff]));
  return judged;
}

}  // namespace jitgate
