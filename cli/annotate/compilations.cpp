// The events and their fields are those of src/coreclr/vm/ClrEtwAll.man in dotnet/runtime.
#include "cli/annotate/compilations.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "cli/annotate/event_trace.h"
#include "normalize/model/inlining.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

enum EventId : uint16_t {
  method_loaded = 143,
  compilation_started = 145,
  code_allocated = 146,
  module_loaded = 152,
  inlined = 185,
  il_to_native_map = 190,
  not_inlined = 192,
  rich_debug_info = first_private_event + 189,
};

struct EventName {
  std::string dotted;
  Text signature;
};

EventName take_name(FieldReader& fields) {
  // Type arguments are most of a name, and no part of the dotted one.
  Text type = fields.wide_text();
  if (type.ends_with(Text("]\0", 2))) type = before(type, Text("[\0", 2));
  const Text method = fields.wide_text();
  return {dotted_name(replace_all(from_wide(type), "\\", "") + ":" + from_wide(method)), fields.wide_text()};
}

// An event on inlining names the method being compiled, then the inliner, then the inlinee.
EventName take_name_after(int earlier_names, FieldReader& fields) {
  constexpr int texts_in_name = 3;
  for (int text = 0; text < earlier_names * texts_in_name; ++text) fields.wide_text();
  return take_name(fields);
}

EventName take_inlinee(FieldReader& fields) { return take_name_after(2, fields); }

// Three bits of a loaded method's flags give its tier, as JitOptimizationTier in src/coreclr/vm/method.hpp numbers
// them.
bool is_of_optimised_code(uint64_t flags) {
  constexpr uint64_t min_opts = 1;
  constexpr uint64_t tier0 = 3;
  constexpr uint64_t instrumented_tier0 = 6;
  const uint64_t tier = flags >> 7 & 7;
  return tier != min_opts && tier != tier0 && tier != instrumented_tier0;
}

void sort_boundaries(Compilation& compilation) {
  for (std::vector<Boundary>* boundaries : {&compilation.boundaries, &compilation.boundaries_in_inlinees})
    std::ranges::stable_sort(*boundaries, {}, &Boundary::native_offset);
}

// The layout is that of SendMethodRichDebugInfo in src/coreclr/vm/eventtrace.cpp. The inlinees are numbered in the
// order in which they were inlined, and so have the `names` of those events.
void read_inline_tree(Text data, const Strings& names, Compilation& compilation) {
  constexpr uint64_t node_bytes = 20;
  constexpr uint64_t boundary_bytes = 13;
  FieldReader fields(data);
  const uint64_t count = fields.number(4);
  const uint64_t boundaries = fields.number(4);
  if (count == 0 || fields.rest().size() != count * node_bytes + boundaries * boundary_bytes) return;
  std::vector<Inlinee>& inlinees = compilation.inlinees;
  inlinees.resize(count);
  std::vector<std::pair<uint64_t, uint64_t>> first_child_and_sibling;
  for (size_t index = 0; index < count; ++index) {
    inlinees[index].handle = fields.number(8);
    fields.number(4);  // the IL offset of the call, which .NET 10 leaves uninitialised
    const uint64_t child = fields.number(4);
    first_child_and_sibling.emplace_back(child, fields.number(4));
    if (index > 0 && names.size() + 1 == count) inlinees[index].name = names[index - 1];
  }
  // .NET 8 ends a list of siblings at a call that was not inlined. Those after it stay with the compiled method.
  std::vector<bool> has_parent(count);
  for (uint32_t parent = 0; parent < count; ++parent) {
    for (uint64_t child = first_child_and_sibling[parent].first; child > parent && child < count && !has_parent[child];
         child = first_child_and_sibling[child].second) {
      has_parent[child] = true;
      inlinees[child].parent = parent;
    }
  }
  while (!fields.rest().empty()) {
    Boundary boundary = {.il_offset = static_cast<int32_t>(fields.number(4)),
                         .inlinee = static_cast<uint32_t>(fields.number(4))};
    boundary.native_offset = static_cast<int32_t>(fields.number(4));
    fields.number(1);  // its kind
    if (boundary.inlinee < count) compilation.boundaries_in_inlinees.push_back(boundary);
  }
}

// Code that is shared between instantiations has another handle than the one that was inlined, but the same name.
void identify_inlinees(std::deque<Compilation>& compilations) {
  std::unordered_map<uint64_t, const Compilation*> by_handle;
  std::map<Text, const Compilation*> by_name;
  for (const Compilation& compilation : compilations) {
    by_handle[compilation.handle] = &compilation;
    const auto [namesake, is_new] = by_name.try_emplace(compilation.name, &compilation);
    if (!is_new && namesake->second != nullptr && namesake->second->token != compilation.token)
      namesake->second = nullptr;
  }
  for (Compilation& compilation : compilations) {
    for (Inlinee& inlinee : compilation.inlinees) {
      const auto namesake = by_name.find(inlinee.name);
      const Compilation* own = by_handle[inlinee.handle];
      if (own == nullptr && namesake != by_name.end()) own = namesake->second;
      if (own != nullptr)
        std::tie(inlinee.name, inlinee.assembly, inlinee.token) = std::tie(own->name, own->assembly, own->token);
    }
  }
}

