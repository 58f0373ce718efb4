// Code that is inlined is the same code, but it is guessed at afresh, and its calls come into view:
//
//     base:  Name -> Encoding.GetString, priced by the table      diff:  Name -> GetCharCount, FastAllocateString,
//     GetChars
//
// A callee is taken to be in line if most of its operations are among those that only the other side has. A call of its
// own that is missing there may be in line too.
#include "engine/align/inlining.h"

#include <algorithm>
#include <map>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

// The rest goes with constant arguments, and with the loads and stores through a `ref`. A callee that the diff no
// longer inlines has often grown, and what it gained must count, so more of that one has to be found.
constexpr Both<double> least_found_share = {0.5, 0.6};
// In bytes of code. The JIT inlines nothing larger unless it is told to.
constexpr int largest_inlined = 1500;
constexpr int deepest_inlined = 3;
// Each takes as long as the method is large, and no method that is written by hand loses so many calls.
constexpr int most_tries = 200;
// Any code has a few loads and adds, so a call says much more. So does a loop that is not there.
constexpr int weight_of_call = 10;
constexpr int weight_of_missing_loop = 30;
constexpr uint32_t key_of_loop = 0;
constexpr double cycles_of_expensive = 30;

// How many of each operation.
using Operations = std::map<uint32_t, int>;

bool calls_method(const Analysis& analysis, int index) {
  return analysis.is_call(index) && analysis.notes[index].expense != Expense::helper;
}

template <class Visit>
void for_each_warm(const Analysis& analysis, const Visit& visit) {
  for (const Block& block : analysis.graph.blocks) {
    for (int index = block.begin; index < block.end && !Analysis::is_cold(block); ++index) visit(index);
  }
}

// A call is known by its method's name alone, since it may have been devirtualised.
uint32_t key_at(const Analysis& analysis, int index) {
  if (calls_method(analysis, index))
    return static_cast<uint32_t>(hash_text(before(split_name(analysis.code[index].symbol).method, "|"))) | 1U;
  return analysis.code[index].is(Kind::ret) ? 0 : loose_key(analysis.code, analysis.code[index]);
}

void add_operations(const Analysis& analysis, int sign, Operations& operations) {
  for_each_warm(analysis, [&](int index) {
    if (const uint32_t key = key_at(analysis, index); key != 0) operations[key] += sign;
  });
  operations[key_of_loop] += sign * static_cast<int>(std::ranges::count_if(analysis.loops, &LoopFacts::is_live));
}

bool has_lost_unlisted_callee(const Both<Body>& bodies, const CallGraph& base_run) {
  const Analysis& base = bodies.base.analysis;
  return std::ranges::any_of(bodies.base.cost.calls, [&](const CallSite& call) {
    const Note& note = base.notes[call.instruction];
    return note.expense == Expense::call &&
           !base_run.find(base.code[call.instruction].symbol, bodies.base.origin.scope) &&
           bodies.diff.cost.sites_of(note.portable_callee).count == 0;
  });
}

// What a callee would bring into its caller.
struct Expansion {
  Operations left;  // of the caller's surplus
  std::set<uint32_t> calls;
  int found = 0;
  int missing = 0;
  bool has_vectors = false;
  double most_cycles = 0;

  bool take(uint32_t key, int weight) {
    const auto entry = left.find(key);
    if (entry == left.end() || entry->second <= 0) return false;
    --entry->second;
    found += weight;
    return true;
  }
};

class Expander {
 public:
  Expander(const CallGraph& run, Text scope, CallWorker& worker) : run_(run), scope_(scope), worker_(worker) {}

  // False if the run has no such small method.
  bool expand(Text symbol, Expansion& expansion, int depth = 0) {
    const std::optional<CallGraph::Callee> callee = run_.find(symbol, scope_);
    if (!callee || callee->method->code_bytes > largest_inlined || depth == deepest_inlined) return false;
    if (worker_.callees.size() <= static_cast<size_t>(depth)) worker_.callees.emplace_back();
    Analysis& analysis = worker_.callees[depth];
    worker_.analyser.load(*callee->listing, *callee->method, analysis);
    for (const LoopFacts& loop : analysis.loops)
      expansion.missing += loop.is_live() && !expansion.take(key_of_loop, 1) ? weight_of_missing_loop : 0;
    for_each_warm(analysis, [&](int index) {
      expansion.most_cycles += is_expensive(analysis.notes[index].expense) ? cycles_of_expensive : 1;
      expansion.has_vectors = expansion.has_vectors || analysis.notes[index].vector_bits != 0;
      if (calls_method(analysis, index)) return add_call(analysis, index, expansion, depth);
      if (const uint32_t key = key_at(analysis, index); key != 0 && !expansion.take(key, 1)) ++expansion.missing;
    });
    return true;
  }

