#include "normalize/read/perf_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "normalize/read/perf.h"

namespace jitgate {

bool is_perf_report(Text text) { return contains_any(text.substr(0, 8192), {"# Overhead ", "# Children "}); }

std::vector<ReportRow> read_perf_report(Text text) {
  const bool has_children = contains(text, "# Children ");
  std::vector<ReportRow> rows;
  while (!text.empty()) {
    Text line = take_line(text);
    const size_t mark = std::min(line.find(" [.] "), line.find(" [k] "));
    if (mark == npos) continue;
    const Text columns = trim(line.substr(0, mark));
    const Text symbol = trim(line.substr(mark + 5));
    if (has_children) take_token(line);
    Text share = take_token(line);
    if (!consume_suffix(share, "%")) continue;
    rows.push_back({parse_real(share).value_or(0), columns.substr(columns.rfind(' ') + 1), symbol});
  }
  return rows;
}

namespace {

// One symbol has a row for each thread name that ran it. Pasting can change a name, so a JIT file's own name decides,
// unless the report has several symbols in that file.
bool is_row_of(const ReportRow& row, const Method& method, const std::vector<ReportRow>& rows) {
  if (row.file != method.place) return false;
  if (row.symbol.starts_with(method.name)) return row.file.starts_with("jitted-") || row.symbol == method.name;
  return row.file.starts_with("jitted-") && std::ranges::none_of(rows, [&](const ReportRow& other) {
           return other.file == row.file && other.symbol.starts_with(method.name);
         });
}

// The two commands may have had different limits, which only small shares fall between.
void add_unlisted(const std::vector<ReportRow>& rows, Listing& listing) {
  constexpr double least_missed_share = 5;
  const std::vector<Method> listed = listing.methods;
  for (const ReportRow& row : rows) {
    if (row.share < least_missed_share || !row.file.starts_with("jitted-") ||
        std::ranges::any_of(listed, [&](const Method& method) { return is_row_of(row, method, rows); }))
      continue;
    Method missed = {.place = listing.keep(std::string(row.file)), .share = static_cast<float>(row.share)};
    perf::name_method(listing.keep(std::string(row.symbol)), missed);
    missed.damage = "perf's report has samples for it, but the listing lacks its code";
    if (gates(missed)) listing.methods.push_back(missed);
  }
}

}  // namespace

void apply_perf_report(Text text, Listing& listing) {
  const std::vector<ReportRow> rows = read_perf_report(text);
  bool matched = false;
  for (Method& method : listing.methods) {
    double share = 0;
    for (const ReportRow& row : rows) share += is_row_of(row, method, rows) ? row.share : 0;
    if (share <= 0) continue;
    matched = true;
    method.share = static_cast<float>(share);
    const double run_samples = listing.origin_of(method).run_samples;
    if (method.samples <= 0) method.samples = static_cast<float>(std::round(run_samples * share / 100));
  }
  if (matched) {
    add_unlisted(rows, listing);
  } else {
    listing.notices.push_back(
        fmt::format("The perf report beside {} comes from another run, so it was not used.", listing.label));
  }
}

double run_samples_in(Text header) {
  Text count = first_token(after(header, "Samples:"));
  double unit = 1;
  if (consume_suffix(count, "K")) unit = 1e3;
  if (consume_suffix(count, "M")) unit = 1e6;
  if (consume_suffix(count, "G")) unit = 1e9;
  const double rounded_down = parse_real(count).value_or(0) * unit;
  // For a clock the event count is in nanoseconds, which gives the digits that the header cuts off.
  const Text rate = before(header, " Hz");
  const double hertz = parse_real(rate.substr(rate.rfind(' ') + 1)).value_or(0);
  const double nanoseconds = parse_real(before(first_token(after(header, "(approx.):")), ",")).value_or(0);
  const double exact = std::round(nanoseconds * hertz / 1e9);
  return contains(header, "-clock") && exact >= rounded_down && exact < rounded_down + unit ? exact : rounded_down;
}

}  // namespace jitgate
