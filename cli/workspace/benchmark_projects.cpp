// Finds the projects that may hold benchmarks. Only their built assemblies show whether they do.
#include <algorithm>

#include "cli/workspace/projects.h"

namespace jitgate {
namespace {

// A central list of versions names the package too, and refers to nothing.
bool refers_to_benchmarkdotnet(Text project_text) {
  const std::string text = lower_case(project_text);
  for (Text rest = text; !(rest = after(rest, "<packagereference")).empty();) {
    if (contains_any(before(rest, ">"), {"\"benchmarkdotnet", "'benchmarkdotnet"})) return true;
  }
  return false;
}

}  // namespace

Strings Projects::likely_benchmark_projects() const {
  Strings likely;
  std::ranges::copy_if(projects_, std::back_inserter(likely),
                       [&](const std::string& project) { return refers_to_benchmarkdotnet(text_of(project)); });
  return likely;
}

Strings Projects::benchmark_projects() {
  // An import can give the package to any project, and then each has to be asked.
  const bool is_in_import =
      std::ranges::any_of(imports_, [&](const std::string& name) { return refers_to_benchmarkdotnet(text_of(name)); });
  Strings candidates;
  std::ranges::copy_if(projects_, std::back_inserter(candidates), [&](const std::string& project) {
    return is_in_import || refers_to_benchmarkdotnet(text_of(project)) || contains(lower_case(project), "bench");
  });
  parallel_.parallel_for(candidates.size(), [&](size_t index, size_t /*worker*/) { facts_of(candidates[index]); });
  const auto uses_it = [&](const std::string& project) {
    // The reference can be for some of its frameworks only.
    const Strings frameworks = facts_of(project).frameworks;
    return facts_of(project).uses_benchmarkdotnet ||
           (frameworks.size() > 1 && facts_of(project, best_framework(frameworks, UINT64_MAX)).uses_benchmarkdotnet);
  };
  Strings found;
  std::ranges::copy_if(candidates, std::back_inserter(found), [&](const std::string& project) {
    return uses_it(project) || std::ranges::any_of(facts_of(project).references, [&](const fs::path& path) {
             return std::ranges::count(candidates, name_of(path)) > 0 && uses_it(name_of(path));
           });
  });
  return found;
}

}  // namespace jitgate
