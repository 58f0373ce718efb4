#include "engine/report/json_stream.h"

namespace jitgate {

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void write_with_list(Json head, const char* key, int indent, const std::function<void(const AddItem&)>& fill,
                     const Sink& sink) {
  // The library lays out a list of two placeholders, which shows what goes before, between and after the items.
  constexpr Text placeholder = "null";
  head[key] = Json::array({nullptr, nullptr});
  const std::string text = json_text(head, indent);
  const size_t second = text.rfind(placeholder);
  const size_t first = text.rfind(placeholder, second - 1);
  const Text separator = Text(text).substr(first + placeholder.size(), second - first - placeholder.size());
  sink(Text(text).substr(0, first));
  bool is_first = true;
  fill([&](Text item) {
    if (!std::exchange(is_first, false)) sink(separator);
    sink(item);
  });
  sink(Text(text).substr(second + placeholder.size()));
}

}  // namespace jitgate
