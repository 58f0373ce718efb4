// EgorBot's report on macOS, made from a samply profile:
//
//     [JIT] int32 [app] Demo::Sum(int32[])[OptimizedTier1]
//       800 self samples (40.00% of all samples), aarch64 ARM
//     >>  12.50      100  +0x0010  ldr w3, [x1, #0x8]
#include "normalize/read/formats.h"
#include "normalize/read/perf.h"

namespace jitgate {
namespace samply {
namespace {

constexpr Text mark = " self samples (";

bool recognise(Text text) { return contains(text, mark) && contains(text, "self%"); }

void index(Text text, Listing& listing) {
  for (size_t at = text.find(mark); at != npos; at = text.find(mark, at + 1)) {
    const Text above = trim_right(text.substr(0, line_start(text, at)));
    Text title = trim(above.substr(line_start(above, above.size())));
    if (!listing.methods.empty()) {
      Text& previous = listing.methods.back().body;
      if (title.data() < previous.data()) continue;
      previous = span_between(previous, title);
    }
    Text body = text.substr(line_start(text, at));
    const Text summary = take_line(body);
    Method& method = listing.add_method(title, body);
    if (consume(title, "[JIT] ")) method.place = "jitted-";
    perf::name_method(title, method);
    method.sampled = true;
    method.open_ended = true;
    method.samples = static_cast<float>(parse_real(first_token(summary)).value_or(0));
    method.share = static_cast<float>(parse_real(before(after(summary, mark), "%")).value_or(-1));
    listing.origins[0].arch = arch_named(first_token(after(summary, "), ")));
  }
  listing.origins[0].system = "Apple";
}

void decode(const Method& method, CodeBuilder& builder) {
  Code& code = builder.code;
  double total = 0;
  for (Text rest = until_fence(method.body); !rest.empty();) {
    Text line = trim(take_line(rest));
    consume(line, ">>");
    if (!perf::is_percentage(take_token(line))) continue;
    const auto count = parse_real(take_token(line));
    const auto offset = parse_integer(take_token(line));
    Instruction* const instruction = count && offset ? builder.add(line) : nullptr;
    if (instruction == nullptr) continue;
    instruction->samples = static_cast<float>(*count);
    instruction->offset = static_cast<int32_t>(*offset);
    total += *count;
    // Newer versions follow an address with `<name+0x1c>`, which gives the method's own address.
    const size_t plus = line.rfind("+0x");
    if (instruction->is(Kind::branch) && line.ends_with(">") && plus != npos) {
      const Text head = trim_right(before(line, "<"));
      const auto address = parse_integer(head.substr(head.rfind(' ') + 1));
      const auto distance = parse_integer(line.substr(plus, line.size() - plus - 1));
      if (address && distance && *distance >= 0 && *address >= *distance) builder.start_address = *address - *distance;
    }
  }
  builder.finish(Targets::by_address);
  if (method.role != Role::managed || !code.damage.empty()) return;
  if (code.unplaced_jumps > 0)
    code.damage = "its jumps cannot be placed: the listing is cut short or lacks the method's address";
  if (!builder.code.ends_properly() || total < 0.99 * method.samples) code.damage = damage::cut_short;
}

}  // namespace
}  // namespace samply

const Format samply_format = {"samply", samply::recognise, samply::index, samply::decode, Repeats::freely};

}  // namespace jitgate
