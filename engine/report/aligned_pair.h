// The two bodies of a pair as a report prints them: decoded, aligned, and with the source between the instructions.
#pragma once

#include "engine/align/rows.h"
#include "engine/model/comparison.h"

namespace jitgate {

// Where both sides share a column, the base takes the diff's labels, and one that the diff lacks gets a `'`.
enum class LabelColumns : uint8_t { one, two };

// One worker's buffers. A missing side is an empty body.
class AlignedPair {
 public:
  void load(const Comparison& comparison, const MethodPair& pair, LabelColumns columns);

  const Analysis& operator[](Side side) const { return sides_[side]; }
  const Code& code(Side side) const { return sides_[side].code; }
  const std::vector<Row>& rows() const { return alignment_.rows; }
  bool is_coarse() const { return alignment_.coarse; }

  // For each row, the statements that the row before was not of. Null on a side that goes on with the same.
  std::vector<Both<const Statement*>> new_statements() const;

  // Whether the other side has source lines, and this one is not among them.
  bool is_only_on(Side side, const Statement& statement) const;

 private:
  void share_labels();

  Analyser analyser_;
  Both<Analysis> sides_;
  Alignment alignment_;
};

}  // namespace jitgate
