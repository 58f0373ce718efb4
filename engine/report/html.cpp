// One page that works offline. It has every finding and the name of every changed method, as JSON, and the code of
// those that matter most. html/ reads and draws one method at a time, so the page opens at once however large it is.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/gate/fingerprints.h"
#include "engine/model/rule.h"
#include "engine/model/wording.h"
#include "engine/report/benchmarks.h"
#include "engine/report/escape.h"
#include "engine/report/excerpts.h"
#include "engine/report/html_code.h"
#include "engine/report/overview.h"
#include "engine/report/reports.h"
#include "normalize/model/csharp_names.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

constexpr Text page =
#include "page.html.inc"
    ;
constexpr Text styles =
#include "page.css.inc"
    ;
constexpr auto scripts = std::to_array<Text>({
#include "page_scripts.inc"
});

constexpr size_t most_methods_with_code = 800;
constexpr size_t most_code_bytes = size_t{8} << 20;
constexpr size_t most_namespaces_on_page = 10;
constexpr size_t most_improvements = 5;
constexpr size_t most_movers_each_way = 5;

// Links must outlive a rerun, so they are made of names and causes, never of positions.
class Anchors {
 public:
  std::string make(uint64_t identity, Text scope) {
    constexpr int unused_bits = 24;
    const uint64_t key = mix_hash(identity, hash_text(scope)) >> unused_bits;
    const int earlier = uses_[key]++;
    return earlier == 0 ? fmt::format("{:010x}", key) : fmt::format("{:010x}-{}", key, earlier + 1);
  }

 private:
  std::unordered_map<uint64_t, int> uses_;
};

// Without `<`, no text can end the script element that holds it.
void write_data(Text id, Text json, const Sink& sink) {
  sink(fmt::format("<script id=\"{}\" type=\"application/json\">{}</script>\n", id, replace_all(json, "<", "\\u003c")));
}

// Most findings have few of their members, and a page can have a hundred thousand.
void set_unless_empty(Json& object, const char* key, Text text) {
  if (!text.empty()) object[key] = plain_text(text);
}

class PageWriter {
 public:
  PageWriter(const Outcome& outcome, const Comparison* comparison, const ReportStyle& style)
      : outcome_(outcome), comparison_(comparison), style_(style), entries_(group_findings(outcome, Severity::note)) {}

  void write(const Sink& sink) {
    if (comparison_ != nullptr) {
      list_pairs();
      write_code(sink);
    }
    std::string findings;
    for (const Finding& finding : outcome_.findings) places_[&finding] = places_.size();
    for (const Entry& entry : entries_) {
      led_entries_[entry.first] = &entry;
      for (const Finding* other : entry.others) leaders_[other] = places_[entry.first];
    }
    for (const Finding& finding : outcome_.findings)
      findings.append(findings.empty() ? "" : ",").append(json_text(finding_json(finding)));
    list_unjudged();
    write_data("findings", "[" + findings + "]", sink);
    write_data("methods", json_text(methods_), sink);
    write_data("report", json_text(report_json()), sink);
  }

 private:
  size_t add_method(Text name, Text scope, Text status, bool is_benchmark = false) {
    methods_.push_back(
        Json::array({method_anchors_.make(hash_text(stable_name(name)), scope), plain_text(name), plain_text(scope),
                     status, plain_text(is_benchmark ? std::string(name) : csharp_name(name))}));
    return methods_.size() - 1;
  }

  // So that a search finds them, with the reason.
  void list_unjudged() {
    std::map<std::string, size_t> listed;
    if (outcome_.skipped.empty() && outcome_.unaccounted.empty()) return;
    for (size_t index = 0; index < methods_.size(); ++index) listed.emplace(methods_[index][1], index);
    for (const auto& [entries, status] :
         {std::pair(&outcome_.skipped, "skipped"), {&outcome_.unaccounted, "not judged"}}) {
      for (const Skipped& entry : *entries) {
        const auto [place, is_new] = listed.try_emplace(plain_text(entry.method));
        if (is_new) place->second = add_method(entry.method, "", status);
        methods_[place->second][5] = plain_text(fmt::format("{} ({})", entry.reason, entry.side));
      }
    }
  }

  size_t method_of_pair(int index) {
    constexpr std::array<Text, 5> statuses = {"same", "changed", "added", "removed", "skipped"};
    const auto [place, is_new] = by_pair_.try_emplace(index);
    if (!is_new) return place->second;
    const PairResult& pair = comparison_->pairs[index];
    const Method& method = comparison_->method_of(pair);
    return place->second = add_method(display_name(method.name), comparison_->listing_of(pair).origin_of(method).scope,
                                      statuses[static_cast<size_t>(pair.status)]);
  }

