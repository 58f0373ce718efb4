// Where one method's time goes, and what in it looks wrong.
#include <algorithm>

#include "engine/flow/describe.h"
#include "engine/gate/heat.h"
#include "engine/inspect.h"
#include "engine/model/wording.h"
#include "engine/rules/run_rules.h"
#include "normalize/write/print.h"

namespace jitgate {
namespace {

constexpr float least_hot_spot_share = 5;
constexpr size_t most_hot_spots = 3;
constexpr size_t most_lines = 4;
// From this latency up, an instruction can hold up the ones behind it for long enough to be sampled.
constexpr float least_slow_cycles = 3;

const Work* work_of(const Body& body, int loop) {
  const auto found = std::ranges::find(body.cost.works, loop, &Work::loop);
  return found == body.cost.works.end() ? nullptr : &*found;
}

std::vector<InspectedLoop> inspect_loops(const Body& body, const std::vector<int>& main, bool estimates_all) {
  const Analysis& analysis = body.analysis;
  std::vector<InspectedLoop> loops;
  for (int loop = 0; loop < analysis.loop_count(); ++loop) {
    if (analysis.loops[loop].ignored) continue;
    loops.push_back({.depth = analysis.graph.loops[loop].depth,
                     .name = loop_name(analysis, loop),
                     .facts = describe_loop(analysis, loop),
                     .never_ran = analysis.code.sampled && analysis.loops[loop].total_share == 0});
    const Work* const work = estimates_all || std::ranges::binary_search(main, loop) ? work_of(body, loop) : nullptr;
    if (work == nullptr) continue;
    loops.back().turn = {.cycles_per_turn = work->turn.total(), .bound = std::string(bound_text(work->bound))};
    loops.back().has_inner_loops =
        std::ranges::count(body.cost.works, work - body.cost.works.data(), &Work::parent) > 0;
  }
  return loops;
}

std::string loop_heading(const Body& body, int loop) {
  const Work* const work = work_of(body, loop);
  const std::string name = loop_name(body.analysis, loop);
  return work == nullptr ? name : fmt::format("{}: {} cycles per iteration", name, rough_number(work->turn.total()));
}

std::vector<CodeLine> list_code(const Body& body) {
  using enum CodeLine::Kind;
  const Graph& graph = body.analysis.graph;
  const Code& code = body.analysis.code;
  std::vector<CodeLine> lines;
  for (int index = 0; index < code.size(); ++index) {
    const Block& block = body.analysis.block_at(index);
    const int depth = block.loop < 0 ? 0 : graph.loops[block.loop].depth;
    if (block.begin == index && graph.is_header(graph.block_of[index]) && !body.analysis.loops[block.loop].ignored)
      lines.push_back({loop, depth, loop_heading(body, block.loop)});
    if (const Statement* const source = code.source.statement_starting_at(index))
      lines.push_back({statement, depth, statement_line(source->place, source->text)});
    const std::string label = label_text(code, index);
    const Text refusal = code.source.refusal_at(index);
    lines.push_back(
        {instruction, depth, fmt::format("{:>5} {}", label.empty() ? "" : label + ":", instruction_text(code, index)),
         refusal.empty() ? "" : fmt::format("not inlined: {}", refusal), code.sampled ? code[index].samples : -1});
  }
  for (const DataLine& line : code.data) lines.push_back({data, 0, data_text(code, line)});
  return lines;
}

bool is_slow(const Analysis& analysis, int index) {
  const Effects& effects = analysis.effects[index];
  return analysis.is_call(index) || effects.loads ||
         timing_of(analysis.code.arch, analysis.code[index].op.kind, effects).latency >= least_slow_cycles;
}

// A timer's sample names the oldest instruction that has not retired when the interrupt is taken, which is usually the
// one after the instruction that was holding the others up.
std::optional<int> culprit_of(const Analysis& analysis, int index) {
  const bool follows_in_line = index > 0 && (analysis.block_at(index).begin < index || analysis.code[index].label < 0);
  return follows_in_line && is_slow(analysis, index - 1) ? std::optional(index - 1) : std::nullopt;
}

std::vector<HotSpot> find_hot_spots(const Analysis& analysis) {
  const Code& code = analysis.code;
  std::vector<int> hottest;
  for (int index = 0; index < code.size(); ++index) {
    if (code[index].samples >= least_hot_spot_share) hottest.push_back(index);
  }
  std::ranges::stable_sort(hottest, std::greater<>(), [&](int index) { return code[index].samples; });
  hottest.resize(std::min(hottest.size(), most_hot_spots));
  std::vector<HotSpot> spots;
  for (const int index : hottest) {
    const int loop = analysis.block_at(index).loop;
    const std::optional<int> culprit = culprit_of(analysis, index);
    spots.push_back({.share = code[index].samples,
                     .instruction = instruction_text(code, index),
                     .loop = loop < 0 ? "" : loop_name(analysis, loop),
                     .culprit = culprit ? instruction_text(code, *culprit) : ""});
  }
  return spots;
}

Suspicion suspect(const Analysis& analysis, RuleId rule, std::string message, std::vector<int> marks) {
  Suspicion suspicion = {name_of(rule), std::move(message)};
  marks.resize(std::min(marks.size(), most_lines));
  for (const int mark : marks) {
    suspicion.lines.push_back(
        {' ', analysis.code.sampled ? analysis.code[mark].samples : -1, labelled_text(analysis.code, mark)});
  }
  return suspicion;
}

void suspect_round_trips(const Body& body, int loop, std::vector<Suspicion>& found) {
  const Analysis& analysis = body.analysis;
  const auto trip = std::ranges::find(body.cost.round_trips, loop,
                                      [&](const RoundTrip& each) { return analysis.block_at(each.load).loop; });
  if (trip == body.cost.round_trips.end()) return;
  std::string message =
      fmt::format("The {} {}.", loop_name(analysis, loop),
                  trip->picks_lane ? "stores a vector to the stack and reloads one lane of it"
                                   : "loads a value whole that it stored in parts, which stalls store forwarding");
  std::vector<int> marks = {trip->store, trip->load};
  if (analysis.code.sampled) {
    if (trip->load + 1 < analysis.code.size()) marks.push_back(trip->load + 1);
    if (trip->store + 1 < trip->load) marks.insert(marks.begin() + 1, trip->store + 1);
    double share = 0;
    for (const int mark : marks) share += analysis.code[mark].samples;
    message +=
        fmt::format(" The store and the reload take {:.0f}% of the samples, with those that land just after.", share);
  }
  found.push_back(suspect(analysis, RuleId::stack_traffic, std::move(message), std::move(marks)));
}

void suspect_expenses(const Analysis& analysis, int loop, std::vector<Suspicion>& found) {
  constexpr auto rules = std::to_array<std::pair<Expense, RuleId>>({{Expense::check, RuleId::bounds_check},
                                                                    {Expense::call, RuleId::call},
                                                                    {Expense::allocation, RuleId::allocation},
                                                                    {Expense::lock, RuleId::lock},
                                                                    {Expense::divide, RuleId::division}});
  for (const auto& [expense, rule] : rules) {
    std::vector<int> sites;
    for (const int index : analysis.loops[loop].own) {
      if (analysis.notes[index].expense == expense && analysis.block_at(index).traffic == Traffic::usual)
        sites.push_back(index);
    }
    if (sites.empty()) continue;
    std::string message = fmt::format("The {} has {} on its usual path.", loop_name(analysis, loop),
                                      counted(std::ssize(sites), noun_for(expense)));
    found.push_back(suspect(analysis, rule, std::move(message), std::move(sites)));
  }
}

std::vector<Suspicion> find_trouble(const Body& body, const std::vector<int>& main, const Policy& policy) {
  const Method& method = body.method;
  std::vector<Suspicion> found;
  if (method.role != Role::managed) return found;
  if (!gates(method)) {
    if (is_hot(body, 100, policy.thresholds) || method.tier == Tier::min_opts) {
      found.push_back(
          {name_of(RuleId::tier), fmt::format("The method {}never reached optimised code: it is {}.",
                                              method.sampled ? "is hot but " : "", tier_name(method.tier))});
    }
    return found;
  }
  for (const int loop : main) {
    const bool is_worth_a_look = method.sampled ? is_hot(body, body.analysis.loops[loop].share, policy.thresholds)
                                                : own_heat(body, policy).heat != Heat::cold;
    if (!is_worth_a_look) continue;
    suspect_round_trips(body, loop, found);
    suspect_expenses(body.analysis, loop, found);
  }
  return found;
}

}  // namespace

InspectedMethod inspect_method(const Body& body, const Policy& policy, bool with_code) {
  const Analysis& analysis = body.analysis;
  const std::vector<int> main = main_loops(body, policy.thresholds);
  InspectedMethod seen = {.method = &body.method,
                          .instruction_count = analysis.code.size(),
                          .loops = inspect_loops(body, main, with_code),
                          .hot_spots = find_hot_spots(analysis),
                          .suspicions = find_trouble(body, main, policy)};
  if (with_code) seen.code = list_code(body);
  if (analysis.code.sampled && !seen.loops.empty()) {
    double share = 0;
    for (const int block : analysis.graph.outside) share += analysis.graph.blocks[block].samples;
    seen.share_outside_loops = share;
  }
  return seen;
}

}  // namespace jitgate
