// Which reports to write, and what they show.
#pragma once

#include "cli/io/system.h"
#include "engine/report/reports.h"

namespace jitgate {

struct ReportOptions {
  std::string json, markdown, html, junit, out, id;
  std::string colour = "auto";
  std::string ci = "auto";
  std::string fail_on;
  size_t count = 10;
  size_t markdown_bytes = 60'000;
  Strings rules;
  bool improvements = false;
  bool all = false;
  bool unified = false;
  bool side_by_side = false;
  bool no_source = false;
};

ReportStyle style_from(const ReportOptions& report, const Parallel& parallel);

}  // namespace jitgate
