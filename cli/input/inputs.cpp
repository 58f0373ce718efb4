#include "cli/input/inputs.h"

#include <algorithm>
#include <map>

#include "cli/io/archive.h"
#include "cli/workspace/binaries.h"
#include "engine/report/reports.h"
#include "normalize/read/clean_text.h"
#include "normalize/read/formats.h"
#include "normalize/read/perf_report.h"
#include "normalize/read/unified_diff.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

constexpr Text report_suffix = "_functions.txt";

Text without_compression(Text name) {
  for (const Text suffix : {".gz", ".zst", ".xz", ".bz2"}) consume_suffix(name, suffix);
  return name;
}

Text file_name(Text path) { return path.substr(path.rfind('/') + 1); }

std::string extension(Text path) {
  const Text name = without_compression(file_name(path));
  return contains(name, '.') ? lower_case(name.substr(name.rfind('.'))) : "";
}

bool may_be_listing(Text path) {
  const bool hidden = file_name(path).starts_with(".") || contains(path, "__MACOSX/");
  return !hidden && (must_be_listing(path) || is_one_of(extension(path), {"", ".md", ".txt", ".log", ".s",
                                                                          ".annotation", ".zip", ".tar", ".tgz"}));
}

Interest interest_in(Text path) {
  if (!may_be_listing(path)) return Interest::none;
  return must_be_listing(path) ? Interest::required : Interest::optional;
}

// `base_functions.txt` for `base.asm`, `base.stdio.asm` or `base.asm.gz`.
std::string report_beside(Text path) {
  const Text name = file_name(path);
  return std::string(path.substr(0, path.size() - name.size())).append(before(name, ".")).append(report_suffix);
}

std::string exact_report_beside(Text path) {
  const Text plain = without_compression(path);
  return std::string(plain.substr(0, plain.size() - extension(path).size())).append(report_suffix);
}

// Each profile's shares add up to a hundred, so where a side has several, each is a scope of its own.
void scope_profiles(Listing& listing) {
  std::vector<Origin*> profiles;
  std::map<Text, int> in_folder;
  const auto folder_of = [](const Origin& origin) {
    return Text(origin.key).substr(0, origin.key.size() - file_name(origin.key).size());
  };
  for (Origin& origin : listing.origins) {
    if (origin.format != &perf_format && origin.format != &samply_format) continue;
    profiles.push_back(&origin);
    ++in_folder[folder_of(origin)];
  }
  for (Origin* origin : profiles) {
    Text scope = in_folder[folder_of(*origin)] == 1 && !folder_of(*origin).empty() ? folder_of(*origin) : origin->key;
    consume_suffix(scope, "/");
    if (profiles.size() > 1) origin->scope = scope;
  }
}

// Of a file whose name does not say. Bare instructions could be a README's example, and have no name to pair by.
bool is_listing_in_folder(Text text, const InputFile& file, Listing& listing) {
  const Format* const format = text.starts_with(comment_marker) ? nullptr : detect_format(text);
  if (format == &snippet_format)
    listing.gaps.push_back(
        {file.path, "it has instructions but no method's name, and only a file named .asm may lack one"});
  return format != nullptr && format != &snippet_format;
}

std::optional<std::pair<std::string, std::string>> split_diff(Text text, JobChoice jobs, Text path) {
  const std::optional<std::string> of_jobs = diff_of_chosen_jobs(text, jobs, path);
  return split_unified_diff(of_jobs ? *of_jobs : text);
}

// An archive's files often all lie in one folder of its own name.
void drop_common_folder(std::vector<InputFile>& files) {
  while (!files.empty() && contains(files[0].key, '/')) {
    const std::string prefix = std::string(before(files[0].key, "/")) + "/";
    if (!std::ranges::all_of(files, [&](const InputFile& file) { return file.key.starts_with(prefix); })) return;
    for (InputFile& file : files) file.key.erase(0, prefix.size());
  }
}

}  // namespace

bool must_be_listing(Text path) {
  return is_one_of(extension(path), {".asm", ".dasm"}) || path.ends_with("-asm.md") || path.ends_with("-asm.txt");
}

void Inputs::add_unpacked(const InputFile& file, std::vector<InputFile>& files, int depth) {
  constexpr int deepest = 3;
  const bool is_archive = unpack(file.bytes, file.path, interest_in, [&](const std::string& name, std::string content) {
    if (depth == deepest)
      fail("{}: archives are nested deeper than the limit of {}; unpack it first", file.path, deepest);
    const std::string key =
        name.empty() || file.key.empty() ? std::string(without_compression(file.key)) + name : file.key + "/" + name;
    add_unpacked({name.empty() ? file.path : file.path + "/" + name, key, store_.keep(std::move(content))}, files,
                 depth + 1);
  });
  if (!is_archive) files.push_back(file);
}

