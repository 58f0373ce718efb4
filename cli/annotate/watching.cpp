#include "cli/annotate/watching.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "cli/annotate/event_trace.h"
#include "cli/dotnet/tools.h"
#include "cli/io/terminal.h"
#include "normalize/read/formats.h"

namespace jitgate {

void put_first_in(const std::string& variable, const fs::path& path, Command& command) {
  const auto given = command.environment.find(variable);
  const std::string others = given == command.environment.end() ? environment_value(variable) : given->second;
  command.environment[variable] = path.string() + (others.empty() ? "" : this_system().list_separator + others);
}

void ask_for_listing(const fs::path& listing, Command& command) {
  if (this_system().is_linux()) {
    // The loader splits its list at blanks too, which a home folder is more likely to have than a temporary one.
    const fs::path link = listing.parent_path() / "preload.so";
    fs::create_symlink(whole_methods_library(), link);
    put_first_in("LD_PRELOAD", link, command);
  } else {
    command.environment["JITGATE_WHOLE_METHODS"] = whole_methods_library().string();
  }
  command.environment["DOTNET_JitStdOutFile"] = listing.string();
  command.environment.emplace("DOTNET_JitDisasmWithCodeBytes", "1");
}

WatchedCode read_watched_code(const std::string& listing_path, const std::string& trace_path, Traced traced,
                              ByteStore& store, SourceAnnotator& annotator) {
  const Text text = store.read_if_there(listing_path);
  Listing listing = jit_format.recognise(text) ? read_listing(text, "the JIT's listing", &jit_format) : Listing{};
  std::erase_if(listing.methods, [](const Method& method) { return method.name.starts_with("StartupHook:"); });
  const Text trace = store.read_if_there(trace_path);
  if (std::string notice = notice_of_unknown_version(trace); !notice.empty())
    listing.notices.push_back(std::move(notice));
  const std::deque<Compilation>& compilations = annotator.add_process(listing, read_compilations(trace, {}, traced));
  return {std::move(listing), compilations};
}

void SourceFiles::give_statements(const Listing& listing, SourceAnnotator& annotator) {
  std::set<std::string> assemblies;
  for (const Method& method : listing.methods) {
    const Compilation* const compilation = annotator.compilation_of(method);
    if (compilation == nullptr) continue;
    assemblies.insert(compilation->assembly);
    for (const Inlinee& inlinee : compilation->inlinees) assemblies.insert(inlinee.assembly);
  }
  // The runtime's have no PDB.
  std::erase_if(assemblies,
                [](const std::string& path) { return contains(path, "Microsoft.NETCore.App") || !is_file(path); });
  std::map<std::string, std::string> outputs;
  Strings question = {"lines", source_root_.string()};
  for (const std::string& assembly : assemblies) {
    if (by_assembly_.contains(assembly)) continue;
    outputs[assembly] = (scratch_ / fmt::format("statements.{}.tsv", outputs.size())).string();
    question.insert(question.end(), {assembly, outputs[assembly]});
  }
  if (!outputs.empty()) ask_host(question, scratch_, "reading the source lines of the code that ran");
  for (const auto& [assembly, output] : outputs) by_assembly_[assembly] = read_file(output);
  for (const std::string& assembly : assemblies) annotator.read_statements(assembly, by_assembly_[assembly]);
}

std::set<int64_t> numbers_in_environment(const Environment& passed) {
  // Small numbers and powers of two are no secret, and code is full of them.
  constexpr uint64_t least_secret = 1000;
  std::set<int64_t> numbers;
  for (const std::string& entry : inherited_variables()) {
    const Text value = trim(after(entry, "="));
    if (passed.contains(std::string(before(entry, "=")))) continue;
    const std::optional<int64_t> signed_number = parse_integer(value);
    const uint64_t size = parse_decimal(value).value_or(static_cast<uint64_t>(std::abs(signed_number.value_or(0))));
    if (size < least_secret || std::has_single_bit(size)) continue;
    // The JIT adds where the source subtracts, and prints a `uint` as an `int`.
    for (const uint64_t bits : {size, 0 - size}) numbers.insert(static_cast<int64_t>(bits));
    if (size <= UINT32_MAX) numbers.insert({static_cast<int32_t>(size), static_cast<uint32_t>(0 - size)});
  }
  return numbers;
}

}  // namespace jitgate
