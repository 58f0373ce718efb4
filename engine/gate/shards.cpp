#include "engine/gate/shards.h"

#include <map>
#include <set>

#include "engine/gate/cleared.h"
#include "engine/model/rule.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

bool is_from_stopwatch(const Doubt& doubt) {
  return is_one_of(doubt.name, {measured_faster_doubt, measured_same_doubt});
}

bool is_lowered_by_stopwatch(const Finding& finding) { return std::ranges::any_of(finding.doubts, is_from_stopwatch); }

// The shards may have run on different processors, and so need not have found the same in the code.
void add_findings(std::vector<Finding> findings, Outcome& whole) {
  std::map<std::tuple<std::string, uint64_t, std::string>, size_t> known;
  const auto key = [](const Finding& finding) { return std::tuple(finding.method, finding.cause, finding.scope); };
  for (size_t index = 0; index < whole.findings.size(); ++index) known.emplace(key(whole.findings[index]), index);
  for (Finding& finding : findings) {
    const auto place = is_measured_rule(finding.rule) ? known.end() : known.find(key(finding));
    if (place == known.end()) {
      whole.findings.push_back(std::move(finding));
    } else if (is_lowered_by_stopwatch(finding)) {
      whole.findings[place->second] = std::move(finding);
    }
  }
}

void add_shard(Outcome shard, Measurement part, Outcome& whole, Measurement& all) {
  add_findings(std::move(shard.findings), whole);
  if (whole.under_base_policy.empty()) whole.under_base_policy = shard.under_base_policy;
  std::ranges::move(part.benchmarks, std::back_inserter(all.benchmarks));
  std::erase_if(all.untimed_hot_methods,
                [&](const std::string& method) { return std::ranges::count(part.untimed_hot_methods, method) == 0; });
  std::ranges::copy_if(shard.notices, std::back_inserter(whole.notices),
                       [&](const std::string& notice) { return std::ranges::count(whole.notices, notice) == 0; });
}

// What one shard's benchmarks cleared, another's may bear out.
void decide_again(Outcome& whole, const Measurement& all) {
  for (Finding& finding : whole.findings) {
    if (!is_lowered_by_stopwatch(finding) || !is_borne_out(finding, all.benchmarks)) continue;
    finding.severity = Severity::error;
    std::erase_if(finding.doubts, is_from_stopwatch);
  }
  whole.failed = std::ranges::any_of(whole.findings, [&](const Finding& finding) { return whole.fails(finding); });
}

struct ShardGroup {
  size_t place = 0;  // among the joined legs
  Measurement all;
  std::set<size_t> indexes;
};

}  // namespace

NamedOutcomes join_shards(NamedOutcomes legs) {
  NamedOutcomes joined_legs;
  std::map<std::pair<std::string, size_t>, ShardGroup> groups;
  for (auto& [name, leg] : legs) {
    if (!leg.measured || leg.measured->shard.count == 1) {
      joined_legs.emplace_back(name, std::move(leg));
      continue;
    }
    Measurement part = std::move(*leg.measured);
    const auto [entry, is_first] = groups.try_emplace({part.shard.whole, part.shard.count});
    ShardGroup& group = entry->second;
    group.indexes.insert(part.shard.index);
    if (is_first) {
      std::tie(group.place, group.all) = std::pair(joined_legs.size(), std::move(part));
      joined_legs.emplace_back(name, std::move(leg));
    } else {
      add_shard(std::move(leg), std::move(part), joined_legs[group.place].second, group.all);
    }
  }
  for (auto& [key, group] : groups) {
    auto& [name, whole] = joined_legs[group.place];
    const size_t count = group.all.shard.count;
    for (size_t index = 1; index <= count; ++index) {
      if (!group.indexes.contains(index))
        fail(
            "{}: is one of {} shards, but the report of --shard {}/{} with the same benchmarks and settings is missing",
            name, count, index, count);
    }
    name += fmt::format(" and {} more", count - 1);
    decide_again(whole, group.all);
    group.all.shard = {};
    whole.measured = std::move(group.all);
  }
  return joined_legs;
}

}  // namespace jitgate
