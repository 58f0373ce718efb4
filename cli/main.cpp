#include "cli/command_line.h"
#include "cli/io/process.h"
#include "cli/io/signals.h"
#include "cli/io/terminal.h"

int main(int argc, char** argv) {
  using namespace jitgate;
  install_signal_handlers();
  int status = 2;
  try {
    status = run_command_line(start_program(argc, argv));
  } catch (const ProgramError& error) {
    for (Text rest = error.tail; !rest.empty();) log_line("| " + std::string(take_line(rest)));
    log_line(error.what());
  } catch (const std::bad_alloc&) {
    log_line("out of memory; give large listings as plain files, which are not held in memory, or use --filter");
  } catch (const std::exception& error) {
    log_line(error.what());
  }
  obey_pending_signal();
  return status;
}
