#include "engine/coverage/trust.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/model/wording.h"
#include "normalize/model/csharp_names.h"
#include "normalize/model/damage.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// In percent of a run. A slowdown of the default size in this much code is 4% of the whole.
constexpr double large_share = 20;
constexpr double least_judged_share = 5;
// A pull request can replace this many hot methods with others that look nothing like them.
constexpr int64_t most_replaced = 3;

constexpr Text run_the_same =
    "check that both sides ran the same code to the end, or name a renamed method with --pair";

// perf lists methods by their heat, so without shares the first is the hottest.
bool is_hottest(const Listing& listing, int index) {
  if (index < 0 || !listing.methods[index].sampled) return false;
  const Method& method = listing.methods[index];
  return std::ranges::none_of(listing.methods, [&](const Method& other) {
    const bool hotter = other.share > method.share || (other.share == method.share && &other < &method);
    return hotter && other.role == Role::managed && listing.origin_of(other).scope == listing.origin_of(method).scope;
  });
}

double listed_share(const Listing& listing) {
  double total = 0;
  for (const Method& method : listing.methods) total += std::max(0.0F, method.share);
  return total;
}

// What a pattern does with the methods that it matches.
enum class Naming : uint8_t { selects, guards, requires_of_diff };

class Auditor {
 public:
  Auditor(const Comparison& comparison, const Omissions& omissions, const Options& options,
          const HeatOfPair& heat_of_pair)
      : comparison_(comparison), omissions_(omissions), options_(options), heat_of_pair_(heat_of_pair) {}

  std::vector<Distrust> run() {
    for (const Side side : both_sides) check_for_empty_files(side);
    for (const Side side : both_sides) check_for_cut_header(side);
    for (const Omission& omission : omissions_) {
      if (omission.lack == Lack::damaged) check_damaged(omission);
      if (omission.lack == Lack::not_compiled) check_not_compiled(omission);
    }
    for (const Side side : both_sides) check_the_end(side);
    check_named_methods();
    for (const Side side : both_sides) check_hot_code(side);
    for (const Side side : both_sides) check_samples(side);
    return std::move(found_);
  }

 private:
  const PairResult& pair_of(const Omission& omission) const { return comparison_.pairs[omission.pair]; }
  std::string name_in(const PairResult& pair) const { return csharp_name(comparison_.method_of(pair).name); }

  void check_for_empty_files(Side side) {
    for (const Gap& gap : comparison_[side].gaps) {
      if (gap.is_whole_file) found_.push_back(distrust_of(gap));
    }
  }

  // Only its text can tell, since it cannot be decoded.
  bool may_have_changed(const PairResult& pair) const {
    const Both<const Method*> methods = comparison_.methods_of(pair);
    return methods.base == nullptr || methods.diff == nullptr || methods.base->body != methods.diff->body;
  }

  Text why_it_is_needed(const PairResult& pair, Text damage) const {
    if (!comparison_.is_gating(pair)) return {};
    if (damage == damage::stops_early) return "a change in the rest would not show";
    if (damage == damage::too_long && pair.heat >= Heat::lean && may_have_changed(pair))
      return "it changed and may be hot";
    const Policy& policy = options_.policy;
    if (!options_.filter.empty() || !policy.include.empty() || policy.names_as_hot(comparison_.method_of(pair).name))
      return "it was selected";
    for (const Side side : both_sides) {
      if (is_hottest(comparison_[side], pair[side])) return "it is the hottest method";
      if (pair[side] >= 0 && comparison_[side].methods[pair[side]].share >= large_share)
        return "it holds much of the samples";
    }
    return {};
  }

  // Without its whole header, nothing says which method it was, or how many came after it.
  void check_for_cut_header(Side side) {
    const Listing& listing = comparison_[side];
    const auto cut = std::ranges::find(listing.methods, damage::cut_in_header, &Method::damage);
    if (cut != listing.methods.end())
      found_.push_back({listing.origin_of(*cut).path, "the listing is cut short in the header of a method"});
  }

  void check_damaged(const Omission& omission) {
    const PairResult& pair = pair_of(omission);
    const Text why = why_it_is_needed(pair, omission.reason);
    if (why.empty()) return;
    const Listing& listing = comparison_[pair.lacking];
    found_.push_back({listing.origin_of(listing.methods[pair[pair.lacking]]).path,
                      fmt::format("cannot compare {}: {}, and {}", name_in(pair), omission.reason, why)});
  }

