#include "cli/sample/code_map.h"

#include <algorithm>

#include "engine/flow/describe.h"
#include "normalize/model/helpers.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

// The last that starts at or before that offset. Padding is not in the code, and so counts for the one before it.
int instruction_at(const Code& code, int32_t offset) {
  int found = -1;
  for (int index = 0; index < code.size() && code[index].offset <= offset; ++index) {
    if (code[index].offset >= 0) found = index;
  }
  return found;
}

// The innermost inlinee that holds all the loop's statements.
uint32_t owner_of_loop(const Compilation& compilation, const Analysis& analysis, int loop) {
  std::optional<uint32_t> owner;
  for (const Boundary& boundary : compilation.boundaries_in_inlinees) {
    const auto starts = std::ranges::find(analysis.code.instructions, boundary.native_offset, &Instruction::offset);
    const auto index = static_cast<int>(starts - analysis.code.instructions.begin());
    // A statement that came to no code has its boundary at the start of the next, which may be the loop's first.
    const bool has_code = &boundary == &compilation.boundaries_in_inlinees.back() ||
                          (&boundary)[1].native_offset != boundary.native_offset;
    if (!has_code || index == analysis.code.size() || analysis.block_at(index).loop != loop) continue;
    // A parent has a lower number than its children.
    uint32_t inlinee = boundary.inlinee;
    for (owner = owner.value_or(inlinee); *owner != inlinee;) {
      uint32_t& deeper = *owner > inlinee ? *owner : inlinee;
      deeper = compilation.inlinees[deeper].parent;
    }
  }
  return owner.value_or(0);
}

}  // namespace

CodeMap::CodeMap(const WatchedCode& code, const SourceAnnotator& annotator, Text modules)
    : listing_(code.listing), annotator_(annotator) {
  for (const Compilation& compilation : code.compilations) {
    // The address of a dynamic method is used again once it has been collected.
    bodies_.erase(compilation.address);
    bodies_.emplace(compilation.address, JittedBody{compilation});
    assemblies_[compilation.name] = compilation.assembly;
    if (compilation.assembly.ends_with("System.Private.CoreLib.dll"))
      runtime_folder_ = fs::path(compilation.assembly).parent_path();
  }
  for (const Method& method : listing_.methods) {
    const Compilation* const compilation = annotator.compilation_of(method);
    JittedBody* const body = compilation == nullptr ? nullptr : &bodies_.at(compilation->address);
    if (body != nullptr && &body->compilation == compilation) body->method = &method;
  }
  while (!modules.empty()) {
    Text line = take_line(modules);
    const uint64_t start = parse_hex(take_token(line)).value_or(0);
    const uint64_t end = parse_hex(take_token(line)).value_or(0);
    modules_[start] = {end, line.substr(line.rfind('/') + 1)};
  }
}

void CodeMap::analyse(JittedBody& body) {
  Analysis& analysis = *(body.analysis = std::make_unique<Analysis>());
  analyser_.load(listing_, *body.method, analysis);
  for (int loop = 0; loop < analysis.loop_count(); ++loop)
    body.loops.push_back({owner_of_loop(body.compilation, analysis, loop)});
  for (int index = 0; index < analysis.code.size(); ++index) {
    if (analysis.block_at(index).loop < 0 || analysis.code[index].offset < 0) continue;
    JittedBody::Loop& loop = body.loops[analysis.block_at(index).loop];
    for (const SourceFrame& frame : annotator_.frames_at(body.compilation, analysis.code[index])) {
      if (frame.inlinee == loop.owner && frame.statement != nullptr &&
          (loop.head == nullptr || is_likelier_loop_head(*frame.statement, *loop.head)))
        loop.head = frame.statement;
    }
  }
}

CodePlace CodeMap::place_of(uint64_t address) {
  auto next = bodies_.upper_bound(address);
  if (next == bodies_.begin()) return {};
  auto& [start, body] = *--next;
  if (address - start >= static_cast<uint64_t>(body.compilation.code_bytes)) return {};
  CodePlace place = {&body, static_cast<int32_t>(address - start)};
  if (body.method == nullptr) return place;
  if (!body.analysis) analyse(body);
  place.instruction = instruction_at(body.analysis->code, place.offset);
  place.is_exact = place.instruction >= 0 && body.analysis->code[place.instruction].offset == place.offset;
  return place;
}

