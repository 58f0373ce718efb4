// Failing pairs of every format, damaged as files really are. None may pass without a word.
#include <algorithm>
#include <random>

#include "engine/gate/verdict.h"
#include "normalize/support/error.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

struct FailingPair {
  std::string format;
  Both<std::string> texts;
};

// The same listing with a division put before a line of its loop.
FailingPair with_division(const std::string& format, const std::string& base, Text line, Text division) {
  REQUIRE_MESSAGE(contains(base, line), format);
  return {format, {base, replace_all(base, line, fmt::format("{}{}", division, line))}};
}

std::vector<FailingPair> failing_pairs() {
  const auto recorded = [](Text format, Text pattern) {
    return FailingPair{std::string(format),
                       for_both([&](Side side) { return fixture(fmt::format(fmt::runtime(pattern), name_of(side))); })};
  };
  const std::string others = jit_method("lea eax, [rdi+1] | ret", "Lib.Demo:Next(int):int");
  const std::string kernel = x64_loop("imul r12d, ecx", "Lib.Demo:Other(int)");
  const FailingPair jit = with_division("jit", others + kernel + replace_all(x64_loop("nop"), "r13d", "r15d"),
                                        "       dec r15d", "       div r14d\n");
  const std::string jobs = fixture("composed/two-jobs-asm.md");
  const size_t second_job = jobs.rfind("## ");
  const Text heading = before(jobs, "\n");
  const std::string snippet = "xor eax, eax\nagain:\nadd eax, [rdi]\nadd rdi, 4\ndec esi\njne again\nret\n";
  const std::string dump =
      "0000000000000010 <Lib_K__Sum>:\n  10:\tadd    eax,DWORD PTR [rdi]\n  14:\tadd    rdi,0x4\n  18:\tdec    esi\n"
      "  1a:\tjne    10 <Lib_K__Sum>\n  1c:\tret\n";
  return {recorded("perf", "perf/count/{}.asm"),
          recorded("perf, two symbols", "perf/digest/{}.asm"),
          recorded("jit, tiered", "jit/digest/{}.dasm"),
          recorded("recorded, arm64", "cross/arm64/{}.asm"),
          jit,
          {"canonical", for_both([&](Side side) { return canonical(jit.texts[side]); })},
          with_division("perf --stdio", fixture("perf/count/base.stdio.asm"),
                        "    0.22 :   b9:", "    0.00 :   b7:     div    r14d\n"),
          {"BenchmarkDotNet",
           {jobs.substr(0, second_job), fmt::format("{}\n{}", heading, after(Text(jobs).substr(second_job), "\n"))}},
          with_division("SharpLab", fixture("composed/sharplab.asm"), "    L0004:", "    L0003: div r8d\n"),
          {"samply",
           {fixture("composed/samply.annotated-asm.txt"),
            replace_all(fixture("composed/samply.annotated-asm.txt"), "uqadd v17.16b, v17.16b, v16.16b",
                        "udiv x1, x1, x3")}},
          with_division("Compiler Explorer", fixture("composed/explorer.asm"), "       dec ", "       div      ecx\n"),
          with_division("objdump", dump, "  14:", "  12:\tdiv    ecx\n"),
          with_division("snippet", snippet, "dec esi", "div ecx\n")};
}

// A refusal, a failure and a warning all get someone's attention.
bool passes_silently(const Both<std::string>& texts) {
  try {
    return loud(outcome_of(texts.base, texts.diff)).empty();
  } catch (const Error&) {
    return false;
  }
}

// Every byte of a short text. Of a long one, a seeded choice of bytes and of line ends.
std::vector<size_t> places_in(Text text, std::mt19937& random) {
  constexpr size_t most = 1500;
  constexpr size_t drawn = 150;
  std::vector<size_t> places;
  for (size_t i = 0; i < (text.size() <= most ? text.size() : drawn); ++i) {
    const size_t at = text.size() <= most ? i : random() % text.size();
    places.push_back(at);
    if (text.size() > most) places.push_back(line_start(text, at));
  }
  return places;
}

TEST_CASE("a failing pair that is cut at any byte never passes silently") {
  std::mt19937 random(11);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cuts in every run
  for (const auto& [format, texts] : failing_pairs()) {
    REQUIRE_MESSAGE(outcome_of(texts.base, texts.diff).failed, format);
    for (const Side side : both_sides) {
      for (const size_t at : places_in(texts[side], random)) {
        Both<std::string> cut = texts;
        cut[side].resize(at);
        if (passes_silently(cut)) FAIL_CHECK(format, ": the ", std::string(name_of(side)), " cut at byte ", at);
      }
    }
  }
}

TEST_CASE("a file that holds both runs is refused, and is the one that is blamed") {
  for (const FailingPair& pair : failing_pairs()) {
    CAPTURE(pair.format);
    const Both<std::string>& texts = pair.texts;
    for (const Side side : both_sides) {
      Both<std::string> appended = texts;
      appended[side] = texts[other(side)] + "\n" + texts[side];
      if (pair.format == "snippet") {
        CHECK(loud(outcome_of(appended.base, appended.diff)) == "warning coverage");
      } else {
        CHECK_HAS(error_of([&] { outcome_of(appended.base, appended.diff); }),
                  fmt::format("{}: seems to hold two runs", name_of(side)));
      }
    }
  }
}

TEST_CASE("console output at any byte of a method is ignored or is damage, and never a finding") {
  const std::string other = x64_loop("imul r12d, ecx", "Lib.Demo:Other(int)");
  for (const std::string& method :
       {x64_loop("vpaddd ymm0, ymm0, ymmword ptr [rdi+0x20] | call [Lib.Demo:Step(int):int]"),
        arm64_loop("mul w1, w1, w22")}) {
    const std::string rest = contains(method, "ARM64") ? replace_all(arm64_loop("nop"), "Run", "Other") : other;
    for (size_t at = method.find("G_M000_IG01"); at < method.find("; Total"); ++at) {
      const std::string torn = method.substr(0, at) + "Processed 10 items\n" + method.substr(at);
      const Outcome outcome = outcome_of(method + rest, torn + rest);
      if (outcome.summary.changed > 0) FAIL_CHECK("taken for code: ", torn.substr(line_start(torn, at), 80));
    }
  }
}

}  // namespace
}  // namespace jitgate::test
