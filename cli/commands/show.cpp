#include "cli/commands/commands.h"
#include "cli/commands/inputs.h"
#include "cli/commands/settings.h"
#include "cli/io/output.h"
#include "engine/gate/coverage.h"

namespace jitgate {

int run_show(const Arguments& arguments) {
  const Options options = options_from(arguments);
  Inputs inputs(format_from(arguments), options.parallel);
  const Listing listing = inputs.load(arguments.inputs[0]);
  require_readable(listing);
  bool broken = false;
  write_stdout([&](const Sink& sink) {
    broken = write_show(listing, options, style_from(arguments.report, options.parallel), sink);
  });
  return broken ? 1 : 0;
}

}  // namespace jitgate
