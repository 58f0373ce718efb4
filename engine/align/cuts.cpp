#include "engine/align/cuts.h"

#include <algorithm>

#include "normalize/model/fingerprint.h"

namespace jitgate {
namespace {

bool is_start_of(const Code& code, const Code& whole) {
  if (code.size() > whole.size() || (code.size() == whole.size() && code.data.size() >= whole.data.size()))
    return false;
  for (int index = 0; index < code.size(); ++index) {
    if (instruction_key(code, code[index], true) != instruction_key(whole, whole[index], true)) return false;
  }
  return true;
}

bool is_finished(const Code& code) {
  return code.ends_properly() && std::ranges::none_of(code.instructions, &Instruction::leaves_excerpt);
}

bool jumps_back(const Code& code, int index) {
  const int target = code[index].is(Kind::call) ? -1 : code.target_of(code[index]);
  return target >= 0 && target <= index;
}

int count_jumps_back(const Code& code) {
  int count = 0;
  for (int index = 0; index < code.size(); ++index) count += jumps_back(code, index) ? 1 : 0;
  return count;
}

}  // namespace

bool is_cut_beside(const Method& method, const Code& code, const Code& other) {
  const bool is_unbounded = method.open_ended || (code.is_excerpt && method.code_bytes < 0);
  if (!is_unbounded || method.role != Role::managed || code.size() == 0) return false;
  if (!code.is_excerpt) return is_start_of(code, other);
  if (code.has_elisions) return false;
  if (is_finished(other) && is_start_of(code, other)) return true;
  // People end a fragment at the end of its loop, and show the same loops of both sides.
  const bool stops_anywhere = !code.ends_properly() && !jumps_back(code, code.size() - 1);
  return !is_finished(code) && (count_jumps_back(code) < count_jumps_back(other) ||
                                (stops_anywhere && is_finished(other) && code.size() < other.size()));
}

}  // namespace jitgate
