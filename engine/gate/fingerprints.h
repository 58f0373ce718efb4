// What `[[accept]]` names. From the top, a fingerprint has 32 bits for the rule, the kind of change, the method and the
// count that it started from; 8 each for the cycles of the code before and after; and 16 for the size of the change. So
// it covers that regression or a smaller one, and only from the base that it was given for.
#pragma once

#include "engine/model/observation.h"
#include "engine/model/policy.h"

namespace jitgate {

// The same for the same kind of change in any method.
uint64_t cause_hash(uint64_t kind, RuleId rule, Direction direction);
uint64_t cause_of(const Observation& observation);

// What the functions below take as `method`: the same on any runtime.
uint64_t identity_of(Text method);

// Of one rule's observations of one kind in one method.
struct Tally {
  int64_t size = 0;
  int64_t starts_at = 0;
  int places = 0;
  Both<double> cycles = {0, 0};  // of their regions, and with only these changes
};

uint64_t fingerprint_of(const Observation& observation, uint64_t method, const Tally& tally);

// Whether accepting one accepts the other too.
bool covers(uint64_t accepted, uint64_t other);

// Of a benchmark's finding. It can be told from a method's, since only a run that measures knows whether it is stale.
uint64_t measured_fingerprint(Text benchmark, Text kind, int64_t size);
bool is_measured_fingerprint(uint64_t fingerprint);
bool covers_measured(uint64_t accepted, uint64_t other);

// What stays the same when the change grows or shrinks.
uint64_t without_size(uint64_t fingerprint);

// The lowest 16 bits. They rise with the size.
uint64_t size_code(int64_t size);

}  // namespace jitgate
