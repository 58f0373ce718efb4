// `jitgate explain`: what a rule means.
#pragma once

#include <string>

namespace jitgate {

struct ExplainOptions {
  std::string rule;  // empty to list them
};

int run_explain(const ExplainOptions& command);

}  // namespace jitgate
