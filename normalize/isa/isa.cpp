#include "normalize/isa/isa.h"

#include "normalize/isa/arm64.h"
#include "normalize/isa/x86.h"

namespace jitgate {

const Isa& isa_for(Arch arch) {
  // rax, rcx, rdx, r8 to r11 and every vector register: what neither Windows nor Unix is sure to keep.
  static constexpr Isa x86_isa = {x86::parse,
                                  x86::operation_named,
                                  x86::continues,
                                  [](Text word) { return x86::prefix_named(word).has_value(); },
                                  x86::print_mnemonic,
                                  x86::print_operand,
                                  x86::effects,
                                  4,
                                  5,
                                  0xFFFFFFFF00000F07};
  static constexpr Isa arm64_isa = {arm64::parse,
                                    arm64::operation_named,
                                    arm64::continues,
                                    [](Text /*word*/) { return false; },
                                    arm64::print_mnemonic,
                                    arm64::print_operand,
                                    arm64::effects,
                                    31,
                                    29,
                                    0xFFFF00FF4003FFFF};
  return arch == Arch::arm64 ? arm64_isa : x86_isa;
}

Arch guess_arch(Text disassembly) {
  constexpr size_t enough = size_t{64} * 1024;
  const Text text = disassembly.substr(0, enough);
  int arm = 0;
  int intel = 0;
  int wide = 0;
  int narrow_addresses = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && is_word_char(text[at])) ++at;
    const Text word = text.substr(start, at - start);
    if (word.size() < 2 || !is_lower(word[0])) continue;
    if (const Register reg = x86::register_named(word); reg && word.size() > 2) {
      ++intel;
      if (reg.bank != Bank::general) continue;
      wide += reg.bytes == 8 || reg.number >= 8 ? 1 : 0;
      const bool addresses = start > 0 && text[start - 1] == '[';
      narrow_addresses += reg.bytes == 4 && (addresses || word == "esp") ? 1 : 0;
    } else if (arm64::register_named(word) && (!is_hex(word) || text.substr(at).starts_with(","))) {
      ++arm;
    }
  }
  if (arm == 0 && intel == 0) return Arch::unknown;
  if (arm > intel) return Arch::arm64;
  return wide == 0 && narrow_addresses > 0 ? Arch::x86 : Arch::x64;
}

}  // namespace jitgate
