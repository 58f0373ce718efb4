#include "cli/sample/sample_file.h"

#include <cstring>

#include "cli/io/files.h"

namespace jitgate {

void read_samples(Text bytes, const std::function<void(const SampleRecord&)>& take) {
  SampleRecord record = {};
  while (bytes.size() >= sizeof record.header) {
    std::memcpy(&record.header, bytes.data(), sizeof record.header);
    const uint64_t addresses = uint64_t{record.header.stack_words} + record.header.return_addresses;
    if (addresses > most_addresses_in_sample || record.bytes() > bytes.size()) return;
    std::memcpy(&record, bytes.data(), record.bytes());
    bytes.remove_prefix(record.bytes());
    take(record);
  }
}

size_t count_samples(const std::string& path) { return samples_after(path, 0).end; }

SampleWindow samples_after(const std::string& path, double seconds) {
  SampleWindow window;
  double start = 0;
  read_samples(is_file(path) ? read_file(path) : "", [&](const SampleRecord& record) {
    const double time = static_cast<double>(record.header.nanoseconds) / 1e9;
    if (window.end++ == 0) start = time;
    if (time < start + seconds) window.first = window.end;
  });
  return window;
}

}  // namespace jitgate
