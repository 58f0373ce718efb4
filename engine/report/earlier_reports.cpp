#include "engine/report/earlier_reports.h"

namespace jitgate {

int64_t legs_of_earlier_report(const Json& report) {
  const std::string label = optional_at<std::string>(report, "diff").value_or("");
  Text count = label;
  const bool is_merge = report.value("base", "") == "base" && consume(count, "diff on ");
  return is_merge ? static_cast<int64_t>(parse_decimal(first_token(count)).value_or(0)) : 0;
}

bool is_id_of_earlier_artifact(Text id) {
  constexpr size_t digits = 8;
  return id.size() == digits && is_hex(id);
}

}  // namespace jitgate
