// What a rule saw. It has no severity: gate/ gives that.
#pragma once

#include "engine/model/outcome.h"
#include "engine/model/rule.h"

namespace jitgate {

// What kind of claim an observation makes.
enum class Claim : uint8_t {
  remark,      // it may explain a timing, but is no known cause of slowness
  residue,     // the model sees a cost that no named cause explains
  cause,       // a known cause of slowness, or its removal
  shape,       // a cause that is reported whatever it costs
  first_kind,  // an allocation or a lock in code that had none
  caution,     // the comparison needs a look, though nothing need be slower
  violation,   // wrong wherever it is
};

struct Observation {
  RuleId rule = RuleId::tier;
  Claim claim = Claim::remark;
  Direction direction = Direction::change;
  std::string kind;  // tells observations of one rule apart, for grouping and fingerprints
  std::string message;
  Both<Evidence> evidence;
  std::string reason;            // what forced it
  std::optional<int> culprit;    // the diff's instruction that is to blame
  Text place;                    // `file:line` in the diff
  Text statement;                // the source there
  std::optional<size_t> region;  // the code that it is about, where the model prices that
  double explains = 0;           // cycles of that region's change
  double potential = 0;          // what it would cost, or save, if nothing hid it
  bool names_culprit = false;    // `kind` is a callee or a switch, which other methods can have in common
  double executions = 0;         // how many more times a counted instruction runs
  bool on_rare_path = false;
  bool came_in_line = false;    // its calls are those of a callee that only one side inlines
  bool is_minor = false;        // a residue that only matters once the named causes are excused
  bool may_be_foreign = false;  // it may come from class-library code for another architecture
  int64_t size = 0;             // how large a change it is; an acceptance covers no larger one
  int64_t starts_at = 0;        // the count in the base; an acceptance covers no change from another
  float weight = 0;             // for ranking, where there is no region
};

using Observations = std::vector<Observation>;

constexpr Direction worse_if(bool worse) { return worse ? Direction::regression : Direction::improvement; }

}  // namespace jitgate
