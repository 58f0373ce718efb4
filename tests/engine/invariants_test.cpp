// What holds for every estimate, tried on made-up loops and on recorded pull requests.
#include <map>
#include <regex>

#include "engine/gate/policy_file.h"
#include "engine/report/reports.h"
#include "normalize/model/names.h"
#include "tests/engine/kernels.h"

namespace jitgate::test {
namespace {

constexpr unsigned seeds = 400;

Severity worst_of(const Outcome& outcome, Text method = "") {
  Severity worst = Severity::note;
  for (const Finding& finding : outcome.findings) {
    if (finding.counts() && finding.method.starts_with(method)) worst = std::max(worst, finding.severity);
  }
  return worst;
}

std::optional<double> ratio_of_loop(const Outcome& outcome) {
  for (const Finding& finding : outcome.findings) {
    if (finding.estimate && finding.estimate->per != "call") return finding.estimate->ratio;
  }
  return std::nullopt;
}

bool has_improvement(const Outcome& outcome) {
  return std::ranges::count(outcome.findings, Direction::improvement, &Finding::direction) > 0;
}

// Each method of a canonical listing, with its heading.
std::vector<std::string> methods_of(const std::string& listing) {
  std::vector<std::string> methods;
  for (size_t start = listing.find("; method: "); start != npos; start = listing.find("; method: ", start + 1))
    methods.push_back(listing.substr(start, listing.find("; end\n", start) + 6 - start));
  return methods;
}

std::string with_methods(const std::string& listing, const std::vector<std::string>& methods) {
  return std::string(before(listing, "; method: ")) + joined(methods, "\n") + "\n; end of listing\n";
}

// The recorded pull requests, with one more instruction at every label.
std::string recorded_diff_with(Text instruction) {
  static const std::regex label(R"(\n +(L\d+): )");
  return std::regex_replace(canonical(fixture("pairs/diff.asm")), label,
                            fmt::format("\n $1: {}\n       ", instruction));
}

std::map<std::string, std::string> verdicts_of(const Outcome& outcome, Text prefix) {
  std::map<std::string, std::set<std::string>> found;
  for (const Finding& finding : outcome.findings) {
    if (finding.method.starts_with(prefix))
      found[finding.method].insert(fmt::format("{} {}", name_of(finding.severity), full_message(finding)));
  }
  std::map<std::string, std::string> verdicts;
  for (const auto& [method, lines] : found) verdicts[method] = joined(lines, "\n");
  return verdicts;
}

TEST_CASE("adding cost to a loop never lowers a severity or an estimate") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const Kernel base = dice.kernel();
    Kernel diff = dice.edited(base);
    Outcome before = outcome_of(base.listing(), diff.listing());
    for (int round = 0; round < 3; ++round) {
      const Kernel slower = dice.with_more(diff);
      const Outcome after = outcome_of(base.listing(), slower.listing());
      INFO("seed ", seed, "\n", base.listing(), diff.listing(), slower.listing());
      CHECK(worst_of(after) >= worst_of(before));
      if (ratio_of_loop(before) && ratio_of_loop(after)) CHECK(*ratio_of_loop(after) >= *ratio_of_loop(before) * 0.999);
      std::tie(diff, before) = std::pair(slower, after);
    }
  }
}

TEST_CASE("adding cost to recorded code never lowers a severity") {
  const std::string base = canonical(fixture("pairs/base.asm"));
  const Outcome before = outcome_of(base, canonical(fixture("pairs/diff.asm")));
  for (const Text instruction : {"vsqrtpd xmm14, xmm15", "lock inc dword ptr [ADDR]"}) {
    const Outcome after = outcome_of(base, recorded_diff_with(instruction));
    for (const Finding& finding : before.findings)
      CHECK_MESSAGE(worst_of(after, finding.method) >= finding.severity, finding.method);
  }
}

TEST_CASE("what only costs more is never an improvement") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const Kernel base = dice.kernel();
    const Kernel slower = dice.with_more(dice.with_more(base));
    CHECK_MESSAGE(!has_improvement(outcome_of(base.listing(), slower.listing())), "seed ", seed);
  }
  CHECK_FALSE(
      has_improvement(outcome_of(canonical(fixture("pairs/diff.asm")), recorded_diff_with("vsqrtpd xmm14, xmm15"))));
}