CodePlace CodeMap::call_before(uint64_t return_address) {
  CodePlace place = place_of(return_address - 1);
  if (place.instruction >= 0 && !place.body->analysis->code[place.instruction].is(Kind::call)) place.instruction = -1;
  return place;
}

CodeOwner CodeMap::owner_of(Text method, Text assembly) const {
  if (starts_with_any(method, {"JitgateBench.", "BenchmarkDotNet.", "dynamicClass.Jitgate"})) return CodeOwner::harness;
  // A corerun's class library lies wherever it was built, and a self-contained program's beside its own code.
  const fs::path path = assembly;
  const bool is_of_runtime = contains_any(assembly, {"Microsoft.NETCore.App", "Microsoft.AspNetCore.App"}) ||
                             (path.parent_path() == runtime_folder_ && path.filename().string().starts_with("System."));
  return assembly.empty() || is_of_runtime ? CodeOwner::class_library : CodeOwner::user;
}

std::vector<StackFrame> CodeMap::frames_at(const CodePlace& place) const {
  const JittedBody& body = *place.body;
  const int loop = place.instruction < 0 ? -1 : body.analysis->block_at(place.instruction).loop;
  const Statement* const head = loop < 0 ? nullptr : body.loops[loop].head;
  std::vector<StackFrame> frames;
  for (const SourceFrame& source :
       annotator_.frames_at(body.compilation, place.instruction < 0 ? Instruction{.offset = place.offset}
                                                                    : body.analysis->code[place.instruction])) {
    StackFrame& frame =
        frames.emplace_back(StackFrame{.method = stable_name(source.name),
                                       .owner = owner_of(source.name, source.assembly),
                                       .is_inlined = source.inlinee != 0,
                                       .is_in_own_loop = loop >= 0 && body.loops[loop].owner == source.inlinee});
    if (body.method != nullptr) frame.listed_method = body.method->name;
    if (source.statement != nullptr)
      std::tie(frame.source, frame.statement) = std::tie(source.statement->place, source.statement->text);
    if (frame.is_in_own_loop && head != nullptr)
      std::tie(frame.loop_source, frame.loop_statement) = std::tie(head->place, head->text);
  }
  return frames;
}

StackFrame CodeMap::frame_outside_jit(uint64_t address) const {
  const auto next = modules_.upper_bound(address);
  const bool is_in_module = next != modules_.begin() && address < std::prev(next)->second.end;
  const Text name = is_in_module ? std::prev(next)->second.name : Text{};
  StackFrame frame = {.method = std::string(name), .owner = CodeOwner::runtime};
  if (name.empty()) frame.method = "the runtime's stubs";
  if (contains_any(name, {"coreclr", "clrgc"})) frame.method = runtime_and_collector;
  if (contains(name, "clrjit")) frame.method = "the JIT";
  return frame;
}

StackFrame CodeMap::frame_of_callee(const std::string& callee) const {
  if (const auto assembly = assemblies_.find(callee); assembly != assemblies_.end())
    return {.method = callee, .owner = owner_of(callee, assembly->second)};
  switch (helper_named(callee)) {
    case Helper::allocation: return {.method = "allocation and collection", .owner = CodeOwner::runtime};
    case Helper::write_barrier: return {.method = "the collector's write barrier", .owner = CodeOwner::runtime};
    case Helper::throws: return {.method = "throwing exceptions", .owner = CodeOwner::runtime};
    default: return {.method = callee, .owner = CodeOwner::runtime};
  }
}

std::string callee_at(const CodePlace& call) {
  const Text symbol = call.instruction < 0 ? Text{} : call.body->analysis->code[call.instruction].symbol;
  return contains(symbol, ':') ? dotted_name(symbol) : std::string(symbol);
}

}  // namespace jitgate
