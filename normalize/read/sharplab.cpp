// SharpLab: a name, then rows such as `    L001a: jne short L0008`, each labelled with its offset.
// LINQPad has tabs and no colons in its rows, and a blank before the parameters in its names.
#include "normalize/model/names.h"
#include "normalize/read/builder.h"
#include "normalize/read/formats.h"
#include "normalize/read/rows.h"

namespace jitgate {
namespace sharplab {
namespace {

std::optional<uint64_t> row_offset(Text line) { return offset_in_label(first_token(line)); }

bool is_title(Text line, Text next_row) {
  if (line.empty() || line[0] == ';') return false;
  // Above SharpLab's rows, `Before (main)` is a remark.
  const bool is_linqpad = row_offset(next_row) && !first_token(next_row).ends_with(":");
  return is_linqpad ? is_dotted_signature(replace_all(line, " (", "(")) : is_dotted_signature(line);
}

bool recognise(Text text) {
  for (Text previous; !text.empty();) {
    const Text line = trim(take_line(text));
    if (row_offset(line) && is_title(previous, line)) return true;
    if (!is_elision(line)) previous = line;
  }
  return false;
}

void index(Text text, Listing& listing) {
  while (!text.empty()) {
    const Text line = trim(take_line(text));
    if (line.starts_with("; ") && contains(line, " CLR ")) {
      listing.origins[0].arch = arch_named(after(line, " on "));
      listing.origins[0].runtime = before(line.substr(2), " on ");
    }
    if (!is_title(line, before(text, "\n"))) continue;
    const Text start = text;
    bool has_code = false;
    for (Text rest = text; !rest.empty(); text = rest) {
      const Text row = trim(take_line(rest));
      if (!row_offset(row) && !row.starts_with(";") && !is_elision(row)) break;
      has_code = has_code || row_offset(row);
    }
    if (text.size() == start.size()) continue;
    const Text name = is_dotted_signature(line) ? line : listing.keep(replace_all(line, " (", "("));
    Method& method = listing.add_method(name, span_between(start, text));
    method.open_ended = true;
    if (!has_code) method.damage = "SharpLab could not show its code";
  }
}

void decode(const Method& method, CodeBuilder& builder) {
  for (Text rest = method.body; !rest.empty();) {
    Text line = take_line(rest);
    const auto offset = row_offset(line);
    if (builder.add_elision(line) || !offset) continue;
    builder.label(before(take_token(line), ":"));
    if (Instruction* const instruction = builder.add(line))
      instruction->offset = static_cast<int32_t>(*offset);
    else
      builder.pass_over(line);
  }
  const int missing_labels = builder.finish();
  if (builder.code.damage.empty() && !builder.code.is_excerpt && (missing_labels > 0 || !builder.code.ends_properly()))
    builder.code.damage = damage::cut_short;
}

}  // namespace
}  // namespace sharplab

const Format sharplab_format = {"sharplab", sharplab::recognise, sharplab::index, sharplab::decode};

}  // namespace jitgate
