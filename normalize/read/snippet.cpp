// Bare instructions, as they are pasted into a discussion: one method without a name.
#include <algorithm>

#include "normalize/read/formats.h"
#include "normalize/read/jit.h"

namespace jitgate {
namespace {

Text fenced_part(Text text) { return contains(text, "```") ? until_fence(after(after(text, "```"), "\n")) : text; }

// Instructions must make up most of the lines, so that a log or a source file is not taken for code.
bool recognise(Text text) {
  const Text start = fenced_part(text.substr(0, size_t{64} * 1024));
  Code code;
  code.arch = guess_arch(start);
  if (code.arch == Arch::unknown) return false;
  DecodeBuffers buffers;
  CodeBuilder builder(code, buffers);
  jit::read_lines(start, builder);
  int lines = 0;
  for (Text rest = start; !rest.empty();) {
    const Text line = trim(take_line(rest));
    lines += line.empty() || starts_with_any(line, {";", "//", "G_M"}) || line.ends_with(":") ? 0 : 1;
  }
  const auto understood = std::ranges::count_if(code.instructions, [](const Instruction& instruction) {
    return instruction.op.has(Operation::known) || instruction.op.kind != Kind::other;
  });
  return code.damage == damage::is_a_diff || (understood > 0 && understood * 2 >= lines);
}

void index(Text text, Listing& listing) {
  Method& method = listing.add_method({}, fenced_part(text));
  jit::read_footer(before(after(method.body, "; Total bytes of code"), "\n"), method);
}

void decode(const Method& method, CodeBuilder& builder) {
  // Without `0x`, and with no blank after a comma, it was copied from BenchmarkDotNet.
  bool tight_commas = false;
  for (Text rest = method.body; !rest.empty() && !tight_commas;) {
    const Text operands = after(before(take_line(rest), ";"), ",");
    tight_commas = !operands.empty() && !is_blank(operands[0]) && !contains(operands, ')');
  }
  builder.bare_hex = tight_commas && !contains_any(method.body, {"0x", "G_M"});
  jit::read_lines(method.body, builder);
  if (builder.code.size() == 0 && builder.code.damage.empty()) builder.code.damage = damage::no_code;
}

}  // namespace

const Format snippet_format = {"snippet", recognise, index, decode};

}  // namespace jitgate
