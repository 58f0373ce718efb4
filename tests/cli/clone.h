// A git repository of .NET projects, made and used by shell scripts.
#pragma once

#include "tests/cli/needs.h"

namespace jitgate::test {

// The scripts have the functions `project FILE [PROPERTIES [ITEMS]]`, `start`, `commit`, and `kernel NAME DIVISOR`: a
// class whose loop is slower with a variable divisor.
class Clone {
 public:
  explicit Clone(const std::string& script, std::string folder = "repo");

  Finished shell(const std::string& script) const;
  std::string said(const std::string& script) const;

 private:
  Sandbox box_;
  std::string folder_;
};

}  // namespace jitgate::test
