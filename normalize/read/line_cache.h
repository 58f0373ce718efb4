#pragma once

#include <array>

#include "normalize/isa/isa.h"

namespace jitgate {

// Most lines of a listing have been seen before, so a worker remembers the short ones that it parsed.
class LineCache {
 public:
  // As `isa.parse`.
  bool parse(const Isa& isa, Text line, bool bare_hex, Code& code);

 private:
  static constexpr size_t longest_line = 53;

  // Its views point into its own `text`, or into the instruction set's tables.
  struct Entry {
    uint8_t length = 0;
    uint8_t dialect = 0;
    bool has_views = false;
    std::array<char, longest_line> text{};
    Instruction instruction;
    std::array<Operand, 3> operands;

    Text line() const { return {text.data(), length}; }
  };

  static void remember(Entry& entry, Text line, uint8_t dialect, const Code& code);
  static void append(const Entry& entry, Text line, Code& code);

  std::vector<Entry> entries_;
  size_t lines_seen_ = 0;
};

}  // namespace jitgate
