// What the operation tables of both architectures are written in.
#pragma once

#include "normalize/model/code.h"

namespace jitgate::operation_rows {

template <class Detail>
struct OperationRow {
  Text words;
  Kind kind;
  TimingClass timing;
  unsigned flags = 0;
  Detail detail = {};
};

constexpr unsigned overwrites = Operation::overwrites;
constexpr unsigned no_result = Operation::no_result;
constexpr unsigned bare = Operation::no_operands;
using Time = TimingClass;

}  // namespace jitgate::operation_rows
