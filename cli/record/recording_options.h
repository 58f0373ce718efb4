// What to record and how, as the command line and the policy give it.
#pragma once

#include "cli/workspace/build_options.h"
#include "engine/model/policy.h"

namespace jitgate {

struct RecordingOptions {
  BuildOptions build;
  Variant both;
  Strings command, isa, default_isa, instantiate;
  bool profile = false;
  bool no_constructors = false;
  bool no_cache = false;
  std::string baseline;
  std::string keep_listing;
  double warm_up_seconds = 1;
  double constructor_seconds = 5;
  size_t memory_megabytes = 4096;
  size_t runs = 1;
};

// The options, with what they leave open taken from [record] in the policy.
RecordingOptions with_policy_defaults(RecordingOptions settings, const Policy& policy);

// Fails for options that cannot be used together or on this system, before any work is done.
void require_recordable(const RecordingOptions& settings, const Variant& side);

// `auto` must not leave a standing requirement unchecked.
void add_required_levels(RecordingOptions& settings, const Policy& policy);

// The files that the options and the policy name. Some may be empty.
Strings files_read(const RecordingOptions& settings, const Policy& policy);

}  // namespace jitgate
