#include <algorithm>

#include "engine/align/rows.h"
#include "engine/align/sequence.h"
#include "engine/model/wording.h"
#include "normalize/model/fingerprint.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

// A generated method, which can be printed with other addresses, registers and block order.
class Generated {
 public:
  Generated(uint64_t seed, int blocks) : random_(seed) {
    for (int index = 0; index < blocks; ++index) {
      Piece& piece = pieces_.emplace_back();
      for (int count = 1 + below(6); count > 0; --count)
        piece.lines.push_back({below(8), below(8), below(8), below(24)});
      piece.target = below(3) == 0 ? -1 : std::clamp(index + below(9) - 3, 1, blocks - 1);
    }
  }

  int below(int limit) { return static_cast<int>((random_ = mix_hash(random_, 1)) % static_cast<uint64_t>(limit)); }
  void change_constant() { pieces_[below(static_cast<int>(pieces_.size()))].lines[0] = {0, below(2), 0, below(2)}; }

  std::string print(bool permute, bool reorder) {
    std::vector<Text> registers = {"rax", "rcx", "rdx", "rbx", "rsi", "rdi", "r8", "r9"};
    std::vector<int> order(pieces_.size());
    for (size_t i = 0; i < order.size(); ++i) order[i] = static_cast<int>(i);
    for (int i = 1; permute && i < 8; ++i) std::swap(registers[i], registers[below(i + 1)]);
    for (int i = 2; reorder && i < std::ssize(order); ++i) std::swap(order[i], order[1 + below(i)]);
    std::string text;
    for (size_t at = 0; at < order.size(); ++at) {
      const int index = order[at];
      const Piece& piece = pieces_[index];
      text += fmt::format("IG{}: | ", 100 + index);
      for (const auto& [kind, a, b, number] : piece.lines) {
        constexpr std::array<Text, 8> shapes = {"add {0}, {2}",
                                                "mov {0}, [{1}+{2}]",
                                                "xor {0}, {1}",
                                                "imul {0}, {1}, {2}",
                                                "shl {0}, {2}",
                                                "mov [{0}+{2}], {1}",
                                                "mov {0}, {3:#x} | mov {1}, [{0}]",
                                                "cmp {0}, {2}"};
        text += fmt::format(fmt::runtime(shapes[kind]), registers[a], registers[b], number,
                            0x7F0000000000 + int64_t{8} * below(1 << 30)) +
                " | ";
      }
      const int following = at + 1 < order.size() ? order[at + 1] : -1;
      const bool is_last = index + 1 == std::ssize(pieces_);
      const bool inverts = piece.target >= 0 && piece.target == following && !is_last && reorder;
      if (piece.target >= 0)
        text += fmt::format("{} IG{} | ", inverts ? "jge" : "jl", 100 + (inverts ? index + 1 : piece.target));
      if (is_last || (following != index + 1 && !inverts))
        text += is_last ? "ret | " : fmt::format("jmp IG{} | ", 101 + index);
    }
    // A table names every block, so that none merges with the one before.
    std::string table;
    for (size_t index = 0; index < order.size(); ++index) table += fmt::format("dd 0h ; case IG{} | ", 100 + index);
    return replace_all(jit_method(text + "RWD00 " + table.substr(0, table.size() - 3)), "       RWD00", "RWD00");
  }

 private:
  struct Piece {
    std::vector<std::array<int, 4>> lines;
    int target = -1;
  };

  uint64_t random_;
  std::vector<Piece> pieces_;
};

Text label_of(const Analysis& analysis, int block) {
  const int label = analysis.code[analysis.graph.blocks[block].begin].label;
  return label < 0 ? Text{} : analysis.code.labels[label];
}

