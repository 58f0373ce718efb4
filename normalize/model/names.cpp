#include "normalize/model/names.h"

#include <algorithm>
#include <array>

#include "normalize/model/csharp_names.h"

namespace jitgate {
namespace {

int nesting_step(char c) {
  if (c == '[' || c == '<' || c == '(') return 1;
  return c == ']' || c == '>' || c == ')' ? -1 : 0;
}

// perf's names start with a return type and an assembly, which has a blank on both sides.
Text without_return_type(Text name) {
  const size_t scope = name.find("::");
  const size_t assembly = scope == npos ? npos : name.substr(0, scope).rfind(" [");
  if (assembly == npos) return name;
  const Text rest = after(name.substr(assembly), "] ");
  return rest.empty() ? name : rest;
}

std::string without_type_arguments(Text text) {
  std::string bare;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '`') {
      while (at + 1 < text.size() && is_digit(text[at + 1])) ++at;
    } else if (text[at] == '[' || text[at] == ']') {
      depth += nesting_step(text[at]);
    } else if (depth <= 0) {
      bare += text[at] == '+' ? '.' : text[at];
    }
  }
  return bare;
}

size_t digits_end(Text text, size_t at) {
  while (at < text.size() && is_digit(text[at])) ++at;
  return at;
}

std::string without_ordinals(Text name) {
  std::string result;
  for (size_t at = 0; at < name.size();) {
    const size_t end = digits_end(name, at);
    if (end == at) {
      result += name[at++];
      continue;
    }
    const Text left = name.substr(0, at);
    // Of `b__3_1`, 3 counts members and 1 counts lambdas within the member. A lone number is the latter.
    const bool has_second = end + 1 < name.size() && name[end] == '_' && is_digit(name[end + 1]);
    const bool counts_members =
        left.ends_with(">d__") || left.ends_with("<>c__") || left.ends_with("AnonymousType") ||
        (has_second && (left.ends_with(">b__") || left.ends_with("|") || left.ends_with("c__DisplayClass")));
    if (!counts_members) result += name.substr(at, end - at);
    at = end;
  }
  return result;
}

// `<File>F0A1B..__Type` has its file's name and a hash of its path. F# calls a closure `name@12-3`, or `Pipe #1 input
// at line 12@12`.
std::string without_places(std::string name) {
  constexpr size_t hash_digits = 64;
  for (size_t at = 0; (at = name.find(">F", at)) != npos; at += 2) {
    const Text rest = Text(name).substr(at + 2);
    const size_t open = name.rfind('<', at);
    if (open == npos || rest.size() <= hash_digits || rest[hash_digits] != '_' || !is_hex(rest.substr(0, hash_digits)))
      continue;
    name.replace(open, at + 2 + hash_digits - open, "<>F");
    at = open;
  }
  for (size_t at = 0; (at = name.find('@', at)) != npos; ++at) {
    size_t end = digits_end(name, at + 1);
    if (end > at + 1 && end + 1 < name.size() && name[end] == '-' && is_digit(name[end + 1]))
      end = digits_end(name, end + 1);
    name.erase(at + 1, end - at - 1);
  }
  constexpr Text line = " at line ";
  for (size_t at = 0; contains(name, '@') && (at = name.find(line, at)) != npos;) {
    at += line.size();
    name.erase(at, digits_end(name, at) - at);
  }
  return name;
}

// Types that some runtime spells alike share one word.
constexpr auto primitive_spellings = std::to_array<std::pair<Text, Text>>({
    {"bool", "byte"},
    {"ubyte", "byte"},
    {"sbyte", "byte"},
    {"char", "ushort"},
    {"nint", "long"},
    {"nuint", "ulong"},
    {"ptr", "ulong"},
});

constexpr auto other_formats_spellings = std::to_array<std::pair<Text, Text>>({
    {"uint8", "byte"},
    {"int8", "byte"},
    {"boolean", "byte"},
    {"uint16", "ushort"},
    {"int16", "short"},
    {"int32", "int"},
    {"uint32", "uint"},
    {"int64", "long"},
    {"uint64", "ulong"},
    {"intptr", "long"},
    {"uintptr", "ulong"},
    {"float32", "float"},
    {"single", "float"},
    {"float64", "double"},
});

template <class Table>
Text respell(Text word, const Table& table) {
  const auto found = std::ranges::find(table, word, &std::pair<Text, Text>::first);
  return found == table.end() ? word : found->second;
}

std::string without_il_noise(Text text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    Text rest = text.substr(at);
    const bool word_start = at == 0 || !is_word_char(text[at - 1]);
    if (word_start && (consume(rest, "class ") || consume(rest, "valuetype "))) {
      if (rest.starts_with("[")) rest = after(rest, "]");
      at = text.size() - rest.size() - 1;
    } else {
      result += text[at];
    }
  }
  return result;
}

