// Pairs methods by name: with the signature of their source method, as written within the same file, as written,
// without ordinals, and then in a spelling that all runtimes share; and last without their parameters. Where a name
// repeats, equal bodies pair first and the rest by likeness.
#include "engine/align/methods.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "engine/align/earlier_recordings.h"
#include "engine/align/likeness.h"
#include "normalize/model/fingerprint.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

using Keyed = std::vector<std::pair<uint64_t, int>>;
using NameKey = uint64_t (*)(const Origin&, const Method&);

uint64_t in_file(const Origin& origin, const Method& method) {
  return mix_hash(hash_text(origin.key), hash_text(method.name));
}

// A new lambda renumbers the later ones of its method, so those pair as namesakes do: equal code first.
uint64_t hash_but_lambda_numbers(Text name) {
  // So does a new line above an F# closure, whose old name another can then have.
  if (contains(name, '@')) return hash_text(stable_name(name));
  if (!contains(name, '>')) return hash_text(name);
  // And a member that moves renumbers its state machine and its local functions.
  if (!contains(name, ">b__")) return hash_text(stable_name(name));
  std::string family(before(name, "("));
  const auto start =
      family.begin() + static_cast<ptrdiff_t>(std::min({family.find("<>c"), family.find(">b__"), family.size()}));
  family.erase(std::remove_if(start, family.end(), is_digit), family.end());
  return mix_hash(hash_text(family), hash_text(after(name, "(")));
}

uint64_t as_written(const Origin& /*origin*/, const Method& method) { return hash_but_lambda_numbers(method.name); }
uint64_t respelled(const Origin& /*origin*/, const Method& method) {
  return hash_but_lambda_numbers(portable_name(method.name));
}
// Methods that have no such hash are left to the later passes.
uint64_t by_source_method(const Origin& origin, const Method& method) {
  return method.overload == 0 ? reinterpret_cast<uintptr_t>(&method)
                              : mix_hash(respelled(origin, method), method.overload);
}
uint64_t as_written_in_file(const Origin& origin, const Method& method) {
  return mix_hash(hash_text(origin.key), as_written(origin, method));
}
uint64_t without_ordinals(const Origin& /*origin*/, const Method& method) {
  return hash_text(stable_name(method.name));
}

uint64_t across_formats(const Origin& /*origin*/, const Method& method) {
  uint64_t key = hash_text(dotted_name(stable_name(method.name)));
  for (const std::string& parameter : portable_parameters(method.name)) key = mix_hash(key, hash_text(parameter));
  return key;
}

uint64_t without_parameters(const Origin& /*origin*/, const Method& method) {
  return hash_text(before(stable_name(method.name), "("));
}

uint64_t respelled_without_parameters(const Origin& /*origin*/, const Method& method) {
  return hash_text(before(portable_name(method.name), "("));
}

Keyed sorted_keys(const Listing& listing, const std::vector<int>& methods, NameKey name_key) {
  Keyed keyed;
  keyed.reserve(methods.size());
  for (const int index : methods) {
    const Method& method = listing.methods[index];
    const Origin& origin = listing.origin_of(method);
    keyed.emplace_back(mix_hash(name_key(origin, method), hash_text(origin.scope)), index);
  }
  std::ranges::sort(keyed);
  return keyed;
}

std::vector<int> take_group(const Keyed& keyed, size_t& at, uint64_t key) {
  std::vector<int> group;
  for (; at < keyed.size() && keyed[at].first == key; ++at) group.push_back(keyed[at].second);
  return group;
}

class MethodMatcher {
 public:
  MethodMatcher(const Listing& base, const Listing& diff, const Parallel& parallel)
      : listings_{&base, &diff}, parallel_(parallel) {
    parallel.parallel_for(2, [&](size_t side, size_t /*worker*/) { free_[side] = best_bodies(*listings_[side]); });
    pairs_.reserve(std::max(free_[0].size(), free_[1].size()));
  }

