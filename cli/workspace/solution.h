// What a .sln, a .slnx or a .slnf says. MSBuild answers no questions about them.
#pragma once

#include "cli/io/files.h"

namespace jitgate {

struct Solution {
  std::vector<fs::path> projects;
  std::vector<std::pair<fs::path, fs::path>> dependencies;  // a project, and one that has to be built before it
};

bool is_solution(Text name);
bool is_solution_filter(Text name);

Solution read_solution(const fs::path& path);

}  // namespace jitgate
