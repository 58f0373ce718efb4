// The lines of one method as the JIT prints them, with or without code bytes, GC information and weights.
#include <algorithm>

#include "normalize/read/jit.h"

namespace jitgate::jit {
namespace {

bool is_code_bytes(Text token) {
  return token.size() % 2 == 0 && consists_of(token, [](char c) { return is_digit(c) || (c >= 'A' && c <= 'F'); });
}

int32_t offset_in(Text comment) {
  const auto offset = parse_integer(first_token(after(comment, "offset=")));
  return offset && *offset >= 0 && *offset <= INT32_MAX ? static_cast<int32_t>(*offset) : -1;
}

class LineReader {
 public:
  explicit LineReader(CodeBuilder& builder) : builder_(builder), code_(builder.code) {}

  void read(Text line) {
    size_t indent = 0;
    while (indent < line.size() && is_blank(line[indent])) ++indent;
    line.remove_prefix(indent);
    if (line.empty()) return;
    if (line[0] == ';') {
      if (line.starts_with(";;")) end_group(line);
    } else if (is_lower(line[0]) && indent == indent_ && indent > 0 && code_.data.empty()) {
      add(line, true);
    } else if (!builder_.add_data(line)) {
      read_other(line, indent);
    }
  }

 private:
  void read_other(Text line, size_t indent) {
    Text rest = line;
    const Text first = take_token(rest);
    if (first.ends_with(":") &&
        consists_of(first.substr(0, first.size() - 1), [](char c) { return is_word_char(c) || c == '.'; }) &&
        (first.starts_with("G_M") || rest.empty() || !in_listing_)) {
      start_group(first.substr(0, first.size() - 1), rest);
      if (!rest.empty() && rest[0] != ';') add(rest, false);
      return;
    }
    const bool has_bytes = !rest.empty() && is_code_bytes(first);
    // A log line such as "call completed" is out of column, and has nothing that an operand would.
    const bool out_of_column = in_listing_ && indent_ > 0 && indent != indent_ && !has_bytes;
    if (out_of_column && builder_.isa.operation_named(first).kind == Kind::call && rest.size() > 4 &&
        rest.find_first_of(":_[") == npos)
      return;
    if (add(has_bytes ? rest : line, false)) {
      if (!has_bytes) indent_ = indent;
    } else if ((line[0] == '+' || line[0] == '-') && add(line.substr(1), false)) {
      code_.damage = damage::is_a_diff;
    } else if (in_listing_ && line[0] != '*') {
      // Output without a line break of its own runs into the next instruction.
      constexpr Text column = "       ";
      if (!contains(line, column) || !add(trim_left(after(line, column)), false)) check_for_tear(line);
    }
  }

  // The program's own lines are ignored, unless they split one of the listing's in two.
  void check_for_tear(Text line) {
    const auto has_words = [&](const Instruction& instruction) {
      return !instruction.op.has(Operation::known)
                 ? instruction.op.kind == Kind::other && instruction.operand_count == 0
                 : code_.arch != Arch::arm64 &&
                       std::ranges::any_of(code_.operands_of(instruction), [](const Operand& o) {
                         return o.is(OperandKind::text) && !o.has(Operand::decorates);
                       });
    };
    const bool is_remainder = line[0] == ',' || contains_any(line, {" ptr [", "G_M000_"});
    if (is_remainder || (code_.size() > 0 && has_words(code_.instructions.back()))) code_.damage = damage::torn;
  }

  bool add(Text text, bool trusted) {
    Instruction* const instruction = builder_.add(text, trusted);
    if (instruction == nullptr) return false;
    instruction->offset = std::exchange(offset_, -1);
    instruction->weight = weight_;
    return true;
  }

  void start_group(Text label, Text comment) {
    in_listing_ = in_listing_ || label.starts_with("G_M");
    if (label.starts_with("G_M") || !in_listing_) builder_.label(label);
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

  CodeBuilder& builder_;
  Code& code_;
  size_t indent_ = 0;
  int group_start_ = 0;
  int32_t offset_ = -1;
  float weight_ = -1;
  bool in_listing_ = false;
};

}  // namespace

int read_lines(Text body, CodeBuilder& builder) {
  LineReader reader(builder);
  while (!body.empty()) reader.read(take_line(body));
  return builder.finish();
}

void read_footer(Text footer, Method& method) {
  consume(footer, ":");
  const auto bytes = parse_decimal(before(first_token(footer), ","));
  if (bytes && *bytes <= INT32_MAX) method.code_bytes = static_cast<int32_t>(*bytes);
  const auto score = parse_real(before(first_token(after(before(footer, " for method"), "PerfScore ")), ","));
  if (score) method.perf_score = static_cast<float>(*score);
}

}  // namespace jitgate::jit
