// docs/report.schema.json describes what is written and read here.
#include "engine/report/benchmarks.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

constexpr std::array<Text, 4> allocation_change_names = {"none", "first", "grew", "shrank"};

// A fraction of a nanosecond, or of a byte, still needs its digits.
double with_five_digits(double value) {
  const double scale = std::pow(10, std::max(0.0, 4 - std::floor(std::log10(value))));
  return value > 0 ? std::round(value * scale) / scale : 0;
}

Json bytes_json(double bytes) {
  return bytes == std::floor(bytes) ? Json(static_cast<int64_t>(bytes)) : Json(with_five_digits(bytes));
}

Json time_json(const MeasuredTime& time) {
  Json launches = Json::array();
  for (const double ratio : time.launches) launches.push_back(with_five_digits(ratio));
  return {{"ratio", with_five_digits(time.ratio)},
          {"low", with_five_digits(time.low)},
          {"high", with_five_digits(time.high)},
          {"base_ns", with_five_digits(time.nanoseconds.base)},
          {"diff_ns", with_five_digits(time.nanoseconds.diff)},
          {"clock", time.is_wall_time ? "wall" : "cpu"},
          {"launches", std::move(launches)}};
}

Json allocation_json(const MeasuredAllocation& allocated) {
  return {{"base", bytes_json(allocated.bytes.base)},
          {"diff", bytes_json(allocated.bytes.diff)},
          {"change", allocation_change_names[static_cast<size_t>(allocated.change)]}};
}

Json profile_json(const BenchmarkProfile& profile) {
  Json parts = Json::array();
  for (const TimeSpent& part : profile.parts) {
    parts.push_back({{"what", part.what},
                     {"place", or_null(part.place)},
                     {"method", or_null(part.method)},
                     {"source", or_null(part.source)},
                     {"listed_method", or_null(part.listed_method)},
                     {"base_ns", with_five_digits(part.nanoseconds.base)},
                     {"diff_ns", with_five_digits(part.nanoseconds.diff)},
                     {"beyond_noise", part.is_beyond_noise}});
  }
  return {{"base_samples", profile.samples.base},
          {"diff_samples", profile.samples.diff},
          {"on_instructions", rounded(profile.on_instructions)},
          {"parts", std::move(parts)}};
}

BenchmarkProfile read_profile(const Json& json) {
  BenchmarkProfile profile = {.samples = {json.at("base_samples"), json.at("diff_samples")},
                              .on_instructions = json.at("on_instructions")};
  for (const Json& part : json.at("parts")) {
    const auto text = [&](const char* key) { return optional_at<std::string>(part, key).value_or(""); };
    profile.parts.push_back({.what = text("what"),
                             .place = text("place"),
                             .method = text("method"),
                             .source = text("source"),
                             .listed_method = text("listed_method"),
                             .nanoseconds = {part.at("base_ns"), part.at("diff_ns")},
                             .is_beyond_noise = part.at("beyond_noise")});
  }
  return profile;
}

Json benchmark_json(const Benchmark& benchmark) {
  Json reaches = Json::array();
  for (const ReachedMethod& method : benchmark.reaches) reaches.push_back(method.name);
  return {{"name", benchmark.name},
          {"scope", or_null(benchmark.scope)},
          {"result", name_of(benchmark.result)},
          {"why", or_null(benchmark.why)},
          {"breaks", benchmark.breaks_with_change},
          {"threshold", benchmark.threshold},
          {"time", benchmark.time ? time_json(*benchmark.time) : Json()},
          {"allocated", benchmark.allocated ? allocation_json(*benchmark.allocated) : Json()},
          {"reaches", std::move(reaches)},
          {"profile", benchmark.profile ? profile_json(*benchmark.profile) : Json()},
          {"why_no_profile", or_null(benchmark.why_no_profile)}};
}

Benchmark read_benchmark(const Json& json) {
  Benchmark benchmark = {.name = json.at("name"),
                         .scope = optional_at<std::string>(json, "scope").value_or(""),
                         .result = named<BenchmarkResult>(json.at("result"), benchmark_result_names),
                         .why = optional_at<std::string>(json, "why").value_or(""),
                         .breaks_with_change = json.at("breaks"),
                         .threshold = json.at("threshold")};
  if (const Json& time = json.at("time"); !time.is_null()) {
    benchmark.time = {.ratio = time.at("ratio"),
                      .low = time.at("low"),
                      .high = time.at("high"),
                      .nanoseconds = {time.at("base_ns"), time.at("diff_ns")},
                      .is_wall_time = time.at("clock") == "wall",
                      .launches = time.at("launches").get<std::vector<double>>()};
  }
  if (const Json& allocated = json.at("allocated"); !allocated.is_null()) {
    benchmark.allocated = {{allocated.at("base"), allocated.at("diff")},
                           named<AllocationChange>(allocated.at("change"), allocation_change_names)};
  }
  for (const Json& name : json.at("reaches")) benchmark.reaches.push_back({name});
  if (const Json profile = json.value("profile", Json()); !profile.is_null()) benchmark.profile = read_profile(profile);
  benchmark.why_no_profile = optional_at<std::string>(json, "why_no_profile").value_or("");
  return benchmark;
}

}  // namespace

void add_measurement_json(const std::optional<Measurement>& measured, Json& report) {
  report["measurement"] = nullptr;
  report["benchmarks"] = Json::array();
  if (!measured) return;
  const Shard& shard = measured->shard;
  report["measurement"] = {
      {"shard", shard.count > 1 ? Json{{"index", shard.index}, {"count", shard.count}, {"of", shard.whole}} : Json()},
      {"has_base", measured->has_base},
      {"untimed_hot_methods", measured->untimed_hot_methods}};
  for (const Benchmark& benchmark : measured->benchmarks) report["benchmarks"].push_back(benchmark_json(benchmark));
}

std::optional<Measurement> read_measurement(const Json& report) {
  const Json json = report.value("measurement", Json());
  if (json.is_null()) return std::nullopt;
  Measurement measurement = {.untimed_hot_methods = json.at("untimed_hot_methods").get<std::vector<std::string>>()};
  measurement.has_base = json.value("has_base", true);
  if (const Json& shard = json.at("shard"); !shard.is_null())
    measurement.shard = {shard.at("index"), shard.at("count"), shard.at("of")};
  for (const Json& benchmark : report.at("benchmarks")) measurement.benchmarks.push_back(read_benchmark(benchmark));
  return measurement;
}

}  // namespace jitgate
