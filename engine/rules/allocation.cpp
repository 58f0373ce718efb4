#include "engine/rules/counting.h"

namespace jitgate {

void check_allocations(const Context& context, Drafts& drafts) {
  check_count({Cost::allocation, "allocation", true, unless_only_named}, context, drafts);
}

}  // namespace jitgate
