#pragma once

#include "spirv/interface/reflection_index.h"

namespace whittle::spirv::reflection {

/// A number that may rest on specialization constants, or on what whittle does not know.
struct Amount {
  /// In order of falling certainty.
  enum Kind : uint8_t { kFixed, kDefault, kUnknown };
  /// Sums and products stop here, so that they cannot overflow.
  static constexpr uint64_t kMost = UINT32_MAX;

  uint64_t value = 0;
  Kind kind = kFixed;

  friend Amount operator+(Amount a, Amount b) {
    return {std::min(a.value + b.value, kMost), std::max(a.kind, b.kind)};
  }
  friend Amount operator*(Amount a, Amount b) {
    return {std::min(a.value * b.value, kMost), std::max(a.kind, b.kind)};
  }
  friend Amount larger(Amount a, Amount b) {
    return {std::max(a.value, b.value), std::max(a.kind, b.kind)};
  }
};

/// The room that each type of a binary takes. It is worked out in the order of the declarations, so
/// deep nesting costs no stack.
class Sizes {
 public:
  explicit Sizes(const Index& index);

  /// How many locations an input or output of this type takes.
  Amount locations(uint32_t type) const { return room(type).locations; }
  /// From the start of an explicitly laid out type to the end of its last member.
  Amount bytes(uint32_t type) const { return room(type).bytes; }
  Amount member_offset(uint32_t structure, uint32_t member) const;
  Amount member_bytes(uint32_t structure, uint32_t member) const;
  /// What is left of a type without its arrays, and how many of that it has.
  uint32_t innermost(uint32_t type) const { return room(type).innermost; }
  Amount elements(uint32_t type) const { return room(type).elements; }
  /// Of an integer or Boolean constant.
  Amount value(uint32_t constant) const;

 private:
  static constexpr Amount kUnknown{1, Amount::kUnknown};

  struct Room {
    Amount locations = kUnknown;
    Amount bytes = kUnknown;
    uint32_t innermost = 0;
    Amount elements{1};
  };

  const Room& room(uint32_t type) const;
  Room measure(const Instruction& type) const;
  Amount evaluate(const Instruction& constant) const;
  Amount evaluate_operation(const Instruction& operation) const;

  const Index& index_;
  FlatMap<uint32_t, Room> rooms_;
  FlatMap<uint32_t, Amount> values_;
};

}  // namespace whittle::spirv::reflection
