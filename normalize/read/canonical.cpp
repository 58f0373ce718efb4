// jitgate's own canonical text: baselines, recorded runs and artifacts.
#include <algorithm>

#include "normalize/model/canonical.h"
#include "normalize/read/formats.h"
#include "normalize/read/perf.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace canonical {
namespace {

bool recognise(Text text) { return contains(text, canonical_header); }

void set_property(Text key, Text value, Origin& origin) {
  if (key == "origin") origin.source = value;
  if (key == "arch") origin.arch = arch_named(value);
  if (key == "system") origin.system = value;
  if (key == "isa") origin.isa = value;
  if (key == "runtime") origin.runtime = value;
  if (key == "runtime-build") origin.runtime_build = value;
  if (key == "scope") origin.scope = value;
  if (key == "nanoseconds-per-operation") origin.nanoseconds = std::clamp(parse_real(value).value_or(0), 0.0, 1e15);
  if (key == "file") origin.key = value;
  if (key == "recorder") origin.recorder = static_cast<uint8_t>(parse_decimal(value).value_or(1));
  if (key == "complete") origin.complete = true;
  if (key == "compiled-ahead") origin.compiled_ahead = true;
}

void set_property(Text key, Text value, Method& method) {
  const auto number = [&] { return static_cast<float>(std::min(parse_real(value).value_or(-1), 2e9)); };
  if (key == "tier") method.tier = tier_named(value).value_or(Tier::unknown);
  if (key == "size") method.code_bytes = static_cast<int32_t>(parse_decimal(value).value_or(0) & INT32_MAX);
  if (key == "perf-score") method.perf_score = number();
  if (key == "share") method.share = number();
  if (key == "samples") method.samples = number();
  if (key == "samples") method.sampled = true;
  if (key == "source") method.place = value;
  if (key == "source") method.has_source = true;
  if (key == "foreign-code") method.foreign_code = value;
  if (key == "overload") method.overload = static_cast<uint32_t>(parse_hex(value).value_or(0));
  if (key == "il") method.il_hash = parse_hex(value).value_or(0);
  for (const auto& [word, trait] : method_traits) {
    if (key == word) method.*trait = true;
  }
  if (key == "excerpt") method.excerpt = true;
  if (key == "skipped") method.damage = value;
  for (const Role role : {Role::stub, Role::native, Role::harness}) {
    if (key == "role" && value == role_name(role)) method.role = role;
  }
}

// Takes the method's properties and body from `text`.
void read_method(Text name, Text& text, Listing& listing) {
  Method& method = listing.add_method(name, text);
  while (text.starts_with("; ") && !starts_with_any(text, {weight_mark, statement_mark, refusal_mark, "; end"})) {
    const Text line = take_line(text).substr(1);
    set_property(trim(before(line, ":")), trim(after(line, ":")), method);
  }
  const size_t end = text.starts_with("; end") ? 0 : find_in_bulk(text, "\n; end");
  method.body = text.substr(0, end);
  text.remove_prefix(method.body.size());
  if (end == npos) method.damage = damage::cut_short;
}

void index(Text text, Listing& listing) {
  const Origin blank = listing.origins[0];
  text = after(text, canonical_header);
  const Text version = take_line(text);
  if (parse_decimal(version).value_or(UINT64_MAX) > canonical_version) {
    fail("{}: written in version {} of jitgate's listing format, and this jitgate reads up to {}; upgrade it",
         blank.path, version, canonical_version);
  }
  bool closed = false;
  bool restarts = false;
  while (!text.empty()) {
    const Text whole_line = trim(take_line(text));
    Text line = whole_line;
    if (!consume(line, "; ")) continue;
    closed = line == "end of listing";
    const Text key = before(line, ":");
    const Text value = trim(after(line, ":"));
    if (key == "origin" && !listing.methods.empty()) listing.origins.push_back(blank);
    if (key == "notice") listing.notices.emplace_back(value);
    restarts = restarts || contains(whole_line, canonical_header);
    if (key == "method") {
      read_method(value, text, listing);
      listing.methods.back().restarts = std::exchange(restarts, false);
    } else if (key == "callee") {
      read_method(value, text, listing);
      listing.context.push_back(listing.methods.back());
      listing.methods.pop_back();
    } else {
      set_property(key, value, listing.origins.back());
    }
  }
  if (!closed) fail("{}: the file is cut short: its last line is not `; end of listing`; write it again", blank.path);
}

bool add_source_note(Text line, Code& code) {
  if (consume(line, statement_mark)) {
    code.source.statements.push_back({code.size(), line == "none" ? Text{} : before(line, " | "), after(line, " | ")});
    return true;
  }
  if (consume(line, merged_mark)) {
    code.source.merged.push_back({0, before(line, " | "), after(line, " | ")});
    return true;
  }
  if (!consume(line, refusal_mark)) return false;
  code.source.refusals.push_back({code.size(), line});
  return true;
}

void decode(const Method& method, CodeBuilder& builder) {
  float weight = -1;
  for (Text rest = method.body; !rest.empty();) {
    Text line = trim(take_line(rest));
    if (add_source_note(line, builder.code)) continue;
    if (line.starts_with(weight_mark))
      weight = static_cast<float>(std::clamp(parse_real(after(line, ": ")).value_or(-1), -1.0, 1e30));
    if (line.empty() || builder.add_elision(line) || line[0] == ';' || builder.add_data(line)) continue;
    const double samples = perf::is_percentage(first_token(line)) ? parse_real(take_token(line)).value_or(0) : 0;
    std::optional<uint64_t> offset;
    if (first_token(line).ends_with(":")) {
      const Text label = before(take_token(line), ":");
      builder.label(before(label, "@"));
      offset = parse_hex(contains(label, '@') ? after(label, "@") : label);
    }
    Instruction* const instruction = builder.add(line);
    if (instruction == nullptr) {
      if (builder.code.damage.empty()) builder.code.damage = "a line of its canonical text is not an instruction";
      return;
    }
    instruction->samples = static_cast<float>(samples);
    instruction->weight = weight;
    instruction->offset = offset ? static_cast<int32_t>(*offset) : -1;
  }
  if (builder.finish() > 0) builder.code.damage = damage::cut_short;
}

}  // namespace
}  // namespace canonical

const Format canonical_format = {"canonical", canonical::recognise, canonical::index, canonical::decode,
                                 Repeats::as_marked};

}  // namespace jitgate
