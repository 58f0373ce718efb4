// From arguments to listings: files, pipes, folders and archives.
#pragma once

#include <atomic>

#include "cli/io/files.h"
#include "normalize/model/listing.h"
#include "normalize/read/benchmark_jobs.h"
#include "normalize/support/parallel.h"

namespace jitgate {

struct InputFile {
  std::string path;  // for messages
  std::string key;   // relative to the folder or archive; empty for a file that was named itself
  Text bytes;
};

using Sides = std::pair<Listing, Listing>;

class Inputs {
 public:
  Inputs(const Format* format, Parallel parallel) : format_(format), parallel_(std::move(parallel)) {}

  Listing load(const std::string& argument);
  Sides load_both(const std::string& base, const std::string& diff);

  // One argument that holds both sides.
  Sides load_both_from(const std::string& argument, JobChoice jobs);

  // Whether loading `argument` reads the file.
  static bool would_read(const std::string& argument, const std::string& path);

  void verify_unchanged() const { store_.verify_unchanged(); }

 private:
  std::vector<InputFile> collect(const std::string& argument);
  void add_unpacked(const InputFile& file, std::vector<InputFile>& files, int depth);
  Text cleaned(const InputFile& file);
  Listing read(const std::string& label, const std::vector<InputFile>& files);

  const Format* format_;
  Parallel parallel_;
  ByteStore store_;
  std::atomic<bool> has_read_standard_input_ = false;
};

// In a folder these must be listings. Other text files may be, and the rest is passed over.
bool must_be_listing(Text path);

// sides.cpp: tells the two sides of one argument apart.
std::array<std::vector<InputFile>, 2> split_by_name(const std::string& argument, std::vector<InputFile> files);
Sides split_by_job(const Listing& listing, JobChoice jobs);

// A scope that one side does not have at all would keep everything from pairing.
void reconcile_scopes(Listing& base, Listing& diff);

}  // namespace jitgate
