// What jitgate says an instruction reads and writes, beside what Zydis (x64) and Capstone (arm64) say.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "normalize/isa/isa.h"
#include "normalize/isa/syntax.h"
#include "tests/normalize/oracle.h"

namespace jitgate::test {
namespace {

// What is left out of the comparison for a family of mnemonics. All the rest of their effects must still agree.
struct Exemption {
  Text mnemonics;
  Slots reads;
  Slots writes;
  bool reading_of_result = false;
  bool memory = false;
  bool size = false;
  bool only_with_equal_sources = false;
};

constexpr Slots rsp = Slots::of(4);
constexpr Slots rbp = Slots::of(5);
constexpr Slots x30 = Slots::of(30);

constexpr auto x64_exemptions = std::to_array<Exemption>({
    // Idioms for all zeroes and all ones wait for nothing.
    {.mnemonics = "xor sub xorp* vxorp* pxor vpxor* pcmpeq* vpcmpeq*",
     .reads = general_registers | vector_registers,
     .only_with_equal_sources = true},
    // A call and its return cancel out, and nothing follows the end of a frame.
    {.mnemonics = "call ret leave", .reads = rsp | rbp, .writes = rsp | rbp},
    // These leave the zero flag alone, so a later branch still depends on the comparison before them.
    {.mnemonics = "bt btc btr bts rol ror rcl rcr", .writes = Slots::of(flags_slot)},
    // Priced as fences, which overlap with nothing anyway.
    {.mnemonics = "cpuid rdtsc syscall", .reads = general_registers, .writes = general_registers | all_flags},
    // Padding has operands only to make it longer.
    {.mnemonics = "nop", .reads = general_registers, .memory = true},
    // The parser drops the size of memory, and here the registers do not imply it: conversions to narrower lanes,
    // classifications, and shifts by a count in memory.
    {.mnemonics = "vcvtpd2* vcvttpd2* vcvtqq2ps vcvtuqq2ps vcvtneps2bf16 vfpclass* vpsll* vpsrl* vpsra*", .size = true},
});

constexpr auto arm64_exemptions = std::to_array<Exemption>({
    // The link register is among a call's clobbers.
    {.mnemonics = "bl blr", .writes = x30},
    // Nothing waits for a prefetch.
    {.mnemonics = "prfm prfum", .memory = true},

    // The rest are faults of Capstone 4. It takes the first operand of a comparison for a result,
    {.mnemonics = "cmp cmn tst", .writes = general_registers, .reading_of_result = true},
    // says that these read their result,
    {.mnemonics = "movz movn mrs lsl lsr asr sxt* uxt* sbfx ubfx sbfiz ubfiz fmov movi mvni sabd* uabd* saddlp uaddlp "
                  "sshr ushr urshr",
     .reading_of_result = true},
    // says that these do not, though they keep half of it, change it in place or add to it,
    {.mnemonics = "*hn2 *shrn2 *shrun2 *xtn2 *xtun2 fcvtn2 fcvtxn2 orr srsra", .reading_of_result = true},
    // misses a source of bic on vectors,
    {.mnemonics = "bic", .reads = vector_registers},
    // swaps the operands of adds with an immediate,
    {.mnemonics = "adds", .reads = general_registers, .writes = general_registers},
    // and loses track of the operands in and after a list of registers.
    {.mnemonics = "tbl tbx", .reads = vector_registers},
    {.mnemonics = "ld1* ld2* ld3* ld4* st1 st2 st3 st4",
     .reads = general_registers | vector_registers,
     .writes = general_registers | vector_registers},
});

bool has_equal_sources(std::span<const Operand> operands) {
  return operands.size() >= 2 && operands.back().is(OperandKind::reg) &&
         operands.back().reg == operands[operands.size() - 2].reg;
}

// Mnemonics on vectors, and arm64's loads and stores, are known by family rather than by name.
bool is_modelled(Arch arch, const Instruction& instruction, const Effects& effects) {
  const Slots masks(0, (1U << mask_slots) - 1);
  return instruction.op.has(Operation::known) || uses_vector_registers(instruction.op.kind) ||
         (effects.reads | effects.writes).meets(masks) || (arch == Arch::arm64 && effects.memory != nullptr);
}

void exempt(const Exemption& exemption, Slots result, Accesses& accesses) {
  accesses.reads = accesses.reads.without(exemption.reads).without(exemption.reading_of_result ? result : Slots());
  accesses.writes = accesses.writes.without(exemption.writes);
  if (exemption.memory) accesses.loads = accesses.stores = false;
  if (exemption.memory || exemption.size) accesses.bytes = 0;
}

std::string described(const Accesses& accesses) {
  std::string out = "reads slots";
  const auto append = [&](int slot) { out += fmt::format(" {}", slot); };
  accesses.reads.for_each(append);
  out += ", writes slots";
  accesses.writes.for_each(append);
  return fmt::format("{}, loads {}, stores {}, {} bytes", out, accesses.loads, accesses.stores, accesses.bytes);
}

struct Comparison {
  std::set<std::string> mnemonics;
  std::set<std::string> merged_under_mask;
  std::string differences;  // the first for each mnemonic
};

Comparison compare_with(const std::vector<Sample>& samples, Arch arch, std::span<const Exemption> exemptions) {
  const Isa& isa = isa_for(arch);
  Comparison comparison;
  std::set<std::string> differing;
  for (const Sample& sample : samples) {
    Code code = {.arch = arch};
    if (!isa.parse(sample.text, false, code)) continue;
    const Effects effects = isa.effects(code, code[0]);
    if (!is_modelled(arch, code[0], effects)) continue;
    const auto operands = code.operands_of(code[0]);
    const Slots result = Slots::of(operands.empty() ? -1 : operands[0].reg.slot());
    Accesses theirs = sample.accesses;
    Accesses ours = {effects.reads, effects.writes, effects.loads, effects.stores,
                     theirs.bytes == 0 ? 0 : effects.access_bytes};
    for (const Exemption& exemption : exemptions) {
      if (!matches_family(exemption.mnemonics, sample.mnemonic)) continue;
      if (exemption.only_with_equal_sources && !has_equal_sources(operands)) continue;
      exempt(exemption, result, theirs);
      exempt(exemption, result, ours);
    }
    comparison.mnemonics.insert(sample.mnemonic);
    if (contains(sample.text, "{k") && !contains(sample.text, "{z}") && result.meets(vector_registers & theirs.writes))
      comparison.merged_under_mask.insert(sample.mnemonic);
    if (ours != theirs && differing.insert(sample.mnemonic).second) {
      comparison.differences +=
          fmt::format("{}\n  jitgate: {}\n  oracle:  {}\n", sample.text, described(ours), described(theirs));
    }
  }
  return comparison;
}

}  // namespace

TEST_CASE("the effects of x64 instructions agree with Zydis") {
  const Comparison comparison = compare_with(zydis_samples(), Arch::x64, x64_exemptions);
  CHECK_MESSAGE(comparison.differences.empty(), comparison.differences);
  CHECK(comparison.mnemonics.size() >= 950);
  CHECK(comparison.merged_under_mask.size() >= 350);
  for (const std::string mnemonic : {"vfmadd231ps", "vpternlogd", "vpdpbusd", "vpgatherdd", "mulx", "cmovz", "stosq"})
    CHECK_MESSAGE(comparison.mnemonics.contains(mnemonic), mnemonic);
  for (const std::string mnemonic : {"vaddps", "vmovdqu32", "vpblendmd"})
    CHECK_MESSAGE(comparison.merged_under_mask.contains(mnemonic), mnemonic);
}

TEST_CASE("the effects of arm64 instructions agree with Capstone") {
  const Comparison comparison = compare_with(capstone_samples(), Arch::arm64, arm64_exemptions);
  CHECK_MESSAGE(comparison.differences.empty(), comparison.differences);
  CHECK(comparison.mnemonics.size() >= 390);
  for (const std::string mnemonic : {"fmla", "mla", "bsl", "movk", "ccmp", "ldp", "stlxr"})
    CHECK_MESSAGE(comparison.mnemonics.contains(mnemonic), mnemonic);
}

}  // namespace jitgate::test