TEST_CASE("property: new addresses, other registers and another block order give no warning") {
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    CAPTURE(seed);
    Generated method(seed, 5 + static_cast<int>(seed % 40));
    const std::string base = method.print(false, false);
    CHECK(outcome_of(base, method.print(false, false)).summary.changed == 0);
    CHECK(loud(outcome_of(base, method.print(true, false))) == "");
    CHECK(loud(outcome_of(base, method.print(true, true))) == "");
  }
}

TEST_CASE("property: fingerprints are equal exactly when canonical text is") {
  int equal = 0;
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    Generated method(seed, 2);
    method.change_constant();
    const std::string base = method.print(false, false);
    if (seed % 3 != 0) method.change_constant();
    const std::string diff = method.print(seed % 7 == 0, false);
    const bool same_text = canonical(base) == canonical(diff);
    CHECK(same_text == (fingerprint(analysed(base).code) == fingerprint(analysed(diff).code)));
    CHECK(same_text == (outcome_of(base, diff).summary.changed == 0));
    equal += same_text ? 1 : 0;
  }
  CHECK((equal > 50 && equal < 250));
}

TEST_CASE("property: 99% of blocks meet their true partner, also in 5,000 instructions") {
  for (const auto& [blocks, seeds] : {std::pair(30, 40), std::pair(1200, 3)}) {
    int right = 0;
    for (int seed = 1; seed <= seeds; ++seed) {
      Generated method(seed, blocks);
      const Analysis base = analysed(method.print(false, false));
      for (int edits = blocks / 30; edits > 0; --edits) method.change_constant();
      const Analysis diff = analysed(method.print(true, true));
      CHECK((blocks < 1000 || base.code.size() > 5000));
      const Pairing pairing = pair_blocks(base, diff);
      for (int block = 0; block < base.graph.size(); ++block) {
        const int partner = pairing.of_base[block];
        right +=
            partner >= 0 && !label_of(base, block).empty() && label_of(base, block) == label_of(diff, partner) ? 1 : 0;
      }
    }
    CHECK(right >= 0.99 * blocks * seeds);
  }
}

std::string changes(Text base, Text diff) {
  std::string letters;
  for (const Row& row : align(analysed(jit_method(base)), analysed(jit_method(diff))).rows)
    letters += "=riE-+"[static_cast<int>(row.change)];
  return letters;
}

TEST_CASE("a renaming and an inverted branch are named, and swapped operands are an edit") {
  CHECK(changes("mov eax, [rdi] | add eax, 1 | mov [rsi], eax | ret",
                "mov ecx, [rdi] | add ecx, 1 | mov [rsi], ecx | ret") == "rrr=");
  CHECK(changes("cmp edi, esi | ret", "cmp esi, edi | ret") == "E=");
  CHECK(changes("cmp edi, 1 | jl IG02 | inc eax | ret | IG02: | neg eax | ret",
                "cmp edi, 1 | jge IG02 | neg eax | ret | IG02: | inc eax | ret") == "=i====");
}

TEST_CASE("long sequences match through anchors, or say that they are coarse") {
  std::vector<uint64_t> base(6000);
  for (size_t i = 0; i < base.size(); ++i) base[i] = i;
  std::vector<uint64_t> diff = base;
  for (size_t i = 0; i < diff.size(); i += 2) diff[i] += 100'000;
  bool coarse = false;
  CHECK(common_subsequence(base, diff, coarse).size() == 3000);
  CHECK_FALSE(coarse);
  CHECK(common_subsequence(std::vector<uint64_t>(3000, 1), std::vector<uint64_t>(3000, 2), coarse).empty());
  CHECK(coarse);
}

TEST_CASE("the instantiations of a renamed generic each meet their own") {
  const auto kernel = [](Text name, Text reg) {
    return jit_method(replace_all("IG02: | vmovups R0, [rdi] | vpaddb R0, R0, R0 | vpaddb R0, R0, R0 | vmovups [rdi], "
                                  "R0 | add rdi, " +
                                      std::string(reg == "ymm" ? "32" : "16") + " | cmp rdi, rsi | jb IG02 | ret",
                                  "R", reg),
                      name);
  };
  CHECK(loud(outcome_of(kernel("A:Old[byte]()", "ymm") + kernel("A:Old[sbyte]()", "ymm"),
                        kernel("A:New[sbyte]()", "ymm") + kernel("A:New[byte]()", "xmm"))) == "error vector-width");
}

