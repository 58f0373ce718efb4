#pragma once

#include "engine/cost/summary.h"
#include "engine/model/outcome.h"
#include "normalize/model/fingerprint.h"

namespace jitgate {

// A finding marks where the time goes, which may be code that is as it was. This gives each loud finding that marks
// nothing else the changed instructions that are nearest to its marks.
void mark_changed_lines(const Both<Body>& bodies, Leniency leniency, std::vector<Finding>& findings);

}  // namespace jitgate
