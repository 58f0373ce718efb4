// One run: its methods, their loops and hot spots, and what looks wrong without a baseline.
#include <algorithm>

#include "engine/gate/coverage.h"
#include "engine/gate/run_rules.h"
#include "engine/gate/verdict.h"
#include "engine/inspect.h"
#include "engine/report/colour.h"
#include "engine/report/escape.h"
#include "engine/report/excerpts.h"
#include "engine/report/reports.h"
#include "engine/rules/wording.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/write/print.h"

namespace jitgate {
namespace {

std::string instruction_line(const Code& code, int index, Text indent) {
  return fmt::format("{}{}\n", indent,
                     excerpt_line_text({' ', code.sampled ? code[index].samples : -1, labelled_text(code, index)}));
}

std::string facts_line(const Listing& listing, const Method& method, const Code& code) {
  std::string line = counted(code.size(), "instruction");
  if (method.code_bytes >= 0) line += ", " + counted(method.code_bytes, "byte");
  if (method.tier != Tier::unknown) line += fmt::format(", {}", tier_name(method.tier));
  if (method.share >= 0) line += fmt::format(", {:.1f}% of the run", method.share);
  if (method.role != Role::managed) line += fmt::format(", {}", role_name(method.role));
  if (!listing.origin_of(method).scope.empty()) line += ", " + listing.origin_of(method).scope;
  if (method.has_source) line += fmt::format(", {}", method.place);
  return "  " + plain_text(line) + "\n";
}

std::string loops_text(const Analysis& analysis) {
  std::string out;
  std::vector<std::vector<int>> children(analysis.loops.size() + 1);
  for (int loop = analysis.loop_count() - 1; loop >= 0; --loop)
    children[analysis.graph.loops[loop].parent + 1].push_back(loop);
  for (std::vector<int> pending = children[0]; !pending.empty();) {
    const int loop = pending.back();
    pending.pop_back();
    pending.insert(pending.end(), children[loop + 1].begin(), children[loop + 1].end());
    if (analysis.loops[loop].ignored) continue;
    out += fmt::format("{:{}}{}: {}\n", "", 2 * std::min(analysis.graph.loops[loop].depth, 20),
                       plain_text(loop_name(analysis, loop)), describe_loop(analysis, loop));
  }
  return out.empty() ? "  no loops\n" : out;
}

std::string hot_spots_text(const Analysis& analysis) {
  const Code& code = analysis.code;
  std::vector<int> hottest;
  for (int index = 0; index < code.size(); ++index) {
    if (code[index].samples >= 5) hottest.push_back(index);
  }
  std::ranges::stable_sort(hottest, std::greater<>(), [&](int index) { return code[index].samples; });
  hottest.resize(std::min<size_t>(hottest.size(), 3));
  std::string out = hottest.empty() ? "" : "  hottest instructions:\n";
  for (const int index : hottest) {
    const int loop = analysis.block_at(index).loop;
    out += plain_text(fmt::format("    {:5.1f}%  {:<44}  in {}", code[index].samples, instruction_text(code, index),
                                  loop < 0 ? "no loop" : "the " + loop_name(analysis, loop))) +
           "\n";
  }
  return out;
}

std::string method_text(const Listing& listing, int index, const Options& options, const ReportStyle& style) {
  const Method& method = listing.methods[index];
  Analysis analysis;
  analysis.decoder.decode(listing, method, analysis.code);
  std::string out = "\n" + painted(style.colour, colour::bold, plain_text(display_name(method.name))) + "\n";
  if (!analysis.code.damage.empty()) return out + fmt::format("  skipped: {}\n", plain_text(analysis.code.damage));
  analyse(analysis);
  out += facts_line(listing, method, analysis.code) + loops_text(analysis) + hot_spots_text(analysis);
  for (const Suspicion& suspicion : find_trouble(listing, method, analysis, options.policy)) {
    out += fmt::format("  {} {}\n", painted(style.colour, colour::bold_yellow, fmt::format("{}:", suspicion.rule)),
                       plain_text(suspicion.message));
    for (const int mark : std::span(suspicion.marks).first(std::min<size_t>(suspicion.marks.size(), 4)))
      out += instruction_line(analysis.code, mark, "  ");
  }
  return out;
}

// Methods with trouble come first, then those with vector loops or any loops. -1 for one that cannot be read.
int interest(const Listing& listing, int index, const Options& options, Analysis& analysis) {
  const Method& method = listing.methods[index];
  analysis.decoder.decode(listing, method, analysis.code);
  if (!analysis.code.damage.empty()) return -1;
  analyse(analysis);
  const bool has_vectors = std::ranges::any_of(analysis.loops, [](const LoopFacts& loop) { return loop.bits != 0; });
  return (find_trouble(listing, method, analysis, options.policy).empty() ? 0 : 4) + (has_vectors ? 2 : 0) +
         (analysis.loops.empty() ? 0 : 1);
}

}  // namespace

bool write_show(const Listing& listing, const Options& options, const ReportStyle& style, const Sink& sink) {
  require_patterns_match({&listing}, options);
  std::vector<std::pair<int, int>> methods;
  int64_t hidden = 0;
  for (const int index : best_bodies(listing)) {
    if (!options.selects(listing.methods[index].name)) continue;
    const bool shown = style.all || listing.methods[index].role == Role::managed;
    if (shown) methods.emplace_back(0, index);
    hidden += shown ? 0 : 1;
  }
  std::vector<Analysis> buffers(style.parallel.workers);
  style.parallel.parallel_for(methods.size(), [&](size_t i, size_t worker) {
    methods[i].first = interest(listing, methods[i].second, options, buffers[worker]);
  });
  const auto skipped = std::ranges::count(methods, -1, &std::pair<int, int>::first);
  // perf's own order is by heat.
  std::ranges::stable_sort(methods, std::greater<>(), [&](const auto& entry) {
    const Method& method = listing.methods[entry.second];
    return std::pair(method.share, method.sampled ? 0 : entry.first);
  });

  sink(fmt::format("{}: {} of {} code, from {}{}\n", plain_text(listing.label),
                   counted(static_cast<int64_t>(methods.size()), "method"), arch_name(arch_of(listing)),
                   plain_text(listing.origins[0].source), skipped > 0 ? fmt::format("; {} skipped", skipped) : ""));
  Outcome broken = {.findings = check_requirements(listing, options.policy)};
  decide(broken, options.policy);
  for (const Finding& finding : broken.findings) {
    sink(fmt::format("\n{} {}  {}\n  {}\n", painted(style.colour, colour::bold_red, severity_label(finding)),
                     finding.rule, plain_text(finding.method), plain_text(finding.message)));
  }
  const size_t shown = std::min(methods.size(), style.count);
  for (const auto& [score, index] : std::span(methods).first(shown)) sink(method_text(listing, index, options, style));
  if (shown < methods.size())
    sink(fmt::format("\n{} not shown; use --count N or --filter.\n",
                     counted(static_cast<int64_t>(methods.size() - shown), "more method")));
  if (hidden > 0)
    sink(fmt::format("\nNot shown: {} of runtime stubs, native code or BenchmarkDotNet's harness; use --all.\n",
                     counted(hidden, "symbol")));
  return broken.failed;
}

}  // namespace jitgate
