#include "cli/annotate/source_notes.h"

#include <algorithm>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

// Gives the instruction that statement, or none.
void continue_statement(const Statement* statement, int index, Code& code) {
  std::vector<Statement>& statements = code.source.statements;
  const Text place = statement == nullptr ? Text{} : statement->place;
  if (place != (statements.empty() ? Text{} : statements.back().place))
    statements.push_back({index, place, statement == nullptr ? Text{} : statement->text});
}

Boundary boundary_at(const std::vector<Boundary>& boundaries, int32_t native_offset) {
  const auto next = std::ranges::upper_bound(boundaries, native_offset, {}, &Boundary::native_offset);
  return next == boundaries.begin() ? Boundary{.il_offset = -1} : next[-1];
}

bool names(const Statement& statement, Text callee) {
  Text word = callee.substr(callee.rfind('.') + 1);
  if (!consume(word, "get_")) consume(word, "set_");
  return !word.empty() && contains(statement.text, word);
}

// The runtime does not say which statement of an inlinee called the next. It is one that names the callee, and of those
// the one whose code came last before this.
const Statement* calling_statement(const Compilation& compilation, uint32_t caller, const SourceNotes& notes,
                                   Text callee, int32_t native_offset) {
  const auto names_callee = [&](const Statement& statement) { return names(statement, callee); };
  const auto first_naming = std::ranges::find_if(notes.statements, names_callee);
  const bool is_named = first_naming != notes.statements.end();
  const std::vector<Boundary>& boundaries = compilation.boundaries_in_inlinees;
  for (auto at = std::ranges::upper_bound(boundaries, native_offset, {}, &Boundary::native_offset);
       at != boundaries.begin();) {
    const Statement* const statement = (--at)->inlinee == caller ? notes.statement_at(at->il_offset) : nullptr;
    if (statement != nullptr && (!is_named || names_callee(*statement))) return statement;
  }
  const auto first =
      is_named ? first_naming : std::ranges::find_if_not(notes.statements, [](const Statement& statement) {
        return statement.place.empty();
      });
  return first == notes.statements.end() ? nullptr : &*first;
}

// A call has no boundary of its own, and so seems to be part of whatever was inlined for its arguments. But the JIT
// said whose call it was when it declined to inline it.
uint32_t inlinee_that_calls(const Compilation& compilation, uint32_t seeming, Text callee) {
  std::set<Text> callers;
  for (const FailedInline& failure : compilation.failed) {
    // For some reasons it names the compiled method, whichever inlinee made the call.
    if (failure.callee == callee && failure.caller != compilation.name) callers.insert(failure.caller);
  }
  if (callers.empty() || compilation.inlinees.empty()) return seeming;
  const auto calls_it = [&](const Inlinee& inlinee) { return callers.contains(inlinee.name); };
  for (uint32_t number = seeming; number != 0; number = compilation.inlinees[number].parent) {
    if (calls_it(compilation.inlinees[number])) return number;
  }
  const auto caller = std::ranges::find_if(compilation.inlinees, calls_it);
  return caller == compilation.inlinees.end() ? seeming : static_cast<uint32_t>(caller - compilation.inlinees.begin());
}

void add_statements_to(Code& code, const std::vector<Boundary>& boundaries, const SourceNotes& by_il_offset) {
  auto next = boundaries.begin();
  const Statement* current = nullptr;
  const Statement* latest = nullptr;
  for (int index = 0; index < code.size(); ++index) {
    // Of the boundaries at one offset, all but the last are of statements that came to no code.
    for (; next != boundaries.end() && next->native_offset <= code[index].offset; ++next) {
      current = next->il_offset < 0 ? nullptr : by_il_offset.statement_at(next->il_offset);
      if (current != nullptr) latest = current;
    }
    // A tail call comes after the epilog.
    if (current == nullptr && code[index].is(Kind::jump) && code.leaves_by(code[index])) current = latest;
    continue_statement(current, index, code);
  }
}

