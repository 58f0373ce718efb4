// What can be said of one run without a baseline, as plain data.
#pragma once

#include "engine/model/outcome.h"
#include "normalize/model/listing.h"

namespace jitgate {

// Something that a rule would report if it were new.
struct Suspicion {
  Text rule;
  std::string message;
  std::vector<ExcerptLine> lines;
};

struct InspectedLoop {
  int depth = 1;
  std::string name;
  std::string facts;
  bool never_ran = false;  // though the method has samples
  // For a loop that holds the samples or, without them, does the method's work. With the code, for every loop.
  std::optional<Estimate::Figures> turn;
  bool has_inner_loops = false;  // of its own or in callees, which that leaves out
};

struct HotSpot {
  float share = 0;
  std::string instruction;
  std::string loop;     // empty outside loops
  std::string culprit;  // the slow instruction just before it, if there is one
};

struct CodeLine {
  enum class Kind : uint8_t { instruction, statement, loop, data };

  Kind kind = Kind::instruction;
  int depth = 0;  // of the loop that it is in
  std::string text;
  std::string remark;
  float samples = -1;
};

struct InspectedMethod {
  const Method* method = nullptr;
  std::string damage;
  int instruction_count = 0;
  std::vector<InspectedLoop> loops;  // each is followed by those inside it
  std::optional<double> share_outside_loops;
  std::vector<HotSpot> hot_spots;
  std::vector<Suspicion> suspicions;
  std::vector<CodeLine> code;  // only where it was asked for
};

struct Inspection {
  const Listing& listing;
  int64_t selected = 0;
  int64_t skipped = 0;
  int64_t unmanaged = 0;                 // left out for not being the program's own code
  std::vector<InspectedMethod> methods;  // the most interesting of those selected
  Outcome requirements;
};

}  // namespace jitgate
