// Costs flow up the call graph, and heat flows down it.
#include "tests/support.h"

namespace jitgate::test {
namespace {

std::string step(Text body, Text name = "Lib.Math:Step(long)") {
  return jit_method(fmt::format("{} | ret", body), name);
}
std::string calling_loop(Text callee = "Lib.Math:Step(long)", Text name = "Lib.Demo:Run(int)") {
  return x64_loop(fmt::format("call [{}]", callee), name);
}

constexpr Text divides = "mov rax, rdi | cqo | idiv rsi | cqo | idiv rsi | mov [rdi], rax";

TEST_CASE("moving a loop into a helper changes nothing") {
  const std::string extracted = jit_method("call [Lib.Demo:Core(int)] | ret") + x64_loop("nop", "Lib.Demo:Core(int)");
  CHECK(loud(outcome_of(x64_loop("nop"), extracted)).empty());
  CHECK(loud(outcome_of(extracted, x64_loop("nop"))).empty());
  CHECK(outcome_of(x64_loop("nop"), replace_all(extracted, "nop", "div r14d")).failed);
}

TEST_CASE("a call to a more expensive callee fails its caller") {
  std::string dear = "nop";
  for (int i = 0; i < 30; ++i) dear += " | imul rax, [rdi]";
  const std::string callees = step("inc eax") + step(dear, "Lib.Math:Mix(long)");
  CHECK(loud(outcome_of(calling_loop() + callees, calling_loop("Lib.Math:Mix(long)") + callees)) ==
        "error callee-cost");
}

TEST_CASE("a method is hot if a loop calls it, and is then the only one to fail") {
  CHECK(loud(outcome_of(step("inc eax"), step(divides))).empty());
  const Outcome outcome = outcome_of(calling_loop() + step("inc eax"), calling_loop() + step(divides));
  REQUIRE(loud(outcome) == "error division");
  CHECK(outcome.findings[0].method == "Lib.Math:Step(long)");
}

TEST_CASE("a callee that is renamed and gets more expensive does not fail its caller too") {
  const auto run = [](Text name, Text extra) {
    return jit_method(fmt::format("call [{}] | ret", name), "Lib.Api:Send()") + x64_loop(extra, name);
  };
  const Outcome outcome = outcome_of(run("Lib.Api:Sum(int)", "nop"), run("Lib.Api:Sum(int,bool)", "div r14d"));
  REQUIRE(loud(outcome) == "error division");
  CHECK(outcome.findings[0].method == "Lib.Api:Sum(int,bool)");
}

TEST_CASE("a loop over a constructor's input is hot, and one that only a static constructor reaches is not") {
  const auto reached_from = [](Text caller) {
    const auto run = [&](Text extra) {
      return as_recorded(jit_method("call [Lib.Demo:Run(int)] | ret", caller) + x64_loop(extra));
    };
    return loud(outcome_of(run("nop"), run("div r14d")));
  };
  CHECK(reached_from("Lib.Demo:.ctor():this") == "error division");
  CHECK(reached_from("Lib.Demo:.cctor()").empty());
}

TEST_CASE("heat reaches a method at any depth, and through an interface or a delegate") {
  std::string chain = x64_loop("call [Lib.Math:Level0(long)]");
  for (int level = 0; level < 20; ++level)
    chain += jit_method(fmt::format("tail.jmp [Lib.Math:Level{}(long)]", level + 1),
                        fmt::format("Lib.Math:Level{}(long)", level));
  const auto gains_divides = [](const std::string& callers, Text name) {
    const std::string many = fmt::format("{0} | {0} | {0} | {0} | {0} | {0}", divides);
    return loud(outcome_of(callers + step("inc eax", name), callers + step(many, name)));
  };
  CHECK(gains_divides(chain, "Lib.Math:Level20(long)") == "error division");
  CHECK(gains_divides(x64_loop("call [r11]Lib.IStep:Take(long):this"), "Lib.Fast:Take(long):this") == "error division");
  CHECK(gains_divides(x64_loop("call [r11]Lib.IStep:Take(long):this"), "Lib.Fast:Give(long):this").empty());
  CHECK(gains_divides(x64_loop("call [rax+0x18]System.Action`1[long]:Invoke(long):this"),
                      "Lib.Api+<>c:<Run>b__0_0(long):this") == "error division");
}

TEST_CASE("code that the JIT has inlined is the same code, and hides no new cost") {
  constexpr Text body = "lea eax, [rdi+1] | shl eax, 2 | call [Lib.Text:Count(int)] | call [Lib.Text:Copy(int)]";
  // The table's price for it is less than that of what it calls.
  constexpr Text known = "System.Decimal:Round(int)";
  const std::string callees =
      jit_method(fmt::format("{} | ret", body), known) +
      jit_method(fmt::format("{0} | {0} | {0} | {0} | {0} | ret", divides), "Lib.Text:Count(int)") +
      jit_method("call CORINFO_HELP_NEWSFAST | ret", "Lib.Text:Copy(int)");
  const std::string base = x64_loop(fmt::format("call [{}]", known)) + callees;
  CHECK(loud(outcome_of(base, x64_loop(body) + callees)).empty());
  CHECK(
      outcome_of(base, x64_loop(fmt::format("{} | call [System.Guid:NewGuid():System.Guid]", body)) + callees).failed);
}

TEST_CASE("a vector step that is no longer inlined fails as a call, and not as a narrowing") {
  constexpr Text body =
      "vmovups xmm0, [rbx] | vpcmpeqd xmm1, xmm0, xmm2 | vpaddd xmm0, xmm0, xmm1 | vpminsd xmm0, xmm0, xmm3";
  const std::string callee = jit_method(fmt::format("{} | vmovups [rbx], xmm0 | ret", body), "Lib.Demo:Step(ptr)");
  const auto sweep = [&](Text step) {
    return jit_method(fmt::format("IG02: | {} | add rbx, 16 | cmp rbx, r13 | jb IG02 | ret", step)) + callee;
  };
  CHECK(loud(outcome_of(sweep(fmt::format("{} | vmovups [rbx], xmm0", body)), sweep("call [Lib.Demo:Step(ptr)]"))) ==
        "error call");
}

TEST_CASE("a call that loses its condition fails, and is named") {
  constexpr Text power = "call [System.Math:Pow(double,double):double]";
  const Outcome outcome =
      outcome_of(x64_loop(fmt::format("cmp ecx, r14d | jl IG04 | {} | IG04:", power)), x64_loop(power));
  REQUIRE(outcome.failed);
  CHECK_HAS(outcome.findings[0].message, "`Math.Pow`");
}

TEST_CASE("a copy of a loop's condition in front of it is no new work") {
  constexpr Text test = "mov rdi, rbx | call [Lib.List:HasNext()] | test eax, eax";
  const auto walk = [&](Text before) {
    return jit_method(fmt::format("{} | IG02: | mov rbx, [rbx+8] | {} | jne IG02 | IG03: | ret", before, test));
  };
  CHECK(loud(outcome_of(walk("nop"), walk(fmt::format("{} | je IG03", test)))).empty());
}

TEST_CASE("the class library does not gate where both sides use one build of the runtime") {
  const auto on = [](Text build, Text extra) {
    std::string text = canonical(x64_loop(extra, "System.Runtime.CastHelpers:Find(int)"));
    text = replace_all(text, "; origin: jit\n", fmt::format("; origin: jit\n; runtime-build: {}\n", build));
    return replace_all(text, "; tier: FullOpts\n", "; tier: FullOpts\n; class-library: yes\n");
  };
  CHECK(loud(outcome_of(on("10.0.1", "nop"), on("10.0.1", "div r14d"))).empty());
  CHECK(loud(outcome_of(on("10.0.1", "nop"), on("10.0.2", "div r14d"))) == "error division");
  CHECK(outcome_of(on("10.0.1", "nop"), on("10.0.1", "div r14d"), "hot = ['CastHelpers.*']").failed);
}

TEST_CASE("the policy's `hot` holds for a loop-free method and for what it calls") {
  const std::string entry = jit_method("call [Lib.Math:Step(long)] | ret", "Lib.Api:Send()");
  const auto under = [&](Text policy) {
    return loud(outcome_of(entry + step("inc eax"), entry + step(divides), policy));
  };
  CHECK(under("").empty());
  CHECK(under("hot = ['Math.Step']") == "error division");
  CHECK(under("hot = ['Api.Send']") == "error division");
  std::string crowd;
  for (int index = 0; index < 30; ++index)
    crowd += jit_method("call [Lib.Math:Step(long)] | ret", fmt::format("Lib.Other:Use{}()", index));
  crowd += entry + jit_method("call [Lib.Api:Send()] | ret", "Lib.Api:Post()");
  CHECK(loud(outcome_of(crowd + step("inc eax"), crowd + step(divides), "hot = ['Api.Post']")) == "error division");
}

TEST_CASE("a requirement holds for a loop-free method and for what it calls") {
  const auto require = [](Text body, Text method) {
    const std::string run = jit_method("call [Lib.Math:Step(long)] | ret", "Lib.Api:Send()") + step(body);
    return loud(outcome_of(run, run, fmt::format("[[require]]\nmethods = '{}'\nforbid = ['allocation']", method)));
  };
  for (const Text method : {"Math.Step", "Api.Send"}) {
    CHECK(require("call CORINFO_HELP_NEWSFAST", method) == "error requirement");
    CHECK(require("inc eax", method).empty());
  }
}

TEST_CASE("a tuned loop-free method fails on its first allocation, and an ordinary one does not") {
  const auto gains_allocation = [](Text name) {
    return loud(outcome_of(step("inc eax", name), step("call CORINFO_HELP_NEWSFAST", name)));
  };
  CHECK(gains_allocation("Lib.Key:GetHashCode():int:this") == "error allocation");
  CHECK(gains_allocation("Lib.Port:TryParse(System.String,byref):bool") == "error allocation");
  CHECK(gains_allocation("Lib.Options:Load(System.String):this").empty());
}

}  // namespace
}  // namespace jitgate::test
