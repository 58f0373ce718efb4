// The rules. To add one, write a file with a function of the Context, and list it in rules.cpp and docs/rules.md.
#pragma once

#include <functional>

#include "engine/align/pairing.h"
#include "engine/gate/policy.h"

namespace jitgate {

struct Body {
  const Method& method;
  const Origin& origin;
  const Analysis& analysis;
  // Whether a loop like this one is in a method that this body calls, as far as the run shows.
  std::function<bool(const LoopFacts&)> callee_has_loop;

  const Code& code() const { return analysis.code; }
  const LoopFacts& loop(int index) const { return analysis.loops[index]; }
};

enum class Heat : uint8_t { cold, runs, hot };

// Two loops that do the same job; -1 for a loop that only one side has.
struct LoopPair {
  int base = -1;
  int diff = -1;
  Heat heat = Heat::cold;
  bool moved = false;  // it is unpaired because it moved to or from a callee

  bool is_paired() const { return base >= 0 && diff >= 0; }
};

struct Context {
  Body base;
  Body diff;
  const Thresholds& thresholds;
  bool changed = false;
  bool named_hot = false;
  // Whether dynamic PGO would probably inline the callee of this name on the diff side.
  std::function<bool(Text callee)> may_inline;
  std::vector<LoopPair> loops;
  bool coarse = false;

  bool sampled() const { return base.code().sampled || diff.code().sampled; }
};

// A finding and the loop that it is about, so that one cause can be told from its consequences.
struct Draft : Finding {
  int loop = -1;  // in Context::loops
};
using Drafts = std::vector<Draft>;

struct Rule {
  Text name;
  void (*check)(const Context&, Drafts&);  // null for a rule of the whole run
  bool only_notes = false;
};

std::span<const Rule> all_rules();
const std::vector<Text>& rule_names();
const Rule* rule_named(Text name);

// Pairs the loops, runs every rule, and leaves one finding for each cause.
Drafts check_rules(Context& context);

// heat.cpp
void match_loops(Context& context);
bool is_hot(const Body& body, double share_of_method, const Thresholds& thresholds);
bool is_tight(const Analysis& analysis, int loop);
Heat heat_outside_loops(const Context& context);

// causes.cpp
void reduce_to_causes(Drafts& drafts);

void check_tier(const Context& context, Drafts& drafts);
void check_vector_width(const Context& context, Drafts& drafts);
void check_loop_shape(const Context& context, Drafts& drafts);
void check_hot_spot_shift(const Context& context, Drafts& drafts);
void check_bounds_checks(const Context& context, Drafts& drafts);
void check_calls(const Context& context, Drafts& drafts);
void check_allocations(const Context& context, Drafts& drafts);
void check_stack_traffic(const Context& context, Drafts& drafts);
void check_divisions(const Context& context, Drafts& drafts);
void check_runtime_helpers(const Context& context, Drafts& drafts);
void check_conditional_moves(const Context& context, Drafts& drafts);
void check_upper_state(const Context& context, Drafts& drafts);
void check_loop_alignment(const Context& context, Drafts& drafts);
void check_frame_size(const Context& context, Drafts& drafts);
void check_code_size(const Context& context, Drafts& drafts);
void check_perf_score(const Context& context, Drafts& drafts);

// Whether two shares differ by more than the floor and three standard errors.
bool is_significant_shift(double base_share, double base_count, double diff_share, double diff_count, double floor);

}  // namespace jitgate
