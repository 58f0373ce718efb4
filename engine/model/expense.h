#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace jitgate {

// What cycles are spent on. An instruction is one of those up to `branch`; only the cost model gives the rest.
enum class Expense : uint8_t {
  plain,
  check,
  call,
  allocation,
  lock,
  helper,
  divide,
  stack,
  select,
  branch,
  chain,   // plain instructions that wait for each other
  callee,  // the body of a method that is called
  cache,
};
constexpr size_t expense_count = static_cast<size_t>(Expense::cache) + 1;

constexpr bool is_expensive(Expense expense) {
  return expense == Expense::call || expense == Expense::allocation || expense == Expense::lock ||
         expense == Expense::divide;
}

template <class Number>
class PerExpense {
 public:
  Number& operator[](Expense expense) { return values_[static_cast<size_t>(expense)]; }
  Number operator[](Expense expense) const { return values_[static_cast<size_t>(expense)]; }

  void add(const PerExpense& other, Number times) {
    for (size_t i = 0; i < expense_count; ++i) values_[i] += other.values_[i] * times;
  }

  Number sum() const {
    Number total = 0;
    for (const Number value : values_) total += value;
    return total;
  }

 private:
  std::array<Number, expense_count> values_{};
};

}  // namespace jitgate
