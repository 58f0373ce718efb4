// What `[[accept]]` names. A fingerprint is 48 bits for the rule, the kind of change and the method, and 16 for the
// size of the change, so that it covers that regression and any smaller one, but no larger.
#pragma once

#include "engine/model/observation.h"
#include "engine/model/policy.h"

namespace jitgate {

// The same for the same kind of change in any method.
uint64_t cause_of(const Observation& observation);

// What the functions below take as `method`: the same on any runtime.
uint64_t identity_of(Text method);

// Of one rule's observations of one kind in one method.
struct Tally {
  int64_t size = 0;
  int places = 0;
};

uint64_t fingerprint_of(const Observation& observation, uint64_t method, const Tally& tally);

// `callees` are the dotted names of the calls among the observation's marks.
const Acceptance* find_acceptance(const Policy& policy, const Observation& observation, Text method, const Tally& tally,
                                  const std::vector<std::string>& callees);

// Of a benchmark's finding. It can be told from a method's, since only a run that measures knows whether it is stale.
uint64_t measured_fingerprint(Text benchmark, Text kind, int64_t size);
bool is_measured_fingerprint(uint64_t fingerprint);

// What stays the same when the change grows or shrinks.
uint64_t without_size(uint64_t fingerprint);

// Whether accepting one accepts the other too: it is of the same change, and no smaller.
bool covers(uint64_t fingerprint, uint64_t other);

}  // namespace jitgate
