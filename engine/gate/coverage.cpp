#include "engine/gate/coverage.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/model/wording.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Of each kind. Two runtimes differ in thousands of methods, and the JSON report lists them all.
constexpr size_t most_named = 10;

Text reason_for(Shown shown) {
  if (shown == Shown::size_only) return "only its size is listed";
  if (shown == Shown::with_elisions) return "lines of it were left out";
  return "its listing does not show where some jumps go, so a loop may be missed";
}

class Accountant {
 public:
  Accountant(const Comparison& comparison, const std::vector<bool>& through_caller)
      : comparison_(comparison), through_caller_(through_caller) {}

  Omissions run() {
    auto skipped = comparison_.outcome.skipped.begin();
    for (int index = 0; index < std::ssize(comparison_.pairs); ++index) {
      const PairResult& pair = comparison_.pairs[index];
      if (pair.status == Status::skipped) {
        add(index, Lack::damaged, (skipped++)->reason);
      } else if (pair.was_compared()) {
        account_for_compared(index, pair);
      } else if (comparison_.is_gating(pair) || has_samples(pair)) {
        account_for_unpaired(index, pair);
      }
    }
    return std::move(omissions_);
  }

 private:
  bool has_samples(const PairResult& pair) const {
    return comparison_.method_of(pair).sampled && comparison_.method_of(pair).role == Role::managed;
  }

  void add(int pair, Lack lack, Text reason, bool is_suspect = true) {
    omissions_.push_back({.pair = pair, .lack = lack, .reason = std::string(reason), .is_suspect = is_suspect});
  }

  void account_for_compared(int index, const PairResult& pair) {
    if (comparison_.was_judged(pair)) {
      if (pair.shown > Shown::spared)
        add(index, Lack::partly_shown, reason_for(pair.shown), pair.shown == Shown::with_unplaced_jumps);
    } else if (comparison_.is_gating(pair)) {
      add(index, Lack::unoptimised, fmt::format("the {} has no optimised code for it", name_of(pair.lacking)), false);
    } else if (has_samples(pair) || pair.heat == Heat::hot) {
      add(index, Lack::unoptimised, "neither side has optimised code for it");
    }
  }

  void account_for_unpaired(int index, const PairResult& pair) {
    const Method& method = comparison_.method_of(pair);
    const Text scope = comparison_.listing_of(pair).origin_of(method).scope;
    const auto [whole, is_new] = whole_scopes_.try_emplace({pair.lacking, scope});
    if (is_new) whole->second = is_whole(comparison_[pair.lacking], scope);
    if (whole->second || through_caller_[index]) return;
    if (paired_names_.empty()) index_paired();
    const Text side = name_of(pair.lacking);
    if (method.name.empty()) {
      add(index, Lack::absent, fmt::format("nothing in the {} is like it", side));
    } else if (std::ranges::binary_search(paired_names_, hash_text(method.name))) {
      add(index, Lack::absent,
          fmt::format("the {} has fewer bodies of that name, so this may be of another run", side));
    } else {
      add(index, Lack::absent, fmt::format("the {} does not list it", side),
          pair.lacking == Side::diff || method.sampled || may_be_cut_off(pair.diff));
    }
  }

  // Pull requests add methods anywhere. A base that was cut lacks those that come last in their file.
  bool may_be_cut_off(int added) const {
    const auto last = last_paired_.find(comparison_.diff.origin_of(comparison_.diff.methods[added]).path);
    return last == last_paired_.end() || last->second < added;
  }

  void index_paired() {
    for (const PairResult& pair : comparison_.pairs) {
      if (pair.base < 0 || pair.diff < 0) continue;
      const Method& method = comparison_.diff.methods[pair.diff];
      paired_names_.push_back(hash_text(method.name));
      int& last = last_paired_[comparison_.diff.origin_of(method).path];
      last = std::max(last, pair.diff);
    }
    std::ranges::sort(paired_names_);
  }

  const Comparison& comparison_;
  const std::vector<bool>& through_caller_;
  std::map<std::pair<Side, Text>, bool> whole_scopes_;
  std::vector<uint64_t> paired_names_;
  std::map<Text, int> last_paired_;  // in each file of the diff
  Omissions omissions_;
};

Observation caution(std::string kind, std::string message) {
  return {.rule = RuleId::coverage, .claim = Claim::caution, .kind = std::move(kind), .message = std::move(message)};
}

Text advice_for(Lack lack) {
  if (lack == Lack::absent) return "If it was renamed, name it with --pair; otherwise check that both sides ran it.";
  if (lack == Lack::unoptimised) return "Run longer, or set DOTNET_TieredCompilation=0.";
  return "Record or copy the listing again.";
}

