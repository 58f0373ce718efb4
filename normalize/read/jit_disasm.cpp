// Finds the methods in the JIT's own listings, and in the trimmed forms of Disasmo and Compiler Explorer.
//
// Nothing is locked while the JIT prints, so two threads can write into each other, even inside a line. From a second
// header before a footer, every listing is corrupt until headers and footers balance again. If they never do, a
// process was killed in mid-method and another appended to the file, and only that one method is lost.
#include <algorithm>

#include "normalize/model/names.h"
#include "normalize/read/code_runs.h"
#include "normalize/read/formats.h"
#include "normalize/read/jit.h"

namespace jitgate {
namespace jit_disasm {
namespace {

constexpr Text full_header = "; Assembly listing for method ";
constexpr Text short_header = "; Method ";
constexpr Text name_in_footer = " for method ";
using jit::footer_mark;

struct Mark {
  size_t at = 0;
  uint32_t skip = 0;  // from `at` to the name or the size
  bool is_footer = false;
};

// Compiler Explorer: `Demo:Sum(int[]):int (FullOpts):`
bool is_title(Text line) {
  return line.ends_with(":") && line.find(':') < line.find('(') && contains(line, ')') && !is_blank(line[0]) &&
         line[0] != ';' && line.find(' ') > line.find(':') && !line.starts_with("G_M");
}

// Disasmo: `; Method Demo:Sum(int[]):int`. People often drop the signature.
bool is_short_header(Text line) {
  if (!consume(line, short_header)) return false;
  const Text name = before(before(line, "("), "[");
  return !contains(trim(name), ' ') && contains_any(line, {":", ".", "("}) && !line.ends_with(".");
}

bool is_naming_footer(Text line) { return contains(line, footer_mark) && contains(line, name_in_footer); }

std::vector<Mark> find_marks(Text text) {
  std::vector<Mark> marks;
  // Both kinds are looked for a window at a time, while it is in the cache.
  constexpr size_t window = size_t{128} * 1024;
  for (size_t start = 0; start < text.size(); start += window) {
    const size_t first = marks.size();
    for (const Text mark : {full_header, footer_mark}) {
      const Text part = text.substr(0, start + window + mark.size() - 1);
      for (size_t at = find_in_bulk(part, mark, start); at != npos; at = find_in_bulk(part, mark, at + 1)) {
        marks.push_back({at, static_cast<uint32_t>(mark.size()), mark == footer_mark});
      }
    }
    std::ranges::sort(std::span(marks).subspan(first), {}, &Mark::at);
  }
  if (!std::ranges::all_of(marks, &Mark::is_footer)) return marks;
  for (Text rest = text; !rest.empty();) {
    const size_t at = text.size() - rest.size();
    const Text line = take_line(rest);
    const size_t indent = line.size() - trim_left(line).size();
    if (is_short_header(trim_left(line)))
      marks.push_back({at + indent, static_cast<uint32_t>(short_header.size()), false});
    if (is_title(line)) marks.push_back({at, 0, false});
  }
  std::ranges::sort(marks, {}, &Mark::at);
  return marks;
}

// For each mark, the footer that balances it, or npos.
std::vector<size_t> find_balance(const std::vector<Mark>& marks) {
  std::vector<size_t> closing(marks.size(), npos);
  std::vector<size_t> open;
  for (size_t i = 0; i < marks.size(); ++i) {
    if (!marks[i].is_footer) {
      open.push_back(i);
    } else if (!open.empty()) {
      closing[open.back()] = i;
      open.pop_back();
    }
  }
  return closing;
}

void read_title(Text title, Method& method) {
  consume_suffix(title, ":");
  method.name = title;
  if (const size_t open = title.rfind(" ("); open != npos && title.ends_with(")")) {
    if (const auto tier = tier_named(title.substr(open + 2, title.size() - open - 3))) {
      method.tier = *tier;
      method.name = title.substr(0, open);
    }
  }
  method.role = role_of(method.name);
}

bool has_code(Text body) {
  while (!body.empty()) {
    if (const Text line = trim(take_line(body)); !line.empty() && line[0] != ';') return true;
  }
  return false;
}

// .NET 7 gives the tier only in the comments under the header.
Tier tier_from_comments(Text body) {
  const Text comments = before(body.substr(0, 600), "G_M");
  if (contains(comments, "; Tier-0 compilation")) return Tier::tier0;
  if (contains(comments, "; OSR variant")) return Tier::osr;
  if (contains(comments, "; Tier-1 compilation")) return Tier::tier1;
  return contains_any(comments, {"; MinOpts code", "; compiler->opts.MinOpts() is true"}) ? Tier::min_opts
                                                                                          : Tier::unknown;
}

// Without counts from a run, the JIT makes up a profile for 100 calls.
bool has_real_profile(const Method& method) {
  if (method.tier != Tier::tier1 && method.tier != Tier::osr) return false;
  const Text calls = trim(before(after(before(method.body.substr(0, 600), "G_M"), "fgCalledCount is "), "\n"));
  return !calls.empty() && calls != "100";
}

// `X64 with AVX512 - Unix`, `generic X64 + VEX + EVEX on Unix`, `generic ARM64 CPU - Windows`
void read_target(Text target, Origin& origin) {
  const std::string lower = lower_case(target);
  for (const Arch arch : {Arch::x64, Arch::arm64, Arch::x86}) {
    if (contains(lower, arch_name(arch))) origin.arch = arch;
  }
  const bool since_ten = contains(target, " on ");
  origin.system = trim(after(target, since_ten ? " on " : " - "));
  origin.runtime = since_ten ? ".NET 10 or later" : ".NET 9 or earlier";
  if (origin.arch == Arch::arm64) return;
  origin.isa = contains_any(target, {"AVX", "VEX"}) ? "AVX" : "SSE";
  if (contains_any(target, {"AVX512", "AVX10", "EVEX"})) origin.isa = "AVX-512";
}

class Indexer {
 public:
  Indexer(Text text, Listing& listing) : text_(text), listing_(listing), marks_(find_marks(text)) {}

