// The JIT, perf and BenchmarkDotNet each spell a method in their own way, and the C# compiler adds names of its own:
//
//     Lib.Cache`1[System.__Canon]:Get(System.ReadOnlySpan`1[byte]):int:this      Cache<TRef>.Get(ReadOnlySpan<byte>)
//     Lib.Parser+<>c__DisplayClass3_0:<Scan>b__1(int):bool:this                  Parser.Scan (lambda 2)
#include "normalize/model/csharp_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

enum class Detail : uint8_t { name_only, signature };

// A name is the user's text, and can nest without end.
constexpr int deepest_type_argument = 12;

// All reference types share the code of `__Canon`. Of a `ref` or a pointer, the JIT does not say the type.
constexpr auto csharp_keywords = std::to_array<std::pair<Text, Text>>({
    {"Boolean", "bool"},    {"Byte", "byte"},         {"SByte", "sbyte"},     {"Char", "char"},
    {"Int16", "short"},     {"UInt16", "ushort"},     {"Int32", "int"},       {"UInt32", "uint"},
    {"Int64", "long"},      {"UInt64", "ulong"},      {"IntPtr", "nint"},     {"UIntPtr", "nuint"},
    {"Single", "float"},    {"Double", "double"},     {"Decimal", "decimal"}, {"String", "string"},
    {"Object", "object"},   {"Void", "void"},         {"__Canon", "TRef"},    {"ubyte", "byte"},
    {"byref", "ref"},       {"ptr", "void*"},         {"uint8", "byte"},      {"int8", "sbyte"},
    {"int16", "short"},     {"uint16", "ushort"},     {"int32", "int"},       {"uint32", "uint"},
    {"int64", "long"},      {"uint64", "ulong"},      {"float32", "float"},   {"float64", "double"},
    {"native int", "nint"}, {"native uint", "nuint"},
});

// Removes the brackets that end the text, and returns what is in them.
Text take_last_brackets(Text& text) {
  if (!text.ends_with(']') && !text.ends_with('>')) return {};
  const size_t open = find_outside_brackets(text, text.back() == ']' ? '[' : '<', true);
  if (open == npos || open == 0) return {};
  const Text inside = text.substr(open + 1, text.size() - open - 2);
  text = text.substr(0, open);
  return inside;
}

Text without_namespace(Text type) { return type.substr(find_outside_brackets(type, '.', true) + 1); }

std::string in_angle_brackets(std::span<const std::string> types) {
  return types.empty() ? "" : fmt::format("<{}>", joined(types, ", "));
}

std::string csharp_type(Text type, int depth);

std::vector<std::string> csharp_types(Text list, int depth) {
  std::vector<std::string> types;
  for (Text type : split_outside_brackets(list, ',')) {
    // BenchmarkDotNet's `[System.Int32, System.Private.CoreLib]`
    if (type.starts_with('[') && consume_suffix(type, "]"))
      type = type.substr(1, find_outside_brackets(type.substr(1), ','));
    types.push_back(csharp_type(type, depth + 1));
  }
  return types;
}

// Metadata lists the type arguments of all enclosing types at the end, and says after a backtick how many each takes.
// The compiler's own types are left out.
std::string nested_type(Text path, std::span<const std::string> arguments) {
  std::vector<std::string> types;
  for (Text segment : split_outside_brackets(path, contains(path, '/') ? '/' : '+')) {
    if (types.empty()) segment = without_namespace(segment);
    // A `file` type.
    if (segment.starts_with('<') && contains(segment, ">F")) segment = after(after(segment, ">F"), "__");
    if (segment.starts_with('<') && !types.empty()) break;
    const size_t count = std::min<size_t>(arguments.size(), parse_decimal(after(segment, "`")).value_or(0));
    types.emplace_back(before(segment, "`"));
    types.back() += in_angle_brackets(arguments.first(count));
    arguments = arguments.subspan(count);
  }
  return joined(types, ".") + (contains(path, '`') ? "" : in_angle_brackets(arguments));
}

std::string csharp_type(Text type, int depth) {
  if (depth > deepest_type_argument) return "...";
  type = before(type, " modreq");
  if (consume_suffix(type, "&") || consume_suffix(type, " ByRef")) return "ref " + csharp_type(type, depth + 1);
  if (consume_suffix(type, "*")) return csharp_type(type, depth + 1) + "*";
  const size_t whole = type.size();
  const Text inside = take_last_brackets(type);
  if (type.size() < whole && inside.find_first_not_of(',') == npos)
    return csharp_type(type, depth + 1) + "[" + std::string(inside) + "]";
  const std::vector<std::string> arguments = csharp_types(inside, depth);
  if (type == "System.Nullable`1" && arguments.size() == 1) return arguments[0] + "?";
  if (type.starts_with("System.ValueTuple`") && arguments.size() > 1)
    return fmt::format("({})", joined(arguments, ", "));
  Text simple = type;
  consume(simple, "System.");
  const auto keyword = std::ranges::find(csharp_keywords, simple, &std::pair<Text, Text>::first);
  return keyword == csharp_keywords.end() ? nested_type(type, arguments) : std::string(keyword->second);
}

