// A vector register does not make vector code. Math.Abs is `vandpd xmm0, xmm0, [mask]`, Math.Min a run of packed
// compares and blends, and a struct is copied through xmm0. So each register carries what is known of its value, and
// an operation that scalar code also uses counts only if real vector data flows into it.
#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

// The JIT expands `text == "literal"` into loads, bit operations with constants, and a test. Its width follows the
// literal's length, and nobody wrote it as vector code.
void forget_literal_comparison(Analysis& analysis, int test) {
  const Code& code = analysis.code;
  int first = test;
  bool has_constant = false;
  for (; first > analysis.block_at(test).begin; --first) {
    const Instruction& previous = code[first - 1];
    if (!previous.is(Kind::vector_bitwise) && !previous.is(Kind::vector_move)) break;
    for (const Operand& operand : code.operands_of(previous))
      has_constant = has_constant || operand.is_constant_memory();
  }
  if (!has_constant || (first > 0 && code[first - 1].op.kind > Kind::vector_move)) return;
  for (int index = first; index <= test; ++index) {
    if (!analysis.notes[index].copies) analysis.notes[index].vector_bits = 0;
  }
}

}  // namespace

void note_vectors(Analysis& analysis) {
  constexpr int scalar_register_bits = 128;
  const Code& code = analysis.code;
  uint64_t vectors = 0;
  uint64_t scalars = 0;
  for (int index = 0; index < code.size(); ++index) {
    const Kind kind = code[index].op.kind;
    if (kind == Kind::call) vectors = scalars = 0;
    if (kind < Kind::scalar_float) continue;
    const Effects effects = analysis.effects(index);
    const bool has_data =
        effects.memory != nullptr && !effects.memory->is_constant_memory() && !analysis.on_stack(*effects.memory);
    const bool from_vector = (effects.reads & vectors) != 0 || (has_data && effects.loads && kind >= Kind::vector_move);
    const bool from_scalar = !from_vector && (effects.reads & scalars) != 0;
    const bool wide = effects.vector_bits > scalar_register_bits;
    const bool has_inputs = effects.reads >> 32 != 0 || has_data;

    bool works = false;
    if (kind == Kind::vector_math) works = wide || !from_scalar;
    if (kind == Kind::vector_bitwise) works = has_inputs && (wide || from_vector);
    Note& note = analysis.notes[index];
    note.copies = kind == Kind::vector_move && has_data;
    if (works || note.copies) note.vector_bits = static_cast<uint16_t>(effects.vector_bits);
    if (kind == Kind::vector_bitwise && code[index].op.has(Operation::no_result))
      forget_literal_comparison(analysis, index);

    const bool is_vector = works || (from_vector && kind >= Kind::vector_move);
    const bool is_scalar = kind == Kind::scalar_float ||
                           (from_scalar && !is_vector && kind != Kind::vector_transfer && kind != Kind::vector_shuffle);
    const uint64_t written = effects.writes >> 32 << 32;
    vectors = is_vector ? vectors | written : vectors & ~written;
    scalars = is_scalar ? scalars | written : scalars & ~written;
  }
}

}  // namespace jitgate
