// Records what a command really ran. host/StartupHook.cs gives each of its processes a listing file of its own.
#include <algorithm>
#include <bit>
#include <set>

#include "cli/annotate/context.h"
#include "cli/annotate/event_trace.h"
#include "cli/annotate/source_notes.h"
#include "cli/dotnet/tools.h"
#include "cli/io/terminal.h"
#include "cli/record/recording.h"
#include "engine/align/methods.h"
#include "engine/model/policy.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/read/formats.h"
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
    const Text head = before(before(pattern, "("), "[");
    for (size_t at = 0; at < head.size(); ++at) {
      const size_t start = at;
      while (at < head.size() && is_word_char(head[at])) ++at;
      if (at - start >= longest.size()) longest = head.substr(start, at - start);
    }
    patterns += fmt::format(" *{0}*:* *:*{0}*", longest);
  }
  return patterns;
}

// In the order in which they started.
Strings recorded_processes(const fs::path& scratch) {
  Strings processes;
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch)) {
    if (entry.path().extension() == ".runtime") processes.push_back(entry.path().stem().extension().string().substr(1));
  }
  std::ranges::sort(processes, {}, [&](const std::string& process) {
    return fs::last_write_time(scratch / ("listing." + process + ".runtime"));
  });
  return processes;
}

Listing jit_listing(const std::string& process, const fs::path& scratch, ByteStore& store, SourceAnnotator& annotator) {
  const std::string path = (scratch / ("listing." + process + ".dasm")).string();
  const Text text = is_file(path) ? store.read(path) : Text{};
  Listing listing = jit_format.recognise(text) ? read_listing(text, "the JIT's listing", &jit_format) : Listing{};
  std::erase_if(listing.methods, [](const Method& method) { return method.name.starts_with("StartupHook:"); });
  const std::string trace_path = (scratch / ("events." + process + ".nettrace")).string();
  const Text trace = is_file(trace_path) ? store.read(trace_path) : Text{};
  if (std::string notice = notice_of_unknown_version(trace); !notice.empty())
    listing.notices.push_back(std::move(notice));
  annotator.add_process(listing, read_compilations(trace, {}));
  return listing;
}

// Of the assemblies that these methods are from, apart from the runtime's, which have no PDB.
void read_statements(const Job& job, const std::vector<const Listing*>& listings, const fs::path& scratch,
                     ByteStore& store, SourceAnnotator& annotator) {
  std::map<std::string, std::string> outputs;
  for (const Listing* listing : listings) {
    for (const Method& method : listing->methods) {
      const Compilation* const compilation = annotator.compilation_of(method);
      if (compilation == nullptr || outputs.contains(compilation->assembly) ||
          contains(compilation->assembly, "Microsoft.NETCore.App") || !is_file(compilation->assembly))
        continue;
      outputs[compilation->assembly] = (scratch / fmt::format("statements.{}.tsv", outputs.size())).string();
    }
  }
  if (outputs.empty()) return;
  Strings question = {"lines", job.source_root.string()};
  for (const auto& [assembly, output] : outputs) question.insert(question.end(), {assembly, output});
  ask_host(question, scratch, job.command[0] + ": reading the source lines of what it ran");
  for (const auto& [assembly, output] : outputs) annotator.read_statements(assembly, store.read(output));
}

// Its generics over the user's types change with those. perf's listing has only the assembly's name.
bool is_of_class_library(const Method& method, const Compilation* compilation) {
  const bool is_in_framework = compilation == nullptr ? contains(method.name, " [System.Private.CoreLib] ")
                                                      : contains(compilation->assembly, "Microsoft.NETCore.App");
  return is_in_framework && !has_users_type_argument(method.name);
}

