#include "engine/inspect.h"

#include <algorithm>

#include "engine/align/methods.h"
#include "engine/coverage/preconditions.h"
#include "engine/gate/judge.h"
#include "engine/gate/verdict.h"

namespace jitgate {
namespace {

struct Inspector {
  CallWorker worker;
  Analysis analysis;

  InspectedMethod look_at(const Listing& listing, int index, const Policy& policy, const FindCallee& find_callee,
                          bool with_code = false) {
    const Method& method = listing.methods[index];
    worker.analyser.load(listing, method, analysis);
    if (!analysis.code.damage.empty()) return {.method = &method, .damage = std::string(analysis.code.damage)};
    const MethodCost cost = cost_of(analysis, find_callee);
    return inspect_method({method, listing.origin_of(method), analysis, cost}, policy, with_code);
  }
};

// In the order in which its members decide.
struct Interest {
  float share = -1;
  bool is_readable = true;
  bool has_trouble = false;
  bool has_vector_loop = false;
  bool has_loop = false;

  auto operator<=>(const Interest&) const = default;
};

struct Candidate {
  int method = 0;
  bool is_damaged = false;
  Interest interest;
};

void rate(const Listing& listing, const Policy& policy, Inspector& inspector, Candidate& candidate) {
  const InspectedMethod seen = inspector.look_at(listing, candidate.method, policy, no_callees);
  candidate.is_damaged = !seen.damage.empty();
  candidate.interest.share = seen.method->share;
  // perf's own order is by heat.
  if (seen.method->sampled) return;
  const auto has_vectors = [](const LoopFacts& loop) { return loop.progress.bits != 0; };
  candidate.interest = {.share = seen.method->share,
                        .is_readable = !candidate.is_damaged,
                        .has_trouble = !seen.suspicions.empty(),
                        .has_vector_loop = std::ranges::any_of(inspector.analysis.loops, has_vectors),
                        .has_loop = !seen.loops.empty()};
}

}  // namespace

Inspection inspect(const Listing& listing, const Options& options, const Selection& selection) {
  require_patterns_match({&listing}, options);
  Inspection inspection = {listing};
  std::vector<Candidate> candidates;
  for (const int index : best_bodies(listing)) {
    if (!options.selects(listing.methods[index].name)) continue;
    if (selection.with_unmanaged || listing.methods[index].role == Role::managed) {
      candidates.push_back({index});
    } else {
      ++inspection.unmanaged;
    }
  }
  std::vector<Inspector> inspectors(options.parallel.workers);
  options.parallel.parallel_for(candidates.size(), [&](size_t index, size_t worker) {
    rate(listing, options.policy, inspectors[worker], candidates[index]);
  });
  std::ranges::stable_sort(candidates, std::greater<>(), &Candidate::interest);
  inspection.selected = std::ssize(candidates);
  inspection.skipped = std::ranges::count(candidates, true, &Candidate::is_damaged);
  candidates.resize(std::min(candidates.size(), selection.most_methods));

  const CallGraph run(listing);
  Inspector& inspector = inspectors[0];
  for (const Candidate& candidate : candidates) {
    const Text scope = listing.origin_of(listing.methods[candidate.method]).scope;
    inspection.methods.push_back(inspector.look_at(
        listing, candidate.method, options.policy,
        [&](Text symbol) { return run.summary_of(symbol, scope, inspector.worker); }, selection.with_code));
  }
  for (const RunObservation& observed : check_requirements(run, options.policy)) {
    if (auto finding = judge(observed, options.policy)) inspection.requirements.findings.push_back(std::move(*finding));
  }
  inspection.requirements.fail_on = options.policy.fail_on;
  decide(inspection.requirements, options.policy);
  return inspection;
}

}  // namespace jitgate
