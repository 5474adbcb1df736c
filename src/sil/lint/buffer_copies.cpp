#include "sil/lint/buffer_copies.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "sil/ir/scan.h"
#include "sil/lint/walk/names.h"

namespace whittle::sil::lint {
namespace {

/// Bounds on the search for a buffer's size in the code that calls a loop's function.
constexpr size_t kMostCallers = 4;
constexpr size_t kFarthestCaller = 3;

/// The instructions of a site, innermost first, up to the function that has the loop.
using Chain = std::vector<const Instruction*>;

Chain chain_of(const Site& site, const Goal& loop) {
  Chain chain;
  for (const Site* at = &site; at; at = at->caller) chain.push_back(at->instruction);
  chain.resize(chain.size() - std::min(chain.size(), loop.calls.size()));
  return chain;
}

/// The first and the last copy that one mutation made on the late trips of a walk.
struct Series {
  Chain chain;
  const BufferCopy* first;
  const BufferCopy* last;
  bool is_carried;  ///< Each of them comes from a copy that an earlier trip made.
};

std::vector<Series> repeated_copies(const Walk& walk, const Goal& loop) {
  std::vector<Series> all;
  if (walk.navigator().is_goal_short()) return all;
  for (const BufferCopy& copy : walk.copies()) {
    if (copy.trip < Navigator::kFirstLateTrip) continue;
    Chain chain = chain_of(copy.site, loop);
    const auto series = std::ranges::find(all, chain, &Series::chain);
    if (series == all.end()) {
      all.push_back({std::move(chain), &copy, &copy, copy.is_from_earlier_trip});
    } else if (copy.trip > series->last->trip) {
      series->last = &copy;
      series->is_carried &= copy.is_from_earlier_trip;
    }
  }
  std::erase_if(all, [](const Series& series) { return series.first == series.last; });
  return all;
}

bool grows(const Series& series) {
  const BufferCopy& first = *series.first;
  const BufferCopy& last = *series.last;
  if (first.count && last.count) {
    if (const auto change = Numbers::difference(last.count, first.count)) return *change > 0;
  }
  return first.lineage.shrunk_at == last.lineage.shrunk_at &&
         (first.count != last.count || first.lineage.grown_at != last.lineage.grown_at);
}

/// A buffer that has stopped growing, as a sliding window does, is as large as when it came in.
Size size_of(const Series& series) {
  const BufferCopy& last = *series.last;
  const bool is_steady = series.is_carried && !grows(series);
  return is_steady ? std::min(last.size, last.lineage.first_size.value_or(last.size)) : last.size;
}

/// Whether an inner loop takes as long as the one copy on each outer trip, as with a double buffer.
bool is_amortized(const Series& series) {
  const BufferCopy& last = *series.last;
  const bool keeps_its_size =
      series.first->count == last.count && series.first->lineage.grown_at == last.lineage.grown_at;
  if (last.is_in_long_inner_loop)
    return keeps_its_size || last.original->swept_at >= last.trip_time;
  return keeps_its_size && last.copy->swept_at >= last.trip_time;
}

/// Whether the mutation takes longer than a copy anyway, as sorting does, or keeps no element.
bool rewrites_all(const Stack& stack, std::string_view operation) {
  const auto is_named = [&](std::string_view method) {
    const auto calls_it = [&](const Place& place) {
      return !place.is_in_sources() && symbol_names(place.function, method);
    };
    return LibraryName(operation).method == method || std::ranges::any_of(stack, calls_it);
  };
  return std::ranges::any_of(
      std::array{"sort", "sorted", "shuffle", "shuffled", "reverse", "removeAll"}, is_named);
}

/// Nothing for copies that the program needs.
std::optional<Recurrence> recurrence_of(const Series& series) {
  const BufferCopy& first = *series.first;
  const BufferCopy& last = *series.last;

  // A buffer that doubles is copied on few trips.
  if (series.is_carried)
    return last.lineage.doubles ? std::nullopt : std::optional(Recurrence::Carried);
  // A second copy on one trip is of a buffer that the first one has made.
  if (last.lineage.copied_at >= last.trip_time) return {};
  if (last.lineage.is_met_once || last.lineage.made_at != first.lineage.made_at) return {};
  if (first.original != last.original)
    return first.original->is_dead() ? std::optional(Recurrence::Replaced) : std::nullopt;
  // A slice copies only its own elements, and a copy that is kept had to be made.
  return !last.container->is_slice() && first.copy->is_dead() ? std::optional(Recurrence::Invariant)
                                                              : std::nullopt;
}

/// The largest size that the callers of the loop's function give to the buffer.
Size size_from_callers(Program& program, const Goal& loop, const Chain& chain, size_t distance) {
  const auto calls = program.calls_of(loop.root());
  if (distance == kFarthestCaller || calls.empty() || calls.size() > kMostCallers)
    return Size::Unknown;
  Size largest = program.has_unseen_callers(loop.root()) ? Size::Unknown : Size::Small;
  for (const Instruction* call : calls) {
    Goal from_caller = loop;
    from_caller.calls.insert(from_caller.calls.begin(), call);
    std::optional<Size> size;
    explore(program, from_caller, [&](const Walk& walk) {
      for (const Series& series : repeated_copies(walk, from_caller)) {
        if (series.chain == chain) size = std::max(size.value_or(Size::Small), size_of(series));
      }
    });
    // A walk takes a call on the first trip of a loop around it, and a later one may bring more.
    const bool is_repeated = program.facts(call->function()).loops.depth(call->block()->id) > 0;
    if (!size || (is_repeated && size == Size::Small)) {
      size = Size::Unknown;
    } else if (size == Size::Unknown) {
      size = size_from_callers(program, from_caller, chain, distance + 1);
    }
    largest = std::max(largest, *size);
    if (largest == Size::Large) break;
  }
  return largest;
}

/// A buffer that is the same on each trip is mostly a short prefix, as in `path + [name]`.
bool is_slow(const SlowCopy& copy) {
  return copy.size == Size::Large ||
         (copy.size == Size::Unknown && copy.recurrence != Recurrence::Invariant);
}

auto weight_of(const SlowCopy& copy) {
  return std::tuple(copy.recurrence != Recurrence::Invariant, copy.size, copy.loop_depth);
}

}  // namespace

void find_slow_copies(Program& program, const Goal& loop, std::vector<SlowCopy>& found) {
  if (!may_mutate(program, loop)) return;
  std::vector<std::pair<Chain, SlowCopy>> seen;
  // Another walk may skip the inner loop, or make a buffer grow by a guess.
  std::set<Chain> amortized;
  explore(program, loop, [&](const Walk& walk) {
    for (const Series& series : repeated_copies(walk, loop)) {
      const BufferCopy& last = *series.last;
      if (is_amortized(series)) amortized.insert(series.chain);
      const std::optional<Recurrence> recurrence = recurrence_of(series);
      if (!recurrence || size_of(series) == Size::Small) continue;
      std::optional<PlaceInLoop> where = place_in_loop(program, loop, last.site);
      if (!where || rewrites_all(where->stack, last.operation)) continue;
      // All kinds of array share one test, so only the methods around it tell them apart.
      const Container* container = container_on(where->stack);
      SlowCopy copy{std::move(*where),
                    *recurrence,
                    size_of(series),
                    last.operation.empty() && container ? container : last.container,
                    program.places().stack_of(last.shared_at),
                    depth_of(program, loop)};
      const auto earlier =
          std::ranges::find(seen, series.chain, &decltype(seen)::value_type::first);
      if (earlier == seen.end()) {
        seen.emplace_back(series.chain, std::move(copy));
      } else if (weight_of(copy) > weight_of(earlier->second)) {
        earlier->second = std::move(copy);
      }
    }
  });
  for (auto& [chain, copy] : seen) {
    if (amortized.contains(chain)) continue;
    if (copy.size == Size::Unknown) copy.size = size_from_callers(program, loop, chain, 0);
    if (is_slow(copy)) found.push_back(std::move(copy));
  }
}

void merge_slow_copies(std::vector<SlowCopy>& copies) {
  std::ranges::stable_sort(copies, std::greater(), weight_of);
  keep_one_for_each_line(copies);
}

}  // namespace whittle::sil::lint
