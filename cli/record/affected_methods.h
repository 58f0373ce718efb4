// Which methods of an assembly can have other code, or other source lines, than in the base's recording.
#pragma once

#include "cli/record/outline.h"
#include "cli/record/reuse_index.h"
#include "engine/model/both.h"

namespace jitgate {

struct AffectedMethods {
  NameSet groups;
  NameSet changed_types;
  std::string doubt;  // why any method may be; completes "since"
};

AffectedMethods find_affected(const Both<const Outline*>& outlines, const ReuseIndex& of_base);

}  // namespace jitgate
