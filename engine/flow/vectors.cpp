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
    if (!previous.is(Kind::vector_bitwise) && !previous.is(Kind::vector_move) && !previous.is(Kind::vector_broadcast))
      break;
    for (const Operand& operand : code.operands_of(previous))
      has_constant = has_constant || operand.is_constant_memory();
  }
  if (!has_constant || (first > 0 && is_vector(code[first - 1].op.kind))) return;
  for (int index = first; index <= test; ++index) {
    if (!analysis.notes[index].copies) analysis.notes[index].vector_bits = 0;
  }
}

}  // namespace

void note_vectors(Analysis& analysis) {
  constexpr int scalar_register_bits = 128;
  const Code& code = analysis.code;
  Slots vectors;
  Slots scalars = isa_for(code.arch).scalar_arguments;
  for (int index = 0; index < code.size(); ++index) {
    const Kind kind = code[index].op.kind;
    if (kind == Kind::call) vectors = scalars = {};
    // A loop at the very start is a fragment's, whose registers hold anything.
    if (index == 0 && analysis.block_at(0).loop >= 0) scalars = {};
    if (!uses_vector_registers(kind)) continue;
    const Effects& effects = analysis.effects[index];
    const bool has_variable = effects.memory != nullptr && !effects.memory->is_constant_memory();
    const bool has_data = has_variable && !analysis.on_stack(*effects.memory);
    const bool loads_vector = effects.loads && (has_data ? is_vector(kind) : has_variable && kind == Kind::vector_move);
    const bool from_vector = effects.reads.meets(vectors) || loads_vector;
    const bool from_scalar = !from_vector && effects.reads.meets(scalars);
    const bool wide = effects.vector_bits > scalar_register_bits;
    const bool has_inputs = effects.reads.meets(vector_registers) || has_data;

    bool works = false;
    // Scalar code never multiplies or divides all lanes.
    const bool is_only_for_vectors =
        effects.timing >= TimingClass::float_multiply && effects.timing <= TimingClass::double_root;
    if (kind == Kind::vector_math) works = wide || !from_scalar || is_only_for_vectors;
    if (kind == Kind::vector_bitwise) works = has_inputs && (wide || from_vector);
    Note& note = analysis.notes[index];
    note.copies = kind == Kind::vector_move && has_data;
    if (works || note.copies) note.vector_bits = static_cast<uint16_t>(effects.vector_bits);
    if (kind == Kind::vector_bitwise && code[index].op.has(Operation::no_result))
      forget_literal_comparison(analysis, index);

    const bool gives_vector = works || (from_vector && is_vector(kind));
    const bool gives_scalar =
        kind == Kind::scalar_float || (from_scalar && !gives_vector && kind != Kind::vector_transfer &&
                                       kind != Kind::vector_shuffle && kind != Kind::vector_broadcast);
    const Slots written = effects.writes & vector_registers;
    vectors = gives_vector ? vectors | written : vectors.without(written);
    scalars = gives_scalar ? scalars | written : scalars.without(written);
  }
}

}  // namespace jitgate
