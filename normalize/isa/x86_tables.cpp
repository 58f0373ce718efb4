#include <fmt/core.h>

#include <bit>

#include "normalize/isa/x86.h"

namespace jitgate::x86 {
namespace {

class Registers {
 public:
  Registers() {
    add_row("rax rcx rdx rbx rsp rbp rsi rdi", 8, "");
    add_row("eax ecx edx ebx esp ebp esi edi", 4, "d");
    add_row("ax cx dx bx sp bp si di", 2, "w");
    add_row("al cl dl bl spl bpl sil dil", 1, "b");
    Text high = "ah ch dh bh";
    for (uint8_t n = 0; n < 4; ++n) add(take_token(high), {Bank::general, n, 1, high_byte});
    for (uint8_t n = 0; n < 8; ++n) add(fmt::format("k{}", n), {Bank::mask, n, 8, 0});
    for (uint8_t n = 0; n < 32; ++n) {
      add(fmt::format("xmm{}", n), {Bank::vector, n, 16, 0});
      add(fmt::format("ymm{}", n), {Bank::vector, n, 32, 0});
      add(fmt::format("zmm{}", n), {Bank::vector, n, 64, 0});
    }
  }

  Register named(Text name) const {
    const auto* entry = name.size() <= 5 ? table_.find(name) : nullptr;
    return entry == nullptr ? Register{} : entry->value;
  }

  Text name_of(Register reg) const { return names_[row(reg)][reg.number]; }

 private:
  static size_t row(Register reg) {
    if (reg.bank == Bank::mask) return 7;
    return reg.form == high_byte ? 8 : static_cast<size_t>(std::countr_zero(reg.bytes));
  }

  void add(Text name, Register reg) {
    table_.add(name, reg);
    names_[row(reg)][reg.number] = table_.find(name)->word;
  }

  void add_row(Text first_eight, uint8_t bytes, Text suffix) {
    for (uint8_t n = 0; n < 32; ++n) {
      add(n < 8 ? std::string(take_token(first_eight)) : fmt::format("r{}{}", n, suffix), {Bank::general, n, bytes, 0});
    }
  }

