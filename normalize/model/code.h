// One decoded method. The same shape for every format and instruction set, in buffers that are reused.
#pragma once

#include <cstdint>
#include <forward_list>
#include <span>
#include <string>
#include <vector>

#include "normalize/model/listing.h"
#include "normalize/model/slots.h"
#include "normalize/model/statements.h"

namespace jitgate {

enum class Bank : uint8_t { none, general, vector, scalable, mask, zero };

struct Register {
  Bank bank = Bank::none;
  uint8_t number = 0;
  uint8_t bytes = 0;
  uint8_t form = 0;  // the instruction set's own: a high byte, or a lane layout

  bool operator==(const Register&) const = default;
  explicit operator bool() const { return bank != Bank::none; }
  bool is_vector() const { return bank == Bank::vector || bank == Bank::scalable; }

  // Its place in a set of Slots; -1 for no register, and for the zero register.
  int slot() const {
    if (bank == Bank::general) return number;
    if (bank == Bank::mask) return first_mask_slot + number % mask_slots;
    return is_vector() ? first_vector_slot + number : -1;
  }
};

// `address`, `cookie` and `varying` stand for values that differ from run to run.
enum class OperandKind : uint8_t { text, reg, immediate, memory, label, address, cookie, varying };

struct Operand {
  enum Flag : uint8_t {
    absolute = 1,      // memory at a run-specific address
    in_data = 2,       // memory in the method's own data, named by `text`
    writes_back = 4,   // arm64 pre-index
    opens_list = 8,    // arm64 `{`
    closes_list = 16,  // arm64 `}`
    decorates = 32,    // x86 `{k1}`, which belongs to the operand before it
    has_amount = 64,   // text followed by `value`, such as a shift
    cut = 128,         // memory whose address perf did not print
  };

  OperandKind kind = OperandKind::text;
  uint8_t flags = 0;
  uint8_t bytes = 0;  // of memory, only where no other operand implies it
  uint8_t scale = 0;
  Register reg;  // or the base of memory
  Register index;
  int64_t value = 0;  // an immediate, a displacement, or the index of a label's instruction
  Text text;

  bool has(Flag flag) const { return (flags & flag) != 0; }
  bool is(OperandKind other) const { return kind == other; }
  bool is_constant_memory() const { return has(absolute) || has(in_data); }
};

// Operation classes: all that code outside isa/ knows about an instruction.
enum class Kind : uint8_t {
  other,
  padding,
  junk,    // data that a disassembler took for code
  prefix,  // printed on a line of its own; joins the next instruction
  move,
  constant_part,
  page_address,
  address_math,
  add,
  subtract,
  logic,
  shift,
  multiply,
  divide,
  compare,
  select,
  set_flag,
  push,
  pop,
  jump,
  branch,
  call,
  ret,
  trap,
  clear_upper,
  scalar_float,
  vector_transfer,  // one lane, to or from a general register or memory
  vector_move,
  vector_broadcast,
  vector_shuffle,
  vector_bitwise,  // scalar floating point uses these too
  vector_math,
};

// Works on all lanes of a vector, or on one register as a whole.
constexpr bool is_vector(Kind kind) { return kind >= Kind::vector_move; }
constexpr bool uses_vector_registers(Kind kind) { return kind >= Kind::scalar_float; }

// Operations that take the same time. isa/cores.cpp has the figures.
enum class TimingClass : uint8_t {
  integer,
  none,  // a copy or a zeroing that renaming takes care of, or a bare load or store
  shift,
  shifted_operand,
  select,
  bit_count,
  bit_scatter,
  multiply,
  wide_multiply,
  divide,
  long_divide,
  branch,
  atomic,
  fence,
  block_operation,
  float_add,
  float_multiply,
  fused_multiply,
  float_divide,
  double_divide,
  float_root,
  double_root,
  float_compare,
  convert,
  transfer,
  vector_integer,
  vector_shift,
  vector_multiply,
  shuffle,
  permute,
  reduce,
  make_mask,
  cipher,
  hash_round,
  carryless_multiply,
  dot_product,
  ordered_reduce,
  long_lookup,
  two_step_integer,  // it also rounds, saturates to a narrower type, or accumulates
  reciprocal_estimate,
  variable_blend,
  convert_and_transfer,
  compress,
  compress_store,
  masked_store,
  gather,
  scatter,
};

struct Operation {
  enum Flag : uint16_t {
    known = 1,
    no_result = 2,   // does not write its first operand
    overwrites = 4,  // writes its first operand without reading it
    divides = 8,
    on_unsigned = 16,  // a branch on an unsigned comparison
    on_overflow = 32,
    no_operands = 64,
    sets_flags = 128,  // all but the carry, which some instructions leave alone
    sets_carry = 256,
    reads_flags = 512,
    reads_carry = 1024,
    on_equal = 2048,  // a branch that is taken for equal values, or for zero
    on_unequal = 4096,
    ignores_equal_sources = 8192,  // as `xor r, r` does
  };

