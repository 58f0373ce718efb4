// The terminal, the log and the environment.
#pragma once

#include "normalize/support/text.h"

namespace jitgate {

bool stdout_is_terminal();
bool stderr_is_terminal();
size_t terminal_width();

// Empty where it is not set.
std::string environment_value(const std::string& name);

// One line on standard error, for a step that takes a while or for the reason of exit status 2.
void log_line(Text message);
void silence_progress();
void log_step(Text message);

// Overwrites one line of a terminal; empty text clears it. Does nothing elsewhere.
void show_progress(Text text);

}  // namespace jitgate
