#include "normalize/isa/arm64.h"
#include "normalize/isa/operation_row.h"

namespace jitgate::arm64 {
namespace {

void add_branches(MnemonicTable& table) {
  // Opposites stand side by side.
  Text conditions = "eq ne hs=cs lo=cc mi pl vs vc hi ls ge lt gt le";
  uint8_t number = 2;
  for (; !conditions.empty(); ++number) {
    const Text spellings = take_token(conditions);
    const Text name = before(spellings, "=");
    uint16_t flags = Operation::no_result | Operation::reads_flags;
    if (is_one_of(name, {"hs", "lo", "hi", "ls"})) flags |= Operation::on_unsigned;
    if (is_one_of(name, {"vs", "vc"})) flags |= Operation::on_overflow;
    if (name == "eq") flags |= Operation::on_equal;
    if (name == "ne") flags |= Operation::on_unequal;
    const std::string words = "b." + replace_all(spellings, "=", "=b.") + "=b" + replace_all(spellings, "=", "=b");
    table.add(words, {Kind::branch, TimingClass::branch, flags, number, names_target});
  }
  for (const Text word : {"cbz", "cbnz", "tbz", "tbnz"}) {
    const uint16_t flags = Operation::no_result | (word.ends_with("nz") ? Operation::on_unequal : Operation::on_equal);
    table.add(word, {Kind::branch, TimingClass::branch, flags, number++, names_target});
  }
}

using namespace operation_rows;
using Row = OperationRow<Detail>;

// The carry is never set apart from the other flags, so `flags_slot` stands for them all.
constexpr unsigned sets = Operation::sets_flags;
constexpr unsigned reads = Operation::reads_flags;

constexpr auto rows = std::to_array<Row>({
    {"mov=movz=umov=ins movn", Kind::move, Time::none, overwrites},
    {"sxtw uxtw sxtb sxth uxtb uxth smov", Kind::move, Time::integer, overwrites},
    {"ldr=ldur ldrb=ldurb ldrh=ldurh ldrsb=ldursb ldrsh=ldursh ldrsw=ldursw ldp ldpsw ldnp", Kind::move, Time::none,
     overwrites, loads},
    {"str=stur strb=sturb strh=sturh stp stnp", Kind::move, Time::none, no_result, stores},
    {"movk", Kind::constant_part, Time::integer},
    {"adr", Kind::address_math, Time::integer, overwrites, names_target},
    {"adrp", Kind::page_address, Time::integer, overwrites, names_target},
    {"add", Kind::add, Time::integer, overwrites},
    {"adds", Kind::add, Time::integer, overwrites | sets},
    {"sub", Kind::subtract, Time::integer, overwrites},
    {"subs", Kind::subtract, Time::integer, overwrites | sets},
    {"and orr orn eor eon bic mvn ubfx sbfx", Kind::logic, Time::integer, overwrites},
    {"ands bics", Kind::logic, Time::integer, overwrites | sets},
    {"bfi bfxil", Kind::logic, Time::shifted_operand},
    {"tst", Kind::logic, Time::integer, no_result | sets},
    {"lsl ubfiz sbfiz", Kind::shift, Time::shift, overwrites, shifts_left},
    {"lsr asr", Kind::shift, Time::shift, overwrites, shifts_right},
    {"ror extr", Kind::shift, Time::shift, overwrites},
    {"mul madd smull umull smaddl umaddl", Kind::multiply, Time::multiply, overwrites, multiplies_low},
    {"msub mneg smsubl umsubl smnegl umnegl", Kind::multiply, Time::multiply, overwrites},
    {"smulh umulh", Kind::multiply, Time::wide_multiply, overwrites},
    {"sdiv udiv", Kind::divide, Time::divide, overwrites | Operation::divides},
    {"fdiv", Kind::scalar_float, Time::float_divide, overwrites | Operation::divides},
    {"fcmp fcmpe", Kind::scalar_float, Time::float_compare, no_result | sets},
    {"fccmp fccmpe", Kind::scalar_float, Time::float_compare, no_result | sets | reads},
    {"fcsel", Kind::scalar_float, Time::vector_integer, overwrites | reads},
    {"cmp cmn", Kind::compare, Time::integer, no_result | sets},
    {"ccmp ccmn", Kind::compare, Time::integer, no_result | sets | reads},
    {"csel csinc csinv csneg cinc cinv cneg", Kind::select, Time::select, overwrites | reads},
    {"cset csetm", Kind::set_flag, Time::select, overwrites | reads},
    {"neg rbit rev rev16 rev32 mrs", Kind::other, Time::integer, overwrites},
    {"clz cls", Kind::other, Time::bit_count, overwrites},
    {"crc32b crc32h crc32w crc32x crc32cb crc32ch crc32cw crc32cx", Kind::other, Time::bit_scatter, overwrites},
    {"negs", Kind::other, Time::integer, overwrites | sets},
    {"adc sbc ngc", Kind::other, Time::integer, overwrites | reads},
    {"adcs sbcs ngcs", Kind::other, Time::integer, overwrites | reads | sets},
    {"tbl tbx", Kind::vector_math, Time::shuffle, overwrites, looks_up},
    {"dmb dsb", Kind::other, Time::fence, no_result},
    {"prfm prfum dc", Kind::other, Time::none, no_result},
    {"isb yield", Kind::other, Time::fence, bare},
    {"b", Kind::jump, Time::branch, no_result, names_target},
    {"br", Kind::jump, Time::branch, no_result},
    {"bl", Kind::call, Time::branch, no_result, names_target},
    {"blr", Kind::call, Time::branch, no_result},
    {"ret", Kind::ret, Time::branch, no_result | bare},
    {"brk=brk_unix=brk_windows udf", Kind::trap, Time::none, no_result},
    {"bkpt", Kind::trap, Time::none, bare},
    {"nop", Kind::padding, Time::none, bare},
    {"align", Kind::padding, Time::none},
    {".inst .word .byte", Kind::junk, Time::none},
    {"...", Kind::junk, Time::none, bare},
});

struct Mnemonics : MnemonicTable {
  Mnemonics() {
    for (const Row& row : rows) add(row.words, {row.kind, row.timing, static_cast<uint16_t>(row.flags), 0, row.detail});
    add_branches(*this);
  }
};

// For floating-point and vector registers. The first row that matches wins.
constexpr auto vector_timings = std::to_array<std::pair<Text, TimingClass>>({
    {"fcmp* fccmp*", Time::float_compare},
    {"fdiv", Time::float_divide},
    {"fsqrt", Time::float_root},
    {"fmla* fmls* fmadd fmsub fnmadd fnmsub frecps frsqrts", Time::fused_multiply},
    {"fmul* fnmul frecpx", Time::float_multiply},
    {"*recpe *rsqrte", Time::reciprocal_estimate},
    {"fadda", Time::ordered_reduce},
    {"pmull*", Time::carryless_multiply},
    {"*qxt* *qsh* *rsh* *sra *aba* *adalp", Time::two_step_integer},
    {"addv *addlv *maxv *minv *nmv *addv", Time::reduce},
    {"fcvt* scvtf ucvtf frint*", Time::convert},
    {"fadd* fsub* fmax* fmin* fabd fcm* fac*", Time::float_add},
    {"*mul* *mla* *mls* *dot", Time::vector_multiply},
    {"sha1* sha2* sha5*", Time::hash_round},
    {"aes*", Time::cipher},
    {"ext zip* uzp* trn* tbl tbx dup rev* *xtn* *xtun*", Time::shuffle},
    {"*shl* *shr* sli sri *xtl*", Time::vector_shift},
});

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
  if (mnemonic.starts_with("cas")) return {.timing = Time::atomic, .detail = compares_and_swaps};
  if (matches_family("swp* ldadd* ldclr* ldset* ldeor* stadd*", mnemonic))
    return {.timing = Time::atomic, .detail = updates_memory};
  if (matches_family("stxr* stlxr* stxp stlxp", mnemonic))
    return {.timing = Time::atomic, .detail = stores_exclusively};
  if (mnemonic.starts_with("ld")) return {Kind::move, Time::none, overwrites, 0, loads};
  if (mnemonic.starts_with("st")) return {Kind::move, Time::none, no_result, 0, stores};
  if (mnemonic.starts_with("while")) return {.flags = overwrites | sets};
  return mnemonic == "ptest" ? Operation{.flags = no_result | sets} : Operation{.flags = overwrites};
}

TimingClass vector_timing(Text mnemonic, bool on_doubles) {
  for (const auto& [patterns, timing] : vector_timings) {
    if (!matches_family(patterns, mnemonic)) continue;
    if (on_doubles && timing == Time::float_divide) return Time::double_divide;
    return on_doubles && timing == Time::float_root ? Time::double_root : timing;
  }
  return Time::vector_integer;
}

int narrow_access_bytes(Text mnemonic) {
  if (mnemonic.ends_with("sw")) return 4;
  if (mnemonic.ends_with("h")) return 2;
  return mnemonic.ends_with("b") ? 1 : 0;
}

bool accumulates(Text mnemonic) {
  return matches_family(
             "*mla* *mls* *dot bsl bit bif tbx *adalp saba* uaba* *sra sli sri *n2 suqadd usqadd aese aesd sha1c sha1m "
             "sha1p sha1su* sha256* sha512*",
             mnemonic) &&
         !matches_family("trn2", mnemonic);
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