  Kind kind = Kind::other;
  TimingClass timing = TimingClass::integer;
  uint16_t flags = 0;
  uint8_t condition = 0;  // of a branch; the opposite is `condition ^ 1`
  uint8_t detail = 0;     // the instruction set's own

  bool has(Flag flag) const { return (flags & flag) != 0; }
};

// The symbol of a jump to a part of the method that an excerpt does not show.
constexpr Text not_shown = "(not shown)";

struct Instruction {
  Text mnemonic;
  Text symbol;  // the callee, or what an address stands for
  uint32_t mnemonic_hash = 0;
  uint32_t first_operand = 0;
  Operation op;
  uint8_t operand_count = 0;
  uint8_t prefix = 0;  // the instruction set's own
  int32_t label = -1;  // in Code::labels, if something jumps here
  int32_t offset = -1;
  float samples = 0;  // percent of the method
  float weight = -1;  // the JIT's bbWeight

  bool is(Kind kind) const { return op.kind == kind; }
  bool computes_with_vectors() const {
    return is_vector(op.kind) && !is(Kind::vector_move) && !op.has(Operation::ignores_equal_sources);
  }
  bool leaves_excerpt() const { return symbol == not_shown; }
  bool transfers_control() const { return is(Kind::jump) || is(Kind::branch) || is(Kind::call); }
  bool never_falls_through() const { return is(Kind::jump) || is(Kind::ret) || is(Kind::trap); }
};

// A line of the constants after the code: either values, or one case of a jump table.
struct DataLine {
  Text label;
  Text unit;
  Text values;
  int32_t target = -1;
};

struct Code {
  Arch arch = Arch::unknown;
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;
  std::vector<Text> labels;  // as the listing spells them
  std::vector<DataLine> data;
  SourceNotes source;  // no part of its fingerprint
  std::forward_list<std::string> owned;
  Text damage;             // why the method cannot be trusted; empty if it can
  int unplaced_jumps = 0;  // conditional jumps whose target the listing does not show
  bool is_excerpt = false;
  bool has_elisions = false;  // lines were left out between those that are there
  bool sampled = false;
  double sample_count = 0;

  int size() const { return static_cast<int>(instructions.size()); }
  const Instruction& operator[](int index) const { return instructions[static_cast<size_t>(index)]; }
  Instruction& operator[](int index) { return instructions[static_cast<size_t>(index)]; }
  Text keep(std::string text) { return owned.emplace_front(std::move(text)); }

  std::span<const Operand> operands_of(const Instruction& instruction) const {
    return {operands.data() + instruction.first_operand, instruction.operand_count};
  }
  std::span<Operand> operands_of(const Instruction& instruction) {
    return {operands.data() + instruction.first_operand, instruction.operand_count};
  }

  // The instruction that this one names in its last operand, or -1.
  int target_of(const Instruction& instruction) const {
    if (instruction.operand_count == 0) return -1;
    const Operand& last = operands_of(instruction).back();
    return last.is(OperandKind::label) ? static_cast<int>(last.value) : -1;
  }

  // A call, or a jump that may be a tail call.
  bool leaves_by(const Instruction& instruction) const {
    return (instruction.is(Kind::call) || instruction.is(Kind::jump)) && target_of(instruction) < 0;
  }

  // Whether the last instruction could end a method.
  bool ends_properly() const {
    int last = size() - 1;
    while (last >= 0 && ((*this)[last].is(Kind::padding) || (*this)[last].is(Kind::junk))) --last;
    return last >= 0 && (*this)[last].never_falls_through();
  }

  void clear() {
    instructions.clear();
    operands.clear();
    labels.clear();
    data.clear();
    source.clear();
    owned.clear();
    damage = {};
    unplaced_jumps = 0;
    is_excerpt = false;
    has_elisions = false;
    sampled = false;
    sample_count = 0;
  }
};

}  // namespace jitgate
