// How often each block runs. Samples and the JIT's own weights are used where a listing has them. Otherwise each branch
// is guessed from what its two arms hold, and not from their layout unless a profile made that, so that two
// compilations of one source agree:
//
//     if (count == capacity) Grow();      an expensive arm beside a cheap one is rare
//     if (c != ' ') Weigh(c);             but most values differ from any one constant
//     if (length > 0) { loop }            a loop is entered
//     if (colon < 0) return false;        an early return is the lesser path
//
// The diff takes the base's guess for a branch that both have, so that an arm does not become rare by getting slower.
// Frequencies count within one iteration of the block's own loop. How many a loop makes is for cost/ to say.
#include <algorithm>

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

// What the likelier side of a branch gets.
constexpr float nearly_always = 1 - rare_frequency;
constexpr float mostly = 0.8F;
constexpr float evenly = 0.5F;
// A guessed share may be off by this part of itself, and a rare arm may run as often as the likelier one of a coin
// flip.
constexpr float error_of_guess = 0.5F;
constexpr float most_of_rare = evenly * (1 + error_of_guess);

// Work is counted in instructions that do more than move values, and a call or a loop as many.
constexpr int work_of_call = 10;
constexpr int work_of_loop = 100;
// Up to this much is setting a result and returning.
constexpr int trivial_work = 3;

// What can only be reached through one block.
struct Arm {
  int work = 0;
  float samples = 0;
  bool only_jumps = true;
  bool has_loop = false;
  bool has_call = false;
  bool is_expensive = false;  // it always calls, locks or divides
  bool is_slow_path = false;  // the first thing that it calls is one
};

// Of one side of a branch.
struct Guess {
  float probability = evenly;
  Traffic traffic = Traffic::usual;
  bool is_sure = false;
};

// How often a block runs or an edge is taken: as guessed, and under each leaning.
struct Flow {
  float usual = 0;
  PerLeaning<float> leaning = {};

  static Flow always(float share) { return {share, {share, share}}; }
  Flow operator*(const Flow& other) const {
    return {usual * other.usual, {leaning[0] * other.leaning[0], leaning[1] * other.leaning[1]}};
  }
};

Flow flow_of(const auto& block_or_loop) { return {block_or_loop.frequency, block_or_loop.frequencies}; }

void add_flow(auto& block_or_loop, const Flow& flow) {
  block_or_loop.frequency = std::min(1.0F, block_or_loop.frequency + flow.usual);
  for (const size_t leaning : leanings)
    block_or_loop.frequencies[leaning] = std::min(1.0F, block_or_loop.frequencies[leaning] + flow.leaning[leaning]);
}

class BlockWeigher {
 public:
  explicit BlockWeigher(Analysis& analysis)
      : analysis_(analysis),
        graph_(analysis.graph),
        arms_(graph_.blocks.size()),
        owners_(graph_.blocks.size(), -1),
        work_ahead_(graph_.blocks.size()),
        probabilities_(graph_.edges.size()),
        exit_counts_(graph_.loops.size()) {
    while (first_return_ < analysis.code.size() && !analysis.code[first_return_].is(Kind::ret)) ++first_return_;
  }