  void check_not_compiled(const Omission& omission) {
    const PairResult& pair = pair_of(omission);
    const Text name = comparison_.method_of(pair).name;
    const auto spells_it_out = [&](const std::string& pattern) {
      return !has_wildcard(pattern) && matches_method(pattern, name);
    };
    const bool is_named =
        std::ranges::any_of(options_.filter, spells_it_out) || std::ranges::any_of(options_.policy.hot, spells_it_out);
    const bool has_failed = omission.reason.starts_with(damage::not_compiled);
    if (!is_named && !(has_failed && omission.is_edited)) return;
    found_.push_back({comparison_[pair.lacking].label,
                      fmt::format("cannot compare {}, which {}: {}", name_in(pair),
                                  is_named ? "was selected" : "changed", omission.reason),
                      has_failed ? "put the assemblies that it needs beside it"
                                 : "name type arguments with `instantiate` in the policy"});
  }

  // A body that was replaced by a better one, or not selected, is in no pair.
  std::optional<int> cut_end_of(Side side) const {
    const Listing& listing = comparison_[side];
    std::set<int> cut;
    for (const Omission& omission : omissions_) {
      if (omission.reason == damage::cut_short && pair_of(omission).lacking == side)
        cut.insert(pair_of(omission)[side]);
    }
    for (int index = 0; index < std::ssize(listing.methods); ++index) {
      const Method& method = listing.methods[index];
      if (!method.open_ended && method.damage.empty() && !method.excerpt) continue;
      const bool is_last = index + 1 == std::ssize(listing.methods) ||
                           listing.origin_of(listing.methods[index + 1]).path != listing.origin_of(method).path;
      if (is_last && (cut.contains(index) || (method.damage == damage::cut_short && method.open_ended))) return index;
    }
    return std::nullopt;
  }

  void check_the_end(Side side) {
    const auto is_lost = [&](const Omission& omission) {
      const PairResult& pair = pair_of(omission);
      const bool may_be_past_the_end = omission.lack == Lack::absent || omission.reason == damage::cut_short ||
                                       (omission.lack == Lack::unoptimised && comparison_.is_gating(pair));
      return may_be_past_the_end && pair.lacking == side && pair.heat == Heat::hot;
    };
    const auto lost = std::ranges::find_if(omissions_, is_lost);
    const std::optional<int> end = lost == omissions_.end() ? std::nullopt : cut_end_of(side);
    if (!end) return;
    const Listing& listing = comparison_[side];
    found_.push_back(
        {listing.origin_of(listing.methods[*end]).path,
         fmt::format("the listing is cut short in the middle of a method, and hot code is missing, such as {}",
                     name_in(pair_of(*lost)))});
  }

  void check_pattern(const std::string& pattern, Text key, Naming naming) {
    const auto matches = [&](const PairResult& pair) {
      const Both<const Method*> methods = comparison_.methods_of(pair);
      return std::ranges::any_of(both_sides, [&](Side side) {
        return methods[side] != nullptr && matches_method(pattern, methods[side]->name);
      });
    };
    const auto is_paired = [&](const PairResult& pair) { return pair.base >= 0 && pair.diff >= 0 && matches(pair); };
    const bool has_one = std::ranges::any_of(comparison_.pairs, is_paired);
    // A wildcard covers methods that come and go, so it is enough that one of them is there.
    if (has_one && (naming == Naming::selects || has_wildcard(pattern))) return;
    const auto report = [&](const PairResult& pair) {
      found_.push_back({.path = comparison_[pair.lacking].label,
                        .fault = fmt::format("lacks {}, which {} names", name_in(pair), key),
                        .advice = "check that it ran, name it with --pair if it was renamed, or remove the pattern",
                        .is_absence = true});
    };
    for (const Omission& omission : omissions_) {
      const PairResult& pair = pair_of(omission);
      if (omission.lack == Lack::absent && (naming != Naming::requires_of_diff || pair.lacking == Side::diff) &&
          matches(pair))
        return report(pair);
    }
    // The rule `requirement` fails a method that is known to be gone.
    if (naming == Naming::requires_of_diff) return;
    // Even a side that is whole must not drop what the policy guards, unless something of that name took its place.
    const auto is_in_diff = [&](const PairResult& pair) { return pair.diff >= 0 && matches(pair); };
    const auto removed = std::ranges::find_if(comparison_.pairs, matches);
    if (removed != comparison_.pairs.end() && std::ranges::none_of(comparison_.pairs, is_in_diff)) report(*removed);
  }

  void check_named_methods() {
    const Policy& policy = options_.policy;
    for (const std::string& pattern : options_.filter) check_pattern(pattern, "--filter", Naming::selects);
    for (const std::string& pattern : policy.include) check_pattern(pattern, "the policy's `include`", Naming::selects);
    for (const std::string& pattern : policy.hot) check_pattern(pattern, "the policy's `hot`", Naming::guards);
    for (const Requirement& requirement : policy.requirements) {
      for (const std::string& pattern : requirement.methods)
        check_pattern(pattern, "[[require]]", Naming::requires_of_diff);
    }
  }

