#include "engine/gate/coverage.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/model/wording.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

bool is_compared(const PairResult& pair) { return pair.status == Status::same || pair.status == Status::changed; }

template <class Number, class Total>
void add_to_totals(const Comparison& comparison, Number Method::*figure, std::optional<Total>& base,
                   std::optional<Total>& diff, std::vector<Mover>& movers) {
  std::vector<std::tuple<double, const Method*, const Method*>> moved;
  for (const PairResult& pair : comparison.pairs) {
    if (pair.status == Status::skipped) continue;
    const Method* const from = pair.base < 0 ? nullptr : &comparison.base.methods[pair.base];
    const Method* const to = pair.diff < 0 ? nullptr : &comparison.diff.methods[pair.diff];
    const bool has_from = from != nullptr && from->*figure >= 0;
    const bool has_to = to != nullptr && to->*figure >= 0;
    if (has_from) base = base.value_or(0) + from->*figure;
    if (has_to) diff = diff.value_or(0) + to->*figure;
    if (has_from && has_to && from->*figure != to->*figure) moved.emplace_back(to->*figure - from->*figure, from, to);
  }
  std::ranges::stable_sort(moved, std::greater<>(), [](const auto& entry) { return std::get<0>(entry); });
  constexpr size_t most_each_way = 100;
  for (size_t i = 0; i < moved.size(); ++i) {
    const auto& [change, from, to] = moved[i];
    if (change > 0 ? i >= most_each_way : moved.size() - i > most_each_way) continue;
    movers.push_back({display_name(to->name), static_cast<double>(from->*figure), static_cast<double>(to->*figure)});
  }
}

// The mean over scopes, since each benchmark's shares add up to a hundred.
std::optional<double> sample_coverage(const Comparison& comparison, const Listing& listing, int MethodPair::*side) {
  std::set<Text> scopes;
  double covered = 0;
  for (const PairResult& pair : comparison.pairs) {
    if (pair.*side < 0) continue;
    const Method& method = listing.methods[pair.*side];
    if (method.share < 0) continue;
    scopes.insert(listing.origin_of(method).scope);
    if (is_compared(pair) && gates(method)) covered += method.share;
  }
  return scopes.empty() ? std::nullopt : std::optional(std::min(100.0, covered / static_cast<double>(scopes.size())));
}

// perf lists methods by their heat, so without shares the first is the hottest.
bool is_hottest(const Listing& listing, int index) {
  if (index < 0 || !listing.methods[index].sampled) return false;
  const Method& method = listing.methods[index];
  return std::ranges::none_of(listing.methods, [&](const Method& other) {
    const bool hotter = other.share > method.share || (other.share == method.share && &other < &method);
    return hotter && other.role == Role::managed && listing.origin_of(other).scope == listing.origin_of(method).scope;
  });
}

// An unpaired body whose name a paired one has too: another overload, or the same method from an earlier run.
std::vector<const PairResult*> extra_bodies(const Comparison& comparison) {
  std::map<Text, const PairResult*> unpaired;
  for (const PairResult& pair : comparison.pairs) {
    const Method& method = comparison.method_of(pair);
    const Origin& origin = (pair.diff >= 0 ? comparison.diff : comparison.base).origin_of(method);
    const bool is_alone = pair.status == Status::added || pair.status == Status::removed;
    if (is_alone && gates(method) && method.tier != Tier::osr && origin.complete && !origin.compiled_ahead)
      unpaired[method.name] = &pair;
  }
  std::vector<const PairResult*> extra;
  for (const PairResult& pair : comparison.pairs) {
    if (unpaired.empty() || pair.status != Status::same) continue;
    if (auto found = unpaired.extract(comparison.method_of(pair).name)) extra.push_back(found.mapped());
  }
  return extra;
}

