// Under default settings, `compare` passes only what it compared, and publishes nothing that is private.
#include "tests/cli/clone.h"

namespace jitgate::test {
namespace {

void check_starts(const std::string& output, Text start) { CHECK_MESSAGE(output.starts_with(start), output); }

TEST_SUITE("dotnet") {
  TEST_CASE("a library is known by what MSBuild says, and an additional file that is deleted counts" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project samples/UnitTest/UnitTest.csproj '' '<ItemGroup><AdditionalFiles Include="../../docs/*.md"/></ItemGroup>
        <Target Name="Choose" BeforeTargets="CoreCompile" Condition="@(AdditionalFiles->Count()) == 0">
        <PropertyGroup><DefineConstants>SLOW</DefineConstants></PropertyGroup></Target>'
      { echo '#if SLOW'; kernel K d; echo '#else'; kernel K 8; echo '#endif'; } >samples/UnitTest/K.cs
      project src/Other/Other.csproj; kernel Other 8 >src/Other/K.cs
      mkdir docs; echo text >docs/fast.md; start; git rm -q docs/fast.md)sh");
    check_starts(clone.said("jitgate compare main"), "FAIL  1 error");
  }

  TEST_CASE("a classic solution's build order holds, also through a filter" * doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Gen/Gen.csproj '' '<Target Name="Emit" AfterTargets="Build"><Copy SourceFiles="K.in" DestinationFiles="../obj/K.cs"/></Target>'
      project A/A.csproj '' '<ItemGroup><Compile Include="../obj/K.cs"/></ItemGroup>'; kernel K 8 >Gen/K.in
      project Left/Left.csproj; kernel Left 8 >Left/K.cs
      entry() { printf 'Project("{9A19103F-16F7-4668-BE54-9A1E7A4F7556}") = "%s", "%s\\%s.csproj", "{0000000%s-0000-0000-0000-000000000000}"\r\n' $1 $1 $1 $2; }
      { printf '\xEF\xBB\xBF\r\nMicrosoft Visual Studio Solution File, Format Version 12.00\r\n'; entry A 1
        printf '\tProjectSection(ProjectDependencies) = postProject\r\n\t\t%s = %s\r\n\tEndProjectSection\r\nEndProject\r\n' \
          '{00000002-0000-0000-0000-000000000000}'{,}
        entry Gen 2; printf 'EndProject\r\n'; entry Left 3; printf 'EndProject\r\n'; } >All.sln
      mkdir filters; printf '%s' '{"solution": {"path": "..\\All.sln", "projects": ["A\\A.csproj"]}}' >filters/A.slnf
      start; kernel K d >Gen/K.in; kernel Left d >Left/K.cs)sh");
    const std::string said = clone.said("jitgate compare main --project filters/A.slnf");
    check_starts(said, "FAIL  1 error");
    CHECK_HAS(said, "so not compared: Gen, Left.");
  }

