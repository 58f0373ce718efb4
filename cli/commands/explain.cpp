#include "cli/commands/commands.h"
#include "cli/io/output.h"
#include "engine/report/reports.h"

namespace jitgate {

int run_explain(const Arguments& arguments) {
  write_stdout([&](const Sink& sink) { write_explanation(arguments.inputs.empty() ? "" : arguments.inputs[0], sink); });
  return 0;
}

}  // namespace jitgate
