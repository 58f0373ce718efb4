// The only user of spdlog.
#include "cli/io/terminal.h"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <atomic>

#include "cli/io/open_file.h"
#include "cli/io/system.h"
#include "engine/report/escape.h"

namespace jitgate {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("jitgate", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_formatter(std::make_unique<spdlog::pattern_formatter>("%n: %v", spdlog::pattern_time_type::utc, "\n"));
    return made;
  }();
  return instance;
}

}  // namespace

bool stdout_is_terminal() { return uv_guess_handle(standard_output) == UV_TTY; }

bool stderr_is_terminal() { return uv_guess_handle(standard_error) == UV_TTY; }

size_t terminal_width() {
  if (const size_t columns = terminal_columns(); columns > 0) return columns;
  return parse_decimal(environment_value("COLUMNS")).value_or(160);
}

std::string environment_value(const std::string& name) {
  std::string value(1, '\0');
  size_t size = value.size();
  // The first call tells how much room it needs.
  if (uv_os_getenv(name.c_str(), value.data(), &size) != UV_ENOBUFS) return "";
  value.resize(size);
  return uv_os_getenv(name.c_str(), value.data(), &size) == 0 ? value.substr(0, size) : "";
}

void log_line(Text message) { logger().log(spdlog::level::err, plain_text(message)); }
void log_step(Text message) { logger().log(spdlog::level::info, plain_text(message)); }
void silence_progress() { logger().set_level(spdlog::level::err); }

void show_progress(Text text) {
  static std::atomic<bool> showing = false;
  if ((text.empty() && !showing) || !stderr_is_terminal() || !logger().should_log(spdlog::level::info)) return;
  showing = !text.empty();
  write_all(standard_error, std::string("\r\x1b[K").append(text.empty() ? "" : "jitgate: ").append(text));
}

}  // namespace jitgate
