// Standing requirements need no baseline: they are checked on one run. They hold for a method's main loops or, where
// it has none, for all of it but its cold paths; and for what that code calls.
#include <algorithm>
#include <set>

#include "engine/align/methods.h"
#include "engine/flow/describe.h"
#include "engine/model/wording.h"
#include "engine/rules/run_rules.h"
#include "normalize/model/csharp_names.h"
#include "normalize/model/damage.h"
#include "normalize/model/levels.h"
#include "normalize/model/names.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::vector<int> warm_instructions(const Analysis& analysis) {
  std::vector<int> instructions;
  for (int index = 0; index < analysis.code.size(); ++index) {
    const Block& block = analysis.block_at(index);
    if (!Analysis::is_cold(block) && (block.loop < 0 || analysis.loops[block.loop].is_live()))
      instructions.push_back(index);
  }
  return instructions;
}

class RequirementChecker {
 public:
  RequirementChecker(const CallGraph& run, const Policy& policy)
      : run_(run), listing_(run.listing()), policy_(policy) {}

  std::vector<RunObservation> run() {
    const std::vector<int> methods = best_bodies(listing_);
    for (const Requirement& required : policy_.requirements) {
      if (!required.archs.empty() &&
          std::ranges::none_of(required.archs, [&](Arch arch) { return has_arch(listing_, arch); }))
        continue;
      for (const std::string& pattern : required.methods) {
        bool exists = false;
        for (const int index : methods) {
          if (!matches_method(pattern, listing_.methods[index].name)) continue;
          exists = true;
          if (has_wildcard(pattern) && listing_.methods[index].damage == damage::not_instantiated) continue;
          if (holds_for(required, listing_.origin_of(listing_.methods[index]))) check_method(index, required);
        }
        if (exists) continue;
        violate(std::nullopt, "", "The policy requires this method, but it no longer exists.", {});
        of_run_.back().name = pattern;
      }
    }
    return std::move(of_run_);
  }

 private:
  // A named level is held only to the requirements that name it, or that name the architecture that it is named after.
  // An older framework may lack the very APIs that a requirement is about.
  static bool holds_for(const Requirement& required, const Origin& origin) {
    if (origin.compiled_ahead && !framework_of(origin.scope).empty()) return false;
    const Text level = level_of(origin.scope);
    if (!required.archs.empty() && std::ranges::count(required.archs, origin.arch) == 0) return false;
    if (!required.levels.empty()) return std::ranges::count(required.levels, level) > 0;
    return level == "native" || (!required.archs.empty() && level == arch_name(origin.arch));
  }

  void violate(std::optional<int> method, Text kind, std::string message, std::vector<int> marks) {
    Observation seen = {.rule = RuleId::requirement,
                        .claim = Claim::violation,
                        .direction = Direction::regression,
                        .kind = std::string(kind),
                        .message = std::move(message),
                        .weight = 50};
    if (const Statement* const statement = marks.empty() ? nullptr : analysis_.code.source.statement_at(marks[0])) {
      seen.place = statement->place;
      seen.statement = statement->text;
    }
    seen.evidence.diff.marks = std::move(marks);
    of_run_.push_back({std::move(seen), &listing_, method});
  }

  void check_method(int index, const Requirement& required) {
    const Method& method = listing_.methods[index];
    const Origin& origin = listing_.origin_of(method);
    worker_.analyser.load(listing_, method, analysis_);
    if (!analysis_.code.damage.empty()) {
      fail("{}: cannot check the requirement on {}: {}; record the listing again", origin.path,
           csharp_name(method.name), analysis_.code.damage);
    }
    if (!gates(method))
      return violate(
          index, "tier",
          fmt::format("The policy has requirements for this method, but it only reached {}.", tier_name(method.tier)),
          {});
    const MethodCost cost =
        cost_of(analysis_, [&](Text symbol) { return run_.summary_of(symbol, origin.scope, worker_); });
    const std::vector<int> loops = main_loops({method, origin, analysis_, cost}, policy_.thresholds);
    std::vector<int> instructions = loops.empty() ? warm_instructions(analysis_) : std::vector<int>{};
    for (const int loop : loops) std::ranges::copy(analysis_.loops[loop].own, std::back_inserter(instructions));
    check_width(index, required, cost, loops);
    for (const Expense expense : required.forbidden) check_forbidden(index, expense, instructions);
  }

