#include "engine/report/escape.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>

namespace jitgate {
namespace {

// The length of the UTF-8 character at the start, or 0 if it is malformed or must not be shown.
size_t printable_length(Text text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  constexpr size_t longest_character = 4;
  const Text start = text.substr(0, longest_character);
  if (utf8::find_invalid(start.begin(), start.end()) == start.begin()) return 0;
  Text::const_iterator end = start.begin();
  const uint32_t point = utf8::next(end, start.end());
  const bool breaks_xml = point == 0xFFFE || point == 0xFFFF;
  const bool controls = point < 0xA0 || (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return breaks_xml || controls ? 0 : static_cast<size_t>(end - start.begin());
}

// A word, or what a sentence quotes in backticks, apart from the punctuation around it.
struct Phrase {
  Text opening;
  Text core;
  Text closing;
  bool is_quoted = false;
};

constexpr Text closing_punctuation = ".,:;)?!\"";

Phrase take_phrase(Text& text) {
  Phrase phrase = {text.substr(0, text.find_first_not_of("(\""))};
  text.remove_prefix(phrase.opening.size());
  // The JIT's own backtick, as in List`1, has more of the name after it.
  if (const size_t close = text.starts_with('`') ? text.find('`', 1) : npos; close != npos && close > 1) {
    const Text rest = text.substr(close + 1);
    phrase.closing = before(rest, " ");
    if (phrase.closing.find_first_not_of(closing_punctuation) == npos) {
      phrase.core = text.substr(1, close - 1);
      phrase.is_quoted = true;
      text = rest.substr(phrase.closing.size());
      return phrase;
    }
  }
  const Text word = before(text, " ");
  text.remove_prefix(word.size());
  size_t end = word.find_last_not_of(closing_punctuation) + 1;
  // Those of a signature are part of it.
  auto open = std::ranges::count(word.substr(0, end), '(') - std::ranges::count(word.substr(0, end), ')');
  for (; open > 0 && end < word.size() && word[end] == ')'; --open) ++end;
  phrase.core = word.substr(0, end);
  phrase.closing = word.substr(end);
  return phrase;
}

bool is_plain_word(Text word) {
  if (word.size() > 1 && is_digit(word[word.size() - 2])) consume_suffix(word, "x");
  return word.empty() || word == "->" || word == ".NET" ||
         consists_of(word, [](char c) { return is_digit(c) || c == '.' || c == '%' || c == '+'; }) ||
         consists_of(word, [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '\''; });
}

}  // namespace

std::string plain_text(Text text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const size_t length = printable_length(text);
    // GitHub obeys `::` at the start of a line and `##[` anywhere; Azure obeys `##vso[` anywhere.
    const bool command = (text.starts_with("::") && trim(out).empty()) ||
                         (text.starts_with("##") &&
                          (text.substr(2).starts_with("[") || equals_ignoring_case(text.substr(2, 4), "vso[")));
    if (length == 0 || command) {
      out += text[0] == '\t' ? " " : fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

std::string plain_lines(Text text) {
  const auto is_plain = [](char c) { return (c >= ' ' && c <= '~' && c != '#') || c == '\n'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const bool ends_line = contains(text, '\n');
    out.append(plain_text(take_until(text, '\n'))).append(ends_line ? "\n" : "");
  }
  return out;
}

std::string markup_text(Text text) {
  std::string out;
  for (const char c : plain_text(text)) {
    if (contains("<>&\"'", c)) {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  return out;
}

std::string markdown_code(Text text, bool in_table) {
  std::string code = plain_text(text);
  // A backslash before a pipe would undo the pipe's escape in some renderers.
  if (in_table) code = replace_all(replace_all(code, "\\|", "\\ |"), "|", "\\|");
  std::string ticks = "`";
  while (contains(code, ticks)) ticks += '`';
  const Text pad = ticks.size() > 1 || code.empty() ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", ticks, pad, code);
}

std::string markdown_text(Text text, bool in_table) {
  std::string out;
  while (!(text = trim_left(text)).empty()) {
    const Phrase phrase = take_phrase(text);
    out.append(out.empty() ? "" : " ").append(phrase.opening);
    out.append(phrase.is_quoted || !is_plain_word(phrase.core) ? markdown_code(phrase.core, in_table)
                                                               : std::string(phrase.core));
    out.append(phrase.closing);
  }
  return out;
}

std::string shortened(Text text, size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  size_t end = most_bytes - 3;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace jitgate
