// Records an assembly without running it.
#include <algorithm>

#include "cli/annotate/foreign_code.h"
#include "cli/io/output.h"
#include "cli/record/host_report.h"
#include "cli/record/host_runs.h"
#include "normalize/model/levels.h"
#include "normalize/model/names.h"
#include "normalize/read/decode.h"
#include "normalize/scrub/scrub.h"
#include "normalize/support/error.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {
namespace {

// By the bodies of the kept methods, of which a damaged one is replaced. Namesakes come in the same order twice.
std::map<const char*, const Method*> pair_twins(Listing& kept, const Listing& twins) {
  std::multimap<Text, const Method*> again;
  for (const Method& method : twins.methods) again.emplace(method.name, &method);
  std::map<const char*, const Method*> paired;
  for (Method& method : kept.methods) {
    const auto twin = again.lower_bound(method.name);
    if (twin == again.end() || twin->first != method.name) continue;
    if (!method.damage.empty()) method = *twin->second;
    paired[method.body.data()] = twin->second;
    again.erase(twin);
  }
  return paired;
}

// The host only knows the code that it runs, so for another target the JIT's listing has to tell.
void take_target_from_listing(const Origin& origin, HostFacts& report) {
  if (origin.arch == Arch::arm64) std::tie(report.level, report.isa) = std::pair("arm64", "NEON with 128-bit vectors");
  if (origin.isa == "AVX-512") std::tie(report.level, report.isa) = std::pair("avx512", "AVX-512 with 512-bit vectors");
}

Recorded compile_in(const fs::path& folder, const Compiling& compiling, Text selection) {
  const Job& job = compiling.job;
  const Built& built = compiling.built;
  const Level& level = compiling.level;
  const std::string name = built.assembly.filename().string();
  HostRuns runs;
  run_hosts(compiling, selection, folder, runs);
  if (!job.settings.keep_listing.empty()) write_file(job.settings.keep_listing, runs.kept_text);
  Listing& listing = runs.kept().listing;
  const HostRun& twin_run = runs.twin();
  const std::map<const char*, const Method*> twins = pair_twins(listing, twin_run.listing);
  const auto twin_of = [&](const Method& method) {
    const auto found = twins.find(method.body.data());
    return found == twins.end() ? nullptr : found->second;
  };
  listing.context = find_context(runs.context.report, runs.context.listing);
  HostFacts report = apply_host_report(runs.facts.report, listing);
  if (level.cross_jit != CrossJit::none) take_target_from_listing(listing.origins[0], report);
  const auto compilation_of = [&](const Method& method) {
    return twin_of(method) == nullptr ? nullptr : twin_run.annotator.compilation_of(*twin_of(method));
  };
  if (!runs.foreign_methods.empty()) note_foreign_code(compilation_of, runs.foreign_methods, listing);
  if (!job.filter.empty()) {
    std::erase_if(listing.methods, [&](const Method& method) { return !asks_for(job.filter, method.name); });
  }
  Recorded recorded = {.runtime = report.runtime,
                       .level = report.level,
                       .folded = find_folded(runs.facts.report, runs.context.report),
                       .index = index_from_report(runs.facts.report)};
  if (job.uses_cache) add_inline_candidates(twin_run.listing, twin_run.annotator, recorded.index);
  // An assembly may hold only interfaces. One whose methods all failed must not be taken for that.
  if (listing.methods.empty()) return recorded;
  listing.notices.insert(listing.notices.end(), report.notices.begin(), report.notices.end());
  if (selection.empty() && std::ranges::none_of(listing.methods, [](const Method& method) {
        return gates(method) && method.damage.empty();
      })) {
    const Method& first = listing.methods[0];
    const std::string fault = fmt::format("{}: the JIT optimised none of its methods, such as {}: {}", name, first.name,
                                          first.damage.empty() ? "check that it is a Release build" : first.damage);
    if (job.assemblies.size() == 1) throw Error(fault);
    listing.notices.push_back(fault + ".");
  }
  for (Origin& origin : listing.origins) {
    origin.scope = scope_of(level.name, built.other_framework);
    origin.isa = report.isa;
    origin.runtime = ".NET " + report.runtime.substr(0, report.runtime.rfind('.'));
    origin.compiled_ahead = true;
    origin.recorder = 2;
  }
  std::vector<Decoder> decoders(job.parallel.workers);
  std::vector<Code> others(job.parallel.workers);
  write_canonical(
      listing, Detail::annotated, job.parallel, [&](Text text) { recorded.text += text; },
      [&](const Method& method, Code& code, size_t worker) {
        if (listing.is_context(method)) return;
        runs.kept().annotator.add_statements(method, code);
        const Method* const twin = twin_of(method);
        if (twin == nullptr) return;
        decoders[worker].decode(twin_run.listing, *twin, others[worker]);
        mask_varying(code, others[worker]);
        if (level.cross_jit == CrossJit::arm64) name_calls_from(others[worker], code);
        twin_run.annotator.add_refusals(*twin, code);
      });
  return recorded;
}

}  // namespace

Recorded compile_ahead(const Compiling& compiling, Text selection, TemporaryFolder& scratch) {
  const fs::path folder = scratch.make("level");
  Recorded recorded = compile_in(folder, compiling, selection);
  // A raw listing can take a gigabyte.
  remove_tree(folder);
  return recorded;
}

}  // namespace jitgate
