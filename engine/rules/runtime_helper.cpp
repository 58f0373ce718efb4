#include "engine/rules/counting.h"

namespace jitgate {

void check_runtime_helpers(const Context& context, Drafts& drafts) {
  check_count({Cost::helper, "runtime helper", true, unless_only_named}, context, drafts);
}

}  // namespace jitgate
