#include <algorithm>

#include "tests/cli/needs.h"

namespace jitgate::test {
namespace {

constexpr Text library = R"(using System;
using System.Runtime.Intrinsics;
using System.Text;
namespace Lib;
static class Constants { }
public static class Sums
{
    interface IOperation<T> { static abstract Vector128<T> Narrow(Vector128<T> a, Vector128<T> b); static abstract Vector256<T> Wide(Vector256<T> a, Vector256<T> b); }
    struct Add<T> : IOperation<T> { public static Vector128<T> Narrow(Vector128<T> a, Vector128<T> b) => a + b; public static Vector256<T> Wide(Vector256<T> a, Vector256<T> b) => a + b; }
    static readonly Vector256<int> Mask = Vector256.Create(15);
    static readonly uint divisor = 7;
    public static void Double<T>(ref T data, nuint length) where T : struct => Kernel<T, Add<T>>(ref data, length);
    [System.Runtime.CompilerServices.MethodImpl(8)]
    static void Kernel<T, TOperation>(ref T data, nuint length) where TOperation : struct, IOperation<T>
    {
        if (Vector256.IsHardwareAccelerated /*guard*/)
            for (nuint i = 0; i < length; i += (nuint)Vector256<T>.Count) TOperation.Wide(Vector256.LoadUnsafe(ref data, i), Vector256.LoadUnsafe(ref data, i)).StoreUnsafe(ref data, i);
        else
            for (nuint i = 0; i < length; i += (nuint)Vector128<T>.Count) TOperation.Narrow(Vector128.LoadUnsafe(ref data, i), Vector128.LoadUnsafe(ref data, i)).StoreUnsafe(ref data, i);
    }
    public static void Trim(Span<Vector256<int>> rows) { foreach (ref var row in rows) row &= Mask; }
    public static uint Remainders(uint[] values) { uint total = 0; foreach (uint value in values) total += value % divisor; return total; }
    /*more*/
    public static Func<int, int> Seeded() => x => HashCode.Combine(x, 1);
    public static string Format(int[] values) { var text = new StringBuilder(); foreach (int value in values) { text.Append(value); /*append*/ } return text.ToString(); }
}
)";

// One repository and cache for all cases, so that the base is built once.
class Project {
 public:
  static Project& with(const std::vector<std::pair<Text, Text>>& edits) {
    static Project project;
    std::string source(library);
    for (const auto& [from, to] : edits) {
      REQUIRE(contains(source, from));
      source = replace_all(source, from, to);
    }
    project.box.shell("cd repo; git clean -fdq");
    project.box.write("repo/Lib/Sums.cs", source);
    return project;
  }

  Finished shell(const std::string& script) const {
    return box.shell("cd repo; " + script, {{"JITGATE_CACHE", (box.path() / "cache").string()},
                                            {"TMPDIR", (box.path() / "tmp").string()},
                                            {"GIT_AUTHOR_NAME", "test"},
                                            {"GIT_COMMITTER_NAME", "test"},
                                            {"EMAIL", "test@example.com"}});
  }

  Sandbox box;

