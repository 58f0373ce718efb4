#include "normalize/read/line_cache.h"

#include <xxhash.h>

#include <array>
#include <cstring>

namespace jitgate {
namespace {

constexpr size_t longest_line = 53;

// Its views point into the line that was first parsed, which may be gone; they are only ever moved to a new line.
struct Entry {
  uint8_t length = 0;
  uint8_t dialect = 0;
  bool has_views = false;
  std::array<char, longest_line> text{};
  uintptr_t first_seen_at = 0;
  Instruction instruction;
  std::array<Operand, 3> operands;
};

constexpr size_t entry_count = 4096;

uintptr_t address_of(Text text) { return reinterpret_cast<uintptr_t>(text.data()); }

void move_view(Text& view, const Entry& entry, Text line) {
  const uintptr_t offset = address_of(view) - entry.first_seen_at;
  if (offset < entry.length) view = {line.data() + offset, view.size()};
}

void append(const Entry& entry, Text line, Code& code) {
  Instruction& instruction = code.instructions.emplace_back(entry.instruction);
  instruction.first_operand = static_cast<uint32_t>(code.operands.size());
  for (size_t i = 0; i < instruction.operand_count; ++i) code.operands.push_back(entry.operands[i]);
  if (!entry.has_views) return;
  move_view(instruction.mnemonic, entry, line);
  move_view(instruction.symbol, entry, line);
  for (Operand& operand : code.operands_of(instruction)) move_view(operand.text, entry, line);
}

void remember(Entry& entry, Text line, uint8_t dialect, const Code& code) {
  const Instruction& instruction = code.instructions.back();
  entry.length = static_cast<uint8_t>(line.copy(entry.text.data(), line.size()));
  entry.dialect = dialect;
  entry.first_seen_at = address_of(line);
  entry.instruction = instruction;
  entry.has_views = !instruction.symbol.empty() || address_of(instruction.mnemonic) - address_of(line) < line.size();
  for (size_t i = 0; i < instruction.operand_count; ++i) {
    entry.operands[i] = code.operands_of(instruction)[i];
    entry.has_views = entry.has_views || !entry.operands[i].text.empty();
  }
}

}  // namespace

bool parse_with_cache(const Isa& isa, Text text, bool bare_hex, Code& code) {
  if (text.empty() || text.size() > longest_line) return isa.parse(text, bare_hex, code);
  thread_local std::vector<Entry> entries(entry_count);
  Entry& entry = entries[XXH3_64bits(text.data(), text.size()) % entry_count];
  const auto dialect = static_cast<uint8_t>(static_cast<int>(code.arch) * 2 + (bare_hex ? 1 : 0));
  if (entry.length == text.size() && entry.dialect == dialect &&
      std::memcmp(entry.text.data(), text.data(), text.size()) == 0) {
    append(entry, text, code);
    return true;
  }
  const auto owned_before = code.owned.begin();
  if (!isa.parse(text, bare_hex, code)) return false;
  if (code.owned.begin() == owned_before && code.instructions.back().operand_count <= entry.operands.size())
    remember(entry, text, dialect, code);
  return true;
}

}  // namespace jitgate
