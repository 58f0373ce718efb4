// Instructions as text, in the one spelling that canonical text and all reports use.
#pragma once

#include "normalize/model/code.h"

namespace jitgate {

// `numbered` gives L1, L2, ... in order, which no padding or run can change.
enum class Labels : uint8_t { as_listed, numbered };

// Where each operand is in the printed text; a trailing symbol counts as one more.
struct Piece {
  size_t begin = 0;
  size_t end = 0;
};

// Empty where nothing jumps to the instruction.
std::string label_text(const Code& code, int index, Labels labels = Labels::as_listed);

std::string instruction_text(const Code& code, int index, Labels labels = Labels::as_listed,
                             std::vector<Piece>* pieces = nullptr);

std::string data_text(const Code& code, const DataLine& line, Labels labels = Labels::as_listed);

}  // namespace jitgate
