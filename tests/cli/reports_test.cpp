#include <algorithm>

#include "tests/support.h"

namespace jitgate::test {
namespace {

constexpr Text hostile =
    "Evil:<script>alert(1)</script>|`x`@octocat ##[error]a ##vso[b] \x1b[31m\x1b]0;t\a\xFF```(int)";

// Many regressions, each with a cause of its own, and the first in a method with a hostile name.
void write_pair(const Sandbox& box, int methods) {
  std::string base;
  std::string diff;
  for (int index = 0; index < methods; ++index) {
    const std::string name = index == 0 ? std::string(hostile) : "A:M" + std::to_string(index) + "()";
    base += jit_method("IG02: | dec edi | jne IG02 | ret", name);
    diff += jit_method("IG02: | call [B:@callee" + std::to_string(index) + "()] | dec edi | jne IG02 | ret", name);
  }
  box.write("base.dasm", base);
  box.write("diff.dasm", diff);
}

TEST_CASE("Markdown renders as a table and folded diffs, with names as text") {
  const Sandbox box;
  write_pair(box, 2);
  const Finished html =
      box.shell("jitgate diff base.dasm diff.dasm --md r.md >/dev/null; cmark-gfm --unsafe -e table -e autolink r.md");
  REQUIRE(html.status == 0);
  CHECK(box.read("r.md").starts_with("<!-- jitgate report -->\n"));
  CHECK_HAS(html.output, "<td><code>Evil:&lt;script&gt;alert(1)&lt;/script&gt;|`x`@octocat");
  CHECK_HAS(html.output, "<code class=\"language-diff\">");
  CHECK_HAS(html.output, "(<code>B.@callee1</code>)");
  CHECK_FALSE(contains(html.output, "<script>"));
}

TEST_CASE("Markdown keeps to its budget by dropping whole entries") {
  const Sandbox box;
  write_pair(box, 20);
  const auto render = [&](size_t budget) {
    std::string html = box.shell("jitgate diff base.dasm diff.dasm --md r.md --md-bytes " + std::to_string(budget) +
                                 " >/dev/null; cmark-gfm --unsafe -e table r.md")
                           .output;
    CHECK(box.read("r.md").size() <= budget);
    CHECK((html.size() - replace_all(html, "<details>", "").size()) / 9 ==
          (html.size() - replace_all(html, "</details>", "").size()) / 10);
    return html;
  };
  CHECK_FALSE(contains(render(60'000), "Left out"));
  const size_t whole = box.read("r.md").size();
  CHECK_FALSE(contains(render(whole), "Left out"));
  CHECK_HAS(render(whole - 1), "Left out for space: 1 less important finding");
  CHECK_HAS(render(1000), "Left out for space");
}

TEST_CASE("CI logs get annotations within the limits, and no command from a listing") {
  const Sandbox box;
  write_pair(box, 15);
  const std::string github =
      box.run({"diff", "base.dasm", "diff.dasm"}, {{"GITHUB_ACTIONS", "true"}, {"GITHUB_STEP_SUMMARY", "summary.md"}})
          .output;
  CHECK((github.size() - replace_all(github, "\n::error ", "").size()) / 9 == 10);
  CHECK_FALSE(contains_any(github, {"##[", "##vso[", "\x1b", "\a", "\xFF"}));
  CHECK_HAS(box.read("summary.md"), "jitgate failed");
  const std::string azure =
      box.run({"diff", "base.dasm", "diff.dasm"}, {{"TF_BUILD", "True"}, {"AGENT_TEMPDIRECTORY", "."}}).output;
  CHECK_HAS(azure, "\n##vso[task.logissue type=error;code=call]");
  CHECK_HAS(azure, "\n##vso[task.uploadsummary]/");
  CHECK_HAS(box.run({"diff", fixture_path("pairs/base.asm"), fixture_path("pairs/diff.asm"), "--ci", "github"}).output,
            "::error file=fixtures/source/Pairs.cs,line=");
}

TEST_CASE("JSON meets the published schema, and JUnit is well-formed") {
  const Sandbox box;
  write_pair(box, 3);
  const std::string validate =
      " --json r.json --junit r.xml >/dev/null; xmllint --noout r.xml && /usr/bin/python3 -m jsonschema -i "
      "r.json " JITGATE_ROOT "/docs/report.schema.json";
  for (const char* inputs :
       {"base.dasm diff.dasm", "$FIXTURES/perf/digest/{base,diff}.asm", "$FIXTURES/pairs/{base,diff}.asm"}) {
    const Finished checked = box.shell("jitgate diff " + std::string(inputs) + validate);
    CHECK_MESSAGE(checked.status == 0, checked.errors);
    CHECK_HAS(box.read("r.xml"), "<failure type=");
  }
}

TEST_CASE("merge makes one verdict, and a missing leg is exit 2") {
  const Sandbox box;
  box.shell(
      "cd $FIXTURES/perf/count; jitgate diff base.asm diff.asm --json $OLDPWD/x64.json; jitgate diff base.asm "
      "again.asm --json $OLDPWD/other.json");
  const Finished merged = box.run({"merge", "--expect", "2", "x64.json", "other.json", "--md", "comment.md"});
  CHECK(merged.status == 1);
  CHECK_HAS(merged.output, "other: passed");
  CHECK_HAS(box.read("comment.md"), "vpcmpeqb xmm");
  CHECK(box.run({"merge", "--expect", "1", "other.json"}).status == 0);
  CHECK(box.run({"merge", "--expect", "2", "other.json"}).status == 2);
  CHECK(box.run({"merge", "--expect", "2", "other.json", "./other.json"}).status == 2);
  CHECK(box.run({"merge", "--expect", "1", box.write("cut.json", "{")}).status == 2);
}

}  // namespace
}  // namespace jitgate::test
