#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace jitgate {

enum class Side : uint8_t { base, diff };
constexpr std::array<Side, 2> both_sides = {Side::base, Side::diff};
constexpr Side other(Side side) { return side == Side::base ? Side::diff : Side::base; }
constexpr std::string_view name_of(Side side) { return side == Side::base ? "base" : "diff"; }

template <class T>
struct Both {
  T base;
  T diff;

  T& operator[](Side side) { return side == Side::base ? base : diff; }
  const T& operator[](Side side) const { return side == Side::base ? base : diff; }
};

template <class Function>
auto for_both(const Function& of_side) -> Both<decltype(of_side(Side::base))> {
  return {of_side(Side::base), of_side(Side::diff)};
}

}  // namespace jitgate
