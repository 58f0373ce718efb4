#include "cli/record/reuse_index.h"

#include <fmt/core.h>

#include "normalize/model/names.h"

namespace jitgate {

ReuseIndex index_from_report(Text host_report) {
  ReuseIndex index;
  while (!host_report.empty()) {
    Text line = take_line(host_report);
    if (!consume(line, "bodies\t")) continue;
    GroupRecord& group = index[dotted_name(take_until(line, '\t'))];
    group.instantiations += parse_hex(take_until(line, '\t')).value_or(0);
    group.traits = mix_hash(group.traits, hash_text(take_until(line, '\t')));
    group.was_compiled = line == "compiled";
  }
  return index;
}

void add_inline_candidates(const Listing& listing, const SourceAnnotator& annotator, ReuseIndex& index) {
  for (const Method& method : listing.methods) {
    const auto group = index.find(dotted_name(method.name));
    if (group == index.end()) continue;
    if (const Compilation* const compilation = annotator.compilation_of(method)) {
      group->second.inline_candidates.insert(compilation->inline_candidates.begin(),
                                             compilation->inline_candidates.end());
    } else {
      group->second.has_all_events = false;
    }
  }
}

std::string index_text(const ReuseIndex& index) {
  std::string text;
  for (const auto& [name, group] : index) {
    text += fmt::format("{}\t{:x} {:x} {:d}", name, group.instantiations, group.traits, group.has_all_events);
    for (const uint64_t candidate : group.inline_candidates) text += fmt::format(" {:x}", candidate);
    text += '\n';
  }
  return text;
}

ReuseIndex read_index(Text text) {
  ReuseIndex index;
  while (!text.empty()) {
    Text line = take_line(text);
    GroupRecord& group = index[std::string(take_until(line, '\t'))];
    const auto take_number = [&] { return parse_hex(take_token(line)).value_or(0); };
    group = {take_number(), take_number(), true, take_number() != 0};
    while (!line.empty()) group.inline_candidates.insert(take_number());
  }
  return index;
}

}  // namespace jitgate
