// Pairs methods whose names differ, so that a rename cannot hide a regression. A false pair would raise false alarms,
// so the less the names have in common, the more alike the code must be, and each must be the other's best match.
#include <map>

#include "engine/align/likeness.h"
#include "engine/align/methods.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"

namespace jitgate {
namespace {

struct Candidate {
  int index = -1;
  const Method* method = nullptr;
  uint64_t scope = 0;
  uint64_t type = 0;
  uint64_t name = 0;
  uint64_t arguments = 0;
  uint64_t exact_arguments = 0;  // `byte` and `sbyte` are alike in the portable spelling
  uint64_t parameters = 0;
  uint64_t shape = 0;
  Profile profile;
  Profile arithmetic;  // without the loads, counters and branches that any two loops share
  Profile hot_loop;
  bool has_loop = false;
  double best_score = 0;
  Candidate* best = nullptr;
};

bool is_arithmetic(const Instruction& instruction) {
  const bool is_zeroing_or_test =
      instruction.op.has(Operation::ignores_equal_sources) || instruction.op.has(Operation::no_result);
  return instruction.is(Kind::vector_math) || instruction.is(Kind::scalar_float) || instruction.is(Kind::multiply) ||
         instruction.is(Kind::divide) || instruction.is(Kind::shift) ||
         (instruction.is(Kind::logic) && !is_zeroing_or_test);
}

void describe(const Listing& listing, Candidate& candidate, Analyser& analyser, Analysis& analysis) {
  const Method& method = *candidate.method;
  analyser.decoder.decode(listing, method, analysis.code);
  if (!analysis.code.damage.empty()) return;
  const std::string name = portable_name(method.name);
  const NameParts parts = split_name(name);
  candidate.scope = hash_text(listing.origin_of(method).scope);
  candidate.type = hash_text(before(parts.type, "["));
  candidate.name = hash_text(parts.method);
  candidate.arguments = mix_hash(hash_text(parts.arguments), hash_text(after(parts.type, "[")));
  candidate.exact_arguments =
      mix_hash(hash_text(split_name(method.name).arguments), hash_text(after(split_name(method.name).type, "[")));
  candidate.parameters = hash_text(parts.parameters);
  candidate.profile = method_profile(analysis.code);
  for (const uint32_t key : candidate.profile) candidate.shape = mix_hash(candidate.shape, key);
  for (const Instruction& instruction : analysis.code.instructions) {
    const int target = instruction.is(Kind::branch) ? analysis.code.target_of(instruction) : -1;
    candidate.has_loop = candidate.has_loop || (target >= 0 && &analysis.code[target] <= &instruction);
    if (is_arithmetic(instruction)) candidate.arithmetic.push_back(loose_key(analysis.code, instruction));
  }
  std::ranges::sort(candidate.arithmetic);
  if (!method.sampled) return;
  analyser.analyse(listing.origin_of(method), method, analysis);
  const auto hottest = std::ranges::max_element(analysis.loops, {}, &LoopFacts::share);
  if (hottest != analysis.loops.end() && hottest->share >= 30) candidate.hot_loop = hottest->profile;
}

// Nothing where the code is too short to tell a rename from a coincidence.
std::optional<double> least_likeness(const Candidate& base, const Candidate& diff) {
  // In operations. The less the names share, the more of them it takes.
  constexpr size_t least_in_place = 5;
  constexpr size_t least_nearby = 8;
  constexpr size_t least_anywhere = 16;
  const size_t size = std::min(base.profile.size(), diff.profile.size());
  const bool same_type = base.type == diff.type;
  const bool same_parameters = base.parameters == diff.parameters;
  if (same_type && same_parameters && size >= least_in_place) return 0.8;
  if ((same_type || (base.name == diff.name && same_parameters)) && size >= least_nearby) return 0.85;
  return size >= least_anywhere ? std::optional(0.9) : std::nullopt;
}

// A loop that keeps its parameters, and its type or its name, can gain or lose any amount of work and be the same.
double score_of_edited_loop(const Candidate& base, const Candidate& diff) {
  constexpr double least_kept_share = 0.75;
  // Below any match by likeness.
  constexpr double highest_score = 0.5;
  if (!base.has_loop || !diff.has_loop || base.parameters != diff.parameters ||
      (base.type != diff.type && base.name != diff.name))
    return 0;
  return std::max(kept_share(base.profile, diff.profile), kept_share(diff.profile, base.profile)) < least_kept_share
             ? 0
             : highest_score * similarity(base.profile, diff.profile);
}

// 0 for no match.
double match_score(const Candidate& base, const Candidate& diff) {
  constexpr double least_arithmetic_likeness = 0.75;
  if (base.scope != diff.scope) return 0;
  const double code = similarity(base.profile, diff.profile);
  const bool same_type = base.type == diff.type;
  // A profile can show the same loop under another name, once it is inlined into its caller.
  if (!base.hot_loop.empty() && !diff.hot_loop.empty()) {
    const double loop = similarity(base.hot_loop, diff.hot_loop);
    if (loop >= 0.9 && code >= 0.5) return loop + code;
    if (!same_type) return 0;
    // Or another instantiation of the method, as when code that is generic over its vectors narrows.
    if (base.name == diff.name && base.arguments != diff.arguments) return 1 + code;
  }
  // An OSR body lacks its method's start, so a whole body that looks like it is another method.
  const bool is_same_kind = (base.method->tier == Tier::osr) == (diff.method->tier == Tier::osr);
  const std::optional<double> least = least_likeness(base, diff);
  if (!is_same_kind || base.arguments != diff.arguments) return 0;
  if (!least || code < *least || similarity(base.arithmetic, diff.arithmetic) < least_arithmetic_likeness)
    return score_of_edited_loop(base, diff);
  return code + (same_type ? 0.2 : 0) + (base.name == diff.name ? 0.2 : 0) +
         (base.parameters == diff.parameters ? 0.1 : 0) + (base.exact_arguments == diff.exact_arguments ? 0.5 : 0);
}

void find_best(std::vector<Candidate>& left, std::vector<Candidate>& right) {
  constexpr size_t most_in_bucket = 200;
  const bool few = right.size() <= most_in_bucket;
  const auto buckets_of = [&](const Candidate& c) {
    return few ? std::vector<uint64_t>{0} : std::vector{c.type, c.name, c.shape};
  };
  std::map<uint64_t, std::vector<Candidate*>> buckets;
  for (Candidate& candidate : right) {
    for (const uint64_t bucket : buckets_of(candidate)) buckets[bucket].push_back(&candidate);
  }
  for (Candidate& base : left) {
    for (const uint64_t key : buckets_of(base)) {
      const auto bucket = buckets.find(key);
      if (bucket == buckets.end() || bucket->second.size() > most_in_bucket) continue;
      for (Candidate* diff : bucket->second) {
        const double score = match_score(base, *diff);
        if (score > base.best_score) std::tie(base.best_score, base.best) = std::pair(score, diff);
        if (score > diff->best_score) std::tie(diff->best_score, diff->best) = std::pair(score, &base);
      }
    }
  }
}

}  // namespace

void pair_by_code(const Listing& base, const Listing& diff, std::vector<int>& left, std::vector<int>& right,
                  const Parallel& parallel, std::vector<MethodPair>& pairs) {
  const std::array listings = {&base, &diff};
  const std::array free = {&left, &right};
  std::array<std::vector<Candidate>, 2> candidates;
  for (const size_t side : {0, 1}) {
    for (const int index : *free[side]) {
      const Method& method = listings[side]->methods[index];
      if (gates(method)) candidates[side].push_back({.index = index, .method = &method});
    }
  }
  if (candidates[0].empty() || candidates[1].empty()) return;
  std::vector<Analyser> analysers(parallel.workers);
  std::vector<Analysis> buffers(parallel.workers);
  for (const size_t side : {0, 1}) {
    parallel.parallel_for(candidates[side].size(), [&](size_t i, size_t worker) {
      describe(*listings[side], candidates[side][i], analysers[worker], buffers[worker]);
    });
  }
  find_best(candidates[0], candidates[1]);
  // A snippet is compared with the only method there is.
  Candidate& first = candidates[0][0];
  Candidate& second = candidates[1][0];
  if (candidates[0].size() == 1 && candidates[1].size() == 1 &&
      (first.method->name.empty() || second.method->name.empty())) {
    first.best = &second;
    second.best = &first;
  }
  std::array<std::vector<bool>, 2> taken = {std::vector<bool>(base.methods.size()),
                                            std::vector<bool>(diff.methods.size())};
  for (const Candidate& candidate : candidates[0]) {
    if (candidate.best == nullptr || candidate.best->best != &candidate) continue;
    pairs.push_back({candidate.index, candidate.best->index, PairedBy::code});
    taken[0][candidate.index] = true;
    taken[1][candidate.best->index] = true;
  }
  for (const size_t side : {0, 1}) std::erase_if(*free[side], [&](int index) { return taken[side][index]; });
}

}  // namespace jitgate
