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

TEST_CASE("a call to a dearer callee fails its caller") {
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

TEST_CASE("a callee that is renamed and gets dearer does not fail its caller too") {
  const auto run = [](Text name, Text extra) {
    return jit_method(fmt::format("call [{}] | ret", name), "Lib.Api:Send()") + x64_loop(extra, name);
  };
  const Outcome outcome = outcome_of(run("Lib.Api:Sum(int)", "nop"), run("Lib.Api:Sum(int,bool)", "div r14d"));
  REQUIRE(loud(outcome) == "error division");
  CHECK(outcome.findings[0].method == "Lib.Api:Sum(int,bool)");
}

TEST_CASE("a loop that only a constructor reaches is cold") {
  const std::string constructor = jit_method("call [Lib.Demo:Run(int)] | ret", "Lib.Demo:.ctor():this");
  CHECK(loud(outcome_of(constructor + x64_loop("nop"), constructor + x64_loop("div r14d"))).empty());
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

TEST_CASE("in a very large comparison calls only confirm findings, and the report says so") {
  std::string base = x64_loop("nop");
  std::string diff = x64_loop("div r14d");
  for (int index = 0; index < 5001; ++index) {
    const std::string name = fmt::format("Lib.Many:M{}()", index);
    base += jit_method("ret", name);
    diff += replace_all(jit_method("inc eax | ret", name), "code 100", "code 102");
  }
  const Outcome outcome = outcome_of(base, diff);
  CHECK(loud(outcome) == "error division");
  CHECK_HAS(outcome.notices.at(0), "calls were only followed to confirm");
}

}  // namespace
}  // namespace jitgate::test
