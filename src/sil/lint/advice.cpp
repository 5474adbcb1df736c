#include "sil/lint/advice.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/ir/scan.h"
#include "sil/lint/walk/names.h"
#include "sil/lint/walk/tables.h"

namespace whittle::sil::lint {
namespace {

using Kind = Cause::Kind;

constexpr Named<std::string_view> kInPlaceForms[] = {
    {"+", " += …"},
    {"appending", " += …"},
    {"union", ".formUnion(…)"},
    {"merging", ".merge(…)"},
    {"subtracting", ".subtract(…)"},
    {"symmetricDifference", ".formSymmetricDifference(…)"},
};

bool is_payload(const Key& key) { return key.kind == Key::Kind::Case && key.name != "some"; }

bool is_in_dictionary(const Key& key) { return key.name == kDictionaryValues; }

constexpr std::string_view kLazyStorage = "$__lazy_storage_$_";

/// Appends `.name`, for the property that the user wrote and not the storage behind it.
void append_field(std::string& text, std::string_view name) {
  const size_t wrapper = text.rfind('.');
  if (name == "wrappedValue" && wrapper != npos && text[wrapper + 1] == '_') {
    text.erase(wrapper + 1, 1);
  } else if (!name.empty()) {
    consume(name, kLazyStorage);
    (text += '.') += name;
  }
}

/// `self.rows[…]`. It ends at an enum, whose payload has no spelling.
std::string name_of(const Holder& holder) {
  std::string text(holder.variable);
  for (const Key& key : visible_path(holder)) {
    if (is_payload(key) || key.kind == Key::Kind::Capture) break;
    if (key.kind == Key::Kind::Element) text += "[…]";
    if (key.kind == Key::Kind::Field) append_field(text, key.name);
  }
  return text;
}

/// The same as the left side of a mutation: `self.groups[key, default: []]`.
std::string target_of(const Holder& holder, std::string_view empty_value) {
  const std::span<const Key> path = visible_path(holder);
  std::string text(holder.variable);
  for (size_t index = 0; index < path.size(); ++index) {
    const Key& key = path[index];
    if (is_in_dictionary(key)) {
      if (index + 1 < path.size() && path[index + 1].kind == Key::Kind::Case) ++index;
      text += fmt::format("[key, default: {}]", index + 1 == path.size() ? empty_value : "…");
    } else if (key.kind == Key::Kind::Element) {
      text += "[index]";
    } else if (key.kind == Key::Kind::Case) {
      text += '!';
    } else {
      append_field(text, key.name);
    }
  }
  return text;
}

std::string_view empty_value_of(const Container* container) {
  if (container->is_text()) return "\"\"";
  if (container->name == "Dictionary") return "[:]";
  return container->name == "Data" ? "Data()" : "[]";
}

/// What follows the container in the mutation: `.append(…)`.
std::string in_place_form(std::string_view operation) {
  const std::string_view method = LibraryName(operation).method;
  if (const std::string_view* form = look_up(kInPlaceForms, method)) return std::string(*form);
  if (method == "+=") return " += …";
  return method.starts_with("subscript") ? "[…]" : fmt::format(".{}(…)", method);
}

struct Advice {
  std::string_view cause;
  std::string reason;  ///< Completes "… is copied on each trip, because".
  std::string note;    ///< At the owner's place.
  std::string fix;
};

class Adviser {
 public:
  Adviser(const SlowCopy& copy, const Cause& cause)
      : copy_(copy),
        cause_(cause),
        owner_(cause.owner ? name_of(*cause.owner) : std::string()),
        form_(in_place_form(cause.operation)),
        declared_here_(
            fmt::format("the second owner, '{}', is {} here", owner_, what_is_at_owners_place())) {}

