// Records an assembly without running it. The host compiles it twice, side by side: a constant that differs between
// the two, such as a folded random seed, is masked, and a listing that is damaged in one is taken from the other. Then
// one of the two describes the methods, while the other compiles what they call in other assemblies.
#include <algorithm>
#include <set>

#include "cli/capture/recording.h"
#include "cli/io/output.h"
#include "normalize/model/known_callees.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/read/formats.h"
#include "normalize/scrub/scrub.h"
#include "normalize/support/error.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {
namespace {

// A method that the host asked the JIT for; one for all its instantiations.
struct Asked {
  Text name;
  Text source;
  Text failure;
  uint64_t il_hash = 0;
  Text traits;  // words of `method_traits`, with blanks between
  bool listed = false;
  Strings parameters;
};

struct HostReport {
  std::map<std::string, std::vector<Asked>> by_name;
  Strings notices;
  std::string isa;
  std::string runtime;
};

HostReport read_host_report(Text text) {
  HostReport report;
  std::set<Text> seen;
  while (!text.empty()) {
    Text line = take_until(text, '\n');
    if (!seen.insert(line).second) continue;
    const Text kind = take_until(line, '\t');
    if (kind == "notice") report.notices.emplace_back(line);
    if (kind == "isa") report.isa = line;
    if (kind == "runtime") report.runtime = line;
    if (kind != "method") continue;
    Asked asked = {.name = take_until(line, '\t'), .source = take_until(line, '\t')};
    asked.il_hash = parse_hex(take_until(line, '\t')).value_or(0);
    asked.traits = take_until(line, '\t');
    asked.failure = line;
    asked.parameters = portable_parameters(asked.name);
    report.by_name[dotted_name(asked.name)].push_back(std::move(asked));
  }
  return report;
}

Asked* find_overload(HostReport& report, Text name) {
  const auto found = report.by_name.find(dotted_name(name));
  if (found == report.by_name.end()) return nullptr;
  const Strings parameters = portable_parameters(name);
  const auto likeness = [&](const Asked& asked) {
    int equal = 0;
    for (size_t i = 0; i < std::min(parameters.size(), asked.parameters.size()); ++i)
      equal += parameters[i] == asked.parameters[i] ? 1 : 0;
    return std::tuple(asked.parameters.size() == parameters.size(), equal, asked.failure.empty(), !asked.listed);
  };
  return &*std::ranges::max_element(found->second, {}, likeness);
}

Text relative_source(Text source, const std::string& root) {
  if (!consume(source, "/_/") && !root.empty() && source.starts_with(root + "/")) source.remove_prefix(root.size() + 1);
  return source;
}

// Keeps the assembly's own methods, and names those that were asked for but are not there.
void reconcile(HostReport& report, const Job& job, Listing& listing) {
  std::erase_if(listing.methods,
                [&](const Method& method) { return !report.by_name.contains(dotted_name(method.name)); });
  for (Method& method : listing.methods) {
    Asked& asked = *find_overload(report, method.name);
    asked.listed = true;
    method.place = relative_source(asked.source, job.source_root.string());
    method.has_source = !method.place.empty();
    method.il_hash = asked.il_hash;
    for (Text words = asked.traits; !words.empty();) {
      const auto* const trait =
          std::ranges::find(method_traits, take_until(words, ' '), [](const auto& entry) { return entry.first; });
      if (trait != method_traits.end()) method.*trait->second = true;
    }
  }
  for (const auto& [name, overloads] : report.by_name) {
    for (const Asked& asked : overloads) {
      // Instantiations over reference types share one body.
      const auto shares_body = [&](const Asked& other) {
        return other.listed && other.il_hash == asked.il_hash && other.source == asked.source;
      };
      if (asked.failure.empty() ? std::ranges::any_of(overloads, shares_body) : asked.listed) continue;
      listing.add_method(asked.name, {}).damage =
          asked.failure.empty() ? "the JIT did not list it"
                                : listing.keep("the JIT could not compile it: " + std::string(asked.failure));
    }
  }
}

// The callees from other assemblies: those that the host copied, which the JIT lists under the copy's name, and those
// that the JIT had to compile anyway.
std::vector<Method> find_context(Text report, const Listing& listing) {
  std::map<Text, Text> originals;
  std::set<Text> compiled;
  while (!report.empty()) {
    Text line = take_until(report, '\n');
    const Text kind = take_until(line, '\t');
    if (kind == "compiled") compiled.insert(line);
    if (kind != "callee") continue;
    const Text copy = take_until(line, '\t');
    originals[copy] = line;
  }
  std::vector<Method> context;
  for (Method method : listing.methods) {
    const auto original = originals.find(before(after(method.name, "(dynamicClass):"), "("));
    if (original != originals.end()) method.name = original->second;
    method.origin = 0;
    if ((original != originals.end() || compiled.erase(method.name) > 0) && gates(method) && method.damage.empty())
      context.push_back(method);
  }
  return context;
}

void run_host(const Job& job, const Level& level, const Strings& host, const Strings& role, const fs::path& folder) {
  Command command = {host, folder.string(), level_environment(job, level, folder), job.settings.timeout_seconds};
  command.words.insert(command.words.end(),
                       {job.built.assembly.string(), (folder / "asked.tsv").string(),
                        fmt::format("{}", job.settings.no_constructors ? 0 : job.settings.constructor_seconds)});
  command.words.insert(command.words.end(), role.begin(), role.end());
  command.environment.insert({{"DOTNET_TieredCompilation", "0"},
                              {"DOTNET_ReadyToRun_ExcludeList", job.built.assembly.stem().string()},
                              {"DOTNET_PROCESSOR_COUNT", "4"},
                              {"DOTNET_EnableDiagnostics", "0"}});
  if (job.built.assembly.stem() == "System.Private.CoreLib") command.environment["DOTNET_ReadyToRun"] = "0";
  command.environment["DOTNET_JitDisasm"] = "*";
  command.environment["DOTNET_JitStdOutFile"] = (folder / "listing.dasm").string();
  const std::string name = job.built.assembly.filename().string();
  run_checked(command,
              name + ": compiling its methods (if a static constructor is at fault, use --no-static-constructors)");
  if (!is_file((folder / "asked.tsv").string()) || !read_file((folder / "asked.tsv").string()).ends_with("end\n")) {
    fail("{}: a static constructor ended the process; use --no-static-constructors", name);
  }
}

}  // namespace

