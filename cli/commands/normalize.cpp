#include "cli/commands/normalize.h"

#include <algorithm>

#include "cli/input/inputs.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/align/methods.h"
#include "engine/coverage/preconditions.h"
#include "engine/coverage/second_run.h"
#include "engine/report/escape.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// The text is stored as a baseline, and could no longer show what was wrong with its source.
void require_no_loss(Listing& listing, bool allow_partial) {
  if (allow_partial) {
    for (const std::string& notice : drop_earlier_runs(listing, nullptr)) log_line(notice);
  }
  require_one_run(listing, nullptr);
  for (const Gap& gap : listing.gaps) {
    if (gap.is_whole_file && !allow_partial) throw Error(distrust_of(gap).as_error());
    log_line(fmt::format("{}: {}", gap.path, gap.reason));
  }
}

}  // namespace

int run_normalize(const NormalizeOptions& command) {
  const Options options = options_from(command.selection);
  Inputs inputs(format_from(command.format), options.parallel);
  Listing listing = inputs.load(command.run);
  require_patterns_match({&listing}, {.filter = options.filter});
  require_readable(listing);
  require_no_loss(listing, options.allow_partial);
  std::vector<Method> kept;
  for (const int index : best_bodies(listing)) {
    if (options.selects(listing.methods[index].name)) kept.push_back(listing.methods[index]);
  }
  listing.methods = std::move(kept);
  if (!command.annotated && std::ranges::none_of(listing.methods, gates))
    fail("{}: holds no optimised method; use --annotated to print the rest", listing.label);
  write_stdout([&](const Sink& sink) {
    write_canonical(listing, command.annotated ? Detail::annotated : Detail::code_only, options.parallel,
                    [&](Text part) { sink(plain_lines(part)); });
  });
  inputs.verify_unchanged();
  return 0;
}

}  // namespace jitgate
