#include <fmt/core.h>

#include <bit>

#include "normalize/isa/operation_row.h"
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

// APX: the comparison is made if the condition holds, and the flags get a given value if not.
void add_conditional_comparisons(Text conditions, uint16_t reads, MnemonicTable& table) {
  const auto flags =
      static_cast<uint16_t>(Operation::no_result | Operation::sets_flags | Operation::sets_carry | reads);
  for (const std::string stem : {"ccmp", "ctest"})
    table.add(replace_all(conditions, "=", "=" + stem).insert(0, stem), {Kind::other, TimingClass::select, flags});
}

void add_conditions(MnemonicTable& table) {
  // Opposites stand side by side.
  Text conditions = "o no b=c=nae ae=nb=nc e=z ne=nz be=na a=nbe s ns p=pe np=po l=nge ge=nl le=ng g=nle";
  for (unsigned number = 2; !conditions.empty(); ++number) {
    const Text spellings = take_token(conditions);
    const auto with = [&](const std::string& stem) { return replace_all(spellings, "=", "=" + stem).insert(0, stem); };
    const Text name = before(spellings, "=");
    uint16_t reads = is_one_of(name, {"b", "ae"}) ? Operation::reads_carry : Operation::reads_flags;
    if (is_one_of(name, {"be", "a"})) reads |= Operation::reads_carry;
    uint16_t flags = Operation::no_result | reads;
    if (is_one_of(name, {"b", "ae", "be", "a"})) flags |= Operation::on_unsigned;
    if (is_one_of(name, {"o", "no"})) flags |= Operation::on_overflow;
    if (name == "e") flags |= Operation::on_equal;
    if (name == "ne") flags |= Operation::on_unequal;
    table.add(with("j"), {Kind::branch, TimingClass::branch, flags, static_cast<uint8_t>(number)});
    table.add(with("cmov"), {Kind::select, TimingClass::select, reads});
    table.add(with("cfcmov"), {Kind::select, TimingClass::select, reads});
    table.add(with("setzu"),
              {Kind::set_flag, TimingClass::select, static_cast<uint16_t>(Operation::overwrites | reads)});
    add_conditional_comparisons(spellings, reads, table);
    table.add(with("set"), {Kind::set_flag, TimingClass::select, static_cast<uint16_t>(Operation::overwrites | reads)});
  }
  for (const Text always : {"t", "f"}) add_conditional_comparisons(always, 0, table);
}

using namespace operation_rows;
using Row = OperationRow<Detail>;

constexpr unsigned sets_all = Operation::sets_flags | Operation::sets_carry;
constexpr unsigned zeroes = Operation::ignores_equal_sources;

