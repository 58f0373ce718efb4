// What `watch` keeps from one save to the next: the projects with their output, and the code to compare with.
#pragma once

#include "cli/input/selection.h"
#include "cli/measure/measuring_options.h"
#include "cli/output/report_options.h"
#include "cli/stages/one_side.h"

namespace jitgate {

struct WatchOptions {
  std::string against;
  SelectionOptions selection;  // its filter is the method
  RecordingOptions compiling;
  MeasuringOptions measuring;
  ReportOptions display;
};

class WatchSession {
 public:
  WatchSession(const WatchOptions& command, TemporaryFolder& scratch);

  // Builds the working tree, and writes the code or how it differs. A measurement follows as a second piece of text.
  void answer(const Sink& sink);

  void read_projects_again();
  bool has_shown_code() const { return has_shown_code_; }
  const ReportStyle& style() const { return style_; }
  Projects& projects() const { return *sides_.trees.diff.projects; }
  std::vector<Target> watched_targets();

 private:
  // One state of the source, recorded.
  struct Version {
    std::unique_ptr<TemporaryFolder> folder;
    SelectedRun run;
    std::vector<Built> assemblies;  // those with the method; in `folder` where they are to be timed later
  };

  Version record(const SourceTree& tree);
  void record_fixed_base();
  std::string describe(const Version& version, bool with_code) const;
  void compare_with_base(const Version& version, const Sink& sink);

  const WatchOptions& command_;
  TemporaryFolder& scratch_;
  Options options_;
  RecordingOptions settings_;
  MeasuringOptions measuring_;
  ReportStyle style_;
  Revisions revisions_;
  SideTrees sides_;
  std::vector<Target> targets_;
  std::optional<Version> base_;
  bool has_shown_code_ = false;
};

}  // namespace jitgate
