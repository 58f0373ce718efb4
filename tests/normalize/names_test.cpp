#include "normalize/model/names.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

TEST_CASE("one method has one dotted name in every format") {
  for (const char* name : {"instance !0[] [app] Lib.Bag`1[System.__Canon]::Take(int32,valuetype Lib.Key&)",
                           "Lib.Bag`1[System.__Canon]:Take[int](int,byref):int:this",
                           "Lib.Bag`1[[System.Int32, System.Private.CoreLib]].Take(Int32, Lib.Key ByRef)"}) {
    CHECK(dotted_name(name) == "Lib.Bag.Take");
    CHECK(portable_parameters(name) == std::vector<std::string>{"int", "byref"});
    CHECK(matches_method("Bag.Ta*", name));
    CHECK(matches_method("Lib.Bag::Take", name));
    CHECK_FALSE(matches_method("ag.Take", name));
  }
}

TEST_CASE("ordinals, stub numbers and job names are not part of a name") {
  CHECK(stable_name("A+<>c:<M>b__12_1(int)") == stable_name("A+<>c:<M>b__3_1(int)"));
  CHECK(stable_name("A+<>c:<M>b__3_0(int)") != stable_name("A+<>c:<M>b__3_1(int)"));
  CHECK(stable_name("A+<M>d__7:MoveNext()") == stable_name("A+<M>d__8:MoveNext()"));
  CHECK(stable_name("stub<12> Allocate<FixupPrecode>") == "stub Allocate<FixupPrecode>");
  CHECK(stable_name("void [a-Job-ABCDEF-1Emitted] B.Runnable_0::W()") ==
        stable_name("void [a-Job-QRSTUV-2Emitted] B.Runnable_11::W()"));
  CHECK(portable_name("A:M(ubyte,ushort,ulong)") == portable_name("A:M(bool,char,nuint)"));
}

}  // namespace
}  // namespace jitgate::test