std::string portable_parameter(Text type) {
  if (type.ends_with("&") || type.ends_with("ByRef") || contains(type, "& modreq")) return "byref";
  if (type.ends_with("*") || type == "native uint") return "ulong";
  if (type == "native int") return "long";
  const bool array = type.ends_with("[]");
  const std::string bare = lower_case(without_type_arguments(before(type, "<")));
  const Text simple = Text(bare).substr(bare.rfind('.') + 1);
  return std::string(respell(respell(simple, other_formats_spellings), primitive_spellings)) + (array ? "[]" : "");
}

std::string with_dots(Text text) { return replace_all(replace_all(replace_all(text, "::", "."), ":", "."), "+", "."); }

}  // namespace

size_t find_outside_brackets(Text text, char wanted, bool last) {
  size_t found = npos;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (depth <= 0 && text[at] == wanted) {
      if (!last) return at;
      found = at;
    }
    depth += nesting_step(text[at]);
  }
  return found;
}

std::vector<Text> split_outside_brackets(Text text, char separator) {
  std::vector<Text> parts;
  while (!text.empty()) {
    const size_t end = find_outside_brackets(text, separator);
    parts.push_back(trim(text.substr(0, end)));
    text.remove_prefix(end == npos ? text.size() : end + 1);
  }
  return parts;
}

NameParts split_name(Text name) {
  name = without_return_type(name);
  NameParts parts;
  const size_t colon = find_outside_brackets(name, ':');
  Text rest = name;
  if (colon != npos) {
    parts.type = name.substr(0, colon);
    rest = name.substr(colon + 1);
    consume(rest, ":");
  }
  const size_t open = find_outside_brackets(rest, '(');
  Text head = rest.substr(0, open);
  if (open != npos) parts.parameters = rest.substr(open + 1, rest.rfind(')') - open - 1);
  if (size_t dot = colon == npos ? find_outside_brackets(head, '.', true) : npos; dot != npos) {
    if (dot > 0 && head[dot - 1] == '.') --dot;
    parts.type = head.substr(0, dot);
    head.remove_prefix(dot + 1);
  }
  const size_t arguments = head.ends_with("]") ? find_outside_brackets(head, '[', true) : npos;
  parts.method = head.substr(0, arguments);
  if (arguments != npos) parts.arguments = head.substr(arguments);
  return parts;
}

std::string dotted_name(Text name) {
  const NameParts parts = split_name(name);
  return (parts.type.empty() ? "" : without_type_arguments(parts.type) + ".").append(parts.method);
}

Text namespace_of(Text name) {
  name = without_return_type(name);
  const auto ends_type = [](char c) { return c == ':' || c == '[' || c == '`' || c == '+' || c == '<' || c == '('; };
  Text type = name.substr(0, static_cast<size_t>(std::ranges::find_if(name, ends_type) - name.begin()));
  // BenchmarkDotNet puts a dot before the method too.
  if (!contains(name, ':')) type = split_name(name).type.substr(0, type.size());
  return contains(type, '.') ? type.substr(0, type.rfind('.')) : Text{};
}

std::string display_name(Text name) {
  if (name.empty()) return "(snippet)";
  return contains(name, "::") ? without_il_noise(without_return_type(name)) : std::string(name);
}

std::string stable_name(Text name, Places places) {
  std::string stable = contains(name, '<') ? without_ordinals(name) : std::string(name);
  if (places == Places::dropped) stable = without_places(std::move(stable));
  if (Text rest = stable; consume(rest, "stub<")) return "stub" + std::string(after(rest, ">"));
  if (const size_t job = stable.find("-Job-"); job != npos) stable.erase(job, stable.find(']', job) - job);
  for (size_t runnable = 0; (runnable = stable.find("Autogenerated.Runnable_", runnable)) != npos; ++runnable) {
    const size_t number = stable.find('_', runnable);
    stable.erase(number, digits_end(stable, number + 1) - number);
  }
  return stable;
}

std::string portable_name(Text name, Places places) {
  const std::string stable = contains(name, "::") ? stable_name(display_name(name), places) : stable_name(name, places);
  std::string result;
  result.reserve(stable.size());
  // Only a word in lower case can be a primitive type, so the text between those is copied in one piece.
  size_t copied = 0;
  for (size_t at = 0; at < stable.size();) {
    size_t end = at;
    while (end < stable.size() && (is_word_char(stable[end]) || stable[end] == '.')) ++end;
    if (end > at && is_lower(stable[at])) {
      result.append(stable, copied, at - copied)
          .append(respell(Text(stable).substr(at, end - at), primitive_spellings));
      copied = end;
    }
    at = std::max(end, at + 1);
  }
  result.append(stable, copied);
  return result;
}

