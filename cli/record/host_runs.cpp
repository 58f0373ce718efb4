#include "cli/record/host_runs.h"

#include <chrono>

#include "cli/annotate/event_trace.h"
#include "cli/dotnet/cross_runtime.h"
#include "cli/dotnet/tools.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/record/host_report.h"
#include "normalize/model/known_callees.h"
#include "normalize/read/formats.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::string plan_for(const Job& job, const Built& built, const Level& level) {
  std::string plan = fmt::format("root\t{}\n", job.source_root.string());
  if (!built.inputs.empty()) plan += "just-built\t\n";
  if (level.cross_jit == CrossJit::arm64 || level_environment(job, level, {}).contains("JITGATE_CROSS_AVX512"))
    plan += fmt::format("target\t{}\n", level.name);
  for (const auto& [name, value] : job.environment) plan += fmt::format("variable\t{}\n", name);
  // They lead to jitgate's own folder.
  for (const char* name : this_system().temporary_folder_variables) plan += fmt::format("variable\t{}\n", name);
  for (const std::string& pattern : known_callee_patterns()) plan += fmt::format("known\t{}\n", pattern);
  for (const std::string& path : built.references) plan += fmt::format("reference\t{}\n", path);
  for (const std::string& request : job.settings.instantiate)
    plan += fmt::format("instantiate\t{}\n", replace_all(request, "\n", " "));
  return plan;
}

// A terminal shows each step. A log, where nothing can be overwritten, gets a line now and then.
std::function<void()> progress_from(const fs::path& file, const std::string& name) {
  using Clock = std::chrono::steady_clock;
  return [file, name, last_logged = Clock::now()]() mutable {
    constexpr auto log_interval = std::chrono::seconds(20);
    const std::string lines = is_file(file.string()) ? read_file(file.string()) : "";
    const Text done = trim_right(lines);
    if (done.empty()) return;
    const std::string text = fmt::format("{}: {} methods", name, done.substr(line_start(done, done.size())));
    if (Clock::now() - last_logged > log_interval) {
      last_logged = Clock::now();
      show_progress("");
      log_step(text);
    }
    show_progress(text);
  };
}

Command host_command(const Job& job, const Built& built, const Level& level, Strings host, const fs::path& folder) {
  Command command = {.words = std::move(host),
                     .folder = folder.string(),
                     .environment = level_environment(job, level, folder),
                     .timeout_seconds = job.settings.build.timeout_seconds,
                     .most_megabytes = job.settings.memory_megabytes};
  command.words.insert(command.words.end(),
                       {built.assembly.string(), (folder / "asked.tsv").string(),
                        fmt::format("{}", job.settings.no_constructors ? 0 : job.settings.constructor_seconds)});
  command.environment.insert({{"DOTNET_TieredCompilation", "0"},
                              {"DOTNET_ReadyToRunExcludeList", built.assembly.stem().string()},
                              {"DOTNET_PROCESSOR_COUNT", "4"},
                              {"DOTNET_EnableWriteXorExecute", "0"},  // the same code, sooner
                              {"DOTNET_EnableDiagnostics", "0"}});
  if (built.assembly.stem() == "System.Private.CoreLib")
    command.environment.insert_or_assign("DOTNET_ReadyToRun", std::string("0"));
  command.environment.insert_or_assign("DOTNET_JitDisasm", std::string("*"));
  command.environment["DOTNET_JitStdOutFile"] = (folder / "listing.dasm").string();
  return command;
}

// Returns the trouble that its static constructors had.
std::string run_host(const Command& command, const std::string& name) {
  remove_tree(command.folder);
  make_folder(command.folder);
  run_checked(command,
              name + ": compiling its methods (if a static constructor is at fault, use --no-static-constructors)");
  const std::string report = (fs::path(command.folder) / "asked.tsv").string();
  const std::string text = is_file(report) ? read_file(report) : "";
  if (!text.ends_with("end\n")) fail("{}: a static constructor ended the process; use --no-static-constructors", name);
  return find_trouble(text);
}

