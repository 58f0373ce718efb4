// The only user of spdlog.
#include "cli/io/terminal.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>

#include <atomic>

#include "cli/io/descriptor.h"
#include "engine/report/escape.h"

namespace jitgate {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("jitgate", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%n: %v");
    return made;
  }();
  return instance;
}

}  // namespace

bool stdout_is_terminal() { return isatty(STDOUT_FILENO) != 0; }

size_t terminal_width() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) return size.ws_col;
  return parse_decimal(environment_value("COLUMNS")).value_or(160);
}

std::string environment_value(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

void log_line(Text message) { logger().log(spdlog::level::err, plain_text(message)); }
void log_step(Text message) { logger().log(spdlog::level::info, plain_text(message)); }
void silence_progress() { logger().set_level(spdlog::level::err); }

void show_progress(Text text) {
  static std::atomic<bool> showing = false;
  if ((text.empty() && !showing) || isatty(STDERR_FILENO) == 0 || !logger().should_log(spdlog::level::info)) return;
  showing = !text.empty();
  write_all(STDERR_FILENO, std::string("\r\x1b[K").append(text.empty() ? "" : "jitgate: ").append(text));
}

}  // namespace jitgate