  Advice advise() const {
    if (cause_.kind == Kind::Accessors) return accessors();
    if (cause_.kind == Kind::Observer) return observer();
    if (!cause_.owner) return unnamed();
    if (cause_.is_thrown_away) return scratch_copy();
    switch (cause_.kind) {
      case Kind::Reduce: return reduce();
      case Kind::Helper: return helper();
      case Kind::Slice: return slice();
      case Kind::Iteration: return iteration();
      case Kind::Snapshot: return snapshot();
      default: return copy_out();
    }
  }

  static Advice unnamed() {
    return {"unknown", "its buffer has a second owner", "the buffer gets its second owner here",
            "mutate the value where it is stored, and end other copies of it first, as with "
            "`_ = consume other`"};
  }

 private:
  std::string_view what_is_at_owners_place() const {
    if (!cause_.owner || !cause_.owner_place.is_in_sources()) return "shared";
    return owner_.ends_with("]") ? "in what is declared" : "declared";
  }

  std::string still_owns() const { return fmt::format("'{}' still owns its buffer", owner_); }

  Advice copy_out() const {
    const std::span<const Key> path = visible_path(*cause_.owner);
    if (std::ranges::any_of(path, is_payload)) {
      // Assigning another case first does not always help: swiftc may drop that assignment.
      const bool is_variable = is_payload(path.front()) && cause_.owner->declaration;
      return {"enum-payload", fmt::format("the payload of '{}' still owns its buffer", owner_),
              declared_here_,
              fmt::format(
                  "{}take the payload out with `switch consume {}`; name every case, with no "
                  "`default`, and assign a new value in each",
                  is_variable ? "" : "move this into a `mutating` method of the enum, and there ",
                  is_variable ? owner_ : "self")};
    }
    const std::string fix = in_place_fix(path);
    if (cause_.kind == Kind::CopyOut) return {"copy-out", still_owns(), declared_here_, fix};
    return {"operator",
            fmt::format("'{}' builds a new one while {}", LibraryName(cause_.operation).method,
                        still_owns()),
            declared_here_, fix};
  }

  std::string in_place_fix(std::span<const Key> path) const {
    if (!path.empty() && path.back().kind == Key::Kind::Payload) {
      return fmt::format(
          "a cast cannot be mutated in place: take the value out of `{}` first, as with "
          "`removeValue(forKey:)`, or give it its own type",
          owner_);
    }
    const std::string target = target_of(*cause_.owner, empty_value_of(copy_.container));
    return fmt::format("{}mutate it in place: `{}{}`",
                       target.find('!') == npos ? "" : "make sure that it is not nil, and ", target,
                       form_);
  }

  Advice accessors() const {
    if (cause_.storage.starts_with(kLazyStorage)) {
      return {"lazy",
              fmt::format("the lazy property '{}' cannot be mutated in place", cause_.property),
              "the second owner is the storage of this property",
              "drop `lazy`, or keep the value in an Optional that is filled before the loop and "
              "mutated through `!`"};
    }
    return {"get-set",
            fmt::format("the getter of '{}' hands out a second reference, which its setter then "
                        "stores",
                        cause_.property),
            fmt::format("the second owner is {} behind this accessor",
                        cause_.owner ? fmt::format("'{}',", owner_) : "the storage"),
            fmt::format("give '{}' an accessor that mutates in place, `_modify {{ yield &{} }}`, "
                        "with the setter's other work, such as a lock, around the `yield`",
                        cause_.property,
                        cause_.storage.empty() ? "<what the getter returns>" : cause_.storage)};
  }

  Advice observer() const {
    return {"observer", fmt::format("'{}' keeps its old value for an observer", cause_.property),
            "the second owner is the old value, which is kept for this observer",
            "use a `didSet` that does not name `oldValue`, and no `willSet`; or mutate a local "
            "variable in the loop, and assign it once afterwards"};
  }

  Advice reduce() const {
    return {
        "reduce", "'reduce' still owns the partial result that it lends to its closure",
        fmt::format("the second owner is the parameter '{}'", cause_.owner->variable),
        fmt::format("use `reduce(into:)`: `reduce(into: …) {{ result, element in result{}{} }}`",
                    owner_.substr(cause_.owner->variable.size()), form_)};
  }

