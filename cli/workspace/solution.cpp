#include "cli/workspace/solution.h"

#include <map>

#include "engine/report/json_stream.h"
#include "normalize/read/encoding.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

fs::path beside(const fs::path& file, Text written) {
  return (file.parent_path() / replace_all(written, "\\", "/")).lexically_normal();
}

//     Project("{KIND}") = "Lib", "src\Lib.csproj", "{ID}"
//         ProjectSection(ProjectDependencies) = postProject
//             {OTHER ID} = {OTHER ID}
Solution read_classic(const fs::path& path, Text text) {
  Solution solution;
  std::map<std::string, fs::path> by_id;
  std::vector<std::pair<fs::path, std::string>> needed_ids;
  for (bool in_dependencies = false; !text.empty();) {
    Text line = trim(take_line(text));
    if (line.starts_with("Project(")) {
      std::array<Text, 4> quoted;
      for (Text& field : quoted) field = take_until(line = after(line, "\""), '"');
      by_id[lower_case(quoted[3])] = solution.projects.emplace_back(beside(path, quoted[2]));
    } else if (in_dependencies && line.starts_with('{') && !solution.projects.empty()) {
      needed_ids.emplace_back(solution.projects.back(), lower_case(before(line, "}")) + "}");
    } else if (!line.empty()) {
      in_dependencies = line.starts_with("ProjectSection(ProjectDependencies)");
    }
  }
  for (const auto& [project, id] : needed_ids) {
    if (by_id.contains(id)) solution.dependencies.emplace_back(project, by_id[id]);
  }
  return solution;
}

std::string attribute_of(Text tag, Text name) {
  Text value = trim_left(after(after(tag, name), "="));
  const char quote = value.empty() ? '"' : value[0];
  take_until(value, quote);
  return replace_all(take_until(value, quote), "&amp;", "&");
}

//     <Project Path="src/Lib.csproj"><BuildDependency Project="gen/Gen.csproj" /></Project>
Solution read_xml(const fs::path& path, Text text) {
  Solution solution;
  while (!(text = after(text, "<")).empty()) {
    const Text tag = text.starts_with("!--") ? before(text, "-->") : before(text, ">");
    text.remove_prefix(tag.size());
    if (first_token(tag) == "Project") solution.projects.push_back(beside(path, attribute_of(tag, "Path")));
    if (first_token(tag) == "BuildDependency" && !solution.projects.empty())
      solution.dependencies.emplace_back(solution.projects.back(), beside(path, attribute_of(tag, "Project")));
  }
  return solution;
}

// Its projects are relative to the solution that it filters.
Solution read_filter(const fs::path& path, Text text) {
  try {
    const Json filter = Json::parse(text, nullptr, true, true).at("solution");
    const fs::path whole = beside(path, filter.at("path").get<std::string>());
    Solution solution;
    for (const Json& project : filter.at("projects"))
      solution.projects.push_back(beside(whole, project.get<std::string>()));
    return solution;
  } catch (const Json::exception& error) {
    fail("{}: not a solution filter: {}", path.filename().string(), error.what());
  }
}

}  // namespace

bool is_solution(Text name) { return name.ends_with(".sln") || name.ends_with(".slnx"); }
bool is_solution_filter(Text name) { return name.ends_with(".slnf"); }

Solution read_solution(const fs::path& path) {
  const std::string name = path.filename().string();
  const std::string bytes = read_file(path.string());
  const std::string text = from_utf16(bytes, name).value_or(bytes);
  if (is_solution_filter(name)) return read_filter(path, text);
  return name.ends_with(".slnx") ? read_xml(path, text) : read_classic(path, text);
}

}  // namespace jitgate