  void run(const std::vector<Branch>* base) {
    for (Block& block : graph_.blocks) {
      // Where the method cannot but throw, that is its usual path.
      const bool seems_cold =
          (block.throws && !graph_.blocks[0].throws) || block.handler || analysis_.code[block.begin].weight == 0;
      if (seems_cold && block.samples < 1) block.traffic = Traffic::never;
    }
    for (const int index : graph_.in_order) {
      if (is_shared_slow_path(index)) graph_.blocks[index].traffic = Traffic::never;
    }
    for (const int index : graph_.in_order) owners_[index] = find_owner(index);
    for (auto index = graph_.in_order.rbegin(); index != graph_.in_order.rend(); ++index) describe_arm(*index);
    std::vector<Branch>& branches = analysis_.branches = find_branches(analysis_);
    const std::vector<const Branch*> partners =
        base == nullptr ? std::vector<const Branch*>{} : match_branches(*base, branches);
    // Where branches of the base are gone, those without a partner are more likely rewritten than new.
    const ptrdiff_t unmatched = std::ranges::count(partners, nullptr);
    const bool has_only_gained = base != nullptr && std::ssize(partners) - unmatched == std::ssize(*base);
    analysis_.has_rewritten_branches = !has_only_gained && unmatched > 0;
    size_t next = 0;
    for (const int index : graph_.in_order) {
      const bool has_choice = next < branches.size() && branches[next].block == index;
      if (has_choice) {
        const Branch* const partner = base == nullptr ? nullptr : partners[next];
        branches[next].odds = odds_of(branches[next], partner, partner == nullptr && has_only_gained);
      }
      weigh_edges(index, has_choice ? &branches[next++].odds : nullptr);
    }
    for (const int index : graph_.in_order) pass_on(index);
  }

 private:
  bool is_cold(int block) const { return Analysis::is_cold(graph_.blocks[block]); }
  bool stays(int from, int to) const { return !is_cold(to) && graph_.encloses(graph_.blocks[from].loop, to); }

  bool is_only_way_in(int from, int to) const {
    return graph_.is_forward(from, to) && std::ranges::all_of(graph_.predecessors(to), [&](int other) {
             return other == from || !graph_.is_forward(other, to);
           });
  }

  // As in `if (a || b) Grow();`. It is the arm of no one branch.
  bool is_shared_slow_path(int index) const {
    const Block& block = graph_.blocks[index];
    const auto predecessors = graph_.predecessors(index);
    const auto can_avoid_it = [&](int from) { return graph_.is_forward(from, index) && has_choice(from); };
    if (predecessors.size() < 2 || block.samples >= 1 || !std::ranges::all_of(predecessors, can_avoid_it)) return false;
    const auto notes = std::span(analysis_.notes).subspan(block.begin, block.end - block.begin);
    const auto call = std::ranges::find_if(notes, &Note::calls);
    return call != notes.end() && call->slow_path && call->expense == Expense::call;
  }

  bool has_choice(int block) const {
    return std::ranges::count_if(graph_.successors(block), [&](int next) { return stays(block, next); }) > 1;
  }

  // What follows a loop belongs to the arm that the whole loop is in.
  int find_owner(int index) const {
    int owner = graph_.blocks[index].dominator;
    while (owner >= 0 && !graph_.encloses(graph_.blocks[owner].loop, index))
      owner = owners_[graph_.loops[graph_.blocks[owner].loop].header];
    return owner;
  }

  // Blocks come in postorder, so those that this one dominates have already been added to it.
  void describe_arm(int index) {
    const Block& block = graph_.blocks[index];
    if (is_cold(index)) return;
    Arm& arm = arms_[index];
    int work = graph_.is_header(index) ? work_of_loop : 0;
    for (int at = block.end - 1; at >= block.begin; --at) {
      const Note& note = analysis_.notes[at];
      const Instruction& instruction = analysis_.code[at];
      const bool only_moves = instruction.is(Kind::push) || instruction.is(Kind::pop) || instruction.is(Kind::jump) ||
                              instruction.is(Kind::ret) ||
                              (instruction.is(Kind::logic) && analysis_.effects[at].reads.empty()) ||
                              (instruction.is(Kind::move) && analysis_.effects[at].memory == nullptr);
      arm.only_jumps = arm.only_jumps && instruction.is(Kind::jump);
      work += note.calls ? work_of_call : static_cast<int>(!only_moves);
      if (instruction.is(Kind::call) || note.calls) arm.is_slow_path = note.slow_path && !graph_.is_header(index);
      arm.has_call = arm.has_call || (note.expense == Expense::call && !note.slow_path);
      arm.is_expensive = arm.is_expensive || is_expensive(note.expense);
    }
    arm.work += work;
    arm.samples += block.samples;
    for (const int next : graph_.successors(index)) {
      if (graph_.is_forward(index, next)) work_ahead_[index] = std::max(work_ahead_[index], work_ahead_[next]);
    }
    work_ahead_[index] += work;
    arm.has_loop = arm.has_loop || graph_.is_header(index);

    const int owner = owners_[index];
    if (owner < 0) return;
    Arm& outer = arms_[owner];
    outer.work += arm.work;
    outer.only_jumps = outer.only_jumps && arm.only_jumps;
    outer.samples += arm.samples;
    outer.has_loop = outer.has_loop || arm.has_loop;
    outer.has_call = outer.has_call || arm.has_call;
    if (!is_only_way_in(owner, index) || !has_choice(owner))
      outer.is_expensive = outer.is_expensive || arm.is_expensive;
  }

