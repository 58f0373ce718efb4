#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <span>

#include "normalize/isa/syntax.h"
#include "tests/normalize/oracle.h"

namespace jitgate::test {
namespace {

constexpr int x86_attempts = 600'000;
constexpr int samples_of_each_x86_form = 6;

using Bytes = std::array<uint8_t, 16>;

// Uniform bytes would hardly ever get past an escape or a VEX or EVEX prefix, so those are put in.
Bytes random_x86_encoding(std::mt19937_64& random) {
  auto bytes = std::bit_cast<Bytes>(std::array{random(), random()});
  const uint64_t choices = random();
  const auto map = static_cast<uint8_t>(choices >> 8 & 3);
  uint8_t* at = bytes.data();
  if (choices % 4 == 0) {
    if (const uint8_t prefix = std::array<uint8_t, 4>{0, 0x66, 0xF2, 0xF3}[choices >> 16 & 3]) *at++ = prefix;
    if ((choices >> 18 & 1) != 0) *at++ = 0x40 | (choices >> 20 & 15);  // REX
    if (map > 0) *at++ = 0x0F;
    if (map > 1) *at = map == 2 ? 0x38 : 0x3A;
    return bytes;
  }
  const bool is_vex = choices % 4 == 1;
  at[0] = is_vex ? 0xC4 : 0x62;
  at[1] = (at[1] & (is_vex ? 0xE0 : 0xF0)) | std::max<uint8_t>(map, 1);
  if (!is_vex) at[2] |= 0x04;
  // An instruction with two operands must leave the field for a third at all ones.
  if ((choices >> 16 & 1) != 0) {
    at[2] |= 0x78;
    if (!is_vex) at[3] |= 0x08;
  }
  // Most take the prefix 66, and gathers and scatters exist only with an index byte.
  if ((choices >> 17 & 1) != 0) at[2] = (at[2] & 0xFC) | 1;
  uint8_t& modrm = at[is_vex ? 4 : 5];
  if ((choices >> 18 & 1) != 0) modrm = (modrm & 0xF8) | 4;
  return bytes;
}

// .NET has no intrinsics for these, and the JIT does not use them.
bool is_foreign(const ZydisDecodedInstruction& instruction) {
  return matches_family("FMA4 XOP SSE4A AVX512ER* AVX512PF* AVX512_4* AVX512_VP2* AVX512_FP16* KEYLOCKER* KNC*",
                        ZydisISASetGetString(instruction.meta.isa_set)) ||
         matches_family("*pcmpestr* *pcmpistr* cvtpi2*", ZydisMnemonicGetString(instruction.mnemonic)) ||
         instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
}

int slot_of(ZydisRegister reg) {
  const auto number =
      static_cast<uint8_t>(ZydisRegisterGetId(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg)));
  switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64: return number;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM: return first_vector_slot + number;
    case ZYDIS_REGCLASS_MASK: return first_mask_slot + (reg - ZYDIS_REGISTER_K0);
    default: return -1;
  }
}

// MMX, segment, control and debug registers have no slot.
bool names_register_without_slot(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && slot_of(operand.reg.value) < 0;
}

Slots flag_slots(ZydisAccessedFlagsMask flags) {
  constexpr ZydisAccessedFlagsMask others = ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF | ZYDIS_CPUFLAG_PF;
  return Slots::of((flags & ZYDIS_CPUFLAG_CF) != 0 ? carry_slot : -1) |
         Slots::of((flags & others) != 0 ? flags_slot : -1);
}

Accesses accesses_of(const ZydisDecodedInstruction& instruction, std::span<const ZydisDecodedOperand> operands) {
  const ZydisAccessedFlags& flags = *instruction.cpu_flags;
  Accesses accesses = {flag_slots(flags.tested),
                       flag_slots(flags.modified | flags.set_0 | flags.set_1 | flags.undefined)};
  for (const ZydisDecodedOperand& operand : operands) {
    const bool read = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    const bool written = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) {
      // As a mask, k0 stands for none.
      if (operand.encoding == ZYDIS_OPERAND_ENCODING_MASK && operand.reg.value == ZYDIS_REGISTER_K0) continue;
      // A register that may keep its value is an input too, and so is one of which SSE replaces only some lanes.
      const bool keeps_lanes = instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY && operand.size < 128 &&
                               ZydisRegisterGetClass(operand.reg.value) == ZYDIS_REGCLASS_XMM;
      if (read || keeps_lanes || (operand.actions & ZYDIS_OPERAND_ACTION_CONDWRITE) != 0)
        accesses.reads.add(slot_of(operand.reg.value));
      if (written) accesses.writes.add(slot_of(operand.reg.value));
    } else if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      accesses.reads |= Slots::of(slot_of(operand.mem.base)) | Slots::of(slot_of(operand.mem.index));
      // Effects describe only the memory that an operand names, and so not the stack of a push.
      if (operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) continue;
      accesses.loads = accesses.loads || read;
      accesses.stores = accesses.stores || written;
      if (operand.mem.type == ZYDIS_MEMOP_TYPE_MEM) accesses.bytes = operand.size / 8;
    }
  }
  return accesses;
}

// Keeps the common forms of a mnemonic from crowding out the rare ones.
constexpr size_t x86_forms = 16;
size_t form_of(const ZydisDecodedInstruction& instruction) {
  return (instruction.raw.modrm.mod == 3 ? 1 : 0) + (instruction.avx.mask.mode == ZYDIS_MASK_MODE_MERGING ? 2 : 0) +
         (instruction.opcode & 3) * 4;
}

}  // namespace

std::vector<Sample> zydis_samples() {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
  std::mt19937_64 random(1);
  std::vector<std::array<int, x86_forms>> seen(ZYDIS_MNEMONIC_MAX_VALUE + 1);
  std::vector<Sample> samples;
  for (int attempt = 0; attempt < x86_attempts; ++attempt) {
    const Bytes bytes = random_x86_encoding(random);
    ZydisDecoderContext context;
    ZydisDecodedInstruction instruction;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, bytes.data(), bytes.size(), &instruction)))
      continue;
    if (++seen[instruction.mnemonic][form_of(instruction)] > samples_of_each_x86_form || is_foreign(instruction))
      continue;
    std::vector<ZydisDecodedOperand> operands(ZYDIS_MAX_OPERAND_COUNT);
    ZydisDecoderDecodeOperands(&decoder, &context, &instruction, operands.data(), instruction.operand_count);
    operands.resize(instruction.operand_count);
    if (std::ranges::any_of(std::span(operands).first(instruction.operand_count_visible), names_register_without_slot))
      continue;
    std::array<char, 128> text{};
    ZydisFormatterFormatInstruction(&formatter, &instruction, operands.data(), instruction.operand_count_visible,
                                    text.data(), text.size(), ZYDIS_RUNTIME_ADDRESS_NONE, nullptr);
    samples.push_back({ZydisMnemonicGetString(instruction.mnemonic), text.data(), accesses_of(instruction, operands)});
  }
  return samples;
}

}  // namespace jitgate::test
