#include "cli/measure/sample_case.h"

#include <utility>

#include "cli/io/output.h"
#include "cli/measure/run_launch.h"
#include "cli/sample/sampled_process.h"
#include "engine/measure/enough_samples.h"
#include "engine/measure/time_spent.h"
#include "engine/model/wording.h"

namespace jitgate {
namespace {

std::string why_too_few(size_t with_warm_up) {
  if (with_warm_up == 0) return "this machine does not allow sampling";
  return fmt::format(
      "it got fewer than {}, as when a benchmark mostly waits or its time is in the kernel or in its iteration's setup",
      least_samples);
}

}  // namespace

CaseSampler::CaseSampler(const std::vector<Suite>& suites, const RunSettings& settings, bool has_base,
                         Parallel parallel, TemporaryFolder& scratch)
    : suites_(suites), settings_(settings), has_base_(has_base), parallel_(std::move(parallel)), scratch_(scratch) {
  for (const Suite& suite : suites)
    sources_.push_back(
        for_both([&](Side side) { return SourceFiles(suite.source_roots[side], scratch.make("sources")); }));
}

void CaseSampler::sample(Benchmark& benchmark, const BenchCase& chosen, const Budget& budget) {
  const Both<double> nanoseconds = benchmark.time.value().nanoseconds;
  const Both<fs::path> folders = for_both([&](Side /*side*/) { return scratch_.make("samples"); });
  Both<Command> commands = *chosen.commands;
  const Both<ProcessFiles> files = for_both([&](Side side) {
    const ProcessFiles named = {(folders[side] / "listing").string(), (folders[side] / "trace").string(),
                                (folders[side] / "samples").string()};
    ask_for_listing(named.listing, commands[side]);
    ask_for_code_addresses(named.trace, commands[side]);
    return named;
  });
  const std::optional<Both<SampleWindow>> windows =
      budget.is_spent()
          ? std::nullopt
          : run_sampled_launch(commands, chosen.address, {files.base.samples, files.diff.samples}, budget);
  if (!windows) {
    benchmark.why_no_profile = budget.is_spent()
                                   ? fmt::format("the budget of {:g} s ran out; raise --budget", budget.seconds())
                                   : "it failed or did not warm up while it was sampled";
    return;
  }

  Both<std::unique_ptr<SampledProcess>> read;
  parallel_.parallel_for(2, [&](size_t index, size_t /*worker*/) {
    const Side side = both_sides[index];
    if (has_base_ || side == Side::diff)
      read[side] = std::make_unique<SampledProcess>(files[side], (*windows)[side], sources_[chosen.suite][side]);
  });
  const Both<const SampledProcess*> processes = {has_base_ ? read.base.get() : read.diff.get(), read.diff.get()};
  const auto stacks =
      std::make_shared<const Both<SampledStacks>>(for_both([&](Side side) { return processes[side]->stacks(); }));
  if (std::cmp_less(std::min(stacks->base.samples, stacks->diff.samples), least_samples)) {
    benchmark.why_no_profile = why_too_few(windows->base.end + windows->diff.end);
  } else {
    benchmark.profile = {
        .samples = {stacks->base.samples, stacks->diff.samples},
        .on_instructions = 100 * std::min(processes.base->placed_share(), processes.diff->placed_share()),
        .parts = divide_time(*stacks, nanoseconds),
        .stacks = stacks};
    // A method that is hot on one side is worth seeing on both.
    std::set<std::string> methods = processes.base->telling_methods();
    methods.merge(processes.diff->telling_methods());
    for (const Side side : both_sides) {
      const Variant& variant = settings_.variants[side];
      const Runtime runtime = find_runtime(variant.runtime, suites_[chosen.suite].framework);
      const Origin facts = {
          .scope = benchmark.title(),
          .runtime = runtime.version.empty() ? "" : ".NET " + runtime.version.substr(0, runtime.version.rfind('.')),
          .runtime_build = fmt::format("{:016x}", hash_text(runtime.stamp() + joined(variant.environment, " "))),
          .nanoseconds = nanoseconds[side]};
      listings_[side].append(processes[side]->listing_of(methods, facts, numbers_in_environment(variant.variables())));
    }
  }
  read = {};
  for (const Side side : both_sides) remove_tree(folders[side]);
}

}  // namespace jitgate
