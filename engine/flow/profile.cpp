#include "engine/flow/profile.h"

namespace jitgate {

namespace {

double count_common(const Profile& a, const Profile& b) {
  size_t common = 0;
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const uint32_t left = a[i];
    const uint32_t right = b[j];
    common += left == right ? 1 : 0;
    i += left <= right ? 1 : 0;
    j += right <= left ? 1 : 0;
  }
  return static_cast<double>(common);
}

}  // namespace

double similarity(const Profile& a, const Profile& b) {
  return a.empty() && b.empty() ? 1 : 2 * count_common(a, b) / static_cast<double>(a.size() + b.size());
}

double kept_share(const Profile& before, const Profile& after) {
  return before.empty() ? 1 : count_common(before, after) / static_cast<double>(before.size());
}

uint32_t loose_key(const Code& code, const Instruction& instruction) {
  uint64_t key = static_cast<uint64_t>(instruction.op.kind) + 1;
  bool has_memory = false;
  for (const Operand& operand : code.operands_of(instruction))
    has_memory = has_memory || operand.is(OperandKind::memory);
  switch (instruction.op.kind) {
    case Kind::jump:
    case Kind::push:
    case Kind::pop: return 0;
    case Kind::move:
    case Kind::vector_move: return has_memory ? static_cast<uint32_t>(key) : 0;
    case Kind::subtract:
    case Kind::address_math: return static_cast<uint32_t>(Kind::add) + 1;
    case Kind::call: return static_cast<uint32_t>(mix_hash(key, hash_text(before(instruction.symbol, "(")))) | 1U;
    case Kind::other:
    case Kind::vector_math:
    case Kind::scalar_float: return instruction.mnemonic_hash | 1U;
    default: return static_cast<uint32_t>(key);
  }
}

}  // namespace jitgate
