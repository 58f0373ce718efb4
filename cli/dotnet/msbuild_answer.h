// One run of MSBuild, and the properties and items that it was asked for.
#pragma once

#include "cli/dotnet/msbuild.h"
#include "engine/report/json_stream.h"

namespace jitgate {

// NAME=VALUE, with the value escaped for MSBuild's command line.
std::string msbuild_property(Text name, Text value);

// For a project of jitgate's own, which must import nothing from the folders above.
void write_lone_project(const fs::path& project, Text xml);

class Answer {
 public:
  // `options` ask for at least two properties or one kind of item, so that the answer is JSON.
  Answer(const MsBuild& msbuild, const fs::path& project, const Strings& options, Text step);

  std::string operator[](const char* name) const { return json_.at("Properties").value(name, ""); }
  bool is(const char* name, Text value) const { return equals_ignoring_case((*this)[name], value); }
  const Json& items(const char* kind) const { return json_.at("Items").at(kind); }
  std::vector<fs::path> paths(std::initializer_list<const char*> kinds) const;

 private:
  Json json_;
};

}  // namespace jitgate