void add_merged_statements(Code& code, const SourceNotes& by_il_offset) {
  std::set<Text> places;
  for (const Statement& statement : code.source.statements) places.insert(statement.place);
  for (const Statement& statement : by_il_offset.statements) {
    if (!statement.text.empty() && places.insert(statement.place).second) code.source.merged.push_back(statement);
  }
}

// An event spells a signature in another way than the listing does, and without its type arguments.
const FailedInline* failure_of(Text symbol, const std::vector<FailedInline>& failures) {
  const std::string name = dotted_name(symbol);
  const bool is_scrubbed = has_unstable_part(name);
  const FailedInline* best = nullptr;
  std::optional<std::vector<std::string>> parameters;
  const auto likeness = [&](const FailedInline& failure) {
    if (!parameters) parameters = portable_parameters(symbol);
    const std::vector<std::string> own = failure.parameters();
    return std::pair(own.size() == parameters->size(), own == *parameters);
  };
  for (const FailedInline& failure : failures) {
    const bool is_namesake = failure.callee == name || (is_scrubbed && stable_name(failure.callee) == name);
    if (is_namesake && (best == nullptr || (failure.reason != best->reason && likeness(failure) > likeness(*best))))
      best = &failure;
  }
  return best;
}

std::vector<int> calls_in(const Code& code) {
  std::vector<int> calls;
  for (int index = 0; index < code.size(); ++index) {
    if (code.leaves_by(code[index])) calls.push_back(index);
  }
  return calls;
}

}  // namespace

const std::deque<Compilation>& SourceAnnotator::add_process(const Listing& listing,
                                                            std::deque<Compilation> compilations) {
  // The listing and the events spell names differently, but have namesakes in the same order.
  std::multimap<std::pair<Text, int64_t>, const Compilation*> unclaimed;
  for (const Compilation& compilation : processes_.emplace_back(std::move(compilations)))
    unclaimed.emplace(std::pair(Text(compilation.name), compilation.code_bytes), &compilation);
  for (const Method& method : listing.methods) {
    const std::string name = dotted_name(method.name);
    for (const int64_t size : {int64_t{method.code_bytes}, int64_t{-1}}) {
      const std::pair key(Text(name), size);
      const auto [first, last] = unclaimed.equal_range(key);
      if (first == last) continue;
      // A listing may leave out the first tier's code, which can happen to have the size of the last's.
      auto found = std::find_if(
          first, last, [&](const auto& entry) { return entry.second->is_optimised == (method.tier > Tier::min_opts); });
      if (found == last) found = first;
      by_body_[method.body.data()] = found->second;
      unclaimed.erase(found);
      break;
    }
  }
  return processes_.back();
}

void SourceAnnotator::read_statements(const std::string& assembly, Text statements) {
  auto& by_token = by_assembly_and_token_[assembly];
  while (!statements.empty()) {
    Text line = take_line(statements);
    const uint64_t token = parse_hex(take_until(line, '\t')).value_or(0);
    const auto il_offset = static_cast<int>(parse_decimal(take_until(line, '\t')).value_or(0));
    const Text place = take_until(line, '\t');
    by_token[token].statements.push_back({il_offset, place, line});
  }
}

const Compilation* SourceAnnotator::compilation_of(const Method& method) const {
  const auto found = by_body_.find(method.body.data());
  return found == by_body_.end() ? nullptr : found->second;
}

const SourceNotes* SourceAnnotator::il_statements_of(Text assembly_path, uint64_t token) const {
  const auto assembly = by_assembly_and_token_.find(assembly_path);
  if (assembly == by_assembly_and_token_.end()) return nullptr;
  const auto found = assembly->second.find(token);
  return found == assembly->second.end() ? nullptr : &found->second;
}

Text SourceAnnotator::place_of(const Method& method) const {
  const Compilation* const compilation = compilation_of(method);
  const SourceNotes* const notes =
      compilation == nullptr ? nullptr : il_statements_of(compilation->assembly, compilation->token);
  if (notes == nullptr) return {};
  const auto first = std::ranges::find_if(notes->statements, [](const Statement& each) { return !each.place.empty(); });
  return first == notes->statements.end() ? Text{} : first->place;
}