  // Whether the branch asks about the result of a call, such as a search that may find nothing to do.
  bool tests_call_result(int branch) const {
    bool found = false;
    tested_slots(analysis_, branch).for_each([&](int slot) {
      const Definition definition = analysis_.definitions.before(analysis_, *test_of(analysis_, branch), slot);
      found = found || (definition >= 0 && analysis_.is_call(definition));
    });
    return found;
  }

  // A guarded devirtualisation or a cast: an object's type against a fixed address.
  bool tests_type(int branch) const {
    const std::optional<int> test = test_of(analysis_, branch);
    if (!test || !analysis_.code[*test].is(Kind::compare)) return false;
    const auto is_address = [&](int at) {
      const auto operands = analysis_.code.operands_of(analysis_.code[at]);
      return !operands.empty() && operands.back().is(OperandKind::address);
    };
    bool found = is_address(*test);
    analysis_.effects[*test].reads.without(analysis_.effects[*test].address_reads).for_each([&](int slot) {
      const Definition definition =
          is_general_slot(slot) ? analysis_.definitions.before(analysis_, *test, slot) : from_caller;
      found = found || (definition >= 0 && is_address(definition));
    });
    return found;
  }

  bool tests_for_null(int branch) const {
    const std::optional<int> test = test_of(analysis_, branch);
    if (!test || analysis_.effects[*test].affine.result != flags_slot || !analysis_.effects[*test].affine.is_copy())
      return false;
    const Operand& value = analysis_.code.operands_of(analysis_.code[*test])[0];
    return (value.is(OperandKind::reg) ? value.reg.bytes : value.bytes) == 8;
  }

  // As in `length == 0 ? empty : Copy(length)`: the arm for other values works with the value that was tested.
  bool guards_against_zero(int branch, int working_arm) const {
    const std::optional<int> test = test_of(analysis_, branch);
    if (!test || analysis_.effects[*test].loads || !analysis_.effects[*test].affine.is_copy()) return false;
    Slots tested = tested_slots(analysis_, branch);
    for (int at = graph_.blocks[working_arm].begin; at < graph_.blocks[working_arm].end; ++at) {
      const KnownCallee* const callee = analysis_.notes[at].callee;
      const bool takes_length =
          callee != nullptr && callee->loop.bytes > 0 && tested.meets(analysis_.convention->argument_slots);
      if (takes_length || analysis_.effects[at].reads.meets(tested)) return true;
      tested = tested.without(analysis_.effects[at].writes);
    }
    return false;
  }