  TEST_CASE("a framework with an edit of its own is compared, and new data is not called no change" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj; sed -i 's|<TargetFramework>\(.*\)</TargetFramework>|<TargetFrameworks>netstandard2.1;\1</TargetFrameworks>|' Lib.csproj
      { echo '#if NET'; kernel K 8; echo '#else'; kernel K 4; echo '#endif'; } >K.cs
      echo 'public static class Table { public static System.ReadOnlySpan<byte> Bytes => new byte[] { 1, 2, 3 }; }' >Table.cs
      start; sed -i 's/1, 2, 3/1, 2, 4/' Table.cs)sh");
    check_starts(clone.said("jitgate compare main"), "PASS  no findings");
    const std::string said = clone.said("sed -i 's|/ 4|/ d|' K.cs; jitgate compare main");
    check_starts(said, "FAIL  1 error");
    CHECK_HAS(said, "netstandard2.1");
  }

  TEST_CASE("a cached base is not used once a constructor gives another value, by whatever means" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj; mkdir ../8
      echo "public static class Setting { public static readonly uint Step = uint.Parse(new System.IO.DirectoryInfo(\"$PWD/..\").GetDirectories(\"?\")[0].Name); }" >Setting.cs
      kernel K Setting.Step >K.cs; start; kernel Other 8 >Other.cs)sh");
    CHECK_HAS(clone.said("jitgate compare main"), " 0 changed");
    CHECK_HAS(clone.said("jitgate compare main"), "using the cached recording");
    CHECK_HAS(clone.said("mv ../8 ../7; jitgate compare main"), " 0 changed");
  }

  TEST_CASE("the headline says when only the change's own policy lets it pass" * doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj; { kernel K 8; kernel Other 8; } >K.cs; start; echo 'ignore = ["K.*"]' >jitgate.toml)sh");
    CHECK_FALSE(contains(before(clone.said("jitgate compare main"), "\n"), "policy"));
    const Finished run = clone.shell("sed -i '1s|/ 8|/ d|' K.cs; jitgate compare main --json ../report.json");
    CHECK(run.status == 0);
    CHECK_HAS(before(run.output, "\n"), "policy");
    CHECK_HAS(before(clone.said("jitgate merge --expect 1 ../report.json"), "\n"), "policy");
  }

  TEST_CASE("a number from the environment is in a recording only if it was passed" * doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project App.csproj '<OutputType>Exe</OutputType><TieredPGO>false</TieredPGO>'
      echo 'for (int i = 0; i < 9; i++) { for (int j = 0; j < 99; j++) Door.Opens(j); System.Threading.Thread.Sleep(60); }
      public static class Door {
        static readonly int Pin = int.Parse(System.Environment.GetEnvironmentVariable("PIN") ?? "1");
        [System.Runtime.CompilerServices.MethodImpl(8)] public static bool Opens(int guess) => guess == Pin;
      }' >Door.cs; dotnet build -c Release -o ../out --disable-build-servers)sh");
    const auto compared_with = [&](Text options) {
      return clone.said(fmt::format(
          "PIN=48879 jitgate record -q --filter Door.Opens -o ../run {} >/dev/null && grep -h cmp ../run/*.asm",
          options));
    };
    CHECK_HAS(compared_with("--assembly ../out/App.dll --env PIN=48879"), ", 0xbeef");
    CHECK_HAS(compared_with("--assembly ../out/App.dll"), ", 1\n");
    const std::string of_command = compared_with("-- dotnet ../out/App.dll");
    CHECK_HAS(of_command, "cmp");
    CHECK_FALSE(contains(of_command, "0xbeef"));
  }

  TEST_CASE("a constructor and a module initializer get the answers of the level's CPU" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj '<NoWarn>CA2255</NoWarn>'
      echo 'using System.Runtime.Intrinsics;
      static class Start { [System.Runtime.CompilerServices.ModuleInitializer] internal static void Run() => K.Ask(); }
      public static class K {
        static readonly bool HasNeon = System.Runtime.Intrinsics.Arm.AdvSimd.IsSupported, IsWide = Vector512.IsHardwareAccelerated;
        public static bool Ask() => HasNeon;
        public static int Neon() => HasNeon ? 0x111 : 0x222;
        public static int Wide() => IsWide ? 0x333 : 0x444;
      }' >K.cs; jitgate record --isa arm64,avx512,avx2 --filter 'K.*' -o ../run)sh");
    const auto answers = [&](Text level) {
      return clone.said(
          fmt::format("grep -v '^;' ../run/{}.asm | grep -oE '0x(111|222|333|444)' | sort -u | xargs", level));
    };
    CHECK(answers("arm64") == "0x111 0x444\n");
    CHECK(answers("avx512") == "0x222 0x333\n");
    CHECK(answers("avx2") == "0x222 0x444\n");
  }

  TEST_CASE("both sides get the same line ends, and the clone is left as it was" * doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj; printf 'public static class K { public static int Length() => @"one\ntwo\n".Length; }\n' >K.cs
      start; git config core.autocrlf true; kernel Other 8 >Other.cs)sh");
    const std::string state = "find . -type f | sort | xargs cksum";
    const std::string before = clone.said(state);
    CHECK_HAS(clone.said("jitgate compare main"), "1 paired, 0 changed");
    CHECK(clone.said(state) == before);
  }
}

}  // namespace
}  // namespace jitgate::test
