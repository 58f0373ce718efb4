// Everything that an instruction can read or write, apart from memory, has a numbered slot.
#pragma once

#include <bit>
#include <cstdint>

namespace jitgate {

constexpr int general_slots = 32;
constexpr int first_vector_slot = 32;
constexpr int first_mask_slot = 64;
constexpr int mask_slots = 16;
constexpr int flags_slot = 80;
constexpr int carry_slot = 81;
constexpr int memory_slot = 82;  // stands for an instruction's own memory operand
constexpr int slot_count = 83;

constexpr bool is_general_slot(int slot) { return slot >= 0 && slot < general_slots; }

class Slots {
 public:
  constexpr Slots() = default;

  // A bit for each general and vector register.
  constexpr explicit Slots(uint64_t registers, uint64_t others = 0) : low_(registers), high_(others) {}

  // Empty for -1.
  static constexpr Slots of(int slot) {
    if (slot < 0) return {};
    return slot < 64 ? Slots(uint64_t{1} << slot) : Slots(0, uint64_t{1} << (slot - 64));
  }

  constexpr Slots operator|(Slots other) const { return Slots(low_ | other.low_, high_ | other.high_); }
  constexpr Slots operator&(Slots other) const { return Slots(low_ & other.low_, high_ & other.high_); }
  constexpr Slots without(Slots other) const { return Slots(low_ & ~other.low_, high_ & ~other.high_); }
  constexpr Slots& operator|=(Slots other) { return *this = *this | other; }
  constexpr bool operator==(const Slots&) const = default;

  constexpr void add(int slot) { *this |= of(slot); }
  constexpr bool empty() const { return (low_ | high_) == 0; }
  constexpr bool meets(Slots other) const { return !(*this & other).empty(); }
  constexpr bool has(int slot) const { return meets(of(slot)); }

  template <class Visit>
  constexpr void for_each(const Visit& visit) const {
    for (uint64_t bits = low_; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
    for (uint64_t bits = high_; bits != 0; bits &= bits - 1) visit(64 + std::countr_zero(bits));
  }

 private:
  uint64_t low_ = 0;
  uint64_t high_ = 0;
};

constexpr Slots general_registers(0xFFFFFFFF);
constexpr Slots vector_registers(0xFFFFFFFF00000000);
constexpr Slots all_flags = Slots::of(flags_slot) | Slots::of(carry_slot);

}  // namespace jitgate
