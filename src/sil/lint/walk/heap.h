#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "sil/ir/function.h"

/// The values and the memory of a walk, with a count of the owners of each reference.
///
/// What the walk has not seen being made is an unknown term with one owner, and gets parts and
/// cells as they are read. So a count is a lower bound: two owners are two in the running program,
/// but one may be more. Where code is not understood, owners must be dropped and never added.
namespace whittle::sil::lint {

struct Term;

/// An instruction, and the calls that led to it.
struct Site {
  const Instruction* instruction = nullptr;
  const Site* caller = nullptr;
};

/// One step from a value to a part of it, or from an object to a cell of its memory.
struct Key {
  enum class Kind : uint8_t { Field, Case, Element, Payload, Capture };

  Kind kind = Kind::Field;
  std::string_view name;  ///< For an element, its region: a dictionary has keys and values.
  Term* index = nullptr;  ///< Of an element.

  static constexpr Key field(std::string_view name) { return {Kind::Field, name}; }
  static Key position(size_t position);
  static constexpr Key of_case(std::string_view name) { return {Kind::Case, name}; }
  static Key element(Term* index, std::string_view region = {}) {
    return {Kind::Element, region, index};
  }
  static Key capture(size_t number) { return {Kind::Capture, position(number).name}; }
  /// What an existential holds.
  static Key payload() { return {Kind::Payload}; }

  bool operator==(const Key&) const = default;
};

struct Part {
  Key key;
  Term* term;
};

inline constexpr std::string_view kArrayCountField = "count";
inline constexpr std::string_view kHashedCountField = "_count";

/// Whether copying a buffer takes a time that grows with the input.
enum class Size : uint8_t { Small, Unknown, Large };

/// What a buffer hands down to its copies. Times are those of Heap::now.
struct Lineage {
  uint32_t made_at = 0;    ///< Zero if it is older than the walk.
  uint32_t copied_at = 0;  ///< Zero if it never was.
  uint32_t grown_at = 0;   ///< When a call that was not followed last added elements.
  uint32_t shrunk_at = 0;  ///< When one last removed some.
  Size size = Size::Unknown;
  std::optional<Size> first_size;  ///< When the walk's loop first mutated it.
  /// It was found under an index that moves with a loop, so the next trip meets another one.
  bool is_met_once = false;
  bool doubles = false;  ///< Its own elements were appended to it.
};

struct Term {
  enum class Kind : uint8_t {
    Unknown,    ///< Any value that has an identity: a reference, or one not yet taken apart.
    Integer,    ///< `base + offset`, or only `offset` if there is no base.
    Aggregate,  ///< `parts`, and for all other keys those of `base`, if there is one.
    Address,    ///< `path` within the object `base`. The first key names a cell.
  };

  Kind kind = Kind::Unknown;
  Term* base = nullptr;
  int64_t offset = 0;
  std::vector<Key> path;
  /// Retaining a term retains its parts.
  std::vector<Part> parts;
  /// The unknown value that this one is a part of.
  Term* whole = nullptr;
  /// An enum's case, or the type of an object or of an existential's payload.
  std::string_view tag;

  // As a reference.
  int32_t owners = 1;
  bool is_counted = true;  ///< False for literals, and where the walk has lost track.
  bool is_static = false;  ///< An empty or literal buffer that all share, and nothing writes to.
                           /// What the object owns, and releases when it dies.
  std::vector<Part> cells;
  bool borrows_cells = false;          ///< True for a closure on the stack.
  const Function* function = nullptr;  ///< Of a closure, whose captures are its cells.
  Lineage lineage;
  uint32_t swept_at = 0;  ///< When an inner loop last went through its elements.
  Site retained_at;
  Term* copied_from = nullptr;  ///< The buffer with which it shares the elements not yet read.

  // As a number.
  bool is_moving =
      false;  ///< A counter on a late trip: past all small numbers, and never the same.

  uint32_t seen_at = 0;   ///< When the walk first met it.
  bool is_count = false;  ///< It comes from the number of elements of a buffer that was given.
  Term* negation_of = nullptr;
  std::optional<bool> truth;   ///< Of a condition that the walk has decided.
  std::optional<bool> likely;  ///< What a condition is if sizes are large.

  bool is_constant() const { return kind == Kind::Integer && !base; }
  bool is_shared() const { return kind == Kind::Unknown && is_counted && owners > 1; }
  bool is_dead() const { return is_counted && owners <= 0; }
  /// Null if the cell has been neither read nor written.
  Term* cell(const Key& key) const;
};

class Heap {
 public:
  uint32_t now = 1;
  bool is_sweeping = false;  ///< A long loop inside the walk's own is past its first trip.
  Site here;                 ///< The instruction that runs.

  Term* make(Term::Kind kind);
  /// A value made now, with one owner.
  Term* unknown() { return make(Term::Kind::Unknown); }
  /// A value that is older than the walk.
  Term* given();
  Term* uncounted();
  Term* aggregate(std::vector<Part> parts, std::string_view tag = {});
  /// `here`, in memory that lasts as long as the heap.
  const Site* save_site() { return &sites_.emplace_back(here); }

  Term* part(Term* whole, const Key& key);
  Term* with_part(Term* whole, const Key& key, Term* term);
  /// Sees through an Optional or a wrapper around one reference.
  static Term* object_of(Term* reference);

  void retain(Term* term) { count(term, +1); }
  void release(Term* term) { count(term, -1); }

  Term* address(Term* object, const Key& cell);
  Term* project(Term* address, const Key& key);
  /// The address of a new variable.
  Term* slot(Term* content = nullptr);
  /// These move bits, and change no count. `address` is of the kind Address.
  Term* load(const Term* address);
  void store(const Term* address, Term* term);
  /// Releases what is there, and stores.
  void assign(const Term* address, Term* term);

  /// Releases the cells that pass the test, which the next load finds unknown.
  template <typename Test>
  void forget_cells(Term* object, Test test) {
    object->copied_from = nullptr;
    std::vector<Part> kept;
    std::vector<Part> gone;
    for (const Part& cell : object->cells) (test(cell.key) ? gone : kept).push_back(cell);
    object->cells = std::move(kept);
    for (const Part& cell : gone) release(cell.term);
  }

  /// A buffer with the same elements and one owner, who gives up the original.
  Term* copy_buffer(Term* original);

 private:
  void count(Term* term, int32_t change);
  Term* inside(const Term* container, const Key& key);
  Term* content(Term* object, const Key& cell);
  Term* replace_along(Term* term, std::span<const Key> path, Term* leaf);

  std::deque<Term> terms_;
  std::deque<Site> sites_;
};

}  // namespace whittle::sil::lint
