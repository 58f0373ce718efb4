#include "cli/record/record_sides.h"

#include "cli/io/output.h"
#include "cli/record/needed_methods.h"
#include "cli/workspace/binaries.h"

namespace jitgate {
namespace {

// A path into the working tree, alone or after `=`, becomes the same path in the side's copy.
std::string in_tree(const std::string& word, const fs::path& user_root, const fs::path& copy) {
  size_t start = 0;
  while (!fs::path(word.substr(start)).is_absolute() && word.find('=', start) != npos)
    start = word.find('=', start) + 1;
  const fs::path path = word.substr(start);
  if (const std::optional<fs::path> inside = path.is_absolute() ? path_within(path, user_root) : std::nullopt)
    return word.substr(0, start) + (copy / *inside).lexically_normal().string();
  // A script for a shell can have it anywhere.
  std::string mapped;
  Text rest = word;
  const std::string root = path_key(user_root.string());
  for (size_t at = path_key(rest).find(root); at != npos; at = path_key(rest).find(root)) {
    const Text following = rest.substr(at + root.size());
    const bool is_whole =
        (at == 0 || !is_word_char(rest[at - 1])) && (following.empty() || contains("/\\ \"';", following[0]));
    mapped.append(rest.substr(0, at)).append(is_whole ? copy.string() : std::string(rest.substr(at, root.size())));
    rest = following;
  }
  return mapped.append(rest);
}

Job job_in_tree(Job job, Side side, const SideTrees& sides, const Revision& revision) {
  const SourceTree& tree = sides[side];
  job.commit = revision.commit;
  job.assemblies = tree.assemblies;
  job.source_root = tree.root;
  job.folder = tree.root / path_within(fs::current_path(), sides.user_root).value_or(".");
  make_folder(job.folder.string());
  if (job.command.empty()) {
    // The filter is applied when comparing, so that callees outside it are still known.
    job.filter.clear();
    // A lone assembly's folder can hold anything, and the key is made of all that is in it.
    const bool is_package = !revision.binaries.empty() && !is_assembly_file(revision.binaries);
    job.uses_cache = side == Side::base && (!job.commit.empty() || is_package) && !job.settings.no_cache;
  } else if (sides.has_own_base) {
    for (std::string& word : job.command) word = in_tree(word, sides.user_root, tree.root);
    for (auto& [name, value] : job.environment) value = in_tree(value, sides.user_root, tree.root);
  }
  return job;
}

// A baseline has every method, so the diff must have too.
void spare_needless_work(std::vector<Job>& jobs, Outlines& outlines, const Options& options, Text label) {
  if (jobs.size() < 2) return;
  Job& diff = jobs.front();
  Job& base = jobs.back();
  diff.outlines = base.outlines = &outlines;
  diff.base = &base;
  if (options.filter.empty()) return;
  Both<std::vector<const Outline*>> of_sides;
  options.parallel.parallel_for(2, [&](size_t index, size_t /*worker*/) {
    const Job& job = index == 0 ? base : diff;
    of_sides[both_sides[index]] = outlines.of_all(job.assemblies, job.source_root);
  });
  diff.needed = base.needed = find_needed(of_sides, options, label);
}

}  // namespace

RecordedSides record_sides(const SideTrees& sides, const Revisions& revisions, const RecordingOptions& settings,
                           const Options& options, TemporaryFolder& scratch) {
  RecordedSides recorded;
  if (!sides.has_affected_code) return recorded;
  std::vector<Job> jobs;
  for (const Side side : {Side::diff, Side::base}) {
    const Revision& revision = revisions.sides[side];
    if (side == Side::diff || !revisions.from_baseline)
      jobs.push_back(
          job_in_tree(make_job(settings, options.filter, revision.variant, options.parallel), side, sides, revision));
  }
  recorded.levels = levels_for(jobs, scratch, recorded.notices);
  Outlines outlines(scratch);
  if (settings.command.empty()) spare_needless_work(jobs, outlines, options, sides.trees.diff.label);
  Both<bool> has_code = {true, true};
  RunFacts of_diff;
  for (Job& job : jobs) {
    const Side side = &job == &jobs.front() ? Side::diff : Side::base;
    job.levels = recorded.levels;
    job.folded_in_diff = of_diff.folded;
    RunFacts facts;
    for (job.run = 0; job.run < settings.runs; ++job.run) {
      jobs.back().run = job.run;
      facts = record_run(job, recorded.runs[side].emplace_back(scratch.make("run").string()), scratch);
    }
    has_code[side] = !facts.levels.empty();
    if (side == Side::diff) of_diff = std::move(facts);
  }
  if (!has_code.diff && (has_code.base || !sides.has_own_base)) fail_for_lack_of_code(jobs.front());
  if (has_code.diff) add_notice_of_unchecked(settings, of_diff.levels, recorded.notices);
  if (has_code.base) return recorded;
  recorded.notices.emplace_back(
      "The base has no methods in the libraries that the change can affect, so there is nothing to compare.");
  recorded.runs = {};
  return recorded;
}

}  // namespace jitgate