constexpr auto rows = std::to_array<Row>({
    {"mov=movabs movnti", Kind::move, Time::none, overwrites},
    {"movzx movsx movsxd", Kind::move, Time::integer, overwrites, widens},
    {"cdqe=cltq cwde=cwtl cbw=cbtw", Kind::move, Time::integer, bare, extends_rax},
    {"cdq=cltd cqo=cqto cwd=cwtd", Kind::other, Time::integer, bare, extends_into_rdx},
    {"lea", Kind::address_math, Time::integer, overwrites},
    {"add", Kind::add, Time::integer, sets_all},
    {"sub", Kind::subtract, Time::integer, sets_all | zeroes},
    {"inc", Kind::add, Time::integer, Operation::sets_flags, counts_by_one},
    {"dec", Kind::subtract, Time::integer, Operation::sets_flags, counts_by_one},
    {"adc sbb", Kind::other, Time::select, sets_all | Operation::reads_carry},
    {"neg", Kind::other, Time::integer, sets_all, negates},
    {"bswap", Kind::other, Time::integer},
    {"crc32", Kind::other, Time::bit_scatter, 0, widens},
    {"movbe", Kind::other, Time::integer, overwrites},
    {"popcnt lzcnt tzcnt bsf bsr", Kind::other, Time::bit_count, overwrites | sets_all},
    {"and or", Kind::logic, Time::integer, sets_all},
    {"xor", Kind::logic, Time::integer, sets_all | zeroes},
    {"not", Kind::logic, Time::integer},
    {"bts btr btc", Kind::logic, Time::shift, Operation::sets_carry},
    {"andn blsr blsi blsmsk bzhi bextr", Kind::logic, Time::integer, overwrites | sets_all},
    {"pdep pext", Kind::logic, Time::bit_scatter, overwrites},
    {"test", Kind::logic, Time::integer, no_result | sets_all},
    {"bt", Kind::logic, Time::shift, no_result | Operation::sets_carry},
    {"shl=sal", Kind::shift, Time::shift, sets_all, shifts_left},
    {"shr sar", Kind::shift, Time::shift, sets_all, shifts_right},
    {"rol ror", Kind::shift, Time::shift, Operation::sets_carry},
    {"rcl rcr", Kind::shift, Time::bit_scatter, Operation::sets_carry | Operation::reads_carry},
    {"shld shrd", Kind::shift, Time::bit_scatter, sets_all},
    {"shlx shrx sarx rorx", Kind::shift, Time::shift, overwrites},
    {"imul=imulzu mul", Kind::multiply, Time::multiply, sets_all, uses_rax_rdx},
    {"mulx", Kind::multiply, Time::wide_multiply, overwrites, multiplies_by_rdx},
    {"div idiv", Kind::divide, Time::divide, no_result | Operation::divides | sets_all, uses_rax_rdx},
    {"cmp", Kind::compare, Time::integer, no_result | sets_all},
    {"xchg", Kind::other, Time::integer, 0, exchanges},
    {"xadd", Kind::other, Time::integer, sets_all, exchanges},
    {"cmpxchg", Kind::other, Time::integer, sets_all, compares_and_exchanges},
    {"push=pushp push2=push2p", Kind::push, Time::none, no_result},
    {"pop=popp pop2=pop2p", Kind::pop, Time::none, overwrites},
    {"jmp=tail.jmp=rex.jmp=jmpabs", Kind::jump, Time::branch, no_result},
    {"call", Kind::call, Time::branch, no_result},
    {"ret=retn", Kind::ret, Time::branch, no_result | bare},
    {"int3 ud2 hlt", Kind::trap, Time::none, bare},
    {"int", Kind::trap, Time::none, no_result},
    {"nop=nopw=nopl", Kind::padding, Time::none, bare},
    {"align", Kind::padding, Time::none},
    {".byte db", Kind::junk, Time::none},
    {"(bad) ...", Kind::junk, Time::none, bare},
    {"vzeroupper vzeroall", Kind::clear_upper, Time::none, bare},
    {"leave endbr64 cld std sfence", Kind::other, Time::integer, bare},
    {"pause mfence lfence cpuid rdtsc syscall serialize", Kind::other, Time::fence, bare},
    {"prefetcht0 prefetcht1 prefetcht2 prefetchnta prefetchw", Kind::other, Time::none, no_result},
    {"movs movsb movsw movsq", Kind::other, Time::integer, bare, copies_string},
    {"stos stosb stosw stosd=stosl stosq", Kind::other, Time::integer, bare, fills_string},
});

struct Mnemonics : MnemonicTable {
  Mnemonics() {
    for (const Row& row : rows) add(row.words, {row.kind, row.timing, static_cast<uint16_t>(row.flags), 0, row.detail});
    add_conditions(*this);
  }
};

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

std::optional<Prefix> prefix_named(Text word) {
  if (word == "lock") return lock;
  if (is_one_of(word, {"rep", "repz", "repe"})) return rep;
  if (is_one_of(word, {"repne", "repnz"})) return repne;
  const bool only_encoding =
      is_one_of(word, {"rex", "data16", "addr32", "cs", "ds", "notrack", "bnd", "{evex}", "{vex}", "{rex2}", "{nf}"});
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
