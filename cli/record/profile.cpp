// perf record, inject, report and annotate, with the settings that make the runtime describe its code to perf.
#include <algorithm>
#include <set>

#include "cli/annotate/context.h"
#include "cli/io/terminal.h"
#include "cli/record/recording.h"
#include "normalize/model/names.h"
#include "normalize/read/formats.h"
#include "normalize/read/mentions.h"
#include "normalize/read/perf.h"
#include "normalize/read/perf_report.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// perf would otherwise copy every library into ~/.debug, and ask a server for symbols.
Command perf_command(const fs::path& scratch, Strings words) {
  words.insert(words.begin(), {"perf", "--buildid-dir", (scratch / "build-ids").string()});
  return {std::move(words),
          scratch.string(),
          {{"DEBUGINFOD_URLS", ""}, {"PERF_CONFIG", "/dev/null"}, {"LC_ALL", "C"}},
          1800};
}

struct Activity {
  double first = 0;
  double last = 0;
  size_t samples = 0;
};

std::map<std::string, Activity, std::less<>> activity_by_process(const fs::path& scratch) {
  const std::string lines =
      run_checked(perf_command(scratch, {"script", "-i", "raw.data", "-F", "pid,time"}), "perf script");
  std::map<std::string, Activity, std::less<>> activity;
  for (Text rest = lines; !rest.empty();) {
    Text line = take_line(rest);
    Activity& process = activity[std::string(take_token(line))];
    process.last = parse_real(before(line, ":")).value_or(0);
    if (process.samples++ == 0) process.first = process.last;
  }
  return activity;
}

std::string sampled_name(const ReportRow& row) {
  Method method;
  perf::name_method(row.symbol, method);
  return dotted_name(method.name);
}

// The dotted names of the methods with a telling share, and of their callers. A caller holds the loop, and some
// processors give nearly all of a loop's samples to the small method that it calls.
std::set<std::string> hot_methods_and_callers(const std::vector<ReportRow>& rows, const Listing& compiled) {
  constexpr double least_telling_share = 1;  // percent
  std::set<std::string> names;
  for (const ReportRow& row : rows) {
    if (row.share >= least_telling_share) names.insert(sampled_name(row));
  }
  std::vector<uint64_t> mentions;
  for (int level = 0; level < recorded_call_depth; ++level) {
    std::set<uint64_t> callees;
    for (const Method& method : compiled.methods) {
      if (names.contains(dotted_name(method.name))) callees.insert(mention_key(method.name));
    }
    for (const Method& method : compiled.methods) {
      mentions.clear();
      find_mentions(method.body, mentions);
      if (std::ranges::any_of(mentions, [&](uint64_t mention) { return callees.contains(mention); }))
        names.insert(dotted_name(method.name));
    }
  }
  return names;
}

}  // namespace

void require_perf(const fs::path& scratch) {
  if (find_program("perf").empty())
    fail(
        "perf: not on PATH; install it (Debian: linux-perf, Ubuntu: linux-tools-generic), or record without --profile");
  const Finished trial = run_process(
      perf_command(scratch, {"record", "-q", "-N", "-k", "1", "-e", "cpu-clock", "-o", "trial.data", "--", "true"}));
  if (trial.ok()) return;
  fail_with_output(trial,
                   "perf: it may not sample here; run `sudo sysctl kernel.perf_event_paranoid=1`, give a container the "
                   "PERFMON capability, or record without --profile");
}

Command under_perf(Command command, const fs::path& scratch) {
  const Strings words = perf_command(scratch, {"record", "-q", "-N", "-k", "1", "-e", "cpu-clock", "-F", "4999", "-o",
                                               (scratch / "raw.data").string(), "--"})
                            .words;
  command.words.insert(command.words.begin(), words.begin(), words.end());
  // Without the stub setting, .NET 10 stops writing its jitdump after the first stubs.
  command.environment.insert({{"DOTNET_PerfMapEnabled", "2"},
                              {"DOTNET_PerfMapStubGranularity", "3"},
                              {"DOTNET_PerfMapJitDumpPath", scratch.string()},
                              {"DOTNET_EnableWriteXorExecute", "0"},
                              {"DEBUGINFOD_URLS", ""}});
  return command;
}

Strings prepare_profile(const Strings& processes, const fs::path& scratch) {
  log_step("reading the samples");
  const auto dump_of = [&](const std::string& process) { return (scratch / ("jit-" + process + ".dump")).string(); };
  auto activity = activity_by_process(scratch);
  Strings chosen;
  // Under BenchmarkDotNet, only the processes that run a benchmark count.
  std::ranges::copy_if(processes, std::back_inserter(chosen), [&](const std::string& process) {
    return is_file(dump_of(process)) && contains(read_file(dump_of(process)), "::WorkloadAction");
  });
  if (chosen.empty())
    chosen = {std::ranges::max(processes, {}, [&](const std::string& process) { return activity[process].samples; })};
  // perf writes a file for every method in every dump, so those of the SDK's processes are cut down to their header.
  constexpr uintmax_t header_bytes = 40;
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch)) {
    const bool is_chosen =
        std::ranges::any_of(chosen, [&](const std::string& process) { return entry.path() == dump_of(process); });
    if (entry.path().extension() == ".dump" && !is_chosen) fs::resize_file(entry.path(), header_bytes);
  }
  run_checked(perf_command(scratch, {"inject", "--jit", "-i", "raw.data", "-o", "jit.data"}), "perf inject");
  return chosen;
}

Listing annotate_process(const std::string& process, const Listing& compiled, double warm_up_seconds,
                         const fs::path& scratch) {
  const Activity activity = activity_by_process(scratch)[process];
  if (activity.last - activity.first <= warm_up_seconds)
    fail("the program ran for {:.1f} s, which is all warm-up; run it longer, or lower --warm-up",
         activity.last - activity.first);
  const std::string report = run_checked(
      perf_command(scratch, {"report", "--stdio", "-i", "jit.data", "--no-children", "--sort", "pid,dso,symbol",
                             "--pid", process, "--percentage", "relative", "--time",
                             fmt::format("{:.6f},{:.6f}", activity.first + warm_up_seconds, activity.last)}),
      "perf report");
  std::string files;
  const std::vector<ReportRow> rows = read_perf_report(report);
  const std::set<std::string> wanted = hot_methods_and_callers(rows, compiled);
  for (const ReportRow& row : rows) {
    if (row.file.starts_with("jitted-" + process + "-") && wanted.contains(sampled_name(row)))
      files.append(files.empty() ? "" : ",").append(row.file);
  }
  if (files.empty()) fail("perf saw no time in code from the JIT after the warm-up; run the program longer");
  std::string text = run_checked(perf_command(scratch, {"annotate", "--stdio", "-i", "jit.data", "--dsos", files}),
                                 "perf annotate (which needs objdump, from binutils)");
  Listing holder;
  Listing listing = read_listing(holder.keep(std::move(text)), "perf annotate", &perf_format);
  listing.owned.splice_after(listing.owned.before_begin(), holder.owned);
  apply_perf_report(report, listing);
  return listing;
}

}  // namespace jitgate
