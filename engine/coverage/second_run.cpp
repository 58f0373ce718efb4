// The JIT appends to its file, and nothing marks where a run starts. But one run compiles a method once at each tier,
// so a second shows as a place in the file that many repeats reach across:
//
//     A B C | A B D        two repeats cross the bar, and the smaller part has three methods
//
// Overloads that print alike also repeat. They are few among many, or the other side has them too.
#include "engine/coverage/second_run.h"

#include <algorithm>
#include <set>

#include "engine/model/wording.h"
#include "normalize/model/csharp_names.h"
#include "normalize/model/fingerprint.h"
#include "normalize/read/decode.h"
#include "normalize/read/formats.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// Bounds the work on a file in which thousands of methods have one name.
constexpr size_t most_looked_at = 64;
// With no other side to ask, fewer repeats of different code are taken for overloads.
constexpr size_t least_repeats_alone = 4;

using Keyed = std::vector<std::pair<uint64_t, size_t>>;

struct Repeat {
  size_t earlier = 0;
  size_t later = 0;
};

// One run can instrument a method twice, and has an OSR body for each place at which it enters a loop.
bool is_listed_once(const Method& method) {
  const bool is_instrumented = method.tier == Tier::instrumented_tier0 || method.tier == Tier::instrumented_tier1;
  return method.role == Role::managed && !method.name.empty() && method.tier != Tier::osr && !is_instrumented;
}

bool can_follow(Tier earlier, Tier later) {
  return (earlier == Tier::tier0 || earlier == Tier::ready_to_run) && later == Tier::tier1;
}

uint64_t key_of(const Listing& listing, size_t index) {
  const Method& method = listing.methods[index];
  const Origin& origin = listing.origin_of(method);
  return mix_hash(hash_text(method.name), hash_text(origin.job.empty() ? origin.scope : origin.job));
}

Keyed sorted_names(const Listing& listing, size_t begin, size_t end) {
  Keyed keyed;
  keyed.reserve(end - begin);
  for (size_t index = begin; index < end; ++index) {
    if (listing.methods[index].role == Role::managed && !listing.methods[index].name.empty())
      keyed.emplace_back(key_of(listing, index), index);
  }
  std::ranges::sort(keyed);
  return keyed;
}

std::span<const Keyed::value_type> namesakes(const Keyed& keyed, uint64_t key) {
  return std::ranges::equal_range(keyed, key, {}, &Keyed::value_type::first);
}

class FileChecker {
 public:
  FileChecker(const Listing& listing, size_t begin, size_t end, const Listing* other, Keyed& other_names)
      : listing_(listing), begin_(begin), end_(end), other_(other), other_names_(other_names) {}

  // A repeat, of which the later body is in the second run, and where that run starts.
  std::optional<std::pair<Repeat, size_t>> run() {
    const Repeats kind = listing_.origin_of(listing_.methods[begin_]).format->repeats;
    if (kind == Repeats::as_marked) return find_marked();
    names_ = sorted_names(listing_, begin_, end_);
    std::vector<Repeat> repeats = find_repeats();
    const std::optional<size_t> start = find_start(repeats);
    if (!start) return std::nullopt;
    std::erase_if(repeats, [&](const Repeat& repeat) { return repeat.earlier >= *start || repeat.later < *start; });
    std::ranges::sort(repeats, {}, &Repeat::later);
    if (other_ != nullptr && other_names_.empty()) other_names_ = sorted_names(*other_, 0, other_->methods.size());
    const bool is_second_run = kind == Repeats::freely ? has_extra_code(repeats) : are_no_overloads(repeats, *start);
    return is_second_run ? std::optional(std::pair(repeats[0], *start)) : std::nullopt;
  }

 private:
  // Two listings of different code can be joined on purpose.
  std::optional<std::pair<Repeat, size_t>> find_marked() {
    for (size_t start = begin_ + 1; start < end_; ++start) {
      if (!listing_.methods[start].restarts) continue;
      if (names_.empty()) names_ = sorted_names(listing_, begin_, end_);
      for (size_t later = start; later < end_ && (later == start || !listing_.methods[later].restarts); ++later) {
        const auto bodies = namesakes(names_, key_of(listing_, later));
        if (!bodies.empty() && bodies[0].second < start) return std::pair(Repeat{bodies[0].second, later}, start);
      }
    }
    return std::nullopt;
  }

  std::vector<Repeat> find_repeats() const {
    std::vector<Repeat> repeats;
    for (size_t at = 1; at < names_.size(); ++at) {
      const Method& later = listing_.methods[names_[at].second];
      if (!is_listed_once(later)) continue;
      for (size_t back = 1; back <= std::min(at, most_looked_at) && names_[at - back].first == names_[at].first;
           ++back) {
        const Method& earlier = listing_.methods[names_[at - back].second];
        if (!is_listed_once(earlier) || can_follow(earlier.tier, later.tier)) continue;
        repeats.push_back({names_[at - back].second, names_[at].second});
        break;
      }
    }
    return repeats;
  }

