#include "normalize/read/encoding.h"

#include <utf8cpp/utf8.h>

#include <array>

#include "normalize/support/error.h"

namespace jitgate {
namespace {

enum class Encoding : uint8_t { utf8, utf16_little, utf16_big };

Encoding take_encoding(Text& bytes) {
  if (consume(bytes, "\xFF\xFE")) return Encoding::utf16_little;
  if (consume(bytes, "\xFE\xFF")) return Encoding::utf16_big;
  constexpr size_t units = 16;
  if (bytes.size() < 2 * units) return Encoding::utf8;
  std::array<size_t, 2> zeros{};
  for (size_t i = 0; i < 2 * units; ++i) zeros[i % 2] += bytes[i] == 0 ? 1 : 0;
  if (zeros[0] == 0 && zeros[1] >= units - 2) return Encoding::utf16_little;
  return zeros[1] == 0 && zeros[0] >= units - 2 ? Encoding::utf16_big : Encoding::utf8;
}

}  // namespace

std::optional<std::string> from_utf16(Text bytes, const std::string& path) {
  const Encoding encoding = take_encoding(bytes);
  if (encoding == Encoding::utf8) return std::nullopt;
  // PowerShell made the file, and the JIT appended to it.
  if (contains(bytes, "\n       "))
    fail("{}: starts as UTF-16 and goes on as UTF-8; delete the file before each run", path);
  const size_t high = encoding == Encoding::utf16_big ? 0 : 1;
  std::u16string units(bytes.size() / 2, 0);
  for (size_t i = 0; i < units.size(); ++i)
    units[i] = static_cast<char16_t>(static_cast<uint8_t>(bytes[2 * i + high]) << 8 |
                                     static_cast<uint8_t>(bytes[2 * i + 1 - high]));
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    fail("{}: starts as UTF-16, but is not valid as that; save it again as UTF-8", path);
  }
}

}  // namespace jitgate
