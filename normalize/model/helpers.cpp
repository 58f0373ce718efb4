#include "normalize/model/helpers.h"

namespace jitgate {
namespace {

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
  if (name.starts_with("CastHelpers")) return contains(name, ".Box") ? Helper::allocation : Helper::cast;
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

Text current_helper_name(Text callee) {
  Text name = callee;
  if (!consume(name, "CORINFO_HELP_")) return callee;
  if (name == "NEWARR_1_OBJ") return "CORINFO_HELP_NEWARR_1_PTR";
  if (name == "GETSHARED_GCSTATIC_BASE") return "CORINFO_HELP_GET_GCSTATIC_BASE";
  if (name == "GETSHARED_NONGCSTATIC_BASE") return "CORINFO_HELP_GET_NONGCSTATIC_BASE";
  return callee;
}

}  // namespace jitgate
