// What a team has decided about the gate: the contents of jitgate.toml.
#pragma once

#include <map>

#include "engine/model/expense.h"
#include "engine/model/outcome.h"
#include "normalize/model/listing.h"

namespace jitgate {

using Patterns = std::vector<std::string>;
using Severities = std::map<std::string, Severity, std::less<>>;

struct Thresholds {
  // Times the cost. Less than this is lost in what alignment and layout do to a timing.
  double slower = 1.2;
  // The others are in percent, or percentage points.
  double hot_in_method = 10;
  double hot_in_run = 2;
  // Two runs of one build have moved a loop's share, or a method's, by about 10 points.
  double shift = 15;
};

struct Override {
  Patterns methods;
  Severities rules;

  // Whether its patterns are the names of benchmarks.
  bool sets_measured_rule() const;
};

struct Requirement {
  Patterns methods;
  std::vector<Arch> archs;  // empty for all
  Patterns levels;          // instruction-set levels, likewise
  int min_bits = 0;
  std::vector<Expense> forbidden;
};

struct Acceptance {
  uint64_t fingerprint = 0;
  std::string reason;
};

// Defaults for `record` and `compare`; paths are relative to the policy file.
struct RecordSettings {
  Patterns projects;
  std::string framework;
  std::string baseline;
  Patterns isa;
  Patterns instantiate;
  std::string configuration;
  Patterns properties;  // for MSBuild, as NAME=VALUE
};

struct MeasureSettings {
  struct OwnThreshold {
    Patterns benchmarks;
    double slower = 0;
  };

  bool enabled = false;
  Patterns projects;  // relative to the policy file
  Patterns filter;
  double budget_seconds = 300;
  // Times the time. Builds that differ only in where their code lies can differ by half of this.
  double slower = 1.1;
  std::vector<OwnThreshold> overrides;

  double threshold_for(Text benchmark) const;
};

struct Policy {
  std::string path;
  Severity fail_on = Severity::error;
  Patterns include;
  Patterns ignore;
  Patterns hot;
  Severities rules;
  Thresholds thresholds;
  std::optional<int64_t> max_growth_bytes;
  std::optional<double> max_growth_percent;
  std::vector<Override> overrides;
  std::vector<Requirement> requirements;
  std::vector<Acceptance> accepted;
  RecordSettings record;
  MeasureSettings measure;

  // Whether it says anything about particular methods, or about all of them together.
  bool needs_every_method() const;
  // For a look at a few methods, where its patterns about the others would match nothing.
  Policy without_patterns() const;
  bool selects(Text method) const;
  bool names_as_hot(Text method) const;
  std::optional<Severity> severity_for(Text rule, Text method) const;
};

inline bool has_wildcard(Text pattern) { return contains_any(pattern, {"*", "?"}); }
bool matches_any(const Patterns& patterns, Text method);
// For what asks to look at a method, which takes in its lambdas and state machine.
bool asks_for(const Patterns& patterns, Text method);

}  // namespace jitgate
