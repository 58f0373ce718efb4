#include "cli/commands/arguments.h"
#include "cli/commands/publish.h"
#include "cli/io/process.h"
#include "cli/io/signals.h"
#include "cli/io/terminal.h"

int main(int argc, char** argv) {
  using namespace jitgate;
  install_signal_handlers();
  const Strings words(argv + 1, argv + argc);
  int status = 2;
  try {
    const std::optional<Arguments> arguments = parse_arguments(words);
    if (arguments && arguments->quiet) silence_progress();
    status = arguments ? arguments->run(*arguments) : 0;
  } catch (const ProgramError& error) {
    for (Text rest = error.tail; !rest.empty();) log_line("| " + std::string(take_line(rest)));
    log_line(error.what());
  } catch (const std::exception& error) {
    log_line(error.what());
  }
  if (status == 2) remove_stale_reports(words);
  obey_pending_signal();
  return status;
}
