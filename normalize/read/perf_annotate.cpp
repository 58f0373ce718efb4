// Finds the symbols in the output of `perf annotate`: --stdio2, --stdio, and what is copied from the TUI.
#include <algorithm>
#include <array>
#include <map>

#include "normalize/model/names.h"
#include "normalize/read/formats.h"
#include "normalize/read/perf.h"
#include "normalize/read/perf_report.h"

namespace jitgate {
namespace perf {

void name_method(Text symbol, Method& method) {
  method.name = symbol;
  if (const size_t open = symbol.rfind('['); open != npos && symbol.ends_with("]")) {
    if (const auto tier = tier_named(symbol.substr(open + 1, symbol.size() - open - 2))) {
      method.tier = *tier;
      method.name = symbol.substr(0, open);
    }
  }
  method.role = role_of(method.name);
  if (method.role != Role::managed || (contains(symbol, "::") && contains(symbol, "] "))) return;
  method.role = method.place.starts_with("jitted-") ? Role::stub : Role::native;
}

}  // namespace perf

namespace perf_annotate {
namespace {

constexpr Text stdio_mark = "Source code & Disassembly of ";
constexpr Text stdio2_mark = "Samples: ";
constexpr Text dump_mark = "\nEvent: ";
constexpr size_t longest_heading = 200;

size_t find_stdio2_header(Text text, size_t from) {
  for (size_t at = text.find(stdio2_mark, from); at != npos; at = text.find(stdio2_mark, at + 1)) {
    // `perf report` has the same words after a `#`.
    if (contains(text.substr(at, 32), " of event") && !text.substr(0, at).ends_with("# ")) return at;
  }
  return npos;
}

Text file_name(Text path) { return path.substr(path.rfind('/') + 1); }

// `NAME() PATH`, or the TUI's `NAME  PATH [Percent: local period]`. Returns what follows.
Text take_title(Text text, Listing& listing, Text& symbol, Text& path) {
  const Text line = before(text, "\n");
  size_t end = std::min(line.find("() /"), line.find("() ["));
  if (contains(line, "[Percent: ")) {
    end = before(line, "[Percent: ").rfind(" /");
    symbol = trim(line.substr(0, end));
    path = end == npos ? Text{} : trim(before(line.substr(end), "[Percent: "));
    return text.substr(line.size());
  }
  if (end == npos) end = line.rfind("() ");
  if (end == npos) {
    symbol = listing.keep(std::string(trim(line.substr(0, 200))));
    return text.substr(text.size());
  }
  symbol = line.substr(0, end);
  Text rest = text.substr(end + 3);
  const size_t library = before(rest, "\n").substr(0, 400).find(".so");
  path = rest.substr(0, rest.find_first_of(" \r\n", library == npos ? 0 : library));
  return rest.substr(path.size());
}

Method& add_symbol(Text symbol, Text path, Text body, Listing& listing) {
  Method& method = listing.add_method(symbol, until_fence(body));
  method.place = file_name(path);
  method.sampled = true;
  method.open_ended = true;
  perf::name_method(symbol, method);
  return method;
}

bool lost_line_breaks(Text body) {
  const Text rest_of_title = trim(before(body, "\n"));
  return contains(rest_of_title, ' ');
}

void add_stdio2(Text section, Listing& listing) {
  const Text first_line = before(section, "\n");
  const size_t type = first_line.find("[percent: ");
  const size_t header_end = type == npos ? first_line.size() : std::min(section.size(), first_line.find(']', type) + 1);
  const Text header = section.substr(0, header_end);
  listing.origins[0].run_samples = run_samples_in(header);
  Text symbol;
  Text path;
  // Unless the line breaks are lost, the title is on the next line, whatever else this one holds.
  const bool title_follows = contains(first_line.substr(std::min(header_end, first_line.size())), "() ");
  Text body =
      take_title(trim_left(section.substr(title_follows ? header_end : first_line.size())), listing, symbol, path);
  if (lost_line_breaks(body)) body = listing.keep(perf::restore_lines(until_fence(body), symbol));
  Method& method = add_symbol(symbol, path, body, listing);
  if (!contains(header, "[percent: global")) return;
  method.share = 0;
  while (!body.empty()) {
    const Text token = first_token(take_line(body));
    if (perf::is_percentage(token)) method.share += static_cast<float>(parse_real(token).value_or(0));
  }
}

void add_stdio(Text section, Listing& listing) {
  const Text header = take_line(section);
  Text symbol;
  for (Text rest = section; !rest.empty() && symbol.empty();) {
    const Text line = take_line(rest);
    if (line.ends_with(">:")) symbol = after(line.substr(0, line.size() - 2), " <");
  }
  const Text file = before(after(header, stdio_mark), " for ");
  Method& method = add_symbol(symbol.empty() ? file : symbol, file, section, listing);
  if (symbol.empty()) method.role = file.starts_with("jitted-") ? Role::managed : Role::native;
  const Text count = before(header, " samples");
  method.samples = static_cast<float>(parse_decimal(count.substr(count.rfind('(') + 1)).value_or(0));
}

bool is_tui_dump(Text text) { return text.find('\n') == text.find(dump_mark) && contains(before(text, "\n"), "() /"); }

// From the first of the TUI's rows to the last, where they were copied without the title. Empty if there are none.
Text screen_rows(Text text) {
  if (!contains(text, perf::screen_bar)) return {};
  Text rows;
  bool has_samples = false;
  while (!text.empty()) {
    const Text line = take_line(text);
    const Text value = trim(before(line, perf::screen_bar));
    if (!contains(line, perf::screen_bar) || !(value.empty() || value == "Percent" || perf::is_percentage(value)))
      continue;
    has_samples = has_samples || perf::is_percentage(value);
    rows = span_between(rows.empty() ? line : rows, text);
  }
  return has_samples && guess_arch(rows) != Arch::unknown ? rows : Text{};
}

bool recognise(Text text) {
  return find_stdio2_header(text, 0) != npos || contains(text, stdio_mark) || is_tui_dump(text) ||
         !screen_rows(text).empty();
}

// Names repeat within a run, since instantiations share them. But each body has a file of its own, all sections have
// one heading, and --stdio, which has no such heading, is not used on several processes.
void mark_other_runs(const std::vector<Text>& run_headings, Listing& listing) {
  std::multimap<std::pair<Text, Tier>, size_t> seen;
  for (size_t index = 0; index < run_headings.size(); ++index) {
    Method& method = listing.methods[index];
    if (method.role != Role::managed) continue;
    const auto process_of = [](const Method& of) { return of.place.substr(0, of.place.rfind('-')); };
    const auto [first, last] = seen.equal_range({method.name, method.tier});
    method.restarts = std::any_of(first, last, [&](const auto& entry) {
      const Method& earlier = listing.methods[entry.second];
      return earlier.place == method.place || run_headings[entry.second] != run_headings[index] ||
             (run_headings[index].empty() && process_of(earlier) != process_of(method));
    });
    if (method.restarts) seen.clear();
    seen.emplace(std::pair(method.name, method.tier), index);
  }
}

void index(Text text, Listing& listing) {
  const bool stdio = contains(text, stdio_mark);
  const auto find_header = [&](size_t from) {
    return stdio ? text.find(stdio_mark, from) : find_stdio2_header(text, from);
  };
  std::vector<Text> run_headings;
  for (size_t at = find_header(0); at != npos;) {
    run_headings.push_back(stdio ? Text{} : before(before(text.substr(at, longest_heading), "\n"), "[percent"));
    const size_t next = find_header(at + 1);
    (stdio ? add_stdio : add_stdio2)(text.substr(at, next - at), listing);
    at = next;
  }
  mark_other_runs(run_headings, listing);
  if (listing.methods.empty() && is_tui_dump(text)) {
    Text symbol;
    Text path;
    const Text body = take_title(text, listing, symbol, path);
    add_symbol(symbol, path, body, listing);
  }
  if (const Text rows = listing.methods.empty() ? screen_rows(text) : Text{}; !rows.empty())
    add_symbol({}, {}, rows, listing).role = Role::managed;
  // --stdio counts each symbol's samples but not the run's, so these are shares of what was listed.
  double total = 0;
  for (const Method& method : listing.methods) total += method.samples;
  for (Method& method : listing.methods) {
    if (total > 0) method.share = static_cast<float>(100 * method.samples / total);
  }
}

}  // namespace
}  // namespace perf_annotate

const Format perf_format = {"perf", perf_annotate::recognise, perf_annotate::index, perf::decode, Repeats::as_marked};

}  // namespace jitgate
