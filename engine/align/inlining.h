// Which callees one side calls and the other has in line.
#pragma once

#include "engine/align/regions.h"
#include "engine/cost/call_graph.h"

namespace jitgate {

struct InlinedCallee {
  uint32_t name = 0;         // as in Note::portable_callee
  Side caller = Side::base;  // the side that calls it
  bool has_vectors = false;
  double most_cycles = 0;  // of its own instructions
};

struct Inlining {
  bool has_other_jit = false;     // then not all of it can be found, since callees are renamed and rewritten too
  bool may_have_inlined = false;  // with that, the diff has lost a call to code that is not listed, and has grown
  std::vector<InlinedCallee> callees;
  std::set<uint32_t> names;  // theirs, and those of all that they call

  bool is_lost() const { return std::ranges::count(callees, Side::diff, &InlinedCallee::caller) > 0; }

  bool has_call_at(const Analysis& analysis, int instruction) const {
    return analysis.is_call(instruction) && names.contains(analysis.notes[instruction].portable_callee);
  }

  // How much of a region's change comes only from pricing the same code in two ways. The calls themselves do cost.
  double apparent_change(const Both<Body>& bodies, const Region& region, std::span<const CalleeCycles> cycles,
                         size_t to) const;
};

// Only where that is certain.
bool are_of_other_runtimes(const Both<Body>& bodies);

// Of callees that both runs have. Any other is part of its caller.
Inlining find_inlining(const Both<Body>& bodies, const Both<const CallGraph*>& runs, CallWorker& worker);

}  // namespace jitgate