  size_t method_of(const Finding& finding) {
    if (comparison_ != nullptr && finding.pair >= 0) return method_of_pair(finding.pair);
    const auto [place, is_new] = by_name_.try_emplace({finding.method, finding.scope});
    return is_new ? place->second = add_method(finding.method, finding.scope, "", is_measured_rule(finding.rule))
                  : place->second;
  }

  // The code of errors and warnings comes first, then that of the best improvements; or what was asked for.
  void list_pairs() {
    pairs_ = pairs_by_interest(*comparison_, style_.all, {});
    for (const int index : pairs_) method_of_pair(index);
    std::vector<size_t> ranks(comparison_->pairs.size(), SIZE_MAX);
    size_t next = 0;
    const auto rank = [&](const Finding& finding) {
      if (finding.pair >= 0) ranks[finding.pair] = std::min(ranks[finding.pair], next++);
    };
    for (const Finding& finding : outcome_.findings) {
      if (style_.filter.is_set() ? style_.filter.admits(finding) : finding.is_loud()) rank(finding);
    }
    for (const Finding* finding : best_improvements(outcome_, most_methods_with_code / 10)) rank(*finding);
    for (const Entry& entry : entries_) rank(*entry.first);
    std::ranges::stable_sort(pairs_, {}, [&](int index) { return ranks[index]; });
    pairs_.resize(std::min(pairs_.size(), most_methods_with_code));
  }

  void write_code(const Sink& sink) {
    std::vector<std::string> texts(pairs_.size());
    std::vector<AlignedPair> buffers(style_.parallel.workers);
    style_.parallel.parallel_for(texts.size(), [&](size_t i, size_t worker) {
      texts[i] = json_text(code_json(*comparison_, comparison_->pairs[pairs_[i]], buffers[worker]));
    });
    size_t bytes = 0;
    for (size_t i = 0; i < texts.size(); ++i) {
      if (bytes + texts[i].size() > most_code_bytes) continue;
      bytes += texts[i].size();
      const size_t method = method_of_pair(pairs_[i]);
      with_code_.insert(method);
      write_data("code-" + methods_[method][0].get<std::string>(), texts[i], sink);
    }
  }

  Json finding_json(const Finding& finding) {
    const size_t method = method_of(finding);
    Json json = {{"id", finding_anchors_.make(without_size(finding.fingerprint), finding.scope)},
                 {"method", method},
                 {"rule", finding.rule},
                 {"label", severity_label(finding)},
                 {"direction", name_of(finding.direction)},
                 {"message", plain_text(finding.message)}};
    if (is_measured_rule(finding.rule)) json["benchmark"] = plain_text(finding.method);
    set_unless_empty(json, "estimate", finding.estimate ? finding.estimate->text : "");
    set_unless_empty(json, "doubts", doubts_sentence(finding));
    set_unless_empty(json, "advice", finding.reason);
    if (finding.repeats_estimate) json["repeatsEstimate"] = true;
    set_unless_empty(json, "place", finding_place(finding));
    set_unless_empty(json, "statement", quoted_statement(finding));
    set_unless_empty(json, "accepted", finding.accepted);
    if (const auto led = led_entries_.find(&finding); outcome_.fails(finding))
      json["accept"] = acceptance_lines(led == led_entries_.end() ? Entry{&finding} : *led->second);
    if (finding.is_repeat || finding.explains_benchmark) json["repeat"] = true;
    if (const auto leader = leaders_.find(&finding); leader != leaders_.end()) json["leader"] = leader->second;
    if (with_code_.contains(method)) {
      json["marks"] = {finding.base.marks, finding.diff.marks};
    } else if (finding.is_loud() || comparison_ == nullptr) {
      for (const ExcerptLine& line : finding.excerpt) json["excerpt"].push_back(excerpt_line_text(line));
    }
    return json;
  }

