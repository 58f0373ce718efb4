#include "tests/cli/clone.h"

namespace jitgate::test {
namespace {

constexpr Text prelude = R"sh(
project() {
  mkdir -p "$(dirname "$1")"
  echo "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><TargetFramework>net\$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>${2:-}</PropertyGroup>${3:-}</Project>" >"$1"
}
kernel() {
  echo "public static class $1 { public static uint Sum(uint[] all, uint d) { uint sum = 0; foreach (uint x in all) sum += x / $2; return sum; } }"
}
commit() { git add -A; git commit -qm "${1:-change}"; }
start() { printf 'bin\nobj\n' >.gitignore; git init -qb main; commit base; git checkout -qb change; }
)sh";

}  // namespace

Clone::Clone(const std::string& script, std::string folder) : folder_(std::move(folder)) {
  fs::create_directories(box_.path() / folder_);
  const Finished made = shell("set -e; " + script);
  REQUIRE_MESSAGE(made.ok(), made.errors);
}

Finished Clone::shell(const std::string& script) const {
  // One cache for all, so that the host is compiled once.
  static const Sandbox cache;
  return box_.shell(fmt::format("{}cd '{}'; {}", prelude, folder_, script), {{"JITGATE_CACHE", cache.path().string()},
                                                                             {"GIT_AUTHOR_NAME", "test"},
                                                                             {"GIT_COMMITTER_NAME", "test"},
                                                                             {"EMAIL", "test@example.com"}});
}

std::string Clone::said(const std::string& script) const {
  const Finished run = shell(script);
  return run.output + run.errors;
}

}  // namespace jitgate::test