Recorded compile_ahead(const Job& job, const Level& level, const fs::path& scratch) {
  const Runtime runtime = find_runtime(job.runtime, job.built.framework);
  const Strings host = runtime.command_for(host_assembly(runtime), scratch);
  ByteStore store;
  std::string known_callees;
  for (const std::string& pattern : known_callee_patterns()) known_callees.append(pattern).append("\n");
  write_file((scratch / "known.txt").string(), known_callees);
  const std::array<Strings, 2> roles = {Strings{"facts"}, Strings{"context", (scratch / "known.txt").string()}};
  std::array<Listing, 2> listings;
  job.parallel.parallel_for(2, [&](size_t run, size_t /*worker*/) {
    const fs::path folder = scratch / std::to_string(run);
    fs::create_directories(folder);
    run_host(job, level, host, roles[run], folder);
    listings[run] = read_listing(store.read((folder / "listing.dasm").string()), job.built.assembly.filename().string(),
                                 &jit_format);
  });
  if (!job.settings.keep_listing.empty())
    write_file(job.settings.keep_listing, store.read((scratch / "0/listing.dasm").string()));
  Listing& listing = listings[0];
  HostReport report = read_host_report(store.read((scratch / "0/asked.tsv").string()));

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
  reconcile(report, job, listing);
  if (!job.filter.empty()) {
    std::erase_if(listing.methods, [&](const Method& method) {
      return std::ranges::none_of(job.filter,
                                  [&](const std::string& pattern) { return matches_method(pattern, method.name); });
    });
  }
  if (std::ranges::none_of(listing.methods,
                           [](const Method& method) { return gates(method) && method.damage.empty(); })) {
    fail("{}: the JIT optimised none of its methods; check --filter, and that it is a Release build",
         job.built.assembly.filename().string());
  }
  listing.context = find_context(store.read((scratch / "1/asked.tsv").string()), listings[1]);
  listing.notices = report.notices;
  for (Origin& origin : listing.origins) {
    origin.scope = level.scope();
    origin.isa = report.isa;
    origin.runtime = ".NET " + report.runtime.substr(0, report.runtime.rfind('.'));
    origin.compiled_ahead = true;
  }
  Recorded recorded = {"", report.runtime};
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
