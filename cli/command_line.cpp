// The commands and their own options.
#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands/bench.h"
#include "cli/commands/bisect.h"
#include "cli/commands/compare.h"
#include "cli/commands/diff.h"
#include "cli/commands/explain.h"
#include "cli/commands/merge.h"
#include "cli/commands/normalize.h"
#include "cli/commands/record.h"
#include "cli/commands/show.h"
#include "cli/commands/watch.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/option_groups.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// The command that was chosen. Its functions own its options.
struct Chosen {
  std::function<int()> run;
  std::function<void()> clear_old_reports = [] {};
  Strings* program = nullptr;  // takes the words after `--`, if the command has a use for them
};

template <class CommandOptions>
struct Subcommand {
  CLI::App& parser;
  CommandOptions& options;
};

template <class CommandOptions>
Subcommand<CommandOptions> add_command(CLI::App& app, Chosen& chosen, const char* name,
                                       int (*run)(const CommandOptions&), const char* help,
                                       const std::string& examples) {
  const auto options = std::make_shared<CommandOptions>();
  CLI::App& command = *app.add_subcommand(name, help);
  command.footer("Examples:\n" + examples);
  command.preparse_callback([&chosen, options, run](size_t /*words*/) {
    chosen = {.run = [options, run] { return run(*options); }};
    if constexpr (requires { clear_old_reports(*options); })
      chosen.clear_old_reports = [options] { clear_old_reports(*options); };
    if constexpr (std::same_as<CommandOptions, CompareOptions> || std::same_as<CommandOptions, RecordOptions>)
      chosen.program = &options->recording.command;
  });
  return {command, *options};
}

void add_diff(CLI::App& app, Chosen& chosen) {
  const auto [command, options] =
      add_command(app, chosen, "diff", run_diff, "Compare two runs, and gate on the result",
                  "  jitgate diff base.asm diff.asm\n  jitgate diff results.zip --out artifacts\n"
                  "  jitgate diff --base a1 --base a2 --diff b1 --diff b2");
  take_paths(
      command.add_option("runs", options.runs, "BASE and DIFF: files, folders, archives or -; or one that holds both"));
  take_paths(add_list(command, "-b,--base", options.runs_of.base, "RUN", "A run of the base; may be repeated"));
  take_paths(add_list(command, "-d,--diff", options.runs_of.diff, "RUN", "A run of the change; may be repeated"));
  command.add_option("--base-job", options.jobs.base, "Of a BenchmarkDotNet report's jobs, the base, counted from 1");
  command.add_option("--diff-job", options.jobs.diff, "Likewise, the change");
  add_reading(command, options.format);
  add_comparison(command, options.selection, options.report);
}

void add_show(CLI::App& app, Chosen& chosen) {
  const auto [command, options] =
      add_command(app, chosen, "show", run_show,
                  "Describe the code of a project, an assembly or a listing: loops, cycles and trouble",
                  "  jitgate show src/Lib --filter Parser.Scan --code\n  jitgate show Lib.dll --filter Parser.Scan "
                  "--code --isa arm64\n  jitgate show base.asm");
  take_paths(
      command
          .add_option("run", options.run,
                      "A project, solution, assembly or package; a listing, archive or -; or a folder of either kind")
          ->required());
  command.add_flag("--code", options.with_code, "Print each method's instructions, with their source");
  add_reading(command, options.format);
  add_selection(command, options.selection);
  add_callees(command, options.selection);
  add_compiling(command, options.compiling);
  add_display(command, options.display);
}

void add_watch(CLI::App& app, Chosen& chosen) {
  const auto [command, options] =
      add_command(app, chosen, "watch", run_watch, "Show a method's code, and after each save what the edit did to it",
                  "  jitgate watch Parser.Scan\n  jitgate watch Parser.Scan --against main --measure");
  command.add_option("method", options.selection.filter, "Its name, or a pattern as for --filter")->required();
  command
      .add_option("--against", options.against,
                  "Compare with this git ref, assembly or package (default: with the last edit)")
      ->type_name("REF");
  add_measure_flag(command, options.measuring, "--measure",
                   "Also time the BenchmarkDotNet benchmarks that reach the edit");
  add_projects(command, options.compiling);
  add_compiling(command, options.compiling);
  add_policy_and_threads(command, options.selection);
  add_display(command, options.display);
  add_diff_style(command, options.display);
}

