#include "normalize/isa/arm64.h"

namespace jitgate::arm64 {
namespace {

void add_branches(MnemonicTable& table) {
  // Opposites stand side by side.
  Text conditions = "eq ne hs=cs lo=cc mi pl vs vc hi ls ge lt gt le";
  unsigned number = 2;
  for (; !conditions.empty(); ++number) {
    const Text spellings = take_token(conditions);
    const Text name = before(spellings, "=");
    unsigned flags = Operation::no_result;
    if (is_one_of(name, {"hs", "lo", "hi", "ls"})) flags |= Operation::on_unsigned;
    if (is_one_of(name, {"vs", "vc"})) flags |= Operation::on_overflow;
    const std::string words = "b." + replace_all(spellings, "=", "=b.") + "=b" + replace_all(spellings, "=", "=b");
    table.add(words, Kind::branch, flags, names_target, number);
  }
  for (const Text word : {"cbz", "cbnz", "tbz", "tbnz"}) {
    table.add(word, Kind::branch, Operation::no_result, names_target, number++);
  }
}

struct Mnemonics : MnemonicTable {
  Mnemonics() {
    constexpr unsigned overwrites = Operation::overwrites;
    constexpr unsigned no_result = Operation::no_result;
    add("mov=movz=umov=ins movn sxtw uxtw sxtb sxth uxtb uxth smov", Kind::move, overwrites);
    add("ldr=ldur ldrb=ldurb ldrh=ldurh ldrsb=ldursb ldrsh=ldursh ldrsw=ldursw ldp ldpsw ldnp", Kind::move, overwrites,
        loads);
    add("str=stur strb=sturb strh=sturh stp stnp", Kind::move, no_result, stores);
    add("movk", Kind::constant_part);
    add("adr", Kind::address_math, overwrites, names_target);
    add("adrp", Kind::page_address, overwrites, names_target);
    add("add adds", Kind::add, overwrites);
    add("sub subs", Kind::subtract, overwrites);
    add("and ands orr orn eor eon bic bics mvn ubfx sbfx", Kind::logic, overwrites);
    add("bfi bfxil", Kind::logic);
    add("tst", Kind::logic, no_result);
    add("lsl ubfiz sbfiz", Kind::shift, overwrites, shifts_left);
    add("lsr asr ror extr", Kind::shift, overwrites);
    add("mul madd msub mneg smull umull smulh umulh smaddl umaddl smsubl umsubl", Kind::multiply, overwrites);
    add("sdiv udiv", Kind::divide, overwrites | Operation::divides);
    add("fdiv", Kind::scalar_float, overwrites | Operation::divides);
    add("fcmp fcmpe fccmp", Kind::scalar_float, no_result);
    add("cmp cmn ccmp ccmn", Kind::compare, no_result);
    add("csel csinc csinv csneg cinc cinv cneg", Kind::select, overwrites);
    add("cset csetm", Kind::set_flag, overwrites);
    add("neg negs adc adcs sbc sbcs clz cls rbit rev rev16 rev32 mrs", Kind::other, overwrites);
    add("tbl tbx", Kind::vector_math, overwrites, looks_up);
    add("dmb dsb prfm dc", Kind::other, no_result);
    add("isb yield", Kind::other, Operation::no_operands);
    add("b", Kind::jump, no_result, names_target);
    add("br", Kind::jump, no_result);
    add("bl", Kind::call, no_result, names_target);
    add("blr", Kind::call, no_result);
    add("ret", Kind::ret, no_result | Operation::no_operands);
    add("brk=brk_unix=brk_windows udf", Kind::trap, no_result);
    add("bkpt", Kind::trap, Operation::no_operands);
    add("nop", Kind::padding, Operation::no_operands);
    add("align", Kind::padding);
    add(".inst .word .byte", Kind::junk);
    add("...", Kind::junk, Operation::no_operands);
    add_branches(*this);
  }
};

}  // namespace

Register register_named(Text name) {
  if (name.size() < 2 || name.size() > 4) return {};
  if (const auto parsed = parse_decimal(name.substr(1)); parsed && *parsed < 32) {
    const auto number = static_cast<uint8_t>(*parsed);
    switch (name[0]) {
      case 'x': return number < 31 ? Register{Bank::general, number, 8, scalar} : Register{};
      case 'w': return number < 31 ? Register{Bank::general, number, 4, scalar} : Register{};
      case 'v': return {Bank::vector, number, 16, all_lanes};
      case 'z': return {Bank::scalable, number, 16, all_lanes};
      case 'p': return {Bank::mask, number, 2, scalar};
      default: break;
    }
    const size_t size = Text("bhsdq").find(name[0]);
    return size == npos ? Register{} : Register{Bank::vector, number, static_cast<uint8_t>(1U << size), scalar};
  }
  if (name == "xzr" || name == "wzr") return {Bank::zero, 0, static_cast<uint8_t>(name[0] == 'x' ? 8 : 4), scalar};
  constexpr auto aliases = std::to_array<std::pair<Text, uint8_t>>(
      {{"sp", 31}, {"fp", 29}, {"lr", 30}, {"xip0", 16}, {"xip1", 17}, {"ip0", 16}, {"ip1", 17}, {"xpr", 18}});
  for (const auto& [alias, number] : aliases) {
    if (name == alias) return {Bank::general, number, 8, scalar};
  }
  return {};
}

std::optional<Mnemonic> find_mnemonic(Text word) {
  static const Mnemonics table;
  return table.find(word);
}

Operation operation_named(Text mnemonic) {
  if (const auto found = find_mnemonic(mnemonic)) return found->op;
  if (starts_with_any(mnemonic, {"cas", "swp", "ldadd", "ldclr", "ldset", "ldeor", "stadd"})) {
    return {Kind::other, 0, 0, updates_memory};
  }
  if (mnemonic.starts_with("ld")) return {Kind::move, Operation::overwrites, 0, loads};
  if (mnemonic.starts_with("st")) return {Kind::move, Operation::no_result, 0, stores};
  return {Kind::other, Operation::overwrites};
}

Kind vector_kind(Text mnemonic, int vector_bytes) {
  if (is_one_of(mnemonic, {"mov", "movi", "mvni", "fmov", "movprfx"})) return Kind::vector_move;
  if (mnemonic == "dup") return Kind::vector_broadcast;
  if (is_one_of(mnemonic, {"and", "orr", "orn", "eor", "bic", "bsl", "bit", "bif", "mvn", "not"})) {
    return Kind::vector_bitwise;
  }
  // A scalar population count goes through these.
  if (vector_bytes == 8 && is_one_of(mnemonic, {"cnt", "addv", "uaddlv"})) return Kind::vector_bitwise;
  return starts_with_any(mnemonic, {"ext", "zip", "uzp", "trn"}) ? Kind::vector_shuffle : Kind::vector_math;
}

}  // namespace jitgate::arm64
