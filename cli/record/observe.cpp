// Records what a command really ran. host/StartupHook.cs gives each of its processes a listing file of its own.
#include <algorithm>

#include "cli/annotate/context.h"
#include "cli/dotnet/tools.h"
#include "cli/io/terminal.h"
#include "cli/record/observed_command.h"
#include "engine/align/methods.h"
#include "engine/model/policy.h"
#include "normalize/model/names.h"
#include "normalize/scrub/scrub.h"
#include "normalize/support/error.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {
namespace {

// The JIT's patterns are stricter than ours, so it is asked for every method with the pattern's longest word in its
// type or its name, and the rest is filtered here. The class library is listed for the callees among it.
std::string jit_patterns(const Strings& filter) {
  std::string patterns = filter.empty() ? "*" : "StartupHook:OpenListing System.*:*";
  for (const std::string& pattern : filter) {
    Text longest;
    const std::string head = without_signature(pattern);
    for (size_t at = 0; at < head.size(); ++at) {
      const size_t start = at;
      while (at < head.size() && is_word_char(head[at])) ++at;
      if (at - start >= longest.size()) longest = Text(head).substr(start, at - start);
    }
    patterns += fmt::format(" *{0}*:* *:*{0}*", longest);
  }
  return patterns;
}

// In the order in which they started.
std::vector<ObservedProcess> observed_processes(const Level& level, const fs::path& scratch) {
  std::multimap<fs::file_time_type, ObservedProcess> by_start;
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch)) {
    if (entry.path().extension() != ".runtime") continue;
    const std::string stem = fs::path(entry.path()).replace_extension().string();
    const std::string version = read_file(entry.path().string());
    const fs::path trace = scratch / fmt::format("events{}.nettrace", fs::path(stem).extension().string());
    by_start.emplace(entry.last_write_time(),
                     ObservedProcess{{stem + ".dasm", trace.string(), stem + ".samples"},
                                     version,
                                     {.scope = level.scope(),
                                      .runtime = ".NET " + version.substr(0, version.rfind('.')),
                                      .runtime_build = read_file(stem + ".build")}});
  }
  std::vector<ObservedProcess> processes;
  for (auto& [start, process] : by_start) processes.push_back(std::move(process));
  return processes;
}

Command watched_command(const Job& job, const Level& level, const fs::path& scratch) {
  Command command = {job.command, job.folder.string(), level_environment(job, level, scratch),
                     job.settings.build.timeout_seconds};
  put_first_in("DOTNET_STARTUP_HOOKS", startup_hook_assembly(), command);
  ask_for_listing(scratch / "listing", command);
  const fs::path trace = scratch / "events.{pid}.nettrace";
  // A process has only one such trace, and the user's own comes first.
  const bool has_own_trace =
      !environment_value("DOTNET_EnableEventPipe").empty() || command.environment.contains("DOTNET_EnableEventPipe");
  if (job.settings.profile) {
    if (has_own_trace)
      fail("--profile: needs the runtime's event trace to find the code; unset DOTNET_EnableEventPipe");
    ask_for_code_addresses(trace, command);
    command.environment["JITGATE_SAMPLER"] = sampler_library().string();
    return command;
  }
  command.environment["DOTNET_JitDisasm"] = jit_patterns(job.filter);
  // The listing is then much shorter. But a selected method that stayed in Tier0 has to show as such.
  if (job.filter.empty()) command.environment.insert({"DOTNET_JitDisasmOnlyOptimized", "1"});
  if (!has_own_trace) command.environment.merge(tracing_settings(trace, Traced::both));
  return command;
}

std::string listing_without_samples(const Job& job, const std::vector<ObservedProcess>& processes,
                                    SourceFiles& sources) {
  ByteStore store;
  SourceAnnotator annotator;
  Listing run;
  for (const ObservedProcess& process : processes) {
    Listing part =
        read_watched_code(process.files.listing, process.files.trace, Traced::both, store, annotator).listing;
    for (Origin& origin : part.origins) {
      const Origin& facts = process.facts;
      std::tie(origin.scope, origin.runtime, origin.runtime_build) =
          std::tie(facts.scope, facts.runtime, facts.runtime_build);
      origin.complete = false;
    }
    run.append(std::move(part));
  }
  std::vector<Method> kept;
  std::vector<Method> others;
  for (const int index : best_bodies(run)) {
    const bool is_wanted = job.filter.empty() || asks_for(job.filter, run.methods[index].name);
    (is_wanted ? kept : others).push_back(run.methods[index]);
  }
  run.methods = std::move(kept);
  run.context = reached_callees(run, run.methods, others);
  if (run.methods.empty()) return "";
  sources.give_statements(run, annotator);
  for (Method& method : run.methods) {
    const Compilation* const compilation = annotator.compilation_of(method);
    // Its generics over the user's types change with those.
    method.in_class_library = compilation != nullptr && contains(compilation->assembly, "Microsoft.NETCore.App") &&
                              !has_users_type_argument(method.name);
    if (const Text place = annotator.place_of(method); !place.empty())
      std::tie(method.place, method.has_source) = std::pair(place, true);
  }
  std::string text;
  write_canonical(
      run, Detail::annotated, job.parallel, [&](Text part) { text += part; },
      [&, secrets = numbers_in_environment(job.environment)](const Method& method, Code& code, size_t /*worker*/) {
        mask_constants(code, secrets);
        if (run.is_context(method)) return;
        annotator.add_statements(method, code);
        annotator.add_refusals(method, code);
      });
  return text;
}

}  // namespace

Recorded observe_command(const Job& job, const Level& level, const fs::path& scratch) {
  const std::string& program = job.settings.command[0];
  run_checked(watched_command(job, level, scratch), program + ": the command");
  const std::vector<ObservedProcess> processes = observed_processes(level, scratch);
  if (processes.empty())
    fail("{}: the command started no .NET program of version 8 or later that takes startup hooks", program);
  SourceFiles sources(job.source_root, scratch);
  Recorded recorded = {job.settings.profile ? listing_with_samples(job, processes, sources)
                                            : listing_without_samples(job, processes, sources),
                       processes.back().runtime_version,
                       ask_runtime(find_runtime("", ""), {}, level_environment(job, level, scratch), scratch).level};
  if (recorded.text.empty())
    fail(
        "{}: the JIT compiled no method that matches; check --filter, and that the method is not inlined or "
        "precompiled (try --env DOTNET_ReadyToRun=0)",
        program);
  return recorded;
}

}  // namespace jitgate
