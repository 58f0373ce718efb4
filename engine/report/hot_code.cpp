// The instructions that benchmarks spent their time in.
#include <algorithm>

#include "engine/flow/describe.h"
#include "engine/model/wording.h"
#include "engine/report/aligned_pair.h"
#include "engine/report/colour.h"
#include "engine/report/escape.h"
#include "engine/report/reports.h"
#include "normalize/model/csharp_names.h"

namespace jitgate {
namespace {

// In percent of a benchmark's samples.
constexpr float least_hot_share = 5;
// About a screen.
constexpr size_t most_loop_rows = 40;

// The rows of a loop on that side, with the other side's rows between them.
std::vector<size_t> rows_of_loop(const AlignedPair& pair, Side side, int loop) {
  std::vector<size_t> rows;
  size_t certain = 0;
  for (size_t index = 0; index < pair.rows().size(); ++index) {
    const int instruction = pair.rows()[index][side];
    const bool is_inside = instruction >= 0 && pair[side].graph.encloses(loop, pair[side].graph.block_of[instruction]);
    if (is_inside || instruction < 0) rows.push_back(index);
    if (is_inside) certain = rows.size();
    if (instruction >= 0 && !is_inside) rows.resize(certain);
  }
  // At its ends, the other side's rows belong to it only if they are in a loop there.
  while (!rows.empty() && pair.rows()[rows[0]][side] < 0 &&
         pair[other(side)].block_at(pair.rows()[rows[0]][other(side)]).loop < 0)
    rows.erase(rows.begin());
  while (!rows.empty() && pair.rows()[rows.back()][side] < 0 &&
         pair[other(side)].block_at(pair.rows()[rows.back()][other(side)]).loop < 0)
    rows.pop_back();
  return rows;
}

// Of a long loop, those around its hottest edit.
std::vector<ExcerptLine> lines_of_rows(const AlignedPair& pair, std::span<const size_t> rows) {
  const auto heat_of_edit = [&](size_t index) {
    const Row& row = pair.rows()[index];
    const Side side = row.diff >= 0 ? Side::diff : Side::base;
    return row.is_edit() ? pair.code(side)[row[side]].samples : -1;
  };
  const auto hottest = static_cast<size_t>(std::ranges::max_element(rows, {}, heat_of_edit) - rows.begin());
  const size_t count = std::min(rows.size(), most_loop_rows);
  const size_t first = std::min(hottest - std::min(hottest, count / 2), rows.size() - count);
  const std::vector<Both<const Statement*>> statements = pair.new_statements();
  std::vector<ExcerptLine> lines;
  std::vector<ExcerptLine> added;
  const auto flush = [&] { std::ranges::move(std::exchange(added, {}), std::back_inserter(lines)); };
  const auto line = [&](char sign, Side side, int index) {
    return ExcerptLine{sign, pair.code(side)[index].samples, labelled_text(pair.code(side), index)};
  };
  size_t next = first > 0 ? npos : rows[0];
  for (const size_t index : rows.subspan(first, count)) {
    const Row& row = pair.rows()[index];
    const Statement* const statement = statements[index].diff;
    if (!row.is_edit() || statement != nullptr || index != next) flush();
    if (std::exchange(next, index + 1) != index) lines.push_back({' ', 0, "      ..."});
    if (statement != nullptr) lines.push_back({' ', 0, "; " + statement_line(statement->place, statement->text)});
    if (!row.is_edit()) lines.push_back(line(' ', Side::diff, row.diff));
    if (row.is_edit() && row.base >= 0) lines.push_back(line('-', Side::base, row.base));
    if (row.is_edit() && row.diff >= 0) added.push_back(line('+', Side::diff, row.diff));
  }
  flush();
  if (first + count < rows.size()) lines.push_back({' ', 0, "      ..."});
  return lines;
}

// A long stretch without a sample is left out.
std::string annotated_text(const Code& code, const ReportStyle& style) {
  constexpr int context = 4;
  std::vector<bool> is_shown(code.instructions.size(), style.all);
  for (int index = 0; index < code.size(); ++index) {
    if (code[index].samples > 0)
      std::fill(is_shown.begin() + std::max(0, index - context),
                is_shown.begin() + std::min(code.size(), index + context + 1), true);
  }
  std::string text;
  for (int index = 0; index < code.size(); ++index) {
    const bool follows_gap = index > 0 && !is_shown[index - 1];
    if (!is_shown[index]) {
      if (!follows_gap) text += painted(style.colour, colour::dim, "               ...") + "\n";
      continue;
    }
    const Statement* const statement =
        follows_gap ? code.source.statement_at(index) : code.source.statement_starting_at(index);
    if (statement != nullptr && style.with_source)
      text += painted(style.colour, colour::cyan,
                      "         ; " + plain_text(statement_line(statement->place, statement->text))) +
              "\n";
    const std::string line = excerpt_line_text({' ', code[index].samples, labelled_text(code, index)});
    text += (code[index].samples >= least_hot_share ? painted(style.colour, colour::bold_yellow, line) : line) + "\n";
  }
  return text;
}

}  // namespace

std::optional<CodeExcerpt> hottest_changed_loop(const Comparison& comparison) {
  if (!comparison.outcome.measured) return std::nullopt;
  std::map<std::string, BenchmarkResult> results;
  for (const Benchmark& benchmark : comparison.outcome.measured->benchmarks) {
    if (benchmark.profile) results[benchmark.title()] = benchmark.result;
  }
  std::optional<CodeExcerpt> hottest;
  // Code that changed without the time doing so is as likely another launch's as the change's.
  std::tuple<bool, bool, double> most = {false, false, least_hot_share};
  AlignedPair aligned;
  for (const PairResult& pair : comparison.pairs) {
    const Method& method = comparison.method_of(pair);
    const std::string& scope = comparison.listing_of(pair).origin_of(method).scope;
    const auto result = results.find(scope);
    if (result == results.end() || pair.status == Status::same || pair.status == Status::skipped || !gates(method))
      continue;
    aligned.load(comparison, pair, LabelColumns::one);
    for (const Side side : both_sides) {
      for (int loop = 0; pair[side] >= 0 && loop < aligned[side].loop_count(); ++loop) {
        const double share = aligned[side].loops[loop].share * comparison[side].methods[pair[side]].share / 100;
        const std::tuple rank(result->second == BenchmarkResult::slower, result->second != BenchmarkResult::same,
                              share);
        const std::vector<size_t> rows =
            share >= least_hot_share && rank > most ? rows_of_loop(aligned, side, loop) : std::vector<size_t>();
        if (std::ranges::none_of(rows, [&](size_t row) { return aligned.rows()[row].is_edit(); })) continue;
        most = rank;
        // It may have been inlined from another file.
        const Statement* const head = loop_statement(aligned[side], loop);
        const std::string name = head == nullptr
                                     ? fmt::format("{} of {}", loop_name(aligned[side], loop), callee_text(method.name))
                                     : fmt::format("loop at {}", head->place);
        hottest = {fmt::format("the {}, with {:.0f}% of the {}'s time in {}", name, share, name_of(side), scope),
                   lines_of_rows(aligned, rows)};
      }
    }
  }
  return hottest;
}

void write_hot_code(const Comparison& comparison, const ReportStyle& style, const Sink& sink) {
  Decoder decoder;
  Code code;
  for (const Benchmark& benchmark : comparison.outcome.measured.value().benchmarks) {
    if (!benchmark.profile) continue;
    sink(fmt::format("\n{}\n", painted(style.colour, colour::bold, plain_text(benchmark.title()))));
    std::vector<TimeSpent> parts = benchmark.profile->parts;
    std::ranges::stable_sort(parts, std::greater<>(), [](const TimeSpent& part) { return part.nanoseconds.diff; });
    for (const TimeSpent& part : std::span(parts).first(std::min(parts.size(), style.count)))
      sink(fmt::format("{:>11}  {}\n", time_text(part.nanoseconds.diff),
                       plain_text(part.what + (part.place.empty() ? "" : ", ") + part.place)));
    std::vector<const Method*> methods;
    for (const Method& method : comparison.diff.methods) {
      if (comparison.diff.origin_of(method).scope == benchmark.title() && gates(method) &&
          (style.all || method.share >= least_hot_share))
        methods.push_back(&method);
    }
    std::ranges::stable_sort(methods, std::greater<>(), &Method::share);
    for (const Method* method : methods) {
      decoder.decode(comparison.diff, *method, code);
      sink(fmt::format("\n  {} ({:.0f}% of the samples, {})\n{}", plain_text(csharp_name(method->name)), method->share,
                       tier_name(method->tier), annotated_text(code, style)));
    }
  }
}

}  // namespace jitgate
