// The lines of one method as the JIT prints them, with or without addresses, code bytes, GC information and weights.
#include <algorithm>

#include "normalize/read/jit.h"
#include "normalize/read/rows.h"
#include "normalize/read/tears.h"

namespace jitgate::jit {
namespace {

// The blanks before the JIT's instructions on x86. It has more on arm64.
constexpr Text column = "       ";

bool is_code_bytes(Text token) {
  return token.size() % 2 == 0 && consists_of(token, [](char c) { return is_digit(c) || (c >= 'A' && c <= 'F'); });
}

int32_t offset_in(Text comment) {
  const auto offset = parse_integer(first_token(after(comment, "offset=")));
  return offset && *offset >= 0 && *offset <= INT32_MAX ? static_cast<int32_t>(*offset) : -1;
}

class LineReader {
 public:
  LineReader(Text body, CodeBuilder& builder) : body_(body), builder_(builder), code_(builder.code) {}

  int run() {
    for (Text rest = body_; !rest.empty();) read(take_line(rest));
    if (code_.is_excerpt) builder_.match_addresses_to_labels();
    return builder_.finish(builder_.start_address < 0 ? Targets::by_label : Targets::by_address);
  }

 private:
  void read(Text line) {
    size_t indent = 0;
    while (indent < line.size() && is_blank(line[indent])) ++indent;
    line.remove_prefix(indent);
    if (line.empty()) return check_for_tear(line);
    if (line.starts_with(";;")) return end_group(line);
    // In the column of the JIT's own instructions, even an unknown mnemonic is one.
    if (is_lower(line[0]) && is_jit_output() && code_.data.empty() && is_in_column(line, indent)) {
      add_in_column(line);
    } else if (is_jit_output() && code_.data.empty() && add_with_code_bytes(line, indent)) {
      return;
    } else if (((is_jit_output() && contains(line, column)) || !builder_.add_elision(line)) && line[0] != ';' &&
               !builder_.add_data(line)) {
      const int instructions = code_.size();
      read_other(line, indent);
      if (code_.size() == instructions && taken_indent_ == 0) taken_indent_ = indent;
    }
  }

  void add_in_column(Text line) {
    if ((!add(line, true) || has_words_in_it(code_)) && code_.damage.empty()) code_.damage = damage::torn;
  }

  // Only these lines show where each instruction starts.
  bool add_with_code_bytes(Text line, size_t indent) {
    constexpr size_t least_mnemonic_column = 26;
    Text rest = line;
    const Text bytes = take_token(rest);
    if (indent < column.size() || indent + line.size() - rest.size() < least_mnemonic_column || rest.empty() ||
        !is_lower(rest[0]) || !is_code_bytes(bytes))
      return false;
    const int32_t start = offset_;
    add_in_column(rest);
    if (start >= 0 && start < INT32_MAX / 2) offset_ = start + static_cast<int32_t>(bytes.size() / 2);
    return true;
  }

  bool is_in_column(Text line, size_t indent) {
    if (indent_ == 0 && indent >= column.size() && !is_code_bytes(first_token(line))) indent_ = indent;
    if (indent_ == 0 || indent == indent_) return indent_ > 0;
    return indent + taken_indent_ == indent_ && starts_with_mnemonic(line);
  }

  bool starts_with_mnemonic(Text line) const {
    return !line.empty() && builder_.isa.operation_named(first_token(line)).has(Operation::known);
  }

  // Hand-picked lines have remarks between them, not a program's output.
  bool is_jit_output() const { return in_listing_ && !code_.is_excerpt; }

  void read_other(Text line, size_t indent) {
    if (read_addressed(line)) return;
    Text rest = line;
    const Text first = take_token(rest);
    if ((is_label(first) && (first.starts_with("G_M") || rest.empty() || !is_jit_output())) ||
        (offset_in_label(first) && !is_jit_output())) {
      start_group(before(first, ":"), rest);
      if (!rest.empty() && rest[0] != ';' && !add(rest, false)) builder_.pass_over(rest);
      return;
    }
    const bool has_bytes = !rest.empty() && is_code_bytes(first);
    // A log line such as "call completed" is out of column, and has nothing that an operand would.
    const bool out_of_column = in_listing_ && indent_ > 0 && indent != indent_ && !has_bytes;
    if (out_of_column) check_for_tear({});
    if (out_of_column && builder_.isa.operation_named(first).kind == Kind::call && rest.size() > 4 &&
        rest.find_first_of(":_[") == npos)
      return;
    // Output without a line break of its own runs into the next instruction.
    const Text past_output = out_of_column && is_jit_output() ? trim_left(after(line, column)) : Text{};
    if (starts_with_mnemonic(past_output) && add(past_output, true)) return;
    if (add(has_bytes ? rest : line, false)) {
      if (!has_bytes) indent_ = indent;
    } else if ((line[0] == '+' || line[0] == '-') && add(line.substr(1), false)) {
      code_.damage = damage::is_a_diff;
    } else if (line[0] != '*') {
      check_for_tear(line);
      builder_.pass_over(line);
    }
  }

