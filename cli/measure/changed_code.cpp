#include "cli/measure/changed_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/dotnet/tools.h"
#include "cli/io/output.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// The same for the JIT's two spellings, with and without the result. A generic was recorded for guessed type arguments,
// so only the number of its parameters tells it from an overload.
std::string overload_key(Text name) {
  const Strings parameters = portable_parameters(name);
  const bool is_generic = contains(before(name, "("), '[');
  return fmt::format("{}({})", dotted_name(name),
                     is_generic ? std::to_string(parameters.size()) : joined(parameters, ","));
}

bool is_named_in(const std::vector<fs::path>& sources, Text name) {
  return std::ranges::any_of(sources, [&](const fs::path& source) {
    const std::string text = is_file(source.string()) ? fmt::format(" {} ", read_file(source.string())) : "";
    for (size_t at = text.find(name); at != npos; at = text.find(name, at + 1)) {
      if (!is_word_char(text[at - 1]) && !is_word_char(text[at + name.size()])) return true;
    }
    return false;
  });
}

// See host/Changes.cs.
std::string compare_folders(const Suite& suite, const fs::path& source_root, const fs::path& scratch) {
  const std::string list = (scratch / "files.txt").string();
  const std::string output = (scratch / "changes.tsv").string();
  write_file(list, joined(suite.changed_files, "\n"));
  ask_host({"changes", suite.assemblies.base.parent_path().string(), suite.assemblies.diff.parent_path().string(),
            source_root.string(), list, output},
           scratch, suite.project + ": comparing its libraries");
  return read_file(output);
}

}  // namespace

ChangedCode::ChangedCode(const Suite& suite, const Comparison& comparison, const fs::path& source_root,
                         TemporaryFolder& scratch) {
  if (!suite.changed_files.empty()) read_changes(compare_folders(suite, source_root, scratch.make("changes")), suite);
  for (const PairResult& pair : comparison.pairs) {
    if (pair.status != Status::changed && pair.status != Status::added) continue;
    const Method& method = comparison.method_of(pair);
    const std::string name = display_name(method.name);
    by_code_.insert({{comparison.diff.origin_of(method).scope, overload_key(name)},
                     {.name = name, .source = std::string(method.has_source ? method.place : "")}});
  }
}

void ChangedCode::read_changes(Text changes, const Suite& suite) {
  const std::string benchmarks_folder = fs::path(suite.project).parent_path().generic_string() + "/";
  while (!changes.empty()) {
    Text line = take_line(changes);
    const Text kind = take_until(line, '\t');
    const Text name = take_until(line, '\t');
    if (kind == "opaque") opaque_file_ = name;
    if (kind == "constant" && constant_without_base_.empty() && is_named_in(suite.sources_compiled_once, name))
      constant_without_base_ = name;
    if (!is_one_of(kind, {"edited", "affected"})) continue;
    ReachedMethod& method = by_il_[{dotted_name(name), parse_decimal(take_until(line, '\t')).value_or(0)}];
    if (method.is_edited) continue;
    method.source = take_until(line, '\t');
    // The benchmarks have one source on both sides, so their IL differs only through what they were compiled against.
    method.is_edited = kind == "edited" && !method.source.starts_with(benchmarks_folder);
    method.statement = method.is_edited ? line : "";
  }
}

// A line is `  12: JIT compiled Lib.Parser:Scan(int) [MinOpts, IL size=39, code size=179]`.
std::vector<ReachedMethod> ChangedCode::among(Text summary, const std::string& scope) const {
  std::vector<ReachedMethod> reached;
  std::set<std::string> names;
  const auto add = [&](ReachedMethod method) {
    if (names.insert(method.name).second) reached.push_back(std::move(method));
  };
  while (!summary.empty()) {
    const Text line = after(take_line(summary), "JIT compiled ");
    const Text name = line.substr(0, line.rfind(" ["));
    const auto of_il = by_il_.find(
        {dotted_name(name), parse_decimal(before(after(line.substr(name.size()), "IL size="), ",")).value_or(0)});
    const auto [first, last] = by_code_.equal_range({scope, overload_key(name)});
    const auto add_named = [&](const ReachedMethod& known) {
      ReachedMethod method = of_il == by_il_.end() ? known : of_il->second;
      method.name = known.name;
      add(std::move(method));
    };
    // The comparison's name for it is the one that its findings have.
    for (auto entry = first; entry != last; ++entry) add_named(entry->second);
    if (first == last && of_il != by_il_.end()) add_named({.name = std::string(name)});
  }
  std::ranges::stable_partition(reached, &ReachedMethod::is_edited);
  return reached;
}

}  // namespace jitgate
