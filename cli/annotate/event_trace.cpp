// The NetTrace format in version 4, which .NET 8 to 11 write: a list of named objects. Blocks of metadata number the
// kinds of event, and in blocks of events each header holds only what differs from the one before.
#include "cli/annotate/event_trace.h"

#include <utf8cpp/utf8.h>

#include <cstring>
#include <unordered_map>

namespace jitgate {
namespace {

constexpr Text signature("Nettrace\x14\0\0\0!FastSerialization.1", 32);
constexpr Text runtime_provider = "Microsoft-Windows-DotNETRuntime";
constexpr Text private_provider = "Microsoft-Windows-DotNETRuntimePrivate";
constexpr uint64_t begins_object = 5;
constexpr size_t trace_object_bytes = 48;
constexpr size_t identifier_bytes = 16;

enum HeaderField : uint8_t {
  has_kind = 1,
  has_sequence = 2,
  has_thread = 4,
  has_stack = 8,
  has_activity = 16,
  has_related_activity = 32,
  has_size = 128,
};

// Here an event's `id` is the number that the metadata gave its kind.
void read_block(Text block, const std::function<void(const RuntimeEvent&)>& take) {
  FieldReader fields(block);
  fields.bytes(FieldReader(block).number(2));
  RuntimeEvent event;
  uint64_t size = 0;
  while (!fields.rest().empty()) {
    const uint64_t present = fields.number(1);
    if ((present & has_kind) != 0) event.id = fields.variable_number();
    // A sequence number, the thread that captured the event, and its processor.
    for (int field = 0; (present & has_sequence) != 0 && field < 3; ++field) fields.variable_number();
    if ((present & has_thread) != 0) event.thread = fields.variable_number();
    if ((present & has_stack) != 0) fields.variable_number();
    fields.variable_number();  // the time
    if ((present & has_activity) != 0) fields.bytes(identifier_bytes);
    if ((present & has_related_activity) != 0) fields.bytes(identifier_bytes);
    if ((present & has_size) != 0) size = fields.variable_number();
    event.payload = fields.bytes(size);
    if (event.payload.size() == size) take(event);
  }
}

}  // namespace

Text FieldReader::bytes(size_t count) {
  const Text taken = rest_.substr(0, count);
  rest_.remove_prefix(taken.size());
  return taken;
}

uint64_t FieldReader::number(size_t bytes) {
  const Text taken = this->bytes(bytes);
  uint64_t value = 0;
  for (size_t i = 0; i < taken.size(); ++i) value |= uint64_t{static_cast<uint8_t>(taken[i])} << (8 * i);
  return value;
}

uint64_t FieldReader::variable_number() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint64_t byte = number(1);
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

Text FieldReader::wide_text() {
  // A trace has hundreds of megabytes of names.
  constexpr Text zero("\0\0", 2);
  size_t end = find_in_bulk(rest_, zero);
  while (end != npos && end % 2 != 0) end = find_in_bulk(rest_, zero, end + 1);
  end = std::min(end, rest_.size());
  return bytes(end + 2).substr(0, end);
}

std::string from_wide(Text wide) {
  std::u16string units(wide.size() / 2, 0);
  std::memcpy(units.data(), wide.data(), 2 * units.size());
  try {
    return utf8::utf16to8(units);
  } catch (const utf8::exception&) {
    // An obfuscator's name, which then matches no method.
    return "";
  }
}

std::string notice_of_unknown_version(Text trace) {
  // The first object's three tags and its version come before the oldest version of a reader that it allows.
  constexpr size_t bytes_before_least_version = 7;
  constexpr uint64_t known_version = 4;
  FieldReader fields(trace);
  const bool has_signature = signature.starts_with(fields.bytes(signature.size()));
  fields.bytes(bytes_before_least_version);
  if (has_signature && fields.number(4) <= known_version) return "";
  return "This runtime writes its events in a format that jitgate cannot read, so findings have no source lines and no "
         "reasons from the JIT. Update jitgate.";
}

void read_runtime_events(Text trace, const std::function<void(const RuntimeEvent&)>& take) {
  if (!notice_of_unknown_version(trace).empty() || !trace.starts_with(signature)) return;
  std::unordered_map<uint64_t, uint64_t> runtime_ids;
  const auto take_metadata = [&](const RuntimeEvent& entry) {
    FieldReader fields(entry.payload);
    const uint64_t kind = fields.number(4);
    const std::string provider = from_wide(fields.wide_text());
    if (provider == runtime_provider) runtime_ids[kind] = fields.number(4);
    if (provider == private_provider) runtime_ids[kind] = first_private_event + fields.number(4);
  };
  const auto take_event = [&](const RuntimeEvent& event) {
    if (const auto id = runtime_ids.find(event.id); id != runtime_ids.end())
      take({id->second, event.thread, event.payload});
  };
  for (FieldReader fields(trace.substr(signature.size())); fields.number(1) == begins_object; fields.bytes(1)) {
    constexpr size_t tags_and_versions = 10;
    fields.bytes(tags_and_versions);
    const Text type = fields.bytes(fields.number(4));
    fields.bytes(1);
    if (type == "Trace") {
      fields.bytes(trace_object_bytes);
      continue;
    }
    const uint64_t size = fields.number(4);
    fields.bytes((fields.rest().size() - trace.size()) % 4);  // a block starts at a multiple of four
    const Text block = fields.bytes(size);
    if (type == "MetadataBlock") read_block(block, take_metadata);
    if (type == "EventBlock") read_block(block, take_event);
  }
}

}  // namespace jitgate
