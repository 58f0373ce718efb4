// The stack cookie is a per-process constant. The prolog stores it in the frame, and each way out compares it:
//
//     mov qword ptr [rbp-0x10], 0x10A7F1   ...   cmp qword ptr [rbp-0x10], 0x10A7F1 ; je done ; call FAIL_FAST
//
// It is known by that use. A method that never returns has only the store.
#include <algorithm>

#include "normalize/isa/isa.h"
#include "normalize/isa/syntax.h"
#include "normalize/scrub/scrub.h"

namespace jitgate {
namespace {

Operand* large_immediate(Code& code, int index) {
  if (code[index].operand_count != 2) return nullptr;
  Operand& operand = code.operands_of(code[index])[1];
  return operand.is(OperandKind::immediate) && (operand.value >= 0x1000 || operand.value < -0x1000) ? &operand
                                                                                                    : nullptr;
}

bool stores_to_frame(const Code& code, int index) {
  const Isa& isa = isa_for(code.arch);
  const Effects first = isa.effects(code, code[index]);
  const Effects store = first.stores || index + 1 == code.size() ? first : isa.effects(code, code[index + 1]);
  if (!store.stores || (!first.stores && (!store.affine.is_copy() || Slots::of(store.affine.first) != first.writes)))
    return false;
  const int base = store.memory->reg.slot();
  return store.access_bytes == pointer_bytes(code.arch) && (base == isa.stack_pointer || base == isa.frame_pointer);
}

// A call with no arguments, possibly after its address is loaded.
bool is_bare_call(const Code& code, int index) {
  if (index < 0) return false;
  for (int at = index; at < code.size() && at <= index + 2; ++at) {
    if (code[at].is(Kind::call)) return code[at].symbol.empty() || contains(code[at].symbol, "FAIL_FAST");
    if (!code[at].is(Kind::move)) return false;
  }
  return false;
}

bool guards_exit(const Code& code, int index) {
  for (int at = index + 1; at < code.size() && at <= index + 3; ++at) {
    if (code[at].is(Kind::branch)) return is_bare_call(code, at + 1) || is_bare_call(code, code.target_of(code[at]));
  }
  return false;
}

bool leaves(const Code& code) {
  return std::ranges::any_of(code.instructions, [&](const Instruction& instruction) {
    return instruction.is(Kind::ret) || (instruction.is(Kind::jump) && code.target_of(instruction) < 0);
  });
}

bool scrub_if_cookie(Code& code, int store, Operand& stored) {
  bool checked = false;
  for (int index = store + 1; index < code.size(); ++index) {
    Operand* const operand = large_immediate(code, index);
    if (operand == nullptr || operand->value != stored.value || !guards_exit(code, index)) continue;
    *operand = make_operand(OperandKind::cookie);
    checked = true;
  }
  if (!checked && (!code.instructions.back().is(Kind::trap) || leaves(code))) return false;
  stored = make_operand(OperandKind::cookie);
  return true;
}

}  // namespace

void scrub_cookie(Code& code) {
  constexpr int longest_prolog = 96;
  for (int index = 0; index < std::min(code.size(), longest_prolog); ++index) {
    if (!code[index].is(Kind::move) || code[index].operand_count != 2) continue;
    if (code.operands_of(code[index])[1].is(OperandKind::cookie)) return;
    Operand* const operand = large_immediate(code, index);
    if (operand != nullptr && stores_to_frame(code, index) && scrub_if_cookie(code, index, *operand)) return;
  }
}

}  // namespace jitgate
