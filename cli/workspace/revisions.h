// Which two things `compare` and `bench` compare.
#pragma once

#include "cli/workspace/build_options.h"
#include "cli/workspace/git.h"
#include "engine/model/both.h"

namespace jitgate {

// Files from another tree that replace their folders in a side's copy.
struct BorrowedFiles {
  fs::path root;
  Strings folders;  // these two are relative to the root
  Strings files;
};

struct SideOptions {
  Strings refs;
  Both<Variant> variants;
  std::string default_base;
  bool refuse_equal_sides = false;
  BorrowedFiles benchmarks;  // for the diff, in place of its own
};

struct Baseline {
  std::string path;       // empty if there is none
  bool is_named = false;  // on the command line, and not only in the policy
};

struct Revision {
  std::string commit;  // empty for the working tree
  std::string label;
  Variant variant;
  std::string binaries;  // an assembly or a package, in place of source
  BorrowedFiles borrowed;
};

struct Revisions {
  std::optional<Repository> repository;
  Both<Revision> sides;
  bool from_baseline = false;  // the base is a file; its commit, if known, is only where the change starts
  Strings changed_files;       // relative to the repository's root

  // Whether only their source can make the sides differ.
  bool differ_in_source_alone() const {
    return !from_baseline && !has_binaries() && sides.base.variant.empty() && sides.diff.variant.empty();
  }
  bool has_binaries() const { return !sides.base.binaries.empty() || !sides.diff.binaries.empty(); }
  bool differ_in_framework() const { return sides.base.variant.framework != sides.diff.variant.framework; }
};

// "main for net8.0 on 9"
std::string with_settings(std::string label, const Variant& variant);

Revisions choose_revisions(const SideOptions& settings, const BuildOptions& build, const Baseline& baseline);

// For one or two files outside any repository.
Revisions revisions_of_files(const SideOptions& settings);

// Says where the change edits what decides whether it passes.
Strings notices_of_silencing(const Revisions& revisions, const Strings& deciding_files);

}  // namespace jitgate
