// What html/benchmarks.js draws.
#include <map>

#include "engine/model/wording.h"
#include "engine/report/benchmarks.h"
#include "engine/report/escape.h"

namespace jitgate {
namespace {

// A name, with the anchor of its method if the page has that.
Json method_link(Text name, const std::map<std::string, std::string>& anchors, const std::string& scope) {
  const std::string text = plain_text(name);
  const auto at_level = anchors.find(text + '\n' + scope);
  const auto found = at_level == anchors.end() ? anchors.find(text) : at_level;
  return Json::array({text, found == anchors.end() ? "" : found->second});
}

}  // namespace

Json page_measurement_json(const Measurement& measurement, const Json& methods) {
  constexpr size_t most_methods_of_benchmark = 50;
  std::map<std::string, std::string> anchors;
  for (const Json& method : methods) {
    const std::string name = method[1];
    for (const std::string& key : {name, name + '\n' + method[2].get<std::string>()}) anchors.emplace(key, method[0]);
  }
  Json json = {{"table", benchmark_table(measurement, SIZE_MAX)}, {"untimedHeading", untimed_hot_heading}};
  for (const char* list : {"timed", "notMeasured", "untimed"}) json[list] = Json::array();
  for (const Benchmark* benchmark : timed_benchmarks(measurement)) {
    const MeasuredTime time = benchmark->time.value_or(MeasuredTime{});
    Json reaches = Json::array();
    for (const ReachedMethod& method : benchmark->reaches) {
      if (reaches.size() < most_methods_of_benchmark)
        reaches.push_back(method_link(method.name, anchors, benchmark->scope));
    }
    json["timed"].push_back({{"name", plain_text(benchmark_title(*benchmark))},
                             {"result", name_of(benchmark->result)},
                             {"threshold", benchmark->threshold},
                             {"interval", {time.low, time.ratio, time.high}},
                             {"launches", time.launches},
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
