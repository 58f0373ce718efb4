// The full aligned difference: unified or side by side for a terminal, and as the .diff artifact.
#include <algorithm>

#include "engine/flow/describe.h"
#include "engine/model/wording.h"
#include "engine/report/aligned_pair.h"
#include "engine/report/colour.h"
#include "engine/report/escape.h"
#include "engine/report/excerpts.h"
#include "engine/report/overview.h"
#include "engine/report/reports.h"
#include "normalize/model/csharp_names.h"
#include "normalize/model/names.h"
#include "normalize/write/print.h"

namespace jitgate {
namespace {

class MethodDiff {
 public:
  MethodDiff(const AlignedPair& pair, const ReportStyle& style)
      : pair_(pair), base_(pair.code(Side::base)), diff_(pair.code(Side::diff)), style_(style) {}

  std::string text(Text title) {
    const std::vector<Row>& rows = pair_.rows();
    const std::vector<Both<const Statement*>> statements = pair_.new_statements();
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string remark = remark_on(rows[i], rows[i].moved && (i == 0 || !rows[i - 1].moved));
      if (style_.side_by_side) {
        if (style_.with_source) add_source_beside(statements[i]);
        add_beside(rows[i], remark);
      } else {
        if (style_.with_source) add_source_unified(statements[i]);
        add_unified(rows[i], remark);
      }
    }
    out_ += std::exchange(added_, {});
    add_data();
    const auto range = [](int lines) { return fmt::format("{},{}", lines > 0 ? 1 : 0, lines); };
    const std::string header = fmt::format("@@ -{} +{} @@ {}{}", range(base_lines_), range(diff_lines_), title,
                                           pair_.is_coarse() ? " (aligned coarsely)" : "");
    return painted(style_.colour, colour::cyan, header) + "\n" + out_;
  }

 private:
  // One column shows only the diff's version of a line that is no edit, so its remark has the base's.
  std::string remark_on(const Row& row, bool starts_move) const {
    std::vector<std::string> remarks;
    if (starts_move) remarks.emplace_back("block moved");
    if (row.change == Change::renamed || row.change == Change::inverted) {
      std::string& remark =
          remarks.emplace_back(row.change == Change::renamed ? "registers renamed" : "branch inverted");
      const std::string former = plain_text(instruction_text(base_, row.base));
      Text operands = former;
      const Text mnemonic = take_token(operands);
      if (!style_.side_by_side)
        remark += row.change == Change::renamed ? fmt::format(" from {}", operands)
                                                : fmt::format(" from {} {}", mnemonic, operands);
    }
    return joined(remarks, "; ");
  }

  std::string source_text(const Statement* statement, size_t width) const {
    const std::string text =
        statement == nullptr ? "" : plain_text("; " + statement_line(statement->place, statement->text));
    const std::string shown = shortened(text, width == 0 ? npos : width);
    return painted(style_.colour, colour::bold, shown) + std::string(width == 0 ? 0 : width - shown.size(), ' ');
  }

  void add_source_unified(const Both<const Statement*>& statements) {
    if (statements.base != nullptr && pair_.is_only_on(Side::base, *statements.base)) {
      out_ += painted(style_.colour, colour::red, "-") + source_text(statements.base, 0) + "\n";
      ++base_lines_;
    }
    if (statements.diff == nullptr) return;
    ++diff_lines_;
    if (pair_.is_only_on(Side::diff, *statements.diff)) {
      added_ += painted(style_.colour, colour::green, "+") + source_text(statements.diff, 0) + "\n";
    } else {
      out_ += std::exchange(added_, {}) + " " + source_text(statements.diff, 0) + "\n";
      ++base_lines_;
    }
  }

  size_t column_width() const { return std::clamp<size_t>(style_.width / 2, 40, 80) - 10; }

  void add_source_beside(const Both<const Statement*>& statements) {
    if (statements.base == nullptr && statements.diff == nullptr) return;
    const std::string line = samples(base_, -1) + source_text(statements.base, column_width()) + "   " +
                             samples(diff_, -1) + source_text(statements.diff, column_width());
    out_.append(trim_right(line)) += "\n";
  }