  // Says how unlikely one side is, if anything speaks against it.
  std::optional<Guess> guess_against(int index, int side, int other_side, bool is_taken) const {
    const Block& block = graph_.blocks[index];
    const int branch = block.end - 1;
    const Operation op = analysis_.code[branch].op;
    const Arm arm = is_only_way_in(index, side) ? arms_[side] : Arm{};
    const Arm other = is_only_way_in(index, other_side) ? arms_[other_side] : Arm{};
    const bool has_samples = arm.samples >= 1;
    const bool when_equal = op.has(is_taken ? Operation::on_equal : Operation::on_unequal);
    const bool when_unequal = op.has(is_taken ? Operation::on_unequal : Operation::on_equal);

    if (arm.is_slow_path && !other.is_slow_path && !has_samples) return Guess{0, Traffic::never, true};
    const bool did_not_run = arm.samples == 0 && arm.work > 0 && arms_[index].samples >= 5;
    if (did_not_run && (arm.has_loop || arm.is_expensive || arm.work > trivial_work))
      return Guess{rare_frequency, Traffic::rare, true};
    if (when_unequal && !has_samples && arm.has_call && tests_type(branch)) return Guess{0, Traffic::never, true};
    if (other.has_loop && !arm.has_loop && !arm.has_call && !has_samples) {
      const bool is_guard = block.loop < 0 || other.work < 2 * work_of_loop;
      if (is_guard && !tests_call_result(branch)) return Guess{1 - nearly_always, Traffic::usual, true};
    }
    if (arm.has_loop || other.has_loop) return std::nullopt;
    const bool is_special_value = block.loop >= 0 && compares_with_constant(analysis_, branch);
    if (is_special_value && when_unequal) return std::nullopt;
    // With nothing to do for null, it is as likely an optional hook.
    const bool has_two_arms = arm.work > 0 && other.work > 0;
    if ((when_equal || when_unequal) && (has_two_arms || !tests_for_null(branch)) &&
        guards_against_zero(branch, when_equal ? other_side : side))
      return when_equal ? std::optional(Guess{1 - mostly}) : std::nullopt;
    const bool has_work_after = block.loop >= 0 || work_ahead_[side] - arm.work > trivial_work;
    if (arm.is_expensive && !other.is_expensive && has_work_after && !has_samples)
      return Guess{rare_frequency, Traffic::rare};
    if (is_special_value) return Guess{1 - mostly};
    if (other.is_expensive && !arm.is_expensive) {
      if (block.loop >= 0 || work_ahead_[other_side] - other.work > trivial_work) return std::nullopt;
    }
    if (when_equal && tests_for_null(branch)) return Guess{1 - mostly};
    if (block.loop < 0 && work_ahead_[side] <= trivial_work && work_ahead_[other_side] >= work_of_call)
      return Guess{1 - mostly};
    return std::nullopt;
  }

  std::optional<float> by_jit_weights(int index, int side) const {
    const float whole = analysis_.code[graph_.blocks[index].begin].weight;
    const float part = analysis_.code[graph_.blocks[side].begin].weight;
    if (whole <= 0 || part < 0 || part >= whole || !is_only_way_in(index, side)) return std::nullopt;
    return part / whole;
  }

  // With a profile the JIT falls into the likelier arm, and moves an unlikely one behind the return.
  void follow_layout(int index, std::array<std::optional<Guess>, 2>& against) const {
    const int taken = graph_.successors(index)[1];
    const int target = graph_.blocks[taken].begin;
    const auto is_never = [](const std::optional<Guess>& guess) { return guess && guess->traffic == Traffic::never; };
    const int next = graph_.successors(index)[0];
    if (!graph_.is_forward(index, taken) || past_jumps(analysis_, next) != next || is_never(against[0]) ||
        is_never(against[1]))
      return;
    // Inlined code may have had no profile, and then its rare arms stay in line. So falling through only counts where
    // the jump is for a special value, such as null or an empty span.
    const bool jumps_on_equal = analysis_.code[graph_.blocks[index].end - 1].op.has(Operation::on_equal);
    if (graph_.blocks[index].end <= first_return_ && target > first_return_ && is_only_way_in(index, taken) &&
        !arms_[taken].has_loop) {
      against = {std::nullopt, Guess{rare_frequency, Traffic::rare, true}};
    } else if (against[0] && jumps_on_equal) {
      against = {std::nullopt, Guess{1 - mostly}};
    }
  }

