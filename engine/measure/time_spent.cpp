// A sample counts for the innermost frame of the user's own code, which is where a line can be changed: for the callee
// that the frame is waiting for, or else for the loop that it is in, or else for its method.
//
//     Bench.Run > Graph.Visit > List.Contains > SpanHelpers.IndexOf      `List.Contains`, called in Graph.Visit
//     Bench.Run > Graph.Visit > Span.get_Item (inlined)                  the loop in Graph.Visit
//
// Lines move with an edit, so a loop is the same on both sides if its head has the same text.
#include "engine/measure/time_spent.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "engine/model/wording.h"

namespace jitgate {
namespace {

constexpr double least_shown_share = 0.01;

struct Attribution {
  const StackFrame* own = nullptr;     // null in a thread of the runtime's, and in the harness
  const StackFrame* callee = nullptr;  // null in the user's own code
  const StackFrame* innermost = nullptr;
};

Attribution attribute(const SampledStacks& profile, const SampledStack& stack) {
  std::vector<const StackFrame*> frames;
  frames.reserve(stack.frames.size());
  for (const uint32_t frame : stack.frames) frames.push_back(&profile.frames[frame]);
  // A package without source is a callee like the class library, unless there is nothing else.
  auto own = std::ranges::find_if(frames.rbegin(), frames.rend(), [](const StackFrame* frame) {
    return frame->owner == CodeOwner::user && !frame->source.empty();
  });
  const auto innermost_of_user = std::ranges::find(frames.rbegin(), frames.rend(), CodeOwner::user, &StackFrame::owner);
  const auto has_lines = [&](const StackFrame& other) {
    return other.method == (*innermost_of_user)->method && !other.source.empty();
  };
  // A prolog has no line either, and nor has a method that is only known from the call to it.
  if (own == frames.rend() || (own != innermost_of_user && std::ranges::any_of(profile.frames, has_lines)))
    own = innermost_of_user;
  if (own == frames.rend()) {
    const auto past_harness =
        std::ranges::find_if(frames, [](const StackFrame* frame) { return frame->owner != CodeOwner::harness; });
    return {nullptr, past_harness == frames.end() ? frames.back() : *past_harness, frames.back()};
  }
  // An accessor or an intrinsic that was inlined is part of the statement that uses it.
  const bool is_in_callee = std::any_of(
      own.base(), frames.end(), [](const StackFrame* frame) { return !frame->is_inlined || frame->is_in_own_loop; });
  return {*own, is_in_callee ? *own.base() : nullptr, frames.back()};
}

// A frame is a method, a native library, or words such as "throwing exceptions".
std::string quoted_name(Text dotted) {
  const bool is_file = contains(dotted, ".so.") || dotted.ends_with(".so") || dotted.ends_with(".dll");
  if (is_file || contains(dotted, ' ')) return std::string(dotted);
  return callee_text(dotted);
}

struct PartKey {
  Text method;
  Text callee;
  Text loop;  // the text of its head, if both sides have it

  auto operator<=>(const PartKey&) const = default;
};

// What one side's samples say of a part.
struct Tally {
  int64_t samples = 0;
  std::map<std::pair<Text, Text>, int64_t> by_statement;
  std::map<std::pair<Text, Text>, int64_t> by_loop;
  std::map<Text, int64_t> by_listed_method;