// The JIT appends to its file. The old run's bodies would pair, and the new ones pass as added.
void refuse_appended_runs(const Comparison& comparison) {
  if (std::ssize(comparison.base.methods) < 2 * comparison.outcome.summary.paired &&
      std::ssize(comparison.diff.methods) < 2 * comparison.outcome.summary.paired)
    return;
  for (const PairResult* pair : extra_bodies(comparison)) {
    const Listing& listing = pair->diff >= 0 ? comparison.diff : comparison.base;
    const Listing& other = pair->diff >= 0 ? comparison.base : comparison.diff;
    if (std::ranges::count_if(listing.methods, gates) < 2 * std::ranges::count_if(other.methods, gates)) continue;
    fail("{}: seems to hold two runs, with different code for {}; the JIT appends, so delete the file before each run",
         listing.label, display_name(comparison.method_of(*pair).name));
  }
}

void notice_difference(Comparison& comparison, std::string Origin::*property, Text what) {
  const auto values = [&](const Listing& listing) {
    std::set<Text> found;
    for (const Origin& origin : listing.origins) {
      if (!(origin.*property).empty()) found.insert(origin.*property);
    }
    std::string list;
    for (const Text value : found) list.append(list.empty() ? "" : " and ").append(value);
    return list;
  };
  const std::string base = values(comparison.base);
  const std::string diff = values(comparison.diff);
  if (base.empty() || diff.empty() || base == diff) return;
  comparison.outcome.notices.push_back(
      fmt::format("The sides differ in {}: {} against {}. Some changes may be due to that.", what, base, diff));
}

template <class Predicate>
void notice_methods(Comparison& comparison, const Predicate& applies, Text text) {
  std::string names;
  int64_t count = 0;
  for (const PairResult& pair : comparison.pairs) {
    if (!applies(pair) || ++count > 3) continue;
    const bool renamed = pair.by >= PairedBy::code && pair.base >= 0;
    names.append(count == 1 ? "" : ", ")
        .append(renamed ? dotted_name(comparison.base.methods[pair.base].name) + " -> " : "")
        .append(dotted_name(comparison.method_of(pair).name));
  }
  if (count > 0)
    comparison.outcome.notices.push_back(
        fmt::format("{} {}: {}{}.", counted(count, "method"), text, names, count > 3 ? " and others" : ""));
}

}  // namespace

void summarise(Comparison& comparison) {
  Outcome& outcome = comparison.outcome;
  Summary& summary = outcome.summary;
  for (const PairResult& pair : comparison.pairs) {
    summary.paired += is_compared(pair) ? 1 : 0;
    summary.gating += is_compared(pair) && comparison.is_gating(pair) ? 1 : 0;
    summary.changed += pair.status == Status::changed ? 1 : 0;
    summary.added += pair.status == Status::added ? 1 : 0;
    summary.removed += pair.status == Status::removed ? 1 : 0;
    summary.skipped += pair.status == Status::skipped ? 1 : 0;
  }
  add_to_totals(comparison, &Method::code_bytes, summary.base_bytes, summary.diff_bytes, outcome.size_movers);
  add_to_totals(comparison, &Method::perf_score, summary.base_perf_score, summary.diff_perf_score,
                outcome.score_movers);
  const auto base = sample_coverage(comparison, comparison.base, &MethodPair::base);
  const auto diff = sample_coverage(comparison, comparison.diff, &MethodPair::diff);
  if (base || diff) summary.sample_coverage = std::min(base.value_or(100), diff.value_or(100));
}

void require_readable(const Listing& listing) {
  Decoder decoder;
  Code code;
  for (const Method& method : listing.methods) {
    decoder.decode(listing, method, code);
    if (code.damage.empty()) return;
  }
  fail("{}: cannot read {}: {}; record or copy the listing again", listing.label,
       display_name(listing.methods.back().name), code.damage);
}

void require_patterns_match(const std::vector<const Listing*>& listings, const Options& options) {
  const auto require = [&](const Patterns& patterns, Text where, Text key) {
    for (const std::string& pattern : patterns) {
      const auto matches = [&](const Method& method) { return matches_method(pattern, method.name); };
      if (std::ranges::any_of(listings,
                              [&](const Listing* listing) { return std::ranges::any_of(listing->methods, matches); }))
        continue;
      fail("{}: no method matches the pattern '{}' of {}; correct or remove it (`jitgate show` lists the names)", where,
           pattern, key);
    }
  };
  const Policy& policy = options.policy;
  require(options.filter, listings.back()->label, "--filter");
  require(policy.include, policy.path, "include");
  require(policy.ignore, policy.path, "ignore");
  require(policy.hot, policy.path, "hot");
  for (const Override& entry : policy.overrides) require(entry.methods, policy.path, "[[override]]");
  for (const Requirement& entry : policy.requirements) {
    if (entry.archs.empty() || std::ranges::count(entry.archs, arch_of(*listings.back())) > 0)
      require(entry.methods, policy.path, "[[require]]");
  }
}

