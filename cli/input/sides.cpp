// One argument can hold both sides: base/ and diff/, base_asm_* and diff_asm_*, main and PR_123, or two jobs.
#include <algorithm>
#include <map>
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

Listing job_of(const Listing& listing, const std::vector<size_t>& cases) {
  Listing part;
  part.label = fmt::format("{} (job {})", listing.label, cases[0] + 1);
  part.gaps = listing.gaps;
  const auto is_of_no_job = [&](const Method& method) { return listing.origin_of(method).job.empty(); };
  if (cases[0] == 0 && std::ranges::any_of(listing.methods, is_of_no_job))
    part.gaps.push_back({listing.label, "it also holds code that is of neither job"});
  std::map<size_t, uint32_t> new_origins;
  for (const size_t origin : cases) {
    new_origins[origin] = static_cast<uint32_t>(part.origins.size());
    part.origins.push_back(listing.origins[origin]);
    // The same on both sides, so that each value of the parameters meets itself.
    if (cases.size() > 1) part.origins.back().key = fmt::format("case {}", part.origins.size());
  }
  for (const Method& method : listing.methods) {
    if (const auto origin = new_origins.find(method.origin); origin != new_origins.end())
      part.methods.emplace_back(method).origin = origin->second;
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

Sides split_by_job(const Listing& listing, JobChoice choice) {
  std::vector<Text> headings;
  // Code of another format on the same page has origins after the jobs'.
  for (const Origin& origin : listing.origins) {
    if (origin.job.empty()) break;
    headings.push_back(origin.job);
  }
  std::vector<size_t> base;
  std::vector<size_t> diff;
  for (const auto& [of_base, of_diff] : pair_cases(headings, choice, listing.label)) {
    base.push_back(of_base);
    diff.push_back(of_diff);
  }
  return {job_of(listing, base), job_of(listing, diff)};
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
