// These methods choose between paths by their arguments, call native code, or hide behind interfaces, so their own
// listings say little about a typical call. The figures are orders of magnitude, for keys and numbers of 10 to 20
// characters, as timed on .NET 10. They only have to rank a call against the code that replaces it.
#include "normalize/model/known_callees.h"

#include <algorithm>
#include <array>

#include "normalize/model/helpers.h"
#include "normalize/model/names.h"

namespace jitgate {
namespace {

constexpr unsigned allocates = KnownCallee::allocates;
constexpr unsigned locks = KnownCallee::locks;
constexpr unsigned builds_text = KnownCallee::builds_text;
constexpr unsigned compares_keys = KnownCallee::compares_keys;
constexpr unsigned makes_iterator = KnownCallee::makes_iterator;
constexpr unsigned enumerates = KnownCallee::enumerates;
constexpr unsigned formats = allocates | builds_text;

constexpr KnownLoop block_copy = {1, 32};
constexpr KnownLoop vector_search = {1.25, 32};
constexpr KnownLoop vector_lookup = {2.5, 32};
// A list is only searched for want of a set, so it is taken to be long enough for one.
constexpr int list_elements = 256;
constexpr KnownLoop list_search = {1.25, 32, list_elements};
constexpr KnownLoop list_search_by_comparer = {3, 0, list_elements / 4};
// Without what the delegate does. PGO makes that 2 where the program has only one, and 6 where it has many.
constexpr KnownLoop through_delegate = {4};
// Between 2 for a compiled expression and 12 for an interpreted one.
constexpr KnownLoop matching = {6};
constexpr KnownLoop hashing = {20};
constexpr KnownLoop formatting = {20};
constexpr KnownLoop through_comparer = {4};
constexpr KnownLoop sorting = {25};

constexpr KnownCallee copy = {"SpanHelpers.Memmove Buffer.Memmove Buffer._Memmove Buffer.*BulkMove*", 6, 0, block_copy,
                              2};
constexpr KnownCallee clear = {"SpanHelpers.ClearWithout* Buffer._ZeroMemory", 6, 0, block_copy, 1};

constexpr Text formatters = "Text.StringBuilder.Append* Runtime.CompilerServices.DefaultInterpolatedStringHandler.*";

// The first row that matches wins.
constexpr auto library = std::to_array<KnownCallee>({
    copy,
    clear,
    {"SpanHelpers.SequenceEqual", 6, 0, through_comparer, -1, "__Canon"},
    {"SpanHelpers.SequenceEqual", 6, 0, vector_search, 2},
    {"SpanHelpers.Fill SpanHelpers.ClearWith* Array.Clear Array.Fill Array.Copy Buffer.BlockCopy", 10, 0, block_copy},
    {"Array.IndexOf Array.LastIndexOf", 10, 0, list_search_by_comparer, -1, "__Canon"},
    {"Array.IndexOf Array.LastIndexOf", 8, compares_keys, list_search},
    {"SpanHelpers.*", 10, 0, through_comparer, -1, "__Canon"},
    {"SpanHelpers.BinarySearch Array.BinarySearch* Collections.Generic.*ArraySortHelper.*BinarySearch", 60},
    {"SpanHelpers.* PackedSpanHelpers.* Array.Reverse "
     "MemoryExtensions.CommonPrefixLength Text.Ascii.*",
     8, 0, vector_search},
    {"Buffers.IndexOfAnyAsciiSearcher.*Core Buffers.*SearchValues.*IndexOf* Buffers.*SearchValues.Contains?* "
     "Text.Unicode.Utf*Utility.* Text.Unicode.Utf8.*",
     10, 0, vector_lookup},
    // Given a span of values, these build their lookup table in each call.
    {"MemoryExtensions.*IndexOfAny* MemoryExtensions.ContainsAny*", 100, 0, vector_lookup, -1, "],System.ReadOnlySpan"},
    {"Buffers.ProbabilisticMap.*IndexOf*", 100, 0, {2}},
    {"Array.Sort MemoryExtensions.Sort Collections.Generic.*ArraySortHelper.*Sort Collections.Generic.List.Sort", 40, 0,
     sorting},
    {"Array.Resize Object.MemberwiseClone Array.Clone", 40, allocates, block_copy},

    {"Threading.Tasks.Parallel.For*", 1000, allocates, through_delegate},
    // The constructor of every iterator asks for this, and is often all that is left of an inlined operator.
    {"Environment.get_CurrentManagedThreadId", 4, makes_iterator},
    {"Linq.Enumerable.Order* Linq.Enumerable.Then*", 100, allocates | makes_iterator, sorting},
    {"Linq.Enumerable.Group* Linq.Enumerable.Distinct* Linq.Enumerable.Union* Linq.Enumerable.Except* "
     "Linq.Enumerable.Intersect* Linq.Enumerable.ToDictionary Linq.Enumerable.ToHashSet Linq.Enumerable.ToLookup",
     100, allocates | makes_iterator, hashing},
    // These only make an object, and the work is done by what enumerates it.
    {"Linq.Enumerable.Range Linq.Enumerable.Repeat Linq.Enumerable.Skip Linq.Enumerable.Take", 35, allocates},
    {"Linq.Enumerable.Where", 35, allocates, {2}},
    {"Linq.Enumerable.Select* Linq.Enumerable.Zip Linq.Enumerable.Concat Linq.Enumerable.Reverse Linq.Enumerable.Cast "
     "Linq.Enumerable.OfType Linq.Enumerable.Skip* Linq.Enumerable.Take* Linq.Enumerable.Append Linq.Enumerable.Chunk",
     35,
     allocates | makes_iterator,
     {2}},
    {"Linq.Enumerable*", 15, enumerates, through_delegate, -1, "System.Func"},
    {"Linq.Enumerable.Contains", 15, enumerates | compares_keys, list_search},
    {"Linq.Enumerable.Sum Linq.Enumerable.M??* Linq.Enumerable.Average Linq.Enumerable.SequenceEqual", 15, enumerates,
     vector_lookup},
    {"Linq.Enumerable.Count", 8, enumerates},
    {"Linq.Enumerable.Any Linq.Enumerable.First* Linq.Enumerable.Last* Linq.Enumerable.ElementAt* "
     "Linq.Enumerable.TryGet*",
     8},
    {"Linq.Enumerable.ToArray Linq.Enumerable.ToList Linq.Enumerable.ICollectionToArray", 50, allocates | enumerates,
     vector_lookup},
    {"Linq.Enumerable.*.get_* Linq.Enumerable.*.MoveNext Linq.Enumerable.*.Dispose", 8},
    {"Linq.Enumerable.*", 40, allocates, through_delegate},
    {"Collections.Generic.List.Find* Collections.Generic.List.Exists Collections.Generic.List.TrueForAll "
     "Collections.Generic.List.ForEach Collections.Generic.List.RemoveAll",
     8, 0, through_delegate},

    // An array, and a string for each of about six pieces.
    {"String.Split*", 350, formats},
    {"String.Join*", 60, formats | enumerates, formatting},
    {"String.Format*", 200, formats},
    {"String.Concat* String.Replace* String.Insert String.Remove String.Pad* String.ToLower* String.ToUpper* "
     "Globalization.TextInfo.ToLower Globalization.TextInfo.ToUpper Globalization.TextInfo.ChangeCaseCommon "
     "Text.StringBuilder.ToString Runtime.CompilerServices.DefaultInterpolatedStringHandler.ToString*",
     60,
     formats,
     {},
     -1,
     "System.String"},
    {"String.Substring String.InternalSubString String..ctor String.Ctor String.FastAllocateString String.ToCharArray "
     "String.Create* ReadOnlySpan.ToString Span.ToString Text.*Encoding*.GetString",
     35, allocates},
    {"Convert.ToBase64String Convert.ToHexString* Convert.FromBase64String Convert.FromHexString", 60, formats,
     vector_lookup},
    {"DateTimeParse.*Parse* Globalization.TimeSpanParse.*Parse* Uri.Create* Uri..ctor UriHelper.EscapeString", 280},
    {"Text.Json.JsonSerializer.*erialize* Text.Json.JsonSerializer.Write* Text.Json.JsonSerializer.Read*", 1000,
     allocates},
    {"String.Trim*", 10},
    {"String.StartsWith String.EndsWith String.Equals String.Compare String.IndexOf String.LastIndexOf "
     "String.Contains MemoryExtensions.Equals MemoryExtensions.CompareTo",
     15,
     KnownCallee::takes_comparison,
     {},
     -1,
     ",int)"},
    {"Globalization.CompareInfo.* String.CompareTo", 120},
    {"Globalization.Ordinal.* String.EqualsOrdinal* String.CompareOrdinal*", 15},
    {"Marvin.ComputeHash32* String.GetHashCode* String.GetNonRandomizedHashCode*", 30},
    {"Text.StringBuilder.AppendFormat*", 150, builds_text},
    {"Text.StringBuilder..ctor", 35, formats},
    {"Text.StringBuilder.Insert Text.StringBuilder.Remove Text.StringBuilder.Replace", 60, builds_text},
    {formatters, 180, builds_text, {}, -1, "[double]"},
    {formatters, 180, builds_text, {}, -1, "[float]"},
    {formatters, 180, builds_text, {}, -1, "[System.D"},  // decimals and dates
    {"Text.StringBuilder.AppendSpanFormattable Runtime.CompilerServices.DefaultInterpolatedStringHandler.*", 35,
     builds_text},
    {"Text.StringBuilder.Append*", 12, builds_text},
    {"Text.RegularExpressions.Regex..ctor", 2500, allocates},
    {"Text.RegularExpressions.Regex.IsMatch Text.RegularExpressions.Regex.RunSingleMatch", 70, 0, matching},
    {"Text.RegularExpressions.Regex.*", 200, allocates, matching},

    {"Number.*ParseFloat Number.*ParseDecimal Number.TryParseNumber Number.TryFormatFloat Number.TryFormatD*", 150},
    {"Number.FormatFloat Number.FormatD*", 150, 0, {}, -1, "(byref"},  // into the caller's buffer
    {"Number.FormatFloat Number.FormatD*", 250, formats},
    {"Number.*Parse*", 35},
    {"Number.Try* Number.<Try*", 30},
    {"Number.*ToDecStr* Number.*ToHexStr Number.Format* Number.<Format* Enum.ToString* Enum.GetName*", 50, formats},
    {"Enum.IsDefinedPrimitive", 8},
    {"Enum.*Parse* Enum.IsDefined* Enum.GetValues*", 80},
    {"Decimal.DecCalc.VarDecDiv Decimal.DecCalc.VarDecMod*", 100},
    {"Decimal.*", 25},
    {"Math.Pow MathF.Pow Math.Atan2 MathF.Atan2 Math.Cbrt MathF.Cbrt", 55},
    {"Math.Exp MathF.Exp Math.Log* MathF.Log* Math.Sin* MathF.Sin* Math.Cos* MathF.Cos* Math.Tan* MathF.Tan* "
     "Math.Asin* MathF.Asin* Math.Acos* MathF.Acos* Math.Atan* MathF.Atan* Math.ModF MathF.ModF",
     20},

    {"Collections.Generic.Dictionary.FindValue Collections.Generic.HashSet.FindItemIndex",
     35,
     0,
     {},
     -1,
     "[System.__Canon"},
    {"Collections.Generic.Dictionary.FindValue Collections.Generic.HashSet.FindItemIndex", 12, compares_keys},
    {"Collections.Generic.Dictionary.TryInsert Collections.Generic.Dictionary.Remove "
     "Collections.Generic.HashSet.Remove "
     "Collections.Generic.HashSet.AddIfNotPresent Collections.Generic.Dictionary.*GetValueRefOrAddDefault",
     40,
     0,
     {},
     -1,
     "[System.__Canon"},
    {"Collections.Generic.Dictionary.TryInsert Collections.Generic.Dictionary.Remove "
     "Collections.Generic.HashSet.Remove "
     "Collections.Generic.HashSet.AddIfNotPresent Collections.Generic.Dictionary.*GetValueRefOrAddDefault",
     16, compares_keys},
    {"Collections.Generic.Sorted* Collections.Generic.TreeSet.* Collections.Immutable.ImmutableDictionary.*", 60},
    {"Collections.Concurrent.ConcurrentDictionary.TryGetValue* Collections.Concurrent.ConcurrentDictionary.GetOrAdd",
     14, compares_keys},
    {"Collections.Concurrent.*", 40, locks},
    {"Buffers.*MemoryPool.Rent", 50, allocates},
    {"Buffers.*ArrayPool.Rent Buffers.*ArrayPool.Return", 12, KnownCallee::pools},

    // The entry stands for the lock, however many ways out of it there are.
    {"Threading.Monitor.Exit* Threading.Lock.Exit*", 0},
    {"Threading.Monitor.* Threading.Lock.Enter* Threading.Lock.TryEnter*", 28, locks},
    {"Threading.Lock.* Threading.SpinLock.* Threading.SemaphoreSlim.* "
     "Threading.ReaderWriterLockSlim.* Threading.Interlocked.*",
     14, locks},
    {"ValueType.Equals ValueType.GetHashCode Activator.* Reflection.*Invoke*", 120},
    {"RuntimeType.GetMe* RuntimeType.GetPropert* RuntimeType.GetField* RuntimeType.GetConstructor* "
     "RuntimeType.GetInterface* RuntimeType.GetCustomAttribute*",
     120},
    {"Runtime.CompilerServices.RuntimeHelpers.GetHashCode Runtime.CompilerServices.RuntimeHelpers.TryGetHashCode", 5},
    {"DateTime.get_Now DateTimeOffset.get_Now Guid.NewGuid", 200},
    {"Security.Cryptography.*.*HashData* Security.Cryptography.HashAlgorithm.*ComputeHash", 1400},
    {"Security.Cryptography.RandomNumberGenerator.*", 200},
    {"DateTime.get_UtcNow DateTimeOffset.get_UtcNow Diagnostics.Stopwatch.*", 60},
});

// A small object from the thread's own allocation context, with its share of the collections.
constexpr KnownCallee new_object = {"", 25, allocates};
// An array is zeroed, and brings the next collection nearer, which counts where its length is a constant. Its elements
// take at least a byte.
constexpr KnownCallee new_array = {"", 25, allocates, {1, 8}, 1};
// The runtime makes an array of several dimensions in native code.
constexpr KnownCallee new_matrix = {"", 140, allocates};
// Barriers and cast checks are a few instructions, with a calling convention that spills little.
constexpr KnownCallee short_helper = {"", 0};
constexpr KnownCallee lookup_helper = {"", 5};
constexpr KnownCallee monitor_helper = {"", 14, locks};
// Two passes over the stack and a stack trace: 2 to 4 microseconds since .NET 9.
constexpr KnownCallee throwing_helper = {"", 8000};
constexpr KnownCallee remainder_helper = {"", 30};

const KnownCallee* known_helper(Text symbol) {
  switch (helper_named(symbol)) {
    case Helper::allocation:
      if (contains(symbol, "MDARR")) return &new_matrix;
      return contains(symbol, "NEWARR") ? &new_array : &new_object;
    case Helper::cast:
    case Helper::array_store:
    case Helper::static_base:
    case Helper::generic_lookup: return &lookup_helper;
    case Helper::throws: return &throwing_helper;
    case Helper::none: break;
    default: return &short_helper;
  }
  if (!consume(symbol, "CORINFO_HELP_")) return nullptr;
  if (symbol == "MEMZERO") return &clear;
  if (is_one_of(symbol, {"MEMCPY", "MEMSET", "NATIVE_MEMSET"})) return &copy;
  if (symbol.starts_with("MON_")) return &monitor_helper;
  return symbol.ends_with("REM") ? &remainder_helper : &lookup_helper;
}

struct Pattern {
  Text glob;
  Text literal_start;
  const KnownCallee* row = nullptr;
};

// In the table's order, by their first letter: every name in a run is looked up.
const std::vector<Pattern>& patterns_starting_with(char letter) {
  static const auto by_letter = [] {
    std::array<std::vector<Pattern>, 256> lists;
    for (const KnownCallee& row : library) {
      for (Text rest = row.patterns; !rest.empty();) {
        const Text glob = take_until(rest, ' ');
        lists[static_cast<uint8_t>(glob[0])].push_back({glob, glob.substr(0, glob.find_first_of("*?")), &row});
      }
    }
    return lists;
  }();
  return by_letter[static_cast<uint8_t>(letter)];
}

}  // namespace

const KnownCallee* known_callee(Text symbol) {
  if (const KnownCallee* const helper = known_helper(symbol)) return helper;
  if (!symbol.starts_with("System.")) return nullptr;
  const std::string dotted = dotted_name(symbol);
  const Text name = after(dotted, ".");
  if (name.empty()) return nullptr;
  for (const Pattern& pattern : patterns_starting_with(name[0])) {
    if (name.starts_with(pattern.literal_start) && matches_glob(pattern.glob, name) &&
        contains(symbol, pattern.row->only_with))
      return pattern.row;
  }
  return nullptr;
}

bool is_slow_path(Text symbol) {
  const Helper helper = helper_named(symbol);
  if (helper == Helper::static_base || helper == Helper::generic_lookup || helper == Helper::bookkeeping) return true;
  if (!symbol.starts_with("System.")) return false;
  const Text method = split_name(symbol).method;
  if (method.starts_with("Throw")) return !starts_with_any(method, {"ThrowIf", "ThrowFor"});
  // A local function called `...Worker` is how CoreLib keeps a call into the runtime off its fast path.
  return starts_with_any(method, {"Grow", "Resize", "SetCapacity", "Expand"}) || method.ends_with("Failed") ||
         contains_any(method, {"Slow", "Rare", "Fallback", "WithResize", "WithExpansion", "Worker|"});
}

bool is_delegate_call(Text symbol) { return split_name(symbol).method == "Invoke"; }

float cycles_of_comparison(int64_t comparison) {
  constexpr int64_t ordinal = 4;  // the comparisons before it go through the culture's tables
  return comparison >= 0 && comparison < ordinal ? 60 : 0;
}

std::vector<std::string> known_callee_patterns() {
  std::vector<std::string> patterns;
  for (const KnownCallee& known : library) {
    for (Text rest = known.patterns; known.only_with.empty() && !rest.empty();)
      patterns.push_back("System." + std::string(take_until(rest, ' ')));
  }
  return patterns;
}

}  // namespace jitgate
