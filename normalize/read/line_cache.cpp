#include "normalize/read/line_cache.h"

#include <xxhash.h>

#include <algorithm>
#include <functional>

#include "normalize/read/rows.h"

namespace jitgate {
namespace {

// Half a megabyte, which stays in a core's own cache beside the method's other buffers.
constexpr size_t entry_count = 2048;

// Points a view of `from` at the same characters of `to`. Returns whether it was one.
bool move_view(Text& view, Text from, Text to) {
  constexpr std::less<const char*> is_before;
  if (is_before(view.data(), from.data()) || !is_before(view.data(), from.data() + from.size())) return false;
  view = {to.data() + (view.data() - from.data()), view.size()};
  return true;
}

bool move_views(Instruction& instruction, std::span<Operand> operands, Text from, Text to) {
  bool moved = move_view(instruction.mnemonic, from, to);
  moved = move_view(instruction.symbol, from, to) || moved;
  if (instruction.symbol.empty()) instruction.symbol = {};
  for (Operand& operand : operands) {
    moved = move_view(operand.text, from, to) || moved;
    if (operand.text.empty()) operand.text = {};
  }
  return moved;
}

}  // namespace

void LineCache::append(const Entry& entry, Text line, Code& code) {
  Instruction& instruction = code.instructions.emplace_back(entry.instruction);
  instruction.first_operand = static_cast<uint32_t>(code.operands.size());
  for (size_t i = 0; i < instruction.operand_count; ++i) code.operands.push_back(entry.operands[i]);
  if (entry.has_views) move_views(instruction, code.operands_of(instruction), entry.line(), line);
}

void LineCache::remember(Entry& entry, Text line, uint8_t dialect, const Code& code) {
  entry.length = static_cast<uint8_t>(line.copy(entry.text.data(), line.size()));
  entry.dialect = dialect;
  entry.instruction = code.instructions.back();
  const auto operands = std::span(entry.operands).first(entry.instruction.operand_count);
  std::ranges::copy(code.operands_of(entry.instruction), operands.begin());
  entry.has_views = move_views(entry.instruction, operands, line, entry.line());
}

bool LineCache::parse(const Isa& isa, Text line, bool bare_hex, Code& code) {
  // A decoder that reads only a few methods would spend more on the table than it saves.
  if (line.empty() || line.size() > longest_line || ++lines_seen_ < entry_count)
    return isa.parse(without_remark(line), bare_hex, code);
  if (entries_.empty()) entries_.resize(entry_count);
  Entry& entry = entries_[XXH3_64bits(line.data(), line.size()) % entry_count];
  const auto dialect = static_cast<uint8_t>(static_cast<int>(code.arch) * 2 + (bare_hex ? 1 : 0));
  if (entry.dialect == dialect && entry.line() == line) {
    append(entry, line, code);
    return true;
  }
  const auto owned_before = code.owned.begin();
  if (!isa.parse(without_remark(line), bare_hex, code)) return false;
  if (code.owned.begin() == owned_before && code.instructions.back().operand_count <= entry.operands.size())
    remember(entry, line, dialect, code);
  return true;
}

}  // namespace jitgate
