// What html/benchmarks.js draws.
#include <map>

#include "engine/model/wording.h"
#include "engine/report/benchmarks.h"
#include "engine/report/escape.h"
#include "normalize/model/csharp_names.h"

namespace jitgate {
namespace {

// A name, with the anchor of its method if the page has that.
Json method_link(Text name, const std::map<std::string, std::string>& anchors, const std::string& scope) {
  const std::string text = plain_text(name);
  const auto at_level = anchors.find(text + '\n' + scope);
  const auto found = at_level == anchors.end() ? anchors.find(text) : at_level;
  return Json::array({plain_text(csharp_name(name)), found == anchors.end() ? "" : found->second});
}

// The largest first, so that the picture reads from the top.
Json parts_json(const Benchmark& benchmark, bool has_base, const std::map<std::string, std::string>& anchors) {
  constexpr size_t most_parts = 12;
  std::vector<TimeSpent> parts = benchmark.profile ? benchmark.profile->parts : std::vector<TimeSpent>();
  std::ranges::stable_sort(parts, std::greater<>(), [](const TimeSpent& part) {
    return std::max(part.nanoseconds.base, part.nanoseconds.diff);
  });
  Json json = Json::array();
  for (const TimeSpent& part : std::span(parts).first(std::min(parts.size(), most_parts))) {
    const auto [base, diff] = part.nanoseconds;
    const auto anchor = anchors.find(plain_text(part.listed_method) + '\n' + plain_text(benchmark.title()));
    json.push_back(
        {{"name", plain_text(replace_all(part.what + (part.place.empty() ? "" : ", ") + part.place, "`", ""))},
         {"anchor", anchor == anchors.end() ? "" : anchor->second},
         {"times", has_base ? Json{base, diff} : Json{nullptr, diff}},
         {"figures", has_base ? replace_all(time_change_text(base, diff), "->", "→") : time_text(diff)}});
  }
  return json;
}

}  // namespace

Json page_measurement_json(const Measurement& measurement, const Json& methods) {
  constexpr size_t most_methods_of_benchmark = 50;
  std::map<std::string, std::string> anchors;
  for (const Json& method : methods) {
    const std::string name = method[1];
    for (const std::string& key : {name, name + '\n' + method[2].get<std::string>()}) anchors.emplace(key, method[0]);
  }
  Json json = {{"table", benchmark_table(measurement, SIZE_MAX)},
               {"hasBase", measurement.has_base},
               {"untimedHeading", untimed_hot_heading}};
  for (const char* list : {"timed", "notMeasured", "untimed"}) json[list] = Json::array();
  for (const Benchmark* benchmark : timed_benchmarks(measurement)) {
    const MeasuredTime time = benchmark->time.value_or(MeasuredTime{});
    Json reaches = Json::array();
    for (const ReachedMethod& method : benchmark->reaches) {
      if (reaches.size() < most_methods_of_benchmark)
        reaches.push_back(method_link(method.name, anchors, benchmark->scope));
    }
    json["timed"].push_back({{"name", plain_text(benchmark->title())},
                             {"result", name_of(benchmark->result)},
                             {"threshold", benchmark->threshold},
                             {"interval", {time.low, time.ratio, time.high}},
                             {"launches", time.launches},
                             {"parts", parts_json(*benchmark, measurement.has_base, anchors)},
                             {"reached", benchmark->reaches.size()},
                             {"reaches", std::move(reaches)}});
  }
  for (const NotMeasured& reason : not_measured(measurement))
    json["notMeasured"].push_back(plain_text(reason.benchmarks + ": " + reason.why));
  for (const std::string& name : measurement.untimed_hot_methods)
    json["untimed"].push_back(method_link(name, anchors, ""));
  return json;
}

}  // namespace jitgate
