// `objdump -d` of GNU or LLVM, which is how people look at Native AOT. Code bytes and relocations are optional:
//
//     0000000000001130 <Lib_K__Sum>:
//         1138:  75 f6            jne    1130 <Lib_K__Sum>
//         113a:  e8 00 00 00 00   call   113f <Lib_K__Sum+0xf>
//                113b: R_X86_64_PLT32  RhpNewFast-0x4
#include <fmt/core.h>

#include <algorithm>

#include "normalize/read/builder.h"
#include "normalize/read/formats.h"
#include "normalize/read/rows.h"

namespace jitgate {
namespace objdump {
namespace {

struct Row {
  uint64_t address = 0;
  Text text;  // the instruction or relocation; empty where the row only goes on with code bytes
};

std::optional<Row> row_in(Text line) {
  constexpr size_t arm64_word_digits = 8;
  Text label = take_token(line);
  const std::optional<uint64_t> address = consume_suffix(label, ":") ? parse_hex(label) : std::nullopt;
  if (!address || line.empty()) return std::nullopt;
  const auto is_arrow = [](char c) { return contains("/\\|-+>X,'", c); };  // of --visualize-jumps
  const auto is_no_code = [&](Text token) {
    return consists_of(token, is_arrow) || (is_hex(token) && (token.size() == 2 || token.size() == arm64_word_digits));
  };
  while (is_no_code(first_token(line))) take_token(line);
  return Row{*address, without_remark(line)};
}

bool is_relocation(const Row& row) {
  return starts_with_any(row.text, {"R_", "IMAGE_REL_", "ARM64_RELOC_", "X86_64_RELOC_"});
}

// The name in `0000000000001130 <Lib_K__Sum>:`; empty for any other line.
Text symbol_in_heading(Text line) {
  const bool has_address = is_hex(take_token(line));
  return has_address && consume(line, "<") && consume_suffix(line, ">:") ? line : Text{};
}

// The compiler writes `_` for every dot, and `__` before the method. That can only be undone where names hold no `_` of
// their own, as in the core library, whose throw helpers and known callees matter to the rules.
std::string readable_name(Text symbol) {
  Text rest = symbol;
  const size_t method = consume(rest, "S_P_CoreLib_") ? rest.rfind("__") : npos;
  if (method == npos || contains(rest.substr(method), '>')) return std::string(symbol);
  std::string type = replace_all(before(rest.substr(0, method), "<"), "_", ".");
  if (const Text arguments = after(rest.substr(0, method), "<"); !arguments.empty() && contains(type, '.')) {
    type[type.rfind('.')] = '`';
    type += fmt::format("[{}]", arguments.substr(0, arguments.rfind('>')));
  }
  return fmt::format("{}:{}", type, rest.substr(method + 2));
}

// Rows that someone copied without their heading. Other tools' labels are not on every row, and debuggers' addresses
// are longer, and have no `<name+0x8>` after a jump.
Text take_fragment(Text& text) {
  constexpr int least_rows = 3;
  constexpr uint64_t longest_instruction = 15;
  while (!text.empty()) {
    const Text start = text;
    int rows = 0;
    std::optional<uint64_t> previous;
    for (Text rest = text; !rest.empty(); text = rest, ++rows) {
      const std::optional<Row> row = row_in(take_line(rest));
      if (!row || (previous && (row->address <= *previous || row->address - *previous > longest_instruction))) break;
      previous = row->address;
    }
    const Text fragment = span_between(start, text);
    if (rows >= least_rows && (!address_in(first_token(fragment)) || contains(fragment, " <")) &&
        guess_arch(fragment) != Arch::unknown)
      return fragment;
    if (rows == 0) take_line(text);
  }
  return {};
}

bool recognise(Text text) {
  for (Text rest = text; contains(rest, ">:");) {
    if (!symbol_in_heading(take_line(rest)).empty()) return true;
  }
  return !take_fragment(text).empty();
}

void index(Text text, Listing& listing) {
  Text symbol;
  Text body;
  for (Text rest = text;;) {
    const Text at = rest;
    const Text line = take_line(rest);
    const Text next = symbol_in_heading(line);
    if (next.empty() && !at.empty() && !contains(line, "```")) continue;
    if (!symbol.empty()) {
      const std::string name = readable_name(symbol);
      Method& method = listing.add_method(name == symbol ? symbol : listing.keep(name), span_between(body, at));
      method.open_ended = next.empty();
      // The runtime's own C++, and the linker's stubs.
      if (symbol.starts_with("_Z") || contains_any(symbol, {"::", "@plt"})) method.role = Role::native;
    }
    if (at.empty()) break;
    std::tie(symbol, body) = std::pair(next, rest);
  }
  if (!listing.methods.empty()) return;
  for (Text fragment = take_fragment(text); !fragment.empty(); fragment = take_fragment(text))
    listing.add_method({}, fragment).excerpt = true;
}

class BodyReader {
 public:
  BodyReader(const Method& method, CodeBuilder& builder) : method_(method), builder_(builder), code_(builder.code) {}

