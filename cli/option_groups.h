// The options that several commands have.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/input/selection.h"
#include "cli/measure/measuring_options.h"
#include "cli/output/report_options.h"
#include "cli/record/recording_options.h"
#include "cli/workspace/revisions.h"

namespace jitgate {

void take_paths(CLI::Option* option);
CLI::Option* add_list(CLI::App& command, const char* name, Strings& values, const char* type, const char* help);
void add_reading(CLI::App& command, std::string& format);
void add_policy_and_threads(CLI::App& command, SelectionOptions& selection);
void add_selection(CLI::App& command, SelectionOptions& selection);
void add_callees(CLI::App& command, SelectionOptions& selection);
void add_allow_partial(CLI::App& command, SelectionOptions& selection);
void add_display(CLI::App& command, ReportOptions& report);
void add_reports(CLI::App& command, ReportOptions& report);
void add_fail_on(CLI::App& command, ReportOptions& report);
void add_diff_style(CLI::App& command, ReportOptions& report);
void add_code_reports(CLI::App& command, ReportOptions& report);
void add_comparison(CLI::App& command, SelectionOptions& selection, ReportOptions& report);
void add_running(CLI::App& command, RecordingOptions& record);
void add_projects(CLI::App& command, RecordingOptions& record);
void add_compiling(CLI::App& command, RecordingOptions& record);
void add_recording(CLI::App& command, RecordingOptions& record);
void add_sides(CLI::App& command, SideOptions& sides);
void add_measuring(CLI::App& command, MeasuringOptions& measuring, const char* filter_names);
void add_measure_flag(CLI::App& command, MeasuringOptions& measuring, const char* names, const char* help);
void add_shard(CLI::App& command, MeasuringOptions& measuring);

}  // namespace jitgate
