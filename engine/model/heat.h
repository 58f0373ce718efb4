// Whether code matters to anyone's timing. gate/heat.cpp decides it.
#pragma once

#include <cstdint>

namespace jitgate {

enum class Heat : uint8_t {
  cold,   // it did not run, or only set-up and error paths reach it
  plain,  // nothing shows that it runs often
  lean,   // a small computation without allocation, such as a hot path is made of
  hot,
};

}  // namespace jitgate