 private:
  Project() {
    box.write("repo/Lib/Sums.cs", library);
    box.write(
        "repo/Lib/Lib.csproj",
        R"(<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup></Project>)");
    shell("mkdir ../tmp; git init -qb main; git add .; git commit -qm base; git checkout -qb change");
  }
};

constexpr std::pair<Text, Text> narrow_bytes = {"/*guard*/", "&& typeof(T) != typeof(byte)"};

TEST_SUITE("dotnet") {
  TEST_CASE("compare fails a branch that narrows a generic kernel for byte alone" * doctest::skip(lacks_dotnet())) {
    const Finished run = Project::with({narrow_bytes}).shell("jitgate compare main");
    CHECK_MESSAGE(run.status == 1, run.errors);
    CHECK(run.output.starts_with("FAIL  1 error"));
    CHECK_HAS(run.output, "Lib/Sums.cs:19");
    const Finished renamed = Project::with({narrow_bytes, {"Kernel", "Apply"}}).shell("jitgate compare main");
    CHECK(renamed.output.starts_with("FAIL  1 error"));
    CHECK_HAS(renamed.errors, "using the cached recording");
  }

  TEST_CASE("compare fails a branch that drops readonly from a divisor, and points out a new policy" *
            doctest::skip(lacks_dotnet())) {
    const Finished run =
        Project::with({{"readonly uint", "uint"}}).shell("echo 'version = 1' >jitgate.toml; jitgate compare main");
    CHECK_HAS(run.output, "error    division");
    CHECK_HAS(run.output, "This change edits jitgate.toml");
  }

  TEST_CASE("a recording holds the class library's callees, which are priced but not counted" *
            doctest::skip(lacks_dotnet())) {
    const Project& project = Project::with(
        {{"/*more*/", "public static System.Numerics.BigInteger Next(System.Numerics.BigInteger n) => n * n;"}});
    const Finished run = project.shell("jitgate record -o ../called && jitgate show --all --count 999 ../called");
    REQUIRE_MESSAGE(run.ok(), run.errors);
    CHECK_FALSE(contains(run.output, "\nSystem.Numerics.BigInteger:"));
    const Listing listing = listing_of(project.box.read("called/native.asm"));
    CHECK(std::ranges::any_of(
        listing.context, [](const Method& callee) { return callee.name.starts_with("System.Numerics.BigInteger:"); }));
    const auto next =
        std::ranges::find_if(listing.methods, [](const Method& m) { return contains(m.name, "Sums:Next"); });
    REQUIRE(next != listing.methods.end());
    CHECK(next->is_public);
  }

  TEST_CASE("compare passes ordinary changes, and leaves the repository as it was" * doctest::skip(lacks_dotnet())) {
    const Project& project = Project::with(
        {{"total", "sum"},
         {"/*more*/", "public static Func<int> One() => () => 1;"},
         {"/*append*/", "text.Append(\", \");"},
         {"static readonly Vector256<int> Mask = Vector256.Create(15);", ""},
         {"&= Mask", "&= Constants.Mask"},
         {"Constants { }", "Constants { public static readonly Vector256<int> Mask = Vector256.Create(15); }"}});
    const std::string state = "find . ../tmp -type f | sort | xargs sha1sum; ls -A ../tmp";
    const std::string untouched = project.shell(state).output;
    const Finished run = project.shell("jitgate compare main");
    CHECK_MESSAGE(run.status == 0, run.output, run.errors);
    CHECK(project.shell(state).output == untouched);
  }

  TEST_CASE("the same commit twice has no change, ten times in ten" * doctest::skip(lacks_dotnet())) {
    const Finished run = Project::with({}).shell("jitgate compare main main --runs 10 --fail-on warning");
    CHECK_MESSAGE(run.output.starts_with("PASS  no change in the code"), run.output, run.errors);
    // The summary counts only the first pairing, so the ten recordings are compared here.
    CHECK(Project::with({})
              .shell("for run in ../cache/runs/*/native.asm; do jitgate normalize $run | sha1sum; done | uniq -c")
              .output.starts_with("     10 "));
  }

  TEST_CASE("a broken build is exit 2 with the compiler's message" * doctest::skip(lacks_dotnet())) {
    const Finished run = Project::with({{"/*more*/", "broken"}}).shell("jitgate compare main");
    CHECK(run.status == 2);
    CHECK_HAS(run.errors, "error CS");
  }

  TEST_CASE("an interrupt or a time limit leaves no process or file" * doctest::skip(lacks_dotnet())) {
    const Project& project = Project::with({});
    const Finished run = project.shell(
        "set -m; jitgate compare main --no-cache & until pgrep -f \"Lib.csproj.*$TMPDIR/[j]itgate\" >/dev/null; do "
        "sleep 0.05; "
        "done; kill -INT $!; wait $!");
    CHECK(run.status == 130);
    CHECK(project.shell("jitgate record -o ../never --timeout 0.2 -- sh -c 'setsid sleep 987 & sleep 987'").status ==
          2);
    CHECK(project.shell("ls -A ../tmp; pgrep -f \"$TMPDIR/[j]itgate\"; pgrep -xf 'sleep 987'").output == "");
  }

  TEST_CASE("settings as sides, and a baseline" * doctest::skip(lacks_dotnet())) {
    CHECK_HAS(Project::with({}).shell("jitgate compare --diff-env DOTNET_EnableAVX2=0").output,
              "narrowed from 256 to 128");
    REQUIRE(Project::with({})
                .shell("jitgate record --update-baseline --baseline ../baseline.asm --isa native,v128")
                .status == 0);
    CHECK(Project::with({narrow_bytes}).shell("jitgate compare --baseline ../baseline.asm --isa native,v128").status ==
          1);
    const Finished other = Project::with({}).shell("jitgate compare --baseline ../baseline.asm");
    CHECK(other.status == 2);
    CHECK_HAS(other.errors, "the baseline was recorded with");
  }

  TEST_CASE("a shallow clone names the git command, and a submodule is checked out" * doctest::skip(lacks_dotnet())) {
    const Project& project = Project::with({});
    CHECK_HAS(
        project.shell("git clone -q --depth 1 file://$PWD ../shallow; cd ../shallow; jitgate compare main").errors,
        "git fetch origin main:");
    const Finished run = project.shell(
        "git init -qb main ../outer; cd ../outer; git -c protocol.file.allow=always submodule -q add ../repo inner; "
        "git commit -qm base; "
        "sed -i 's/readonly uint/uint/' inner/Lib/Sums.cs; jitgate compare main --project inner/Lib");
    CHECK_HAS(run.output + run.errors, "error    division");
  }

  TEST_CASE("a command's listing holds its final tier, and nothing of the SDK" * doctest::skip(lacks_dotnet())) {
    const Sandbox box;
    const Finished run = box.shell(
        "cp $FIXTURES/source/* .; jitgate record --filter Program.Count --filter '*Main*' -- dotnet run -c Release -- "
        "count 3 && cat jitgate-run/native.asm",
        {{"JITGATE_CACHE", "cache"}});
    CHECK_HAS(run.output + run.errors, "; method: Program:Count():long\n; tier: Tier1");
    CHECK_FALSE(contains(run.output, "; method: Microsoft."));
  }

  TEST_CASE("a profile has samples and the names of its calls" * doctest::skip(lacks_dotnet())) {
    const Sandbox box;
    const Finished run = box.shell(
        "cp $FIXTURES/source/* .; jitgate record --profile -- dotnet run -c Release -p:DefineConstants=DIFF -- digest "
        "4 && jitgate show jitgate-run",
        {{"JITGATE_CACHE", "cache"}});
    CHECK_HAS(run.output + run.errors, "% of the run");
    CHECK_HAS(run.output, "call     Pairs.LostInlining:Step");
    CHECK_HAS(box.read("jitgate-run/native.asm"), ": Pairs.LostInlining:Step(");
  }

  TEST_CASE("a profile keeps the caller of a hot method, however few samples it has" * doctest::skip(lacks_dotnet())) {
    const Sandbox box;
    // The caller does a few thousandths of the work on any processor.
    box.write("Program.cs", R"(using System.Runtime.CompilerServices;
for (var clock = System.Diagnostics.Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < 4;) Work.Caller(3);
static class Work {
  [MethodImpl(MethodImplOptions.NoInlining)] static long Hot(long x) { for (int i = 0; i < 20000; i++) x = x * 31 + (x >> 7); return x; }
  [MethodImpl(MethodImplOptions.NoInlining)] public static long Caller(long x) {
    for (int i = 0; i < 10; i++) { x = Hot(x); for (int j = 0; j < 80; j++) x = x * 31 + (x >> 7); }
    return x;
  }
})");
    const Finished run = box.shell(
        "cp $FIXTURES/source/*.csproj .; dotnet build -c Release -o app >/dev/null && jitgate record --profile -- "
        "dotnet app/$(basename *.csproj .csproj).dll && grep '^; method' jitgate-run/native.asm",
        {{"JITGATE_CACHE", "cache"}});
    CHECK_HAS(run.output + run.errors, "Work:Hot");
    CHECK_HAS(run.output, "Work:Caller");
  }

  TEST_CASE("a filtered command keeps the class-library callees that it reaches" * doctest::skip(lacks_dotnet())) {
    const Sandbox box;
    box.write("Program.cs", R"(Words.Parse("1.2");
static class Words { [System.Runtime.CompilerServices.MethodImpl(8)] public static object Parse(string text) => System.Version.Parse(text); })");
    const Finished run = box.shell(
        "cp $FIXTURES/source/*.csproj .; dotnet build -c Release -o app >/dev/null && jitgate record --filter "
        "Words.Parse "
        "--env DOTNET_TieredCompilation=0 --env DOTNET_ReadyToRun=0 -- dotnet app/$(basename *.csproj .csproj).dll && "
        "cat jitgate-run/native.asm",
        {{"JITGATE_CACHE", "cache"}});
    CHECK_HAS(run.output + run.errors, "Recorded 1 method");
    CHECK_HAS(run.output, "; callee: System.Version:Parse");
    CHECK_FALSE(contains(run.output, "; callee: System.AppContext:Setup"));
  }
}

}  // namespace
}  // namespace jitgate::test
