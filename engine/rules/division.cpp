#include "engine/rules/counting.h"

namespace jitgate {

void check_divisions(const Context& context, Drafts& drafts) {
  check_count({Cost::divide, "divide instruction"}, context, drafts);
}

}  // namespace jitgate
