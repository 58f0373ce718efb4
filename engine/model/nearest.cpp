#include "engine/model/nearest.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

namespace jitgate {
namespace {

size_t edit_distance(Text a, Text b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (c == b[j] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string nearest_by(const std::vector<std::string>& candidates, const std::function<size_t(Text)>& distance_to) {
  constexpr size_t most_named = 3;
  std::set<std::pair<size_t, Text>> ranked;
  for (const std::string& candidate : candidates) ranked.emplace(distance_to(candidate), candidate);
  std::vector<std::string> names;
  for (const auto& [distance, name] : ranked) {
    // One that is much further off than the best would only distract from it.
    if (names.size() < most_named && distance <= ranked.begin()->first + 1) names.emplace_back(name);
  }
  return nearest_phrase(std::move(names));
}

}  // namespace

Text nearest_word(Text word, const std::vector<Text>& candidates) {
  return *std::ranges::min_element(candidates, {}, [&](Text candidate) {
    return std::pair(!candidate.starts_with(word), edit_distance(word, candidate));
  });
}

std::string nearest_phrase(std::vector<std::string> names) {
  if (names.size() < 2) return names.empty() ? "" : "the nearest is " + names[0];
  const std::string last = std::move(names.back());
  names.pop_back();
  return fmt::format("the nearest are {} and {}", joined(names, ", "), last);
}

std::string nearest_names(Text name, const std::vector<std::string>& candidates) {
  return nearest_by(candidates, [&](Text candidate) { return edit_distance(lower_case(name), lower_case(candidate)); });
}

std::string nearest_methods(Text pattern, const std::vector<std::string>& dotted_names) {
  const std::string wanted =
      lower_case(replace_all(replace_all(replace_all(before(pattern, "("), "*", ""), "::", "."), ":", "."));
  return nearest_by(dotted_names, [&](Text candidate) {
    const std::string whole = lower_case(candidate);
    size_t least = npos;
    for (Text tail = whole; !tail.empty(); tail = after(tail, "."))
      least = std::min(least, edit_distance(wanted, tail));
    return least;
  });
}

}  // namespace jitgate