// The JIT's listing of the same body has the same instructions, with their statements and the names of their callees.
void complete_from_jit(const Listing& jit, const SourceAnnotator& annotator, const Method& method, Code& code) {
  const auto is_named_kind = [&](const Code& of, const Instruction& instruction) {
    return instruction.transfers_control() && of.target_of(instruction) < 0;
  };
  const std::string name = dotted_name(method.name);
  std::optional<std::vector<std::string>> symbols;
  SourceNotes source;
  Decoder decoder;
  Code listed;
  for (const Method& candidate : jit.methods) {
    if (candidate.tier != method.tier || !contains(candidate.name, split_name(method.name).method) ||
        dotted_name(candidate.name) != name)
      continue;
    decoder.decode(jit, candidate, listed);
    const auto same_kind = [](const Instruction& a, const Instruction& b) { return a.op.kind == b.op.kind; };
    if (!std::ranges::equal(listed.instructions, code.instructions, same_kind)) continue;
    Strings found;
    for (const Instruction& instruction : listed.instructions)
      found.emplace_back(is_named_kind(listed, instruction) ? instruction.symbol : "");
    // Two instantiations of one shape may call different methods.
    if (symbols && *symbols != found) return;
    symbols = std::move(found);
    annotator.add_statements(candidate, listed);
    annotator.add_refusals(candidate, listed);
    source = listed.source;
  }
  code.source = std::move(source);
  for (int index = 0; symbols && index < code.size(); ++index) {
    if (!(*symbols)[index].empty()) code[index].symbol = code.keep((*symbols)[index]);
  }
}

// perf's bodies name no callee, so the JIT's bodies of the same methods lead the way.
std::vector<Method> callees_of_sampled(Listing& run, const std::vector<Listing>& jit_listings) {
  std::set<std::string> sampled;
  for (const Method& method : run.methods) sampled.insert(dotted_name(method.name));
  std::vector<Method> compiled;
  std::vector<Method> callers;
  for (size_t process = 0; process < jit_listings.size(); ++process) {
    run.origins.push_back(run.origins[process]);
    run.origins.back().format = &jit_format;
    for (const int index : best_bodies(jit_listings[process])) {
      Method& method = compiled.emplace_back(jit_listings[process].methods[index]);
      method.origin = static_cast<uint32_t>(run.origins.size() - 1);
      if (sampled.contains(dotted_name(method.name))) callers.push_back(method);
    }
  }
  return reached_callees(run, std::move(callers), compiled);
}

// A command needs its environment, and the JIT folds what a static constructor took from there. Small numbers and
// powers of two are no secret, and code is full of them.
std::set<int64_t> numbers_in_environment(const Job& job) {
  constexpr uint64_t least_secret = 1000;
  std::set<int64_t> numbers;
  for (const std::string& entry : inherited_variables()) {
    const Text value = trim(after(entry, "="));
    if (job.environment.contains(std::string(before(entry, "=")))) continue;
    const std::optional<int64_t> signed_number = parse_integer(value);
    const uint64_t size = parse_decimal(value).value_or(static_cast<uint64_t>(std::abs(signed_number.value_or(0))));
    if (size < least_secret || std::has_single_bit(size)) continue;
    // The JIT adds where the source subtracts, and prints a `uint` as an `int`.
    for (const uint64_t bits : {size, 0 - size}) numbers.insert(static_cast<int64_t>(bits));
    if (size <= UINT32_MAX) numbers.insert({static_cast<int32_t>(size), static_cast<uint32_t>(0 - size)});
  }
  return numbers;
}

}  // namespace

