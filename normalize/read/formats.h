// The input formats. To add one, write a file that defines a Format and list it in formats.cpp.
#pragma once

#include <span>

#include "normalize/model/listing.h"

namespace jitgate {

class CodeBuilder;

// What it means that a file lists a name twice.
enum class Repeats : uint8_t {
  seldom,    // overloads that print alike, or another run
  freely,    // a callee is listed under each benchmark
  as_marked  // nothing, but the reader can tell another run: see Method::restarts
};

struct Format {
  Text name;
  bool (*recognise)(Text text);
  // Adds the methods to a listing that has one origin, without parsing their instructions.
  void (*index)(Text text, Listing& listing);
  void (*decode)(const Method& method, CodeBuilder& builder);
  Repeats repeats = Repeats::seldom;
};

extern const Format canonical_format, perf_format, jit_format, benchmark_format, samply_format, sharplab_format,
    objdump_format, snippet_format;

std::span<const Format* const> all_formats();
const Format& format_named(Text name);

// Null if the text is no listing.
const Format* detect_format(Text text);

// Only the methods that this one format finds.
Listing index_as(const Format& format, Text text, const std::string& path);

// Takes text that `clean_text` has passed. The listing holds views into it.
Listing read_listing(Text text, const std::string& path, const Format* format = nullptr);

// A body ends at a Markdown fence; what follows is prose.
Text until_fence(Text text);

}  // namespace jitgate
