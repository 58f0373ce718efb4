// Which files a command writes, and that none of them is one that it reads.
#pragma once

#include <functional>

#include "cli/output/report_options.h"

namespace jitgate {

// The files of --out.
struct Artifacts {
  std::string base, diff, unified;
  Both<std::string> profiles;

  Artifacts(const std::string& folder, const std::string& id);
};
std::string report_in(const std::string& folder, Text extension);

// Whether the command reads this existing file. Null for one that reads none.
using ReadsFile = std::function<bool(const std::string& path)>;

ReadsFile reads_runs(Strings runs);

// So that no earlier verdict outlives an error or a signal. Removes only what jitgate wrote and this command would
// replace: the named reports, and those of the last run into --out with its artifacts. Fails if those are inputs.
void clear_old_reports(const ReportOptions& report, const ReadsFile& reads);

// Fails if one of `outputs` is an input or `also_read`, or if two are one file.
void require_safe_outputs(const Strings& outputs, const ReadsFile& reads, const Strings& also_read = {});

// The same for the outputs that are known before any work is done.
void require_safe_reports(const ReportOptions& report, const ReadsFile& reads, const Strings& also_read = {});

// Fails if a file that --out chose the name of is there already, and is a link or not jitgate's.
void require_nothing_foreign(const ReportOptions& report, const Strings& outputs);

}  // namespace jitgate