  static bool is_label(Text token) {
    return consume_suffix(token, ":") && consists_of(token, [](char c) { return is_word_char(c) || c == '.'; });
  }

  // A debugger's row, or that of a JIT dump: `IN000d: 000041 mov ...`.
  bool read_addressed(Text line) {
    if (consume(line, ">>>") || consume(line, "=>")) line = trim_left(line);
    const Text first = take_token(line);
    if (first.starts_with("IN") && first.size() == Text("IN000d:").size() && is_label(first)) {
      if (is_hex(first_token(line)) && is_digit(line[0])) take_token(line);
      return add(line, false);
    }
    const std::optional<uint64_t> address = address_in(first);
    if (!address) return false;
    if (!has_addresses_) has_addresses_ = has_address_column(body_);
    if (!*has_addresses_) return false;
    if (builder_.start_address < 0) builder_.start_address = static_cast<int64_t>(*address & INT64_MAX);
    offset_ = static_cast<int32_t>(*address - static_cast<uint64_t>(builder_.start_address));
    const Text instruction = code_.keep(plain_instruction(line, code_.arch));
    if (!add(instruction, true) && code_.damage.empty()) builder_.pass_over(instruction);
    return true;
  }

  void check_for_tear(Text next_line) {
    if (!is_jit_output() || !code_.damage.empty() || !code_.data.empty()) return;
    if (ends_in_torn_instruction(code_) || is_rest_of_instruction(next_line)) code_.damage = damage::torn;
  }

  bool add(Text text, bool trusted) {
    Instruction* const instruction = builder_.add(text, trusted);
    if (instruction == nullptr) return false;
    instruction->offset = std::exchange(offset_, -1);
    instruction->weight = weight_;
    taken_indent_ = 0;
    return true;
  }

  void start_group(Text label, Text comment) {
    in_listing_ = in_listing_ || label.starts_with("G_M");
    if (label.starts_with("G_M") || !is_jit_output()) builder_.label(label);
    group_start_ = code_.size();
    offset_ = offset_in(comment);
    weight_ = weight_in(comment);
  }

  // The line with a group's weight comes after the group.
  void end_group(Text comment) {
    const float weight = weight_in(comment);
    if (weight < 0) return;
    for (; group_start_ < code_.size(); ++group_start_) code_[group_start_].weight = weight;
  }

  static float weight_in(Text comment) {
    const size_t at = comment.size() < 10 ? npos : comment.find("bbWeight=");
    return at == npos ? -1
                      : static_cast<float>(parse_real(before(first_token(comment.substr(at + 9)), ",")).value_or(-1));
  }

  Text body_;
  CodeBuilder& builder_;
  Code& code_;
  size_t indent_ = 0;
  size_t taken_indent_ = 0;  // by output that was written into the blanks before the next instruction
  int group_start_ = 0;
  int32_t offset_ = -1;
  float weight_ = -1;
  bool in_listing_ = false;
  std::optional<bool> has_addresses_;
};

}  // namespace

int read_lines(Text body, CodeBuilder& builder) { return LineReader(body, builder).run(); }

bool has_bare_hex(Text body) {
  bool tight_commas = false;
  for (Text rest = body; !rest.empty() && !tight_commas;) {
    const Text operands = after(before(take_line(rest), ";"), ",");
    tight_commas = !operands.empty() && !is_blank(operands[0]) && !contains(operands, ')');
  }
  return tight_commas && !contains_any(body, {"0x", "G_M"});
}

void read_footer(Text footer, Method& method) {
  consume(footer, ":");
  const auto bytes = parse_decimal(before(first_token(footer), ","));
  if (bytes && *bytes <= INT32_MAX) method.code_bytes = static_cast<int32_t>(*bytes);
  const auto score = parse_real(before(first_token(after(before(footer, " for method"), "PerfScore ")), ","));
  if (score) method.perf_score = static_cast<float>(*score);
}

}  // namespace jitgate::jit
