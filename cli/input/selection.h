// From the command line and the policy file to what the engine takes.
#pragma once

#include "cli/io/system.h"
#include "engine/model/comparison.h"

namespace jitgate {

struct SelectionOptions {
  Strings filter, pairs;
  std::string config;
  bool no_config = false;
  bool callees = false;
  bool allow_partial = false;
  size_t jobs = 0;
};

// A policy or a report, in UTF-8.
std::string read_text(const std::string& path);

// `fail_on` replaces the policy's, unless it is empty.
Options options_from(const SelectionOptions& selection, const std::string& fail_on = "");

// For --callees.
void select_callees(const Listing& listing, Options& options);

// Null for an empty name, which asks for detection.
const Format* format_from(const std::string& name);

Severity fail_on_named(Text name);

}  // namespace jitgate