  static std::string samples(const Code& code, int index) {
    if (!code.sampled) return "";
    return index >= 0 && code[index].samples > 0 ? fmt::format("{:6.2f} ", code[index].samples) : "       ";
  }

  // In an edited line only the changed operands are highlighted.
  std::string instruction(const Code& code, int index, const Row& row, size_t width) const {
    if (index < 0) return std::string(width, ' ');
    const bool is_base = &code == &base_;
    std::vector<Piece> pieces;
    const std::string label = label_text(code, index);
    const std::string prefix = plain_text(fmt::format("{:>5} ", label.empty() ? "" : label + ":"));
    const std::string raw = instruction_text(code, index, Labels::as_listed, &pieces);
    const size_t room = width == 0 ? npos : width - std::min(width - 4, prefix.size());
    const std::string text = shortened(plain_text(raw), room);
    std::string out = prefix;
    if (row.change == Change::edited && text == raw) {
      size_t done = (row.changed_pieces & Row::mnemonic_bit) != 0 ? first_token(text).size() : 0;
      const Text highlight = is_base ? colour::on_red : colour::on_green;
      out += painted(style_.colour, highlight, text.substr(0, done));
      for (size_t i = 0; i < pieces.size(); ++i) {
        if ((row.changed_pieces >> i & 1) == 0) continue;
        out += text.substr(done, pieces[i].begin - done) +
               painted(style_.colour, highlight, text.substr(pieces[i].begin, pieces[i].end - pieces[i].begin));
        done = pieces[i].end;
      }
      out += text.substr(done);
    } else {
      const Text whole = is_base ? colour::red : colour::green;
      out += painted(style_.colour && row.is_edit(), whole, text);
    }
    return width == 0 ? out : out.append(room - text.size(), ' ');
  }

  std::string remark_text(Text remark) const {
    return remark.empty() ? "\n" : painted(style_.colour, colour::dim, fmt::format("  ; {}", remark)) + "\n";
  }

  void add_unified(const Row& row, Text remark) {
    base_lines_ += row.base >= 0 ? 1 : 0;
    diff_lines_ += row.diff >= 0 ? 1 : 0;
    if (!row.is_edit()) {
      out_ += std::exchange(added_, {}) + " " + samples(base_, row.base) + samples(diff_, row.diff) +
              instruction(diff_, row.diff, row, 0) + remark_text(remark);
      return;
    }
    if (row.base >= 0)
      out_ += painted(style_.colour, colour::red, "-") + samples(base_, row.base) + samples(diff_, -1) +
              instruction(base_, row.base, row, 0) + "\n";
    if (row.diff >= 0)
      added_ += painted(style_.colour, colour::green, "+") + samples(base_, -1) + samples(diff_, row.diff) +
                instruction(diff_, row.diff, row, 0) + remark_text(remark);
  }

  void add_beside(const Row& row, Text remark) {
    constexpr std::array<Text, 6> signs = {"   ", " ~ ", " ~ ", " | ", " < ", " > "};
    const size_t width = column_width();
    base_lines_ += row.base >= 0 ? 1 : 0;
    diff_lines_ += row.diff >= 0 ? 1 : 0;
    const std::string line = samples(base_, row.base) + instruction(base_, row.base, row, width) +
                             std::string(signs[static_cast<size_t>(row.change)]) + samples(diff_, row.diff) +
                             instruction(diff_, row.diff, row, width);
    out_ += std::string(trim_right(line)) + remark_text(remark);
  }

  // Jump tables differ whenever labels do, so only constants are compared.
  void add_data() {
    for (const auto& [code, other, sign] : {std::tuple(&base_, &diff_, '-'), std::tuple(&diff_, &base_, '+')}) {
      for (const DataLine& line : code->data) {
        if (line.target >= 0 || std::ranges::count(other->data, line.values, &DataLine::values) > 0) continue;
        out_ += painted(style_.colour, sign == '-' ? colour::red : colour::green,
                        fmt::format("{}{}", sign, plain_text(data_text(*code, line)))) +
                "\n";
        ++(sign == '-' ? base_lines_ : diff_lines_);
      }
    }
  }

