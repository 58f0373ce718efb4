#include "cli/io/child.h"

#include "normalize/support/error.h"
#include "normalize/support/limits.h"

namespace jitgate {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

// libuv would search the child's PATH, and on Windows first its working directory, which a pull request fills.
std::string program_to_run(const std::string& name) {
  return fs::path(name).has_parent_path() ? name : find_program(name);
}

}  // namespace

std::vector<std::string> merged_environment(const Environment& wanted) {
  std::map<std::string, std::string> by_name;
  const auto set = [&](const std::string& name, Text value) {
    by_name[this_system().variables_ignore_case ? lower_case(name) : name] =
        value.empty() ? "" : fmt::format("{}={}", name, value);
  };
  uv_env_item_t* inherited = nullptr;
  int count = 0;
  uv_os_environ(&inherited, &count);
  for (int index = 0; index < count; ++index) set(inherited[index].name, inherited[index].value);
  uv_os_free_environ(inherited, count);
  for (const auto& [name, value] : wanted) set(name, value);
  std::vector<std::string> entries;
  for (const auto& [name, entry] : by_name) {
    if (!entry.empty()) entries.push_back(entry);
  }
  return entries;
}

OpenFile file_for_output() {
  OpenFile file = OpenFile::nameless();
  if (!file.is_open()) fail_for_temporary_folder(file.number());
  return file;
}

std::string written_to(const OpenFile& file) {
  constexpr size_t most = 256 * limits::mebibyte;
  const size_t size = FileCall(uv_fs_fstat, file.number()).request.statbuf.st_size;
  std::string text(std::min(size, most), '\0');
  const int count = read_some(file.number(), text.data(), text.size(), static_cast<int64_t>(size - text.size()));
  text.resize(static_cast<size_t>(std::max(count, 0)));
  return text;
}

Child::Child() {
  if (const int error = uv_loop_init(&loop_); error < 0) fail("cannot start a program: {}", uv_strerror(error));
  uv_timer_init(&loop_, &timer_);
}

Child::~Child() {
  while (tree_ && !status_) {
    tree_->kill();
    wait_briefly();
  }
  const auto close = [](uv_handle_t* handle, void* /*context*/) {
    if (uv_is_closing(handle) == 0) uv_close(handle, nullptr);
  };
  uv_walk(&loop_, close, nullptr);
  uv_run(&loop_, UV_RUN_DEFAULT);
  uv_loop_close(&loop_);
}

void Child::start(const Command& command, Streams streams) {
  const std::string program = program_to_run(command.words[0]);
  std::vector<std::string> words = command.words;
  std::vector<std::string> environment = merged_environment(command.environment);
  std::vector<char*> word_pointers = pointers_to(words);
  std::vector<char*> environment_pointers = pointers_to(environment);
  const uv_process_options_t options = {.exit_cb = on_exit,
                                        .file = program.c_str(),
                                        .args = word_pointers.data(),
                                        .env = environment_pointers.data(),
                                        .cwd = command.folder.empty() ? nullptr : command.folder.c_str(),
                                        .flags = prepare_for_child(),
                                        .stdio_count = static_cast<int>(streams.size()),
                                        .stdio = streams.data()};
  process_.data = this;
  if (const int error = program.empty() ? UV_ENOENT : uv_spawn(&loop_, &process_, &options); error < 0)
    fail("{}: cannot run it: {}; install it, or put it on PATH", command.words[0], uv_strerror(error));
  tree_ = std::make_unique<ProcessTree>(process_.pid);
  most_megabytes_ = command.most_megabytes;
}

void Child::wait_briefly() {
  constexpr uint64_t milliseconds = 100;
  uv_update_time(&loop_);
  uv_timer_start(&timer_, [](uv_timer_t* timer) { uv_stop(timer->loop); }, milliseconds, 0);
  uv_run(&loop_, UV_RUN_DEFAULT);
}

bool Child::is_too_large() const {
  return most_megabytes_ > 0 && tree_->resident_bytes() / limits::mebibyte > most_megabytes_;
}

void Child::on_exit(uv_process_t* process, int64_t status, int signal) {
  static_cast<Child*>(process->data)->status_ = signal == 0 ? static_cast<int>(status) : 128 + signal;
  uv_stop(process->loop);
}

}  // namespace jitgate
