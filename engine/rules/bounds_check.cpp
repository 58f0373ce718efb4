#include "engine/rules/counting.h"

namespace jitgate {

void check_bounds_checks(const Context& context, Drafts& drafts) {
  check_count({Cost::check, "range or overflow check"}, context, drafts);
}

}  // namespace jitgate