  std::array<std::optional<Guess>, 2> guesses_against_successors(int index) const {
    const auto successors = graph_.successors(index);
    std::array<std::optional<Guess>, 2> against;
    for (const size_t side : {0, 1})
      against[side] = guess_against(index, successors[side], successors[1 - side], side == 1);
    if (analysis_.is_laid_out_by_profile && !analysis_.code.sampled) follow_layout(index, against);
    for (const size_t side : {0, 1}) {
      // Without a profile the JIT halves its weight at every branch, which says nothing.
      if (const auto share = by_jit_weights(index, successors[side]); share && std::abs(*share - evenly) > 0.05F)
        against[side] = Guess{*share, Traffic::usual, true};
    }
    return against;
  }

  // `earlier` is the branch as the base has it, or null.
  Odds odds_of(const Branch& branch, const Branch* earlier, bool is_new) {
    const auto successors = graph_.successors(branch.block);
    const auto against = guesses_against_successors(branch.block);
    const auto rank = [&](size_t side) {
      return std::pair(against[side] ? against[side]->probability : 1, graph_.blocks[successors[side]].order);
    };
    const size_t lesser = rank(0) <= rank(1) ? 0 : 1;
    const Guess guess = against[lesser].value_or(Guess{});
    const bool has_own_evidence =
        analysis_.code.sampled || analysis_.is_laid_out_by_profile || guess.traffic == Traffic::never;
    if (earlier != nullptr && !has_own_evidence) {
      const Odds odds = earlier->is_inverted == branch.is_inverted ? earlier->odds : earlier->odds.of_other_successor();
      if (guess.traffic == Traffic::rare && !odds.is_expensive[lesser])
        graph_.blocks[successors[lesser]].looks_rare = true;
      return odds;
    }

    const bool is_heavier = work_ahead_[successors[lesser]] > work_ahead_[successors[1 - lesser]];
    const bool is_rare = guess.traffic == Traffic::rare;
    const float error = guess.is_sure ? 0 : error_of_guess;
    float least = is_rare ? 0 : guess.probability * (1 - error);
    float most = is_rare && !guess.is_sure ? most_of_rare : guess.probability * (1 + error);
    // Nothing says that a new condition ever holds, unless its test does.
    if (is_new && !guess.is_sure && arms_[successors[is_heavier ? lesser : 1 - lesser]].samples < 1) {
      if (is_heavier) std::tie(least, most) = std::pair(0.0F, most_of_rare);
      if (!is_heavier && !against[lesser]) most = 1;
    }
    const Odds odds = {
        .usual = guess.probability,
        .leaning = is_heavier || is_rare ? PerLeaning<float>{least, most} : PerLeaning<float>{most, least},
        .traffic = {guess.traffic, Traffic::usual},
        .is_expensive = {arms_[successors[lesser]].is_expensive, arms_[successors[1 - lesser]].is_expensive},
        .is_coin_flip = !against[lesser]};
    return lesser == 0 ? odds : odds.of_other_successor();
  }

  // The outermost loop that an edge leaves.
  int loop_left(int from, int to) const {
    int loop = graph_.blocks[from].loop;
    while (graph_.loops[loop].parent >= 0 && !graph_.encloses(graph_.loops[loop].parent, to))
      loop = graph_.loops[loop].parent;
    return loop;
  }

  Traffic traffic_before(int loop) const {
    const int entry = graph_.blocks[graph_.loops[loop].header].dominator;
    return entry < 0 ? Traffic::usual : graph_.blocks[entry].traffic;
  }

