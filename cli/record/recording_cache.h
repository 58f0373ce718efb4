// The base's recordings, by all the files of its build and how the host will run, and not by how that came to be built.
#pragma once

#include "cli/record/recording.h"

namespace jitgate {

class CachedRecording {
 public:
  // `selection` is that of `compile_ahead`.
  explicit CachedRecording(const Compiling& compiling, Text selection = "");

  std::optional<Recorded> read() const;
  void write(const Recorded& recorded) const;

 private:
  fs::path path_;
  std::string runtime_version_;
};

}  // namespace jitgate
