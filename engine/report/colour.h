#pragma once

#include "normalize/support/text.h"

namespace jitgate {

namespace colour {
constexpr Text bold = "1";
constexpr Text dim = "2";
constexpr Text red = "31";
constexpr Text green = "32";
constexpr Text cyan = "36";
constexpr Text bold_red = "1;31";
constexpr Text bold_green = "1;32";
constexpr Text bold_yellow = "1;33";
constexpr Text on_red = "1;7;31";
constexpr Text on_green = "1;7;32";
}  // namespace colour

inline std::string painted(bool enabled, Text code, Text text) {
  if (!enabled || code.empty() || text.empty()) return std::string(text);
  return std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m");
}

}  // namespace jitgate
