// The instruction-set levels that `record` can compile for. Each but the first is the scope of its methods.
#pragma once

#include <algorithm>
#include <array>

#include "normalize/support/text.h"

namespace jitgate {

constexpr auto level_names = std::to_array<Text>({"native", "avx512", "avx2", "v128", "sse", "arm64"});

inline bool is_level(Text name) { return std::ranges::count(level_names, name) > 0; }

// A library's other frameworks have scopes such as `netstandard2.0` and `avx2 for netstandard2.0`.
constexpr Text before_framework = " for ";

inline Text level_of(Text scope) {
  const Text level = before(scope, before_framework);
  return is_level(level) ? level : level_names[0];
}

// Empty for the newest.
inline Text framework_of(Text scope) {
  const Text name = is_level(before(scope, before_framework)) ? after(scope, before_framework) : scope;
  const bool is_framework = starts_with_any(name, {"netstandard", "netcoreapp"}) ||
                            (name.starts_with("net") && name.size() > 3 && is_digit(name[3]));
  return is_framework ? name : Text{};
}

inline std::string scope_of(Text level, Text framework) {
  if (level == level_names[0]) return std::string(framework);
  return framework.empty() ? std::string(level) : std::string(level).append(before_framework).append(framework);
}

}  // namespace jitgate