  void add(const Attribution& where, int64_t count) {
    samples += count;
    by_listed_method[where.innermost->listed_method.empty() && where.own != nullptr ? where.own->listed_method
                                                                                    : where.innermost->listed_method] +=
        count;
    if (where.own == nullptr) return;
    if (!where.own->source.empty()) by_statement[{where.own->source, where.own->statement}] += count;
    if (where.own->is_in_own_loop) by_loop[{where.own->loop_source, where.own->loop_statement}] += count;
  }
};

template <class Key>
std::pair<Key, int64_t> most_sampled(const std::map<Key, int64_t>& counts) {
  if (counts.empty()) return {};
  return *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
}

std::set<std::pair<Text, Text>> loops_in(const SampledStacks& profile) {
  std::set<std::pair<Text, Text>> loops;
  for (const StackFrame& frame : profile.frames) {
    if (!frame.loop_statement.empty()) loops.emplace(frame.method, frame.loop_statement);
  }
  return loops;
}

std::map<PartKey, Both<Tally>> tally_parts(const Both<SampledStacks>& profiles) {
  const Both<std::set<std::pair<Text, Text>>> loops = {loops_in(profiles.base), loops_in(profiles.diff)};
  std::map<PartKey, Both<Tally>> parts;
  for (const Side side : both_sides) {
    for (const SampledStack& stack : profiles[side].stacks) {
      const Attribution where = attribute(profiles[side], stack);
      PartKey key;
      if (where.own != nullptr) key.method = where.own->method;
      if (where.callee != nullptr) {
        key.callee = where.callee->owner == CodeOwner::harness ? Text("calling the benchmark") : where.callee->method;
      } else if (where.own != nullptr && loops[other(side)].contains({key.method, where.own->loop_statement})) {
        key.loop = where.own->loop_statement;
      }
      parts[key][side].add(where, stack.samples);
    }
  }
  return parts;
}

TimeSpent describe_part(const PartKey& key, const Tally& tally, bool method_has_other_loops) {
  constexpr double nearly_all = 0.8;
  const auto [loop, in_loop] = most_sampled(tally.by_loop);
  const bool is_loop =
      key.callee.empty() && static_cast<double>(in_loop) >= nearly_all * static_cast<double>(tally.samples);
  const auto [source, statement] = is_loop && !loop.first.empty() ? loop : most_sampled(tally.by_statement).first;
  TimeSpent part = {.what = quoted_name(key.callee.empty() ? key.method : key.callee),
                    .method = std::string(key.method),
                    .source = std::string(source),
                    .statement = std::string(statement),
                    .listed_method = std::string(most_sampled(tally.by_listed_method).first)};
  part.is_call = !key.callee.empty();
  if (part.is_call) {
    if (!key.method.empty())
      part.place = source.empty() ? "called in " + quoted_name(key.method) : fmt::format("called at {}", source);
    return part;
  }
  if (is_loop) part.what = "the loop in " + part.what;
  if (!is_loop) part.what = method_has_other_loops ? "the rest of " + part.what : part.what + " itself";
  if (!source.empty()) part.place = fmt::format("{} {}", is_loop ? "at" : "most of all at", source);
  return part;
}

}  // namespace

std::vector<TimeSpent> divide_time(const Both<SampledStacks>& profiles, Both<double> nanoseconds) {
  constexpr double deviations_of_noise = 3;
  const std::map<PartKey, Both<Tally>> tallies = tally_parts(profiles);
  std::set<Text> methods_with_loops;
  for (const auto& [key, tally] : tallies) {
    if (!key.loop.empty()) methods_with_loops.insert(key.method);
  }
  std::vector<TimeSpent> parts;
  for (const auto& [key, tally] : tallies) {
    Both<double> shares = {};
    double variance = 0;
    for (const Side side : both_sides) {
      const auto all = static_cast<double>(std::max<int64_t>(1, profiles[side].samples));
      shares[side] = static_cast<double>(tally[side].samples) / all;
      variance += nanoseconds[side] * nanoseconds[side] * shares[side] * (1 - shares[side]) / all;
    }
    if (std::max(shares.base, shares.diff) < least_shown_share) continue;
    TimeSpent& part = parts.emplace_back(
        describe_part(key, tally.diff.samples > 0 ? tally.diff : tally.base, methods_with_loops.contains(key.method)));
    part.nanoseconds = {shares.base * nanoseconds.base, shares.diff * nanoseconds.diff};
    part.is_beyond_noise = std::abs(part.gain()) > deviations_of_noise * std::sqrt(variance);
  }
  std::ranges::stable_sort(parts, std::greater<>(), &TimeSpent::gain);
  return parts;
}

}  // namespace jitgate
