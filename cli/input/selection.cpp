#include "cli/input/selection.h"

#include "cli/annotate/context.h"
#include "cli/io/files.h"
#include "cli/io/threads.h"
#include "engine/gate/policy_file.h"
#include "normalize/model/names.h"
#include "normalize/read/encoding.h"
#include "normalize/read/formats.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

std::string find_policy() {
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (const fs::path path = folder / "jitgate.toml"; is_file(path.string()))
      return with_slashes(path.lexically_relative(fs::current_path()).string());
    if (folder == folder.parent_path()) return "";
  }
}

}  // namespace

Severity fail_on_named(Text name) {
  if (name == "never") return Severity::off;
  return name == "warning" ? Severity::warning : Severity::error;
}

std::string read_text(const std::string& path) {
  std::string bytes = read_file(path);
  std::optional<std::string> converted = from_utf16(bytes, path);
  return converted ? std::move(*converted) : std::move(bytes);
}

Options options_from(const SelectionOptions& selection, const std::string& fail_on) {
  Options options = {
      .filter = selection.filter, .parallel = make_parallel(selection.jobs), .allow_partial = selection.allow_partial};
  const std::string path =
      selection.config.empty() && !selection.no_config ? find_policy() : with_slashes(selection.config);
  if (!path.empty()) options.policy = parse_policy(read_text(path), path);
  if (!fail_on.empty()) options.policy.fail_on = fail_on_named(fail_on);
  for (const std::string& pair : selection.pairs) {
    if (before(pair, "=").empty() || after(pair, "=").empty()) fail("--pair {}: write it as OLD=NEW", pair);
    options.renames.emplace_back(before(pair, "="), after(pair, "="));
  }
  return options;
}

void select_callees(const Listing& listing, Options& options) {
  std::vector<Method> callers;
  std::ranges::copy_if(listing.methods, std::back_inserter(callers),
                       [&](const Method& method) { return asks_for(options.filter, method.name); });
  for (const Method& callee : reached_callees(listing, std::move(callers), listing.methods))
    options.callees.insert(stable_name(callee.name));
}

const Format* format_from(const std::string& name) { return name.empty() ? nullptr : &format_named(name); }

}  // namespace jitgate
