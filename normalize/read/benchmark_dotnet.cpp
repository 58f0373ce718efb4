// BenchmarkDotNet's `*-asm.md`: a heading for each benchmark and job, then a fence for it and for each callee.
// Its diff export and people who paste from it put several methods in one fence, or in none.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "normalize/model/known_callees.h"
#include "normalize/model/names.h"
#include "normalize/read/formats.h"
#include "normalize/read/jit.h"
#include "normalize/read/rows.h"

namespace jitgate {
namespace benchmark_dotnet {
namespace {

constexpr Text fence = "```assembly";

// `; Lib.Demo.Run(Int32)`. A line of source has the same start, and `; ^^^` below it.
bool is_title(Text line, Text rest) {
  return consume(line, "; ") && is_dotted_signature(line) && !trim_left(rest).starts_with("; ^");
}

bool starts_with_code(Text rest) {
  Text line;
  while (!rest.empty() && (line.empty() || line[0] == ';')) line = trim(take_line(rest));
  if (address_in(first_token(line))) take_token(line);
  const auto knows = [&](Arch arch) { return isa_for(arch).operation_named(first_token(line)).has(Operation::known); };
  return line.starts_with("M0") || knows(Arch::x64) || knows(Arch::arm64) || looks_like_code(line, Arch::unknown);
}

bool recognise(Text text) {
  // The JIT's own listing has comments of every shape, and is too large to look through.
  const bool has_jit_labels = contains(text.substr(0, size_t{64} * 1024), "G_M");
  if (has_jit_labels && !contains(text, fence)) return false;
  for (Text previous; !text.empty();) {
    const Text line = trim(take_line(text));
    if (is_title(line, text) && (previous.starts_with(fence) || (!has_jit_labels && starts_with_code(text))))
      return true;
    if (!line.empty()) previous = line;
  }
  return false;
}

// `.NET 8.0.0 (8.0.23.53103), X64 RyuJIT AVX2 (Job: DefaultJob)`
void read_heading(Text heading, Origin& origin) {
  origin.job = heading;
  origin.runtime = before(heading, " (");
  // All local builds of the runtime have one version.
  if (contains(heading, " RyuJIT") && !contains_any(heading, {"42.42.42", "-dev", "-ci"}))
    origin.runtime_build = heading;
  const Text left = before(heading, " RyuJIT");
  origin.arch = arch_named(left.substr(left.rfind(' ') + 1));
  origin.isa = trim(before(after(heading, " RyuJIT"), "(Job"));
}

// The report names no assembly, and a package can have its types in System too.
bool is_surely_of_class_library(Text title) {
  return known_callee(title) != nullptr && !title.starts_with("System.Collections.Immutable") &&
         !has_users_type_argument(title);
}

// Jobs may share a heading. Then the second listing of a benchmark belongs to the second job.
class Jobs {
 public:
  explicit Jobs(Listing& listing) : listing_(listing), blank_(listing.origins[0]) {}

  uint32_t origin_for(Text heading, Text benchmark) {
    const int repeat = repeats_[{heading, benchmark}]++;
    const auto [entry, is_new] = origins_.try_emplace({heading, repeat}, static_cast<uint32_t>(origins_.size()));
    if (!is_new) return entry->second;
    if (entry->second > 0) listing_.origins.push_back(blank_);
    read_heading(heading, listing_.origins.back());
    listing_.origins.back().key = fmt::format("{} #{}", heading, repeat + 1);
    return entry->second;
  }