  WordTable<Register> table_;
  std::array<std::array<Text, 32>, 9> names_;
};

const Registers& registers() {
  static const Registers table;
  return table;
}

void add_conditions(MnemonicTable& table) {
  // Opposites stand side by side.
  Text conditions = "o no b=c=nae ae=nb=nc e=z ne=nz be=na a=nbe s ns p=pe np=po l=nge ge=nl le=ng g=nle";
  for (unsigned number = 2; !conditions.empty(); ++number) {
    const Text spellings = take_token(conditions);
    const auto with = [&](const std::string& stem) { return replace_all(spellings, "=", "=" + stem).insert(0, stem); };
    const Text name = before(spellings, "=");
    unsigned flags = Operation::no_result;
    if (is_one_of(name, {"b", "ae", "be", "a"})) flags |= Operation::on_unsigned;
    if (is_one_of(name, {"o", "no"})) flags |= Operation::on_overflow;
    table.add(with("j"), Kind::branch, flags, plain, number);
    table.add(with("cmov"), Kind::select);
    table.add(with("set"), Kind::set_flag, Operation::overwrites);
  }
}

struct Mnemonics : MnemonicTable {
  Mnemonics() {
    constexpr unsigned overwrites = Operation::overwrites;
    constexpr unsigned no_result = Operation::no_result;
    constexpr unsigned bare = Operation::no_operands;
    add("mov=movabs movnti", Kind::move, overwrites);
    add("movzx movsx movsxd", Kind::move, overwrites, widens);
    add("cdqe=cltq cwde=cwtl cbw=cbtw", Kind::move, bare, extends_rax);
    add("cdq=cltd cqo=cqto cwd=cwtd", Kind::other, bare, uses_rax_rdx);
    add("lea", Kind::address_math, overwrites);
    add("add", Kind::add);
    add("sub", Kind::subtract);
    add("inc", Kind::add, 0, counts_by_one);
    add("dec", Kind::subtract, 0, counts_by_one);
    add("adc sbb neg bswap", Kind::other);
    add("crc32", Kind::other, 0, widens);
    add("movbe popcnt lzcnt tzcnt bsf bsr", Kind::other, overwrites);
    add("and or xor not bts btr btc", Kind::logic);
    add("andn blsr blsi blsmsk bzhi bextr pdep pext", Kind::logic, overwrites);
    add("test bt", Kind::logic, no_result);
    add("shl=sal", Kind::shift, 0, shifts_left);
    add("shr sar rol ror rcl rcr shld shrd", Kind::shift, 0, counts_in_cl);
    add("shlx shrx sarx rorx", Kind::shift, overwrites);
    add("imul mul", Kind::multiply, 0, uses_rax_rdx);
    add("mulx", Kind::multiply, overwrites, exchanges);
    add("div idiv", Kind::divide, no_result | Operation::divides, uses_rax_rdx);
    add("cmp", Kind::compare, no_result);
    add("xchg xadd cmpxchg", Kind::other, 0, exchanges);
    add("push", Kind::push, no_result);
    add("pop", Kind::pop, overwrites);
    add("jmp=tail.jmp=rex.jmp", Kind::jump, no_result);
    add("call", Kind::call, no_result);
    add("ret=retn", Kind::ret, no_result | bare);
    add("int3 ud2 hlt", Kind::trap, bare);
    add("int", Kind::trap, no_result);
    add("nop=nopw=nopl", Kind::padding, bare);
    add("align", Kind::padding);
    add(".byte db", Kind::junk);
    add("(bad) ...", Kind::junk, bare);
    add("vzeroupper vzeroall", Kind::clear_upper, bare);
    add("leave pause mfence lfence sfence cpuid rdtsc syscall endbr64 cld std serialize", Kind::other, bare);
    add("prefetcht0 prefetcht1 prefetcht2 prefetchnta prefetchw", Kind::other, no_result);
    add("movs stos movsb movsw movsq stosb stosw stosd=stosl stosq", Kind::other, bare, string_step);
    add_conditions(*this);
  }
};

// The first row whose pattern matches the mnemonic, without its leading `v`, wins. `*` is a wildcard at either end.
struct Family {
  Text patterns;
  Kind kind;
  unsigned flags = 0;
};

constexpr auto families = std::to_array<Family>({
    {"kortest* ktest*", Kind::compare, Operation::no_result},
    {"k*", Kind::other},
    {"*comiss *comisd", Kind::scalar_float, Operation::no_result},
    {"divss divsd", Kind::scalar_float, Operation::divides},
    {"divp*", Kind::vector_math, Operation::divides},
    {"broadcast* pbroadcast*", Kind::vector_broadcast},
    {"movd movq pextr* pinsr* extractps insertps movlp* movhp*", Kind::vector_transfer},
    {"ptest testp*", Kind::vector_bitwise, Operation::no_result},
    {"movup* movap* movdq* movnt* lddqu", Kind::vector_move},
    {"extract* insert* perm* shuf* unpck* movddup movs?dup movhlps movlhps", Kind::vector_shuffle},
    {"pand* por* pxor* pternlog* pblend* and* or* xor* blend* movmsk*", Kind::vector_bitwise},
    {"p*", Kind::vector_math},
    {"*ss *sd *sh *ss2* *sd2*", Kind::scalar_float},
    {"cmp* fixupimm* range*", Kind::vector_bitwise},
});

bool matches(Text pattern, Text name) {
  if (contains(pattern, '?')) {
    return name.size() == pattern.size() && name.starts_with(before(pattern, "?")) &&
           name.ends_with(after(pattern, "?"));
  }
  const bool open_start = consume(pattern, "*");
  const bool open_end = consume_suffix(pattern, "*");
  if (open_start) return open_end ? contains(name, pattern) : name.ends_with(pattern);
  return open_end ? name.starts_with(pattern) : name == pattern;
}

int lane_bytes(char letter) {
  const size_t at = Text("bwdq").find(letter);
  return at == npos ? 4 : 1 << at;
}

constexpr auto sizes = std::to_array<std::pair<Text, unsigned>>({{"byte", 1},
                                                                 {"word", 2},
                                                                 {"dword", 4},
                                                                 {"qword", 8},
                                                                 {"gword", 8},
                                                                 {"bword", 8},
                                                                 {"fword", 6},
                                                                 {"tbyte", 10},
                                                                 {"xmmword", 16},
                                                                 {"oword", 16},
                                                                 {"ymmword", 32},
                                                                 {"zmmword", 64}});

}  // namespace

Register register_named(Text name) { return registers().named(name); }
Text register_name(Register reg) { return registers().name_of(reg); }

std::optional<Mnemonic> find_mnemonic(Text word) {
  static const Mnemonics table;
  return table.find(word);
}

Operation operation_named(Text mnemonic) {
  std::optional<Mnemonic> found = find_mnemonic(mnemonic);
  if (!found) found = find_mnemonic(split_att_suffix(mnemonic, "").first);
  return found ? found->op : Operation{};
}

Operation vector_operation(Text mnemonic) {
  // Without VEX the first operand is read too, unless the instruction only moves.
  const bool vex = consume(mnemonic, "v");
  const unsigned result = vex || starts_with_any(mnemonic, {"mov", "pmov", "cvt"}) ? Operation::overwrites : 0;
  for (const Family& family : families) {
    for (Text patterns = family.patterns; !patterns.empty();) {
      if (matches(take_token(patterns), mnemonic)) return {family.kind, static_cast<uint8_t>(family.flags | result)};
    }
  }
  return {Kind::vector_math, static_cast<uint8_t>(result)};
}

int vector_access_bytes(Text mnemonic, Kind kind, int register_bytes) {
  consume(mnemonic, "v");
  if (contains_any(mnemonic, {"128", "32x4", "64x2"})) return 16;
  if (contains_any(mnemonic, {"32x8", "64x4"})) return 32;
  if (mnemonic.size() == 8 && starts_with_any(mnemonic, {"pmovzx", "pmovsx"})) {
    return register_bytes * lane_bytes(mnemonic[6]) / lane_bytes(mnemonic[7]);
  }
  if (is_one_of(mnemonic, {"cvtps2pd", "cvtdq2pd", "cvtph2ps"})) return register_bytes / 2;
  if (starts_with_any(mnemonic, {"movlp", "movhp", "cvtsd", "cvttsd"})) return 8;
  if (starts_with_any(mnemonic, {"cvtss", "cvttss"})) return 4;
  if (kind == Kind::scalar_float || kind == Kind::vector_broadcast || kind == Kind::vector_transfer) {
    return mnemonic.ends_with("sd") ? 8 : lane_bytes(mnemonic.back());
  }
  return register_bytes;
}

std::optional<Prefix> prefix_named(Text word) {
  if (word == "lock") return lock;
  if (is_one_of(word, {"rep", "repz", "repe"})) return rep;
  if (is_one_of(word, {"repne", "repnz"})) return repne;
  const bool only_encoding =
      is_one_of(word, {"rex", "data16", "addr32", "cs", "ds", "notrack", "bnd", "{evex}", "{vex}"});
  if (only_encoding || (word.starts_with("rex.") && word != "rex.jmp")) return no_prefix;
  return std::nullopt;
}

unsigned size_named(Text word) {
  for (const auto& [name, bytes] : sizes) {
    if (equals_ignoring_case(word, name)) return bytes;
  }
  return 0;
}

Text size_name(unsigned bytes) {
  for (const auto& [name, size] : sizes) {
    if (size == bytes) return name;
  }
  return "";
}

}  // namespace jitgate::x86