  void read() {
    collect_rows();
    for (const auto& [row, relocation] : rows_) {
      Instruction* const instruction = builder_.add(plain_text(row, relocation));
      if (instruction == nullptr) builder_.pass_over(row.text);
      if (instruction != nullptr) instruction->offset = static_cast<int32_t>(row.address - rows_[0].first.address);
    }
    builder_.start_address = 0;
    builder_.finish(Targets::by_offset);
    if (!code_.damage.empty() || method_.role != Role::managed) return;
    if (code_.size() == 0) code_.damage = damage::no_code;
    if (method_.open_ended && (jumps_past_the_end_ || !code_.ends_properly())) code_.damage = damage::cut_short;
  }

 private:
  void collect_rows() {
    bool follows_gap = false;
    for (Text rest = method_.body; !rest.empty();) {
      const Text line = take_line(rest);
      const std::optional<Row> row = row_in(line);
      if (!row) {
        follows_gap = follows_gap || is_elision(line);
        builder_.pass_over(line);
      } else if (is_relocation(*row)) {
        if (!rows_.empty()) rows_.back().second = row->text.substr(row->text.find_last_of(" \t") + 1);
      } else if (!row->text.empty()) {
        // After the last row, `...` is how objdump prints zeros.
        if (std::exchange(follows_gap, false)) builder_.add_elision("...");
        rows_.emplace_back(*row, Text{});
      }
    }
  }

  // A local target becomes its offset, a callee its name, and any other address ADDR.
  Text plain_text(const Row& row, Text relocation) {
    const bool is_arm = code_.arch == Arch::arm64;
    const Text text = trim_right(is_arm ? before(before(row.text, "//"), ";") : before(row.text, "# "));
    const Kind kind = kind_of(text);
    const bool transfers = kind == Kind::call || kind == Kind::jump || kind == Kind::branch;
    const Text bare = before(text, " <");
    const Text head = bare.substr(0, bare.find_last_of(" \t,") + 1);
    Text last = bare.substr(head.size());
    consume(last, "0x");
    const bool ends_in_address = !head.empty() && is_hex(last) && (transfers || bare.size() < text.size());
    const uint64_t address = parse_hex(last).value_or(0);
    const Text name = relocation.empty() ? target_name(row.text) : before(before(relocation, "-0x"), "+0x");
    const bool is_callee = !name.empty() && !contains(name, "+0x") && !name.starts_with(".");
    if (!ends_in_address) {
      return transfers && is_callee && !is_arm ? code_.keep(fmt::format("{} ; {}", text, readable_name(name))) : text;
    }
    if (transfers && kind != Kind::call && relocation.empty() && is_local(address, name)) {
      // Until it is linked, a tail call jumps to the next row.
      const bool is_tail_call = kind == Kind::jump && row.address == rows_.back().first.address;
      jumps_past_the_end_ = jumps_past_the_end_ || (address > rows_.back().first.address && !is_tail_call);
      // One before the first row wraps round, and is found in no row either.
      return code_.keep(fmt::format("{}0{:x}", head, static_cast<uint32_t>(address - rows_[0].first.address)));
    }
    return code_.keep(fmt::format("{}{}", head, transfers && is_callee ? readable_name(name) : "ADDR"));
  }

  Kind kind_of(Text text) const {
    Text mnemonic = take_token(text);
    while (builder_.isa.is_prefix(mnemonic) && !text.empty()) mnemonic = take_token(text);
    const Operation op = builder_.isa.operation_named(mnemonic);
    // AT&T's `callq` and `jmpq`.
    return !op.has(Operation::known) && consume_suffix(mnemonic, "q") ? builder_.isa.operation_named(mnemonic).kind
                                                                      : op.kind;
  }

  static Text target_name(Text text) {
    const Text tagged = after(text, " <");
    return tagged.substr(0, tagged.rfind('>'));
  }

  bool is_local(uint64_t address, Text name) const {
    if (address >= rows_[0].first.address && address <= rows_.back().first.address) return true;
    return contains(name, "+0x") && (method_.name.empty() || readable_name(before(name, "+0x")) == method_.name);
  }

  const Method& method_;
  CodeBuilder& builder_;
  Code& code_;
  std::vector<std::pair<Row, Text>> rows_;  // each with the symbol of its relocation
  bool jumps_past_the_end_ = false;
};

void decode(const Method& method, CodeBuilder& builder) { BodyReader(method, builder).read(); }

}  // namespace
}  // namespace objdump

const Format objdump_format = {"objdump", objdump::recognise, objdump::index, objdump::decode};

}  // namespace jitgate
