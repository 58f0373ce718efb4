#include "engine/coverage/coverage.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/align/methods.h"
#include "engine/model/wording.h"
#include "normalize/model/damage.h"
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
        account_for_skipped(index, pair, (skipped++)->reason);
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
    omissions_.push_back({.pair = pair, .lack = lack, .is_suspect = is_suspect});
    omissions_.back().reason = reason;
  }

  // The bodies on one side that have a method's name, with any signature and type arguments.
  std::vector<const Method*> namesakes_on(Side side, const Method& method) {
    std::multimap<std::string, const Method*>& index = by_dotted_name_[side];
    if (index.empty()) {
      for (const Method& other : comparison_[side].methods) index.emplace(dotted_name(stable_name(other.name)), &other);
    }
    std::vector<const Method*> found;
    for (auto [it, end] = index.equal_range(dotted_name(stable_name(method.name))); it != end; ++it)
      found.push_back(it->second);
    return found;
  }

  void account_for_skipped(int index, const PairResult& pair, const std::string& reason) {
    if (!damage::is_lack_of_code(reason)) return add(index, Lack::damaged, reason);
    const Method& method = *comparison_.methods_of(pair)[pair.lacking];
    std::vector<const Method*> others = namesakes_on(other(pair.lacking), method);
    // An overload that is the same on both sides says nothing about this one.
    const std::vector<const Method*> siblings = namesakes_on(pair.lacking, method);
    std::erase_if(others, [&](const Method* candidate) {
      return candidate->il_hash != 0 && candidate->il_hash != method.il_hash &&
             std::ranges::count(siblings, candidate->il_hash, &Method::il_hash) > 0;
    });
    const bool has_twin = std::ranges::any_of(others, [&](const Method* twin) {
      const bool is_same_il = twin->il_hash == method.il_hash || twin->il_hash == 0 || method.il_hash == 0;
      return is_same_il && (!twin->damage.empty() || pair.lacking == Side::base);
    });
    const bool is_edited = !others.empty() && !has_twin;
    const bool is_new_failure =
        others.empty() && pair.lacking == Side::diff && reason.starts_with(damage::not_compiled);
    add(index, Lack::not_compiled, reason, is_edited || is_new_failure);
    omissions_.back().is_edited = is_edited;
  }

  bool is_replaced_generic(const PairResult& removed) {
    return is_recorded_instantiation(comparison_.base, removed.base) &&
           !namesakes_on(Side::diff, comparison_.method_of(removed)).empty();
  }

  // Surplus instantiations have been dropped, so one that is left has none in common with the base, and other IL.
  bool lost_its_instantiations(const PairResult& pair) {
    if (pair.diff < 0 || !is_recorded_instantiation(comparison_.diff, pair.diff)) return false;
    if (!removed_generics_) {
      removed_generics_.emplace();
      for (const PairResult& gone : comparison_.pairs) {
        if (gone.status == Status::removed && !through_caller_[&gone - comparison_.pairs.data()] &&
            is_recorded_instantiation(comparison_.base, gone.base))
          removed_generics_->insert(dotted_name(comparison_.method_of(gone).name));
      }
    }
    return removed_generics_->erase(dotted_name(comparison_.method_of(pair).name)) > 0;
  }

  void account_for_compared(int index, const PairResult& pair) {
    if (comparison_.was_judged(pair)) {
      if (pair.shown != Shown::whole)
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
    // A benchmark's whole profile shows that what it lacks took no time.
    if (through_caller_[index] || comparison_.listing_of(pair).origin_of(method).nanoseconds > 0) return;
    if (lost_its_instantiations(pair))
      return add(index, Lack::not_compiled, "it changed, and the sides have no instantiation of it in common");
    if (pair.vanished_bits && whole->second && !is_replaced_generic(pair))
      return add(index, Lack::removed, "it had a hot loop, and nothing in the diff is like it");
    if (whole->second) return;
    if (paired_names_.empty()) index_paired();
    const Text side = name_of(pair.lacking);
    if (method.name.empty()) {
      add(index, Lack::absent, fmt::format("nothing in the {} is like it", side));
    } else if (std::ranges::binary_search(paired_names_, hash_text(method.name))) {
      add(index, Lack::absent,
          fmt::format("the {} lists that name fewer times, so this may come from another run", side));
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
  Both<std::multimap<std::string, const Method*>> by_dotted_name_;
  std::optional<std::set<std::string>> removed_generics_;
  Omissions omissions_;
};

Observation caution(std::string kind, std::string message) {
  return {.rule = RuleId::coverage, .claim = Claim::caution, .kind = std::move(kind), .message = std::move(message)};
}

Observation vanished_vector_loop(const PairResult& pair) {
  return {.rule = RuleId::vector_width,
          .claim = Claim::caution,
          .direction = Direction::regression,
          .message = "The method had a vector loop and is no longer listed. If it was renamed, name it with --pair.",
          .evidence = {{.bits = pair.vanished_bits.value_or(0)}, {.bits = 0}}};
}

Text remedy_for(Lack lack) {
  if (lack == Lack::not_compiled) return "If it is generic, name type arguments with `instantiate` in the policy.";
  if (lack == Lack::absent) return "If it was renamed, name it with --pair; otherwise check that both sides ran it.";
  if (lack == Lack::removed) return "If it was renamed or moved, name it with --pair.";
  if (lack == Lack::unoptimised) return "Run longer, or set DOTNET_TieredCompilation=0.";
  return "Record or copy the listing again.";
}

void observe_kind(const Comparison& comparison, std::vector<const Omission*> omissions,
                  std::vector<RunObservation>& of_run) {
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
                                                             where, omission->reason, remedy_for(omission->lack)));
    if (omission->lack == Lack::removed && pair.vanished_bits > 0) seen = vanished_vector_loop(pair);
    seen.weight = std::max(share, 0.0F) + 1;
    of_run.push_back({std::move(seen), &comparison.listing_of(pair), pair.diff >= 0 ? pair.diff : pair.base});
  }
  if (omissions.size() <= most_named) return;
  const auto rest = static_cast<int64_t>(omissions.size() - most_named);
  const Omission& next = *omissions[most_named];
  Observation seen =
      caution(fmt::format("more: {}", next.reason),
              fmt::format("{} that may be hot went unjudged too, such as {}: {}. The JSON report lists them.",
                          counted(rest, "more method"),
                          callee_text(comparison.method_of(comparison.pairs[next.pair]).name), next.reason));
  seen.size = rest;
  of_run.push_back({.observation = std::move(seen), .listing = &comparison.diff, .name = "(other methods)"});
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
  for (const Omission& omission : omissions) {
    const PairResult& pair = comparison.pairs[omission.pair];
    if (pair.status == Status::skipped) continue;
    list.push_back(
        {display_name(comparison.method_of(pair).name), std::string(name_of(pair.lacking)), omission.reason});
  }
  return list;
}

std::vector<RunObservation> observe_coverage(const Comparison& comparison, const Omissions& omissions) {
  std::map<std::pair<Lack, Side>, std::vector<const Omission*>> kinds;
  for (const Omission& omission : omissions) {
    const PairResult& pair = comparison.pairs[omission.pair];
    if (omission.is_suspect && (pair.heat >= Heat::lean || omission.lack == Lack::not_compiled))
      kinds[{omission.lack, pair.lacking}].push_back(&omission);
  }
  std::vector<RunObservation> of_run;
  for (auto& [kind, members] : kinds) observe_kind(comparison, std::move(members), of_run);
  for (const Side side : both_sides) {
    const std::vector<Gap>& gaps = comparison[side].gaps;
    for (const Gap& gap : std::span(gaps).first(std::min(gaps.size(), most_named))) {
      of_run.push_back(
          {.observation = caution("unread", fmt::format("Part of the {} was not read: {}.", name_of(side), gap.reason)),
           .listing = &comparison[side],
           .name = gap.path});
    }
  }
  return of_run;
}

}  // namespace jitgate
