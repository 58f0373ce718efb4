// SSE, AVX and AVX-512 have too many mnemonics to list, so they are known by family. In each table, the first row with
// a pattern that matches the mnemonic, without its leading `v`, wins.
#include <algorithm>

#include "normalize/isa/x86.h"

namespace jitgate::x86 {
namespace {

struct KindFamily {
  Text patterns;
  Kind kind;
  unsigned flags = 0;
};

constexpr unsigned only_sets_flags = Operation::no_result | Operation::sets_flags | Operation::sets_carry;

constexpr auto kinds = std::to_array<KindFamily>({
    {"kortest* ktest*", Kind::compare, only_sets_flags},
    {"k*", Kind::other, Operation::overwrites},
    {"*comiss *comisd *comish", Kind::scalar_float, only_sets_flags},
    {"divss divsd divsh", Kind::scalar_float, Operation::divides},
    {"divp*", Kind::vector_math, Operation::divides},
    {"broadcast* pbroadcast*", Kind::vector_broadcast},
    {"movd movq movw pextr* pinsr* extractps insertps movlp* movhp*", Kind::vector_transfer},
    {"ptest testp*", Kind::vector_bitwise, only_sets_flags},
    {"movup* movap* movdq* movnt* lddqu", Kind::vector_move},
    {"maskmovdqu", Kind::vector_math, Operation::no_result},
    {"extract* insert* perm* shuf* unpck* movddup movsldup movshdup movhlps movlhps", Kind::vector_shuffle},
    {"pxor* xor*", Kind::vector_bitwise, Operation::ignores_equal_sources},
    {"pand* por* pternlog* pblend* and* or* blend* movmsk*", Kind::vector_bitwise},
    {"pcmpeq*", Kind::vector_math, Operation::ignores_equal_sources},
    {"p*", Kind::vector_math},
    {"*ss *sd *sh *ss2* *sd2* *sh2*", Kind::scalar_float},
    {"cmp* fixupimm* range*", Kind::vector_bitwise},
});

struct TimingFamily {
  Text patterns;
  TimingClass timing;
};

constexpr auto timings = std::to_array<TimingFamily>({
    {"movup* movap* movdq* movnt* lddqu movss movsd movsh", TimingClass::none},
    {"movd movq movw pextr* pinsr* extractps *movmsk* kmov* ptest testp*", TimingClass::transfer},
    {"k*", TimingClass::vector_integer},
    {"*comis*", TimingClass::float_compare},
    {"divsd divpd", TimingClass::double_divide},
    {"div*", TimingClass::float_divide},
    {"sqrtsd sqrtpd", TimingClass::double_root},
    {"sqrt*", TimingClass::float_root},
    {"fmadd* fmsub* fnmadd* fnmsub* dpbf16*", TimingClass::fused_multiply},
    {"mul* scalef*", TimingClass::float_multiply},
    {"rcp* rsqrt*", TimingClass::reciprocal_estimate},
    {"dpp*", TimingClass::dot_product},
    {"hadd* hsub* phadd* phsub* pconflict* mpsadbw", TimingClass::reduce},
    {"*blendv*", TimingClass::variable_blend},
    {"*2si *2usi cvtsi2* cvtusi2*", TimingClass::convert_and_transfer},
    {"add* sub* min* max* cmp* range* fixupimm* round* rndscale* get* reduce*", TimingClass::float_add},
    {"cvt*", TimingClass::convert},
    {"phmin* pmul* pmadd* pdp* psad* dbpsad*", TimingClass::vector_multiply},
    {"pclmul*", TimingClass::carryless_multiply},
    {"sha*", TimingClass::hash_round},
    {"aes* gf2p8*", TimingClass::cipher},
    {"*gather*", TimingClass::gather},
    {"*scatter*", TimingClass::scatter},
    {"*compress* *expand*", TimingClass::compress},
    {"pslldq psrldq permil* pshuf* shufp* *unpck* pack* palignr insertps mov*", TimingClass::shuffle},
    {"perm* extract* insert* shuf* align* pmov* *broadcast*", TimingClass::permute},
    {"psl* psr* prol* pror* psh*", TimingClass::vector_shift},
});

// With VEX or EVEX, only these read their first operand.
constexpr Text accumulating =
    "fmadd* fcmadd* fmsub* fnmadd* fnmsub* pternlog* pdp* dpbf16* pmadd52* permi2* permt2* pshldv* pshrdv* fixupimm* "
    "*gather*";

// Without, all do but these.
constexpr Text overwriting =
    "movup* movap* movdq* movnt* movd movq movss movsd *dup movmsk* lddqu pmov* cvtp* cvtdq* cvttp* *2si pshufd "
    "pshuflw pshufhw sqrtp* rcpp* rsqrtp* roundp* pabs* pextr* extractps phmin* aesimc aeskey*";

int lane_bytes(char letter) {
  const size_t at = Text("bwdq").find(letter);
  return at == npos ? 4 : 1 << at;
}

Detail detail_of(Text stem, bool has_vex) {
  if (matches_family("pblendm* blendm*", stem)) return blends_by_mask;
  if (!has_vex && matches_family("pblendvb blendv* sha256rnds2", stem)) return reads_xmm0;
  if (stem == "maskmovdqu") return stores_at_rdi;
  return matches_family("*gather* *scatter*", stem) ? gathers : plain;
}

}  // namespace

Operation vector_operation(Text mnemonic) {
  const bool has_vex = consume(mnemonic, "v");
  Operation op = {
      .kind = Kind::vector_math, .timing = TimingClass::vector_integer, .detail = detail_of(mnemonic, has_vex)};
  const auto matches = [&](const auto& family) { return matches_family(family.patterns, mnemonic); };
  if (const auto* const family = std::ranges::find_if(kinds, matches); family != kinds.end()) {
    op.kind = family->kind;
    op.flags = static_cast<uint16_t>(family->flags);
  }
  if (const auto* const family = std::ranges::find_if(timings, matches); family != timings.end())
    op.timing = family->timing;
  if (has_vex ? !matches_family(accumulating, mnemonic) : matches_family(overwriting, mnemonic))
    op.flags |= Operation::overwrites;
  return op;
}

int vector_access_bytes(Text mnemonic, Kind kind, int register_bytes) {
  consume(mnemonic, "v");
  if (matches_family("perm2* shuf*", mnemonic)) return register_bytes;
  if (contains_any(mnemonic, {"128", "32x4", "64x2"})) return 16;
  if (contains_any(mnemonic, {"32x8", "64x4"})) return 32;
  if (mnemonic.starts_with("pmov")) {
    // The last two letters name the lanes before and after, and memory holds the narrower.
    const int from = lane_bytes(mnemonic[mnemonic.size() - 2]);
    const int to = lane_bytes(mnemonic.back());
    return register_bytes * std::min(from, to) / std::max(from, to);
  }
  if (matches_family("cvtps2pd cvtdq2pd cvtudq2pd cvtph2ps cvtps2ph *ps2qq *ps2uqq", mnemonic))
    return register_bytes / 2;
  if (matches_family("movlp* movhp* cvtsd* cvttsd* *32x2", mnemonic)) return 8;
  if (mnemonic == "movddup" && register_bytes == 16) return 8;
  if (starts_with_any(mnemonic, {"cvtss", "cvttss"})) return 4;
  if (starts_with_any(mnemonic, {"cvtsh", "cvttsh"}) || (mnemonic.ends_with("sh") && !mnemonic.starts_with("cvt")))
    return 2;
  if (kind == Kind::scalar_float || kind == Kind::vector_broadcast || kind == Kind::vector_transfer ||
      mnemonic.starts_with("kmov")) {
    return mnemonic.ends_with("sd") ? 8 : lane_bytes(mnemonic.back());
  }
  return register_bytes;
}

int broadcast_bytes(Text mnemonic) {
  if (mnemonic.starts_with("vcvt")) return contains_any(mnemonic, {"pd2", "qq2"}) ? 8 : 4;
  return matches_family("*pd *q *qb *64x2", mnemonic) && !matches_family("vpcmpd vpunpckldq vpunpckhdq", mnemonic) ? 8
                                                                                                                   : 4;
}

}  // namespace jitgate::x86
