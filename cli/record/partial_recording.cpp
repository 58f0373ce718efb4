#include "cli/record/partial_recording.h"

#include <algorithm>

#include "cli/io/terminal.h"
#include "cli/record/affected_methods.h"
#include "cli/record/recording_cache.h"
#include "normalize/model/names.h"
#include "normalize/read/formats.h"
#include "normalize/read/mentions.h"
#include "normalize/support/error.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {
namespace {

constexpr Text keep_dictionaries = "keep-dictionaries\t\n";

std::string group_line(Text condition, const MethodGroup& group) {
  std::string line = fmt::format("group\t{}", condition);
  for (const uint64_t token : group.tokens) line += fmt::format(" {:x}", token);
  return line + "\n";
}

// The host adds the groups whose instantiations are not the base's.
std::string selection_for_change(const Outline& outline, const AffectedMethods& affected, const ReuseIndex& of_base) {
  std::string plan = fmt::format("rows\t{}\n{}", outline.method_count, keep_dictionaries);
  for (const std::string& type : affected.changed_types) plan += fmt::format("changed-type\t{}\n", type);
  for (const auto& [name, group] : outline.groups)
    plan += group_line(affected.groups.contains(name) ? "always" : fmt::format("{:x}", of_base.at(name).instantiations),
                       group);
  return plan;
}

// Of ``Ns.Outer`1+Nested[System.Int32].Field``.
Text owner_of_folded(Text field) { return before(field.substr(0, field.rfind('.')), "["); }

// A value that changed can be folded into any method that reads it, and one that is missing no longer is. But an
// instantiation that only one side has is only used by methods whose own instantiations differ.
std::string doubt_about_values(const Both<Text>& folded, const NameSet& changed_types) {
  std::map<Text, Both<Text>> lines;
  for (const Side side : both_sides) {
    for (Text rest = folded[side]; !rest.empty();) {
      const Text line = take_line(rest);
      lines[before(line, "\t")][side] = line;
    }
  }
  for (const auto& [field, line] : lines) {
    const bool is_new_instantiation = contains(field, '[') && (line.base.empty() || line.diff.empty());
    if (line.base != line.diff && !is_new_instantiation && !changed_types.contains(owner_of_folded(field)))
      return fmt::format("the value of {} changed", field);
  }
  return "";
}

// Such as one that only a constructor called, and now the edited method does too.
bool add_groups_with_other_traits(const ReuseIndex& of_base, const ReuseIndex& of_diff, NameSet& groups) {
  const size_t known = groups.size();
  for (const auto& [name, group] : of_diff) {
    if (!group.was_compiled && of_base.at(name).traits != group.traits) groups.insert(name);
  }
  return groups.size() > known;
}

// The callees from other assemblies are compiled on a budget, of which a few methods use less than all would. So only
// those are added that the base did not call.
std::vector<Method> callees_new_in(const Listing& fresh, const Listing& base) {
  std::vector<uint64_t> mentions;
  std::set<Text> listed;
  for (const std::vector<Method>* methods : {&base.methods, &base.context}) {
    for (const Method& method : *methods) find_mentions(method.body, mentions);
  }
  for (const Method& method : base.context) listed.insert(method.name);
  std::ranges::sort(mentions);
  std::vector<Method> added;
  std::ranges::copy_if(fresh.context, std::back_inserter(added), [&](const Method& method) {
    return !listed.contains(method.name) && !std::ranges::binary_search(mentions, mention_key(method.name));
  });
  return added;
}

std::string patched_text(const Recorded& base, const Recorded& fresh, const Parallel& parallel) {
  Listing whole = read_listing(base.text, "the cached base", &canonical_format);
  Listing part = fresh.text.empty() ? Listing{} : read_listing(fresh.text, "the change", &canonical_format);
  part.context = callees_new_in(part, whole);
  // Of some groups, only the shared bodies were compiled.
  std::set<Text> compiled;
  for (const Method& method : part.methods) compiled.insert(method.name);
  std::erase_if(whole.methods, [&](const Method& method) {
    const auto group = fresh.index.find(dotted_name(method.name));
    return group == fresh.index.end() || group->second.was_compiled || compiled.contains(method.name);
  });
  if (!fresh.text.empty()) whole.notices.clear();
  whole.append(std::move(part));
  std::string text;
  write_canonical(whole, Detail::annotated, parallel, [&](Text piece) { text += piece; });
  return text;
}

}  // namespace

std::string selection_of(const Outline& outline, const NameSet& groups, bool is_for_verdict) {
  std::string plan;
  for (const auto& [name, group] : outline.groups) {
    if (groups.contains(name)) plan += group_line("always", group);
  }
  return plan.empty()
             ? ""
             : fmt::format("rows\t{}\n{}{}", outline.method_count, is_for_verdict ? keep_dictionaries : "", plan);
}

std::optional<CachedBase> find_cached_base(const Compiling& diff) {
  const Job* const job = diff.job.base;
  if (job == nullptr || !job->uses_cache) return std::nullopt;
  const auto is_counterpart = [&](const Built& built) {
    return built.assembly.filename() == diff.built.assembly.filename() &&
           built.other_framework == diff.built.other_framework;
  };
  if (std::ranges::count_if(job->assemblies, is_counterpart) != 1) return std::nullopt;
  const Compiling base = {*job, *std::ranges::find_if(job->assemblies, is_counterpart), diff.level};
  std::optional<Recorded> recorded = CachedRecording(base).read();
  if (!recorded) return std::nullopt;
  return CachedBase{base, std::move(*recorded)};
}

std::optional<Recorded> patch_cached_base(const Compiling& diff, const CachedBase& base, TemporaryFolder& scratch) {
  if (base.recorded.text.empty() || base.compiling.runtime.folder != diff.runtime.folder ||
      base.compiling.job.environment != diff.job.environment)
    return std::nullopt;
  const auto give_up = [&](Text doubt) {
    log_step(fmt::format("{}: any method may have changed, since {}", diff.name(), doubt));
    return std::nullopt;
  };
  if (!diff.built.dependency_change.empty()) return give_up(diff.built.dependency_change);
  const Both<const Compiling*> sides = {&base.compiling, &diff};
  Both<const Outline*> outlines;
  diff.job.parallel.parallel_for(2, [&](size_t index, size_t /*worker*/) {
    const Compiling& side = *sides[both_sides[index]];
    outlines[both_sides[index]] = &diff.job.outlines->of(side.built, side.job.source_root);
  });
  const ReuseIndex& of_base = base.recorded.index;
  AffectedMethods affected = find_affected(outlines, of_base);
  if (!affected.doubt.empty()) return give_up(affected.doubt);
  Recorded fresh;
  do {
    log_step(fmt::format("compiling what the change can affect in {}: {} of {} method names", diff.name(),
                         affected.groups.size(), outlines.diff->groups.size()));
    fresh = compile_ahead(diff, selection_for_change(*outlines.diff, affected, of_base), scratch);
    const std::string doubt = doubt_about_values({base.recorded.folded, fresh.folded}, affected.changed_types);
    if (!doubt.empty()) return give_up(doubt);
  } while (add_groups_with_other_traits(of_base, fresh.index, affected.groups));
  fresh.text = patched_text(base.recorded, fresh, diff.job.parallel);
  return fresh;
}

}  // namespace jitgate
