#include "sil/lint/causes.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "sil/ir/scan.h"
#include "sil/lint/walk/names.h"

namespace whittle::sil::lint {
namespace {

using Kind = Cause::Kind;

bool passes_inside(const Holder& holder, std::string_view field) {
  return std::ranges::count(std::span(holder.path).subspan(visible_path(holder).size()), field,
                            &Key::name) > 0;
}

bool is_in_reduce(const Goal& loop) {
  const Function* callee = loop.iteration ? loop.iteration->direct_callee() : nullptr;
  return callee && callee->display_name.find(".reduce<A>(_:_:)") != npos;
}

/// The symbols of a property's accessors differ in their last letter.
const Function* observer_beside(const Function& setter) {
  for (const char kind : {'W', 'w'}) {
    std::string symbol(setter.name);
    symbol.back() = kind;
    if (const Function* observer = setter.module().find_function(symbol)) return observer;
  }
  return nullptr;
}

/// The first field that the setter touches on the way to the buffer, if it only stores.
std::string_view storage_behind(const Function& setter, const Holder& owner) {
  for (const Instruction* instruction : *setter.entry()) {
    if (instruction->is_apply()) return {};
  }
  for (const Instruction* instruction : *setter.entry()) {
    const bool is_field =
        instruction->is(Op::struct_element_addr) || instruction->is(Op::ref_element_addr);
    if (is_field && std::ranges::count(owner.path, Key::field(instruction->field())) > 0)
      return instruction->field();
  }
  return {};
}

/// Where the last stored property on a holder's path is declared, if only one has that name.
Place property_on(Program& program, const Holder& holder) {
  const std::span<const Key> path = visible_path(holder);
  const auto field = std::ranges::find(path.rbegin(), path.rend(), Key::Kind::Field, &Key::kind);
  if (field == path.rend() || field->name.empty()) return {};
  const std::string getter = "." + std::string(field->name) + ".getter";
  std::vector<Place> places;
  for (const Function* function : program.module().functions()) {
    // The getter that swiftc writes for a stored property is transparent.
    if (!function->display_name.ends_with(getter) || !function->has("transparent")) continue;
    const Place place = program.places().declaration_of(function->name);
    if (place.is_in_sources()) places.push_back(place);
  }
  return places.size() == 1 ? places.front() : Place();
}

bool replaces_original(const BufferCopy& copy) {
  return copy.is_from_earlier_trip || copy.original->is_dead();
}

/// Finds the cause of one copy. Its holders are in the order of their declarations.
class Diagnosis {
 public:
  Diagnosis(Program& program, const Goal& loop, const BufferCopy& copy)
      : program_(program), loop_(loop), copy_(copy), holders_(copy.holders) {
    // Later ones only pass it on as `inout`.
    mutated_ = std::ranges::find_if(holders_, &Holder::is_mutated);
  }

  Cause find() const {
    Cause cause{.operation = copy_.operation,
                .shared_at = innermost_of(program_.places().stack_of(copy_.shared_at))};
    if (mutated_ != holders_.end()) cause.mutated = *mutated_;
    const Holder* owner = second_owner();
    if (owner) {
      cause.owner = *owner;
      if (owner->declaration)
        cause.owner_place = innermost_of(program_.places().stack_of(*owner->declaration));
    }
    cause.kind = kind_of(owner);
    const bool is_in_property =
        cause.owner && cause.kind != Kind::Helper && cause.kind != Kind::Reduce &&
        std::ranges::any_of(visible_path(*cause.owner), [](const Key& key) {
          return key.kind == Key::Kind::Field && !key.name.empty() && !is_digit(key.name.front());
        });
    if (is_in_property) cause.owner_place = property_on(program_, *cause.owner);
    cause.is_thrown_away = mutates_a_local() && !replaces_original(copy_) && copy_.copy->is_dead();
    if (cause.kind == Kind::Accessors) {
      const Function* observer = observer_beside(*copy_.setter);
      if (observer) cause.kind = Kind::Observer;
      const Place declared =
          program_.places().declaration_of((observer ? observer : copy_.setter)->name);
      if (declared.is_in_sources()) cause.owner_place = declared;
      const std::string_view name = copy_.setter->display_name;
      cause.property = name.substr(0, name.rfind('.'));
      if (cause.owner && copy_.setter->has_body())
        cause.storage = storage_behind(*copy_.setter, *cause.owner);
    }
    return cause;
  }

 private:
  /// Whether what is mutated is a temporary, or a variable that this trip has declared.
  bool mutates_a_local() const {
    return mutated_ == holders_.end() || mutated_->declared_at >= copy_.trip_time;
  }

  bool is_helpers_parameter(const Holder& holder) const {
    return holder.is_parameter() && holder.declared_at >= copy_.trip_time && !holder.is_in_memory;
  }

  bool is_older_than_mutated(const Holder& holder) const {
    return &holder < holders_.data() + (mutated_ - holders_.begin());
  }

