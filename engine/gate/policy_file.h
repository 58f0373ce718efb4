#pragma once

#include "engine/model/policy.h"

namespace jitgate {

Policy parse_policy(Text toml, const std::string& path);

}  // namespace jitgate