  PairedMethods run(const Renames& renames) {
    for (const auto& [old_name, new_name] : renames) pair_requested(old_name, new_name);
    const auto tells_overloads_apart = [](const Listing* listing) {
      return std::ranges::any_of(listing->methods, [](const Method& method) { return method.overload != 0; });
    };
    if (std::ranges::all_of(listings_, tells_overloads_apart)) match(by_source_method, PairedBy::name);
    if (listings_[0]->origins.size() > 1 && listings_[1]->origins.size() > 1) match(as_written_in_file, PairedBy::name);
    const bool same_runtime = listings_[0]->origins[0].runtime == listings_[1]->origins[0].runtime;
    // Between runtimes one spelling can mean two types: `byte` is unsigned in .NET 10 and signed before.
    match(same_runtime ? as_written : respelled, PairedBy::name);
    match(without_ordinals, PairedBy::name);
    // Two recordings can hold different instantiations, and `bool` must not meet `sbyte`.
    const bool spell_alike =
        same_runtime && listings_[0]->origins[0].compiled_ahead && listings_[1]->origins[0].compiled_ahead;
    if (!spell_alike) match(respelled, PairedBy::spelling);
    if (listings_[0]->origins[0].source != listings_[1]->origins[0].source) match(across_formats, PairedBy::spelling);
    match(spell_alike ? without_parameters : respelled_without_parameters, PairedBy::signature);
    const Both<const Listing*> sides = {listings_[0], listings_[1]};
    const Both<std::vector<int>*> unpaired = {&free_[0], &free_[1]};
    size_t surplus = drop_surplus_instantiations(sides, pairs_, unpaired);
    pair_by_code(*listings_[0], *listings_[1], free_[0], free_[1], parallel_, pairs_);
    surplus += drop_newly_reached(sides, unpaired);
    for (const int index : free_[0]) pairs_.push_back({index, -1});
    for (const int index : free_[1]) pairs_.push_back({-1, index});
    std::ranges::sort(pairs_, {},
                      [](const MethodPair& pair) { return std::pair(static_cast<unsigned>(pair.diff), pair.base); });
    return {std::move(pairs_), surplus};
  }

 private:
  void pair_requested(const std::string& old_name, const std::string& new_name) {
    std::array<std::vector<int>, 2> chosen;
    for (const size_t side : {0, 1}) {
      const std::string& pattern = side == 0 ? old_name : new_name;
      const auto matches = [&](int index) { return matches_method(pattern, listings_[side]->methods[index].name); };
      std::ranges::copy_if(free_[side], std::back_inserter(chosen[side]), matches);
      if (chosen[side].empty())
        fail("{}: no method matches '{}' of --pair; `jitgate show` lists the names", listings_[side]->label, pattern);
      std::erase_if(free_[side], matches);
    }
    pair_group(chosen, PairedBy::request);
  }

  void match(NameKey name_key, PairedBy by) {
    if (free_[0].empty() || free_[1].empty()) return;
    std::array<Keyed, 2> keyed;
    parallel_.parallel_for(2, [&](size_t side, size_t /*worker*/) {
      keyed[side] = sorted_keys(*listings_[side], std::exchange(free_[side], {}), name_key);
    });
    size_t i = 0;
    size_t j = 0;
    while (i < keyed[0].size() || j < keyed[1].size()) {
      const auto key_at = [&](size_t side, size_t at) {
        return at < keyed[side].size() ? keyed[side][at].first : UINT64_MAX;
      };
      const uint64_t key = std::min(key_at(0, i), key_at(1, j));
      if (key_at(0, i) == key_at(1, j) && key_at(0, i + 1) != key && key_at(1, j + 1) != key) {
        pairs_.push_back({keyed[0][i++].second, keyed[1][j++].second, by});
      } else {
        pair_group({take_group(keyed[0], i, key), take_group(keyed[1], j, key)}, by);
      }
    }
    for (std::vector<int>& methods : free_) std::ranges::sort(methods);
  }

  struct Body {
    int index = 0;
    uint64_t fingerprint = 0;
    bool repeats = false;  // the same name and code was listed before
    Profile profile;
  };