  void weigh_edges(int index, const Odds* odds) {
    Block& block = graph_.blocks[index];
    if (block.dominator >= 0 && block.samples < 1) {
      const Block& dominator = graph_.blocks[block.dominator];
      // How seldom a loop is entered is the loop's own frequency, and says nothing of the paths within it.
      const bool is_rare_loop = graph_.is_header(index) && std::max(block.traffic, dominator.traffic) == Traffic::rare;
      block.traffic = is_rare_loop ? Traffic::usual : std::max(block.traffic, dominator.traffic);
      block.looks_rare = block.looks_rare || dominator.looks_rare;
      if (!graph_.encloses(dominator.loop, index))
        block.traffic = std::max(block.traffic, traffic_before(dominator.loop));
    }
    const auto successors = graph_.successors(index);
    const auto probabilities = std::span(probabilities_).subspan(block.first_edge, block.edge_count);
    const auto staying = std::ranges::count_if(successors, [&](int next) { return stays(index, next); });
    for (size_t i = 0; i < successors.size(); ++i) {
      if (stays(index, successors[i])) {
        probabilities[i] = Flow::always(1.0F / static_cast<float>(staying));
      } else if (!is_cold(successors[i]) && !is_cold(index)) {
        ++exit_counts_[loop_left(index, successors[i])];
      }
    }
    for (size_t i = 0; odds != nullptr && staying == 2 && i < 2; ++i) {
      const Odds own = i == 0 ? *odds : odds->of_other_successor();
      probabilities[i] = {own.usual, own.leaning};
      block.coin_flip = own.is_coin_flip;
      Traffic& traffic = graph_.blocks[successors[i]].traffic;
      if (is_only_way_in(index, successors[i])) traffic = std::max(traffic, own.traffic[0]);
    }
    // Between equals, the usual path is the one that does more. One that only resets a value would hide a chain.
    // The order of the walk settles the rest, since it does not depend on the layout.
    const auto rank = [&](size_t i) {
      const bool is_arm = is_only_way_in(index, successors[i]) && !arms_[successors[i]].only_jumps;
      return std::tuple(probabilities[i].usual, is_arm ? 2 * arms_[successors[i]].work : 1, work_ahead_[successors[i]],
                        -graph_.blocks[successors[i]].order);
    };
    std::optional<size_t> best;
    for (size_t i = 0; i < successors.size(); ++i) {
      if (probabilities[i].usual > 0 && (!best || rank(i) > rank(*best))) best = i;
    }
    if (best) block.usual_successor = successors[*best];
  }

  void arrive(int enclosing, int index, const Flow& flow) {
    int loop = graph_.blocks[index].loop;
    if (loop == enclosing) return add_flow(graph_.blocks[index], flow);
    for (; graph_.loops[loop].parent != enclosing; loop = graph_.loops[loop].parent)
      add_flow(graph_.loops[loop], Flow::always(1));
    add_flow(graph_.loops[loop], flow);
  }

  void pass_on(int index) {
    Block& block = graph_.blocks[index];
    if (block.is_entry) arrive(-1, index, Flow::always(1));
    if (graph_.is_header(index)) add_flow(block, Flow::always(1));
    if (is_cold(index)) {
      block.frequency = 0;
      block.frequencies = {};
      return;
    }
    const auto successors = graph_.successors(index);
    for (size_t i = 0; i < successors.size(); ++i) {
      const int next = successors[i];
      if (is_cold(next) || !graph_.is_forward(index, next)) continue;
      if (stays(index, next)) {
        arrive(block.loop, next, flow_of(block) * probabilities_[block.first_edge + i]);
        continue;
      }
      // A loop is left as often as it is entered, by any of its exits.
      const int left = loop_left(index, next);
      Loop& loop = graph_.loops[left];
      arrive(loop.parent, next,
             flow_of(loop) * Flow::always(1.0F / static_cast<float>(std::max(1, exit_counts_[left]))));
      const auto rank = [&](int exit) { return std::pair(work_ahead_[exit], -graph_.blocks[exit].order); };
      if (loop.usual_exit < 0 || rank(next) > rank(loop.usual_exit)) loop.usual_exit = next;
    }
  }

  Analysis& analysis_;
  Graph& graph_;
  std::vector<Arm> arms_;
  std::vector<int> owners_;
  std::vector<int> work_ahead_;  // on the longest path to the end
  std::vector<Flow> probabilities_;
  std::vector<int> exit_counts_;
  int first_return_ = 0;
};

}  // namespace

void weigh_blocks(Analysis& analysis, const std::vector<Branch>* base) { BlockWeigher(analysis).run(base); }

}  // namespace jitgate
