// The only user of nlohmann-json. docs/report.schema.json describes what is written here.
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/model/rule.h"
#include "engine/report/reports.h"
#include "normalize/isa/isa.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }
double rounded(double value) { return std::round(value * 100) / 100; }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json or_null(const std::optional<int64_t>& value) { return value ? Json(*value) : Json(); }
Json or_null(const std::optional<double>& value) { return value ? Json(rounded(*value)) : Json(); }

Json side_json(const Finding& finding, const Evidence& evidence, char other_sign) {
  Json side = Json::object();
  if (evidence.bits >= 0) side["bits"] = evidence.bits == scalable_bits ? Json("scalable") : Json(evidence.bits);
  if (evidence.bytes_per_turn >= 0) side["bytes_per_turn"] = evidence.bytes_per_turn;
  if (evidence.count >= 0) side["count"] = evidence.count;
  Json& instructions = side["instructions"] = Json::array();
  for (const ExcerptLine& line : finding.excerpt) {
    if (line.sign != other_sign && trim(line.text) != "...") instructions.push_back(trim(line.text));
  }
  return side;
}

Json estimate_json(const Estimate* estimate) {
  if (estimate == nullptr) return {};
  const auto figures = [](const Estimate::Figures& side) -> Json {
    constexpr double places = 10'000;  // a byte can take a hundredth of a cycle
    return {{"cycles", std::round(side.cycles * places) / places},
            {"cycles_per_turn", side.cycles_per_turn > 0 ? Json(rounded(side.cycles_per_turn)) : Json()},
            {"bound", side.bound}};
  };
  return {{"ratio", rounded(estimate->ratio)},
          {"method_ratio", rounded(estimate->method_ratio)},
          {"per", estimate->per},
          {"base", figures(estimate->sides.base)},
          {"diff", figures(estimate->sides.diff)},
          {"text", estimate->text}};
}

Json finding_json(const Finding& finding) {
  Json excerpt = Json::array();
  for (const ExcerptLine& line : finding.excerpt) {
    excerpt.push_back({{"sign", std::string(1, line.sign)},
                       {"samples", line.samples < 0 ? Json() : Json(rounded(line.samples))},
                       {"text", line.text}});
  }
  Json doubts = Json::array();
  for (const Doubt& doubt : finding.doubts) doubts.push_back({{"name", doubt.name}, {"text", doubt.text}});
  return {{"rule", finding.rule},
          {"direction", name_of(finding.direction)},
          {"severity", name_of(finding.severity)},
          {"method", finding.method},
          {"message", finding.message},
          {"estimate", estimate_json(finding.estimate.get())},
          {"doubts", std::move(doubts)},
          {"base", side_json(finding, finding.base, '+')},
          {"diff", side_json(finding, finding.diff, '-')},
          {"fingerprint", fmt::format("{:016x}", finding.fingerprint)},
          {"cause", fmt::format("{:016x}", finding.cause)},
          {"weight", rounded(finding.weight)},
          {"scope", or_null(finding.scope)},
          {"source", or_null(finding.source)},
          {"accepted", or_null(finding.accepted)},
          {"unstable", finding.unstable},
          {"excerpt", std::move(excerpt)}};
}

Json movers_json(const std::vector<Mover>& movers) {
  Json list = Json::array();
  for (const Mover& mover : movers)
    list.push_back({{"method", mover.method}, {"base", rounded(mover.base)}, {"diff", rounded(mover.diff)}});
  return list;
}

template <class Value>
std::optional<Value> optional_at(const Json& json, const char* key) {
  return json.contains(key) && !json[key].is_null() ? std::optional(json[key].get<Value>()) : std::nullopt;
}

template <class Enum, size_t Count>
Enum named(const Json& json, const std::array<Text, Count>& names) {
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) fail("unknown value {}", dump(json));
  return static_cast<Enum>(found - names.begin());
}

Evidence read_side(const Json& side) {
  return {side.value("bits", Json(-1)).is_string() ? scalable_bits : side.value("bits", -1),
          side.value("bytes_per_turn", -1), side.value("count", -1)};
}

Estimate read_estimate(const Json& json) {
  const auto figures = [](const Json& side) {
    return Estimate::Figures{.cycles = side.at("cycles"),
                             .cycles_per_turn = optional_at<double>(side, "cycles_per_turn").value_or(0),
                             .bound = side.at("bound")};
  };
  return {.ratio = json.at("ratio"),
          .method_ratio = json.at("method_ratio"),
          .per = json.at("per"),
          .sides = {figures(json.at("base")), figures(json.at("diff"))},
          .text = json.at("text")};
}