std::vector<SourceFrame> SourceAnnotator::frames_at(const Compilation& compilation,
                                                    const Instruction& instruction) const {
  const int32_t native_offset = instruction.offset;
  constexpr int32_t prolog = -2;
  constexpr int32_t epilog = -3;
  const Boundary outermost = boundary_at(compilation.boundaries, native_offset);
  const bool is_in_body = outermost.il_offset != prolog && outermost.il_offset != epilog;
  const Boundary innermost = is_in_body ? boundary_at(compilation.boundaries_in_inlinees, native_offset) : outermost;
  std::vector<SourceFrame> frames;
  const std::string called = contains(instruction.symbol, ':') ? dotted_name(instruction.symbol) : "";
  Text callee = called;
  for (uint32_t number = inlinee_that_calls(compilation, innermost.inlinee, called); number != 0;
       number = compilation.inlinees[number].parent) {
    const Inlinee& inlinee = compilation.inlinees[number];
    const Statement* statement = nullptr;
    if (const SourceNotes* const notes = il_statements_of(inlinee.assembly, inlinee.token)) {
      statement = number == innermost.inlinee && frames.empty()
                      ? notes->statement_at(innermost.il_offset)
                      : calling_statement(compilation, number, *notes, callee, native_offset);
    }
    if (!inlinee.name.empty()) frames.push_back({number, inlinee.name, inlinee.assembly, statement});
    callee = inlinee.name;
  }
  const SourceNotes* const notes = il_statements_of(compilation.assembly, compilation.token);
  frames.push_back({0, compilation.name, compilation.assembly,
                    notes == nullptr ? nullptr : notes->statement_at(outermost.il_offset)});
  // A statement that spells the callee out makes the call itself.
  const auto own = std::ranges::find_if(frames, [](const SourceFrame& frame) { return frame.statement != nullptr; });
  if (own != frames.end() && names(*own->statement, called)) frames.erase(frames.begin(), own);
  std::ranges::reverse(frames);
  return frames;
}

void SourceAnnotator::add_statements_of_inlinees(const Compilation& compilation, Code& code) const {
  for (int index = 0; index < code.size(); ++index) {
    if (code[index].offset < 0) continue;
    const Statement* innermost = nullptr;
    for (const SourceFrame& frame : frames_at(compilation, code[index])) {
      if (frame.statement != nullptr) innermost = frame.statement;
    }
    continue_statement(innermost, index, code);
  }
}

void SourceAnnotator::add_statements(const Method& method, Code& code) const {
  const Compilation* const compilation = compilation_of(method);
  if (compilation != nullptr && compilation->inlinees.size() > 1) return add_statements_of_inlinees(*compilation, code);
  const SourceNotes* const notes =
      compilation == nullptr ? nullptr : il_statements_of(compilation->assembly, compilation->token);
  if (notes == nullptr) return;
  add_statements_to(code, compilation->boundaries, *notes);
  if (!code.source.statements.empty()) add_merged_statements(code, *notes);
}

void SourceAnnotator::add_refusals(const Method& method, Code& code) const {
  const Compilation* const compilation = compilation_of(method);
  if (compilation == nullptr || compilation->failed.empty()) return;
  for (const int call : calls_in(code)) {
    const FailedInline* const failure =
        contains(code[call].symbol, ':') ? failure_of(code[call].symbol, compilation->failed) : nullptr;
    if (failure != nullptr) code.source.refusals.push_back({call, failure->reason});
  }
}

void name_calls_from(const Code& named, Code& code) {
  const std::vector<int> calls = calls_in(code);
  const std::vector<int> named_calls = calls_in(named);
  const auto agree = [&](int call, int other) {
    return code[call].op.kind == named[other].op.kind &&
           (code[call].symbol.empty() || code[call].symbol == named[other].symbol);
  };
  if (!std::ranges::equal(calls, named_calls, agree)) return;
  for (size_t i = 0; i < calls.size(); ++i) {
    if (code[calls[i]].symbol.empty()) code[calls[i]].symbol = code.keep(std::string(named[named_calls[i]].symbol));
  }
}

}  // namespace jitgate
