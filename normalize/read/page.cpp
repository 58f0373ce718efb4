#include "normalize/read/page.h"

#include <fmt/core.h>

#include <algorithm>

#include "normalize/isa/isa.h"
#include "normalize/read/formats.h"
#include "normalize/read/jit.h"
#include "normalize/read/rows.h"

namespace jitgate {
namespace {

// Each level reads what the one above left over, with another format or another of its kinds of heading.
constexpr int most_levels = 6;

bool lies_in(Text part, Text text) {
  return std::less_equal<>()(text.data(), part.data()) && std::less_equal<>()(part.data(), text.data() + text.size());
}

struct Span {
  size_t begin = 0;
  size_t end = 0;
};

// From its title to its footer.
Span span_of(const Method& method, Text text) {
  const size_t body = span_between(text, method.body).size();
  const size_t name = lies_in(method.name, text) ? span_between(text, method.name).size() : body;
  const size_t end = body + method.body.size();
  const bool has_footer = text.substr(end).starts_with(jit::footer_mark);
  return {line_start(text, std::min(name, body)), has_footer ? std::min(text.find('\n', end), text.size()) : end};
}

class Page {
 public:
  Page(Text text, std::string path) : text_(text), path_(std::move(path)) {}

  void complete(Text part, Listing& listing, int level) {
    // A listing that had lost its line breaks was rewritten whole.
    if (!std::ranges::all_of(listing.methods, [&](const Method& method) { return lies_in(method.body, part); })) return;
    std::vector<Text> left_over;
    size_t done = 0;
    for (Method& method : listing.methods) {
      if (method.open_ended) end_at_other_format(method, *listing.origin_of(method).format);
      const Span span = span_of(method, part);
      if (span.begin > done) add_if_code(part.substr(done, span.begin - done), left_over);
      done = std::max(done, span.end);
    }
    add_if_code(part.substr(done), left_over);
    for (const Text rest : left_over) {
      const Format* const format = level < most_levels && rest.size() < part.size() ? detect_format(rest) : nullptr;
      Listing found = format == nullptr || format == &canonical_format ? Listing{} : index_as(*format, rest, path_);
      // perf's heading lies outside its method, and is not another one.
      std::erase_if(found.methods, [](const Method& method) { return trim(method.body).empty() && method.open_ended; });
      if (found.methods.empty() && format != nullptr) found = index_as(snippet_format, rest, path_);
      if (found.methods.empty()) {
        report_unread(rest, listing);
        continue;
      }
      complete(rest, found, level + 1);
      listing.append(std::move(found));
    }
    if (!left_over.empty())
      std::ranges::stable_sort(listing.methods, std::less<>(), [](const Method& method) { return method.body.data(); });
  }

 private:
  static void add_if_code(Text rest, std::vector<Text>& left_over) {
    if (trim_left(rest).empty()) return;
    if (contains(rest, jit::footer_mark) || guess_arch(lower_case(rest.substr(0, size_t{64} * 1024))) != Arch::unknown)
      left_over.push_back(rest);
  }

  // With no footer to end it, a body runs on to its format's next heading, over any of another format.
  void end_at_other_format(Method& method, const Format& own) const {
    for (const Format* const format : {&jit_format, &benchmark_format, &sharplab_format}) {
      if (format == &own || !format->recognise(method.body)) continue;
      const Listing other = index_as(*format, method.body, path_);
      if (other.methods.empty()) continue;
      const size_t begin = span_of(other.methods[0], method.body).begin;
      if (guess_arch(method.body.substr(0, begin)) != Arch::unknown) method.body = method.body.substr(0, begin);
    }
  }

  // One such line is a quotation in a sentence.
  void report_unread(Text rest, Listing& listing) const {
    Text first;
    int count = 0;
    while (!rest.empty()) {
      const Text line = take_line(rest);
      if (looks_like_code(line, Arch::unknown) && count++ == 0) first = line;
    }
    if (count < 2) return;
    constexpr size_t longest_quoted = 60;
    listing.gaps.push_back(
        {path_,
         fmt::format("{} lines look like code but are in no format that can be read, from line {} on: {}", count,
                     1 + std::ranges::count(span_between(text_, first), '\n'), trim(first).substr(0, longest_quoted))});
  }

  Text text_;
  std::string path_;
};

}  // namespace

void add_rest_of_page(Text text, Listing& listing) { Page(text, listing.label).complete(text, listing, 0); }

}  // namespace jitgate
