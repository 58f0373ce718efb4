// The lines of one symbol. Column widths vary, so each line is taken apart by its tokens:
//
//     --stdio2      12.50  10: ↑ jl 10             values, label, arrow, bytes, instruction
//     the TUI       12.50 │10: ↑ jl 10             the same, with a bar after the values
//     --stdio       12.50 :   97:  jl 90 <NAME+0x10>   values, `:`, address, bytes, instruction
#include <fmt/core.h>

#include <algorithm>

#include "normalize/read/perf.h"

namespace jitgate::perf {
namespace {

// Arrows, the TUI's bars and lines, and whatever a wrong code page made of them.
Text without_drawing(Text text) {
  while (!text.empty() && (is_blank(text[0]) || static_cast<signed char>(text[0]) < 0 || text[0] == '?'))
    text.remove_prefix(1);
  while (!text.empty() && (is_blank(text.back()) || static_cast<signed char>(text.back()) < 0)) text.remove_suffix(1);
  return text;
}

bool is_byte(Text token) { return token.size() == 2 && is_hex(token); }

class BodyReader {
 public:
  BodyReader(const Method& method, CodeBuilder& builder)
      : method_(method),
        builder_(builder),
        is_screen_(contains(method.body, screen_bar)),
        body_(is_screen_ ? builder.code.keep(replace_all(method.body, screen_bar, " ")) : method.body) {
    for (Text rest = body_; !rest.empty();) {
      const Text line = take_line(rest);
      stdio_ = stdio_ || first_token(line) == ":";
      counts_ = counts_ || is_one_of(first_token(line), {"Samples", "Period"});
      Text last = line;
      while (is_percentage(first_token(last))) take_token(last);
      raw_bytes_ = raw_bytes_ ||
                   (!counts_ && is_byte(take_token(last)) && is_byte(take_token(last)) && is_byte(take_token(last)));
      branch_columns_ = branch_columns_ || contains(line, " IPC ");
    }
    raw_bytes_ = raw_bytes_ && !stdio_ && !branch_columns_ && !contains_any(method.body, {"↓", "↑"});
  }

  void read() {
    for (Text rest = body_; !rest.empty();) read_line(take_line(rest));
    Code& code = builder_.code;
    // The screen shows only a window of the method, which is worth judging if it has most of the samples.
    constexpr double most_of_the_samples = 80;
    code.is_excerpt = is_screen_ && total_ >= most_of_the_samples;
    if (code.is_excerpt) builder_.start_address = 0;
    builder_.finish(stdio_ || raw_bytes_ || (is_arm() && !is_screen_) ? Targets::by_offset : Targets::by_label);
    if (method_.role != Role::managed || !code.damage.empty()) return;
    // Each share is rounded to a hundredth, so many of them can add up to a little less than the whole.
    const bool samples_missing = percentages_ > 0 && method_.share < 0 && total_ < 99 - 0.005 * percentages_;
    const bool target_missing =
        std::ranges::any_of(local_jumps_, [&](int index) { return code.target_of(code[index]) < 0; }) ||
        std::ranges::any_of(code.instructions, &Instruction::leaves_excerpt);
    const bool is_partial = !code.ends_properly() || samples_missing || target_missing || code.unplaced_jumps > 0;
    if (is_partial && !code.is_excerpt) code.damage = damage::cut_short;
    code.has_elisions = code.is_excerpt = code.is_excerpt && is_partial;
    if (code.size() == 0) code.damage = damage::no_code;
  }

 private:
  bool is_arm() const { return builder_.code.arch == Arch::arm64; }

  // Takes the value columns, and returns the first: that of the group's leading event.
  std::optional<double> take_values(Text& line) {
    constexpr size_t first_column_end = 8;
    const Text start = line;
    std::optional<double> first;
    for (Text rest = line;; line = rest) {
      const Text token = take_token(rest);
      if (is_one_of(token, {"Percent", "Samples", "Period", "IPC", "Cycle"})) continue;
      const bool whole = consists_of(token, is_digit) && (counts_ || stdio_ || branch_columns_);
      if (!whole && !is_percentage(token)) return first;
      // Where the percentage is blank, only its column tells an IPC from it.
      if (branch_columns_ && span_between(start, token).size() + token.size() > first_column_end) continue;
      if (!first) first = parse_real(token);
      if (!whole) last_was_percentage_ = true;
    }
  }

