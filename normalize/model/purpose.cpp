#include "normalize/model/purpose.h"

#include "normalize/model/names.h"

namespace jitgate {

Purpose purpose_of(Text name) {
  const NameParts parts = split_name(name);
  // An explicit implementation has its interface's name in front.
  const Text method = parts.method.substr(parts.method.rfind('.') + 1);
  // Only the JIT's spelling has the return type after the parameters.
  const Text result = before(after(name.substr(std::min(name.size(), name.rfind(')'))), "):"), ":");
  const bool is_try = method.size() > 3 && method.starts_with("Try") && is_upper(method[3]);
  return {.initialises_type = parts.method == ".cctor",
          .constructs = parts.method == ".ctor",
          .describes = is_one_of(method, {"ToString", "PrintMembers"}),
          .is_key_operation = is_one_of(method, {"Equals", "GetHashCode", "CompareTo", "Compare", "op_Equality"}),
          .avoids_allocation =
              is_try || contains(result, "ValueTask") || contains_any(parts.parameters, {"Span`1", "ptr", "*"}),
          .steps_iterator = method == "MoveNext" && result == "bool" && contains(parts.type, ">d__"),
          .is_accessor = starts_with_any(method, {"get_", "set_", "add_", "remove_"}),
          .takes_text = contains_any(parts.parameters, {"System.String,", "Span`1[char]"}) ||
                        parts.parameters.ends_with("System.String"),
          .returns_value = !result.empty() && result != "this",
          .computes_value = !result.empty() && result != "this" && consists_of(result, is_lower)};
}

}  // namespace jitgate
