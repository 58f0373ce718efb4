// The host compiles an assembly twice, side by side: a constant that differs between the two, such as a folded random
// seed, is masked, and a listing that is damaged in one is taken from the other.
#pragma once

#include "cli/annotate/source_notes.h"
#include "cli/record/recording.h"

namespace jitgate {

struct HostRun {
  Listing listing;
  Text report;  // see host_report.h
  SourceAnnotator annotator;
};

// They share the further work, so that both take about as long.
struct HostRuns {
  ByteStore store;
  HostRun facts;    // also describes the methods
  HostRun context;  // also compiles what they call in other assemblies
  NameSet foreign_methods;
  // Only for arm64 must it be the first: the other's calls are made direct, so that its callees have names.
  bool keeps_code_of_facts = false;
  Text kept_text;

  // The one whose code is recorded, and which knows its statements.
  HostRun& kept() { return keeps_code_of_facts ? facts : context; }
  // The one that knows why calls were not inlined.
  HostRun& twin() { return keeps_code_of_facts ? context : facts; }
};

void run_hosts(const Compiling& compiling, Text selection, const fs::path& scratch, HostRuns& runs);

}  // namespace jitgate
