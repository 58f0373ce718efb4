#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/commands/inputs.h"
#include "cli/commands/settings.h"
#include "cli/io/output.h"
#include "engine/align/methods.h"
#include "engine/gate/coverage.h"
#include "normalize/support/error.h"

namespace jitgate {

int run_normalize(const Arguments& arguments) {
  const Options options = options_from(arguments);
  Inputs inputs(format_from(arguments), options.parallel);
  Listing listing = inputs.load(arguments.inputs[0]);
  require_patterns_match({&listing}, {.filter = options.filter});
  require_readable(listing);
  std::vector<Method> kept;
  for (const int index : best_bodies(listing)) {
    if (options.selects(listing.methods[index].name)) kept.push_back(listing.methods[index]);
  }
  listing.methods = std::move(kept);
  if (!arguments.annotated && std::ranges::none_of(listing.methods, gates))
    fail("{}: holds no optimised method; use --annotated to print the rest", listing.label);
  write_stdout([&](const Sink& sink) {
    write_canonical(listing, arguments.annotated ? Detail::annotated : Detail::code_only, options.parallel, sink);
  });
  inputs.verify_unchanged();
  return 0;
}

}  // namespace jitgate
