// Gives each input to every reader, whether or not it would be detected as that format.
#include "normalize/read/clean_text.h"
#include "normalize/read/formats.h"
#include "normalize/read/perf_report.h"
#include "normalize/support/error.h"
#include "normalize/write/canonical_text.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace jitgate;
  for (const Format* format : all_formats()) {
    try {
      const std::optional<std::string> cleaned = clean_text({data, size}, "input");
      const Text text = cleaned ? Text(*cleaned) : Text(data, size);
      format->recognise(text);
      Listing listing = read_listing(text, "input", format);
      apply_perf_report(text, listing);
      write_canonical(listing, Detail::annotated, {}, [](Text /*part*/) {});
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