// `<Main>$` holds the top-level statements.
std::string written_method(Text method) {
  if (method.ends_with(">$")) return std::string(before(method.substr(1), ">"));
  // An explicit implementation starts with its interface's full name.
  const size_t dot = find_outside_brackets(method, '.', true);
  if (dot == npos || dot == 0) return std::string(method);
  return csharp_type(method.substr(0, dot), 0) + std::string(method.substr(dot));
}

std::string member_of(const std::string& type, Text method) {
  if (method == ".ctor") return "new " + type;
  return method == ".cctor" ? type + " (static constructor)" : type + "." + written_method(method);
}

// Of `<Scan>b__3_1`: the method that it was written in, and what it is to that method.
struct Generated {
  Text owner;
  std::string role;
};

std::optional<Generated> read_generated(Text name) {
  const size_t close = name.starts_with('<') ? name.rfind('>') : npos;
  if (close == npos || close == 1) return std::nullopt;
  const Text owner = name.substr(1, close - 1);
  Text kind = name.substr(close + 1);
  if (consume(kind, "g__")) return Generated{owner, "local function " + std::string(before(kind, "|"))};
  if (consume(kind, "b__")) {
    const uint64_t earlier = parse_decimal(kind.substr(kind.rfind('_') + 1)).value_or(0);
    return Generated{owner, earlier == 0 ? "lambda" : "lambda " + std::to_string(earlier + 1)};
  }
  return kind.starts_with('d') ? std::optional(Generated{owner, "state machine"}) : std::nullopt;
}

std::optional<Generated> read_state_machine(Text type, Text method) {
  std::optional<Generated> machine = read_generated(type);
  if (!machine) return std::nullopt;
  // That of an async lambda or local function.
  if (const std::optional<Generated> outer = read_generated(machine->owner))
    machine = {outer->owner, "state machine of " + outer->role};
  if (method != "MoveNext")
    machine->role += method == ".ctor" ? ", constructor" : fmt::format(", {}", without_namespace(method));
  return machine;
}

std::optional<std::string> generated_name(const std::string& type, Text type_path, Text method) {
  const Text innermost = before(type_path.substr(find_outside_brackets(type_path, '+', true) + 1), "`");
  std::optional<Generated> generated = read_generated(method);
  if (!generated) generated = read_state_machine(innermost, method);
  if (generated) return member_of(type, generated->owner) + " (" + generated->role + ")";
  if (!innermost.starts_with("<>c")) return std::nullopt;
  return type + (method == ".cctor" ? " (closure, static constructor)" : " (closure, constructor)");
}

// A finding can also be about a stub, a native symbol or a file.
bool is_dotnet_method(Text name, const NameParts& parts, Detail detail) {
  if (parts.type.empty() || parts.method.empty() || role_of(name) == Role::stub || contains(parts.method, "::") ||
      find_outside_brackets(parts.type, ' ') != npos || (contains(before(name, "("), '/') && !contains(name, "::")))
    return false;
  if (!contains(name, '(')) return detail == Detail::name_only && !contains(name, "::");
  const Text result = name.substr(name.rfind(')') + 1);
  return find_outside_brackets(parts.parameters, ')') == npos &&
         (result.empty() || starts_with_any(result, {":", "["}));
}

std::string spell(Text listed_name, Detail detail) {
  std::string name = display_name(listed_name);
  const NameParts parts = split_name(name);
  if (!is_dotnet_method(name, parts, detail)) return name;
  const bool is_whole = detail == Detail::signature;
  // A dotted name does not tell nesting from a namespace, but a closure or a state machine is always nested.
  const std::string whole_type = contains(name, ':') ? std::string(parts.type) : replace_all(parts.type, ".<", "+<");
  Text path = whole_type;
  const Text type_arguments = take_last_brackets(path);
  const std::string type = nested_type(path, csharp_types(is_whole ? type_arguments : "", 0));
  if (std::optional<std::string> generated = generated_name(type, path, parts.method)) return *generated;
  std::string text = member_of(type, parts.method);
  if (!is_whole || parts.method == ".cctor") return text;
  if (parts.arguments.size() > 2)
    text += in_angle_brackets(csharp_types(parts.arguments.substr(1, parts.arguments.size() - 2), 0));
  return fmt::format("{}({})", text, joined(csharp_types(parts.parameters, 0), ", "));
}

}  // namespace

std::string csharp_name(Text name) { return spell(name, Detail::signature); }

std::string short_csharp_name(Text name) { return spell(name, Detail::name_only); }

}  // namespace jitgate
