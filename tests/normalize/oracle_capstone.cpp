#include <capstone/capstone.h>

#include <array>
#include <bit>
#include <random>
#include <span>

#include "normalize/support/text.h"
#include "tests/normalize/oracle.h"

namespace jitgate::test {
namespace {

constexpr int arm64_attempts = 400'000;
constexpr int samples_of_each_arm64_form = 16;

int slot_of(unsigned reg) {
  const auto number = [&](arm64_reg first) { return static_cast<int>(reg - first); };
  if (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30) return number(ARM64_REG_W0);
  if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28) return number(ARM64_REG_X0);
  for (const arm64_reg first : {ARM64_REG_B0, ARM64_REG_H0, ARM64_REG_S0, ARM64_REG_D0, ARM64_REG_Q0, ARM64_REG_V0}) {
    if (number(first) >= 0 && number(first) < 32) return first_vector_slot + number(first);
  }
  switch (reg) {
    case ARM64_REG_X29: return 29;
    case ARM64_REG_X30: return 30;
    case ARM64_REG_SP: return 31;
    case ARM64_REG_NZCV: return flags_slot;
    default: return -1;
  }
}

// Capstone 4 marks most stores as loads too, and some loads as stores, so the direction comes from the encoding.
Accesses direction_of(uint32_t encoding) {
  const auto bit = [&](int position) { return (encoding >> position & 1) != 0; };
  if (!bit(27) || bit(25)) return {};
  const bool is_literal = bit(28) && !bit(29);
  const bool extends_sign = bit(28) && !bit(26) && bit(23);
  const bool loads = bit(22) || is_literal || extends_sign;
  return {.loads = loads, .stores = !loads};
}

Accesses accesses_of(uint32_t encoding, const cs_detail& detail) {
  Accesses accesses = direction_of(encoding);
  for (const uint16_t reg : std::span(detail.regs_read, detail.regs_read_count)) accesses.reads.add(slot_of(reg));
  for (const uint16_t reg : std::span(detail.regs_write, detail.regs_write_count)) accesses.writes.add(slot_of(reg));
  for (const cs_arm64_op& operand : std::span(detail.arm64.operands, detail.arm64.op_count)) {
    if (operand.type == ARM64_OP_REG) {
      if ((operand.access & CS_AC_READ) != 0) accesses.reads.add(slot_of(operand.reg));
      if ((operand.access & CS_AC_WRITE) != 0) accesses.writes.add(slot_of(operand.reg));
    } else if (operand.type == ARM64_OP_MEM) {
      accesses.reads |= Slots::of(slot_of(operand.mem.base)) | Slots::of(slot_of(operand.mem.index));
      if (detail.arm64.writeback) accesses.writes.add(slot_of(operand.mem.base));
    }
  }
  return accesses;
}

// Keeps the common forms of a mnemonic from crowding out the rare ones.
constexpr size_t arm64_forms = 32;
size_t form_of(uint32_t encoding) { return encoding >> 24 & 31; }

uint32_t random_arm64_encoding(std::mt19937_64& random) {
  const uint64_t bits = random();
  auto word = static_cast<uint32_t>(bits);
  const auto one_in = [&](int position, uint64_t chances) { return (bits >> position) % chances == 0; };
  // Operations on vectors and floating point are many, and lie close together.
  if (one_in(32, 2)) word = (word & 0x7FFFFFFF) | 0x0E000000;
  // Those with one source have nearly all zeroes in the field for a second, and aliases such as cset name register 31.
  if (one_in(36, 4)) word &= ~0x001E0000U;
  if (one_in(40, 8)) word |= 31U << 16;
  if (one_in(44, 8)) word |= 31U << 10;
  if (one_in(48, 8)) word |= 31U << 5;
  return word;
}

}  // namespace

std::vector<Sample> capstone_samples() {
  csh handle = 0;
  if (cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &handle) != CS_ERR_OK) return {};
  cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
  cs_insn* const instruction = cs_malloc(handle);
  std::mt19937_64 random(1);
  std::vector<std::array<int, arm64_forms>> seen(ARM64_INS_ENDING);
  std::vector<Sample> samples;
  for (int attempt = 0; attempt < arm64_attempts; ++attempt) {
    const uint32_t encoding = random_arm64_encoding(random);
    const auto bytes = std::bit_cast<std::array<uint8_t, 4>>(encoding);
    const uint8_t* at = bytes.data();
    size_t size = bytes.size();
    uint64_t address = 0;
    if (!cs_disasm_iter(handle, &at, &size, &address, instruction)) continue;
    if (++seen[instruction->id][form_of(encoding)] > samples_of_each_arm64_form) continue;
    // The JIT never uses the low half of the stack pointer.
    if (contains(instruction->op_str, "wsp")) continue;
    const std::string mnemonic = instruction->mnemonic;
    samples.push_back({mnemonic, mnemonic + " " + instruction->op_str, accesses_of(encoding, *instruction->detail)});
  }
  cs_free(instruction, 1);
  cs_close(&handle);
  return samples;
}

}  // namespace jitgate::test