  std::vector<Body> describe(size_t side, const std::vector<int>& group) {
    std::vector<Body> bodies;
    std::set<uint64_t> seen;
    for (const int index : group) {
      const Method& method = listings_[side]->methods[index];
      decoder_.decode(*listings_[side], method, code_);
      const uint64_t hash = code_.size() == 0 ? static_cast<uint64_t>(method.code_bytes)
                                              : fingerprint(code_, {.primitive_spellings = true});
      const bool repeats =
          code_.size() > 0 && !method.sampled && !seen.insert(mix_hash(hash, hash_text(method.name))).second;
      bodies.push_back({index, hash, repeats, method_profile(code_)});
    }
    return bodies;
  }

  void pair_group(const std::array<std::vector<int>, 2>& groups, PairedBy by) {
    if (groups[0].empty() || groups[1].empty()) {
      for (const size_t side : {0, 1}) free_[side].insert(free_[side].end(), groups[side].begin(), groups[side].end());
      return;
    }
    std::array<std::vector<Body>, 2> bodies = {describe(0, groups[0]), describe(1, groups[1])};
    const auto pair = [&](Body& base, Body& diff) {
      const bool lists_again = listings_[0]->origins[0].source == "benchmarkdotnet" && base.repeats && diff.repeats;
      if (!lists_again) pairs_.push_back({base.index, diff.index, by});
      base.index = diff.index = -1;
    };
    std::multimap<uint64_t, Body*> by_code;
    for (Body& body : bodies[1]) by_code.emplace(body.fingerprint, &body);
    for (Body& body : bodies[0]) {
      const auto found = by_code.lower_bound(body.fingerprint);
      if (found == by_code.end() || found->first != body.fingerprint) continue;
      pair(body, *found->second);
      by_code.erase(found);
    }
    for (auto& side : bodies) std::erase_if(side, [](const Body& body) { return body.index < 0; });
    for (const auto& [score, i, j] : ranked_pairs(bodies)) {
      if (bodies[0][i].index >= 0 && bodies[1][j].index >= 0) pair(bodies[0][i], bodies[1][j]);
    }
    for (const size_t side : {0, 1}) {
      for (const Body& body : bodies[side]) {
        if (body.index >= 0 && !body.repeats) free_[side].push_back(body.index);
      }
    }
  }

  // Runs list namesakes in the same order, so that decides unless likeness clearly differs; in a crowd it alone does.
  std::vector<std::tuple<double, size_t, size_t>> ranked_pairs(const std::array<std::vector<Body>, 2>& bodies) const {
    constexpr size_t most_comparisons = 4096;
    const bool crowded = bodies[0].size() * bodies[1].size() > most_comparisons;
    std::vector<std::tuple<double, size_t, size_t>> ranked;
    for (size_t i = 0; i < bodies[0].size(); ++i) {
      for (size_t j = crowded ? i : 0; j < std::min(bodies[1].size(), crowded ? i + 1 : SIZE_MAX); ++j) {
        ranked.emplace_back(-similarity(bodies[0][i].profile, bodies[1][j].profile) - (i == j ? 0.15 : 0), i, j);
      }
    }
    std::ranges::sort(ranked);
    return ranked;
  }

  std::array<const Listing*, 2> listings_;
  const Parallel& parallel_;
  std::array<std::vector<int>, 2> free_;
  std::vector<MethodPair> pairs_;
  Decoder decoder_;
  Code code_;
};

}  // namespace

std::vector<int> best_bodies(const Listing& listing) {
  std::vector<int> methods(listing.methods.size());
  std::iota(methods.begin(), methods.end(), 0);
  if (std::ranges::all_of(listing.methods,
                          [&](const Method& method) { return method.tier == listing.methods[0].tier; }))
    return methods;
  const auto rank = [&](int index) { return listing.methods[index].tier; };
  const Keyed keyed = sorted_keys(listing, methods, in_file);
  methods.clear();
  for (size_t at = 0; at < keyed.size();) {
    const std::vector<int> group = take_group(keyed, at, keyed[at].first);
    const auto best = rank(*std::ranges::max_element(group, {}, rank));
    std::ranges::copy_if(group, std::back_inserter(methods), [&](int index) { return rank(index) == best; });
  }
  std::ranges::sort(methods);
  return methods;
}

PairedMethods pair_methods(const Listing& base, const Listing& diff, const Renames& renames, const Parallel& parallel) {
  return MethodMatcher(base, diff, parallel).run(renames);
}

}  // namespace jitgate
