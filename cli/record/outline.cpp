#include "cli/record/outline.h"

#include <fmt/core.h>

#include "cli/dotnet/tools.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

Text take_field(Text& line) { return take_until(line, '\t'); }
uint64_t take_hash(Text& line) { return parse_hex(take_field(line)).value_or(0); }

void add_type(Text line, Outline& outline) {
  TypeOutline& type = outline.types[std::string(take_field(line))];
  type.form += take_hash(line);
  type.dispatch += take_hash(line);
  const Text kind = take_field(line);
  type.is_struct = kind == "struct";
  outline.has_unnamed_data = outline.has_unnamed_data || kind == "with-data";
  while (!line.empty()) type.embedded_types.emplace_back(take_field(line));
}

MethodGroup& add_method(Text line, Outline& outline) {
  const Text name = take_field(line);
  MethodGroup& group = outline.groups[dotted_name(name)];
  ++outline.method_count;
  group.type = before(name, ":");
  group.tokens.push_back(take_hash(line));
  group.form = mix_hash(group.form, take_hash(line));
  group.lines = mix_hash(group.lines, take_hash(line));
  const Text kind = take_field(line);
  group.has_code = group.has_code || kind != "abstract";
  group.is_virtual = group.is_virtual || is_one_of(kind, {"virtual", "abstract"});
  group.is_instance = group.is_instance || kind != "static";
  while (!line.empty()) group.used_types.emplace(take_field(line));
  return group;
}

void add_call(Text line, MethodGroup& caller) {
  using enum MethodGroup::Call;
  const Text kind = take_field(line);
  caller.calls_delegate = caller.calls_delegate || kind == "delegate";
  for (const auto& [word, call] :
       {std::pair("direct", direct), {"virtual", through_slot}, {"constrained", constrained}, {"address", address}}) {
    if (kind == word) caller.calls.emplace(call, dotted_name(line));
  }
}

Outline parse_outline(Text text) {
  Outline outline;
  MethodGroup* latest = nullptr;
  while (!text.empty()) {
    Text line = take_line(text);
    const Text kind = take_field(line);
    if (kind == "type") add_type(line, outline);
    if (kind == "method") latest = &add_method(line, outline);
    if (kind == "call" && latest != nullptr) add_call(line, *latest);
  }
  return outline;
}

}  // namespace

std::vector<const Outline*> Outlines::of_all(const std::vector<Built>& assemblies, const fs::path& source_root) {
  const fs::path folder = scratch_.make("outlines");
  Strings question = {"outline", source_root.string()};
  std::vector<std::pair<fs::path, std::string>> outputs;
  for (const Built& built : assemblies) {
    if (const std::lock_guard lock(mutex_); by_assembly_.contains(built.assembly)) continue;
    outputs.emplace_back(built.assembly, (folder / fmt::format("{}.tsv", outputs.size())).string());
    question.insert(question.end(), {built.assembly.string(), outputs.back().second});
  }
  if (!outputs.empty()) ask_host(question, folder, outputs[0].first.filename().string() + ": reading its IL");
  const std::lock_guard lock(mutex_);
  for (const auto& [assembly, output] : outputs) by_assembly_.try_emplace(assembly, parse_outline(read_file(output)));
  remove_tree(folder);
  std::vector<const Outline*> outlines;
  outlines.reserve(assemblies.size());
  for (const Built& built : assemblies) outlines.push_back(&by_assembly_.at(built.assembly));
  return outlines;
}

}  // namespace jitgate