TEST_CASE("a method's verdict does not depend on the order or the number of other methods") {
  const Both<std::string> recorded = {canonical(fixture("pairs/base.asm")), canonical(fixture("pairs/diff.asm"))};
  const auto expected = verdicts_of(outcome_of(recorded.base, recorded.diff), "Pairs.");
  for (const int others : {0, 0, 0, 6000}) {
    static Dice dice(1);
    const Both<std::string> sides = for_both([&](Side side) {
      std::vector<std::string> methods = methods_of(recorded[side]);
      for (int index = 0; index < 2 * others; ++index) {
        const bool has_changed = side == Side::diff && index % 2 == 0;
        methods.push_back(fmt::format("; method: Other:M{}()\n; tier: FullOpts\n; size: {}\n {}ret\n; end\n", index,
                                      has_changed ? 3 : 1, has_changed ? "inc eax\n " : ""));
      }
      dice.shuffle(methods);
      return with_methods(recorded[side], methods);
    });
    CHECK(verdicts_of(outcome_of(sides.base, sides.diff), "Pairs.") == expected);
  }
}

TEST_CASE("a method's verdict does not depend on --filter, or on policy about other methods") {
  for (unsigned seed = 0; seed < seeds / 4; ++seed) {
    Dice dice(seed);
    // A loop calls a method that has a loop of its own, and both change.
    Both<Kernel> callers = {dice.kernel()};
    callers.base.steps.push_back({.pieces = {{"call", "call [Lib.Inner:Run(int)]"}}});
    callers.diff = dice.edited(callers.base);
    Both<Kernel> callees = {dice.kernel()};
    callees.diff = dice.with_more(callees.base);
    const Both<std::string> texts = for_both([&](Side side) {
      const std::string callee = callees[side].listing("Lib.Inner:Run(int)");
      return callers[side].listing() + callee.substr(0, callee.rfind("; Assembly"));
    });
    const Both<Listing> sides = {listing_of(texts.base), listing_of(texts.diff)};
    for (const auto& [own, others] : {std::pair("Lib.Demo", "Inner.Run"), std::pair("Lib.Inner", "Demo.Run")}) {
      const auto under = [&, own = own](const Options& options) {
        return verdicts_of(compare(sides.base, sides.diff, options).outcome, own);
      };
      INFO("seed ", seed);
      CHECK(under({.filter = {fmt::format("{}.*", own)}}) == under({}));
      for (const Text policy : {"ignore = ['@']", "[[override]]\nmethods = '@'\nrules = {call = 'off'}"})
        CHECK(under({.policy = parse_policy(replace_all(policy, "@", others), "jitgate.toml")}) == under({}));
    }
  }
}

TEST_CASE("an acceptance, or a rule that is off, excuses its own cycles and no others") {
  int tried = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const Kernel base = dice.kernel();
    const Piece excused = dice.piece();
    const Piece another = dice.piece();
    const auto with = [&](std::vector<Piece> pieces) {
      Kernel kernel = base;
      kernel.steps.push_back({.number = 99, .pieces = std::move(pieces)});
      return kernel.listing();
    };
    const Outcome first = outcome_of(base.listing(), with({excused}));
    const Outcome second = outcome_of(base.listing(), with({another, another, another}));
    // Near the threshold, the share of a cycle that is put down to one cause or the other decides.
    if (!first.failed || !second.failed || ratio_of_loop(second) < 2 ||
        first.findings[0].rule == second.findings[0].rule)
      continue;
    ++tried;
    const std::string both = with({excused, another, another, another});
    const std::string acceptance = replace_all(acceptance_lines({&first.findings[0]}), "\"\"", "'needed'");
    INFO("seed ", seed, "\n", base.listing(), both);
    CHECK_FALSE(outcome_of(base.listing(), with({excused}), acceptance).failed);
    // An acceptance leaves a fifth of room for a rerun.
    if (*ratio_of_loop(outcome_of(base.listing(), both)) > 1.25 * *ratio_of_loop(first))
      CHECK(outcome_of(base.listing(), both, acceptance).failed);
    CHECK(outcome_of(base.listing(), both, fmt::format("[rules]\n{} = 'off'", first.findings[0].rule)).failed);
  }
  CHECK(tried > 50);
}