  Advice helper() const {
    const std::string_view parameter = cause_.owner->variable;
    std::string fix = fmt::format("take '{}' as `inout`, and mutate it in place", parameter);
    if (parameter == "self") fix = "make the method `mutating`, and mutate `self` in place";
    if (is_closure(cause_.owner->declaration->function().name))
      fix = "mutate the value in place, not through a closure that returns a changed copy";
    return {
        "helper", fmt::format("the caller still owns what the callee copies from '{}'", parameter),
        fmt::format("the second owner is the caller's value, lent as '{}' here", parameter), fix};
  }

  Advice slice() const {
    return {"slice", fmt::format("the slice or view '{}' shares its buffer", owner_),
            declared_here_,
            fmt::format("read what is needed from '{}' before the mutation, or keep indices in its "
                        "place",
                        owner_)};
  }

  Advice iteration() const {
    return {"iteration", "a loop that runs over it shares its buffer",
            "the second owner is this loop's iterator",
            "loop over a range of indices, as in `for index in 0..<array.count`"};
  }

  Advice snapshot() const {
    const bool is_local = cause_.owner->declaration && !cause_.owner->is_parameter() &&
                          visible_path(*cause_.owner).empty();
    return {
        "snapshot", still_owns(), declared_here_,
        fmt::format("keep less than the whole value in '{}', such as its count or the change to "
                    "undo; or {} before the mutation",
                    owner_,
                    is_local ? fmt::format("end it with `_ = consume {}`", owner_) : "clear it")};
  }

  Advice scratch_copy() const {
    return {"scratch-copy", fmt::format("each trip changes a new copy of '{}'", owner_),
            declared_here_,
            fmt::format("keep one scratch copy across the trips, as with `var scratch = {}` before "
                        "the loop, and apply and undo each change there",
                        owner_)};
  }

  const SlowCopy& copy_;
  const Cause& cause_;
  std::string owner_;
  std::string form_;
  std::string declared_here_;
};

}  // namespace

Finding describe(const SlowCopy& copy, const std::optional<Cause>& cause) {
  const Advice advice = cause ? Adviser(copy, *cause).advise() : Adviser::unnamed();
  const PlaceInLoop& where = copy.where;
  Finding finding = where.finding(Rule::BufferCopy);
  const std::string_view type = copy.container->name;
  const bool is_named = cause && cause->mutated && !cause->mutated->variable.starts_with('$');
  finding.message =
      fmt::format("{} is copied on each trip, because {}",
                  is_named ? fmt::format("the {} '{}'", type, name_of(*cause->mutated))
                           : fmt::format("{} {}", type.starts_with('A') ? "an" : "a", type),
                  advice.reason);
  finding.cause = advice.cause;
  finding.fix = advice.fix;
  finding.cost = copy.size == Size::Large ? Cost::Quadratic : Cost::BufferPerTrip;
  finding.loop_depth = copy.loop_depth;
  if (!are_on_one_line(where.innermost(), where.place()))
    finding.in_callee = Note{location_of(where.innermost()), "the mutation that copies is here"};

  const Place shared_at = cause ? cause->shared_at : innermost_of(copy.shared_at);
  const Place owner = cause && cause->owner_place.is_in_sources() ? cause->owner_place : shared_at;
  if (cause && cause->owner && cause->kind != Kind::Iteration)
    finding.owner_name = name_of(*cause->owner);
  finding.owner = Note{location_of(owner.is_in_sources() ? owner : where.innermost()), advice.note};
  const bool is_elsewhere = shared_at.is_in_sources() && !are_on_one_line(shared_at, owner) &&
                            !are_on_one_line(shared_at, where.innermost());
  if (is_elsewhere)
    finding.sharing = Note{location_of(shared_at), "the buffer becomes shared here"};
  return finding;
}

}  // namespace whittle::sil::lint
