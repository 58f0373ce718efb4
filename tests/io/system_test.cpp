// What every system has to do alike. These run under Wine too, so they use no shell.
#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "cli/workspace/projects.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

// Outside every legacy code page, and partly outside 16 bits.
constexpr Text unusual_name = "größe 測定 🚀";

std::string in(const Sandbox& box, Text name) { return path_in(box.path().string(), std::string(name)); }

TEST_CASE("a file keeps its name and every byte") {
  const Sandbox box;
  const std::string bytes("a\r\nb\n\x1a\0\xff", 8);
  const std::string name = fmt::format("{0}/{0}.asm", unusual_name);
  box.write(name, bytes);
  CHECK(box.read(name) == bytes);
  CHECK(list_files(box.path().string()) == std::vector{name});
}

TEST_CASE("a file is replaced whole, or not at all") {
  const Sandbox box;
  box.write("report", "the longer, older text");
  {
    OutputFiles files;
    files.write(in(box, "report"), [](const Sink& sink) { sink("never committed"); });
  }
  CHECK(box.read("report") == "the longer, older text");
  box.write("report", "new");
  CHECK(box.read("report") == "new");
  CHECK(list_files(box.path().string()).size() == 1);
  CHECK(std::distance(fs::directory_iterator(box.path()), fs::directory_iterator()) == 1);
}

TEST_CASE("a path is known however it is spelled") {
  const Sandbox box;
  box.write("src/a.cs", "");
  box.write("src2/a.cs", "");
  CHECK(same_file(in(box, "src/a.cs"), (box.path() / "src2" / ".." / "src" / "a.cs").string()));
  CHECK_FALSE(same_file(in(box, "src/a.cs"), in(box, "src2/a.cs")));
  CHECK(path_within(in(box, "src/new/b.cs"), box.path() / "src") == fs::path("new") / "b.cs");
  CHECK_FALSE(path_within(in(box, "src2/a.cs"), box.path() / "src"));
}

TEST_CASE("a temporary folder goes, with read-only files such as git's") {
  fs::path path;
  {
    const Sandbox box;
    path = box.path();
    fs::permissions(path / box.write(fmt::format("objects/{}", unusual_name), "x"), fs::perms::owner_read);
  }
  CHECK_FALSE(fs::exists(path));
}

TEST_CASE("a path of more than 260 characters is written, copied, listed and removed") {
  const std::string name = fmt::format("{0}/{0}/{0}/{1}", std::string(100, 'n'), unusual_name);
  const Sandbox box;
  box.write(name, "older");
  box.write(name, "text");
  copy_file_to(in(box, name + ".copy"), in(box, name));
  CHECK(box.read(name + ".copy") == "text");
  CHECK(list_files(box.path().string()) == std::vector{name, name + ".copy"});
  CHECK(path_within(in(box, name), box.path()) == fs::path(name));
  CHECK(remove_tree(box.path()));
  CHECK_FALSE(is_folder(box.path().string()));
}

TEST_CASE("a solution's members are found as the system finds files") {
  const Sandbox box;
  const Strings files = {"All.sln", "src/Core/Core.csproj", "src/Other/Other.csproj"};
  for (const std::string& name : files) box.write(name, "");
  box.write("All.sln", R"sln(Project("{0}") = "Core", "Src\Core\core.csproj", "{1}"
Project("{0}") = "Other", "src\Other\Other.csproj", "{2}")sln");
  const Projects projects({.root = box.path()}, files, {});
  CHECK(projects.msbuild().solutions.contains(box.path() / files[1]) == is_file(in(box, "Src/Core/core.csproj")));
  CHECK(projects.msbuild().solutions.contains(box.path() / files[2]));
}

TEST_CASE("a large input is mapped, and unpacked ones go to a file past the budget") {
  const Sandbox box;
  const std::string block = std::string(size_t{24} << 20, 'x') + "end";
  ByteStore store;
  CHECK(store.read(in(box, box.write("large", block))).ends_with("xend"));
  std::vector<Text> kept;
  for (const char mark : Text("abcde")) kept.push_back(store.keep(mark + block));
  for (size_t index = 0; index < kept.size(); ++index) {
    CHECK(kept[index].front() == "abcde"[index]);
    CHECK((kept[index].substr(1) == block));
  }
}

TEST_CASE("a child gets its arguments and its environment as they are") {
  const Sandbox box;
  box.write("a.dasm", x64_loop("nop"));
  for (const Text word : {unusual_name, Text("a \"b\" %PATH% $HOME *"), Text("two  blanks\\ \\")})
    CHECK_HAS(box.run({"diff", "a.dasm", "a.dasm", "--rule", std::string(word)}).errors, word);
  const std::string summary = in(box, unusual_name);
  CHECK(box.run({"diff", "a.dasm", "a.dasm", "--ci", "github"}, {{"GITHUB_STEP_SUMMARY", summary}}).status == 0);
  CHECK_HAS(read_file(summary), "jitgate");
}

TEST_CASE("a program in the working directory does not stand in for one on PATH") {
  const Sandbox box;
  fs::copy_file(JITGATE_BINARY, box.path() / fmt::format("planted{}", this_system().program_suffix));
  CHECK_HAS(error_of([&] { run_process({{"planted", "--version"}, box.path().string()}); }), "planted: cannot run it");
}

}  // namespace
}  // namespace jitgate::test
