// One argument can hold both sides: base/ and diff/, base_asm_* and diff_asm_*, main and PR_123, or two jobs.
#include <algorithm>
#include <set>

#include "cli/input/inputs.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// 0 for the base, 1 for the diff, -1 for neither.
int side_named(Text label) {
  if (is_one_of(label, {"base", "main", "before", "base_asm"})) return 0;
  return is_one_of(label, {"diff", "after", "diff_asm"}) || label.starts_with("PR_") ? 1 : -1;
}

// A folder's name, or a file's without its extensions and the suffixes that reports add.
Text label_of(Text component) {
  if (starts_with_any(component, {"base_asm_", "diff_asm_"})) return component.substr(0, 8);
  Text label = before(component, ".");
  consume_suffix(label, "_functions");
  return label;
}

Text find_label(Text key) {
  Text label;
  while (!key.empty() && side_named(label) < 0) label = label_of(take_until(key, '/'));
  return label;
}

Listing job_of(const Listing& listing, size_t job) {
  Listing part;
  part.label = fmt::format("{} (job {})", listing.label, job + 1);
  part.origins = {listing.origins[job]};
  part.gaps = listing.gaps;
  const auto is_of_no_job = [&](const Method& method) { return listing.origin_of(method).job.empty(); };
  if (job == 0 && std::ranges::any_of(listing.methods, is_of_no_job))
    part.gaps.push_back({listing.label, "it also holds code that is of neither job"});
  for (Method method : listing.methods) {
    if (std::exchange(method.origin, 0) == job) part.methods.push_back(method);
  }
  return part;
}

}  // namespace

std::array<std::vector<InputFile>, 2> split_by_name(const std::string& argument, std::vector<InputFile> files) {
  std::array<std::set<std::string>, 3> labels;  // unknown, base, diff
  // Logs are named after their side too, with more words. They only count where nothing is plainly a listing.
  const auto is_listing = [](const InputFile& file) { return must_be_listing(file.key); };
  const bool has_listings = std::ranges::any_of(files, is_listing);
  for (const InputFile& file : files) {
    const Text label = find_label(file.key);
    if (has_listings ? is_listing(file) : side_named(label) >= 0) labels[side_named(label) + 1].emplace(label);
  }
  // EgorBot labels a side by its commit, too.
  if (labels[2].empty()) labels[2] = labels[0];
  if (labels[1].size() != 1 || labels[2].size() != 1) {
    fail(
        "{}: cannot tell one base and one diff in it (base/ and diff/, base_asm_* and diff_asm_*, or main and PR_*); "
        "give the two sides as two arguments",
        argument);
  }
  std::array<std::vector<InputFile>, 2> sides;
  for (InputFile& file : files) {
    const Text label = find_label(file.key);
    const size_t side = labels[1].contains(std::string(label)) ? 0 : 1;
    if (!labels[side + 1].contains(std::string(label))) continue;
    const auto at = static_cast<size_t>(label.data() - file.key.data());
    const bool is_folder_name = file.key[at + label.size()] == '/';
    file.key.replace(at, label.size() + (is_folder_name ? 1 : 0), is_folder_name ? "" : "run");
    sides[side].push_back(std::move(file));
  }
  return sides;
}

Sides split_by_job(const Listing& listing, size_t base_job, size_t diff_job) {
  // Code of another format on the same page has origins after the jobs'.
  const auto jobs = static_cast<size_t>(
      std::ranges::find_if(listing.origins, [](const Origin& origin) { return origin.job.empty(); }) -
      listing.origins.begin());
  if (jobs < 2) fail("{}: holds only one side; give the other as a second argument", listing.label);
  if (jobs == 2 && base_job == 0) base_job = diff_job == 1 ? 2 : 1;
  if (jobs == 2 && diff_job == 0) diff_job = 3 - std::min<size_t>(base_job, 3);
  if (base_job == 0 || diff_job == 0 || std::max(base_job, diff_job) > jobs) {
    std::string list;
    for (size_t job = 0; job < jobs; ++job)
      list += fmt::format("{}{}: {}", job == 0 ? "" : "; ", job + 1, listing.origins[job].job);
    fail("{}: holds {} jobs ({}); choose two with --base-job and --diff-job", listing.label, jobs, list);
  }
  return {job_of(listing, base_job - 1), job_of(listing, diff_job - 1)};
}

void reconcile_scopes(Listing& base, Listing& diff) {
  std::set<Text> scopes;
  for (const Origin& origin : base.origins) scopes.insert(origin.scope);
  if (std::ranges::any_of(diff.origins, [&](const Origin& origin) { return scopes.contains(origin.scope); })) return;
  for (Listing* listing : {&base, &diff}) {
    for (Origin& origin : listing->origins) origin.scope.clear();
  }
}

}  // namespace jitgate