void require_coverage(const Comparison& comparison, const Options& options) {
  const Outcome& outcome = comparison.outcome;
  require_patterns_match({&comparison.base, &comparison.diff}, options);
  refuse_appended_runs(comparison);
  size_t next = 0;
  for (const PairResult& pair : comparison.pairs) {
    if (pair.status != Status::skipped) continue;
    const Skipped& skipped = outcome.skipped[next++];
    const Text name = comparison.method_of(pair).name;
    Text why = outcome.summary.gating == 0 ? "no other method is left" : "";
    if (is_hottest(comparison.base, pair.base) || is_hottest(comparison.diff, pair.diff))
      why = "it is the hottest method";
    if (!options.filter.empty() || !options.policy.include.empty() || options.policy.names_as_hot(name))
      why = "it was selected";
    if (why.empty()) continue;
    const bool in_base = skipped.side == "base";
    const Listing& listing = in_base ? comparison.base : comparison.diff;
    fail("{}: cannot compare {}: {}, and {}; record or copy the listing again",
         listing.origin_of(listing.methods[in_base ? pair.base : pair.diff]).path, skipped.method, skipped.reason, why);
  }
  if (outcome.summary.gating > 0) return;
  const auto has_gating = [](const Listing& listing) { return std::ranges::any_of(listing.methods, gates); };
  for (const Listing* listing : {&comparison.base, &comparison.diff}) {
    if (!has_gating(*listing))
      fail(
          "{}: holds no optimised method, only stubs, harness or Tier0 code; run longer, or set "
          "DOTNET_TieredCompilation=0",
          listing->label);
  }
  fail(
      "{}: has no optimised method in common with {}; check that both ran the same code, or name a renamed method with "
      "--pair OLD=NEW",
      comparison.diff.label, comparison.base.label);
}

void add_notices(Comparison& comparison) {
  std::vector<std::string>& notices = comparison.outcome.notices;
  for (const Listing* listing : {&comparison.base, &comparison.diff}) {
    for (const std::string& notice : listing->notices) {
      if (std::ranges::count(notices, notice) == 0) notices.push_back(notice);
    }
  }
  notice_difference(comparison, &Origin::source, "format");
  notice_difference(comparison, &Origin::system, "operating system");
  notice_difference(comparison, &Origin::isa, "instruction set");
  notice_difference(comparison, &Origin::runtime, "runtime");
  const auto is_hottest_alone = [&](const PairResult& pair) {
    return !(is_compared(pair) && comparison.is_gating(pair)) &&
           (is_hottest(comparison.base, pair.base) || is_hottest(comparison.diff, pair.diff));
  };
  notice_methods(comparison, is_hottest_alone,
                 "with the most samples of a side is unoptimised or has no partner, and was not judged");
  notice_methods(
      comparison,
      [&](const PairResult& pair) { return pair.by == PairedBy::code && !comparison.method_of(pair).name.empty(); },
      "paired by code, under a new name");
  notice_methods(
      comparison, [](const PairResult& pair) { return pair.coarse; },
      "too long or too different for an exact alignment, and aligned coarsely");
  notice_methods(
      comparison, [](const PairResult& pair) { return pair.unplaced_jumps; },
      "with jumps whose target the listing does not show, so that a loop may be missed");
  notice_methods(
      comparison,
      [&](const PairResult& pair) {
        return pair.status == Status::same && comparison.base.methods[pair.base].il_hash != 0 &&
               comparison.diff.methods[pair.diff].il_hash != 0 &&
               comparison.base.methods[pair.base].il_hash != comparison.diff.methods[pair.diff].il_hash;
      },
      "with new IL but the same machine code, perhaps in a path that this CPU does not compile");
}

}  // namespace jitgate
