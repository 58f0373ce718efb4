// Method names, in the spellings of perf maps, the JIT and BenchmarkDotNet.
#pragma once

#include "normalize/model/listing.h"

namespace jitgate {

struct NameParts {
  Text type;        // with its namespace and type arguments
  Text method;      // without its type arguments
  Text arguments;   // the method's type arguments, where they are printed
  Text parameters;  // without the parentheses
};

// The first, or last, `wanted` that no bracket encloses.
size_t find_outside_brackets(Text text, char wanted, bool last = false);
std::vector<Text> split_outside_brackets(Text text, char separator);

NameParts split_name(Text name);

// `Lib.Type.Method`: no signature or type arguments, and the same in every format.
std::string dotted_name(Text name);

// Empty for a type that has none.
Text namespace_of(Text name);

// As listed, but without perf's return type, assemblies and IL keywords.
std::string display_name(Text name);

// The hash of a path in a `file` type's name, and the line in an F# closure's.
enum class Places : uint8_t { dropped, kept };

// Without what an unrelated edit or another run changes: member ordinals, stub numbers and job names.
std::string stable_name(Text name, Places places = Places::dropped);

// A quick test, which is false for most names that are stable already.
inline bool has_unstable_part(Text name) {
  return contains(name, '<') || contains(name, '@') || contains(name, ".Runnable_");
}

// Stable, and blind to the spellings of primitive types that differ between runtimes.
std::string portable_name(Text name, Places places = Places::dropped);

// The parameter types, in a spelling that all formats share.
std::vector<std::string> portable_parameters(Text name);

// `Lib.Pool.Add[[System.Int32, System.Private.CoreLib]](Int32)`, as BenchmarkDotNet and SharpLab title a method.
bool is_dotted_signature(Text text);

// `Lib.Type.Method` for a lambda, a local function or a state machine that the compiler made of that method; else
// empty.
std::string owner_of_generated(Text name);

// Whether its type or itself has a type argument from outside the namespace System.
bool has_users_type_argument(Text name);

Role role_of(Text name);

// `*` and `?` are wildcards. A pattern may leave out the namespace and signature; `.`, `:` and `::` are alike.
// It may also be spelled as reports spell the method.
bool matches_method(Text pattern, Text name);
// A pattern without its parameters and type arguments, to match a dotted name.
std::string without_signature(Text pattern);
// As `matches_method`, or the method that it was written in: the body of an async method is in its state machine.
bool matches_method_or_owner(Text pattern, Text name);
bool matches_glob(Text pattern, Text text);

}  // namespace jitgate
