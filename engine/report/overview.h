// What a change did overall: findings by rule and direction, and totals for each namespace.
#pragma once

#include "engine/model/outcome.h"

namespace jitgate {

struct Counts {
  int64_t errors = 0;
  int64_t warnings = 0;
  int64_t worse = 0;  // with those two, unless they have no direction
  int64_t better = 0;
  int64_t other = 0;
};

struct RuleRow {
  Text rule;
  Counts counts;
};

struct NamespaceRow {
  NamespaceTotal total;
  Counts counts;
};

// Both lists start with what needs attention most.
struct Overview {
  std::vector<RuleRow> rules;
  std::vector<NamespaceRow> namespaces;
};

// For the JSON report.
Overview overview_of_methods(const Outcome& outcome);

// The first row is the head, and the first column has names.
using Table = std::vector<std::vector<std::string>>;

// They count entries, as the headline does. None for a small change, whose findings speak for themselves.
std::vector<Table> overview_tables(const Outcome& outcome, size_t most_namespaces);

// In columns, for a font of fixed width.
std::string table_text(const Table& table, Text line_start);

}  // namespace jitgate