 private:
  void add_call(const Analysis& analysis, int call, Expansion& expansion, int depth) {
    if (!expansion.take(key_at(analysis, call), weight_of_call)) {
      Expansion deeper = expansion;
      const bool is_inlined = expand(analysis.code[call].symbol, deeper, depth + 1) &&
                              deeper.missing - expansion.missing <= deeper.found - expansion.found;
      if (!is_inlined) {
        expansion.missing += weight_of_call;
        return;
      }
      expansion = std::move(deeper);
    }
    expansion.calls.insert(key_at(analysis, call));
  }

  const CallGraph& run_;
  Text scope_;
  CallWorker& worker_;
};

// The major versions that a text such as ".NET 9.0" or ".NET 10 or later" allows.
std::pair<uint64_t, uint64_t> versions_of(Text runtime) {
  const Text digits = runtime.substr(std::min(runtime.size(), runtime.find_first_of("0123456789")));
  const std::optional<uint64_t> major = parse_decimal(before(first_token(digits), "."));
  return {!major || runtime.ends_with("or earlier") ? 0 : *major,
          !major || runtime.ends_with("or later") ? UINT64_MAX : *major};
}

}  // namespace

bool are_of_other_runtimes(const Both<Body>& bodies) {
  const auto [base_least, base_most] = versions_of(bodies.base.origin.runtime);
  const auto [diff_least, diff_most] = versions_of(bodies.diff.origin.runtime);
  return base_most < diff_least || diff_most < base_least;
}

Inlining find_inlining(const Both<Body>& bodies, const Both<const CallGraph*>& runs, CallWorker& worker) {
  Inlining inlining = {.has_other_jit = are_of_other_runtimes(bodies)};
  const Text scope = bodies.diff.origin.scope;
  for (const Side caller : both_sides) {
    const Analysis& analysis = bodies[caller].analysis;
    const Analysis& in_line = bodies[other(caller)].analysis;
    int tries = 0;
    Operations surplus;
    add_operations(in_line, 1, surplus);
    add_operations(analysis, -1, surplus);
    for_each_warm(analysis, [&](int index) {
      const Text symbol = analysis.code[index].symbol;
      if (!calls_method(analysis, index) || surplus[key_at(analysis, index)] >= 0) return;
      if (symbol == bodies[caller].method.name || runs[caller]->find_one_sided(symbol, scope) != nullptr) return;
      // The diff's version of the callee, unless the base spells its name in another way.
      for (const Side side : {Side::diff, caller}) {
        if (!runs[side]->find(symbol, scope) || ++tries > most_tries) continue;
        Expansion expansion = {surplus};
        if (!Expander(*runs[side], scope, worker).expand(symbol, expansion)) continue;
        if (expansion.found == 0 || expansion.found < least_found_share[caller] * (expansion.found + expansion.missing))
          continue;
        surplus = std::move(expansion.left);
        ++surplus[key_at(analysis, index)];
        const uint32_t name = analysis.notes[index].portable_callee;
        inlining.names.insert(name);
        inlining.callees.push_back({name, caller, expansion.has_vectors, expansion.most_cycles});
        for_each_warm(in_line, [&](int at) {
          if (calls_method(in_line, at) && expansion.calls.contains(key_at(in_line, at)))
            inlining.names.insert(in_line.notes[at].portable_callee);
        });
        return;
      }
    });
  }
  inlining.may_have_inlined = inlining.has_other_jit &&
                              bodies.diff.analysis.code.size() > bodies.base.analysis.code.size() &&
                              has_lost_unlisted_callee(bodies, *runs.base);
  return inlining;
}

double Inlining::apparent_change(const Both<Body>& bodies, const Region& region, std::span<const CalleeCycles> cycles,
                                 size_t to) const {
  if (callees.empty()) return 0;
  double of_own_code = region.sides.diff.price.leaning[to].cycles - region.sides.base.price.leaning[to].cycles;
  double change = 0;
  Both<double> most_in_line = {0, 0};
  for (const CalleeCycles& callee : cycles) {
    const double growth = callee.cycles.diff[to] - callee.cycles.base[to];
    of_own_code -= growth;
    if (!names.contains(callee.name)) continue;
    change += growth;
    const auto inlined = std::ranges::find(callees, callee.name, &InlinedCallee::name);
    if (inlined == callees.end()) continue;
    const double more_calls = callee.executions.diff[to] - callee.executions.base[to];
    most_in_line[other(inlined->caller)] += std::abs(more_calls) * inlined->most_cycles;
    change -= more_calls * core_for(bodies.diff.analysis.code.arch).call_overhead;
  }
  return change + std::clamp(of_own_code, -most_in_line.base, most_in_line.diff);
}

}  // namespace jitgate
