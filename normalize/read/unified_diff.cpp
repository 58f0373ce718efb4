#include "normalize/read/unified_diff.h"

#include <set>

#include "normalize/isa/isa.h"
#include "normalize/read/rows.h"

namespace jitgate {
namespace {

bool is_changed_instruction(Text line) {
  if (!consume(line, "-") && !consume(line, "+")) return false;
  return consists_of(first_token(line), is_word_char) && looks_like_code(line, Arch::unknown);
}

bool is_diff(Text text) {
  constexpr size_t enough = size_t{256} * 1024;
  bool is_announced = false;
  for (Text head = text.substr(0, enough); !head.empty();) {
    const Text line = take_line(head);
    is_announced = is_announced || starts_with_any(line, {"@@ -", "```diff"});
    if (is_changed_instruction(line)) return true;
    if (is_announced && starts_with_any(line, {"-", "+"}) && guess_arch(text) != Arch::unknown) return true;
  }
  return false;
}

}  // namespace

std::optional<std::pair<std::string, std::string>> split_unified_diff(Text text) {
  if (!is_diff(text)) return std::nullopt;
  std::pair<std::string, std::string> sides;
  std::set<Text> labels;
  const auto add_to_both = [&](Text line) {
    sides.first.append(line).append("\n");
    sides.second.append(line).append("\n");
  };
  while (!text.empty()) {
    Text line = take_line(text);
    if (starts_with_any(line, {"--- ", "+++ "})) continue;
    if (line.starts_with("@@")) {
      // git names the label above a hunk, which is often the top of the loop that the hunk is in.
      const Text label = first_token(after(line.substr(2), "@@"));
      if (label.ends_with(":") && looks_like_label(label.substr(0, label.size() - 1)) && labels.insert(label).second)
        add_to_both(label);
      if (!starts_with_any(line, {"@@ -1,", "@@ -0,"})) add_to_both("...");
      continue;
    }
    const bool only_old = consume(line, "-");
    const bool only_new = !only_old && consume(line, "+");
    if (!only_old && !only_new) consume(line, " ");
    if (first_token(line).ends_with(":")) labels.insert(first_token(line));
    if (!only_new) sides.first.append(line).append("\n");
    if (!only_old) sides.second.append(line).append("\n");
  }
  return sides;
}

}  // namespace jitgate
