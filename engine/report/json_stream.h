// What the readers and writers of JSON share, and a way to write a document whose one long list would take too much
// memory as a tree.
#pragma once

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "normalize/support/error.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD. Without an indent it is one line.
std::string json_text(const Json& json, int indent = -1);

inline double rounded(double value) { return std::round(value * 100) / 100; }

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Value>
std::optional<Value> optional_at(const Json& json, const char* key) {
  return json.contains(key) && !json[key].is_null() ? std::optional(json[key].get<Value>()) : std::nullopt;
}

template <class Enum, size_t Count>
Enum named(const Json& json, const std::array<Text, Count>& names) {
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) fail("unknown value {}", json_text(json));
  return static_cast<Enum>(found - names.begin());
}

// Takes the text of one item.
using AddItem = std::function<void(Text item)>;

// Writes the object `head` with one more member, the list `key`, whose items come from `fill`.
void write_with_list(Json head, const char* key, int indent, const std::function<void(const AddItem&)>& fill,
                     const Sink& sink);

}  // namespace jitgate
