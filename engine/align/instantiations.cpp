#include <algorithm>
#include <set>

#include "engine/align/methods.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// A baseline has no hashes of IL, and there overloads are one definition.
using GenericMethod = std::tuple<Text, std::string, uint64_t>;

GenericMethod definition_of(const Listing& listing, int index) {
  const Method& method = listing.methods[index];
  return {listing.origin_of(method).scope, dotted_name(stable_name(method.name)), method.il_hash};
}

}  // namespace

bool is_recorded_instantiation(const Listing& listing, int index) {
  const Method& method = listing.methods[index];
  return listing.origin_of(method).compiled_ahead && method.damage.empty() && contains(before(method.name, "("), '[');
}

size_t drop_surplus_instantiations(const Both<const Listing*>& listings, const std::vector<MethodPair>& pairs,
                                   const Both<std::vector<int>*>& unpaired) {
  Both<std::set<GenericMethod>> accounted;
  const auto note = [&](Side side, int index, bool is_paired) {
    if (!is_recorded_instantiation(*listings[side], index)) return;
    const GenericMethod definition = definition_of(*listings[side], index);
    if (is_paired) accounted[side].insert(definition);
    if (std::get<uint64_t>(definition) != 0) accounted[other(side)].insert(definition);
  };
  if (unpaired.base->empty() && unpaired.diff->empty()) return 0;
  for (const Side side : both_sides) {
    for (const MethodPair& pair : pairs) note(side, pair[side], true);
    for (const int index : *unpaired[side]) note(side, index, false);
  }
  size_t dropped = 0;
  for (const Side side : both_sides) {
    dropped += std::erase_if(*unpaired[side], [&](int index) {
      return is_recorded_instantiation(*listings[side], index) &&
             accounted[side].contains(definition_of(*listings[side], index));
    });
  }
  return dropped;
}

}  // namespace jitgate