TEST_CASE("a method that gains a parameter is the same method") {
  const Outcome outcome = outcome_of(x64_loop("nop", "A:Sum(int)"), x64_loop("div r14d", "A:Sum(int,bool)"));
  CHECK(outcome.summary.paired == 1);
  CHECK(loud(outcome) == "error division");
}

TEST_CASE("two unrelated methods are not a rename, nor a short one and a long OSR body") {
  const std::string kept = jit_method("ret", "A:Kept()");
  const std::string old = kept + x64_loop("imul ecx, ecx", "A:Squares(int)");
  CHECK(outcome_of(old, kept + x64_loop("imul ecx, ecx", "A:SumOfSquares(int)")).summary.paired == 2);
  CHECK(outcome_of(old,
                   kept + x64_loop("shr ecx, 3 | xor ecx, r14d | popcnt ecx, ecx | call [B:Note(int)]", "B:Bits(long)"))
            .summary.paired == 1);
  std::string more = "imul ecx, ecx";
  for (int i = 0; i < 20; ++i) more += " | add r14d, ecx | mov ecx, [rbx]";
  CHECK(outcome_of(old, kept + replace_all(x64_loop(more, "B:Main()"), "FullOpts", "Tier1-OSR")).summary.paired == 1);
}

TEST_CASE("another JIT's heading is no change, and hides none") {
  const std::string base = x64_loop("inc eax");
  const auto reworded = [](const std::string& text) { return replace_all(text, "generic X64 on Unix", "X64 - Unix"); };
  CHECK(outcome_of(base, reworded(base)).summary.changed == 0);
  CHECK(outcome_of(base, reworded(x64_loop("dec eax"))).summary.changed == 1);
}

TEST_CASE("a new lambda does not take the place of an old one") {
  const Text wide = "IG02: | vpaddd ymm0, ymm0, [rdi] | add rdi, 32 | jne IG02 | ret";
  const Outcome outcome = outcome_of(jit_method(wide, "A+<>c:<M>b__0_0()"),
                                     jit_method("ret", "A+<>c:<M>b__0_0()") + jit_method(wide, "A+<>c:<M>b__0_1()"));
  CHECK(outcome.summary.changed == 0);
  CHECK(outcome.summary.added == 1);
}

TEST_CASE("methods pair across spellings, ordinals and repeats") {
  const auto summary = [](const std::string& base, const std::string& diff) {
    const Summary counts = outcome_of(base, diff).summary;
    return fmt::format("{} paired, {} changed", counts.paired, counts.changed);
  };
  CHECK(summary(jit_method("call [A:C(ubyte)] | call CORINFO_HELP_NEWARR_1_OBJ | ret", "A:B(ushort)"),
                jit_method("call [A:C(bool)] | call CORINFO_HELP_NEWARR_1_PTR | ret", "A:B(char)")) ==
        "1 paired, 0 changed");
  CHECK(summary(jit_method("ret", "A+<>c:<M>b__1_0()"), jit_method("ret", "A+<>c:<M>b__2_0()")) ==
        "1 paired, 0 changed");
  CHECK(summary(jit_method("inc eax | ret") + jit_method("neg eax | ret"),
                jit_method("neg eax | ret") + jit_method("inc eax | ret")) == "2 paired, 0 changed");
  CHECK_HAS(error_of([&] { summary(jit_method("inc eax | ret", "A:B()"), jit_method("neg eax | ret", "C:D()")); }),
            "no optimised method in common");
}

}  // namespace
}  // namespace jitgate::test
