// Whether two sides' loops get through their input alike, so that giving both the same made-up input is fair.
#pragma once

#include "engine/align/regions.h"

namespace jitgate {

bool has_another_algorithm(const Both<Body>& bodies, const Regions& regions, const Region& region);

}  // namespace jitgate