  std::vector<const Omission*> absent_from(Side side, std::optional<Heat> least) const {
    std::vector<const Omission*> absent;
    for (const Omission& omission : omissions_) {
      if (omission.lack == Lack::absent && pair_of(omission).lacking == side && pair_of(omission).heat >= least)
        absent.push_back(&omission);
    }
    return absent;
  }

  // Stops counting at `enough`, since equal methods have not been analysed.
  int64_t count_hot_on_both_sides(int64_t enough) const {
    const auto is_paired = [](const PairResult& pair) { return pair.base >= 0 && pair.diff >= 0; };
    int64_t count = std::ranges::count_if(
        comparison_.pairs, [&](const PairResult& pair) { return is_paired(pair) && pair.heat == Heat::hot; });
    for (const PairResult& pair : comparison_.pairs) {
      if (count >= enough) break;
      if (is_paired(pair) && !pair.heat && heat_of_pair_(pair) == Heat::hot) ++count;
    }
    return count;
  }

  void check_hot_code(Side side) {
    // A profile that has all its samples has shown that the rest did not run.
    const double share = listed_share(comparison_[side]);
    if (share > 0 && share + large_share >= listed_share(comparison_[other(side)])) return;
    std::vector<const Omission*> absent = absent_from(side, Heat::hot);
    if (std::ssize(absent_from(side, std::nullopt)) <= comparison_.outcome.summary.gating)
      std::erase_if(absent, [](const Omission* omission) { return !omission->is_suspect; });
    const int64_t lacking =
        std::ssize(absent) - std::min(most_replaced, std::ssize(absent_from(other(side), Heat::hot)));
    if (lacking <= 0) return;
    const int64_t present = count_hot_on_both_sides(lacking);
    if (present >= lacking) return;
    found_.push_back({.path = comparison_[side].label,
                      .fault = fmt::format(
                          "lacks most of the hot code of {}: {} of {}, such as {}", comparison_[other(side)].label,
                          absent.size(), counted(std::ssize(absent) + present, "method"), name_in(pair_of(*absent[0]))),
                      .advice = run_the_same,
                      .is_absence = true});
  }

  void check_samples(Side side) {
    // A change in the little that was judged can be what moved the samples into the runtime, or out of it.
    const auto explains = [](const Finding& finding) {
      return finding.severity == Severity::error || finding.direction == Direction::improvement;
    };
    const Listing& listing = comparison_[side];
    if (listed_share(listing) <= 0 || comparison_.outcome.summary.unselected > 0 ||
        std::ranges::any_of(comparison_.outcome.findings, explains))
      return;
    std::set<int> omitted;
    for (const Omission& omission : omissions_) {
      if (omission.lack != Lack::partly_shown) omitted.insert(omission.pair);
    }
    std::map<Text, double> judged;
    for (int index = 0; index < std::ssize(comparison_.pairs); ++index) {
      const Method* const method = comparison_.methods_of(comparison_.pairs[index])[side];
      if (method == nullptr || method->share < 0) continue;
      judged[listing.origin_of(*method).scope] += gates(*method) && !omitted.contains(index) ? method->share : 0;
    }
    double most = 0;
    for (const auto& [scope, share] : judged) most = std::max(most, share);
    if (most >= least_judged_share) return;
    found_.push_back({listing.label, fmt::format("only {:.1f}% of its samples are in code that could be judged", most),
                      "profile a longer run of optimised code, and annotate the symbols that hold the samples"});
  }

  const Comparison& comparison_;
  const Omissions& omissions_;
  const Options& options_;
  const HeatOfPair& heat_of_pair_;
  std::vector<Distrust> found_;
};

}  // namespace

std::string Distrust::as_error() const {
  return fmt::format("{}: {}; {} (--allow-partial compares what there is)", path, fault, advice);
}

std::string Distrust::as_notice() const {
  return fmt::format("The comparison is incomplete (--allow-partial). {}: {}.", path, fault);
}

Distrust distrust_of(const Gap& empty_file) {
  return {empty_file.path, empty_file.reason, "check that the command that wrote it succeeded"};
}

std::vector<Distrust> find_distrust(const Comparison& comparison, const Omissions& omissions, const Options& options,
                                    const HeatOfPair& heat_of_pair) {
  return Auditor(comparison, omissions, options, heat_of_pair).run();
}

}  // namespace jitgate