  void run() {
    const std::vector<size_t> closing = find_balance(marks_);
    const bool has_footers = std::ranges::any_of(marks_, &Mark::is_footer);
    listing_.origins[0].complete = has_footers;
    listing_.methods.reserve(marks_.size() / 2 + 1);
    size_t corrupt_until = 0;
    for (size_t i = 0; i < marks_.size(); ++i) {
      if (marks_[i].is_footer) {
        if (i == 0 || (marks_[i - 1].is_footer && i > corrupt_until)) add_headless(i);
        continue;
      }
      Method& method = add(i);
      if (closing[i] != npos && closing[i] > i + 1) corrupt_until = std::max(corrupt_until, closing[i]);
      if (i < corrupt_until) {
        method.damage = damage::interleaved;
        method.body = span_between(method.body, text_.substr(marks_[corrupt_until].at));
      } else if (closing[i] == npos) {
        method.body = until_fence(method.body);
        method.open_ended = true;
        method.excerpt = marks_[i].skip == short_header.size() && !has_footers;
        if (has_footers && marks_[i].skip != short_header.size() && !ends_at_fence(method))
          method.damage = damage::cut_short;
        if (i + 1 == marks_.size() && marks_[i].skip == full_header.size() && has_footers && !has_code(method.body) &&
            !ends_at_fence(method))
          method.damage = damage::cut_in_header;
      } else {
        jit::read_footer(line_after(marks_[i + 1]), method);
        note_target(method);
      }
      if (!has_footers) note_target(method);
    }
    add_broken_header();
  }

 private:
  // Where a fence closes a method, whoever pasted it left out the footer.
  bool ends_at_fence(const Method& method) const {
    return text_.substr(span_between(text_, method.body).size() + method.body.size()).starts_with("```");
  }

  // superpmi's hunks often start below the header, and only a checked JIT's footer names them.
  void add_headless(size_t i) {
    const Text footer = line_after(marks_[i]);
    if (!contains(footer, name_in_footer)) return;
    const size_t start = i == 0 ? 0 : std::min(text_.find('\n', marks_[i - 1].at), marks_[i].at);
    Text above = text_.substr(start, marks_[i].at - start);
    if (const size_t fence = above.rfind("```"); fence != npos) above.remove_prefix(fence + 3);
    const std::vector<CodeRun> runs = find_code_runs(above);
    // A hunk can show only the footer, or only comments.
    const Text body =
        runs.empty() ? above.substr(above.size()) : span_between(runs[0].text, above.substr(above.size()));
    Method& method = listing_.add_method({}, body);
    read_title(after(footer, name_in_footer), method);
    method.excerpt = true;
    jit::read_footer(footer, method);
  }

  void add_broken_header() {
    const Text last_line = text_.substr(line_start(text_, text_.size()));
    // The JIT ends every line, so even a lone `;` is the start of one.
    if (!last_line.empty() && full_header.starts_with(last_line) && last_line != full_header)
      listing_.add_method(last_line, last_line).damage = damage::cut_in_header;
  }

  Text line_after(const Mark& mark) const { return trim_right(before(text_.substr(mark.at + mark.skip), "\n")); }

  Method& add(size_t i) {
    const size_t start = marks_[i].at + marks_[i].skip;
    Text body = text_.substr(start, i + 1 < marks_.size() ? marks_[i + 1].at - start : npos);
    const Text title = take_line(body);
    Method& method = listing_.add_method(title, body);
    read_title(title, method);
    if (method.tier == Tier::unknown) method.tier = tier_from_comments(body);
    method.profiled = has_real_profile(method);
    // With its line breaks lost, the whole listing is on the header's line.
    if (contains(title, "; Emitting ") && body.empty()) {
      method.name = before(before(title, " ;"), " (");
      method.damage = "its listing lost its line breaks";
    }
    return method;
  }

  void note_target(Method& method) {
    Text line = trim(before(method.body, "\n"));
    if (!consume(line, "; Emitting ") || line == target_) return;
    if (!target_.empty()) listing_.origins.push_back(listing_.origins.back());
    read_target(target_ = line, listing_.origins.back());
    method.origin = static_cast<uint32_t>(listing_.origins.size() - 1);
  }

  Text text_;
  Listing& listing_;
  std::vector<Mark> marks_;
  Text target_;
};

bool recognise(Text text) {
  if (find_in_bulk(text, full_header) != npos) return true;
  while (!text.empty()) {
    const Text line = take_line(text);
    if (is_title(line) || is_short_header(trim_left(line)) || is_naming_footer(line)) return true;
  }
  return false;
}

void index(Text text, Listing& listing) { Indexer(text, listing).run(); }

void decode(const Method& method, CodeBuilder& builder) {
  const int missing_labels = jit::read_lines(method.body, builder);
  Code& code = builder.code;
  if (!code.damage.empty()) return;
  // jit-analyze also takes listings of only headers and footers.
  if (code.size() == 0 && !method.open_ended && !contains(method.body, "G_M")) return;
  const bool lacks_end = method.open_ended && !code.is_excerpt && !code.ends_properly();
  if (missing_labels > 0 || code.size() == 0 || lacks_end) code.damage = damage::cut_short;
}

}  // namespace
}  // namespace jit_disasm

const Format jit_format = {"jit", jit_disasm::recognise, jit_disasm::index, jit_disasm::decode};

}  // namespace jitgate
