#include "normalize/read/rows.h"

#include <algorithm>

#include "normalize/isa/isa.h"
#include "normalize/isa/syntax.h"

namespace jitgate {
namespace {

constexpr Text ellipsis = "\xE2\x80\xA6";
constexpr Text left_arrow = "\xE2\x86\x90";

int count_tokens(Text text) {
  int count = 0;
  while (!take_token(text).empty()) ++count;
  return count;
}

// `fadd s0, s1, s2` starts with hexadecimal digits too, but no mnemonic follows them.
Text without_code_bytes(Text row) {
  for (Text rest = row;; row = rest) {
    const Text token = take_token(rest);
    const Text next = first_token(rest);
    const bool is_followed = is_hex(next) || (could_be_mnemonic(next) && guess_arch(next) == Arch::unknown);
    if (token.size() % 2 != 0 || !is_hex(token) || !is_followed) return trim_left(row);
  }
}

// WinDbg splits a 64-bit number with a backtick, and gives it no other mark.
std::string with_plain_numbers(Text text) {
  constexpr size_t half = 8;
  std::string plain(text);
  for (size_t tick = plain.find('`', half); tick != npos; tick = plain.find('`', tick + 1)) {
    if (!address_in(Text(plain).substr(tick - half, 2 * half + 1))) continue;
    plain.erase(tick, 1).insert(tick - half, "0x");
  }
  return plain;
}

// Visual Studio prints `NAME+1Bh (07FF9A1C01203h)`, and SOS `00007ff9a1c01203 (NAME, mdToken: 06000001)`.
std::string plain_target(Text mnemonic, Text target, Kind kind) {
  const size_t open = address_in(first_token(target)) ? target.find(" (") : target.rfind(" (");
  std::string text = std::string(mnemonic) + " ";
  if (open == npos || !target.ends_with(")")) return text.append(target);
  Text outside = trim(target.substr(0, open));
  Text inside = target.substr(open + 2, target.size() - open - 3);
  const bool is_address_inside = address_in(inside).has_value();
  Text name = is_address_inside ? outside : before(inside, ", mdToken");
  consume(name, "JitHelp: ");
  const bool is_local = kind == Kind::branch || (kind == Kind::jump && contains(name, "+0"));
  if (is_local) return text.append(is_address_inside ? inside : outside);
  return outside.ends_with("]") && !is_address_inside ? text.append(outside).append("; ").append(name)
                                                      : text.append(name);
}

}  // namespace

Text without_remark(Text line) {
  size_t end = line.size();
  for (const char mark : {'<', left_arrow[0]}) {
    for (size_t at = line.find(mark, 1); at < end; at = line.find(mark, at + 1)) {
      // Generated names have `<<-ctor>` and `<<<Main>`.
      const Text rest = line.substr(at);
      if (starts_with_any(rest, {"<--", left_arrow}) ||
          (is_blank(line[at - 1]) && starts_with_any(rest, {"<-", "<=", "<<< ", "<<<<", "<< "})))
        end = at;
    }
  }
  return trim_right(line.substr(0, end));
}

bool is_elision(Text line) {
  line = trim(line);
  if (consume(line, ";") || consume(line, "//")) line = trim_left(line);
  if (!line.empty() && contains("[(<", line[0])) line.remove_prefix(1);
  // The JIT draws alignment boundaries with a long row of dots.
  return (starts_with_any(line, {"...", ". . .", ellipsis, "snip"})) && !contains(line, " boundary ");
}

bool looks_like_label(Text text) {
  if (text.starts_with("G_M")) return true;
  const auto is_label_char = [](char c) { return is_hex_digit(c) || c == 'L' || c == '_'; };
  return (consume(text, "M") || consume(text, "L") || consume(text, "IG")) && consists_of(text, is_label_char);
}

std::optional<uint64_t> offset_in_label(Text token) {
  constexpr size_t least_digits = 4;
  consume_suffix(token, ":");
  return consume(token, "L") && token.size() >= least_digits ? parse_hex(token) : std::nullopt;
}

bool looks_like_code(Text line, Arch arch) {
  // A sample, an address, code bytes and a mnemonic can come before `dword ptr [rax]`.
  constexpr int most_tokens_before = 7;
  constexpr int most_tokens_of_operand = 5;
  if (trim(line).ends_with(";")) return false;
  line = trim(without_remark(before(before(line, ";"), "//")));
  if (!contains(line, ',') || contains_any(line, {" = ", ": ", "\""}) || contains(".?!:{", line.back())) return false;
  const std::string lower = lower_case(line);
  const Arch found = guess_arch(lower);
  if (found == Arch::unknown || (arch != Arch::unknown && (found == Arch::arm64) != (arch == Arch::arm64)))
    return false;
  Text operands = lower;
  const Text first = take_until(operands, ',');
  const Text second = trim(take_until(operands, ','));
  const bool ends_in_operand =
      first.ends_with("]") ||
      guess_arch(lower.substr(first.rfind(' ') + 1, first.size() - first.rfind(' '))) != Arch::unknown;
  const int most_in_second = contains(second, '[') ? most_tokens_of_operand : 1;
  return ends_in_operand && count_tokens(first) <= most_tokens_before && count_tokens(second) <= most_in_second;
}

std::optional<uint64_t> address_in(Text token) {
  constexpr size_t least_digits = 8;
  constexpr size_t longest = 20;
  consume_suffix(token, ":");
  consume_suffix(token, "h");
  consume(token, "0x");
  if (token.size() < least_digits || token.size() > longest || !is_hex_digit(token[0])) return std::nullopt;
  return parse_hex(replace_all(token, "`", ""));
}

bool has_address_column(Text lines) {
  constexpr uint64_t longest_instruction = 15;
  constexpr int enough_rows = 16;
  int steps = 0;
  int rising = 0;
  std::optional<uint64_t> previous;
  while (!lines.empty() && steps < enough_rows) {
    const std::optional<uint64_t> address = address_in(first_token(take_line(lines)));
    if (!address) continue;
    if (previous) ++steps;
    if (previous && *address > *previous && *address - *previous <= longest_instruction) ++rising;
    previous = address;
  }
  return rising > 0 && 2 * rising >= steps;
}

std::string plain_instruction(Text row, Arch arch) {
  // At the current instruction WinDbg adds what its memory operand holds.
  const std::string plain =
      with_plain_numbers(trim(before(before(without_remark(without_code_bytes(row)), " ds:0"), " ss:0")));
  Text operands = plain;
  const Text mnemonic = take_token(operands);
  const Kind kind = isa_for(arch).operation_named(mnemonic).kind;
  if (kind == Kind::call || kind == Kind::jump || kind == Kind::branch) return plain_target(mnemonic, operands, kind);
  // A handle's name follows it in brackets.
  return plain.ends_with(")") && !contains(plain, "(reloc") ? std::string(before(plain, " (")) : plain;
}

}  // namespace jitgate