void add_bisect(CLI::App& app, Chosen& chosen) {
  const auto [command, options] =
      add_command(app, chosen, "bisect", run_bisect, "Find the first commit that has a regression",
                  "  jitgate bisect v1.0\n  jitgate bisect v1.0 v2.0 --filter Parser.Scan --rule allocation\n  jitgate "
                  "bisect v1.0 --measure --bench-filter '*Parse*'");
  command.add_option("refs", options.sides.refs, "GOOD [BAD] (default: HEAD)")->required()->expected(1, 2);
  add_measure_flag(command, options.measuring, "--measure",
                   "Follow the worst benchmark, and not the worst finding in the code");
  add_projects(command, options.recording);
  add_compiling(command, options.recording);
  command.add_flag("--no-cache", options.recording.no_cache, "Build and record the good commit at every step");
  add_selection(command, options.selection);
  add_allow_partial(command, options.selection);
  add_code_reports(command, options.report);
  command.get_option("--rule")->description("Follow a finding of this rule; may be repeated");
}

void add_normalize(CLI::App& app, Chosen& chosen) {
  const auto [command, options] = add_command(app, chosen, "normalize", run_normalize,
                                              "Print a run as canonical text, the same for every run of the same code",
                                              "  jitgate normalize base.asm > baseline.asm");
  take_paths(command.add_option("run", options.run, "A file, folder, archive or -")->required());
  command.add_flag("--annotated", options.annotated, "Keep samples, offsets and the code that does not gate");
  add_allow_partial(command, options.selection);
  add_reading(command, options.format);
  add_selection(command, options.selection);
}

void add_compare(CLI::App& app, Chosen& chosen) {
  const auto [command, options] = add_command(
      app, chosen, "compare", run_compare,
      "Compare the code of two git refs, packages or assemblies, and gate on the result",
      "  jitgate compare main --measure\n  jitgate compare v1.0 v2.0 --isa all\n"
      "  jitgate compare nuget:Parlot@1.4.0 nuget:Parlot\n  jitgate compare --base-runtime 8 --diff-runtime 10\n"
      "  jitgate compare --diff-env DOTNET_EnableAVX2=0\n"
      "  jitgate compare main --profile -- dotnet run -c Release");
  add_recording(command, options.recording);
  add_sides(command, options.sides);
  command.add_option("--runs", options.recording.runs, "Record each side this many times")
      ->check(CLI::Range(1, 20).description(""));
  command.add_flag("--no-cache", options.recording.no_cache,
                   "Build the base and compile every method, even if it is cached");
  add_measure_flag(command, options.measuring, "--measure,!--no-measure",
                   "Time the BenchmarkDotNet benchmarks that reach the change (default: from jitgate.toml, or no)");
  add_shard(command, options.measuring);
  add_comparison(command, options.selection, options.report);
}

void add_bench(CLI::App& app, Chosen& chosen) {
  const auto [command, options] = add_command(
      app, chosen, "bench", run_bench, "Time and sample BenchmarkDotNet benchmarks, on two sides or in one file",
      "  jitgate bench main\n  jitgate bench v1.0 v2.0 --filter '*Parse*'\n"
      "  jitgate bench Sum.cs --base-runtime 9 --diff-runtime 10 --out artifacts\n"
      "  jitgate bench Old.cs New.cs\n  jitgate bench Sum.cs");
  add_sides(command, options.sides);
  command.get_option("refs")->description("BASE [DIFF], as for compare; or one or two C# files");
  add_measuring(command, options.measuring, "--filter,--bench-filter");
  add_shard(command, options.measuring);
  add_running(command, options.running);
  add_policy_and_threads(command, options.selection);
  add_allow_partial(command, options.selection);
  add_code_reports(command, options.report);
  add_fail_on(command, options.report);
}

