#include "cli/commands/show.h"

#include "cli/input/inputs.h"
#include "cli/io/output.h"
#include "engine/coverage/preconditions.h"
#include "engine/inspect.h"

namespace jitgate {

int run_show(const ShowOptions& command) {
  Options options = options_from(command.selection);
  Inputs inputs(format_from(command.format), options.parallel);
  const Listing listing = inputs.load(command.run);
  require_readable(listing);
  if (command.selection.callees) select_callees(listing, options);
  const ReportStyle style = style_from(command.display, options.parallel);
  const Inspection inspection = inspect(listing, options, {.most_methods = style.count, .with_unmanaged = style.all});
  write_stdout([&](const Sink& sink) { write_show(inspection, style, sink); });
  return inspection.requirements.failed ? 1 : 0;
}

}  // namespace jitgate
