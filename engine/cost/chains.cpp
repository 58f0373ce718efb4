// With units to spare, an instruction ends as soon as its inputs allow. Over a few iterations of that, the instructions
// on a carried chain end later and later, and the growth of the worst is the chain's length.
#include "engine/cost/chains.h"

#include <algorithm>

namespace jitgate {
namespace {

// The first iterations are spent on filling the pipeline. The last two are measured, so that two registers that swap
// their values in each iteration count too.
constexpr int simulated_turns = 6;
constexpr int measured_turns = 2;

struct Finish {
  float time = 0;
  int waited_for = -1;  // which of the step's dependencies was last
};

}  // namespace

Chain carried_chain(const Turn& turn, const StepLatency& latency) {
  const int steps = static_cast<int>(turn.steps.size());
  std::vector<std::array<std::optional<float>, std::tuple_size_v<decltype(Step::dependencies)>>> delays(
      turn.steps.size());
  for (int at = 0; at < steps; ++at) {
    const Step& step = turn.steps[at];
    for (size_t i = 0; i < step.dependency_count; ++i) delays[at][i] = latency(step, step.dependencies[i].slot);
  }
  std::vector<Finish> finishes(turn.steps.size() * simulated_turns);
  const auto producer = [&](int position, int dependency) {
    const Dependency& input = turn.steps[position % steps].dependencies[dependency];
    return (position / steps - input.turns_back) * steps + input.step;
  };
  for (int position = 0; position < std::ssize(finishes); ++position) {
    for (int i = 0; i < turn.steps[position % steps].dependency_count; ++i) {
      const std::optional<float> delay = delays[position % steps][i];
      if (!delay || producer(position, i) < 0) continue;
      const float time = finishes[producer(position, i)].time + *delay;
      if (time > finishes[position].time || finishes[position].waited_for < 0) finishes[position] = {time, i};
    }
  }

  Chain chain;
  int end = -1;
  for (int position = (simulated_turns - 1) * steps; position < std::ssize(finishes); ++position) {
    const float growth = (finishes[position].time - finishes[position - measured_turns * steps].time) / measured_turns;
    if (growth > chain.cycles) std::tie(chain.cycles, end) = std::pair(growth, position);
  }
  // Followed backwards, the waits lead onto the cycle. The links from a step to its next occurrence are the chain.
  std::vector<int> link_of(turn.steps.size(), -1);
  for (int position = end; position >= 0 && finishes[position].waited_for >= 0;) {
    const int at = position % steps;
    if (link_of[at] >= 0) {
      chain.links.erase(chain.links.begin(), chain.links.begin() + link_of[at]);
      break;
    }
    link_of[at] = static_cast<int>(chain.links.size());
    const int input = finishes[position].waited_for;
    chain.links.push_back(
        {turn.steps[at].instruction, *delays[at][input], turn.steps[at].dependencies[input].slot == memory_slot});
    position = producer(position, input);
  }
  // The links can span more than one iteration.
  float length = 0;
  for (const Chain::Link& link : chain.links) length += link.cycles;
  if (length <= 0) chain.links.clear();
  for (Chain::Link& link : chain.links) link.cycles *= chain.cycles / length;
  return chain;
}

std::vector<Latency> argument_latencies(const Analysis& analysis, const Turn& path, const StepLatency& latency) {
  const Slots results = isa_for(analysis.code.arch).call_results;
  Slots arguments;
  for (const Step& step : path.steps) arguments |= step.reads_from_entry & analysis.convention->argument_slots;
  std::vector<Latency> latencies;
  std::vector<std::optional<float>> ready(path.steps.size());
  arguments.for_each([&](int argument) {
    std::optional<float> general_result;
    std::optional<float> vector_result;
    for (size_t at = 0; at < path.steps.size(); ++at) {
      const Step& step = path.steps[at];
      ready[at] = step.reads_from_entry.has(argument) ? latency(step, argument) : std::nullopt;
      for (const Dependency& input : step.waits_for()) {
        const std::optional<float> delay = ready[input.step] ? latency(step, input.slot) : std::nullopt;
        if (delay) ready[at] = std::max(ready[at].value_or(0), *ready[input.step] + *delay);
      }
      const Slots written =
          analysis.is_call(step.instruction) ? results : analysis.effects[step.instruction].writes & results;
      if (written.meets(general_registers)) general_result = ready[at];
      if (written.meets(vector_registers)) vector_result = ready[at];
    }
    if (const auto longest = std::max(general_result, vector_result)) latencies.push_back({argument, *longest});
  });
  return latencies;
}

}  // namespace jitgate
