// Pairs the blocks of two bodies, from strong evidence to weak. Each step is a key given to a shared driver, and after
// each one the pairs spread to their neighbours, which is what tells look-alike blocks apart after a reordering.
#include <algorithm>
#include <unordered_map>

#include "engine/align/pairing.h"
#include "engine/align/sequence.h"
#include "normalize/model/fingerprint.h"

namespace jitgate {
namespace {

struct BlockKeys {
  std::vector<uint64_t> strict;  // operands, with registers renamed by first use
  std::vector<uint64_t> loose;   // operation classes, without width
  std::vector<Profile> profiles;
  std::vector<std::vector<int>> successors;
  std::vector<std::vector<int>> predecessors;

  explicit BlockKeys(const Analysis& analysis) : successors(analysis.graph.blocks.size()), predecessors(successors) {
    for (int index = 0; index < analysis.graph.size(); ++index) {
      const Block& block = analysis.graph.blocks[index];
      add_keys(analysis.code, block, block.loop >= 0 && analysis.loops[block.loop].slow_clone);
      if (past_jumps(analysis, index) != index) continue;
      for (const int next : analysis.graph.successors(index)) {
        successors[index].push_back(past_jumps(analysis, next));
        predecessors[successors[index].back()].push_back(index);
      }
    }
  }

  // A slow clone has keys of its own, so that a loop that lost its fast copy is shown beside that one.
  void add_keys(const Code& code, const Block& block, bool in_slow_clone) {
    std::array<uint8_t, slot_count> renamed{};
    uint8_t used = 0;
    uint64_t exact = 0;
    uint64_t classes = 0;
    Profile& profile = profiles.emplace_back();
    for (int index = block.begin; index < block.end; ++index) {
      const Instruction& instruction = code[index];
      // Whether a block ends in a jump, and on which condition it branches, depends only on the layout.
      if (instruction.is(Kind::jump) && code.target_of(instruction) >= 0) continue;
      const uint64_t shape = instruction.is(Kind::branch) ? 1 : instruction_key(code, instruction, false);
      exact = mix_hash(exact, shape);
      for (const Operand& operand : code.operands_of(instruction)) {
        for (const int slot : {operand.reg.slot(), operand.index.slot()}) {
          if (slot >= 0) exact = mix_hash(exact, renamed[slot] != 0 ? renamed[slot] : (renamed[slot] = ++used));
        }
      }
      profile.push_back(static_cast<uint32_t>(shape));
      if (const uint32_t key = loose_key(code, instruction)) {
        classes = mix_hash(classes, key);
        profile.insert(profile.end(), 2, key);
      }
    }
    const uint32_t salt = in_slow_clone ? 0x5A5A5A5A : 0;
    for (uint32_t& key : profile) key ^= salt;
    std::ranges::sort(profile);
    strict.push_back(exact ^ salt);
    loose.push_back(classes ^ salt);
  }
};

using Key = std::vector<uint64_t> BlockKeys::*;

class BlockMatcher {
 public:
  BlockMatcher(const Analysis& base, const Analysis& diff)
      : base_(base), diff_(diff), pairing_(base.graph.blocks.size(), diff.graph.blocks.size()) {}

  Pairing run() {
    if (base_.strict.empty() || diff_.strict.empty()) return pairing_;
    if (base_.strict[0] == diff_.strict[0]) pair(0, 0);
    match_unique(&BlockKeys::strict);
    spread(1);
    if (pairing_.are_free(0, 0)) pair(0, 0);
    match_unique(&BlockKeys::strict);
    spread(0.6);
    match_unique(&BlockKeys::loose);
    spread(0.6);
    match_in_order(&BlockKeys::strict);
    match_in_order(&BlockKeys::loose);
    spread(0.3);
    match_similar();
    spread(0.15);
    return std::move(pairing_);
  }

 private:
  void pair(int base, int diff) {
    pairing_.pair(base, diff);
    paired_.push_back(base);
  }