void observe_kind(const Comparison& comparison, std::vector<const Omission*> omissions,
                  std::vector<Sighting>& sightings) {
  std::ranges::stable_sort(omissions, std::greater<>(), [&](const Omission* omission) {
    const PairResult& pair = comparison.pairs[omission->pair];
    return std::tuple(comparison.method_of(pair).share, pair.heat, pair.vanished_bits);
  });
  for (const Omission* omission : std::span(omissions).first(std::min(omissions.size(), most_named))) {
    const PairResult& pair = comparison.pairs[omission->pair];
    const float share = comparison.method_of(pair).share;
    const std::string weight = share > 0 ? fmt::format(", with {:.0f}% of the samples,", share) : "";
    const std::string where = omission->lack == Lack::damaged ? fmt::format("in the {}, ", name_of(pair.lacking)) : "";
    Observation seen = caution(omission->reason, fmt::format("This code{} was not judged{}: {}{}. {}", weight,
                                                             omission->lack == Lack::partly_shown ? " whole" : "",
                                                             where, omission->reason, advice_for(omission->lack)));
    seen.weight = std::max(share, 0.0F) + 1;
    sightings.push_back({std::move(seen), &comparison.listing_of(pair), pair.diff >= 0 ? pair.diff : pair.base});
  }
  if (omissions.size() <= most_named) return;
  const auto rest = static_cast<int64_t>(omissions.size() - most_named);
  const Omission& next = *omissions[most_named];
  Observation seen =
      caution(fmt::format("more: {}", next.reason),
              fmt::format("{} that may be hot went unjudged too, such as {}: {}. The JSON report lists them.",
                          counted(rest, "more method"),
                          dotted_name(comparison.method_of(comparison.pairs[next.pair]).name), next.reason));
  seen.size = rest;
  sightings.push_back({.observation = std::move(seen), .listing = &comparison.diff, .name = "(other methods)"});
}

}  // namespace

bool is_whole(const Listing& listing, Text scope) {
  const auto is_of_scope = [&](const Origin& origin) { return origin.scope == scope; };
  return listing.gaps.empty() && std::ranges::any_of(listing.origins, is_of_scope) &&
         std::ranges::all_of(listing.origins,
                             [&](const Origin& origin) { return !is_of_scope(origin) || origin.is_whole(); });
}

Omissions find_omissions(const Comparison& comparison, const std::vector<bool>& through_caller) {
  return Accountant(comparison, through_caller).run();
}

std::vector<Skipped> list_unaccounted(const Comparison& comparison, const Omissions& omissions) {
  std::vector<Skipped> list;
  for (const Side side : both_sides) {
    for (const Gap& gap : comparison[side].gaps) list.push_back({gap.path, std::string(name_of(side)), gap.reason});
  }
  // There are tens of thousands of these.
  if (const auto spared = std::ranges::count(comparison.pairs, Shown::spared, &PairResult::shown); spared > 0)
    list.push_back({fmt::format("({} without a loop)", counted(spared, "ordinary method")), "both",
                    "only the size was compared, since so many methods changed"});
  for (const Omission& omission : omissions) {
    if (omission.lack == Lack::damaged) continue;
    const PairResult& pair = comparison.pairs[omission.pair];
    list.push_back(
        {display_name(comparison.method_of(pair).name), std::string(name_of(pair.lacking)), omission.reason});
  }
  return list;
}

std::vector<Sighting> observe_coverage(const Comparison& comparison, const Omissions& omissions) {
  std::map<std::pair<Lack, Side>, std::vector<const Omission*>> kinds;
  for (const Omission& omission : omissions) {
    const PairResult& pair = comparison.pairs[omission.pair];
    if (omission.is_suspect && pair.heat >= Heat::lean) kinds[{omission.lack, pair.lacking}].push_back(&omission);
  }
  std::vector<Sighting> sightings;
  for (auto& [kind, members] : kinds) observe_kind(comparison, std::move(members), sightings);
  for (const Side side : both_sides) {
    const std::vector<Gap>& gaps = comparison[side].gaps;
    for (const Gap& gap : std::span(gaps).first(std::min(gaps.size(), most_named))) {
      sightings.push_back(
          {.observation = caution("unread", fmt::format("Part of the {} was not read: {}.", name_of(side), gap.reason)),
           .listing = &comparison[side],
           .name = gap.path});
    }
  }
  return sightings;
}

}  // namespace jitgate
