#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "cli/io/process.h"
#include "engine/compare.h"
#include "engine/flow/analysis.h"
#include "engine/report/reports.h"

namespace jitgate::test {

std::string fixture_path(Text name);
std::string fixture(Text name);

// A listing that owns its text.
Listing listing_of(Text text, const std::string& path = "input");

// A JIT listing of one method, from instructions with `|` between. A label is `IG02:`, and a jump names it as `IG02`.
std::string jit_method(Text instructions, Text name = "Lib.Demo:Run(int)", Text tier = "FullOpts", Text arch = "X64");

// A summing loop with `extra` in every iteration, and a throw block at IG03.
std::string x64_loop(Text extra, Text name = "Lib.Demo:Run(int)");
std::string arm64_loop(Text extra);

std::string canonical(Text text);
// As `record` writes a project: it is known to have every method.
std::string as_recorded(Text jit_listing);
Analysis analysed(Text text, int method = 0);

// One instruction as jitgate spells it, with single blanks.
std::string respelled(Text instructions, Text arch = "X64");

Outcome outcome_of(Text base, Text diff, Text policy = "");
std::string terminal_of(const Outcome& outcome, const ReportStyle& style = {});

// "error call, warning loop-shape (turns)", with any doubts in brackets
std::string loud(const Outcome& outcome);

// The message of the Error that it throws.
std::string error_of(const std::function<void()>& action);

void check_has(Text text, Text part, const char* file, int line);

// A folder in which the binary runs.
class Sandbox {
 public:
  std::string write(const std::string& name, Text content) const;
  std::string read(const std::string& name) const;
  bool has(const std::string& name) const { return fs::exists(folder_.path() / name); }
  const fs::path& path() const { return folder_.path(); }

  Finished run(std::vector<std::string> arguments, Environment environment = {}) const;

  // `jitgate` is on the script's PATH.
  Finished shell(const std::string& script, Environment environment = {}) const;

 private:
  TemporaryFolder folder_;
};

}  // namespace jitgate::test

#define CHECK_HAS(text, part) jitgate::test::check_has(text, part, __FILE__, __LINE__)
