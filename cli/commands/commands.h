// One function for each command. Each returns the exit status, 0 or 1, and throws Error for 2.
#pragma once

#include "cli/commands/arguments.h"

namespace jitgate {

struct Options;

int run_diff(const Arguments& arguments);
int run_show(const Arguments& arguments);
int run_normalize(const Arguments& arguments);
int run_record(const Arguments& arguments);
int run_compare(const Arguments& arguments);
int run_merge(const Arguments& arguments);
int run_explain(const Arguments& arguments);

// A run on disk, and what reports call it.
struct NamedRun {
  std::string path;
  std::string label;
};

// Every base run against every diff run. Without `diff`, the one base run holds both sides.
int gate_runs(const std::vector<NamedRun>& base, const std::vector<NamedRun>& diff, const Arguments& arguments,
              Options options, const Strings& notices);

}  // namespace jitgate
