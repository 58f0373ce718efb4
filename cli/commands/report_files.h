// Which files a command writes, and that none of them is one that it reads.
#pragma once

#include "cli/commands/arguments.h"
#include "normalize/support/text.h"

namespace jitgate {

// The files of --out.
struct Artifacts {
  std::string base, diff, unified;

  Artifacts(const std::string& folder, const std::string& id);
};
std::string report_in(const std::string& folder, Text extension);

// So that no earlier verdict outlives an error or a signal. Removes only what jitgate wrote and this command would
// replace: the named reports, and those of the last run into --out with its artifacts. Fails if those are inputs.
void clear_old_reports(const Arguments& arguments);

// Fails if one of `outputs` is an input or `also_read`, or if two are one file.
void require_safe_outputs(const Strings& outputs, const Arguments& arguments, const Strings& also_read);

// The same for the outputs that are known before any work is done.
void require_safe_reports(const Arguments& arguments, const Strings& also_read);

// merge.cpp: whether `merge` takes the file for a leg.
bool is_leg(const std::string& path, const Arguments& arguments);

}  // namespace jitgate