Environment share_of_work(const Level& level, bool is_kept, const fs::path& folder) {
  Environment settings = tracing_settings(folder / "events.nettrace", is_kept ? Traced::maps : Traced::inlining);
  settings["JITGATE_CROSS_MAPS"] = (folder / "maps.txt").string();
  if (is_kept) settings.emplace("DOTNET_JitDisasmWithCodeBytes", "1");
  if (!is_kept && level.cross_jit == CrossJit::arm64) settings.emplace("JITGATE_CROSS_DIRECT_CALLS", "1");
  return settings;
}

void read_results(const Compiling& compiling, const fs::path& folder, HostRuns& runs, HostRun& run) {
  const Level& level = compiling.level;
  const auto read = [&](const char* name) { return runs.store.read_if_there((folder / name).string()); };
  const std::string name = compiling.built.assembly.filename().string();
  const Text text = read("listing.dasm");
  if (text.empty())
    fail("{}: the JIT listed no code for the level {}; check the runtime and its settings", name, level.name);
  if (&run == &runs.kept()) runs.kept_text = text;
  run.listing = read_listing(text, name, &jit_format);
  run.report = read("asked.tsv");
  NameSet foreign = find_foreign_methods(run.report);
  const Text trace = read("events.nettrace");
  if (std::string notice = notice_of_unknown_version(trace); !notice.empty())
    run.listing.notices.push_back(std::move(notice));
  std::deque<Compilation> compilations =
      read_compilations(trace, foreign, compiling.job.uses_cache ? Traced::inlining : Traced::both);
  if (&run == &runs.context) runs.foreign_methods = std::move(foreign);
  if (level.cross_jit != CrossJit::none) take_cross_maps(read("maps.txt"), compilations);
  // Only the assembly's own methods are kept, however the runtime spells its path.
  for (Compilation& compilation : compilations) compilation.assembly.clear();
  run.annotator.add_process(run.listing, std::move(compilations));
}

}  // namespace

void run_hosts(const Compiling& compiling, Text selection, const fs::path& scratch, HostRuns& runs) {
  const Job& job = compiling.job;
  const Built& built = compiling.built;
  const Level& level = compiling.level;
  const Runtime& runtime = compiling.runtime;
  const bool is_cross = level.cross_jit != CrossJit::none;
  const Environment for_cross =
      is_cross ? cross_settings(cross_jit(runtime, level.cross_jit, job.settings.build.timeout_seconds))
               : Environment{};
  const Runtime used = is_cross ? copy_with_adapter(runtime, scratch / "runtime") : runtime;
  const Strings host = used.command_for(host_assembly(runtime), scratch);
  const std::string name = built.assembly.filename().string();
  const std::string plan = (scratch / "plan.tsv").string();
  write_file(plan, plan_for(job, built, level).append(selection));
  runs.keeps_code_of_facts = level.cross_jit == CrossJit::arm64;
  const std::array<HostRun*, 2> roles = {&runs.facts, &runs.context};
  std::array<Command, 2> commands;
  std::array<std::string, 2> troubles;
  job.parallel.parallel_for(2, [&](size_t index, size_t /*worker*/) {
    const std::string role = index == 0 ? "facts" : "context";
    const fs::path folder = scratch / role;
    Command& command = commands[index] = host_command(job, built, level, host, folder);
    command.words.insert(command.words.end(), {role, plan});
    for (const Environment& settings : {for_cross, share_of_work(level, roles[index] == &runs.kept(), folder)}) {
      for (const auto& [setting, value] : settings) command.environment[setting] = value;
    }
    if (index == 0) command.while_running = progress_from(folder / "asked.tsv.progress", name);
    troubles[index] = run_host(command, name);
  });
  // One then got in the other's way, as over a file that a constructor locks.
  for (size_t index = 0; index < commands.size() && troubles[0] != troubles[1]; ++index) {
    if (!troubles[index].empty()) run_host(commands[index], name);
  }
  job.parallel.parallel_for(2, [&](size_t index, size_t /*worker*/) {
    read_results(compiling, commands[index].folder, runs, *roles[index]);
  });
  runs.kept().annotator.read_statements("", runs.store.read((scratch / "facts/asked.tsv.statements").string()));
}

}  // namespace jitgate
