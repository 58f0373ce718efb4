#include "normalize/read/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "normalize/isa/syntax.h"
#include "normalize/read/rows.h"
#include "normalize/support/limits.h"

namespace jitgate {
namespace {

std::optional<int64_t> parse_address(Text text) {
  text = first_token(text);
  consume(text, "#");
  consume(text, "0x");
  consume_suffix(text, "h");
  const auto value = parse_hex(text);
  return value && *value < (uint64_t{1} << 62) ? std::optional(static_cast<int64_t>(*value)) : std::nullopt;
}

// The JIT's `-5 instr` counts from the next instruction, and its `pc+8 (1 instructions)` in bytes from this one.
std::optional<int64_t> instructions_away(Text text) {
  const bool in_bytes = consume(text, "pc");
  if (!in_bytes && !text.ends_with(" instr")) return std::nullopt;
  const auto count = parse_integer(first_token(text));
  if (!count || *count != sign_extend(*count, 4)) return std::nullopt;
  return in_bytes ? *count / 4 : *count + 1;
}

bool is_name(Text text) {
  return !text.empty() && !is_digit(text[0]) && !starts_with_any(text, {"#", "$", "(reloc"}) &&
         !is_hex(first_token(text)) && text != "ADDR" && !looks_like_label(text);
}

}  // namespace

CodeBuilder::CodeBuilder(Code& code_to_fill, DecodeBuffers& buffers)
    : code(code_to_fill),
      isa(isa_for(code.arch)),
      lines_(buffers.lines),
      labels_(buffers.labels),
      slots_(buffers.slots) {
  labels_.clear();
}

Instruction* CodeBuilder::add(Text text, bool trusted) {
  if (code.instructions.size() >= limits::method_instructions) code.damage = damage::too_long;
  if (!code.damage.empty() || !lines_.parse(isa, text, bare_hex, code)) return nullptr;
  Instruction& instruction = code.instructions.back();
  if (trusted) return &instruction;
  // Prose can start with a mnemonic too: "add this to the project".
  const auto operands = code.operands_of(instruction);
  const bool has_register = std::ranges::any_of(operands, [](const Operand& o) { return o.reg || o.index; });
  const bool has_words = std::ranges::any_of(operands, [](const Operand& o) { return o.is(OperandKind::text); });
  const bool lacks_operands =
      operands.empty() && !instruction.op.has(Operation::no_operands) && instruction.op.kind > Kind::prefix;
  if (has_register || (instruction.op.has(Operation::known) && !has_words && !lacks_operands)) return &instruction;
  code.operands.resize(instruction.first_operand);
  code.instructions.pop_back();
  return nullptr;
}

bool CodeBuilder::add_data(Text line) {
  DataLine data;
  if (starts_with_any(line, {"RWD", "CNS"})) data.label = take_token(line);
  if (data.label.empty() && code.data.empty()) return false;
  data.unit = take_token(line);
  if (!is_one_of(data.unit, {"db", "dw", "dd", "dq"})) return false;
  data.values = trim(before(line, ";"));
  if (contains(line, "; case ") || data.values.starts_with("G_M")) {
    data.values = first_token(contains(line, "; case ") ? after(line, "; case ") : data.values);
    data.target = 0;
  } else if (contains_any(data.values, {"  ", "\t"})) {
    std::string spaced;
    while (!data.values.empty()) spaced.append(spaced.empty() ? "" : " ").append(take_token(data.values));
    data.values = code.keep(std::move(spaced));
  }
  code.data.push_back(data);
  return true;
}

bool CodeBuilder::add_elision(Text line) {
  if (!is_elision(line)) return false;
  code.is_excerpt = code.has_elisions = true;
  return true;
}

void CodeBuilder::pass_over(Text line) {
  constexpr size_t longest_quoted = 60;
  if (!code.damage.empty() || !looks_like_code(line, code.arch)) return;
  code.damage =
      code.keep(fmt::format("a line of its listing cannot be read: {}", trim(line).substr(0, longest_quoted)));
}

void CodeBuilder::match_addresses_to_labels() {
  // Further than this from a conditional jump's target, an unconditional one leaves the method.
  constexpr int64_t reach = 0x4000;
  std::multimap<int64_t, Operand*> by_address;
  std::set<Text> named;
  for (const Kind kind : {Kind::branch, Kind::jump}) {
    for (const Instruction& instruction : code.instructions) {
      if (!instruction.is(kind) || instruction.operand_count == 0) continue;
      Operand& target = code.operands_of(instruction).back();
      if (!target.is(OperandKind::label)) continue;
      const std::optional<int64_t> address = parse_address(target.text);
      if (!address) {
        named.insert(target.text);
      } else if (kind == Kind::branch || by_address.empty() || std::abs(*address - by_address.begin()->first) < reach) {
        by_address.emplace(*address, &target);
      }
    }
  }
  std::vector<int64_t> addresses;
  for (const auto& [address, target] : by_address) {
    if (addresses.empty() || addresses.back() != address) addresses.push_back(address);
  }
  std::vector<Text> names;
  for (const Label& label : labels_) {
    if (addresses.size() == labels_.size() || !named.contains(label.name)) names.push_back(label.name);
  }
  if (names.size() != addresses.size()) return;
  for (const auto& [address, target] : by_address)
    target->text = names[static_cast<size_t>(std::ranges::lower_bound(addresses, address) - addresses.begin())];
}

// A debugger shows every address, so one near the excerpt that is not in it belongs to the rest of the method.
bool CodeBuilder::is_not_shown(const Instruction& jump, Text target) const {
  constexpr int64_t usual_method_bytes = 0x1000;
  if (!code.is_excerpt || !(jump.is(Kind::branch) || jump.is(Kind::jump))) return false;
  if (looks_like_label(target)) return true;
  const std::optional<int64_t> address = parse_address(target);
  if (!address) return jump.is(Kind::branch) && consists_of(target, is_word_char) && is_name(target);
  return start_address >= 0 && (jump.is(Kind::branch) || std::abs(*address - start_address) < usual_method_bytes);
}

void CodeBuilder::index_labels() {
  slots_.assign(std::bit_ceil(labels_.size() * 2 + 1), -1);
  for (size_t i = 0; i < labels_.size(); ++i) {
    size_t slot = hash_text(labels_[i].name) & (slots_.size() - 1);
    for (; slots_[slot] >= 0; slot = (slot + 1) & (slots_.size() - 1)) {
      if (labels_[static_cast<size_t>(slots_[slot])].name != labels_[i].name) continue;
      // Prose has its "Note:" as often as it likes.
      if (!looks_like_label(labels_[i].name) && !is_hex(labels_[i].name)) break;
      code.damage = "a label occurs twice in its listing, so it holds parts of two methods";
      return;
    }
    slots_[slot] = static_cast<int>(i);
  }
}

int CodeBuilder::find_label(Text name) const {
  for (size_t slot = hash_text(name) & (slots_.size() - 1); slots_[slot] >= 0;
       slot = (slot + 1) & (slots_.size() - 1)) {
    const Label& label = labels_[static_cast<size_t>(slots_[slot])];
    if (label.name == name) return label.index < code.size() ? label.index : -1;
  }
  return -1;
}

int CodeBuilder::find_offset(int64_t offset) const {
  const auto found = std::ranges::lower_bound(code.instructions, offset, {}, &Instruction::offset);
  const bool exact = offset >= 0 && found != code.instructions.end() && found->offset == offset;
  return exact ? static_cast<int>(found - code.instructions.begin()) : -1;
}

int CodeBuilder::find_target(int from, Text text, Targets targets) const {
  if (const auto away = instructions_away(text)) {
    return from + *away >= 0 && from + *away < code.size() ? static_cast<int>(from + *away) : -1;
  }
  if (targets == Targets::by_label) return -1;
  if (consume(text, "$"))
    return find_offset(code[from].offset + sign_extend(parse_integer(text).value_or(INT32_MIN), 4));
  const auto address = parse_address(text);
  if (!address || (targets == Targets::by_address && start_address < 0)) return -1;
  return find_offset(targets == Targets::by_address ? *address - start_address : *address);
}

// Without the method's address, it is the one that lands every conditional jump on an instruction, if only one does.
void CodeBuilder::guess_start_address() {
  constexpr size_t enough = 32;
  std::vector<int64_t> addresses;
  for (const Instruction& instruction : code.instructions) {
    if (!instruction.is(Kind::branch) || instruction.operand_count == 0 || addresses.size() == enough) continue;
    if (const auto address = parse_address(code.operands_of(instruction).back().text)) addresses.push_back(*address);
  }
  if (addresses.empty()) return;
  std::multimap<int, int64_t, std::greater<>> candidates;
  for (const Instruction& instruction : code.instructions) {
    const int64_t start = addresses[0] - instruction.offset;
    int score = start % 16 == 0 ? 1 : 0;
    for (const int64_t address : addresses) {
      const int index = find_offset(address - start);
      // Code after a jump or return can only be reached as a target.
      score += index <= 0 ? -1000 : static_cast<int>(code[index - 1].never_falls_through()) * 2;
    }
    if (score >= 0) candidates.emplace(score, start);
  }
  if (!candidates.empty() && candidates.count(candidates.begin()->first) == 1)
    start_address = candidates.begin()->second;
}

void CodeBuilder::mark(int index, Text name) {
  if (code[index].label >= 0) return;
  code[index].label = static_cast<int>(code.labels.size());
  code.labels.push_back(name);
}

int CodeBuilder::finish(Targets targets) {
  index_labels();
  if (!code.damage.empty()) return 0;
  if (targets == Targets::by_address && start_address < 0) guess_start_address();
  int missing = 0;
  for (int index = 0; index < code.size(); ++index) {
    Instruction& instruction = code[index];
    if (instruction.operand_count == 0) continue;
    for (Operand& other : code.operands_of(instruction).first(instruction.operand_count - 1)) {
      if (other.is(OperandKind::label)) other = make_operand(OperandKind::text, other.text);
    }
    Operand& operand = code.operands_of(instruction).back();
    if (!operand.is(OperandKind::label)) continue;
    const Text text = operand.text;
    const int labelled = find_label(text);
    const bool may_be_local = !instruction.is(Kind::call) && !instruction.is(Kind::page_address);
    const int target = labelled >= 0 || !may_be_local ? labelled : find_target(index, text, targets);
    operand = target >= 0 ? make_operand(OperandKind::label, {}, target) : make_operand(OperandKind::address);
    if (target >= 0) {
      mark(target, labelled >= 0 ? text : Text{});
    } else if (is_not_shown(instruction, text)) {
      instruction.symbol = not_shown;
    } else if (is_name(text) && !(instruction.is(Kind::branch) && contains(text, "+0x"))) {
      instruction.symbol = text;
    } else {
      missing += looks_like_label(text) ? 1 : 0;
      code.unplaced_jumps += instruction.is(Kind::branch) ? 1 : 0;
    }
  }
  for (DataLine& line : code.data) {
    if (line.target < 0) continue;
    line.target = find_label(line.values);
    missing += line.target < 0 && !code.is_excerpt ? 1 : 0;
    if (line.target >= 0) mark(line.target, std::exchange(line.values, {}));
  }
  return missing;
}

}  // namespace jitgate
