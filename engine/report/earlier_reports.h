// All that is particular to the JSON reports of jitgate 0.1, apart from members that they simply lack.
#pragma once

#include "engine/report/json_stream.h"

namespace jitgate {

// They have no `legs`. A merge is marked only by its labels: "base" against "diff on 2 legs".
int64_t legs_of_earlier_report(const Json& report);

// They have no `artifact_id`, so their artifacts are known by the form of the ID that was made up for them.
bool is_id_of_earlier_artifact(Text id);

}  // namespace jitgate
