#include "cli/measure/measuring_options.h"

#include "cli/workspace/libraries.h"
#include "normalize/support/error.h"

namespace jitgate {

MeasuringOptions with_policy_defaults(MeasuringOptions settings, const Policy& policy) {
  const MeasureSettings& stored = policy.measure;
  const bool has_settings =
      !settings.projects.empty() || !settings.filter.empty() || settings.budget_seconds > 0 || settings.shard.count > 1;
  if (!settings.is_wanted && !stored.enabled && has_settings)
    fail("--benchmarks, --bench-filter, --budget and --shard are for measuring; add --measure");
  settings.is_wanted = settings.is_wanted.value_or(stored.enabled);
  if (settings.projects.empty()) {
    for (const std::string& project : stored.projects) settings.projects.push_back(beside_policy(project, policy));
  }
  if (settings.filter.empty()) settings.filter = stored.filter;
  if (settings.budget_seconds == 0) settings.budget_seconds = stored.budget_seconds;
  return settings;
}

Shard shard_named(Text text) {
  constexpr uint64_t most_shards = 10'000;
  const uint64_t index = parse_decimal(before(text, "/")).value_or(0);
  const uint64_t count = parse_decimal(after(text, "/")).value_or(0);
  if (index < 1 || index > count || count > most_shards) fail("--shard {}: write it as I/N, with I from 1 to N", text);
  return {.index = index, .count = count};
}

}  // namespace jitgate
