#include "normalize/read/formats.h"

#include <algorithm>
#include <array>

#include "normalize/read/builder.h"
#include "normalize/read/page.h"
#include "normalize/read/perf_report.h"
#include "normalize/support/error.h"
#include "normalize/support/limits.h"

namespace jitgate {
namespace {

// From the most distinctive to the least.
const std::array formats = {&canonical_format, &perf_format,     &benchmark_format, &samply_format,
                            &jit_format,       &sharplab_format, &objdump_format,   &snippet_format};

void guess_missing_archs(Listing& listing) {
  constexpr size_t enough = size_t{16} * 1024;
  std::vector<std::string> code(listing.origins.size());
  for (const Method& method : listing.methods) {
    std::string& sample = code[method.origin];
    if (listing.origin_of(method).arch == Arch::unknown && sample.size() < enough)
      sample += method.body.substr(0, enough);
  }
  for (size_t i = 0; i < code.size(); ++i) {
    if (!code[i].empty()) listing.origins[i].arch = guess_arch(code[i]);
  }
}

// A few lines without a wide register say nothing against the rest of the page.
void settle_snippets_width(Listing& listing) {
  const auto is_stated_x86 = [](const Origin& origin) {
    return origin.arch == Arch::x86 && origin.format != &snippet_format;
  };
  const bool is_x86 = std::ranges::any_of(listing.origins, is_stated_x86) ||
                      std::ranges::count(listing.origins, Arch::x64, &Origin::arch) == 0;
  for (Origin& origin : listing.origins) {
    if (origin.format == &snippet_format && origin.arch != Arch::arm64) origin.arch = is_x86 ? Arch::x86 : Arch::x64;
  }
}

}  // namespace

std::span<const Format* const> all_formats() { return formats; }

const Format& format_named(Text name) {
  std::string names;
  for (const Format* format : formats) {
    if (format->name == name) return *format;
    names.append(names.empty() ? "" : ", ").append(format->name);
  }
  fail("--format {}: no such format; use one of {}", name, names);
}

const Format* detect_format(Text text) {
  // The start decides nearly always, which saves searching a large file once for each format.
  const Text start = text.substr(0, size_t{16} * 1024);
  for (const Text part : {start, text}) {
    for (const Format* format : formats) {
      if ((format != &snippet_format || part.size() == text.size()) && format->recognise(part)) return format;
    }
  }
  return nullptr;
}

Listing index_as(const Format& format, Text text, const std::string& path) {
  Listing listing;
  listing.label = path;
  listing.origins.push_back({.path = path, .source = std::string(format.name), .format = &format});
  format.index(text, listing);
  return listing;
}

Listing read_listing(Text text, const std::string& path, const Format* format) {
  if (trim_left(text).empty()) fail("{}: the file is empty; check that the command that wrote it succeeded", path);
  if (format == nullptr) format = detect_format(text);
  if (format == nullptr && is_perf_report(text)) {
    fail("{}: this is the output of `perf report`, which has no code; give that of `perf annotate --stdio2`", path);
  }
  if (format == nullptr) {
    fail(
        "{}: not a disassembly listing; give the output of `perf annotate --stdio2`, DOTNET_JitDisasm or "
        "BenchmarkDotNet's disassembler",
        path);
  }
  Listing listing = index_as(*format, text, path);
  if (format != &canonical_format) add_rest_of_page(text, listing);
  if (listing.methods.empty()) {
    fail("{}: holds no method in the {} format; check the filter that made it, or --format", path, format->name);
  }
  for (Method& method : listing.methods) {
    if (method.body.size() > limits::method_bytes) method.damage = damage::too_long;
  }
  guess_missing_archs(listing);
  settle_snippets_width(listing);
  return listing;
}

Text until_fence(Text text) { return text.substr(0, find_in_bulk(text, "```")); }

}  // namespace jitgate