  const Holder* second_owner() const {
    auto others = holders_ | std::views::reverse |
                  std::views::filter([](const Holder& holder) { return !holder.is_mutated; });
    if (others.empty()) return nullptr;
    const Holder& latest = others.front();
    if (!mutates_a_local() || !is_older_than_mutated(latest) || is_helpers_parameter(latest))
      return &latest;
    // A local that was copied out of memory has its cause there, even if a constant stands between
    // the two, as after `if let`.
    const auto in_memory = std::ranges::find_if(others, &Holder::is_in_memory);
    return in_memory == others.end() ? &latest : &*in_memory;
  }

  Kind kind_of(const Holder* owner) const {
    if (owner && owner->is_parameter() && is_in_reduce(loop_)) return Kind::Reduce;
    if (owner && is_helpers_parameter(*owner)) return Kind::Helper;
    if (LibraryName(copy_.operation).mutates_a_copy()) return Kind::Operator;
    const bool mutates_argument = mutated_ != holders_.end() && mutated_->is_parameter();
    if (copy_.setter && (mutated_ == holders_.end() || mutates_argument)) return Kind::Accessors;
    if (!owner) return Kind::Snapshot;
    if (passes_inside(*owner, "_elements")) return Kind::Iteration;
    const bool owner_is_slice = passes_inside(*owner, "_base") || passes_inside(*owner, "owner");
    if (owner_is_slice && !copy_.container->is_slice()) return Kind::Slice;
    const bool was_copied_from_owner =
        mutates_a_local() && !mutates_argument && is_older_than_mutated(*owner);
    return was_copied_from_owner ? Kind::CopyOut : Kind::Snapshot;
  }

  Program& program_;
  const Goal& loop_;
  const BufferCopy& copy_;
  std::span<const Holder> holders_;
  std::span<const Holder>::iterator mutated_;
};

bool has_line_of(Program& program, Function& function, std::span<const SlowCopy> copies) {
  for (const Block* block : function.blocks()) {
    for (const Instruction* instruction : *block) {
      for (const SlowCopy& copy : copies) {
        for (const Place& wanted : std::span(copy.where.stack).first(copy.where.level + 1)) {
          if (instruction->location.line == wanted.line && wanted.is_in_sources() &&
              program.places().stack_of(*instruction).back().file == wanted.file) {
            return true;
          }
        }
      }
    }
  }
  return false;
}

/// The functions that have a line of the copies, and those that use these as closures.
std::vector<Function*> functions_near(Program& program, std::span<const SlowCopy> copies) {
  std::vector<Function*> near = program.module().functions();
  std::erase_if(near, [&](Function* function) { return !has_line_of(program, *function, copies); });
  for (size_t next = 0; next < near.size(); ++next) {
    for (Function* user : program.users_of_value(*near[next])) {
      if (std::ranges::count(near, user) == 0) near.push_back(user);
    }
  }
  return near;
}

/// Signs that a copy in ownership SSA is the one that the optimized SIL showed, the surest first.
using Likeness = std::array<bool, 5>;

/// Nothing if the two are on different lines.
std::optional<Likeness> likeness(const SlowCopy& known, const PlaceInLoop& where,
                                 const BufferCopy& copy) {
  if (!are_on_one_line(known.where.place(), where.place()) ||
      !are_on_one_line(known.where.innermost(), where.innermost()))
    return {};
  const bool is_of_same_type = known.container->name == copy.container->name;
  const bool is_older_than_trip = copy.lineage.made_at < copy.trip_time;
  const bool has_owner = !std::ranges::all_of(copy.holders, &Holder::is_mutated);
  const bool is_in_same_column = known.where.place().column == where.place().column;
  return Likeness{is_of_same_type, is_older_than_trip, has_owner, replaces_original(copy),
                  is_in_same_column};
}

}  // namespace

std::span<const Key> visible_path(const Holder& holder) {
  std::span<const Key> keys = holder.path;
  if (keys.size() >= 2 && keys[keys.size() - 2] == Key::of_case("slice") &&
      keys.back().name == "storage") {
    keys = keys.first(keys.size() - 2);
  }
  for (const std::string_view inside : {"_object", "owner", "_base", "_elements"}) {
    if (!keys.empty() && keys.back().name == inside) keys = keys.first(keys.size() - 1);
  }
  return keys;
}

Place innermost_of(const Stack& stack) {
  for (const Place& place : std::views::reverse(stack)) {
    if (place.is_in_sources() && !place.is_implicit) return place;
  }
  const auto implicit = std::ranges::find_if(stack, &Place::is_in_sources);
  return implicit == stack.end() ? Place() : *implicit;
}

std::vector<std::optional<Cause>> find_causes(Program& program, std::span<const SlowCopy> copies) {
  std::vector<std::optional<Cause>> causes(copies.size());
  std::vector<std::optional<Likeness>> best(copies.size());
  for (Function* function : functions_near(program, copies)) {
    for (const Goal& loop : loops_of(program, *function)) {
      explore(program, loop, [&](const Walk& walk) {
        for (const BufferCopy& copy : walk.copies()) {
          const std::optional<PlaceInLoop> where = place_in_loop(program, loop, copy.site);
          for (size_t index = 0; where && index < copies.size(); ++index) {
            const std::optional<Likeness> score = likeness(copies[index], *where, copy);
            if (score <= best[index]) continue;
            best[index] = score;
            causes[index] = Diagnosis(program, loop, copy).find();
          }
        }
      });
    }
  }
  return causes;
}

}  // namespace whittle::sil::lint