std::vector<std::string> portable_parameters(Text name) {
  const std::string plain = display_name(name);
  std::vector<std::string> types;
  for (const Text type : split_outside_brackets(split_name(plain).parameters, ','))
    types.push_back(portable_parameter(type));
  return types;
}

bool is_dotted_signature(Text text) {
  const Text head = text.substr(0, find_outside_brackets(text, '('));
  return text.ends_with(")") && !head.empty() && head.size() < text.size() &&
         find_outside_brackets(head, ' ') == npos && find_outside_brackets(head, ':') == npos;
}

std::string owner_of_generated(Text name) {
  if (!contains(name, '<')) return "";
  const std::string dotted = dotted_name(name);
  for (const Text ending : {">b__", ">g__", ">d__"}) {
    const size_t end = dotted.find(ending);
    const size_t start = end == npos ? npos : dotted.rfind('<', end);
    if (start != npos) return std::string(before(dotted, "<")) + dotted.substr(start + 1, end - start - 1);
  }
  return "";
}

bool has_users_type_argument(Text name) {
  const std::string plain = display_name(name);
  const NameParts parts = split_name(plain);
  for (const Text list : {parts.type, parts.arguments}) {
    for (size_t at = list.find_first_of("[,"); at != npos; at = list.find_first_of("[,", at + 1)) {
      const Text type = trim_left(list.substr(at + 1));
      if (!type.empty() && is_upper(type[0]) && !type.starts_with("System.")) return true;
    }
  }
  return false;
}

Role role_of(Text name) {
  if (starts_with_any(name, {"stub<", "stub "})) return Role::stub;
  if (contains(name, "BenchmarkDotNet.") && split_name(name).type.starts_with("BenchmarkDotNet.")) return Role::harness;
  return Role::managed;
}

bool matches_glob(Text pattern, Text text) {
  size_t at = 0;
  size_t star = npos;
  size_t retry = 0;
  for (size_t position = 0; position < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      retry = position;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == text[position])) {
      ++at;
      ++position;
    } else if (star == npos) {
      return false;
    } else {
      at = star + 1;
      position = ++retry;
    }
  }
  return pattern.find_first_not_of('*', at) == npos;
}

bool matches_method(Text pattern, Text name) {
  if (pattern == name) return true;
  // Most names fail on the pattern's first word, which is cheap to look for.
  Text word = pattern.substr(std::min(pattern.size(), pattern.find_first_not_of("*?")));
  consume(word, "new ");
  word = word.substr(0, static_cast<size_t>(std::ranges::find_if_not(word, is_word_char) - word.begin()));
  if (!contains(name, word)) return false;

  const std::string wanted = with_dots(pattern);
  const auto matches_tail = [&](const std::string& text) {
    return matches_glob(wanted, text) || matches_glob("*." + wanted, text);
  };
  if (matches_tail(dotted_name(name))) return true;
  if (contains_any(pattern, {"(", "<", " "}) || contains(name, ">$")) {
    const std::string written = csharp_name(name);
    if (matches_glob(pattern, written) || matches_glob(pattern, short_csharp_name(name)) ||
        matches_glob(std::string(pattern) + "(*)", written))
      return true;
  }
  if (!contains_any(pattern, {"(", "[", "`"})) return false;
  const std::string full = with_dots(display_name(name));
  return matches_tail(full) || matches_tail(full.substr(0, full.rfind(')') + 1)) ||
         matches_tail(full.substr(0, full.find('(')));
}

std::string without_signature(Text pattern) {
  const bool is_constructor = consume(pattern, "new ");
  std::string bare;
  int depth = 0;
  for (const char c : without_type_arguments(trim(pattern.substr(0, find_outside_brackets(pattern, '('))))) {
    // The compiler's own names start with the bracket.
    if (c == '<' && (depth > 0 || (!bare.empty() && is_word_char(bare.back())))) ++depth;
    if (depth == 0) bare += c;
    if (c == '>' && depth > 0) --depth;
  }
  if (is_constructor) return bare + "..ctor";
  return contains(pattern, " (static constructor)") ? bare + "..cctor" : bare;
}

bool matches_method_or_owner(Text pattern, Text name) {
  if (matches_method(pattern, name)) return true;
  // A pattern for one lambda says so in words, after a blank.
  const std::string owner = contains(pattern, " (") ? "" : owner_of_generated(name);
  return !owner.empty() && matches_method(without_signature(pattern), owner);
}

}  // namespace jitgate
