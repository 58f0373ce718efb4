// One run: its methods, their loops and hot spots, and what looks wrong without a baseline.
#include <set>

#include <algorithm>

#include "engine/model/wording.h"
#include "engine/report/colour.h"
#include "engine/report/escape.h"
#include "engine/report/reports.h"
#include "normalize/model/csharp_names.h"

namespace jitgate {
namespace {

constexpr int deepest_indent = 20;

std::string facts_line(const Listing& listing, const InspectedMethod& seen) {
  const Method& method = *seen.method;
  std::string line = counted(seen.instruction_count, "instruction");
  if (method.code_bytes >= 0) line += ", " + counted(method.code_bytes, "byte");
  if (method.tier != Tier::unknown) line += fmt::format(", {}", tier_name(method.tier));
  if (method.share >= 0) line += fmt::format(", {:.1f}% of the run", method.share);
  if (method.role != Role::managed) line += fmt::format(", {}", role_name(method.role));
  if (!listing.origin_of(method).scope.empty()) line += ", " + listing.origin_of(method).scope;
  if (method.has_source) line += fmt::format(", {}", method.place);
  return "  " + plain_text(line) + "\n";
}

std::string loops_text(const InspectedMethod& seen) {
  std::string out;
  for (const InspectedLoop& loop : seen.loops) {
    const std::string indent(2 * std::min(loop.depth, deepest_indent), ' ');
    out += fmt::format("{}{}: {}{}\n", indent, plain_text(loop.name), loop.facts,
                       loop.never_ran ? ", so it never runs, or hardly" : "");
    if (loop.turn)
      out += fmt::format("{}  estimate: {} cycles per iteration, bound by {}{}\n", indent,
                         rough_number(loop.turn->cycles_per_turn), loop.turn->bound,
                         loop.has_inner_loops ? "; the loops that it runs come on top" : "");
  }
  if (seen.share_outside_loops) out += fmt::format("  outside loops: {:.0f}% of samples\n", *seen.share_outside_loops);
  return out.empty() ? "  no loops\n" : out;
}

std::string hot_spots_text(const InspectedMethod& seen) {
  std::string out = seen.hot_spots.empty() ? "" : "  hottest instructions:\n";
  for (const HotSpot& spot : seen.hot_spots) {
    out += plain_text(fmt::format("    {:5.1f}%  {:<44}  in {}", spot.share, spot.instruction,
                                  spot.loop.empty() ? "no loop" : "the " + spot.loop)) +
           "\n";
    if (!spot.culprit.empty())
      out += fmt::format("            probably the time of the one before: {}\n", plain_text(spot.culprit));
  }
  return out;
}

// A bar in the margin for each loop that a line is in.
std::string code_text(const InspectedMethod& seen, const ReportStyle& style) {
  using enum CodeLine::Kind;
  constexpr int most_bars = 6;
  if (seen.code.empty()) return "";
  const int margin = std::min(most_bars, std::ranges::max(seen.code, {}, &CodeLine::depth).depth);
  std::string out = "\n";
  for (const CodeLine& line : seen.code) {
    if (line.kind == statement && !style.with_source) continue;
    out += "  ";
    if (seen.method->sampled) out += line.samples > 0 ? fmt::format("{:6.2f} ", line.samples) : "       ";
    out += painted(style.colour, colour::cyan,
                   fmt::format("{:<{}}", std::string(std::min(line.depth, margin), '|'), margin + 1));
    const bool is_comment = line.kind == statement || line.kind == loop;
    out += is_comment
               ? painted(style.colour, line.kind == loop ? colour::cyan : colour::bold, plain_text("; " + line.text))
               : plain_text(line.text);
    if (!line.remark.empty()) out += painted(style.colour, colour::dim, plain_text("  ; " + line.remark));
    out += '\n';
  }
  return out;
}

std::string method_text(const Listing& listing, const InspectedMethod& seen, const ReportStyle& style) {
  std::string out =
      fmt::format("\n{}\n", painted(style.colour, colour::bold, plain_text(csharp_name(seen.method->name))));
  if (!seen.damage.empty()) return out + fmt::format("  skipped: {}\n", plain_text(seen.damage));
  out += facts_line(listing, seen) + loops_text(seen) + hot_spots_text(seen);
  for (const Suspicion& suspicion : seen.suspicions) {
    out += fmt::format("  {} {}\n", painted(style.colour, colour::bold_yellow, fmt::format("{}:", suspicion.rule)),
                       plain_text(suspicion.message));
    for (const ExcerptLine& line : suspicion.lines) out += fmt::format("  {}\n", excerpt_line_text(line));
  }
  return out + code_text(seen, style);
}

}  // namespace

void write_inspected_methods(const Inspection& inspection, const ReportStyle& style, const Sink& sink) {
  for (const InspectedMethod& method : inspection.methods) sink(method_text(inspection.listing, method, style));
  if (const int64_t rest = inspection.selected - std::ssize(inspection.methods); rest > 0)
    sink(fmt::format("\n{} not shown; use --count N, or a narrower pattern.\n", counted(rest, "more method")));
}

void write_show(const Inspection& inspection, const ReportStyle& style, const Sink& sink) {
  const Listing& listing = inspection.listing;
  std::set<Text> archs;
  for (const auto& [scope, arch] : archs_of(listing)) archs.insert(arch_name(arch));
  sink(fmt::format("{}: {} of {} code, from {}{}\n", plain_text(listing.label), counted(inspection.selected, "method"),
                   archs.empty() ? "unknown" : joined(archs, " and "), plain_text(listing.origins[0].source),
                   inspection.skipped > 0 ? fmt::format("; {} skipped", inspection.skipped) : ""));
  for (const Finding& finding : inspection.requirements.findings) {
    sink(fmt::format("\n{} {}  {}\n  {}\n", painted(style.colour, colour::bold_red, severity_label(finding)),
                     finding.rule, plain_text(subject_of(finding)), plain_text(finding.message)));
    if (!finding.statement.empty()) sink(fmt::format("  {}\n", plain_text(quoted_statement(finding))));
  }
  write_inspected_methods(inspection, style, sink);
  if (inspection.unmanaged > 0)
    sink(fmt::format("\nNot shown: {} of runtime stubs, native code or BenchmarkDotNet's harness; use --all.\n",
                     counted(inspection.unmanaged, "symbol")));
}

}  // namespace jitgate
