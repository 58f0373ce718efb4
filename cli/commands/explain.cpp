#include "cli/commands/explain.h"

#include "cli/io/output.h"
#include "engine/report/reports.h"

namespace jitgate {

int run_explain(const ExplainOptions& command) {
  write_stdout([&](const Sink& sink) { write_explanation(command.rule, sink); });
  return 0;
}

}  // namespace jitgate
