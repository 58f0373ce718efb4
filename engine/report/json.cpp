// docs/report.schema.json describes what is written here.
#include <cmath>

#include "engine/model/rule.h"
#include "engine/report/benchmarks.h"
#include "engine/report/overview.h"
#include "engine/report/reports.h"
#include "normalize/isa/isa.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

Json number_or_null(const std::optional<int64_t>& value) { return value ? Json(*value) : Json(); }
Json number_or_null(const std::optional<double>& value) { return value ? Json(rounded(*value)) : Json(); }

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
          {"low", estimate->high > 0 ? Json(rounded(estimate->low)) : Json()},
          {"high", estimate->high > 0 ? Json(rounded(estimate->high)) : Json()},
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
  Json scopes = Json::array();
  for (const Occurrence& occurrence : occurrences_of(finding)) {
    if (!occurrence.scope.empty()) scopes.push_back(occurrence.scope);
  }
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
          {"names_culprit", finding.names_culprit},
          {"explains_benchmark", finding.explains_benchmark},
          {"weight", rounded(finding.weight)},
          {"scope", or_null(finding.scope)},
          {"scopes", std::move(scopes)},
          {"source", or_null(finding.source)},
          {"statement", or_null(finding.statement)},
          {"reason", or_null(finding.reason)},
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

Json overview_json(const Overview& overview) {
  const auto with_counts = [](Json row, const Counts& counts) {
    row.update({{"errors", counts.errors},
                {"warnings", counts.warnings},
                {"worse", counts.worse},
                {"better", counts.better},
                {"neither", counts.other}});
    return row;
  };
  Json json = {{"rules", Json::array()}, {"namespaces", Json::array()}};
  for (const auto& [rule, counts] : overview.rules) json["rules"].push_back(with_counts({{"rule", rule}}, counts));
  for (const auto& [total, counts] : overview.namespaces) {
    json["namespaces"].push_back(with_counts({{"name", total.name},
                                              {"methods", total.methods},
                                              {"changed", total.changed},
                                              {"base_bytes", total.bytes.base},
                                              {"diff_bytes", total.bytes.diff}},
                                             counts));
  }
  return json;
}

Json skipped_json(const std::vector<Skipped>& entries) {
  Json list = Json::array();
  for (const Skipped& entry : entries)
    list.push_back({{"method", entry.method}, {"side", entry.side}, {"reason", entry.reason}});
  return list;
}

}  // namespace

void write_json(const Outcome& outcome, const ReportStyle& style, const Sink& sink) {
  const Summary& summary = outcome.summary;
  Json head = {{"schema", report_schema},
               {"verdict", outcome.failed ? "fail" : "pass"},
               {"fail_on", fail_on_names[static_cast<size_t>(outcome.fail_on)]},
               {"legs", outcome.legs > 0 ? Json(outcome.legs) : Json()},
               {"artifact_id", or_null(outcome.artifact_id)},
               {"base", outcome.base_label},
               {"diff", outcome.diff_label},
               {"summary",
                {{"paired", summary.paired},
                 {"changed", summary.changed},
                 {"added", summary.added},
                 {"removed", summary.removed},
                 {"skipped", summary.skipped},
                 {"judged", summary.gating},
                 {"unselected", summary.unselected},
                 {"base_bytes", number_or_null(summary.base_bytes)},
                 {"diff_bytes", number_or_null(summary.diff_bytes)},
                 {"base_perf_score", number_or_null(summary.base_perf_score)},
                 {"diff_perf_score", number_or_null(summary.diff_perf_score)},
                 {"sample_coverage", number_or_null(summary.sample_coverage)}}},
               {"overview", overview_json(overview_of_methods(outcome))},
               {"has_unseen_change", outcome.has_unseen_change},
               {"under_base_policy", or_null(outcome.under_base_policy)},
               {"notices", outcome.notices},
               {"skipped", skipped_json(outcome.skipped)},
               {"unaccounted", skipped_json(outcome.unaccounted)},
               {"changed_methods", outcome.changed_methods},
               {"size_movers", movers_json(outcome.size_movers)},
               {"perf_score_movers", movers_json(outcome.score_movers)}};
  add_measurement_json(outcome.measured, head);
  const auto add_findings = [&](const AddItem& add) {
    constexpr size_t batch = 1024;
    for (size_t first = 0; first < outcome.findings.size(); first += batch) {
      std::vector<std::string> texts(std::min(batch, outcome.findings.size() - first));
      style.parallel.parallel_for(texts.size(), [&](size_t i, size_t /*worker*/) {
        texts[i] = json_text(finding_json(outcome.findings[first + i]));
      });
      for (const std::string& text : texts) add(text);
    }
  };
  write_with_list(std::move(head), "findings", 2, add_findings, sink);
  sink("\n");
}

}  // namespace jitgate
