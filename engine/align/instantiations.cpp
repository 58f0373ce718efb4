#include <algorithm>
#include <set>

#include "engine/align/methods.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// A baseline has no hashes of IL, and there overloads are one definition.
using Definition = std::tuple<Text, std::string, uint64_t>;

Definition definition_of(const Listing& listing, int index) {
  const Method& method = listing.methods[index];
  return {listing.origin_of(method).scope, dotted_name(stable_name(method.name)), method.il_hash};
}

}  // namespace

bool is_recorded_instantiation(const Listing& listing, int index) {
  const Method& method = listing.methods[index];
  return listing.origin_of(method).compiled_ahead && method.damage.empty() && contains(before(method.name, "("), '[');
}

size_t drop_surplus_instantiations(const Listing& base, const Listing& diff, std::vector<MethodPair>& pairs) {
  const Both<const Listing*> listings = {&base, &diff};
  const auto lone_side = [](const MethodPair& pair) { return pair.base < 0 ? Side::diff : Side::base; };
  const auto is_lone = [&](const MethodPair& pair) {
    return (pair.base < 0 || pair.diff < 0) &&
           is_recorded_instantiation(*listings[lone_side(pair)], pair[lone_side(pair)]);
  };
  if (std::ranges::none_of(pairs, is_lone)) return 0;
  Both<std::set<Definition>> accounted;
  for (const MethodPair& pair : pairs) {
    for (const Side side : both_sides) {
      if (pair[side] < 0 || !is_recorded_instantiation(*listings[side], pair[side])) continue;
      const Definition definition = definition_of(*listings[side], pair[side]);
      if (pair[other(side)] >= 0) accounted[side].insert(definition);
      if (std::get<uint64_t>(definition) != 0) accounted[other(side)].insert(definition);
    }
  }
  return std::erase_if(pairs, [&](const MethodPair& pair) {
    const Side side = lone_side(pair);
    return is_lone(pair) && accounted[side].contains(definition_of(*listings[side], pair[side]));
  });
}

}  // namespace jitgate
