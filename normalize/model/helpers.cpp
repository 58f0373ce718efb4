#include "normalize/model/helpers.h"

#include <array>

#include "normalize/model/names.h"

namespace jitgate {
namespace {

// The first pattern that matches wins. .NET 11 and BenchmarkDotNet name these by their implementation.
constexpr auto implementations = std::to_array<std::pair<Text, Text>>({
    {"*.ThrowHelpers.ThrowIndexOutOfRange*", "CORINFO_HELP_RNGCHKFAIL"},
    {"*.ThrowHelpers.ThrowOverflow*", "CORINFO_HELP_OVERFLOW"},
    {"*.ThrowHelpers.ThrowDivideByZero*", "CORINFO_HELP_THROWDIVZERO"},
    {"*.ThrowHelpers.ThrowNullReference*", "CORINFO_HELP_THROWNULLREF"},
    {"*.ThrowHelpers.ThrowArgumentOutOfRange*", "CORINFO_HELP_THROW_ARGUMENTOUTOFRANGEEXCEPTION"},
    {"*.ThrowHelpers.ThrowArgument*", "CORINFO_HELP_THROW_ARGUMENTEXCEPTION"},
    {"*.ThrowHelpers.Throw*", "CORINFO_HELP_THROW"},
    {"IL_Throw*", "CORINFO_HELP_THROW"},
    {"IL_Rethrow*", "CORINFO_HELP_RETHROW"},
    {"RhpThrowEx", "CORINFO_HELP_THROW"},
    {"RhpNewPtrArray*", "CORINFO_HELP_NEWARR_1_PTR"},
    {"RhpNewArray*", "CORINFO_HELP_NEWARR_1_VC"},
    {"RhpNewVariableSizeObject", "CORINFO_HELP_NEWARR_1_DIRECT"},
    {"RhpNewFast*", "CORINFO_HELP_NEWSFAST"},
    {"RhpNew*", "CORINFO_HELP_NEWFAST"},
    {"RhpAssignRef*", "CORINFO_HELP_ASSIGN_REF"},
    {"RhpCheckedAssignRef*", "CORINFO_HELP_CHECKED_ASSIGN_REF"},
    {"RhpByRefAssignRef*", "CORINFO_HELP_ASSIGN_BYREF"},
    {"JIT_WriteBarrier*", "CORINFO_HELP_ASSIGN_REF"},
    {"JIT_CheckedWriteBarrier", "CORINFO_HELP_CHECKED_ASSIGN_REF"},
    {"JIT_ByRefWriteBarrier", "CORINFO_HELP_ASSIGN_BYREF"},
    {"JIT_RngChkFail", "CORINFO_HELP_RNGCHKFAIL"},
    {"JIT_Overflow", "CORINFO_HELP_OVERFLOW"},
    {"JIT_FailFast", "CORINFO_HELP_FAIL_FAST"},
    {"JIT_NewArr*", "CORINFO_HELP_NEWARR_1_VC"},
    {"JIT_New*", "CORINFO_HELP_NEWSFAST"},
    {"JIT_TrialAlloc*", "CORINFO_HELP_NEWSFAST"},
    {"JIT_PollGC", "CORINFO_HELP_POLL_GC"},
    {"System.Threading.Thread.PollGC", "CORINFO_HELP_POLL_GC"},
    {"System.String.StrCns", string_literal_helper},
});

Text implemented_helper(Text callee) {
  // Every call is asked about, so most must be turned away quickly.
  const bool could_be_one = starts_with_any(
      callee, {"Internal.Runtime.CompilerHelpers.", "Rhp", "JIT_", "IL_", "System.Threading.Thread:Poll",
               "System.Threading.Thread.Poll", "System.String:StrCns", "System.String.StrCns"});
  if (!could_be_one) return callee;
  const std::string name = dotted_name(callee);
  for (const auto& [pattern, helper] : implementations) {
    if (matches_glob(pattern, name)) return helper;
  }
  return callee;
}

Helper jit_helper(Text name) {
  if (starts_with_any(name, {"ASSIGN_", "CHECKED_ASSIGN_", "BULK_WRITEBARRIER"})) return Helper::write_barrier;
  if (starts_with_any(name, {"NEW", "BOX", "READYTORUN_NEW"})) return Helper::allocation;
  if (is_one_of(name, {"RNGCHKFAIL", "OVERFLOW"})) return Helper::range_failure;
  if (starts_with_any(name, {"THROW", "RETHROW", "FAIL_FAST"})) return Helper::throws;
  if (contains_any(name, {"STATIC_BASE", "INITCLASS", "INITINSTCLASS", "CLASSINIT"})) return Helper::static_base;
  if (contains_any(name, {"ISINSTANCEOF", "CHKCAST", "UNBOX"})) return Helper::cast;
  if (is_one_of(name, {"ARRADDR_ST", "LDELEMA_REF"})) return Helper::array_store;
  if (contains_any(name, {"RUNTIMEHANDLE_", "VIRTUAL_FUNC_PTR", "GENERIC_HANDLE"})) return Helper::generic_lookup;
  if (contains_any(name, {"POLL_GC", "STOP_FOR_GC", "PINVOKE", "STACK_PROBE", "PROFILE", "PATCHPOINT", "STRCNS"})) {
    return Helper::bookkeeping;
  }
  return Helper::none;
}

// Helpers written in C#, as BenchmarkDotNet names them.
Helper managed_helper(Text name) {
  if (name.starts_with("CastHelpers")) return contains_any(name, {".Box", ":Box"}) ? Helper::allocation : Helper::cast;
  if (starts_with_any(name, {"StaticsHelpers", "InitHelpers"})) return Helper::static_base;
  return starts_with_any(name, {"GenericsHelpers", "VirtualDispatchHelpers"}) ? Helper::generic_lookup : Helper::none;
}

}  // namespace

Helper helper_named(Text callee) {
  if (consume(callee, "CORINFO_HELP_")) return jit_helper(callee);
  if (consume(callee, "System.Runtime.CompilerServices.")) return managed_helper(callee);
  if (!consume(callee, "System.ThrowHelper") || !contains(callee.substr(0, 6), "Throw")) return Helper::none;
  if (contains_any(callee, {"ThrowIf", "ThrowFor"})) return Helper::none;
  return contains_any(callee, {"IndexOutOfRange", "ArgumentOutOfRange"}) ? Helper::range_throw : Helper::throws;
}

Text purpose_of_helper(Text callee) {
  switch (helper_named(callee)) {
    case Helper::range_failure:
    case Helper::range_throw:
    case Helper::throws: return "a throw";
    case Helper::allocation: return "an allocation";
    case Helper::write_barrier: return "a write barrier";
    case Helper::cast: return "a cast or type test";
    case Helper::array_store: return "an array's type check";
    case Helper::static_base: return "a lookup of static fields";
    case Helper::generic_lookup: return "a lookup of a type argument";
    case Helper::bookkeeping: return "the runtime's bookkeeping";
    case Helper::none: break;
  }
  if (!consume(callee, "CORINFO_HELP_")) return "";
  if (starts_with_any(callee, {"MEMCPY", "MEMMOVE"})) return "a block copy";
  if (starts_with_any(callee, {"MEMSET", "MEMZERO"})) return "a block fill";
  if (callee.starts_with("MON_")) return "a lock";
  if (contains_any(callee, {"REM", "MOD", "DIV"})) return "a division in software";
  return starts_with_any(callee, {"DBL2", "LNG2", "ULNG2"}) ? "a conversion in software" : "a helper of the runtime";
}

Text what_helper_allocates(Text callee) {
  if (contains_any(callee, {"BOX", "Box"})) return "a box";
  return contains_any(callee, {"NEWARR", "MDARR"}) ? "an array" : "an object";
}

Text cause_of_helper(Text callee) {
  switch (helper_named(callee)) {
    case Helper::static_base:
      if (contains_any(callee, {"THREAD", "Thread"}))
        return "A `[ThreadStatic]` field is looked up at each use. Read it into a local before the loop.";
      return class_check_cause;
    case Helper::write_barrier:
      return "A reference is stored in the heap, which the collector has to be told. Keep it in a local, and store it "
             "once.";
    case Helper::throws: return "An exception is thrown on the usual path, which takes microseconds. Return a result.";
    case Helper::cast: return "A cast or a type test searches the object's type. A sealed class needs no search.";
    case Helper::array_store:
      return "A store into an array of references checks the element's type. A span, or a sealed element type, does "
             "not.";
    case Helper::generic_lookup:
      return "Code that reference types share looks its type argument up at run time. Do that before the loop.";
    default: return "";
  }
}

Text current_helper_name(Text callee) {
  Text name = callee;
  if (!consume(name, "CORINFO_HELP_")) return implemented_helper(callee);
  if (name == "NEWARR_1_OBJ") return "CORINFO_HELP_NEWARR_1_PTR";
  if (name == "GETSHARED_GCSTATIC_BASE") return "CORINFO_HELP_GET_GCSTATIC_BASE";
  if (name == "GETSHARED_NONGCSTATIC_BASE") return "CORINFO_HELP_GET_NONGCSTATIC_BASE";
  return callee;
}

}  // namespace jitgate