  double likeness(int base, int diff) const {
    return base_.strict[base] == diff_.strict[diff] ? 1 : 0.99 * similarity(base_.profiles[base], diff_.profiles[diff]);
  }

  static std::vector<int> free_blocks(const std::vector<int>& partners) {
    std::vector<int> blocks;
    for (int block = 0; block < static_cast<int>(partners.size()); ++block) {
      if (partners[block] < 0) blocks.push_back(block);
    }
    return blocks;
  }

  void match_unique(Key key) {
    struct Seen {
      int in_base = 0, in_diff = 0, diff_block = -1;
    };
    std::unordered_map<uint64_t, Seen> seen;
    const std::vector<int> blocks = free_blocks(pairing_.of_base);
    for (const int block : blocks) ++seen[(base_.*key)[block]].in_base;
    for (const int block : free_blocks(pairing_.of_diff)) {
      Seen& entry = seen[(diff_.*key)[block]];
      ++entry.in_diff;
      entry.diff_block = block;
    }
    for (const int block : blocks) {
      const Seen& entry = seen[(base_.*key)[block]];
      if (entry.in_base == 1 && entry.in_diff == 1) pair(block, entry.diff_block);
    }
  }

  void match_in_order(Key key) {
    const std::vector<int> base = free_blocks(pairing_.of_base);
    const std::vector<int> diff = free_blocks(pairing_.of_diff);
    std::vector<uint64_t> base_keys(base.size());
    std::vector<uint64_t> diff_keys(diff.size());
    std::ranges::transform(base, base_keys.begin(), [&](int block) { return (base_.*key)[block]; });
    std::ranges::transform(diff, diff_keys.begin(), [&](int block) { return (diff_.*key)[block]; });
    for (const auto& [i, j] : common_subsequence(base_keys, diff_keys, pairing_.coarse)) pair(base[i], diff[j]);
  }

  // The free candidate most like `block`, if no other is as alike.
  int best_of(int block, const std::vector<int>& candidates, bool block_in_base, double least) const {
    int best = -1;
    bool tied = false;
    for (const int other : candidates) {
      if ((block_in_base ? pairing_.of_diff : pairing_.of_base)[other] >= 0 || other == best) continue;
      const double score = block_in_base ? likeness(block, other) : likeness(other, block);
      if (score < least) continue;
      tied = best >= 0 && score == least;
      best = other;
      least = score;
    }
    return tied ? -1 : best;
  }

  void match_mutual_best(const std::vector<int>& base, const std::vector<int>& diff, double least) {
    for (const int block : base) {
      const int other = pairing_.of_base[block] < 0 ? best_of(block, diff, true, least) : -1;
      if (other >= 0 && best_of(other, base, false, least) == block) pair(block, other);
    }
  }

  void spread(double least) {
    constexpr size_t most_neighbours = 64;
    // The list grows while it is walked.
    for (size_t done = 0; done != paired_.size();) {
      const int base = paired_[done++];
      for (const auto edges : {&BlockKeys::successors, &BlockKeys::predecessors}) {
        const std::vector<int>& left = (base_.*edges)[base];
        const std::vector<int>& right = (diff_.*edges)[pairing_.of_base[base]];
        if (std::max(left.size(), right.size()) <= most_neighbours) match_mutual_best(left, right, least);
      }
    }
  }

  void match_similar() {
    constexpr size_t most_comparisons = 250'000;
    const std::vector<int> base = free_blocks(pairing_.of_base);
    const std::vector<int> diff = free_blocks(pairing_.of_diff);
    if (base.size() * diff.size() > most_comparisons) {
      pairing_.coarse = true;
    } else {
      match_mutual_best(base, diff, 0.5);
    }
  }

  BlockKeys base_;
  BlockKeys diff_;
  Pairing pairing_;
  std::vector<int> paired_;
};

}  // namespace

Pairing pair_blocks(const Analysis& base, const Analysis& diff) { return BlockMatcher(base, diff).run(); }

}  // namespace jitgate
