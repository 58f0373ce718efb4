// Which instruction gave a general register its value, anywhere in a method.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "normalize/model/slots.h"

namespace jitgate {

struct Analysis;

// An instruction's index, or one of the values below.
using Definition = int;
constexpr Definition from_caller = -1;
constexpr Definition from_branches = -2;  // paths disagree
constexpr Definition from_loop = -3;      // and one of them has been through a loop that writes it

class Definitions {
 public:
  void find(const Analysis& analysis);

  Definition before(const Analysis& analysis, int instruction, int slot) const;
  Definition on_entry(const Analysis& analysis, int loop, int slot) const;

  // With its inner loops, and what calls do not keep.
  Slots written_in(int loop) const { return written_in_loop_[loop]; }

 private:
  Definition from_predecessors(const Analysis& analysis, int block, int slot) const;
  Definition at_start(const Analysis& analysis, int block, int slot) const;

  std::vector<std::array<Definition, general_slots>> at_end_;  // of each block
  std::vector<Slots> written_in_loop_;
};

std::optional<int64_t> constant_before(const Analysis& analysis, int instruction, int slot);
std::optional<int64_t> constant_on_entry(const Analysis& analysis, int loop, int slot);

// Whether the value is where a loop stopped, or a length that was rounded: what a remainder starts from.
bool is_leftover(const Analysis& analysis, Definition definition);

}  // namespace jitgate
