// What the reports make of many findings, and of two sides in one column.
#include <algorithm>

#include "engine/model/wording.h"
#include "engine/report/earlier_reports.h"
#include "engine/report/escape.h"
#include "engine/report/overview.h"
#include "engine/report/reports.h"
#include "normalize/model/names.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string many(Text extra, Text space = "Lib") {
  std::string listing;
  for (int number = 0; number < 12; ++number)
    listing += x64_loop(extra, fmt::format("{}.Demo:M{}(int)", space, number));
  return listing;
}

TEST_CASE("an entry joins methods that gained one callee, and not those that each spill") {
  const auto entries = [](Text extra) {
    return group_findings(outcome_of(many("nop"), many(extra)), Severity::warning).size();
  };
  CHECK(entries("call [Lib.Log:Write(int)]") == 1);
  CHECK(entries("add [rsp+8], ebx") == 12);
  CHECK(entries("call CORINFO_HELP_NEWSFAST") == 12);
}

TEST_CASE("the overview counts methods by rule, direction and namespace") {
  const Outcome outcome =
      outcome_of(many("nop") + many("div r14d", "Lib.Text"), many("div r14d") + many("nop", "Lib.Text"));
  const Overview overview = overview_of_methods(outcome);
  REQUIRE(overview.namespaces.size() == 2);
  CHECK(overview.rules.at(0).rule == "division");
  CHECK(overview.rules[0].counts.errors == 12);
  CHECK(overview.rules[0].counts.better == 12);
  CHECK(overview.namespaces[1].total.name == "Lib.Text");
  CHECK(overview.namespaces[1].total.changed == 12);
  CHECK(overview.namespaces[1].counts.worse == 0);
  CHECK(overview_tables(outcome, 5).size() == 2);
  CHECK(overview_tables(outcome_of(many("nop"), many("div r14d")), 5).empty());
}

std::string markdown_of(const Outcome& outcome) {
  std::string text;
  write_markdown(outcome, {}, [&](Text part) { text += part; });
  return text;
}

TEST_CASE("one removed call in a generic is one improvement, and a pass takes a few lines") {
  const auto instantiations = [](Text extra) {
    std::string listing = x64_loop(extra.empty() ? "nop" : "inc r15d", "Lib.Other:Run(int)");
    for (int number = 0; number < 50; ++number)
      listing += x64_loop(extra.empty() ? "nop" : extra, fmt::format("Lib.Demo`1[Lib.S{}]:Run(int)", number));
    return listing;
  };
  const Outcome outcome = outcome_of(instantiations("call [Lib.Log:Write(int)]"), instantiations(""));
  REQUIRE(outcome.findings.size() >= 50);
  CHECK(headline(outcome) == "1 improvement");
  for (const std::string& text : {terminal_of(outcome), markdown_of(outcome)}) {
    INFO(text);
    CHECK(std::ranges::count(text, '\n') <= 10);
    CHECK(text.find("x the time") < text.find("Changed: "));
    CHECK_HAS(text, "`Other.Run`");
    CHECK_HAS(text, "`Demo.Run`");
  }
  CHECK_HAS(terminal_of(outcome, {.all = true, .count = 100}), "The same in 49 more methods");
  CHECK(overview_tables(outcome, 5).at(0).at(1) == std::vector<std::string>{"call", "", "", "", "1", ""});
}

TEST_CASE("one paste accepts every error that is shown, in all its instantiations") {
  const auto run = [](Text extra) {
    std::string listing;
    for (int number = 0; number < 24; ++number)
      listing += x64_loop(extra, fmt::format("Lib.Demo`1[Lib.S{}]:Run{}(int)", number, number % 4));
    return listing;
  };
  const std::string text = terminal_of(outcome_of(run("nop"), run("div r14d")));
  const std::string pasted = replace_all(after(text, "jitgate.toml:"), "reason = \"\"", "reason = \"needed\"");
  CHECK(headline(outcome_of(run("nop"), run("div r14d"), pasted)) == "4 accepted findings");
}

TEST_CASE("a note does not repeat the estimate or the reason of a warning") {
  Outcome outcome = outcome_of(x64_loop("nop"), x64_loop("div r14d | call [Lib.Log:Write(int)]"));
  REQUIRE(std::ranges::count_if(outcome.findings, [](const Finding& found) { return found.estimate != nullptr; }) > 1);
  for (const std::string& text : {terminal_of(outcome, {.all = true}), markdown_of(outcome)})
    CHECK(text.find("Estimate") == text.rfind("Estimate"));

  outcome.skipped = {{"Lib.Torn:Run()", "diff", "it is torn"}};
  CHECK_HAS(terminal_of(outcome), "Skipped:\n  Torn.Run(): it is torn");
  outcome.findings.push_back({.rule = "coverage", .severity = Severity::warning, .method = "Lib.Torn:Run()"});
  CHECK_FALSE(contains(terminal_of(outcome), "Skipped"));
}

