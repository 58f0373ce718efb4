#include "tests/engine/kernels.h"

namespace jitgate::test {

const std::vector<Piece>& all_pieces() {
  static const std::vector<Piece> pieces = {
      {"instruction-cost", "lea r8d, [rcx+#]"},
      {"instruction-cost", "mov r8d, [r15+#] | xor r8d, ecx | lea r9d, [r8+1] | and r9d, ecx"},
      {"instruction-cost", "vsqrtps xmm3, xmm4"},
      {"dependency-chain", "imul r14d, r14d"},
      {"dependency-chain", "xor r14d, ecx"},
      {"dependency-chain", "vaddsd xmm5, xmm5, xmm6 | vmulsd xmm5, xmm5, xmm6"},
      {"division", "mov eax, ecx | xor edx, edx | div r10d"},
      {"bounds-check", "cmp ecx, r11d | jae IG03"},
      {"allocation", "call CORINFO_HELP_NEWSFAST"},
      {"lock", "lock | inc dword ptr [r15]"},
      {"call", "call [Lib.Help:Listed(int)]"},
      {"call", "call [Other.Log:Unlisted(int)]"},
      {"call", "call [System.Text.StringBuilder:Append(byref,int):this]"},
      {"call", "call [System.Math:Pow(double,double):double]"},
      {"runtime-helper", "call CORINFO_HELP_CHKCASTCLASS"},
  };
  return pieces;
}

std::string Kernel::listing(Text name) const {
  std::string body = "IG02: | mov ecx, [rbx] | ";
  if (bits != 0) body += fmt::format("vpaddd {0}0, {0}0, [rbx] | ", bits == 256 ? "ymm" : "xmm");
  if (exits_early) body += "cmp ecx, r12d | je IG04 | ";
  for (const KernelStep& step : steps) {
    const std::string number = std::to_string(100 + 4 * step.number);
    if (step.is_conditional) body += fmt::format("cmp ecx, {0} | jl IG{0} | ", number);
    for (const Piece& piece : step.pieces) body += replace_all(piece.instructions, "#", number) + " | ";
    if (step.is_conditional) body += fmt::format("IG{}: | ", number);
  }
  body += fmt::format("add rbx, {} | cmp rbx, r13 | jb IG02 | ", bits == 0 ? 4 : bits / 8);
  return jit_method(body + "IG04: | ret | IG03: | call CORINFO_HELP_RNGCHKFAIL | int3", name) +
         jit_method("imul eax, edi | imul eax, [rsi] | ret", "Lib.Help:Listed(int)");
}

Kernel Dice::kernel() {
  Kernel kernel = {.bits = std::array{0, 0, 128, 256}[below(4)], .exits_early = below(4) == 0};
  for (size_t left = below(5); left > 0; --left) kernel = with_more(kernel);
  return kernel;
}

Kernel Dice::with_more(Kernel kernel) {
  std::vector<KernelStep>& steps = kernel.steps;
  const size_t place = below(steps.size() + 1);
  if (place == steps.size() || below(2) == 0)
    steps.insert(steps.begin() + static_cast<ptrdiff_t>(place), {steps_++, below(3) == 0});
  steps[place].pieces.insert(steps[place].pieces.end(), below(4) == 0 ? 4 : 1, piece());
  return kernel;
}

Kernel Dice::edited(Kernel kernel) {
  if (below(4) == 0 && kernel.bits != 0) kernel.bits -= 128;
  if (below(4) == 0 && !kernel.steps.empty())
    kernel.steps.erase(kernel.steps.begin() + static_cast<ptrdiff_t>(below(kernel.steps.size())));
  for (size_t left = below(3); left > 0; --left) kernel = with_more(kernel);
  return kernel;
}

}  // namespace jitgate::test