class EventReader {
 public:
  EventReader(const NameSet& foreign, Traced traced)
      : foreign_(foreign), keeps_inlinees_(traced == Traced::inlinees), keeps_candidates_(traced == Traced::inlining) {}

  void take(const RuntimeEvent& event) {
    FieldReader fields(event.payload);
    std::vector<Underway>& underway = underway_[event.thread];
    // With a second JIT, the first to allocate its code is the one whose listing is read.
    Compilation* const deciding = underway.empty() || underway.back().has_code ? nullptr : &underway.back().compilation;
    if (event.id == compilation_started) underway.push_back({{.handle = fields.number(8)}});
    if (event.id == code_allocated && deciding != nullptr) underway.back().has_code = true;
    if (keeps_candidates_ && (event.id == inlined || event.id == not_inlined) && !underway.empty()) {
      FieldReader names = fields;
      underway.back().compilation.inline_candidates.push_back(hash_text(take_inlinee(names).dotted));
    }
    if (event.id == not_inlined) add_failure(fields, deciding);
    if (event.id == inlined && deciding != nullptr && !foreign_.empty()) add_inlinee(fields, *deciding);
    if (event.id == inlined && deciding != nullptr && keeps_inlinees_)
      underway.back().inlined.push_back(take_inlinee(fields = FieldReader(event.payload)).dotted);
    if (event.id == rich_debug_info) add_part_of_tree(fields);
    if (event.id == method_loaded) finish(fields, underway);
    if (event.id == il_to_native_map) add_map(fields);
    if (event.id == module_loaded) add_module(fields);
  }

  std::deque<Compilation> result() {
    for (size_t index = 0; index < done_.size(); ++index) {
      Compilation& compilation = done_[index];
      compilation.assembly = module_paths_[modules_[index]];
      sort_boundaries(compilation);
      for (FailedInline& failure : compilation.failed) {
        if (failure.reason != remembered_refusal) continue;
        const auto first = first_reasons_.find({failure.callee, failure.signature});
        if (first != first_reasons_.end()) failure.reason = first->second;
      }
    }
    if (keeps_inlinees_) identify_inlinees(done_);
    return std::move(done_);
  }

 private:
  // Loading a type can run managed code, so compilations nest.
  struct Underway {
    Compilation compilation;
    bool has_code = false;
    Strings inlined;
  };

  // A large tree comes in several events.
  struct InlineTree {
    Strings names;
    std::string data;
  };

  void add_failure(FieldReader& fields, Compilation* compilation) {
    FieldReader from_start = fields;
    EventName callee = take_inlinee(fields);
    const bool always_fails = fields.number(4) != 0;
    FailedInline failure = {std::move(callee.dotted), callee.signature, from_wide(fields.wide_text())};
    if (keeps_inlinees_) failure.caller = take_name_after(1, from_start).dotted;
    if (always_fails && failure.reason != remembered_refusal)
      first_reasons_.try_emplace({failure.callee, failure.signature}, failure.reason);
    if (compilation != nullptr) compilation->failed.push_back(std::move(failure));
  }

  void add_inlinee(FieldReader& fields, Compilation& compilation) const {
    EventName callee = take_inlinee(fields);
    if (foreign_.contains(callee.dotted)) compilation.foreign_inlinees.push_back(std::move(callee.dotted));
  }

  void finish(FieldReader& fields, std::vector<Underway>& underway) {
    const uint64_t handle = fields.number(8);
    // A compilation that threw has no end.
    const auto started = std::find_if(underway.rbegin(), underway.rend(),
                                      [&](const Underway& entry) { return entry.compilation.handle == handle; });
    if (started == underway.rend()) return;
    Compilation& compilation = done_.emplace_back(std::move(started->compilation));
    if (keeps_inlinees_) trees_[handle] = {std::move(started->inlined)};
    underway.erase(started.base() - 1, underway.end());
    modules_.push_back(fields.number(8));
    compilation.address = fields.number(8);
    compilation.code_bytes = static_cast<int64_t>(fields.number(4));
    compilation.token = fields.number(4);
    compilation.is_optimised = is_of_optimised_code(fields.number(4));
    compilation.name = take_name(fields).dotted;
    latest_[handle] = &compilation;
  }

