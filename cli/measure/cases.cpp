#include "cli/measure/cases.h"

#include "cli/dotnet/tools.h"
#include "cli/io/output.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

Command host_command(const Suite& suite, Side side, const RunSettings& settings, TemporaryFolder& scratch) {
  const Runtime runtime = find_runtime(settings.variants[side].runtime, suite.framework);
  const fs::path& assembly = suite.assemblies[side];
  // In the benchmarks' folder, which they then find as AppContext.BaseDirectory.
  const fs::path built_host = bench_host_assembly(runtime);
  const fs::path host = assembly.parent_path() / built_host.filename();
  copy_file_to(host.string(), built_host.string());
  const fs::path temporary = scratch.make(std::string(name_of(side)));
  Command command = {.words = runtime.command_for(host, temporary, assembly),
                     .folder = assembly.parent_path().string(),
                     .environment = dotnet_environment(temporary),
                     .most_megabytes = settings.memory_megabytes};
  command.words.push_back(assembly.string());
  command.environment["DOTNET_TC_BackgroundWorkerTimeoutMs"] = "0";
  return command;
}

// What the user gave jitgate goes before the job, and that before the level.
Both<Command> with_settings(Both<Command> commands, const Level& level, const Environment& job,
                            const RunSettings& settings) {
  for (const Side side : both_sides) {
    for (const Environment& variables : {level.settings, job, settings.variants[side].variables()}) {
      for (const auto& [name, value] : variables) commands[side].environment[name] = value;
    }
  }
  return commands;
}

// Making the cases runs the user's sources of parameters, so a class that fails must not take the others with it.
std::vector<ListedCase> list_suite(const Suite& suite, const Command& command, const Budget& budget) {
  auto process = std::make_unique<BenchProcess>(command);
  const Strings classes = process->list_classes(budget.deadline());
  if (const std::optional<BenchFailure>& failure = process->failure())
    fail("{}: cannot list its benchmarks: it {}", suite.project, failure->text);
  std::vector<ListedCase> cases;
  for (const std::string& class_id : classes) {
    std::ranges::move(process->list_cases(class_id, budget.deadline()), std::back_inserter(cases));
    if (const std::optional<BenchFailure> failure = process->failure()) {
      cases.push_back({{.class_id = class_id, .name = class_id + ".*"}, failure->text});
      if (budget.is_spent())
        fail("{}: the budget of {:g} s ran out while its benchmarks were listed; raise --budget", suite.project,
             budget.seconds());
      process = std::make_unique<BenchProcess>(command);
    }
  }
  return cases;
}

std::string job_suffix(const Environment& job) {
  Strings entries;
  for (const auto& [name, value] : job) entries.push_back(fmt::format("{}={}", name, value));
  return fmt::format(" [{}]", job.empty() ? "default job" : joined(entries, " "));
}

// A parameter whose type has no ToString of its own is shown alike in all its cases.
void tell_names_apart(std::vector<BenchCase>& cases) {
  std::map<std::pair<std::string, std::string>, int> uses;
  for (BenchCase& each : cases) {
    if (const int number = ++uses[{each.name, each.scope}]; number > 1) each.name += fmt::format(" [{}]", number);
  }
}

}  // namespace

std::vector<BenchCase> find_cases(const std::vector<Suite>& suites, const RunSettings& settings, const Budget& budget,
                                  TemporaryFolder& scratch) {
  std::vector<BenchCase> cases;
  for (size_t index = 0; index < suites.size(); ++index) {
    const Both<Command> hosts =
        for_both([&](Side side) { return host_command(suites[index], side, settings, scratch); });
    for (const Level& level : settings.levels) {
      std::map<Environment, std::shared_ptr<const Both<Command>>> by_job;
      for (ListedCase& listed : list_suite(suites[index], with_settings(hosts, level, {}, settings).diff, budget)) {
        if (listed.jobs.empty()) listed.jobs.emplace_back();
        for (const Environment& job : listed.jobs) {
          auto& commands = by_job[job];
          if (!commands) commands = std::make_shared<const Both<Command>>(with_settings(hosts, level, job, settings));
          const std::string name = listed.address.name + (listed.jobs.size() > 1 ? job_suffix(job) : "");
          cases.push_back({index, name, level.scope(), listed.address, listed.problem, commands});
        }
      }
    }
  }
  if (cases.empty())
    fail("{}: has no public method with BenchmarkDotNet's [Benchmark]; name the benchmarks' project with --benchmarks",
         suites[0].project);
  tell_names_apart(cases);
  return cases;
}

}  // namespace jitgate