TEST_CASE("every report quotes the statement, and spells names as C# does") {
  Outcome outcome = outcome_of(x64_loop("nop", "Lib.K:Sum(System.ReadOnlySpan`1[byte]):int"),
                               x64_loop("call CORINFO_HELP_NEWARR_1_VC", "Lib.K:Sum(System.ReadOnlySpan`1[byte]):int"));
  std::tie(outcome.findings.at(0).source, outcome.findings[0].statement) = std::pair("K.cs:7", "copy = Clone();");
  std::string annotation;
  write_annotations(outcome, CiSystem::github, [&](Text part) { annotation += part; });
  for (const std::string& text : {terminal_of(outcome), markdown_of(outcome), annotation}) {
    CHECK_HAS(text, "K.Sum(ReadOnlySpan<byte>)");
    CHECK_HAS(text, "now allocates an array in every iteration");
    CHECK_HAS(text, "copy = Clone();");
    CHECK_FALSE(contains(text, "Lib.K:"));
  }
}

TEST_CASE("Markdown keeps punctuation out of its code spans") {
  CHECK(markdown_text("A call (`List.Add`), at K.cs:7.") == "A call (`List.Add`), at `K.cs:7`.");
  CHECK(markdown_text("In `K.Sum (lambda)`: see K.Sum(int), (or K.Add()).") ==
        "In `K.Sum (lambda)`: see `K.Sum(int)`, (or `K.Add()`).");
  CHECK(markdown_text("Of List`1 and Span`1, on .NET 10 (+3.5%).") ==
        "Of `` List`1 `` and `` Span`1 ``, on .NET 10 (+3.5%).");
  CHECK(markdown_text("`a`@b `[x](y)") == "`` `a`@b `` `` `[x](y) ``");
}

TEST_CASE("a report of jitgate 0.1 is known as a merge by its labels, and its artifacts by their ID") {
  const auto is_merge = [](Text label) {
    const std::string head = R"({"schema":1,"verdict":"pass","fail_on":"error","base":"base","diff":"LABEL","summary")";
    return read_json_head(replace_all(head, "LABEL", label)).value().is_merged;
  };
  CHECK(is_merge("diff on 2 legs"));
  CHECK_FALSE(is_merge("diff"));
  CHECK(is_id_of_earlier_artifact("0a1b2c3d"));
  CHECK_FALSE(is_id_of_earlier_artifact("my-notes"));
}

TEST_CASE("a namespace is found in each format's names") {
  for (const Text name : {"Lib.Text.Scan`1[System.Int32]:Run(System.String)", "Lib.Text.Scan+<>c:<Run>b__0()",
                          "int32 [app] Lib.Text.Scan::Run(class System.String)", "Lib.Text.Scan.Run(System.String)"})
    CHECK(namespace_of(name) == "Lib.Text");
  CHECK(namespace_of("Program:Main(System.String[])").empty());
}

TEST_CASE("the largest gain comes first") {
  const auto run = [](Text small, Text large) {
    return x64_loop(small, "Lib.A:Small(int)") + x64_loop(large, "Lib.B:Large(int)");
  };
  const Outcome outcome = outcome_of(run("imul ebx, ebx", "lock inc dword ptr [rdi]"), run("nop", "nop"));
  const std::vector<const Finding*> best = best_improvements(outcome, 5);
  REQUIRE(best.size() == 2);
  CHECK(best[0]->method == "Lib.B:Large(int)");
}

TEST_CASE("Markdown has its findings before what was skipped") {
  Outcome outcome = outcome_of(many("nop"), many("div r14d"));
  outcome.skipped.assign(40, {"Lib.Torn:Run()", "diff", "it is torn"});
  const std::string text = markdown_of(outcome);
  REQUIRE(contains(text, "Torn.Run"));
  CHECK(text.rfind("division") < text.find("Torn.Run"));
}

TEST_CASE("one column has one set of labels, and no change for another runtime's spelling") {
  const Sandbox box;
  box.write("base.dasm", replace_all(jit_method("IG07: | call [A:Put(ushort)] | dec ebx | jne IG07 | ret"),
                                     "generic X64 on Unix", "X64 with AVX - Unix"));
  box.write("diff.dasm", jit_method("IG03: | call [A:Put(char)] | add ebx, 2 | js IG03 | ret"));
  const std::string output = box.run({"diff", "base.dasm", "diff.dasm", "-u"}).output;
  CHECK_HAS(output, "\n IG03: call     A:Put(char)\n");
  CHECK_HAS(output, "jne      IG03\n");
  CHECK_FALSE(contains(output, "IG07"));
}

TEST_CASE("a figure has two digits, and a tie is rounded up on every system") {
  const std::pair<double, Text> figures[] = {{0.0625, "0.063"}, {0.125, "0.13"}, {0.875, "0.88"}, {1, "1"},
                                             {4.25, "4.3"},     {99.5, "100"},   {1250, "1300"}};
  for (const auto& [value, text] : figures) CHECK(rough_number(value) == text);
}

}  // namespace
}  // namespace jitgate::test
