// Random instructions, with what a disassembler that is not ours says they do.
#pragma once

#include <string>
#include <vector>

#include "normalize/model/slots.h"

namespace jitgate::test {

struct Accesses {
  Slots reads;
  Slots writes;
  bool loads = false;
  bool stores = false;
  int bytes = 0;  // of the memory operand, if the disassembler tells

  bool operator==(const Accesses&) const = default;
};

struct Sample {
  std::string mnemonic;
  std::string text;
  Accesses accesses;
};

// The same on every run.
std::vector<Sample> zydis_samples();
std::vector<Sample> capstone_samples();

}  // namespace jitgate::test
