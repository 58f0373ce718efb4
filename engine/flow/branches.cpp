// Many branches ask the same thing, such as whether a register is zero. So those whose arms are unchanged pair first,
// and the rest by their test alone, in their order, where both sides have equally many left.
#include "engine/flow/branches.h"

#include <algorithm>

#include "engine/flow/analysis.h"

namespace jitgate {
namespace {

uint64_t key_of_test(const Analysis& analysis, const Block& block) {
  const Code& code = analysis.code;
  const int branch = block.end - 1;
  uint64_t key = code[branch].op.condition / 2U;
  const Instruction& test = code[test_of(analysis, branch).value_or(branch)];
  key = mix_hash(key, static_cast<uint64_t>(test.op.kind));
  for (const Operand& operand : code.operands_of(test)) {
    if (operand.is(OperandKind::immediate)) key = mix_hash(key, static_cast<uint64_t>(operand.value));
  }
  return key;
}

// The same for the same operations in any order.
uint64_t key_of_block(const Code& code, const Block& block) {
  uint64_t key = 0;
  for (int index = block.begin; index < block.end; ++index) {
    const auto kind = static_cast<uint64_t>(code[index].op.kind);
    if (!code[index].is(Kind::move) && !code[index].is(Kind::jump)) key += mix_hash(kind, kind);
  }
  return key;
}

using KeyedBranches = std::vector<std::pair<uint64_t, size_t>>;

KeyedBranches free_branches(const std::vector<Branch>& branches, uint64_t Branch::* key, const auto& is_taken) {
  KeyedBranches keyed;
  keyed.reserve(branches.size());
  for (size_t index = 0; index < branches.size(); ++index) {
    if (!is_taken(index)) keyed.emplace_back(branches[index].*key, index);
  }
  std::ranges::sort(keyed);
  return keyed;
}

}  // namespace

std::vector<Branch> find_branches(const Analysis& analysis) {
  const Graph& graph = analysis.graph;
  std::vector<Branch> branches;
  for (const int index : graph.in_order) {
    const Block& block = graph.blocks[index];
    const auto successors = graph.successors(index);
    const auto stays = [&](int next) {
      return !Analysis::is_cold(graph.blocks[next]) && graph.encloses(block.loop, next);
    };
    if (successors.size() != 2 || successors[0] == successors[1] || !std::ranges::all_of(successors, stays)) continue;
    Branch branch = {.block = index,
                     .test = key_of_test(analysis, block),
                     .is_inverted = (analysis.code[block.end - 1].op.condition & 1U) != 0};
    branch.whole = branch.test;
    for (const size_t side : {branch.is_inverted ? 1 : 0, branch.is_inverted ? 0 : 1})
      branch.whole = mix_hash(branch.whole, key_of_block(analysis.code, graph.blocks[successors[side]]));
    branches.push_back(branch);
  }
  return branches;
}

std::vector<const Branch*> match_branches(const std::vector<Branch>& base, const std::vector<Branch>& diff) {
  std::vector<const Branch*> partners(diff.size());
  if (base.empty() || diff.empty()) return partners;
  std::vector<bool> taken(base.size());
  for (const auto key : {&Branch::whole, &Branch::test}) {
    const KeyedBranches left = free_branches(base, key, [&](size_t index) { return bool{taken[index]}; });
    const KeyedBranches right = free_branches(diff, key, [&](size_t index) { return partners[index] != nullptr; });
    for (auto next = right.begin(); next != right.end();) {
      const auto alike = [&](const KeyedBranches& all) {
        return std::ranges::equal_range(all, next->first, {}, &KeyedBranches::value_type::first);
      };
      const auto of_base = alike(left);
      const auto of_diff = alike(right);
      const size_t count = key == &Branch::whole || of_base.size() == of_diff.size() ? of_base.size() : 0;
      for (ptrdiff_t i = 0; i < static_cast<ptrdiff_t>(std::min(count, of_diff.size())); ++i) {
        partners[of_diff[i].second] = &base[of_base[i].second];
        taken[of_base[i].second] = true;
      }
      next = of_diff.end();
    }
  }
  return partners;
}

}  // namespace jitgate
