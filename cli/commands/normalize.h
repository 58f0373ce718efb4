// `jitgate normalize`: prints a run as canonical text.
#pragma once

#include "cli/input/selection.h"

namespace jitgate {

struct NormalizeOptions {
  std::string run;
  std::string format;
  bool annotated = false;
  SelectionOptions selection;
};

int run_normalize(const NormalizeOptions& command);

}  // namespace jitgate
