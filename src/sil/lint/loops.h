#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "sil/lint/finding.h"
#include "sil/lint/walk/walk.h"

/// The loops of a module's own code: which they are, how they are walked, and where in the source
/// something on a trip belongs.
namespace whittle::sil::lint {

/// The function's loops, and those in which its callees run its closures.
std::vector<Goal> loops_of(Program& program, Function& function);

bool may_mutate(Program& program, const Goal& loop);
/// Whether the user wrote no other loop inside it.
bool is_innermost(Program& program, const Goal& loop);
uint32_t depth_of(Program& program, const Goal& loop);

/// Walks the loop on one path after another, until no new block turns up.
void explore(Program& program, const Goal& loop, const std::function<void(const Walk&)>& look_at);

/// A call stack, divided at the level that is the body of a loop.
struct PlaceInLoop {
  Stack stack;
  size_t level = 0;  ///< It is in the sources.
  Place loop;        ///< Where the loop tests for its end.

  const Place& place() const { return stack[level]; }
  /// The deepest level that the user wrote.
  const Place& innermost() const;
  /// A finding with the fields that follow from the place.
  Finding finding(Rule rule) const;
};

/// Gives nothing if no line of the sources stands for the site.
std::optional<PlaceInLoop> place_in_loop(Program& program, const Goal& loop, const Site& site);

Location location_of(const Place& place);
bool are_on_one_line(const Place& left, const Place& right);

/// Of items that have a PlaceInLoop `where`, keeps the first on each line. It also drops those that
/// happen inside a callee on another item's line: that one is in a loop of its own, and says more.
template <typename Item>
void keep_one_for_each_line(std::vector<Item>& items) {
  const auto line_of = [](const Place& place) { return std::pair(place.file, place.line); };
  std::set<std::pair<std::string_view, uint32_t>> all;
  for (const Item& item : items) all.insert(line_of(item.where.place()));
  std::set<std::pair<std::string_view, uint32_t>> kept;
  std::erase_if(items, [&](const Item& item) {
    const PlaceInLoop& where = item.where;
    const auto is_other_item = [&](const Place& deeper) {
      return !are_on_one_line(deeper, where.place()) && all.contains(line_of(deeper));
    };
    return std::ranges::any_of(std::span(where.stack).subspan(where.level), is_other_item) ||
           !kept.insert(line_of(where.place())).second;
  });
}

}  // namespace whittle::sil::lint
