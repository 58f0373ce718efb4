// One side's samples in the file format of speedscope, with a profile for each benchmark.
#include <map>

#include "engine/report/json_stream.h"
#include "engine/report/reports.h"
#include "normalize/model/statements.h"

namespace jitgate {

bool has_stacks(const Outcome& outcome) {
  return outcome.measured && std::ranges::any_of(outcome.measured->benchmarks, [](const Benchmark& benchmark) {
           return benchmark.profile && benchmark.profile->stacks;
         });
}

void write_speedscope(const Outcome& outcome, Side side, const Sink& sink) {
  Json frames = Json::array();
  std::map<Text, size_t> numbers;
  const auto number_of = [&](const StackFrame& frame) {
    const auto [number, is_new] = numbers.try_emplace(frame.method, frames.size());
    if (is_new) frames.push_back({{"name", frame.method}});
    if (Json& known = frames[number->second]; !frame.source.empty() && !known.contains("file"))
      known["file"] = file_in(frame.source);
    return number->second;
  };
  Json profiles = Json::array();
  for (const Benchmark& benchmark : outcome.measured.value().benchmarks) {
    if (!benchmark.profile || !benchmark.profile->stacks || !benchmark.time) continue;
    const SampledStacks& profile = (*benchmark.profile->stacks)[side];
    std::map<std::vector<size_t>, int64_t> by_methods;
    for (const SampledStack& stack : profile.stacks) {
      std::vector<size_t> methods;
      for (const uint32_t frame : stack.frames) {
        if (profile.frames[frame].owner != CodeOwner::harness || frame == stack.frames.back())
          methods.push_back(number_of(profile.frames[frame]));
      }
      by_methods[methods] += stack.samples;
    }
    // The whole width is one operation.
    const double nanoseconds = benchmark.time->nanoseconds[side];
    Json& json = profiles.emplace_back(Json{{"type", "sampled"},
                                            {"name", benchmark.title()},
                                            {"unit", "nanoseconds"},
                                            {"startValue", 0},
                                            {"endValue", nanoseconds}});
    for (const auto& [methods, samples] : by_methods) {
      json["samples"].push_back(methods);
      json["weights"].push_back(nanoseconds * static_cast<double>(samples) / static_cast<double>(profile.samples));
    }
  }
  sink(json_text({{"exporter", "jitgate"},
                  {"$schema", "https://www.speedscope.app/file-format-schema.json"},
                  {"name", side == Side::base ? outcome.base_label : outcome.diff_label},
                  {"shared", {{"frames", std::move(frames)}}},
                  {"profiles", std::move(profiles)}}) +
       "\n");
}

}  // namespace jitgate