  const AlignedPair& pair_;
  const Code& base_;
  const Code& diff_;
  const ReportStyle& style_;
  std::string out_;
  std::string added_;
  int base_lines_ = 0;
  int diff_lines_ = 0;
};

using Spelling = std::string (*)(Text name);

std::string title_of(const Comparison& comparison, const PairResult& pair, Spelling spell) {
  std::string title = spell(comparison.method_of(pair).name);
  if (const std::string& scope = comparison.listing_of(pair).origin_of(comparison.method_of(pair)).scope;
      !scope.empty())
    title += fmt::format(" ({})", scope);
  const auto share = [](const Listing& listing, int index) { return index < 0 ? -1 : listing.methods[index].share; };
  const float from = share(comparison.base, pair.base);
  const float to = share(comparison.diff, pair.diff);
  if (from >= 0 || to >= 0)
    title += fmt::format(" ({:.1f}% -> {:.1f}% of the run)", std::max(0.0F, from), std::max(0.0F, to));
  return plain_text(title);
}

void write_pairs(const Comparison& comparison, const std::vector<int>& pairs, const ReportStyle& style, Spelling spell,
                 const Sink& sink) {
  constexpr size_t batch = 256;
  std::vector<AlignedPair> buffers(style.parallel.workers);
  for (size_t first = 0; first < pairs.size(); first += batch) {
    std::vector<std::string> texts(std::min(batch, pairs.size() - first));
    style.parallel.parallel_for(texts.size(), [&](size_t index, size_t worker) {
      const PairResult& pair = comparison.pairs[pairs[first + index]];
      AlignedPair& aligned = buffers[worker];
      aligned.load(comparison, pair, style.side_by_side ? LabelColumns::two : LabelColumns::one);
      if (!aligned.rows().empty()) texts[index] = MethodDiff(aligned, style).text(title_of(comparison, pair, spell));
    });
    for (const std::string& text : texts) sink(text);
  }
}

}  // namespace

void write_aligned_diff(const Comparison& comparison, const ReportStyle& style, const Sink& sink) {
  sink("\n");
  write_pairs(comparison, pairs_by_interest(comparison, style.all, style.filter), style, csharp_name, sink);
}

void write_unified_artifact(const Comparison& comparison, Text id, const ReportStyle& style, const Sink& sink) {
  const Outcome& outcome = comparison.outcome;
  sink(
      fmt::format("# {}: {}\n# {}\n", outcome.failed ? "FAIL" : "PASS", headline(outcome), coverage_sentence(outcome)));
  for (const Table& table : overview_tables(outcome, SIZE_MAX)) sink("#\n" + table_text(table, "# ") + "#\n");
  for (const Finding& finding : outcome.findings) {
    if (finding.is_repeat) continue;
    const std::string place = finding_place(finding);
    sink(fmt::format("# {} {} {}{}: {}\n", severity_label(finding), finding.rule, plain_text(subject_of(finding)),
                     place.empty() ? "" : plain_text(" (" + place + ")"), plain_text(full_message(finding))));
    if (!finding.statement.empty()) sink(fmt::format("#     {}\n", plain_text(quoted_statement(finding))));
  }
  sink(fmt::format("--- base_asm_{0}.asm\n+++ diff_asm_{0}.asm\n", id));
  std::vector<int> pairs = pairs_by_interest(comparison, style.all, {});
  std::ranges::stable_sort(pairs, std::greater<>(),
                           [&](int index) { return comparison.method_of(comparison.pairs[index]).share; });
  // The two listings beside it have these names.
  write_pairs(comparison, pairs, {.with_source = style.with_source, .parallel = style.parallel}, display_name, sink);
}

}  // namespace jitgate
