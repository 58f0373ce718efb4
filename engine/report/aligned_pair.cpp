#include "engine/report/aligned_pair.h"

#include <fmt/core.h>

#include <algorithm>

#include "normalize/write/print.h"

namespace jitgate {

void AlignedPair::load(const Comparison& comparison, const MethodPair& pair, LabelColumns columns) {
  for (const Side side : both_sides) {
    if (pair[side] >= 0) {
      analyser_.load(comparison[side], comparison[side].methods[pair[side]], sides_[side]);
    } else {
      sides_[side].code.clear();
      sides_[side].code.arch = comparison.listing_of(pair).origin_of(comparison.method_of(pair)).arch;
      analyser_.analyse({}, {}, sides_[side]);
    }
  }
  const bool runtimes_differ = comparison.base.origins[0].runtime != comparison.diff.origins[0].runtime;
  alignment_ = align(sides_.base, sides_.diff, {.primitive_spellings = runtimes_differ});
  if (columns == LabelColumns::one && sides_.diff.code.size() > 0) share_labels();
}

void AlignedPair::share_labels() {
  Code& base = sides_.base.code;
  for (int index = 0; index < base.size(); ++index) {
    if (base[index].label < 0) continue;
    const int partner = alignment_.blocks.of_base[sides_.base.graph.block_of[index]];
    const std::string shared = partner < 0 ? "" : label_text(sides_.diff.code, sides_.diff.graph.blocks[partner].begin);
    base.labels[base[index].label] = base.keep(shared.empty() ? label_text(base, index) + "'" : shared);
  }
}

std::vector<Both<const Statement*>> AlignedPair::new_statements() const {
  std::vector<Both<const Statement*>> starts;
  Both<Text> shown;
  for (const Row& row : rows()) {
    starts.push_back(for_both([&](Side side) -> const Statement* {
      const Statement* const statement = row[side] < 0 ? nullptr : code(side).source.statement_at(row[side]);
      return statement == nullptr || std::exchange(shown[side], statement->place) == statement->place ? nullptr
                                                                                                      : statement;
    }));
  }
  return starts;
}

bool AlignedPair::is_only_on(Side side, const Statement& statement) const {
  const SourceNotes& others = code(other(side)).source;
  return code(other(side)).size() == 0 || (!others.statements.empty() && !others.has_text(statement.text));
}

}  // namespace jitgate
