#include "normalize/model/csharp_names.h"

#include "normalize/model/names.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

constexpr auto spellings = std::to_array<std::pair<Text, Text>>({
    {"Lib.K:Sum(System.ReadOnlySpan`1[byte]):int", "K.Sum(ReadOnlySpan<byte>)"},
    {"Lib.Cache`2+Node`1[System.__Canon,int,long]:Get(System.String[],byref):this",
     "Cache<TRef, int>.Node<long>.Get(string[], ref)"},
    {"Lib.K:Add[float](float[,],System.Nullable`1[int],System.ValueTuple`2[int,ubyte])",
     "K.Add<float>(float[,], int?, (int, byte))"},
    {"Lib.K:.ctor(System.Collections.Generic.List`1[Lib.A+B][]):this", "new K(List<A.B>[])"},
    {"Lib.K:.cctor()", "K (static constructor)"},
    {"Lib.K:System.Collections.Generic.IEnumerable<T>.GetEnumerator():this", "K.IEnumerable<T>.GetEnumerator()"},
    {"Program:<Main>$(System.String[])", "Program.Main(string[])"},
    {"Lib.K+<>c:<Sum>b__3_0(int):int:this", "K.Sum (lambda)"},
    {"Lib.K+<>c__DisplayClass3_0`1[int]:<Sum>b__1(int):this", "K.Sum (lambda 2)"},
    {"Lib.K+<>c__DisplayClass3_0:.ctor():this", "K (closure, constructor)"},
    {"Lib.K:<Sum>g__Step|3_0(int):int", "K.Sum (local function Step)"},
    {"Lib.K`1+<Read>d__3[int]:MoveNext():this", "K<int>.Read (state machine)"},
    {"Lib.K+<Read>d__3:System.IDisposable.Dispose():this", "K.Read (state machine, Dispose)"},
    {"Lib.K+<>c+<<Read>b__0_0>d:MoveNext():this", "K.Read (state machine of lambda)"},
    {"int32 [app] Lib.K::Sum(valuetype [System.Runtime]System.Span`1<uint8>,int32&)", "K.Sum(Span<byte>, ref int)"},
    {"Lib.Pool.Add[[System.Int32, System.Private.CoreLib]](Int32, System.String)", "Pool.Add<int>(int, string)"},
});

TEST_CASE("a method is spelled as its author wrote it, and that spelling selects it") {
  for (const auto& [listed, written] : spellings) {
    CHECK(csharp_name(listed) == written);
    CHECK_MESSAGE(matches_method(written, listed), written);
    CHECK_MESSAGE(matches_method(short_csharp_name(listed), listed), written);
  }
  CHECK_FALSE(matches_method("K.Sum(ReadOnlySpan<char>)", spellings[0].first));
  CHECK(short_csharp_name("Lib.Cache`1[int]:Get[long](int)") == "Cache.Get");
  CHECK(short_csharp_name("Lib.K.<>c.<Sum>b___0") == "K.Sum (lambda)");
}

TEST_CASE("asking for a method asks for what the compiler made of it") {
  for (const Text part : {"Lib.K+<Read>d__3:MoveNext():this", "Lib.K`1+<>c[int]:<Read>b__3_0(int):int:this"}) {
    for (const Text pattern : {"K.Read", "K.Rea*", "K<int>.Read(Stream)"})
      CHECK(matches_method_or_owner(pattern, part));
    CHECK_FALSE(matches_method_or_owner("K.Rea", part));
    CHECK_FALSE(matches_method_or_owner("K.Read (lambda 2)", part));
  }
  CHECK(without_signature("Cache<List<int>>.Get<long>(int)") == "Cache.Get");
  CHECK(without_signature("new K<int>(int)") == "K..ctor");
  CHECK(without_signature("K.Read (state machine)") == "K.Read");
}

TEST_CASE("what is no .NET method keeps its name, and no name is too odd") {
  for (const Text name : {"stub<12> ReportStubBlock<MethodCallThunk>", "WKS::gc_heap::allocate", "memcpy", "a.b/c.asm",
                          "C:/a.b(1).asm", "k.dasm", "(all methods)"})
    CHECK(csharp_name(name) == name);
  for (const auto& [listed, written] : spellings) {
    for (size_t cut = 0; cut < listed.size(); ++cut) {
      CHECK_NOTHROW(csharp_name(listed.substr(0, cut)));
      CHECK_NOTHROW(csharp_name(listed.substr(cut)));
    }
  }
  const std::string deep =
      fmt::format("K:M({}int{})", replace_all(std::string(5000, 'x'), "x", "L`1["), std::string(5000, ']'));
  CHECK(csharp_name(deep).size() < 100);
}

}  // namespace
}  // namespace jitgate::test
