// Loops and instructions in words.
#pragma once

#include "engine/flow/analysis.h"

namespace jitgate {

// The instruction with its label, if it has one.
std::string labelled_text(const Code& code, int index);

// "41 |  sum += x;"
std::string statement_line(Text place, Text text);

// Of two statements in one loop.
bool is_likelier_loop_head(const Statement& statement, const Statement& other);

// Its `for` or `while`, as far as the code shows. Null without source lines.
const Statement* loop_statement(const Analysis& analysis, int loop);

// "loop at line 12" or, without source lines, "loop at IG03"
std::string loop_name(const Analysis& analysis, int loop);

// "256-bit, 128 bytes per iteration, unrolled 4 times, 98% of samples"
std::string describe_loop(const Analysis& analysis, int loop);

// The first instructions of a loop, or its hottest.
std::vector<int> loop_marks(const Analysis& analysis, int loop);

}  // namespace jitgate
