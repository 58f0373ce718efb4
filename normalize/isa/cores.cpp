// x64 lies between AMD's Zen 4 and Intel's Golden Cove, and arm64 near Arm's Neoverse V2. The figures are rounded, and
// tests/normalize/timing_oracle_test.cpp holds them beside LLVM's scheduling models of the three.
#include "normalize/isa/cores.h"

#include <algorithm>

namespace jitgate {
namespace {

struct Figures {
  float latency;
  float busy = 1;  // cycles of one copy of its unit
};

enum class Scaling : uint8_t { none, per_128_bits, by_divider_width };

struct Row {
  TimingClass timing;
  Unit unit;
  Figures x64;
  Figures arm64;
  Scaling scaling = Scaling::none;
};

using Time = TimingClass;

constexpr auto rows = std::to_array<Row>({
    {Time::integer, Unit::integer, {1}, {1}},
    {Time::none, Unit::issue, {0, 0}, {0, 0}},
    {Time::shift, Unit::shifter, {1}, {1}},
    {Time::shifted_operand, Unit::multiplier, {1}, {2}},
    {Time::select, Unit::shifter, {1}, {1}},
    {Time::bit_count, Unit::shifter, {2}, {1}},
    {Time::bit_scatter, Unit::multiplier, {3}, {2, 2}},
    {Time::multiply, Unit::multiplier, {3}, {2}},
    {Time::wide_multiply, Unit::multiplier, {4}, {3}},
    {Time::divide, Unit::divider, {12, 6}, {10, 8}},
    {Time::long_divide, Unit::divider, {15, 9}, {14, 12}},
    {Time::branch, Unit::branches, {0}, {0}},
    {Time::atomic, Unit::serial, {12, 12}, {12, 12}},
    {Time::fence, Unit::serial, {30, 30}, {8, 8}},
    {Time::block_operation, Unit::serial, {30, 30}, {30, 30}},
    {Time::float_add, Unit::float_adder, {3}, {2}},
    {Time::float_multiply, Unit::float_multiplier, {3}, {3}},
    {Time::fused_multiply, Unit::float_multiplier, {4}, {4}},
    {Time::float_divide, Unit::float_divider, {11, 3}, {10, 3}, Scaling::by_divider_width},
    {Time::double_divide, Unit::float_divider, {13, 4.5}, {15, 6}, Scaling::by_divider_width},
    {Time::float_root, Unit::float_divider, {14, 4}, {10, 3}, Scaling::by_divider_width},
    {Time::double_root, Unit::float_divider, {20, 7}, {16, 7}, Scaling::by_divider_width},
    {Time::float_compare, Unit::transfers, {3}, {2, 1.5}},
    {Time::convert, Unit::float_adder, {4, 1.4}, {3, 2.5}},
    {Time::transfer, Unit::transfers, {3}, {3, 1.5}},
    {Time::vector_integer, Unit::vector, {1}, {2}},
    {Time::vector_shift, Unit::shuffler, {1}, {2, 2}},
    {Time::vector_multiply, Unit::float_multiplier, {4}, {4, 2}},
    {Time::shuffle, Unit::shuffler, {1}, {2}},
    {Time::permute, Unit::shuffler, {3, 1.5}, {4, 2}},
    {Time::reduce, Unit::shuffler, {3.5, 3}, {3.5, 3}},
    {Time::make_mask, Unit::shuffler, {3}, {2, 4}},
    {Time::cipher, Unit::float_multiplier, {4}, {2}},
    {Time::hash_round, Unit::float_multiplier, {3.5, 2.5}, {3, 4}},
    {Time::carryless_multiply, Unit::float_multiplier, {4, 3}, {2}},
    {Time::dot_product, Unit::float_multiplier, {11, 8}, {4, 2}},
    // One lane after the other.
    {Time::ordered_reduce, Unit::float_adder, {8, 8}, {8, 16}},
    {Time::long_lookup, Unit::shuffler, {4, 2}, {4, 5}},
    {Time::two_step_integer, Unit::shuffler, {1}, {4, 2}},
    {Time::reciprocal_estimate, Unit::float_multiplier, {4, 1.5}, {4, 3.5}},
    {Time::variable_blend, Unit::vector, {2, 2.5}, {2}},
    {Time::convert_and_transfer, Unit::float_adder, {5, 2}, {3, 4}},
    {Time::compress, Unit::shuffler, {4, 2}, {3, 4}},
    // Microcoded on AMD's cores.
    {Time::compress_store, Unit::serial, {10, 20}, {10, 4}},
    {Time::masked_store, Unit::serial, {10, 4}, {2, 1}},
    {Time::gather, Unit::serial, {16, 4}, {9, 2}, Scaling::per_128_bits},
    {Time::scatter, Unit::serial, {16, 8}, {9, 4}, Scaling::per_128_bits},
});

constexpr bool is_in_order_of_classes() {
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].timing != static_cast<TimingClass>(i)) return false;
  }
  return rows.back().timing == Time::scatter;
}
static_assert(is_in_order_of_classes(), "a timing class indexes its row");