std::vector<InputFile> Inputs::collect(const std::string& argument) {
  if (argument == "-" && has_read_standard_input_.exchange(true))
    fail("-: standard input can hold only one side; save the other to a file");
  if (names_binaries(argument) && !is_folder(argument))
    fail(
        "{0}: is {1}, not a listing; `jitgate compare BASE DIFF` compares two of them, and `jitgate show {0}` "
        "describes it",
        argument, is_assembly_file(argument) ? "an assembly" : "a package");
  std::vector<InputFile> files;
  if (is_folder(argument)) {
    for (const std::string& name : list_files(argument)) {
      const std::string path = path_in(argument, name);
      if (may_be_listing(name)) add_unpacked({path, name, store_.read(path)}, files, 0);
    }
  } else {
    add_unpacked({argument == "-" ? "standard input" : argument, "", store_.read(argument)}, files, 0);
    for (const std::string& report : {exact_report_beside(argument), report_beside(argument)}) {
      if (files.size() == 1 && is_file(report) && report != argument)
        files.push_back({report, report, store_.read(report)});
    }
  }
  std::ranges::stable_sort(files, {}, &InputFile::key);
  drop_common_folder(files);
  return files;
}

Text Inputs::cleaned(const InputFile& file) {
  std::optional<std::string> text = clean_text(file.bytes, file.path);
  return text ? store_.keep(std::move(*text)) : file.bytes;
}

Listing Inputs::read(const std::string& label, const std::vector<InputFile>& files) {
  std::map<Text, const InputFile*> reports;
  const auto is_report = [](const InputFile& file) { return file.key.ends_with(report_suffix); };
  for (const InputFile& file : files) {
    if (is_report(file)) reports[without_compression(file.path)] = &file;
  }
  Listing listing;
  listing.label = label == "-" ? "standard input" : label;
  for (const InputFile& file : files) {
    const bool optional = !file.key.empty() && !must_be_listing(file.key);
    if (is_report(file) ||
        (optional && contains(file.bytes.substr(0, 4096), '\0') && !file.bytes.starts_with("\xFF\xFE")))
      continue;
    const Text text = cleaned(file);
    if (!file.key.empty() && trim_left(text).empty()) {
      if (!optional) listing.gaps.push_back({.path = file.path, .reason = "the file is empty", .is_whole_file = true});
      continue;
    }
    if (optional && !is_listing_in_folder(text, file, listing)) continue;
    Listing part = read_listing(text, file.path, format_);
    for (const std::string& name : {exact_report_beside(file.path), report_beside(file.path)}) {
      if (part.origins[0].format != &perf_format || !reports.contains(name)) continue;
      apply_perf_report(cleaned(*reports[name]), part);
      break;
    }
    for (Origin& origin : part.origins)
      origin.key = origin.key.empty() || file.key.empty() ? file.key + origin.key : file.key + ", " + origin.key;
    listing.append(std::move(part));
  }
  if (listing.methods.empty()) fail("{}: holds no listing; expected .asm, .dasm or *-asm.md files in it", label);
  scope_profiles(listing);
  return listing;
}

Listing Inputs::load(const std::string& argument) { return read(argument, collect(argument)); }

Sides Inputs::load_both(const std::string& base, const std::string& diff) {
  Sides sides;
  parallel_.parallel_for(2, [&](size_t side, size_t /*worker*/) {
    (side == 0 ? sides.first : sides.second) = load(side == 0 ? base : diff);
  });
  reconcile_scopes(sides.first, sides.second);
  return sides;
}

Sides Inputs::load_both_from(const std::string& argument, JobChoice jobs) {
  std::vector<InputFile> files = collect(argument);
  std::array<std::vector<InputFile>, 2> halves;
  if (files.empty() || (files.size() > 1 && !files[0].key.empty())) {
    halves = split_by_name(argument, std::move(files));
  } else if (auto texts = split_diff(cleaned(files[0]), jobs, files[0].path)) {
    halves = {{{{argument + " (old)", "", store_.keep(std::move(texts->first))}},
               {{argument + " (new)", "", store_.keep(std::move(texts->second))}}}};
  } else {
    return split_by_job(read(argument, files), jobs);
  }
  Sides sides;
  parallel_.parallel_for(2, [&](size_t side, size_t /*worker*/) {
    (side == 0 ? sides.first : sides.second) = read(argument + (side == 0 ? " (base)" : " (diff)"), halves[side]);
  });
  reconcile_scopes(sides.first, sides.second);
  return sides;
}

bool Inputs::would_read(const std::string& argument, const std::string& path) {
  if (!is_folder(argument))
    return same_file(file_of(argument), path) || same_file(exact_report_beside(argument), path) ||
           same_file(report_beside(argument), path);
  return std::ranges::any_of(list_files(argument), [&](const std::string& name) {
    return may_be_listing(name) && same_file(path_in(argument, name), path);
  });
}

}  // namespace jitgate