  void check_width(int index, const Requirement& required, const MethodCost& cost, const std::vector<int>& loops) {
    int bits = 0;
    for (const int loop : loops) bits = std::max(bits, analysis_.loops[loop].progress.bits);
    for (const Work& work : cost.works) {
      if (!work.is_own() && work.part == Part::main) bits = std::max(bits, work.progress.bits);
    }
    for (size_t i = 0; loops.empty() && i < analysis_.notes.size(); ++i)
      bits = std::max<int>(bits, analysis_.notes[i].copies ? 0 : analysis_.notes[i].vector_bits);
    if (modelled_bits(bits) >= required.min_bits) return;
    violate(
        index, width_text(bits),
        fmt::format("The policy requires at least {} bits, but the method is {}.", required.min_bits, width_text(bits)),
        loops.empty() ? std::vector<int>{} : loop_marks(analysis_, loops[0]));
  }

  void check_forbidden(int index, Expense expense, const std::vector<int>& instructions) {
    const Text scope = listing_.origin_of(listing_.methods[index]).scope;
    std::vector<int> marks;
    std::ranges::copy_if(instructions, std::back_inserter(marks), [&](int at) { return leads_to(at, expense, scope); });
    if (marks.empty()) return;
    const int loop = analysis_.block_at(marks[0]).loop;
    const std::string place = loop < 0 ? "method" : loop_name(analysis_, loop);
    const std::string found =
        analysis_.notes[marks[0]].expense == expense
            ? fmt::format("has {}", marks.size())
            : fmt::format("calls {}, which has one", callee_text(analysis_.code[marks[0]].symbol));
    const int64_t count = std::ssize(marks);
    violate(index, noun_for(expense),
            fmt::format("The policy forbids any {}, but the {} {}.", noun_for(expense), place, found),
            std::move(marks));
    of_run_.back().observation.size = count;
  }

  // Whether the instruction is such an expense, or a call that reaches one at any depth.
  bool leads_to(int instruction, Expense expense, Text scope) {
    // The class library's own checks and spills are not the author's to remove.
    const bool matters_in_library = expense == Expense::allocation || expense == Expense::lock;
    std::vector<CallGraph::Callee> pending;
    std::set<const Method*> reached;
    const auto is_one = [&](const Analysis& analysis, int at) {
      const Note& note = analysis.notes[at];
      if (note.expense == expense) return true;
      if (note.callee != nullptr)
        return note.calls && expense == Expense::allocation && note.callee->has(KnownCallee::allocates);
      const auto callee = note.calls ? run_.find(analysis.code[at].symbol, scope) : std::nullopt;
      if (callee && (matters_in_library || !callee->is_context) && reached.insert(callee->method).second)
        pending.push_back(*callee);
      return false;
    };
    if (is_one(analysis_, instruction)) return true;
    while (!pending.empty()) {
      worker_.analyser.load(*pending.back().listing, *pending.back().method, callee_);
      pending.pop_back();
      if (std::ranges::any_of(warm_instructions(callee_), [&](int at) { return is_one(callee_, at); })) return true;
    }
    return false;
  }

  const CallGraph& run_;
  const Listing& listing_;
  const Policy& policy_;
  CallWorker worker_;
  Analysis analysis_;
  Analysis callee_;
  std::vector<RunObservation> of_run_;
};

}  // namespace

std::vector<int> main_loops(const Body& body, const Thresholds& thresholds) {
  const Analysis& analysis = body.analysis;
  std::vector<int> loops;
  int widest = 0;
  for (const Work& work : body.cost.works) {
    if (!work.is_own() || !analysis.loops[work.loop].is_live()) continue;
    const bool is_kernel =
        work.part != Part::remainder && (analysis.graph.is_innermost(work.loop) || work.progress.bits != 0);
    if (!(analysis.code.sampled ? analysis.loops[work.loop].share >= thresholds.hot_in_method : is_kernel)) continue;
    loops.push_back(work.loop);
    widest = std::max(widest, work.progress.bits);
  }
  if (!analysis.code.sampled)
    std::erase_if(loops, [&](int loop) { return analysis.loops[loop].progress.bits < widest; });
  return loops;
}

std::vector<RunObservation> check_requirements(const CallGraph& run, const Policy& policy) {
  return policy.requirements.empty() ? std::vector<RunObservation>{} : RequirementChecker(run, policy).run();
}

}  // namespace jitgate