  void read_line(Text line) {
    last_was_percentage_ = false;
    const Text whole = line;
    const std::optional<double> value = take_values(line);
    line = trim_left(line);
    if (stdio_ && !consume(line, ":")) return;
    line = without_drawing(line);
    if (line.ends_with(">:")) {
      Text address = stdio_ ? line.substr(before(line, " <").rfind(' ') + 1) : line;
      consume(address, "0x");
      if (const auto start = parse_hex(first_token(address))) start_address_ = *start;
    }
    if (line.ends_with(":") || (stdio_ && !value)) return;
    int64_t offset = raw_bytes_ ? next_offset_ : -1;
    if (is_arm() && !is_screen_) offset = int64_t{4} * builder_.code.size();
    Text label;
    if (const size_t colon = line.find(':'); colon != npos && is_hex(line.substr(0, colon))) {
      label = line.substr(0, colon);
      offset = static_cast<int64_t>(parse_hex(label).value_or(0) - (stdio_ ? start_address_ : 0));
      line = without_drawing(line.substr(colon + 1));
    }
    for (; is_byte(first_token(line)); ++next_offset_) take_token(line);
    if (!label.empty() && !stdio_) builder_.label(label);
    // Source lines, with `--source`, have no value, label or arrow.
    const bool trusted = value || !label.empty();
    if (!trusted && looks_like_source(line)) return;
    Instruction* const instruction = builder_.add(without_own_name(line), trusted || is_lone_word(line));
    if (instruction == nullptr) return builder_.pass_over(line);
    instruction->samples = static_cast<float>(std::max(0.0, value.value_or(0)));
    instruction->offset = static_cast<int32_t>(offset);
    if (last_was_percentage_) {
      total_ += instruction->samples;
      ++percentages_;
    }
    if (contains(whole, "↓") || inside_) local_jumps_.push_back(builder_.code.size() - 1);
  }

  static bool looks_like_source(Text line) {
    return line.ends_with(";") || line.ends_with("{") || contains(before(line, "//"), " = ");
  }

  // An unknown mnemonic without operands, unless it is prose after the end.
  bool is_lone_word(Text line) const {
    return builder_.code.size() > 0 && !builder_.code.ends_properly() && consists_of(line, is_word_char);
  }

  // The symbol's own name stands for every address. It becomes an offset where it is a local target, else ADDR.
  Text without_own_name(Text line) {
    inside_ = false;
    Text operands = line;
    const Text mnemonic = take_token(operands);
    const Operation op = builder_.isa.operation_named(mnemonic);
    const bool jumps = op.kind == Kind::jump || op.kind == Kind::branch;
    if (!is_arm()) line = before(line, " # ");
    // capstone and LLVM give a target as a bare address.
    const size_t last = line.find_last_of(" \t,") + 1;
    if (Text target = line.substr(last); jumps && (consume(target, "#0x") || consume(target, "0x")) && is_hex(target)) {
      return builder_.code.keep(
          fmt::format("{}{:x}", line.substr(0, last), parse_hex(target).value_or(0) - start_address_));
    }
    for (size_t at = line.size() - std::min(line.size(), operands.size()); at < line.size(); ++at) {
      const size_t length = own_name_length(line.substr(at), method_.name);
      if (length == 0) continue;
      Text head = line.substr(0, at);
      Text tail = line.substr(at + length);
      const bool after_address = consume_suffix(head, " <");
      if (after_address) head = head.substr(0, head.find_last_of(" \t,") + 1);
      const size_t plus = tail.rfind("+0x");
      const Text distance = plus == npos ? "0" : tail.substr(plus + 3, tail.find_first_of(">,", plus) - plus - 3);
      if (jumps && after_address && distance.size() <= 5) {
        inside_ = op.kind == Kind::branch;
        return builder_.code.keep(std::string(head).append(distance));
      }
      // In AT&T syntax the name can be the first operand of two.
      const size_t rest = std::min(tail.rfind(",%"), tail.rfind(", %"));
      tail = rest == npos ? Text{} : tail.substr(rest);
      return builder_.code.keep(std::string(head).append("ADDR").append(tail));
    }
    return line;
  }

  const Method& method_;
  CodeBuilder& builder_;
  bool is_screen_;
  Text body_;
  std::vector<int> local_jumps_;
  uint64_t start_address_ = 0x80;  // where `perf inject` puts the code, unless the listing says otherwise
  int64_t next_offset_ = 0;
  double total_ = 0;
  int percentages_ = 0;
  bool stdio_ = false;
  bool counts_ = false;
  bool raw_bytes_ = false;
  bool branch_columns_ = false;
  bool last_was_percentage_ = false;
  bool inside_ = false;
};

}  // namespace

bool is_percentage(Text token) {
  const size_t point = token.size() - 3;
  return token.size() >= 4 && token.size() <= 6 && (token[point] == '.' || token[point] == ',') &&
         consists_of(token.substr(0, point), is_digit) && consists_of(token.substr(point + 1), is_digit);
}

size_t own_name_length(Text text, Text symbol) {
  if (symbol.empty() || text.empty() || text[0] != symbol[0]) return 0;
  const auto common = static_cast<size_t>(std::ranges::mismatch(text, symbol).in1 - text.begin());
  // perf cuts an operand at its first `>`, and a line at 255 bytes.
  constexpr size_t long_enough = 150;
  if (common == symbol.size() || symbol[common] == '>') return common;
  if (common < long_enough) return 0;
  // Without line breaks, the next instruction may start as the name would have gone on.
  const bool ends_at_word = common == text.size() || (is_blank(text[common]) && !is_blank(text[common - 1]));
  return ends_at_word ? common : std::min(common, text.rfind(' ', common - 1));
}

void decode(const Method& method, CodeBuilder& builder) { BodyReader(method, builder).read(); }

}  // namespace jitgate::perf