Finding read_finding(const Json& json) {
  const std::optional<RuleId> rule = rule_named(json.at("rule").get<std::string>());
  if (!rule) fail("unknown rule {}", dump(json["rule"]));
  const auto text = [&](const char* key) { return optional_at<std::string>(json, key).value_or(""); };
  Finding finding = {.rule = name_of(*rule),
                     .direction = named<Direction>(json.at("direction"), direction_names),
                     .severity = named<Severity>(json.at("severity"), severity_names),
                     .unstable = json.value("unstable", false),
                     .weight = json.value("weight", 0.0F),
                     .cause = parse_hex(text("cause")).value_or(0),
                     .fingerprint = parse_hex(text("fingerprint")).value_or(0),
                     .method = json.at("method"),
                     .message = json.at("message"),
                     .scope = text("scope"),
                     .source = text("source"),
                     .accepted = text("accepted"),
                     .base = read_side(json.at("base")),
                     .diff = read_side(json.at("diff"))};
  if (json.contains("estimate") && !json["estimate"].is_null())
    finding.estimate = std::make_shared<const Estimate>(read_estimate(json["estimate"]));
  for (const Json& doubt : json.value("doubts", Json::array()))
    finding.doubts.push_back({doubt.at("name"), doubt.at("text")});
  for (const Json& line : json.value("excerpt", Json::array())) {
    const std::string sign = line.at("sign");
    finding.excerpt.push_back({is_one_of(sign, {"+", "-"}) ? sign[0] : ' ',
                               optional_at<float>(line, "samples").value_or(-1), line.at("text")});
  }
  return finding;
}

constexpr std::array<Text, 4> fail_on_names = {"never", "note", "warning", "error"};

Outcome read_outcome(const Json& json) {
  if (json.at("schema").get<int>() > report_schema)
    fail("it has schema {}, newer than this jitgate reads", dump(json["schema"]));
  const Json& summary = json.at("summary");
  Outcome outcome = {json.value("base", ""), json.value("diff", ""),
                     named<bool>(json.at("verdict"), std::array<Text, 2>{"pass", "fail"}),
                     named<Severity>(json.at("fail_on"), fail_on_names)};
  outcome.summary = {summary.at("paired"),
                     summary.at("changed"),
                     summary.at("added"),
                     summary.at("removed"),
                     summary.at("skipped"),
                     summary.at("judged"),
                     optional_at<int64_t>(summary, "base_bytes"),
                     optional_at<int64_t>(summary, "diff_bytes"),
                     optional_at<double>(summary, "base_perf_score"),
                     optional_at<double>(summary, "diff_perf_score"),
                     optional_at<double>(summary, "sample_coverage")};
  outcome.notices = json.at("notices").get<std::vector<std::string>>();
  for (const Json& skipped : json.at("skipped"))
    outcome.skipped.push_back({skipped.at("method"), skipped.at("side"), skipped.at("reason")});
  for (const Json& finding : json.at("findings")) outcome.findings.push_back(read_finding(finding));
  return outcome;
}

}  // namespace

std::string json_string(Text text) { return dump(text); }

void write_json(const Outcome& outcome, const ReportStyle& style, const Sink& sink) {
  const Summary& summary = outcome.summary;
  Json skipped = Json::array();
  for (const Skipped& entry : outcome.skipped)
    skipped.push_back({{"method", entry.method}, {"side", entry.side}, {"reason", entry.reason}});
  const Json head = {{"schema", report_schema},
                     {"verdict", outcome.failed ? "fail" : "pass"},
                     {"fail_on", fail_on_names[static_cast<size_t>(outcome.fail_on)]},
                     {"base", outcome.base_label},
                     {"diff", outcome.diff_label},
                     {"summary",
                      {{"paired", summary.paired},
                       {"changed", summary.changed},
                       {"added", summary.added},
                       {"removed", summary.removed},
                       {"skipped", summary.skipped},
                       {"judged", summary.gating},
                       {"base_bytes", or_null(summary.base_bytes)},
                       {"diff_bytes", or_null(summary.diff_bytes)},
                       {"base_perf_score", or_null(summary.base_perf_score)},
                       {"diff_perf_score", or_null(summary.diff_perf_score)},
                       {"sample_coverage", or_null(summary.sample_coverage)}}},
                     {"notices", outcome.notices},
                     {"skipped", std::move(skipped)},
                     {"size_movers", movers_json(outcome.size_movers)},
                     {"perf_score_movers", movers_json(outcome.score_movers)}};
  sink("{\n");
  for (const auto& item : head.items()) sink(fmt::format("  \"{}\": {},\n", item.key(), dump(item.value())));
  sink("  \"findings\": [");
  constexpr size_t batch = 1024;
  for (size_t first = 0; first < outcome.findings.size(); first += batch) {
    std::vector<std::string> texts(std::min(batch, outcome.findings.size() - first));
    style.parallel.parallel_for(texts.size(), [&](size_t i, size_t /*worker*/) {
      texts[i] = (first + i == 0 ? "\n    " : ",\n    ") + dump(finding_json(outcome.findings[first + i]));
    });
    for (const std::string& text : texts) sink(text);
  }
  sink("\n  ]\n}\n");
}

Outcome read_json(Text text, const std::string& path) {
  try {
    return read_outcome(Json::parse(text));
  } catch (const std::exception& error) {
    fail("{}: not a report that this jitgate wrote with --json: {}", path, error.what());
  }
}

}  // namespace jitgate
