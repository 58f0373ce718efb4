// `compare` and `record` on repositories of the shapes that real ones have.
#include "cli/dotnet/msbuild.h"
#include "tests/cli/clone.h"

namespace jitgate::test {
namespace {

TEST_CASE("the framework is the newest that the runtimes can run, and for no particular system") {
  const Strings frameworks = {"net472", "netstandard2.0", "net8.0", "net9.0-windows", "net10.0"};
  CHECK(best_framework(frameworks, 10) == "net10.0");
  CHECK(best_framework(frameworks, 9) == "net8.0");
  CHECK(best_framework({"net472", "netstandard2.0", "netcoreapp3.1", "net9.0-android"}, 10) == "netcoreapp3.1");
}

TEST_SUITE("dotnet") {
  TEST_CASE("every library is built, and no other project" * doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project src/Core/Core.csproj; kernel Core 8 >src/Core/K.cs
      project src/Contest/Contest.csproj '' '<ItemGroup><ProjectReference Include="../Core/Core.csproj"/></ItemGroup>'
      kernel Contest 8 >src/Contest/K.cs
      project src/Apart/Apart.csproj; kernel Apart 8 >src/Apart/K.cs
      project src/Core.UnitTests/T.csproj '<IsTestProject>true</IsTestProject>'; project src/Tool/Tool.csproj '<OutputType>Exe</OutputType>'
      project src/Generator/Generator.csproj '<IsRoslynComponent>true</IsRoslynComponent>'
      project src/Private/Private.csproj '<IsPackable>false</IsPackable>'; project old/Old.csproj
      for broken in src/{Core.UnitTests,Tool,Generator,Private} old; do echo broken >$broken/K.cs; done
      { echo '<Solution>'; printf '<Project Path="%s" />\n' src/*/*.csproj; echo '</Solution>'; } >All.slnx
      start)sh");
    const std::string nothing =
        clone.said("echo x | tee README.md >>src/Core.UnitTests/K.cs; jitgate compare main -o ../out");
    CHECK(nothing.starts_with("PASS  nothing to compare"));
    CHECK_HAS(nothing, "came out the same, byte for byte");
    CHECK_HAS(nothing, "so not compared: T.");
    const std::string both =
        clone.said("kernel Core d >src/Core/K.cs; kernel Contest d >src/Contest/K.cs; jitgate compare main");
    CHECK(both.starts_with("FAIL  2 errors"));
    CHECK_HAS(both, "Compared Contest, Core. The other libraries");
    CHECK(clone.said("jitgate compare main --project src/Contest").starts_with("FAIL  2 errors"));
    CHECK_HAS(clone.said("jitgate compare main --project src/Apart --project src/Core"),
              "so not compared: Contest, T.");
  }

  TEST_CASE("a method is known by its source, and a loop is followed to where it moves" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj '<ImplicitUsings>enable</ImplicitUsings>'
      cat >Overloads.cs <<'END'
public static class Overloads {
  public static async Task<uint> Sum(uint[] all) { await Task.Yield(); uint sum = 0; foreach (uint x in all) sum += x; return sum; }
  public static async Task<uint> Sum(uint[] all, uint d) { await Task.Yield(); uint sum = 0; foreach (uint x in all) sum += x / d; return sum; }
}
END
      cat >Moved.cs <<'END'
public static class Moved {
  public static void Scale(uint[] all, uint d) { for (int i = 0; i < all.Length; i++) all[i] *= d; }
}
END
      start)sh");
    CHECK(clone.said("sed -i '2{h;d};3G' Overloads.cs; jitgate compare main").starts_with("PASS"));
    const std::string moved = clone.said(R"sh(
      cat >Moved.cs <<'END'
public static class Moved {
  static Action<uint[], uint> s_scale = Divide;
  static void Divide(uint[] all, uint d) { for (int i = 0; i < all.Length; i++) all[i] /= d; }
  public static void Scale(uint[] all, uint d) => s_scale(all, d);
}
END
      jitgate compare main)sh");
    CHECK_MESSAGE(moved.starts_with("FAIL  1 error"), moved);
    CHECK_HAS(moved, "Moved.Scale");
  }

  TEST_CASE("an input in another project's folder counts, and a project that is left out is named" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib/Lib.csproj '' '<Target Name="Add" BeforeTargets="CoreCompile"><ItemGroup><Compile Include="$(SolutionDir)Gen/K.txt"/></ItemGroup></Target>'
      project Gen/Gen.csproj '<OutputType>Exe</OutputType>'; kernel K 8 >Gen/K.txt
      echo '<Solution><Project Path="Lib/Lib.csproj" /><Project Path="Gen/Gen.csproj" /></Solution>' >All.slnx
      start; kernel K d >Gen/K.txt; commit; git sparse-checkout set Lib)sh");
    const std::string said = clone.said("jitgate compare main");
    CHECK_MESSAGE(said.starts_with("FAIL  1 error"), said);
    CHECK_HAS(said, "so not compared: Gen.");
  }

  TEST_CASE("a build has the tags, remotes and large files of the clone, under any name" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project 'Bü,cher/Bü,cher.csproj' '<AssemblyName>Bücher</AssemblyName>' \
        '<Target Name="V" BeforeTargets="CoreCompile"><Exec Command="git describe --tags &amp;&amp; git remote get-url origin"/></Target>'
      git init -qb main; git lfs install --local; git lfs track K.cs; kernel Größe 8 >Bü,cher/K.cs
      start; git tag v1.0; git remote add origin https://example.invalid/a.git)sh",
                      "a, ä");
    CHECK_HAS(clone.said("kernel Größe d >Bü,cher/K.cs; mkdir ../t,ö; TMPDIR=$PWD/../t,ö jitgate compare main"),
              "error    division  Größe.Sum");
  }

  TEST_CASE("a link into the working tree leads to each side, and a path to it is refused" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone("project lib/Lib.csproj; kernel K 8 >K.txt; ln -s $PWD/K.txt lib/K.cs; start; kernel K d >K.txt");
    CHECK(clone.said("jitgate compare main").starts_with("FAIL  1 error"));
    CHECK_HAS(
        clone.said(
            R"(rm lib/K.cs; project lib/Lib.csproj '' "<ItemGroup><Compile Include=\"$PWD/K.txt\"/></ItemGroup>"; jitgate compare main)"),
        "both sides would be built from one file");
  }

  TEST_CASE("the cache follows what was built, and mends itself" * doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj '<DefineConstants>$(FLAVOUR)</DefineConstants>'
      { echo '#if SLOW'; kernel Cached d; echo '#else'; kernel Cached 8; echo '#endif'; } >K.cs; start; kernel Cached d >K.cs)sh");
    CHECK(clone.shell("FLAVOUR=SLOW jitgate compare main").status == 0);
    CHECK(clone.shell("jitgate compare main").status == 1);
    CHECK_HAS(clone.said("jitgate compare main"), "using the cached recording");
    const Finished mended = clone.shell(
        "sed -i s/shr/div/ $JITGATE_CACHE/runs/*/*.asm; truncate -s 9 $JITGATE_CACHE/tools*/*.dll; jitgate compare "
        "main");
    CHECK(mended.status == 1);
    CHECK_HAS(mended.errors, "native.asm in the cache is damaged");
  }

  TEST_CASE("a branch cannot drop the policy or edit the baseline unseen" * doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj; kernel K 8 >K.cs; printf '[record]\nbaseline = "codegen.asm"\n' >jitgate.toml
      jitgate record --update-baseline; start; kernel K d >K.cs; jitgate record --update-baseline; commit)sh");
    CHECK_HAS(clone.said("git clone -q --depth 1 file://$PWD ../one; cd ../one; jitgate compare"),
              "this change edits codegen.asm");
    CHECK_HAS(clone.said("git clone -q --depth 1 --no-single-branch -b change file://$PWD ../tips; cd ../tips; git "
                         "remote set-head origin main; jitgate compare"),
              "This change edits codegen.asm");
    CHECK_HAS(clone.said("git rm -q jitgate.toml; jitgate compare main"), "This change deletes jitgate.toml");
    CHECK_HAS(clone.said("GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null GIT_TEST_ASSUME_DIFFERENT_OWNER=1 "
                         "jitgate compare main"),
              "safe.directory");
  }

  TEST_CASE("generics are closed with the library's types, a stand-in or the policy's, on a budget" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project Lib.csproj; printf '[record]\ninstantiate = ["Box<System.Guid>", "Nothing<int>"]\n' >jitgate.toml
      echo 'public interface IStep<T> { T Next(T x); } public struct Same<T> : IStep<T> { public T Next(T x) => x; }
      interface IWalk<TSelf, T> : System.IDisposable where TSelf : IWalk<TSelf, T> { TSelf Down(in T at); static abstract int Limit { get; } }
      public interface IVisit { T Visit<T>(T x) where T : struct, System.IComparable<T>; } public abstract class Shape { }
      public struct Box<T> { public T Item; public Box<Box<T>> Wrap() => new() { Item = this }; public object Grow() => Wrap().Grow(); }
      public static class K {
        public static bool Is<T>() => typeof(T) == typeof(decimal);
        public static T Own<TStep, T>(TStep step, T x) where TStep : struct, IStep<T> => step.Next(x);
        internal static int Made<TWalk, T>(TWalk walk, T x) where TWalk : struct, IWalk<TWalk, T> { walk.Down(x); return TWalk.Limit; }
        public static int Visit<TVisit>(TVisit visit) where TVisit : struct, IVisit => visit.Visit(1);
        public static object Open<T>(T shape) where T : Shape, new() => new T();
        [System.Runtime.CompilerServices.UnsafeAccessor(0)] static extern object Create();
      }' >K.cs)sh");
    const std::string said = clone.said("jitgate record -o ../run && grep '; method' ../run/native.asm");
    for (const char* part : {"K:Own[Same`1[byte],byte]", "K:Made[StandIn_IWalk_Self_Int32,int]",
                             "Box`1[System.Guid]:Wrap", "K:Visit[StandIn_IVisit]", "K:Is[System.Decimal]",
                             "skipped K:Open(T): it is generic", "The policy asks for Nothing<int>"})
      CHECK_HAS(said, part);
    CHECK_HAS(clone.said("jitgate record -o ../run --memory-limit 1"), "limit of 1 MiB of memory");
  }

  TEST_CASE("a reference that is not copied is loaded, and a changed method that needs a missing one is no pass" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project dep/Dep.csproj; echo 'public struct Step { public uint By; }' >dep/S.cs
      project lib/Lib.csproj '' '<ItemGroup><ProjectReference Include="../dep/Dep.csproj" Private="false"/></ItemGroup>'
      { kernel K 8 | sed 's/uint d/Step d/'; kernel Other 8; } >lib/K.cs; start
      dotnet build lib -c Release -o ../base --disable-build-servers; sed -i '1s|/ 8|/ d.By|' lib/K.cs
      dotnet build lib -c Release -o ../diff --disable-build-servers; rm -f ../{base,diff}/Dep.dll)sh");
    CHECK(clone.said("jitgate compare main --project lib").starts_with("FAIL  1 error"));
    CHECK_HAS(clone.said("for side in base diff; do jitgate record -q --assembly ../$side/Lib.dll -o ../$side.run; "
                         "done; jitgate diff ../{base,diff}.run"),
              "which changed: the JIT could not compile it");
  }

  TEST_CASE("a command loses no method to threads that compile at once, and runs each side's own code" *
            doctest::skip(lacks_dotnet())) {
    const Clone clone(R"sh(
      project App.csproj '<OutputType>Exe</OutputType><TieredCompilation>false</TieredCompilation>'
      for i in $(seq 200); do kernel K$i 8; done >K.cs
      echo 'System.Threading.Tasks.Parallel.For(1, 201, new() { MaxDegreeOfParallelism = 8 },
        i => System.Type.GetType("K" + i).GetMethod("Sum").Invoke(null, new object[] { new uint[9], 3u }));' >Main.cs
      start; sed -i '1s|/ 8|/ d|' K.cs)sh");
    const std::string said =
        clone.said("jitgate compare main --filter Sum -- dotnet run -c Release --project=$PWD/App.csproj");
    CHECK(said.starts_with("FAIL  1 error"));
    CHECK_HAS(said, "200 paired, 1 changed, 0 added, 0 removed, 0 skipped");
  }
}

}  // namespace
}  // namespace jitgate::test
