#include "cli/output/report_options.h"

#include "cli/io/terminal.h"
#include "engine/model/rule.h"

namespace jitgate {

ReportStyle style_from(const ReportOptions& report, const Parallel& parallel) {
  for (const std::string& rule : report.rules) require_rule(rule);
  const bool wants_colour =
      stdout_is_terminal() && environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb";
  return {.colour = report.colour == "always" || (report.colour == "auto" && wants_colour),
          .all = report.all,
          .count = report.all ? SIZE_MAX : report.count,
          .width = terminal_width(),
          .markdown_bytes = report.markdown_bytes,
          .side_by_side = report.side_by_side,
          .with_source = !report.no_source,
          .filter = {report.improvements, report.rules, report.all},
          .parallel = parallel};
}

}  // namespace jitgate
