// The reasons are those of src/coreclr/jit/inline.def in dotnet/runtime.
#include "normalize/model/inlining.h"

#include <array>

namespace jitgate {
namespace {

struct Row {
  Text part_of_reason;
  InliningAdvice advice;
};

constexpr Text move_handler = "Move the `try` out of it, or into a method that only its rare path calls.";
constexpr Text make_smaller = "Move its rare paths into a method of their own, or mark it `AggressiveInlining`.";
constexpr Text split = "Split it into smaller methods.";
constexpr Text make_direct = "Seal the class, call through a concrete type, or pass a struct as a type argument.";
constexpr Text leave_handler = "Move the call out of the `catch` block or its filter.";

// The first that matches holds.
constexpr auto rows = std::to_array<Row>({
    {"has exception handling", {move_handler, true}},
    {"has endfinally", {move_handler, true}},
    {"has endfilter", {move_handler, true}},
    {"has leave", {move_handler, true}},
    {remembered_refusal, {"Remove `NoInlining` from it.", true}},
    {"is synchronized", {"Remove `MethodImplOptions.Synchronized` from it.", true}},
    {"localloc", {"Move the `stackalloc` to the caller, outside its loops, and pass the span in.", true}},
    {"too many arguments", {"Pass its arguments in a struct, by reference.", true}},
    {"too many local", {split, true}},
    {"maxstack too big", {split, true}},
    {"recursive", {"Turn the recursion into a loop.", true}},
    {"generic virtual", {"Move the type parameter from the method to its type, or make the method non-virtual.", true}},
    {"within catch region", {leave_handler, true, false}},
    {"within filter region", {leave_handler, true, false}},
    {"within try region, pinned", {"Move the `fixed` statement to the caller.", true}},
    {"runtime dictionary lookup", {"Make the callee non-generic, or a member of the caller's own generic type.", true}},
    {"explicit tail prefix", {"", true}},
    {"uses stack crawl mark", {"", true}},
    {"has no body",
     {"If it is a delegate, pass a struct that has the method as a type argument instead.", false, false}},
    {"too many il bytes", {make_smaller}},
    {"too many basic blocks", {make_smaller}},
    {"unprofitable inline", {make_smaller}},
    {"inline exceeds budget",
     {"The caller already inlines too much: mark its rarely used callees `NoInlining`.", false, false}},
    {"too deep", {"Flatten the chain of calls that leads to it."}},
    {"target not direct", {make_direct, false, false}},
    {"virtual", {make_direct, false, false}},
    {"class init", {"Give its type field initialisers in place of a static constructor."}},
});

}  // namespace

InliningAdvice advice_for(Text reason) {
  if (reason.empty()) return {};
  for (const Row& row : rows) {
    if (contains(reason, row.part_of_reason)) return row.advice;
  }
  return {};
}

}  // namespace jitgate