 private:
  Listing& listing_;
  Origin blank_;
  std::map<std::pair<Text, Text>, int> repeats_;
  std::map<std::pair<Text, int>, uint32_t> origins_;
};

// Takes the lines up to the footer, the fence or the next title.
Text take_body(Text& text) {
  const Text start = text;
  for (Text rest = text; !rest.empty(); text = rest) {
    const Text line = trim(take_line(rest));
    if (line.starts_with("## ") || contains(line, "```") || is_title(line, rest)) break;
    if (!line.starts_with(jit::footer_mark)) continue;
    text = rest;
    break;
  }
  return span_between(start, text);
}

void index(Text text, Listing& listing) {
  const bool has_footers = contains(text, jit::footer_mark);
  Jobs jobs(listing);
  Text heading = "unnamed job";
  bool starts_benchmark = true;
  uint32_t origin = 0;
  bool opens_fence = false;
  while (!text.empty()) {
    Text line = trim(take_line(text));
    // One file's last fence runs into the next one's heading when reports are joined.
    if (consume(line, "## ") || consume(line, "```## ")) {
      if (contains_any(line, {"JIT", ".NET"})) std::tie(heading, starts_benchmark) = std::pair(line, true);
      continue;
    }
    if (line.empty()) continue;
    const bool is_first_in_fence = std::exchange(opens_fence, line.starts_with(fence));
    if (!is_title(line, text) || !(is_first_in_fence || starts_with_code(text))) continue;
    const Text title = line.substr(2);
    if (std::exchange(starts_benchmark, false)) origin = jobs.origin_for(heading, title);
    Method& method = listing.add_method(title, take_body(text));
    method.origin = origin;
    method.role = role_of(title);
    method.in_class_library = is_surely_of_class_library(title);
    jit::read_footer(after(method.body, jit::footer_mark), method);
    if (method.code_bytes >= 0) continue;
    method.open_ended = true;
    const bool is_closed_by_hand = !text.empty() && (!has_footers || contains(before(text, "\n"), "```"));
    method.excerpt = is_closed_by_hand || (!has_footers && !is_first_in_fence);
    if (!method.excerpt) method.damage = damage::cut_short;
  }
}

void read_rows(Text body, CodeBuilder& builder) {
  Code& code = builder.code;
  while (!body.empty()) {
    Text line = without_remark(trim(take_line(body)));
    if (line.empty() || builder.add_elision(line) || line[0] == ';') continue;
    if (Text label = first_token(line);
        consume_suffix(label, ":") && (label.size() + 1 == line.size() || looks_like_label(label))) {
      builder.label(label);
      take_token(line);
    }
    const std::optional<uint64_t> address = address_in(first_token(line));
    if (address) take_token(line);
    Instruction* const instruction = line.empty() ? nullptr : builder.add(line, !code.is_excerpt);
    if (instruction == nullptr) {
      builder.pass_over(line);
      continue;
    }
    if (address && builder.start_address < 0) builder.start_address = static_cast<int64_t>(*address & INT64_MAX);
    if (address) instruction->offset = static_cast<int32_t>(*address - static_cast<uint64_t>(builder.start_address));
    if (code.arch == Arch::arm64 && !address) instruction->offset = 4 * (code.size() - 1);
  }
}

void decode(const Method& method, CodeBuilder& builder) {
  Code& code = builder.code;
  const bool arm = code.arch == Arch::arm64;
  // People put the same kind of title over the JIT's lines, whose numbers are decimal.
  builder.bare_hex = !method.open_ended || jit::has_bare_hex(method.body);
  read_rows(method.body, builder);
  builder.match_addresses_to_labels();
  const int missing_labels =
      builder.finish(arm || builder.start_address >= 0 ? Targets::by_address : Targets::by_label);
  if (code.damage.empty() && missing_labels > 0) code.damage = damage::cut_short;
  // The listing stops at an instruction that the disassembler does not know, and its footer counts only what it has.
  if (!code.is_excerpt && !code.ends_properly() && is_one_of(code.damage, {"", damage::cut_short}))
    code.damage = damage::stops_early;
  if (code.size() == 0) code.damage = damage::no_code;
}

}  // namespace
}  // namespace benchmark_dotnet

const Format benchmark_format = {"benchmarkdotnet", benchmark_dotnet::recognise, benchmark_dotnet::index,
                                 benchmark_dotnet::decode, Repeats::freely};

}  // namespace jitgate
