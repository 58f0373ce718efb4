#include "cli/option_groups.h"

#include "cli/io/system.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {

// Reports name their inputs, and spell a path in one way on every system.
void take_paths(CLI::Option* option) {
  option->transform([](const std::string& path) { return with_slashes(path); });
}

CLI::Option* add_list(CLI::App& command, const char* name, Strings& values, const char* type, const char* help) {
  return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_reading(CLI::App& command, std::string& format) {
  command.add_option("--format", format,
                     "Skip detection: perf, jit, benchmarkdotnet, samply, sharplab, objdump, snippet, canonical");
}

void add_policy_and_threads(CLI::App& command, SelectionOptions& selection) {
  command.add_option("--config", selection.config, "The policy (default: the nearest jitgate.toml upward)")
      ->type_name("FILE");
  command.add_flag("--no-config", selection.no_config, "Use no policy file");
  command.add_option("-j,--jobs", selection.jobs, "Threads (default: all cores)")
      ->check(CLI::Range(1, 1024).description(""));
  command.add_flag_callback("-q,--quiet", silence_progress, "No progress on standard error");
}

void add_selection(CLI::App& command, SelectionOptions& selection) {
  add_list(command, "--filter", selection.filter, "GLOB", "Only the methods that match; may be repeated");
  add_policy_and_threads(command, selection);
}

void add_callees(CLI::App& command, SelectionOptions& selection) {
  command.add_flag("--callees", selection.callees, "Also the methods that those of --filter call, three deep")
      ->needs("--filter");
}

void add_allow_partial(CLI::App& command, SelectionOptions& selection) {
  command.add_flag("--allow-partial", selection.allow_partial,
                   "Go on although a run is incomplete, and say what is missing");
}

void add_display(CLI::App& command, ReportOptions& report) {
  command.add_option("-c,--count", report.count, "How many entries to show (default: 10)")
      ->check(CLI::Range(0, 100'000'000).description(""));
  command.add_flag("--all", report.all, "Show everything, with notes, stubs and other code that does not gate");
  command.add_option("--color", report.colour, "Colour (default: on a terminal, unless NO_COLOR is set)")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

void add_reports(CLI::App& command, ReportOptions& report) {
  add_display(command, report);
  command.add_flag("--improvements", report.improvements,
                   "Show only improvements, the largest first; the verdict stays");
  add_list(command, "--rule", report.rules, "NAME", "Show only this rule's findings, likewise; may be repeated");
  command.add_option("--json", report.json, "Write the JSON report; - for standard output")->type_name("FILE");
  command.add_option("--md", report.markdown, "Write the Markdown report")->type_name("FILE");
  command.add_option("--md-bytes", report.markdown_bytes, "Its size limit (default: 60000)")
      ->check(CLI::Range(1000, 1'000'000'000).description(""));
  command.add_option("--html", report.html, "Write the HTML report")->type_name("FILE");
  command.add_option("--junit", report.junit, "Write JUnit XML")->type_name("FILE");
  command.add_option("--ci", report.ci, "Annotations and a step summary (default: detected)")
      ->check(CLI::IsMember({"auto", "github", "azure", "none"}));
}

void add_fail_on(CLI::App& command, ReportOptions& report) {
  command.add_option("--fail-on", report.fail_on, "The least severity that fails (default: error)")
      ->check(CLI::IsMember({"error", "warning", "never"}));
}

void add_diff_style(CLI::App& command, ReportOptions& report) {
  command.add_flag("-y,--side-by-side", report.side_by_side, "Print the aligned diff in two columns");
  command.add_flag("--no-source", report.no_source, "Leave the source lines out of the code and its diffs");
}

void add_code_reports(CLI::App& command, ReportOptions& report) {
  add_reports(command, report);
  command.add_flag("-u,--unified", report.unified, "Print the full aligned diff");
  add_diff_style(command, report);
  command.add_option("-o,--out", report.out, "Write the base_asm and diff_asm artifacts and all reports")
      ->type_name("DIR");
  command.add_option("--id", report.id, "The artifacts' ID (default: a hash of the code)");
}

void add_comparison(CLI::App& command, SelectionOptions& selection, ReportOptions& report) {
  add_selection(command, selection);
  add_callees(command, selection);
  add_list(command, "--pair", selection.pairs, "OLD=NEW", "Name a renamed method; may be repeated");
  add_allow_partial(command, selection);
  add_code_reports(command, report);
  add_fail_on(command, report);
}

void add_running(CLI::App& command, RecordingOptions& record) {
  command.add_option("-f,--framework", record.build.framework,
                     "The target framework, such as net9.0 (default: the newest)");
  command.add_option("--configuration", record.build.configuration, "The build configuration (default: Release)");
  add_list(command, "-p,--property", record.build.properties, "NAME=VALUE",
           "An MSBuild property, as in -p:Name=Value; may be repeated")
      ->transform([](const std::string& value) { return value.substr(value.starts_with(':') ? 1 : 0); });
  command.add_option("--runtime", record.both.runtime,
                     "A runtime version, which is fetched if need be, or the path of a dotnet or corerun");
  add_list(command, "--env", record.both.environment, "NAME=VALUE", "A setting for the JIT's process; may be repeated");
  const auto add_levels = [&](const char* name, Strings& levels, const char* help) {
    command.add_option(name, levels, help)->delimiter(',')->allow_extra_args(false)->type_name("LIST");
  };
  add_levels(
      "--isa", record.isa,
      "Instruction-set levels: native, avx512, avx2, v128, sse, arm64; all; or auto, for those that the code has "
      "paths for");
  add_levels("--default-isa", record.default_isa,
             "The levels, unless --isa or the policy names some (default: native)");
  command.add_option("--timeout", record.build.timeout_seconds, "Time for each build or program (default: 1800)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.01, 1e7).description(""));
  command
      .add_option("--memory-limit", record.memory_megabytes,
                  "For a process that compiles an assembly or runs a benchmark (default: 4096)")
      ->type_name("MIB")
      ->check(CLI::Range(1, 100'000'000).description(""));
}

void add_projects(CLI::App& command, RecordingOptions& record) {
  add_list(command, "--project", record.build.projects, "PATH",
           "A project, solution or folder; may be repeated (default: from jitgate.toml, or every library)");
}

void add_compiling(CLI::App& command, RecordingOptions& record) {
  add_running(command, record);
  command.add_flag("--no-static-constructors", record.no_constructors,
                   "Do not run static constructors before compiling");
  command
      .add_option("--constructor-timeout", record.constructor_seconds, "Time for one static constructor (default: 5)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.01, 1e5).description(""));
}

void add_recording(CLI::App& command, RecordingOptions& record) {
  add_projects(command, record);
  command.add_option("--assembly", record.build.assembly, "An assembly that is already built")
      ->type_name("FILE")
      ->excludes("--project");
  add_compiling(command, record);
  command.add_flag("--profile", record.profile, "Sample the command after --");
  command.add_option("--warm-up", record.warm_up_seconds, "Time before samples count (default: 1)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e5).description(""));
  command.add_option("--baseline", record.baseline, "A checked-in baseline (default: from jitgate.toml)")
      ->type_name("FILE");
}

void add_sides(CLI::App& command, SideOptions& sides) {
  auto& [base, diff] = sides.variants;
  command
      .add_option("refs", sides.refs,
                  "BASE [DIFF]: each a git ref, an assembly, a .nupkg or nuget:NAME[@VERSION] (default: the merge "
                  "base, against the working tree)")
      ->expected(0, 2);
  command.add_option("--base-runtime", base.runtime, "As --runtime, for the base");
  command.add_option("--diff-runtime", diff.runtime, "As --runtime, for the change");
  command.add_option("--base-framework", base.framework, "As --framework, for the base; the project need not list it");
  command.add_option("--diff-framework", diff.framework, "Likewise, for the change");
  add_list(command, "--base-env", base.environment, "NAME=VALUE", "As --env, for the base");
  add_list(command, "--diff-env", diff.environment, "NAME=VALUE", "As --env, for the change");
  command
      .add_option("--default-base", sides.default_base,
                  "The base, unless a ref or a baseline is given (default: the main branch)")
      ->type_name("REF");
  command.add_flag("--refuse-equal-sides", sides.refuse_equal_sides,
                   "Exit with 2 if both sides are one commit with the same settings");
}

void add_measuring(CLI::App& command, MeasuringOptions& measuring, const char* filter_names) {
  add_list(command, "--benchmarks", measuring.projects, "PROJECT",
           "A benchmark project; may be repeated (default: from jitgate.toml, or all that use BenchmarkDotNet)");
  add_list(command, filter_names, measuring.filter, "GLOB",
           "Only the benchmarks that match, by BenchmarkDotNet's names; may be repeated");
  command.add_option("--budget", measuring.budget_seconds, "Time for the measuring, without the builds (default: 300)")
      ->type_name("SECONDS")
      ->check(CLI::Range(1.0, 1e7).description(""));
}

void add_measure_flag(CLI::App& command, MeasuringOptions& measuring, const char* names, const char* help) {
  command.add_flag_function(names, [&measuring](int64_t count) { measuring.is_wanted = count > 0; }, help);
  add_measuring(command, measuring, "--bench-filter");
}

void add_shard(CLI::App& command, MeasuringOptions& measuring) {
  const auto set_shard = [&measuring](const std::string& text) {
    try {
      measuring.shard = shard_named(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  command
      .add_option_function<std::string>("--shard", set_shard,
                                        "Time one of N shares of the benchmarks; `merge` joins the reports")
      ->type_name("I/N");
}

}  // namespace jitgate
