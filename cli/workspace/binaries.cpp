#include "cli/workspace/binaries.h"

#include "cli/dotnet/nuget.h"
#include "cli/io/terminal.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

PackageRequest package_named(Text argument) {
  Text rest = argument;
  if (!consume(rest, nuget_prefix)) return {.file = std::string(argument)};
  const auto is_plain = [](Text part) {
    return !part.empty() && part[0] != '-' &&
           consists_of(part, [](char c) { return is_word_char(c) || contains(".-+", c); });
  };
  const Text version = after(rest, "@");
  if (!is_plain(before(rest, "@")) || (contains(rest, '@') && (!is_plain(version) || !is_digit(version[0]))))
    fail("{}: write a package as nuget:NAME or nuget:NAME@VERSION, such as nuget:Parlot@1.4.0", argument);
  return {std::string(before(rest, "@")), std::string(version)};
}

}  // namespace

bool is_assembly_file(Text argument) {
  const std::string name = lower_case(argument);
  return !argument.starts_with(nuget_prefix) && (name.ends_with(".dll") || name.ends_with(".exe"));
}

bool names_binaries(Text argument) {
  return is_assembly_file(argument) || argument.starts_with(nuget_prefix) || lower_case(argument).ends_with(".nupkg");
}

Binaries get_binaries(const std::string& argument, const std::string& framework, double timeout_seconds,
                      TemporaryFolder& scratch) {
  if (is_assembly_file(argument)) {
    if (!is_file(argument)) fail("{}: no such assembly", argument);
    return {with_slashes(argument), {{.assembly = absolute_path(argument), .framework = framework}}};
  }
  PackageRequest request = package_named(argument);
  request.framework = framework;
  request.timeout_seconds = timeout_seconds;
  log_step("restoring " + argument);
  RestoredPackage package = restore_package(request, scratch.make("package"));
  return {request.file.empty() ? fmt::format("{} {}", package.name, package.version) : with_slashes(argument),
          std::move(package.assemblies)};
}

}  // namespace jitgate
