#include "engine/cost/dispatch.h"

#include "normalize/model/names.h"

namespace jitgate {
namespace {

std::vector<Text> split_types(Text list) {
  std::vector<Text> types;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    depth += (list[at] == '[' ? 1 : 0) - (list[at] == ']' ? 1 : 0);
    if (list[at] != ',' || depth != 0) continue;
    types.push_back(list.substr(start, at - start));
    start = at + 1;
  }
  if (start < list.size()) types.push_back(list.substr(start));
  return types;
}

// Shared generic code calls every reference type `System.__Canon`, so only the primitive types are told apart.
uint64_t with_shapes(uint64_t key, const std::vector<Text>& types) {
  for (const Text type : types) key = mix_hash(key, consists_of(type, is_lower) ? hash_text(type) : 1);
  return key;
}

uint64_t key_of_signature(const std::vector<Text>& parameters, Text result, Text scope) {
  return with_shapes(mix_hash(with_shapes(hash_text(scope), parameters), 0), {result});
}

}  // namespace

uint64_t key_of_slot(Text name, Text scope) {
  const NameParts parts = split_name(name);
  // An explicit implementation has its interface's name in front.
  const Text method = parts.method.substr(parts.method.rfind('.') + 1);
  return with_shapes(mix_hash(hash_text(method), hash_text(scope)), split_types(parts.parameters));
}

uint64_t key_of_delegate(Text name, Text scope) {
  const Text result = before(after(name.substr(std::min(name.size(), name.rfind(')'))), "):"), ":");
  return key_of_signature(split_types(split_name(name).parameters), result == "this" ? "" : result, scope);
}

std::vector<uint64_t> keys_of_callbacks(Text symbol, Text scope) {
  std::vector<uint64_t> keys;
  for (Text type : split_types(split_name(symbol).parameters)) {
    if (!consume(type, "System.") || !type.ends_with(']')) continue;
    const Text kind = before(type, "`");
    std::vector<Text> types = split_types(after(type.substr(0, type.size() - 1), "["));
    if (types.empty()) continue;
    if (kind == "Action") keys.push_back(key_of_signature(types, "", scope));
    if (kind == "Predicate") keys.push_back(key_of_signature(types, "bool", scope));
    if (kind == "Comparison") keys.push_back(key_of_signature({types[0], types[0]}, "int", scope));
    if (kind == "Func" || kind == "Converter")
      keys.push_back(key_of_signature({types.begin(), types.end() - 1}, types.back(), scope));
  }
  return keys;
}

Text first_type_argument(Text name) {
  const NameParts parts = split_name(name);
  const Text list = parts.type.ends_with(']') ? parts.type : parts.arguments;
  const std::vector<Text> types =
      list.empty() ? std::vector<Text>{} : split_types(after(list.substr(0, list.size() - 1), "["));
  return types.empty() ? Text{} : types[0];
}

bool may_be_delegate_target(const Method& method) { return method.is_delegate_target || contains(method.name, ">b__"); }

}  // namespace jitgate