Recorded observe_command(const Job& job, const Level& level, const fs::path& scratch) {
  const RecordingOptions& settings = job.settings;
  Command command = {job.command, job.folder.string(), level_environment(job, level, scratch),
                     settings.build.timeout_seconds};
  const auto put_first = [&](const std::string& variable, const fs::path& path) {
    const auto given = command.environment.find(variable);
    const std::string others = given == command.environment.end() ? environment_value(variable) : given->second;
    command.environment[variable] = path.string() + (others.empty() ? "" : this_system().list_separator + others);
  };
  put_first("DOTNET_STARTUP_HOOKS", startup_hook_assembly());
  if (this_system().is_linux()) {
    // The loader splits its list at blanks too, which a home folder is more likely to have than a temporary one.
    fs::create_symlink(whole_methods_library(), scratch / "preload.so");
    put_first("LD_PRELOAD", scratch / "preload.so");
  } else {
    command.environment["JITGATE_WHOLE_METHODS"] = whole_methods_library().string();
  }
  command.environment["DOTNET_JitDisasm"] = jit_patterns(job.filter);
  command.environment["DOTNET_JitStdOutFile"] = (scratch / "listing").string();
  // The listing is then much shorter. But without samples, a method that stayed in Tier0 has to show as such.
  if (settings.profile || job.filter.empty()) command.environment.insert({"DOTNET_JitDisasmOnlyOptimized", "1"});
  command.environment.emplace("DOTNET_JitDisasmWithCodeBytes", "1");
  // A process has only one such trace, and the user's own comes first.
  if (environment_value("DOTNET_EnableEventPipe").empty() && !command.environment.contains("DOTNET_EnableEventPipe"))
    command.environment.merge(tracing_settings(scratch / "events.{pid}.nettrace", Traced::both));
  if (settings.profile) require_perf(scratch);
  run_checked(settings.profile ? under_perf(command, scratch) : command, settings.command[0] + ": the command");

  Strings processes = recorded_processes(scratch);
  if (processes.empty())
    fail("{}: the command started no .NET program of version 8 or later that takes startup hooks", settings.command[0]);
  Recorded recorded = {"", read_file((scratch / ("listing." + processes.back() + ".runtime")).string()),
                       ask_runtime(find_runtime("", ""), {}, level_environment(job, level, scratch), scratch).level};
  if (settings.profile) processes = prepare_profile(processes, scratch);

  ByteStore store;
  SourceAnnotator annotator;
  Listing run;
  std::vector<Listing> jit_listings;
  for (const std::string& process : processes) {
    Listing part = jit_listing(process, scratch, store, annotator);
    if (settings.profile) {
      jit_listings.push_back(std::exchange(part, annotate_process(process, part, settings.warm_up_seconds, scratch)));
      std::ranges::move(jit_listings.back().notices, std::back_inserter(part.notices));
    }
    for (Origin& origin : part.origins) {
      origin.scope = level.scope();
      if (settings.profile && processes.size() > 1)
        origin.scope += fmt::format("{}process {}", origin.scope.empty() ? "" : ", ", jit_listings.size());
      origin.runtime = ".NET " + recorded.runtime.substr(0, recorded.runtime.rfind('.'));
      origin.runtime_build = read_file((scratch / ("listing." + process + ".build")).string());
      origin.complete = false;
    }
    run.append(std::move(part));
  }
  std::vector<Method> kept;
  std::vector<Method> others;
  for (const int index : best_bodies(run)) {
    const bool is_wanted = job.filter.empty() || matches_any(job.filter, run.methods[index].name);
    (is_wanted ? kept : others).push_back(run.methods[index]);
  }
  run.methods = std::move(kept);
  run.context = settings.profile ? callees_of_sampled(run, jit_listings) : reached_callees(run, run.methods, others);
  if (run.methods.empty())
    fail(
        "{}: the JIT compiled no method that matches; check --filter, and that the method is not inlined or "
        "precompiled (try --env DOTNET_ReadyToRun=0)",
        settings.command[0]);
  std::vector<const Listing*> with_source = {&run};
  for (const Listing& listing : jit_listings) with_source.push_back(&listing);
  read_statements(job, with_source, scratch, store, annotator);
  for (Method& method : run.methods) {
    method.in_class_library =
        is_of_class_library(method, settings.profile ? nullptr : annotator.compilation_of(method));
    if (const Text place = annotator.place_of(method); !place.empty())
      std::tie(method.place, method.has_source) = std::pair(place, true);
  }
  write_canonical(
      run, Detail::annotated, job.parallel, [&](Text text) { recorded.text += text; },
      [&, secrets = numbers_in_environment(job)](const Method& method, Code& code, size_t /*worker*/) {
        mask_constants(code, secrets);
        if (run.is_context(method)) return;
        annotator.add_statements(method, code);
        annotator.add_refusals(method, code);
        if (settings.profile && code.damage.empty())
          complete_from_jit(jit_listings[method.origin], annotator, method, code);
      });
  return recorded;
}

}  // namespace jitgate
