#include "engine/cost/moved_callees.h"

#include <algorithm>

#include "engine/cost/calls.h"

namespace jitgate {
namespace {

// A callee much larger than the body that it would have come from is new code. The limits also keep the work in step
// with the size of the pair, however many methods call the same new one.
constexpr int64_t most_growth = 3;
constexpr size_t most_moved = 8;

}  // namespace

MovedCallees::MovedCallees(const CallGraph& run, Text scope, const Analysis& caller, const Method& other_side,
                           const std::vector<Branch>* base_branches, CallWorker& worker)
    : worker_(worker) {
  const auto add_callees_of = [&](const Analysis& from) {
    for (int index = 0; index < from.code.size() && callees_.size() < most_moved; ++index) {
      const Text symbol = from.code[index].symbol;
      if (!is_followed(from, index) || std::ranges::count(callees_, symbol, &Moved::symbol) > 0) continue;
      const Method* const callee = run.find_one_sided(symbol, scope);
      if (callee == nullptr || callee->code_bytes > most_growth * other_side.code_bytes) continue;
      if (worker.depth == worker.callees.size()) worker.callees.emplace_back();
      Analysis& analysis = worker.callees[worker.depth];
      worker.analyser.load(run.listing(), *callee, analysis, base_branches);
      if (analysis.code.size() == 0 || analysis.graph.blocks[0].throws) continue;
      ++worker.depth;
      callees_.push_back({symbol, callee, &analysis});
    }
  };
  add_callees_of(caller);
  for (size_t next = 0; next < callees_.size(); ++next) add_callees_of(*callees_[next].analysis);
}

std::vector<const Analysis*> MovedCallees::analyses() const {
  std::vector<const Analysis*> all(callees_.size());
  std::ranges::transform(callees_, all.begin(), &Moved::analysis);
  return all;
}

std::optional<const CalleeSummary*> MovedCallees::summary_of(Text symbol, const FindCallee& find_callee) {
  const auto found = std::ranges::find(callees_, symbol, &Moved::symbol);
  if (found == callees_.end()) return std::nullopt;
  // A call that leads back to it finds no summary yet.
  if (!std::exchange(found->is_begun, true))
    found->summary = summarise_callee(*found->method, *found->analysis, find_callee, Depth::compared);
  return found->summary ? &*found->summary : nullptr;
}

}  // namespace jitgate
