#include "normalize/write/canonical_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/write/print.h"

namespace jitgate {
namespace {

void add_property(std::string& out, Text key, Text value) {
  if (value.empty()) return;
  const size_t start = out.size();
  out.append("; ").append(key).append(": ").append(value);
  std::replace(out.begin() + static_cast<ptrdiff_t>(start), out.end(), '\n', ' ');
  out += '\n';
}

std::string origin_text(const Origin& origin, Detail detail, bool with_key) {
  std::string out = "\n";
  add_property(out, "origin", origin.source);
  add_property(out, "arch", arch_name(origin.arch));
  add_property(out, "system", origin.system);
  add_property(out, "isa", origin.isa);
  add_property(out, "runtime", origin.runtime);
  if (detail == Detail::annotated) add_property(out, "runtime-build", origin.runtime_build);
  add_property(out, "scope", origin.scope);
  if (detail == Detail::annotated && origin.nanoseconds > 0)
    add_property(out, "nanoseconds-per-operation", fmt::format("{:.3f}", origin.nanoseconds));
  if (origin.complete) add_property(out, "complete", "yes");
  if (origin.compiled_ahead) add_property(out, "compiled-ahead", "yes");
  if (origin.recorder > 1) add_property(out, "recorder", std::to_string(origin.recorder));
  if (detail == Detail::annotated && with_key) add_property(out, "file", origin.key);
  return out;
}

void add_annotations(const Method& method, const Code& code, std::string& out) {
  if (method.role != Role::managed) add_property(out, "role", role_name(method.role));
  if (method.share >= 0) add_property(out, "share", fmt::format("{}", method.share));
  if (method.sampled)
    add_property(out, "samples", fmt::format("{:.0f}", code.sampled ? code.sample_count : method.samples));
  if (method.has_source) add_property(out, "source", method.place);
}

void add_source_notes(const SourceNotes& source, int index, std::string& out) {
  if (const Statement* const statement = source.statement_starting_at(index)) {
    out.append(statement_mark).append(statement->place);
    out.append(statement->text.empty() ? "" : " | ").append(statement->text) += '\n';
  } else if (source.statement_at(index) == nullptr && source.statement_at(index - 1) != nullptr) {
    out.append(statement_mark).append("none\n");
  }
  if (const Text reason = source.refusal_at(index); !reason.empty()) out.append(refusal_mark).append(reason) += '\n';
}

void add_code(const Code& code, Detail detail, std::string& out) {
  const Labels labels = detail == Detail::annotated ? Labels::as_listed : Labels::numbered;
  float weight = -1;
  for (int index = 0; index < code.size(); ++index) {
    const Instruction& instruction = code[index];
    if (instruction.weight != weight) add_property(out, "weight", fmt::format("{}", weight = instruction.weight));
    std::string label = label_text(code, index, labels);
    if (detail == Detail::annotated) {
      add_source_notes(code.source, index, out);
      const bool label_is_offset =
          instruction.offset >= 0 && parse_hex(label) == static_cast<uint64_t>(instruction.offset);
      const bool shows_offset = instruction.offset >= 0 && !label_is_offset && !label.empty();
      if (shows_offset) label += fmt::format("@{:x}", instruction.offset);
      if (code.sampled) out += instruction.samples > 0 ? fmt::format("{:6.2f}", instruction.samples) : "      ";
    }
    if (!label.empty()) label += ':';
    out += fmt::format(" {:>{}} {}\n", label, detail == Detail::annotated && !code.sampled ? 10 : 5,
                       instruction_text(code, index, labels));
  }
  for (const Statement& statement : code.source.merged) {
    if (detail == Detail::annotated)
      out.append(merged_mark).append(statement.place).append(" | ").append(statement.text) += '\n';
  }
  for (const DataLine& line : code.data) out.append(data_text(code, line, labels)).append("\n");
}

std::string method_text(Text heading, const Method& method, const Code& code, Detail detail) {
  std::string out = fmt::format("\n; {}: ", heading);
  out.append(method.role == Role::managed ? std::string(method.name) : stable_name(method.name)).append("\n");
  add_property(out, "tier", tier_name(method.tier));
  if (method.code_bytes >= 0) add_property(out, "size", std::to_string(method.code_bytes));
  if (method.perf_score >= 0) add_property(out, "perf-score", fmt::format("{}", method.perf_score));
  for (const auto& [word, trait] : method_traits) {
    // Whether a method got a profile can differ between two runs of the same code.
    if (method.*trait && (trait != &Method::profiled || detail == Detail::annotated)) add_property(out, word, "yes");
  }
  if (method.overload != 0) add_property(out, "overload", fmt::format("{:08x}", method.overload));
  add_property(out, "foreign-code", method.foreign_code);
  if (detail == Detail::annotated) add_annotations(method, code, out);
  // Without code, only this can show a change.
  if (method.il_hash != 0 && (detail == Detail::annotated || !code.damage.empty()))
    add_property(out, "il", fmt::format("{:016x}", method.il_hash));
  if (code.is_excerpt) add_property(out, "excerpt", "yes");
  add_property(out, "skipped", code.damage);
  if (code.has_elisions) out += "       ...\n";
  if (code.damage.empty()) add_code(code, detail, out);
  return out + "; end\n";
}

// MinOpts does not gate, but without it a baseline could not tell that a method lost its optimisation.
bool belongs(const Method& method, Detail detail) {
  return detail == Detail::annotated || gates(method) ||
         (method.role == Role::managed && method.tier == Tier::min_opts);
}

}  // namespace

void write_canonical(const Listing& listing, Detail detail, const Parallel& parallel, const Sink& sink,
                     const Amend& amend) {
  const auto place = [&](const Method* method) {
    return std::tuple(Text(listing.origin_of(*method).scope), listing.is_context(*method), method->name);
  };
  std::vector<const Method*> methods;
  for (const Method& method : listing.methods) {
    if (belongs(method, detail)) methods.push_back(&method);
  }
  // A baseline is read by people, and must not change with a patch of the runtime.
  for (const Method& callee : listing.context) {
    if (detail == Detail::annotated) methods.push_back(&callee);
  }
  std::ranges::stable_sort(methods, {}, place);

  sink(fmt::format("{}{}\n", canonical_header, canonical_version));
  for (const std::string& notice : listing.notices) {
    std::string line;
    if (detail == Detail::annotated) add_property(line, "notice", notice);
    sink(line);
  }
  std::vector<Decoder> decoders(parallel.workers);
  std::vector<Code> buffers(parallel.workers);
  std::vector<std::pair<std::string, const Method*>> texts;
  std::string current_origin;
  constexpr size_t batch = 2048;
  for (size_t first = 0; first < methods.size(); first += texts.size()) {
    size_t last = std::min(methods.size(), first + batch);
    while (last < methods.size() && place(methods[last]) == place(methods[last - 1])) ++last;
    texts.assign(last - first, {});
    parallel.parallel_for(texts.size(), [&](size_t index, size_t worker) {
      const Method& method = *methods[first + index];
      decoders[worker].decode(listing, method, buffers[worker]);
      if (amend) amend(method, buffers[worker], worker);
      texts[index] = {method_text(listing.is_context(method) ? "callee" : "method", method, buffers[worker], detail),
                      &method};
    });
    // perf lists the bodies of one name by their heat, which differs between runs.
    if (detail == Detail::code_only) {
      std::ranges::stable_sort(texts, {},
                               [&](const auto& entry) { return std::tuple(place(entry.second), Text(entry.first)); });
    }
    for (const auto& [text, method] : texts) {
      std::string origin = origin_text(listing.origin_of(*method), detail, listing.origins.size() > 1);
      if (origin != current_origin) sink(current_origin = std::move(origin));
      sink(text);
    }
  }
  sink("\n; end of listing\n");
}

}  // namespace jitgate
