// BenchmarkDotNet's reports of several jobs and several values of a parameter.
#include "tests/support.h"

namespace jitgate::test {
namespace {

struct Case {
  Text job;
  Text work;
};

std::string heading_of(const Case& one) {
  return fmt::format(".NET 9.0.1 (9.0.124.1), X64 RyuJIT AVX2 (Job: {})", one.job);
}

std::string method_with(const std::string& work) {
  return fmt::format(
      " ; Lib.B.Sum()\n M00_L00:\n{}        dec       esi\n        jne       short M00_L00\n        ret\n ; Total "
      "bytes of code 9\n",
      work);
}

std::string plain_report(const std::vector<Case>& cases) {
  std::string report;
  for (const Case& one : cases)
    report += fmt::format("## {}\n```assembly\n{}```\n\n", heading_of(one),
                          method_with(fmt::format("        {}\n", one.work)));
  return replace_all(report, "\n ", "\n");
}

std::string diff_report(const std::vector<Case>& cases) {
  std::string report = "## Lib.B-20260101-120000\n";
  for (auto first = cases.begin(); first != cases.end(); ++first) {
    for (auto second = first + 1; second != cases.end(); ++second) {
      const std::string lines = method_with(fmt::format("-       {}\n+       {}\n", first->work, second->work));
      report += fmt::format("**Diff for Sum method between:**\n{}\n{}\n```diff\n{}\n```\n", heading_of(*first),
                            heading_of(*second), first->work == second->work ? "" : lines);
    }
  }
  return report;
}

constexpr Text fast = "add       eax,edi";
constexpr Text slow = "div       edi";

TEST_CASE("each value of a parameter is compared with itself in the other job, in either kind of report") {
  const Sandbox box;
  for (const auto& report_of : {plain_report, diff_report}) {
    const auto status = [&](const std::vector<Case>& cases, Text options = "") {
      box.write("B-asm.md", report_of(cases));
      return box.shell(fmt::format("jitgate diff B-asm.md {}", options)).status;
    };
    const std::vector<Case> by_value = {{"Old", fast}, {"New", fast}, {"Old", fast}, {"New", slow}};
    CHECK(status(by_value) == 1);
    CHECK(status(by_value, "--base-job 2") == 0);
    CHECK(status({{"Old", fast}, {"Old", fast}, {"New", slow}, {"New", fast}}) == 1);
    CHECK(status({{"Old", fast}, {"New", "sub       eax,edi"}, {"Old", slow}, {"New", slow}}) == 0);
    const std::vector<Case> three = {{"A", fast}, {"B", slow}, {"C", fast}, {"A", fast}, {"B", fast}, {"C", fast}};
    CHECK(status(three) == 2);
    CHECK(status(three, "--base-job 3 --diff-job 2") == 1);
  }
}

TEST_CASE("a diff report without code, or without all its sections, is refused") {
  const Sandbox box;
  box.write("empty.md", diff_report({{"Old", fast}, {"New", fast}}));
  CHECK_HAS(box.run({"diff", "empty.md"}).errors, "empty.md: all its diffs are empty");
  const std::string whole = diff_report({{"Old", fast}, {"New", slow}, {"Old", fast}, {"New", slow}});
  box.write("cut.md", whole.substr(0, whole.rfind("**Diff")));
  CHECK_HAS(box.run({"diff", "cut.md"}).errors, "cut.md: some of its sections are missing");
}

}  // namespace
}  // namespace jitgate::test
