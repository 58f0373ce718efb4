// `perf report --stdio`, which has what `perf annotate` lacks: each method's share of the run.
#pragma once

#include "normalize/model/listing.h"

namespace jitgate {

struct ReportRow {
  double share = 0;
  Text file;
  Text symbol;
};

bool is_perf_report(Text text);
std::vector<ReportRow> read_perf_report(Text text);

// Sets the share and sample count of the methods that the report names.
void apply_perf_report(Text text, Listing& listing);

// The whole run's count, from a header such as `Samples: 13K of event 'cpu-clock', 4999 Hz, Event count ...`.
double run_samples_in(Text header);

}  // namespace jitgate
