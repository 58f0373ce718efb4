#include "cli/annotate/context.h"

#include <map>

#include "normalize/read/mentions.h"

namespace jitgate {

std::vector<Method> reached_callees(const Listing& run, std::vector<Method> callers,
                                    const std::vector<Method>& others) {
  using Key = std::pair<Text, uint64_t>;
  std::multimap<Key, const Method*> unreached;
  for (const Method& method : others) {
    if (gates(method) && method.damage.empty())
      unreached.emplace(Key(run.origin_of(method).scope, mention_key(method.name)), &method);
  }
  std::vector<Method> reached;
  for (int level = 0; level < recorded_call_depth; ++level) {
    const size_t first_new = reached.size();
    for (const Method& caller : callers) {
      std::vector<uint64_t> mentions;
      find_mentions(caller.body, mentions);
      for (const uint64_t mention : mentions) {
        const Key key(run.origin_of(caller).scope, mention);
        while (const auto callee = unreached.extract(key)) reached.push_back(*callee.mapped());
      }
    }
    callers.assign(reached.begin() + static_cast<ptrdiff_t>(first_new), reached.end());
  }
  return reached;
}

}  // namespace jitgate
