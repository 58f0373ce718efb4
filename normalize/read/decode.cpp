#include "normalize/read/decode.h"

#include <algorithm>
#include <cmath>

#include "normalize/read/builder.h"
#include "normalize/read/formats.h"
#include "normalize/scrub/scrub.h"

namespace jitgate {
namespace {

// The least count of which every percentage is a whole share, within perf's rounding.
double infer_sample_count(const Code& code, double run_samples) {
  constexpr int finest = 10'000;
  const int most = run_samples > 0 ? static_cast<int>(std::min<double>(run_samples, finest)) : finest;
  std::vector<double> shares;
  for (const Instruction& instruction : code.instructions) {
    if (instruction.samples > 0) shares.push_back(instruction.samples);
  }
  for (int count = 1; count < most; ++count) {
    const double step = 100.0 / count;
    const auto is_whole = [&](double share) { return std::abs(share - std::round(share / step) * step) < 0.0051; };
    if (std::ranges::all_of(shares, is_whole)) return count;
  }
  return most;
}

// Counts, periods and shares of the whole run all become shares of the method.
void scale_samples(Code& code) {
  double total = 0;
  for (const Instruction& instruction : code.instructions) total += instruction.samples;
  for (Instruction& instruction : code.instructions) {
    const double share =
        total <= 0 || std::abs(total - 100) < 1 ? instruction.samples : instruction.samples * 100 / total;
    instruction.samples = static_cast<float>(std::round(share * 100) / 100);
  }
}

}  // namespace

void Decoder::decode(const Listing& listing, const Method& method, Code& code) {
  const Origin& origin = listing.origin_of(method);
  code.clear();
  code.arch = origin.arch;
  code.damage = method.damage;
  code.is_excerpt = method.excerpt;
  if (!code.damage.empty()) return;
  CodeBuilder builder(code, buffers_);
  origin.format->decode(method, builder);
  if (!code.damage.empty()) return;
  // perf 6.1 leaves every value blank with `--percent-type global-hits`.
  code.sampled =
      method.sampled && std::ranges::any_of(code.instructions, [](const Instruction& i) { return i.samples > 0; });
  if (code.sampled) {
    scale_samples(code);
    code.sample_count = method.samples > 0 ? method.samples : infer_sample_count(code, origin.run_samples);
  }
  scrub(code);
}

}  // namespace jitgate