void add_record(CLI::App& app, Chosen& chosen) {
  const auto [command, options] = add_command(
      app, chosen, "record", run_record, "Record a run: of a project, an assembly, or the command after --",
      "  jitgate record --project src/Lib -o run\n  jitgate record -o run --filter 'Lib.*' -- dotnet bench.dll\n"
      "  jitgate record -o run --profile -- dotnet bench.dll\n  jitgate record --update-baseline");
  command.add_option("-o,--out", options.out, "The folder to write (default: jitgate-run)")->type_name("DIR");
  command.add_flag("--update-baseline", options.update_baseline, "Write the baseline instead of a folder");
  command
      .add_option("--keep-listing", options.recording.keep_listing,
                  "Also save the JIT's raw listing of a project or assembly")
      ->type_name("FILE");
  add_recording(command, options.recording);
  add_selection(command, options.selection);
}

void add_merge(CLI::App& app, Chosen& chosen) {
  const auto [command, options] =
      add_command(app, chosen, "merge", run_merge, "Join the JSON reports of a CI matrix into one verdict",
                  "  jitgate merge --expect 2 x64.json arm64.json --md comment.md");
  take_paths(command.add_option("reports", options.inputs, "JSON reports, or folders of them"));
  command.add_option("--expect", options.expect, "How many there must be")
      ->required()
      ->check(CLI::Range(1, 10'000).description(""));
  add_reports(command, options.report);
  add_fail_on(command, options.report);
}

void add_explain(CLI::App& app, Chosen& chosen) {
  const auto [command, options] =
      add_command(app, chosen, "explain", run_explain, "Say what a rule means, and what to try",
                  "  jitgate explain\n  jitgate explain bounds-check");
  command.add_option("rule", options.rule, "A rule (default: list them)");
}

// CLI11 stops storing values at the first fault, and the reports that were asked for must be known all the same.
void store_what_parsed(CLI::App& app) {
  for (CLI::App* command : app.get_subcommands()) {
    for (CLI::Option* option : command->get_options()) {
      try {
        if (option->count() > 0) option->run_callback();
      } catch (const CLI::Error&) {
        continue;
      }
    }
  }
}

// False if the help or the version was asked for, and printed.
bool parse_words(CLI::App& app, const Strings& words, Chosen& chosen) {
  app.set_version_flag("--version", "jitgate " JITGATE_VERSION);
  app.footer(
      "Exit status: 0 passed, 1 the gate failed, 2 could not compare.\n`jitgate COMMAND --help` has options and "
      "examples.");
  app.require_subcommand(0, 1);
  // Or else, on Windows, a path that starts with a slash would be an option.
  app.allow_windows_style_options(false);
  for (const auto add : {add_compare, add_bench, add_show, add_watch, add_bisect, add_diff, add_record, add_normalize,
                         add_merge, add_explain})
    add(app, chosen);
  // A command hands back what follows its `--`, and this keeps that as it is.
  app.prefix_command();
  try {
    // CLI11 takes them from the last to the first, without the program's name.
    app.parse(Strings(words.rbegin(), words.rend() - 1));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    write_stdout([&](const Sink& sink) { sink(text.str()); });
    return false;
  } catch (const CLI::Error& error) {
    store_what_parsed(app);
    fail("{}; see `jitgate --help`", error.what());
  }
  if (!chosen.run) {
    fail(
        "{}give a command: compare, bench, show, watch, bisect, diff, record, normalize, merge or explain; see "
        "`jitgate --help`",
        words.size() > 1 ? words[1] + ": no such command; " : "");
  }
  const Strings rest = app.remaining();
  const bool takes_program = chosen.program != nullptr;
  const bool follows_dashes = words[words.size() - rest.size() - 1] == "--";
  if (!rest.empty() && !(takes_program && follows_dashes)) fail("{}: not expected here; see `jitgate --help`", rest[0]);
  if (takes_program && follows_dashes && rest.empty())
    fail("--: no command follows; give one, such as `-- dotnet bench.dll`");
  if (takes_program) *chosen.program = rest;
  return true;
}

}  // namespace

int run_command_line(const Strings& words) {
  CLI::App app("Fails a change that makes .NET code slower, and says which line to change.", "jitgate");
  Chosen chosen;
  try {
    if (!parse_words(app, words, chosen)) return 0;
  } catch (const Error&) {
    chosen.clear_old_reports();
    throw;
  }
  chosen.clear_old_reports();
  return chosen.run();
}

}  // namespace jitgate
