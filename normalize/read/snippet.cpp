// Bare instructions, as they are pasted into a discussion or copied from a debugger: methods without names.
#include <algorithm>

#include "normalize/read/code_runs.h"
#include "normalize/read/formats.h"
#include "normalize/read/jit.h"

namespace jitgate {
namespace snippet {
namespace {

// One instruction among prose is a quotation, unless there is little else.
std::vector<CodeRun> snippets_in(Text text) {
  constexpr ptrdiff_t most_lines_beside_one = 4;
  std::vector<CodeRun> runs = find_code_runs(text);
  if (runs.size() > 1 || std::ranges::count(trim(text), '\n') >= most_lines_beside_one)
    std::erase_if(runs,
                  [](const CodeRun& run) { return run.instructions < 2 && !contains(run.text, jit::footer_mark); });
  return runs;
}

bool recognise(Text text) {
  constexpr size_t enough = size_t{256} * 1024;
  return !snippets_in(text.substr(0, enough)).empty();
}

void index(Text text, Listing& listing) {
  for (const CodeRun& run : snippets_in(text)) {
    if (!listing.methods.empty() && listing.origins.back().arch != run.arch)
      listing.origins.push_back(listing.origins.back());
    listing.origins.back().arch = run.arch;
    Method& method = listing.add_method({}, run.text);
    method.excerpt = true;
    jit::read_footer(after(run.text, jit::footer_mark), method);
  }
  // A size is sometimes pasted above its code.
  if (listing.methods.size() == 1 && listing.methods[0].code_bytes < 0)
    jit::read_footer(before(after(text, jit::footer_mark), "\n"), listing.methods[0]);
}

void decode(const Method& method, CodeBuilder& builder) {
  builder.bare_hex = jit::has_bare_hex(method.body);
  jit::read_lines(method.body, builder);
  if (builder.code.size() == 0 && builder.code.damage.empty()) builder.code.damage = damage::no_code;
}

}  // namespace
}  // namespace snippet

const Format snippet_format = {"snippet", snippet::recognise, snippet::index, snippet::decode};

}  // namespace jitgate