struct UnitRow {
  Text name;
  float x64_copies;
  float arm64_copies;
};

// In the order of Unit.
constexpr std::array<UnitRow, unit_count> units = {{
    {"the issue width", 6, 6},
    {"loads", 3, 3},
    {"vector loads", 2, 3},
    {"stores", 2, 2},
    {"branches", 2, 2},
    {"taken jumps", 1, 1},
    {"the divider", 1, 1},
    {"the floating-point divider", 1, 1},
    {"work that nothing overlaps", 1, 1},
    {"the integer units", 4, 5},
    {"shifts and selects", 2.5, 4},
    {"the multiplier", 1, 2},
    {"the vector units", 4, 4},
    {"floating-point additions", 2, 4},
    {"vector and floating-point multiplications", 2, 4},
    {"shuffles", 2, 4},
    {"moves between register files", 1, 2},
}};

// Both x64 cores rename memory, which hides much of the forwarding of a general register.
constexpr Core x64_core = {.load_latency = 4.5,
                           .vector_load_latency = 7,
                           .forwarding_latency = 2,
                           .vector_forwarding_latency = 8,
                           .forwarding_stall = 14,
                           .call_overhead = 4,
                           .cache_line = 4,
                           .misprediction = 16};

constexpr Core arm64_core = {.load_latency = 4,
                             .vector_load_latency = 6,
                             .forwarding_latency = 4,
                             .vector_forwarding_latency = 7,
                             .forwarding_stall = 11,
                             .call_overhead = 4,
                             .cache_line = 4,
                             .misprediction = 12};

}  // namespace

Text unit_name(Unit unit) { return units[static_cast<size_t>(unit)].name; }

const Core& core_for(Arch arch) { return arch == Arch::arm64 ? arm64_core : x64_core; }

Timing timing_of(Arch arch, Kind kind, const Effects& effects) {
  const Row& row = rows[static_cast<size_t>(effects.timing)];
  const Figures figures = arch == Arch::arm64 ? row.arm64 : row.x64;
  Timing timing = {.latency = figures.latency};
  // On both x64 cores, scaling the index of a lea takes a cycle of its own.
  if (arch != Arch::arm64 && kind == Kind::address_math && effects.affine.second_scale > 1) timing.latency += 1;
  const auto use = [&](Unit unit, float busy) {
    const UnitRow& copies = units[static_cast<size_t>(unit)];
    timing.uses[timing.use_count++] = {unit, busy / (arch == Arch::arm64 ? copies.arm64_copies : copies.x64_copies)};
  };
  const int bits = std::max(modelled_bits(effects.vector_bits), 128);
  // Half as many pipes take 512 bits as take 256.
  const float pipes = bits > 256 ? 2 : 1;
  const auto accesses = static_cast<float>(effects.access_count);
  const bool updates_memory = effects.loads && effects.stores;

  use(Unit::issue, updates_memory ? 2 : 1);
  if (row.scaling != Scaling::none) {
    // Zen 4 divides 256 bits at a time, and Golden Cove 128.
    const float bits_at_a_time = row.scaling == Scaling::by_divider_width ? 192 : 128;
    use(row.unit, figures.busy * std::max(static_cast<float>(bits) / bits_at_a_time, 1.0F));
  } else if (figures.busy > 0) {
    const bool has_wide_pipes = row.unit == Unit::vector || row.unit == Unit::shuffler;
    // Zen 4 takes two cycles for 512 bits of floating point or multiplication, and Golden Cove one.
    const float between_both_cores = row.unit > Unit::vector && row.unit != Unit::transfers ? (1 + pipes) / 2 : 1;
    use(row.unit, figures.busy * (has_wide_pipes ? pipes : between_both_cores));
  }
  if (row.unit == Unit::shifter || row.unit == Unit::multiplier) use(Unit::integer, 1);
  if (row.unit > Unit::vector) use(Unit::vector, pipes);
  // A pair of general registers is one access.
  const bool is_vector_access = uses_vector_registers(kind);
  if (effects.loads || kind == Kind::pop) use(Unit::loads, is_vector_access ? accesses : 1);
  if (effects.loads && is_vector_access) use(Unit::vector_loads, accesses);
  // A vector store takes both x64 store ports for its cycle.
  if (effects.stores || kind == Kind::push)
    use(Unit::stores, is_vector_access ? accesses * (arch == Arch::arm64 ? 1 : 2) : 1);
  return timing;
}

}  // namespace jitgate
