// The result of a comparison as plain data. It holds no views into the inputs, so it can be stored and merged.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/benchmark.h"
#include "normalize/support/text.h"

namespace jitgate {

enum class Severity : uint8_t { off, note, warning, error };
enum class Direction : uint8_t { regression, improvement, change };

constexpr std::array<Text, 4> severity_names = {"off", "note", "warning", "error"};
constexpr std::array<Text, 4> fail_on_names = {"never", "note", "warning", "error"};
constexpr std::array<Text, 3> direction_names = {"regression", "improvement", "change"};
constexpr Text name_of(Severity severity) { return severity_names[static_cast<size_t>(severity)]; }
constexpr Text name_of(Direction direction) { return direction_names[static_cast<size_t>(direction)]; }

struct Evidence {
  int bits = -1;  // -1 where a figure does not apply
  int bytes_per_turn = -1;
  int count = -1;
  std::vector<int> marks;  // the instructions that prove the finding
};

struct ExcerptLine {
  char sign = ' ';     // `-`, `+`, or blank for both sides
  float samples = -1;  // -1 without samples
  std::string text;
};

struct CodeExcerpt {
  std::string title;
  std::vector<ExcerptLine> lines;
};

// What the cost model makes of the code that a finding is about.
struct Estimate {
  struct Figures {
    double cycles = 0;           // for each `per`
    double cycles_per_turn = 0;  // of the loop that takes most of them; 0 without one
    std::string bound;           // what limits that iteration
  };

  double ratio = 1;         // the diff's time over the base's
  double method_ratio = 1;  // the same with the code that runs along with it
  double low = 0;           // that, under the kindest assumptions; 0 in a report that has no range
  double high = 0;          // and under the harshest
  std::string per;          // "byte", "element" or "call"
  Both<Figures> sides;
  std::string text;  // all that in plain words

  // Of an improvement: the ratio as far as the code around it lets it show.
  double shown_gain() const { return std::max(ratio, method_ratio); }
};

using SharedEstimate = std::shared_ptr<const Estimate>;

// An assumption on which an estimate hangs.
struct Doubt {
  std::string name;
  std::string text;  // completes "Not an error, since"
};

// One of the levels, benchmarks or legs in which a finding was made.
struct Occurrence {
  std::string scope;
  Severity severity = Severity::note;
  uint64_t fingerprint = 0;
};

struct Finding {
  Text rule;  // from the table of rules
  Direction direction = Direction::change;
  Severity severity = Severity::note;
  bool unstable = false;
  bool names_culprit = false;       // such as a callee, so that its `cause` in another method is the very same
  bool is_repeat = false;           // of an earlier finding in another scope, which stands for it
  bool repeats_estimate = false;    // a note about the same code as an earlier finding
  bool explains_benchmark = false;  // it is about sampled code, and its benchmark's finding stands for it
  int pair = -1;                    // in the Comparison
  float weight = 0;                 // for ranking within a severity
  uint64_t cause = 0;               // the same for the same kind of change in any method
  uint64_t fingerprint = 0;
  std::string method;
  std::string message;
  std::string scope;
  std::string source;        // `file:line` of the statement, or else of the method
  std::string statement;     // its text
  std::string reason;        // what forced the change, and what to try
  std::string accepted;      // the policy's reason
  uint64_t accepted_as = 0;  // the policy's fingerprint for it; without `accepted`, one that has to be replaced
  Evidence base;
  Evidence diff;
  SharedEstimate estimate;  // only in hot code
  std::vector<Doubt> doubts;
  std::vector<ExcerptLine> excerpt;
  std::shared_ptr<std::vector<Occurrence>> occurrences;  // with its own; null if it has no other

  bool is_loud() const { return severity >= Severity::warning; }
  bool counts() const { return !unstable && accepted.empty(); }
};

struct Summary {
  int64_t paired = 0;
  int64_t changed = 0;
  int64_t added = 0;
  int64_t removed = 0;
  int64_t skipped = 0;
  int64_t gating = 0;      // paired methods that the verdict rests on
  int64_t unselected = 0;  // left out by --filter or the policy
  std::optional<int64_t> base_bytes;
  std::optional<int64_t> diff_bytes;
  std::optional<double> base_perf_score;
  std::optional<double> diff_perf_score;
  std::optional<double> sample_coverage;  // percent of the samples that are in those methods, on the lower side
};

// A method, or a part of a file, that was not judged or shown equal.
struct Skipped {
  std::string method;
  std::string side;
  std::string reason;
};

struct Mover {
  std::string method;
  double base = 0;
  double diff = 0;
};

struct NamespaceTotal {
  std::string name;
  int64_t methods = 0;
  int64_t changed = 0;  // with those that were added or removed
  Both<int64_t> bytes = {};

  void add(const NamespaceTotal& other) {
    methods += other.methods;
    changed += other.changed;
    for (const Side side : both_sides) bytes[side] += other.bytes[side];
  }

  // The same methods at another level or on another machine.
  void add_other_target(const NamespaceTotal& other) {
    const int64_t most_methods = std::max(methods, other.methods);
    const int64_t most_changed = std::max(changed, other.changed);
    add(other);
    methods = most_methods;
    changed = most_changed;
  }
};

struct Outcome {
  std::string base_label;
  std::string diff_label;
  std::string artifact_id;  // with --out
  int64_t legs = 0;         // of a merge
  bool failed = false;
  bool has_unseen_change = false;  // IL or data may have changed where the machine code did not, or was not compared
  bool has_only_profiles = false;  // the code that benchmarks ran was compared, and no other
  std::string under_base_policy;   // what it would have said of a change that passes under its own, such as "1 error"
  Severity fail_on = Severity::error;  // `off` for never
  Summary summary;
  std::vector<Finding> findings;     // the most important first
  std::vector<Skipped> skipped;      // damaged
  std::vector<Skipped> unaccounted;  // for any other reason
  std::string waived;                // why one of several pairings could not be trusted by itself
  std::vector<std::string> notices;
  std::vector<std::string> changed_methods;  // the first few that changed, came or went; those with an edit first
  std::vector<Mover> size_movers;            // from the largest growth to the largest shrinkage
  std::vector<Mover> score_movers;
  std::vector<NamespaceTotal> namespaces;  // in which something changed
  std::optional<Measurement> measured;
  std::optional<CodeExcerpt> hottest_loop;  // that changed, in a benchmark that was sampled

  // Each is said once.
  void put_notices_first(const std::vector<std::string>& first) {
    auto place = notices.begin();
    for (const std::string& notice : first) {
      if (std::find(notices.begin(), place, notice) == place) place = notices.insert(place, notice) + 1;
    }
  }

  size_t distinct_findings() const {
    return static_cast<size_t>(std::ranges::count(findings, false, &Finding::is_repeat));
  }

  // No error and no warning, not even an accepted one.
  bool is_quiet() const { return std::ranges::none_of(findings, &Finding::is_loud); }

  bool fails(const Finding& finding) const {
    return fail_on != Severity::off && finding.severity >= fail_on && finding.counts();
  }
};

}  // namespace jitgate
