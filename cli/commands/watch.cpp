#include "cli/commands/watch.h"

#include <chrono>

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/workspace/source_watcher.h"
#include "engine/report/colour.h"
#include "engine/report/escape.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// A terminal shows the latest answer alone, and a log has them all.
class Screen {
 public:
  explicit Screen(bool has_colour) : has_colour_(has_colour) {}

  void show(Text heading, Text body) const {
    constexpr Text clear_screen = "\x1b[H\x1b[2J\x1b[3J";
    write_stdout([&](const Sink& sink) {
      sink(fmt::format("{}{}\n{}", redraws_ ? clear_screen : "",
                       painted(has_colour_, colour::bold, plain_text(fmt::format("== {}", heading))), body));
    });
  }

  static void add(Text text) {
    write_stdout([&](const Sink& sink) { sink(text); });
  }

 private:
  bool has_colour_;
  bool redraws_ = stdout_is_terminal() && environment_value("TERM") != "dumb";
};

std::string heading_for(const Edit& edit, size_t number) {
  const size_t others = edit.files.size() - 1;
  return fmt::format("Edit {}: {}{}", number, edit.files[0], others > 0 ? fmt::format(" and {} more", others) : "");
}

// Nothing ends the watch once it has shown the method. Before that, only an error of the build is waited out.
void answer(WatchSession& session, const Screen& screen, const std::string& heading) {
  bool is_shown = false;
  const auto show = [&](Text text) { std::exchange(is_shown, true) ? Screen::add(text) : screen.show(heading, text); };
  const auto start = std::chrono::steady_clock::now();
  try {
    session.answer(show);
  } catch (const ProgramError& error) {
    throw_if_signalled();
    show(fmt::format("\n{}{}\n", plain_lines(error.tail), plain_text(error.what())));
  } catch (const Error& error) {
    throw_if_signalled();
    if (!session.has_shown_code()) throw;
    show(fmt::format("\n{}\n", plain_text(error.what())));
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  Screen::add(fmt::format("\nTook {:.1f} s. Waiting for a save; Ctrl-C ends.\n\n", taken.count()));
}

}  // namespace

int run_watch(const WatchOptions& command) {
  TemporaryFolder scratch;
  const NoOrphans no_orphans;
  WatchSession session(command, scratch);
  const Screen screen(session.style().colour);
  SourceWatcher sources(session.projects());
  sources.add(session.watched_targets());
  answer(session, screen, joined(command.selection.filter, " "));
  silence_progress();
  for (size_t number = 1;; ++number) {
    const Edit edit = sources.wait();
    if (edit.is_of_projects) {
      session.read_projects_again();
      sources.add(session.watched_targets());
    }
    answer(session, screen, heading_for(edit, number));
  }
}

}  // namespace jitgate