  // The place that most repeats cross, if they are at least half of the smaller part.
  std::optional<size_t> find_start(const std::vector<Repeat>& repeats) const {
    if (repeats.empty()) return std::nullopt;
    std::vector<int64_t> change(end_ - begin_ + 1);
    for (const Repeat& repeat : repeats) {
      ++change[repeat.earlier + 1 - begin_];
      --change[repeat.later + 1 - begin_];
    }
    const auto methods = std::span(listing_.methods).subspan(begin_, end_ - begin_);
    const int64_t total = std::ranges::count_if(methods, is_listed_once);
    std::optional<size_t> best;
    int64_t most_crossing = 1;
    int64_t crossing = 0;
    int64_t before = 0;
    for (size_t at = 1; at < methods.size(); ++at) {
      crossing += change[at];
      before += is_listed_once(methods[at - 1]) ? 1 : 0;
      if (crossing < most_crossing || 2 * crossing < std::min(before, total - before)) continue;
      most_crossing = crossing;
      best = begin_ + at;
    }
    return best;
  }

  uint64_t code_of(const Listing& listing, size_t index) {
    decoder_.decode(listing, listing.methods[index], code_);
    return code_.size() == 0 ? static_cast<uint64_t>(listing.methods[index].code_bytes) : fingerprint(code_);
  }

  size_t count_different(const Listing& listing, const Keyed& names, uint64_t key) {
    std::set<uint64_t> codes;
    const auto bodies = namesakes(names, key);
    for (const auto& [name, index] : bodies.first(std::min(bodies.size(), most_looked_at)))
      codes.insert(code_of(listing, index));
    return codes.size();
  }

  // Counted at the tier that repeats, since runs differ in how far they get.
  bool is_extra(const Repeat& repeat) const {
    const uint64_t key = key_of(listing_, repeat.later);
    const Tier tier = listing_.methods[repeat.later].tier;
    const auto count = [&](const Listing& listing, const Keyed& names) {
      return std::ranges::count_if(namesakes(names, key), [&](const Keyed::value_type& body) {
        const Method& method = listing.methods[body.second];
        return is_listed_once(method) && !can_follow(method.tier, tier) && !can_follow(tier, method.tier);
      });
    };
    return other_ != nullptr && std::max<ptrdiff_t>(count(listing_, names_), 2) > count(*other_, other_names_);
  }

  bool has_extra_code(const std::vector<Repeat>& repeats) {
    return std::ranges::any_of(repeats, [&](const Repeat& repeat) {
      if (!is_extra(repeat)) return false;
      const uint64_t key = key_of(listing_, repeat.later);
      const size_t there = count_different(*other_, other_names_, key);
      return there > 0 && count_different(listing_, names_, key) > there;
    });
  }

  bool resembles_other_side(size_t begin, size_t end) const {
    size_t shared = 0;
    for (size_t index = begin; index < end; ++index)
      shared += namesakes(other_names_, key_of(listing_, index)).empty() ? 0 : 1;
    return 2 * shared >= end - begin;
  }

  bool are_no_overloads(const std::vector<Repeat>& repeats, size_t start) {
    if (repeats.size() == 1)
      return is_extra(repeats[0]) && resembles_other_side(begin_, start) && resembles_other_side(start, end_);
    if (other_ == nullptr && repeats.size() >= least_repeats_alone) return true;
    const auto some = std::span(repeats).first(std::min(repeats.size(), most_looked_at));
    return std::ranges::any_of(some, [&](const Repeat& repeat) { return is_extra(repeat); }) ||
           std::ranges::any_of(some, [&](const Repeat& repeat) {
             return code_of(listing_, repeat.earlier) == code_of(listing_, repeat.later);
           });
  }

  const Listing& listing_;
  size_t begin_;
  size_t end_;
  const Listing* other_;
  Keyed& other_names_;  // filled when it is first needed
  Keyed names_;
  Decoder decoder_;
  Code code_;
};

}  // namespace

std::optional<SecondRun> find_second_run(const Listing& listing, const Listing* other) {
  Keyed other_names;
  const auto path_of = [&](size_t index) -> const std::string& {
    return listing.origin_of(listing.methods[index]).path;
  };
  for (size_t begin = 0, end = 0; begin < listing.methods.size(); begin = end) {
    for (end = begin + 1; end < listing.methods.size(); ++end) {
      if (listing.methods[end].origin != listing.methods[end - 1].origin && path_of(end) != path_of(begin)) break;
    }
    if (end - begin < 2) continue;
    const auto found = FileChecker(listing, begin, end, other, other_names).run();
    if (!found) continue;
    const auto& [repeat, start] = *found;
    return SecondRun{
        {path_of(begin),
         fmt::format("seems to hold two runs, which both list {}", csharp_name(listing.methods[repeat.later].name)),
         "the JIT appends to its output file, so delete that and record again"},
        begin,
        start};
  }
  return std::nullopt;
}

void require_one_run(const Listing& listing, const Listing* other) {
  if (const std::optional<SecondRun> second = find_second_run(listing, other)) throw Error(second->distrust.as_error());
}

std::vector<std::string> drop_earlier_runs(Listing& listing, const Listing* other) {
  std::vector<std::string> notices;
  while (std::optional<SecondRun> second = find_second_run(listing, other)) {
    listing.methods.erase(listing.methods.begin() + static_cast<ptrdiff_t>(second->begin),
                          listing.methods.begin() + static_cast<ptrdiff_t>(second->end));
    second->distrust.fault += fmt::format(". The earlier run, of {}, was left out",
                                          counted(static_cast<int64_t>(second->end - second->begin), "method"));
    notices.push_back(second->distrust.as_notice());
  }
  return notices;
}

}  // namespace jitgate
