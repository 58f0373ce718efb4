// Reads a JSON report back, of this release or an earlier one.
#include "engine/model/rule.h"
#include "engine/report/benchmarks.h"
#include "engine/report/earlier_reports.h"
#include "engine/report/reports.h"
#include "normalize/isa/isa.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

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
          .low = optional_at<double>(json, "low").value_or(0),
          .high = optional_at<double>(json, "high").value_or(0),
          .per = json.at("per"),
          .sides = {figures(json.at("base")), figures(json.at("diff"))},
          .text = json.at("text")};
}

Finding read_finding(const Json& json) {
  const std::optional<RuleId> rule = rule_named(json.at("rule").get<std::string>());
  if (!rule) fail("unknown rule {}", json_text(json["rule"]));
  const auto text = [&](const char* key) { return optional_at<std::string>(json, key).value_or(""); };
  Finding finding = {.rule = name_of(*rule),
                     .direction = named<Direction>(json.at("direction"), direction_names),
                     .severity = named<Severity>(json.at("severity"), severity_names),
                     .unstable = json.value("unstable", false),
                     .names_culprit = json.value("names_culprit", false),
                     .explains_benchmark = json.value("explains_benchmark", false),
                     .weight = json.value("weight", 0.0F),
                     .cause = parse_hex(text("cause")).value_or(0),
                     .fingerprint = parse_hex(text("fingerprint")).value_or(0),
                     .method = json.at("method"),
                     .message = json.at("message"),
                     .scope = text("scope"),
                     .source = text("source"),
                     .statement = text("statement"),
                     .reason = text("reason"),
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

std::vector<Skipped> read_skipped(const Json& list) {
  std::vector<Skipped> entries;
  for (const Json& entry : list) entries.push_back({entry.at("method"), entry.at("side"), entry.at("reason")});
  return entries;
}

std::vector<Mover> read_movers(const Json& list) {
  std::vector<Mover> movers;
  for (const Json& entry : list) movers.push_back({entry.at("method"), entry.at("base"), entry.at("diff")});
  return movers;
}

int64_t legs_of(const Json& json) {
  return json.contains("legs") ? optional_at<int64_t>(json, "legs").value_or(0) : legs_of_earlier_report(json);
}

Outcome read_outcome(const Json& json) {
  if (json.at("schema").get<int>() > report_schema)
    fail("it has schema {}, newer than this jitgate reads", json_text(json["schema"]));
  const Json& summary = json.at("summary");
  Outcome outcome = {.base_label = json.value("base", ""),
                     .diff_label = json.value("diff", ""),
                     .legs = legs_of(json),
                     .failed = named<bool>(json.at("verdict"), std::array<Text, 2>{"pass", "fail"}),
                     .fail_on = named<Severity>(json.at("fail_on"), fail_on_names)};
  outcome.summary = {summary.at("paired"),
                     summary.at("changed"),
                     summary.at("added"),
                     summary.at("removed"),
                     summary.at("skipped"),
                     summary.at("judged"),
                     optional_at<int64_t>(summary, "unselected").value_or(0),
                     optional_at<int64_t>(summary, "base_bytes"),
                     optional_at<int64_t>(summary, "diff_bytes"),
                     optional_at<double>(summary, "base_perf_score"),
                     optional_at<double>(summary, "diff_perf_score"),
                     optional_at<double>(summary, "sample_coverage")};
  outcome.has_unseen_change = optional_at<bool>(json, "has_unseen_change").value_or(false);
  outcome.under_base_policy = optional_at<std::string>(json, "under_base_policy").value_or("");
  outcome.notices = json.at("notices").get<std::vector<std::string>>();
  outcome.skipped = read_skipped(json.at("skipped"));
  outcome.unaccounted = read_skipped(json.value("unaccounted", Json::array()));
  for (const Json& row : json.value("overview", Json::object()).value("namespaces", Json::array()))
    outcome.namespaces.push_back(
        {row.at("name"), row.at("methods"), row.at("changed"), {row.at("base_bytes"), row.at("diff_bytes")}});
  outcome.changed_methods = json.value("changed_methods", std::vector<std::string>());
  outcome.size_movers = read_movers(json.value("size_movers", Json::array()));
  outcome.score_movers = read_movers(json.value("perf_score_movers", Json::array()));
  outcome.measured = read_measurement(json);
  for (const Json& finding : json.at("findings")) outcome.findings.push_back(read_finding(finding));
  return outcome;
}

}  // namespace

Outcome read_json(Text text, const std::string& path) {
  const auto refuse = [&](const std::exception& error) {
    return Error(fmt::format("{}: not a report that this jitgate wrote with --json: {}", path, error.what()));
  };
  try {
    return read_outcome(Json::parse(text));
  } catch (const Json::exception& error) {
    throw refuse(error);
  } catch (const Error& error) {
    throw refuse(error);
  }
}

std::optional<ReportHead> read_json_head(Text start) {
  Json head = Json::object();
  std::string key;
  const auto keep_plain_members = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth == 1 && event == Json::parse_event_t::key) key = parsed.get<std::string>();
    if (depth == 1 && event == Json::parse_event_t::value) head[key] = parsed;
    return true;
  };
  // The text may stop anywhere, so only what the callback saw counts.
  [[maybe_unused]] const Json whole = Json::parse(start, keep_plain_members, false);
  try {
    if (!head.at("schema").is_number() || !head.contains("verdict") || !head.contains("fail_on")) return std::nullopt;
    return ReportHead{legs_of(head) > 0, optional_at<std::string>(head, "artifact_id").value_or("")};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace jitgate
