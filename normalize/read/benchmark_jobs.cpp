#include "normalize/read/benchmark_jobs.h"

#include <algorithm>
#include <map>

#include "normalize/support/error.h"

namespace jitgate {
namespace {

using Cases = std::vector<size_t>;

// Cases with one heading are one job's, if every job has as many. Otherwise jobs share a heading, and each case is one.
std::vector<Cases> group_by_job(const std::vector<Text>& headings) {
  std::vector<Cases> jobs;
  std::map<Text, size_t> job_of_heading;
  for (size_t index = 0; index < headings.size(); ++index) {
    const auto [job, is_new] = job_of_heading.try_emplace(headings[index], jobs.size());
    if (is_new) jobs.emplace_back();
    jobs[job->second].push_back(index);
  }
  if (jobs.size() > 1 && std::ranges::all_of(jobs, [&](const Cases& job) { return job.size() == jobs[0].size(); }))
    return jobs;
  jobs.clear();
  for (size_t index = 0; index < headings.size(); ++index) jobs.push_back({index});
  return jobs;
}

struct DiffSection {
  Text first_heading;
  Text second_heading;
  Text lines;
};

constexpr Text section_mark = "**Diff for ";

// By benchmark, in the report's order.
std::vector<std::vector<DiffSection>> find_diff_sections(Text text) {
  std::vector<std::vector<DiffSection>> benchmarks;
  std::map<Text, size_t> index_of_title;
  while (!text.empty()) {
    const Text title = trim(take_line(text));
    if (!title.starts_with(section_mark)) continue;
    const Text first = trim(take_line(text = trim_left(text)));
    const Text second = trim(take_line(text = trim_left(text)));
    const auto [entry, is_new] = index_of_title.try_emplace(title, benchmarks.size());
    if (is_new) benchmarks.emplace_back();
    benchmarks[entry->second].push_back({first, second, before(text, section_mark)});
  }
  return benchmarks;
}

// The sections of a whole report are (0, 1), (0, 2) ... (1, 2) ... Empty if these are not.
std::vector<Text> headings_of_cases(const std::vector<DiffSection>& sections) {
  size_t cases = 2;
  while (cases * (cases - 1) / 2 < sections.size()) ++cases;
  if (cases * (cases - 1) / 2 != sections.size()) return {};
  std::vector<Text> headings = {sections[0].first_heading};
  for (size_t index = 0; index + 1 < cases; ++index) headings.push_back(sections[index].second_heading);
  auto section = sections.begin();
  for (size_t first = 0; first < cases; ++first) {
    for (size_t second = first + 1; second < cases; ++second, ++section) {
      if (section->first_heading != headings[first] || section->second_heading != headings[second]) return {};
    }
  }
  return headings;
}

void add_section(const DiffSection& section, bool is_reversed, std::string& diff) {
  diff += fmt::format("-## {}\n+## {}\n", is_reversed ? section.second_heading : section.first_heading,
                      is_reversed ? section.first_heading : section.second_heading);
  for (Text rest = section.lines; !rest.empty();) {
    const size_t start = diff.size();
    diff.append(take_line(rest)).append("\n");
    if (is_reversed && contains("+-", diff[start])) diff[start] = diff[start] == '+' ? '-' : '+';
  }
}

}  // namespace

std::vector<std::pair<size_t, size_t>> pair_cases(const std::vector<Text>& headings, JobChoice choice, Text path) {
  if (headings.size() < 2) fail("{}: holds only one side; give the other as a second argument", path);
  const std::vector<Cases> jobs = group_by_job(headings);
  const auto job_of = [&](size_t number) {
    return std::ranges::find_if(jobs, [&](const Cases& job) { return std::ranges::binary_search(job, number - 1); });
  };
  const auto other_than = [&](size_t number) { return jobs[job_of(number) == jobs.begin() ? 1 : 0][0] + 1; };
  if (jobs.size() == 2 && choice.base == 0) choice.base = other_than(choice.diff);
  if (jobs.size() == 2 && choice.diff == 0) choice.diff = other_than(choice.base);
  const auto base = job_of(choice.base);
  const auto diff = job_of(choice.diff);
  if (base == jobs.end() || diff == jobs.end()) {
    std::vector<std::string> list;
    list.reserve(jobs.size());
    for (const Cases& job : jobs) list.push_back(fmt::format("{}: {}", job[0] + 1, headings[job[0]]));
    fail("{}: holds {} jobs ({}); choose two with --base-job and --diff-job", path, jobs.size(), joined(list, "; "));
  }
  if (base == diff) return {{choice.base - 1, choice.diff - 1}};
  std::vector<std::pair<size_t, size_t>> pairs;
  pairs.reserve(base->size());
  for (size_t index = 0; index < base->size(); ++index) pairs.emplace_back((*base)[index], (*diff)[index]);
  return pairs;
}

std::optional<std::string> diff_of_chosen_jobs(Text report, JobChoice choice, Text path) {
  const std::vector<std::vector<DiffSection>> benchmarks = find_diff_sections(report);
  if (benchmarks.empty()) return std::nullopt;
  if (!contains_any(report, {"\n-", "\n+"}))
    fail("{}: all its diffs are empty, so it holds no code; give the *-asm.md report beside it", path);
  std::string diff;
  for (const std::vector<DiffSection>& sections : benchmarks) {
    const std::vector<Text> headings = headings_of_cases(sections);
    if (headings.empty())
      fail("{}: some of its sections are missing, so its jobs cannot be told apart; give the whole report", path);
    for (const auto& [base, other] : pair_cases(headings, choice, path)) {
      const auto [first, second] = std::minmax(base, other);
      const size_t earlier_sections = first * (2 * headings.size() - first - 1) / 2;
      if (first != second) add_section(sections[earlier_sections + second - first - 1], base > other, diff);
    }
  }
  return diff;
}

}  // namespace jitgate