  // Every symbol that has a share, stubs and native code too, since samples move to those as well.
  Json shares_json() const {
    std::map<Text, Json> by_scope;
    for (const PairResult& pair : comparison_ == nullptr ? std::span<const PairResult>() : comparison_->pairs) {
      const Both<const Method*> methods = comparison_->methods_of(pair);
      const Both<double> shares =
          for_both([&](Side side) { return methods[side] == nullptr ? -1.0 : methods[side]->share; });
      if (shares.base <= 0 && shares.diff <= 0) continue;
      const Method& method = comparison_->method_of(pair);
      // A benchmark has its own picture, of time.
      if (comparison_->listing_of(pair).origin_of(method).nanoseconds > 0) continue;
      by_scope[comparison_->listing_of(pair).origin_of(method).scope].push_back(
          {{"name", plain_text(csharp_name(method.name))},
           {"from", rounded(std::max(0.0, shares.base))},
           {"to", rounded(std::max(0.0, shares.diff))}});
    }
    Json charts = Json::array();
    for (auto& [scope, moves] : by_scope) charts.push_back({{"scope", plain_text(scope)}, {"moves", std::move(moves)}});
    return charts;
  }

  Json movers_json() const {
    Json tables = Json::array();
    for (const auto& [what, movers] :
         {std::pair("bytes", &outcome_.size_movers), {"PerfScore", &outcome_.score_movers}}) {
      Json table = Json::array({{fmt::format("Top movers by {}", what), "Base", "Diff", "Change"}});
      for (size_t i = 0; i < movers->size(); ++i) {
        const auto& [method, base, diff] = (*movers)[i];
        if (diff > base ? i >= most_movers_each_way : movers->size() - i > most_movers_each_way) continue;
        table.push_back({plain_text(method), fmt::format("{:g}", base), fmt::format("{:g}", diff),
                         fmt::format("{:+g}", diff - base)});
      }
      if (outcome_.summary.changed > 1 && table.size() > 1) tables.push_back(std::move(table));
    }
    return tables;
  }

  Json report_json() const {
    Json report = {{"failed", outcome_.failed},
                   {"merged", comparison_ == nullptr},
                   {"headline", plain_text(headline(outcome_))},
                   {"coverage", plain_text(coverage_sentence(outcome_) + " " + size_sentence(outcome_))},
                   {"base", plain_text(outcome_.base_label)},
                   {"diff", plain_text(outcome_.diff_label)},
                   {"tables", overview_tables(outcome_, most_namespaces_on_page)},
                   {"movers", movers_json()},
                   {"shares", shares_json()},
                   {"direction", style_.filter.only_improvements ? name_of(Direction::improvement) : ""},
                   {"rule", style_.filter.rules.size() == 1 ? style_.filter.rules[0] : ""}};
    if (outcome_.measured) report["measured"] = page_measurement_json(*outcome_.measured, methods_);
    for (const char* list : {"notices", "best"}) report[list] = Json::array();
    for (const std::string& notice : outcome_.notices) report["notices"].push_back(plain_text(notice));
    for (const Finding* finding : best_improvements(outcome_, most_improvements))
      report["best"].push_back(places_.at(finding));
    for (const Text rule : rule_names()) {
      std::string text;
      write_explanation(rule, [&](Text part) { text += part; });
      report["rules"][std::string(rule)] = trim(after(text, "\n\n"));
    }
    return report;
  }

  const Outcome& outcome_;
  const Comparison* comparison_;
  const ReportStyle& style_;
  std::vector<Entry> entries_;
  std::vector<int> pairs_;
  Json methods_ = Json::array();
  std::unordered_map<int, size_t> by_pair_;
  std::map<std::pair<Text, Text>, size_t> by_name_;
  std::set<size_t> with_code_;
  std::unordered_map<const Finding*, size_t> places_;
  std::unordered_map<const Finding*, size_t> leaders_;
  std::unordered_map<const Finding*, const Entry*> led_entries_;
  Anchors method_anchors_;
  Anchors finding_anchors_;
};

}  // namespace

void write_html(const Outcome& outcome, const Comparison* comparison, const ReportStyle& style, const Sink& sink) {
  // Some CI services show an artifact with its scripts turned off.
  std::string as_text;
  write_terminal(outcome, {.filter = style.filter}, [&](Text part) { as_text += part; });
  const Text head = before(page, "<!--data-->");
  sink(replace_all(before(head, "<!--text-->"), "/*styles*/", styles));
  for (Text rest = as_text; !rest.empty();) sink(markup_text(take_line(rest)) + "\n");
  sink(after(head, "<!--text-->"));
  PageWriter(outcome, comparison, style).write(sink);
  sink(replace_all(after(page, "<!--data-->"), "/*scripts*/", joined(scripts, "\n")));
}

}  // namespace jitgate
