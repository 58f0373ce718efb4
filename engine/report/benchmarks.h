// What the reports say of a measurement.
#pragma once

#include "engine/report/json_stream.h"
#include "engine/report/overview.h"

namespace jitgate {

// "timed 3 of 10 benchmarks, 6 not reached, 1 not measured"
std::string measurement_phrase(const Measurement& measurement);

// Those that were timed: the slower first, then the unsure and the faster, each by size, then the rest in their order.
std::vector<const Benchmark*> timed_benchmarks(const Measurement& measurement);

// Of the first `most` of those, with a last row for the rest. Empty if there is none.
Table benchmark_table(const Measurement& measurement, size_t most);

// The benchmarks that were selected and not timed, by their reason.
struct NotMeasured {
  std::string benchmarks;  // the first, and how many more
  std::string why;
};
std::vector<NotMeasured> not_measured(const Measurement& measurement);

constexpr Text untimed_hot_heading =
    "Changed hot code that no timed benchmark reaches, and that is judged by its estimate alone";

// html_benchmarks.cpp. `methods` are the page's, each as its anchor, name and scope.
Json page_measurement_json(const Measurement& measurement, const Json& methods);

// json_benchmarks.cpp: the JSON report's `measurement` and `benchmarks`.
void add_measurement_json(const std::optional<Measurement>& measured, Json& report);
std::optional<Measurement> read_measurement(const Json& report);

}  // namespace jitgate