TEST_CASE("renaming, reordering, extracting and inlining neither change a verdict nor make one") {
  const auto behind_calls = [](const Kernel& kernel, int depth) {
    std::string text;
    std::string name = "Lib.Demo:Run(int)";
    for (int level = 0; level < depth; ++level) {
      const std::string caller = std::exchange(name, fmt::format("Lib.Demo:Core{}(int)", level));
      text += jit_method(fmt::format("call [{}] | ret", name), caller);
    }
    return text + kernel.listing(name);
  };
  for (unsigned seed = 0; seed < seeds / 2; ++seed) {
    Dice dice(seed);
    Kernel base = dice.kernel();
    // A search may end so soon that the calls on the way to it do matter.
    base.exits_early = false;
    const Kernel slower = dice.with_more(base);
    const Outcome in_place = outcome_of(base.listing(), slower.listing());
    const bool fails = in_place.failed;
    const bool is_on_threshold = std::ranges::any_of(in_place.findings, [](const Finding& finding) {
      return finding.estimate && std::abs(finding.estimate->low - Thresholds{}.slower) < 0.05;
    });
    const int depth = 1 + static_cast<int>(dice.below(3));
    const std::vector<std::function<std::string(const Kernel&)>> forms = {
        [](const Kernel& kernel) { return kernel.listing("Lib.Demo:Go(int)"); },
        [](const Kernel& kernel) { return kernel.listing("Lib.Moved:Run(int)"); },
        [&](const Kernel& kernel) { return behind_calls(kernel, depth); }};
    for (const auto& reshaped : forms) {
      INFO("seed ", seed, "\n", base.listing(), reshaped(slower));
      for (const Outcome& outcome : {outcome_of(as_recorded(base.listing()), as_recorded(reshaped(base))),
                                     outcome_of(as_recorded(reshaped(base)), as_recorded(base.listing()))})
        CHECK((loud(outcome).empty() && !has_improvement(outcome)));
      if (is_on_threshold) continue;
      CHECK(outcome_of(as_recorded(base.listing()), as_recorded(reshaped(slower))).failed == fails);
      CHECK(outcome_of(as_recorded(reshaped(base)), as_recorded(slower.listing())).failed == fails);
    }
    Kernel reordered = base;
    dice.shuffle(reordered.steps);
    const Outcome outcome = outcome_of(base.listing(), reordered.listing());
    CHECK_MESSAGE((loud(outcome).empty() && !has_improvement(outcome)), "seed ", seed);
  }
}

void check_printed_figures(const Estimate& estimate) {
  static const std::regex sentence(
      R"(Estimate: (?:([\d.]+)x the|about the same) time[a-z ]*(?:\((?:up|([\d.]+)x) to ([\d.]+)x\))?: ([\d.]+) -> ([\d.]+) )"
      R"(cycles per (\w+)(?:, ([\d.]+) of them)?.*?\.(?: With.*, that is (?:under )?([\d.]+)x(?: \((?:up|([\d.]+)x) to ([\d.]+)x\))?\.)?)");
  enum Group : uint8_t { ratio = 1, low, high, base, diff, unit, in_callee, overall, overall_low, overall_high };
  INFO(estimate.text);
  if (estimate.ratio <= 0.01) {
    CHECK_HAS(estimate.text, "Estimate: under 0.01x");
    return;
  }
  std::smatch match;
  REQUIRE(std::regex_match(estimate.text, match, sentence));
  const auto number = [&](Group group, double otherwise) {
    return match[group].matched ? std::stod(match[group]) : otherwise;
  };
  const double printed = number(ratio, 1);
  CHECK(estimate.sides.diff.cycles / estimate.sides.base.cycles == doctest::Approx(estimate.ratio));
  // A ratio has two digits.
  CHECK(number(diff, 0) / number(base, 0) == doctest::Approx(printed).epsilon(0.06).scale(0));
  CHECK(number(in_callee, 0) <= number(diff, 0));
  if (match[ratio].matched) CHECK(std::clamp(printed, number(low, printed), number(high, printed)) == printed);
  const double whole = number(overall, printed);
  CHECK(std::clamp(whole, number(overall_low, whole), number(overall_high, whole)) == whole);
  if (estimate.high > 1.1 * estimate.low) CHECK((match[high].matched || match[overall_high].matched));
  if (match[unit] != "call") CHECK_HAS(estimate.text, "on an input of ");
  CHECK(number(high, number(overall_high, estimate.high)) >= 0.999 * estimate.high);
}

TEST_CASE("the figures beside a ratio divide to that ratio") {
  std::vector<Outcome> outcomes = {outcome_of(fixture("pairs/base.asm"), fixture("pairs/diff.asm")),
                                   outcome_of(fixture("pairs/diff.asm"), fixture("pairs/base.asm"))};
  for (unsigned seed = 0; seed < seeds / 2; ++seed) {
    Dice dice(seed);
    const Kernel base = dice.kernel();
    outcomes.push_back(outcome_of(base.listing(), dice.edited(base).listing()));
  }
  int read = 0;
  for (const Outcome& outcome : outcomes) {
    for (const Finding& finding : outcome.findings) {
      if (!finding.estimate) continue;
      ++read;
      check_printed_figures(*finding.estimate);
    }
  }
  CHECK(read > 100);
}

}  // namespace
}  // namespace jitgate::test
