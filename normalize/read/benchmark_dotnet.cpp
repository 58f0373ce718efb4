// BenchmarkDotNet's `*-asm.md`: a heading for each benchmark and job, then a fence for it and for each callee.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "normalize/model/names.h"
#include "normalize/read/formats.h"
#include "normalize/read/jit.h"

namespace jitgate {
namespace {

constexpr Text fence = "```assembly";

bool recognise(Text text) {
  for (Text rest = after(text, fence); !rest.empty(); rest = after(rest, fence)) {
    const Text title = before(trim_left(rest), "\n");
    if (title.starts_with("; ") && contains(title, '(') && !contains(before(title, "("), ':') &&
        !starts_with_any(title, {"; Assembly listing", "; Method "})) {
      return true;
    }
  }
  return false;
}

// `.NET 8.0.0 (8.0.23.53103), X64 RyuJIT AVX2 (Job: DefaultJob)`
void read_heading(Text heading, Origin& origin) {
  origin.job = heading;
  origin.runtime = before(heading, " (");
  const Text left = before(heading, " RyuJIT");
  origin.arch = arch_named(left.substr(left.rfind(' ') + 1));
  origin.isa = trim(before(after(heading, " RyuJIT"), "(Job"));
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

void index(Text text, Listing& listing) {
  Jobs jobs(listing);
  Text heading = "unnamed job";
  bool starts_benchmark = true;
  uint32_t origin = 0;
  while (!text.empty()) {
    const Text line = trim(take_line(text));
    // One file's last fence runs into the next one's heading when reports are joined.
    if (line.starts_with("## ")) {
      heading = line.substr(3);
      starts_benchmark = true;
    }
    if (!line.starts_with(fence)) continue;
    Text body = until_fence(text);
    text.remove_prefix(std::min(text.size(), body.size() + 3));
    Text title = trim(take_line(body = trim_left(body)));
    if (!consume(title, "; ")) continue;
    if (std::exchange(starts_benchmark, false)) origin = jobs.origin_for(heading, title);
    Method& method = listing.add_method(title, body);
    method.origin = origin;
    method.role = role_of(title);
    jit::read_footer(before(after(body, "; Total bytes of code"), "\n"), method);
    if (method.code_bytes < 0) method.damage = damage::cut_short;
  }
}

void decode(const Method& method, CodeBuilder& builder) {
  Code& code = builder.code;
  const bool arm = code.arch == Arch::arm64;
  builder.bare_hex = true;
  for (Text rest = method.body; !rest.empty();) {
    Text line = trim(take_line(rest));
    if (line.empty() || line[0] == ';') continue;
    if (line.ends_with(":") && !contains(line, ' ')) {
      builder.label(line.substr(0, line.size() - 1));
      continue;
    }
    const auto address = first_token(line).size() >= 8 ? parse_hex(first_token(line)) : std::nullopt;
    if (address) take_token(line);
    Instruction* const instruction = builder.add(line);
    if (instruction == nullptr) continue;
    if (address && builder.start_address < 0) builder.start_address = static_cast<int64_t>(*address & INT64_MAX);
    if (address) instruction->offset = static_cast<int32_t>(*address - static_cast<uint64_t>(builder.start_address));
    if (arm && !address) instruction->offset = 4 * (code.size() - 1);
  }
  const int missing_labels = builder.finish(arm ? Targets::by_address : Targets::by_label);
  // On arm64 the listing stops at an instruction that the disassembler does not know.
  if (code.damage.empty() && (missing_labels > 0 || (arm && !builder.ends_properly()))) code.damage = damage::cut_short;
  if (code.size() == 0) code.damage = damage::no_code;
}

}  // namespace

const Format benchmark_format = {"benchmarkdotnet", recognise, index, decode};

}  // namespace jitgate
