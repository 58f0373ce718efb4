// The command line as plain data.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace jitgate {

using Strings = std::vector<std::string>;

struct ReportArguments {
  std::string json, markdown, html, junit, out, id;
  std::string colour = "auto";
  std::string ci = "auto";
  std::string fail_on;
  size_t count = 10;
  size_t markdown_bytes = 60'000;
  bool all = false;
  bool unified = false;
  bool side_by_side = false;
};

// What differs between two sides other than their source.
struct Variant {
  std::string runtime;  // a version, a `dotnet` or a `corerun`
  Strings environment;
};

struct RecordArguments {
  std::string project, assembly, framework;
  Strings command, isa;
  Variant both, base, diff;
  bool profile = false;
  bool no_constructors = false;
  bool no_cache = false;
  bool update_baseline = false;
  std::string baseline;
  std::string keep_listing;
  double warm_up_seconds = 1;
  double constructor_seconds = 5;
  double timeout_seconds = 1800;
  size_t runs = 1;
};

struct Arguments {
  int (*run)(const Arguments&) = nullptr;
  Strings inputs, base, diff, filter, pairs;
  std::string format, config;
  bool no_config = false;
  bool quiet = false;
  bool annotated = false;
  size_t jobs = 0, base_job = 0, diff_job = 0, expect = 0;
  ReportArguments report;
  RecordArguments record;
};

// Nothing if the help or the version was asked for, and printed.
std::optional<Arguments> parse_arguments(Strings words);

}  // namespace jitgate
