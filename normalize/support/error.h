#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace jitgate {

// The one error type. Its message is one line for the user: the file, the cause and what to do.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace jitgate