  // A long map comes in several events.
  void add_map(FieldReader& fields) {
    const auto found = latest_.find(fields.number(8));
    if (found == latest_.end()) return;
    constexpr size_t version_and_extent = 9;
    fields.bytes(version_and_extent);
    FieldReader il_offsets(fields.bytes(4 * fields.number(2)));
    while (!il_offsets.rest().empty()) {
      found->second->boundaries.push_back(
          {static_cast<int32_t>(fields.number(4)), static_cast<int32_t>(il_offsets.number(4))});
    }
  }

  void add_part_of_tree(FieldReader& fields) {
    constexpr size_t two_versions = 16;
    constexpr uint64_t is_last_part = 0x80000000;
    fields.number(2);  // the runtime's number
    const auto tree = trees_.find(fields.number(8));
    if (tree == trees_.end()) return;
    fields.bytes(two_versions);
    const bool is_whole = (fields.number(4) & is_last_part) != 0;
    tree->second.data.append(fields.bytes(fields.number(4)));
    if (!is_whole) return;
    read_inline_tree(tree->second.data, tree->second.names, *latest_.at(tree->first));
    trees_.erase(tree);
  }

  void add_module(FieldReader& fields) {
    const uint64_t module = fields.number(8);
    constexpr size_t assembly_and_flags = 16;
    fields.bytes(assembly_and_flags);
    module_paths_[module] = from_wide(fields.wide_text());
  }

  const NameSet& foreign_;
  bool keeps_inlinees_;
  bool keeps_candidates_;
  std::unordered_map<uint64_t, InlineTree> trees_;                // by handle
  std::unordered_map<uint64_t, std::vector<Underway>> underway_;  // by thread
  std::deque<Compilation> done_;
  std::vector<uint64_t> modules_;  // of each that is done
  std::unordered_map<uint64_t, Compilation*> latest_;
  std::unordered_map<uint64_t, std::string> module_paths_;
  std::map<std::pair<std::string, Text>, std::string> first_reasons_;
};

}  // namespace

std::vector<std::string> FailedInline::parameters() const {
  std::string text = from_wide(signature);
  for (const auto& [spelled, usual] :
       {std::pair("unsigned int", "uint"), {"wchar", "char"}, {"value class", "valuetype"}})
    text = replace_all(text, spelled, usual);
  return portable_parameters("Type::Method(" + std::string(after(text, " (")));
}

Environment tracing_settings(const fs::path& trace, Traced traced) {
  constexpr uint64_t loader_and_jit = 0x18;
  constexpr uint64_t inlining = 0x1000;
  constexpr uint64_t maps = 0x20000;
  const uint64_t keywords =
      loader_and_jit | (traced == Traced::maps ? 0 : inlining) | (traced == Traced::inlining ? 0 : maps);
  Environment settings = {{"DOTNET_EnableEventPipe", "1"},
                          {"DOTNET_EventPipeOutputPath", trace.string()},
                          {"DOTNET_EventPipeConfig", fmt::format("Microsoft-Windows-DotNETRuntime:{:#x}:5", keywords)},
                          {"DOTNET_EventPipeOutputStreaming", "1"},
                          {"DOTNET_EventPipeRundown", "0"},
                          {"DOTNET_EventPipeEnableStackwalk", "0"}};
  if (traced != Traced::inlinees) return settings;
  constexpr uint64_t inline_trees = 0x40000;
  settings["DOTNET_EventPipeConfig"] += fmt::format(",Microsoft-Windows-DotNETRuntimePrivate:{:#x}:4", inline_trees);
  settings["DOTNET_RichDebugInfo"] = "1";
  return settings;
}

std::deque<Compilation> read_compilations(Text trace, const NameSet& foreign, Traced traced) {
  EventReader reader(foreign, traced);
  read_runtime_events(trace, [&](const RuntimeEvent& event) { reader.take(event); });
  return reader.result();
}

void take_cross_maps(Text maps, std::deque<Compilation>& compilations) {
  std::unordered_map<uint64_t, Text> by_handle;
  while (!maps.empty()) {
    Text line = take_line(maps);
    const uint64_t handle = parse_decimal(take_token(line)).value_or(0);
    if (Text& map = by_handle[handle]; !line.empty()) map = line;
  }
  std::erase_if(compilations, [&](const Compilation& compilation) { return !by_handle.contains(compilation.handle); });
  for (Compilation& compilation : compilations) {
    compilation.code_bytes = -1;
    compilation.boundaries.clear();
    for (Text numbers = by_handle[compilation.handle]; !numbers.empty();) {
      const auto take = [&] { return static_cast<int32_t>(parse_integer(take_token(numbers)).value_or(-1)); };
      compilation.boundaries.push_back({.native_offset = take(), .il_offset = take()});
    }
    sort_boundaries(compilation);
  }
}

}  // namespace jitgate
