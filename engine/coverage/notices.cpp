#include <algorithm>
#include <set>

#include "engine/align/earlier_recordings.h"
#include "engine/coverage/summary.h"
#include "engine/model/wording.h"
#include "engine/rules/rules.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

void notice_difference(Comparison& comparison, std::string Origin::* property, Text what) {
  const auto values = [&](const Listing& listing) {
    std::set<Text> found;
    for (const Origin& origin : listing.origins) {
      if (!(origin.*property).empty()) found.insert(origin.*property);
    }
    return joined(found, " and ");
  };
  const std::string base = values(comparison.base);
  const std::string diff = values(comparison.diff);
  if (base.empty() || diff.empty() || base == diff) return;
  comparison.outcome.notices.push_back(
      fmt::format("The sides differ in {}: {} against {}. Some changes may be due to that.", what, base, diff));
}

template <class Predicate>
void notice_methods(Comparison& comparison, const Predicate& applies, Text text) {
  std::string names;
  int64_t count = 0;
  std::set<std::string> seen;
  for (const PairResult& pair : comparison.pairs) {
    // Instantiations and overloads go by one name.
    if (!applies(pair) || !seen.insert(dotted_name(comparison.method_of(pair).name)).second || ++count > 3) continue;
    const bool renamed = pair.by >= PairedBy::code && pair.base >= 0;
    names.append(count == 1 ? "" : ", ")
        .append(renamed ? callee_text(comparison.base.methods[pair.base].name) + " -> " : "")
        .append(callee_text(comparison.method_of(pair).name));
  }
  if (count > 0)
    comparison.outcome.notices.push_back(
        fmt::format("{} {}: {}{}.", counted(count, "method"), text, names, count > 3 ? " and others" : ""));
}

void notice_foreign_code(Comparison& comparison) {
  std::set<Text> foreign;
  const auto has_gained_some = [&](const PairResult& pair) {
    const Both<const Method*> methods = comparison.methods_of(pair);
    return pair.status == Status::changed && has_more_foreign_code(*methods.diff, *methods.base);
  };
  for (const PairResult& pair : comparison.pairs) {
    if (has_gained_some(pair)) foreign.insert(first_token(comparison.method_of(pair).foreign_code));
  }
  if (foreign.empty()) return;
  notice_methods(comparison, has_gained_some,
                 fmt::format("only partly judged at arm64, since the class library here lacks "
                             "the arm64 version of code such as {}",
                             *foreign.begin()));
}

}  // namespace

void add_notices(Comparison& comparison) {
  std::vector<std::string>& notices = comparison.outcome.notices;
  for (const Listing* listing : {&comparison.base, &comparison.diff}) {
    for (const std::string& notice : listing->notices) {
      if (std::ranges::count(notices, notice) == 0) notices.push_back(notice);
    }
  }
  notice_difference(comparison, &Origin::source, "format");
  notice_difference(comparison, &Origin::system, "operating system");
  notice_difference(comparison, &Origin::isa, "instruction set");
  notice_difference(comparison, &Origin::runtime, "runtime");
  notice_methods(
      comparison,
      [&](const PairResult& pair) { return pair.by == PairedBy::code && !comparison.method_of(pair).name.empty(); },
      "paired by code, under a new name");
  notice_methods(
      comparison, [](const PairResult& pair) { return pair.coarse; },
      "too long or too different for an exact alignment, and aligned coarsely");
  notice_foreign_code(comparison);
  // One method's IL is compiled at each level, for each type argument, and for an async method's thunk and body.
  const auto source_of = [&](const PairResult& pair) {
    const Method& method = comparison.method_of(pair);
    return std::pair(method.il_hash, dotted_name(method.name));
  };
  std::set<std::pair<uint64_t, std::string>> changed_somewhere;
  for (const PairResult& pair : comparison.pairs) {
    if (pair.status == Status::changed && comparison.method_of(pair).il_hash != 0)
      changed_somewhere.insert(source_of(pair));
  }
  const auto has_only_new_il = [&](const PairResult& pair) {
    return pair.status == Status::same && have_one_recorder(comparison.base, comparison.diff) &&
           comparison.base.methods[pair.base].il_hash != 0 && comparison.diff.methods[pair.diff].il_hash != 0 &&
           comparison.base.methods[pair.base].il_hash != comparison.diff.methods[pair.diff].il_hash &&
           !changed_somewhere.contains(source_of(pair));
  };
  comparison.outcome.has_unseen_change = std::ranges::any_of(comparison.pairs, has_only_new_il);
  notice_methods(comparison, has_only_new_il,
                 "with new IL but the same machine code, perhaps in a path for another CPU or other type arguments");
}

}  // namespace jitgate
