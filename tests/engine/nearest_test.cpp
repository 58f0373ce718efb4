#include "engine/model/nearest.h"

#include "tests/support.h"

namespace jitgate::test {
namespace {

TEST_CASE("the nearest names come first, and those far behind them are left out") {
  CHECK(nearest_names("v1.2", {"main", "v1.20", "V1.3", "release/1"}) == "the nearest are V1.3 and v1.20");
  CHECK(nearest_names("Parlto", {"Newtonsoft.Json", "Parlot", "xunit"}) == "the nearest is Parlot");
  CHECK(nearest_names("main", {}).empty());
}

TEST_CASE("a method is near whatever of its namespace and signature the pattern has") {
  const std::vector<std::string> methods = {"Lib.Text.Parser.Scan", "Lib.Text.Writer.Flush", "Lib.Sums.Add"};
  for (const Text pattern : {"Parser.Scna", "Text.Parser:Scna(int)", "*Parser::Scna*"})
    CHECK(nearest_methods(pattern, methods).starts_with("the nearest is Lib.Text.Parser.Scan"));
}

}  // namespace
}  // namespace jitgate::test
