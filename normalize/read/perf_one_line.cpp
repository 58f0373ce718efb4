// A listing that went through a web page is one line:
//
//     0.03 39: vmovups zmm4,ZMMWORD PTR [rdi+r8*2] 8.22 ↓ jne 185 vzeroupper pop rbp ← ret
//
// A value, a label or an arrow starts an instruction, and so does any word at which no operand is due.
#include <algorithm>

#include "normalize/read/perf.h"

namespace jitgate::perf {
namespace {

Text skip_preamble(Text text, Text symbol) {
  text = trim_left(text);
  consume(text, "Percent");
  if (!trim_left(text).starts_with("Disassembly of section")) return text;
  text = after(text, ":");
  // The address and `<name>:`, which a page may have stripped to `:`, and then `name():`.
  const size_t title = text.substr(0, 2 * symbol.size() + 64).rfind("():");
  return title == npos ? after(text, ":") : text.substr(title + 3);
}

bool is_label(Text token) { return token.ends_with(":") && is_hex(token.substr(0, token.size() - 1)); }
bool is_arrow(Text token) { return static_cast<signed char>(token[0]) < 0; }

int open_brackets(Text token) {
  return static_cast<int>(std::ranges::count_if(token, [](char c) { return c == '[' || c == '{'; }) -
                          std::ranges::count_if(token, [](char c) { return c == ']' || c == '}'; }));
}

// `# 298 <NAME+0x218>` with or without its tag, `// #11544`, `// hi = pmore`, or `// b.lo, b.ul`.
void skip_comment(Text& text, Text symbol) {
  Text token = take_token(text);
  if (first_token(text) == "=") {
    take_token(text);
    token = take_token(text);
  }
  while (token.ends_with(",")) token = take_token(text);
  Text rest = text;
  if (consume(rest, "<")) rest.remove_prefix(own_name_length(rest, symbol));
  if (rest.size() < text.size() || first_token(rest).ends_with(">")) {
    // A name that was cut has no `+0x218>` after it.
    if (!rest.empty() && !is_blank(rest[0])) take_token(rest);
    text = trim_left(rest);
  } else if (const size_t end = rest.substr(0, symbol.size() + 16).find("]+0x"); end != npos) {
    // What stripping left of a name with `>` in it, if it is the end of this symbol's.
    if (symbol.ends_with(rest.substr(0, end + 1))) take_token(text = rest.substr(end));
  }
}

// A symbol is one operand, whatever blanks it holds.
Text take_operand(Text& text, Text symbol) {
  const Text start = text;
  const size_t bracket = text.starts_with("<") ? 1 : 0;
  const size_t name = own_name_length(text.substr(bracket), symbol);
  size_t end = name == 0 ? 0 : bracket + name;
  while (end < text.size() && !is_blank(text[end])) ++end;
  text = trim_left(text.substr(end));
  return start.substr(0, end);
}

}  // namespace

std::string restore_lines(Text body, Text symbol) {
  const Isa& isa = isa_for(guess_arch(body));
  std::string lines;
  Text previous;  // the last token of the instruction so far
  bool previous_is_mnemonic = false;
  int depth = 0;
  for (Text text = trim_left(skip_preamble(body, symbol)); !text.empty();) {
    const Text token = take_operand(text, symbol);
    if (token == "#" || token == "//") {
      skip_comment(text, symbol);
      continue;
    }
    const bool leads = is_percentage(token) || is_label(token) || is_arrow(token);
    const bool continues = !previous.empty() && !leads &&
                           (depth > 0 || previous.ends_with(",") || token[0] == '<' || token[0] == '{' ||
                            isa.continues(previous, previous_is_mnemonic, token));
    if (!previous.empty() && !continues) {
      lines += '\n';
      depth = 0;
    }
    lines.append(" ").append(token);
    if (!contains(token, ' ')) depth += open_brackets(token);
    // After a prefix, the mnemonic is still to come.
    const bool after_prefix = continues && previous_is_mnemonic && isa.is_prefix(previous);
    previous_is_mnemonic = !continues || after_prefix;
    previous = leads ? Text{} : token;
  }
  return lines + '\n';
}

}  // namespace jitgate::perf
