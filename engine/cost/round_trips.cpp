// A callee returns a struct by writing its fields through a pointer, and the caller then often copies it whole:
//
//     lea     rdi, [rbp-0x28]
//     call    Slice                  stores 8 bytes at [rdi], and 4 at [rdi+8]
//     vmovdqu xmm0, [rbp-0x28]       waits until both have reached the cache
#include "engine/cost/round_trips.h"

#include <algorithm>

namespace jitgate {
namespace {

constexpr int least_wide_bytes = 16;
// The fields of a struct that is small enough to be copied through registers.
constexpr size_t most_argument_stores = 8;

// A callee's store to the frame of its caller.
struct FrameStore {
  int call = 0;
  int frame_register = 0;
  int64_t offset = 0;
  int bytes = 0;
};

void add_stores_of_call(const Analysis& analysis, int call, const CalleeSummary& callee,
                        std::vector<FrameStore>& stores) {
  for (const ArgumentStore& store : callee.stores) {
    const Definition pointer = analysis.definitions.before(analysis, call, store.slot);
    if (pointer < 0) continue;
    const Affine& address = analysis.effects[pointer].affine;
    if (analysis.frame_registers.has(address.first) && address.second < 0)
      stores.push_back({call, address.first, address.constant + store.offset, store.bytes});
  }
}

}  // namespace

std::vector<RoundTrip> find_round_trips(const Analysis& analysis, const Turn& path, const CallCosts& calls) {
  std::vector<RoundTrip> trips;
  std::vector<FrameStore> of_last_call;
  for (const Step& step : path.steps) {
    const int index = step.instruction;
    const auto own = std::ranges::find(step.waits_for(), memory_slot, &Dependency::slot);
    if ((step.stalls || step.picks_lane) && own != step.waits_for().end())
      trips.push_back({path.steps[own->step].instruction, index, step.picks_lane});
    if (const auto call = analysis.is_call(index) ? calls.find(index) : calls.end(); call != calls.end()) {
      of_last_call.clear();
      if (call->second.callee != nullptr) add_stores_of_call(analysis, index, *call->second.callee, of_last_call);
    }
    const Effects& effects = analysis.effects[index];
    if (!effects.loads || effects.access_bytes < least_wide_bytes || step.stalls) continue;
    const auto store = std::ranges::find_if(of_last_call, [&](const FrameStore& each) {
      const int64_t start = each.offset - effects.memory->value;
      return each.frame_register == effects.memory->reg.slot() && start > -each.bytes && start < effects.access_bytes;
    });
    if (store == of_last_call.end()) continue;
    trips.push_back({store->call, index});
    // By the end of one stall, the other stores have arrived too.
    of_last_call.clear();
  }
  return trips;
}

std::vector<ArgumentStore> find_argument_stores(const Analysis& analysis, const Turn& path) {
  std::vector<ArgumentStore> stores;
  for (const Step& step : path.steps) {
    const Effects& effects = analysis.effects[step.instruction];
    // Stores before a call have reached the cache by the time that it returns.
    if (analysis.notes[step.instruction].expense == Expense::call) stores.clear();
    if (!effects.stores || effects.access_bytes >= least_wide_bytes || effects.memory->index ||
        stores.size() == most_argument_stores)
      continue;
    int slot = effects.memory->reg.slot();
    if (!is_general_slot(slot) || analysis.frame_registers.has(slot)) continue;
    Definition definition = analysis.definitions.before(analysis, step.instruction, slot);
    // The prolog often moves the pointer to a register that calls keep.
    if (definition >= 0 && analysis.effects[definition].affine.is_copy() &&
        is_general_slot(analysis.effects[definition].affine.first)) {
      slot = analysis.effects[definition].affine.first;
      definition = analysis.definitions.before(analysis, definition, slot);
    }
    if (definition == from_caller)
      stores.push_back({slot, static_cast<int>(effects.memory->value), effects.access_bytes});
  }
  return stores;
}

}  // namespace jitgate
