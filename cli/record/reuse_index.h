// What a recording keeps about each group of methods, so that a later one can tell whether its code still holds.
#pragma once

#include "cli/annotate/source_notes.h"

namespace jitgate {

struct GroupRecord {
  uint64_t instantiations = 0;  // see host/Selection.cs
  uint64_t traits = 0;
  bool was_compiled = false;
  bool has_all_events = true;
  std::set<uint64_t> inline_candidates;  // see Compilation
};

// By dotted name.
using ReuseIndex = std::map<std::string, GroupRecord, std::less<>>;

ReuseIndex index_from_report(Text host_report);

// From a run that was traced with Traced::inlining.
void add_inline_candidates(const Listing& listing, const SourceAnnotator& annotator, ReuseIndex& index);

std::string index_text(const ReuseIndex& index);
ReuseIndex read_index(Text text);

}  // namespace jitgate
