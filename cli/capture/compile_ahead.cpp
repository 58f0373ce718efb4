// Records an assembly without running it. The host compiles it twice, side by side: a constant that differs between
// the two, such as a folded random seed, is masked, and a listing that is damaged in one is taken from the other. Then
// one of the two describes the methods, while the other compiles what they call in other assemblies.
#include <algorithm>
#include <chrono>

#include "cli/capture/host_report.h"
#include "cli/capture/recording.h"
#include "cli/capture/tools.h"
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "normalize/model/known_callees.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/read/formats.h"
#include "normalize/scrub/scrub.h"
#include "normalize/support/error.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {
namespace {

std::string plan_for(const Job& job, const Built& built) {
  std::string plan;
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
                     .timeout_seconds = job.settings.timeout_seconds,
                     .most_megabytes = job.settings.memory_megabytes};
  command.words.insert(command.words.end(),
                       {built.assembly.string(), (folder / "asked.tsv").string(),
                        fmt::format("{}", job.settings.no_constructors ? 0 : job.settings.constructor_seconds)});
  command.environment.insert({{"DOTNET_TieredCompilation", "0"},
                              {"DOTNET_ReadyToRun_ExcludeList", built.assembly.stem().string()},
                              {"DOTNET_PROCESSOR_COUNT", "4"},
                              {"DOTNET_EnableDiagnostics", "0"}});
  if (built.assembly.stem() == "System.Private.CoreLib") command.environment["DOTNET_ReadyToRun"] = "0";
  command.environment["DOTNET_JitDisasm"] = "*";
  command.environment["DOTNET_JitStdOutFile"] = (folder / "listing.dasm").string();
  return command;
}

void run_host(const Command& command, const std::string& name) {
  run_checked(command,
              name + ": compiling its methods (if a static constructor is at fault, use --no-static-constructors)");
  const std::string report = (fs::path(command.folder) / "asked.tsv").string();
  if (!is_file(report) || !read_file(report).ends_with("end\n"))
    fail("{}: a static constructor ended the process; use --no-static-constructors", name);
}

}  // namespace

Recorded compile_ahead(const Job& job, const Built& built, const Level& level, const fs::path& scratch) {
  const Runtime runtime = find_runtime(job.runtime, built.framework);
  const Strings host = runtime.command_for(host_assembly(runtime), scratch);
  const std::string name = built.assembly.filename().string();
  const std::string plan = (scratch / "plan.tsv").string();
  write_file(plan, plan_for(job, built));
  ByteStore store;
  std::array<Listing, 2> listings;
  job.parallel.parallel_for(2, [&](size_t run, size_t /*worker*/) {
    const fs::path folder = scratch / std::to_string(run);
    fs::create_directories(folder);
    Command command = host_command(job, built, level, host, folder);
    command.words.insert(command.words.end(), {run == 0 ? "facts" : "context", plan});
    if (run == 0) command.while_running = progress_from(folder / "asked.tsv.progress", name);
    run_host(command, name);
    listings[run] = read_listing(store.read((folder / "listing.dasm").string()), name, &jit_format);
  });
  if (!job.settings.keep_listing.empty())
    write_file(job.settings.keep_listing, store.read((scratch / "0/listing.dasm").string()));
  Listing& listing = listings[0];

  // Namesakes are compiled in the same order both times.
  std::multimap<Text, const Method*> again;
  for (const Method& method : listings[1].methods) again.emplace(method.name, &method);
  std::map<const char*, const Method*> twins;
  for (Method& method : listing.methods) {
    const auto twin = again.lower_bound(method.name);
    if (twin == again.end() || twin->first != method.name) continue;
    if (!method.damage.empty()) method = *twin->second;
    twins[method.body.data()] = twin->second;
    again.erase(twin);
  }
  const HostFacts report =
      apply_host_report(store.read((scratch / "0/asked.tsv").string()), job.source_root.string(), listing);
  if (!job.filter.empty()) {
    std::erase_if(listing.methods, [&](const Method& method) {
      return std::ranges::none_of(job.filter,
                                  [&](const std::string& pattern) { return matches_method(pattern, method.name); });
    });
  }
  // An assembly may hold only interfaces. One whose methods all failed must not be taken for that.
  if (listing.methods.empty()) return {"", report.runtime};
  listing.notices = report.notices;
  if (std::ranges::none_of(listing.methods,
                           [](const Method& method) { return gates(method) && method.damage.empty(); })) {
    const Method& first = listing.methods[0];
    const std::string fault = fmt::format("{}: the JIT optimised none of its methods, such as {}: {}", name, first.name,
                                          first.damage.empty() ? "check that it is a Release build" : first.damage);
    if (job.assemblies.size() == 1) throw Error(fault);
    listing.notices.push_back(fault + ".");
  }
  listing.context = find_context(store.read((scratch / "1/asked.tsv").string()), listings[1]);
  for (Origin& origin : listing.origins) {
    origin.scope = level.scope();
    origin.isa = report.isa;
    origin.runtime = ".NET " + report.runtime.substr(0, report.runtime.rfind('.'));
    origin.compiled_ahead = true;
    origin.recorder = 2;
  }
  Recorded recorded = {.runtime = report.runtime, .is_repeatable = !report.reads_surroundings};
  write_canonical(
      listing, Detail::annotated, job.parallel, [&](Text text) { recorded.text += text; },
      [&](const Method& method, Code& code) {
        Code other;
        const auto twin = twins.find(method.body.data());
        if (twin == twins.end() || twin->second->body == method.body) return;
        Decoder().decode(listings[1], *twin->second, other);
        mask_varying(code, other);
      });
  return recorded;
}

}  // namespace jitgate
