#pragma once

#include <set>
#include <unordered_map>

#include "sil/opt/owners/places.h"
#include "sil/opt/owners/witnesses.h"

namespace whittle::sil::owners {

/// What the instructions of one function, with all that they call, may do to a place. Where that
/// is not known, or takes too long to find out, each answer is the one that forbids a change.
class Effects {
 public:
  enum class Kind : uint8_t { Write, ReadOrWrite };

  Effects(Places& places, const Witnesses& witnesses) : places_(places), witnesses_(witnesses) {}

  Places& places() const { return places_; }

  bool may_access(Instruction& instruction, const Frame* frame, const Place& place, Kind kind);
  /// The part of `may_access` that goes through the instruction's own operands.
  bool is_given(Instruction& instruction, const Frame* frame, const Place& place, Kind kind);
  /// The part of it that goes through the hashing and comparing of a dictionary's keys.
  bool may_hashing_access(Instruction& subscript, const Frame* frame, const Place& place);

  /// Whether nothing writes the place from its `read_by` until `later`, of the function at hand.
  bool is_unchanged(const Place& read, const Instruction* later);
  /// Whether `inner` is certain to be `outer` or a part of it.
  bool contains(const Place& outer, const Place& inner);
  bool is_same_value(const Place& first, const Place& second);

 private:
  class Query;

  bool has_plain_key(const Step& entry) const;
  bool is_same_operation(FrameValue first, FrameValue second);
  bool has_other_owner(Instruction& destroy, const Frame* frame);
  bool is_kept_alive(const Place& value, const Instruction* until);

  Places& places_;
  const Witnesses& witnesses_;
  std::unordered_map<const Instruction*, bool> has_other_owner_;
  int depth_ = 0;
};

/// Whether the operand is, or may be, an address.
bool may_be_address(Use use);

/// Whether the instruction leaves an array's elements alive and runs none of the program's code.
bool keeps_elements(const Instruction& instruction);

}  // namespace whittle::sil::owners
