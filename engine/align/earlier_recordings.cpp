#include "engine/align/earlier_recordings.h"

#include <set>

#include "engine/align/methods.h"
#include "normalize/model/damage.h"
#include "normalize/model/names.h"

namespace jitgate {

bool have_one_recorder(const Listing& base, const Listing& diff) {
  return base.origins[0].recorder == diff.origins[0].recorder;
}

size_t drop_newly_reached(const Both<const Listing*>& listings, const Both<std::vector<int>*>& unpaired) {
  if (have_one_recorder(*listings.base, *listings.diff) || !listings.base->origins[0].compiled_ahead) return 0;
  std::set<std::string> dropped;
  const size_t count = std::erase_if(*unpaired.diff, [&](int index) {
    const Method& method = listings.diff->methods[index];
    const bool is_generic =
        is_recorded_instantiation(*listings.diff, index) || method.damage == damage::not_instantiated;
    if (is_generic) dropped.insert(dotted_name(method.name));
    return is_generic;
  });
  return count + std::erase_if(*unpaired.base, [&](int index) {
           return is_recorded_instantiation(*listings.base, index) &&
                  dropped.contains(dotted_name(listings.base->methods[index].name));
         });
}

}  // namespace jitgate
