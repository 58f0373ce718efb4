#pragma once

#include <array>
#include <deque>
#include <string>

#include "normalize/support/text.h"

namespace jitgate {

// A fixed table of short words, looked up without regard to case.
template <class Value>
class WordTable {
 public:
  struct Entry {
    Text word;
    Value value{};
  };

  // `word` is in lower case. A word that is already there keeps its value.
  void add(Text word, Value value) {
    Entry& entry = entries_[position(word)];
    if (entry.word.empty()) entry = {words_.emplace_back(word), value};
  }

  const Entry* find(Text word) const {
    const Entry& entry = entries_[position(word)];
    return entry.word.empty() ? nullptr : &entry;
  }

 private:
  static constexpr size_t capacity = 1024;

  size_t position(Text word) const {
    uint32_t hash = 0;
    for (const char c : word) hash = (hash + (static_cast<unsigned char>(c) | 0x20U)) * 0x9E3779B1U;
    size_t at = hash >> 22;
    while (!entries_[at].word.empty() && !equals_ignoring_case(word, entries_[at].word)) at = (at + 1) % capacity;
    return at;
  }

  std::array<Entry, capacity> entries_;
  std::deque<std::string> words_;
};

}  // namespace jitgate
