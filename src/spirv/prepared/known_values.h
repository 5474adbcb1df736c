#pragma once

#include <optional>

#include "spirv/flag_values.h"
#include "spirv/prepared/outline.h"

namespace whittle::spirv {

/// What one set of constants makes of a module's values. It knows only scalars and choices, which
/// decide most branches; -O finds the rest in what is left.
class KnownValues {
 public:
  /// Computes the specialization operations.
  KnownValues(const Outline& outline, const SpecValues& constants);

  /// The value that `id` has been found to equal, or else `id`.
  Id resolve(Id id) const {
    const Fact fact = facts_[id.index];
    return fact.kind == kEquals ? Id{fact.index} : id;
  }
  /// Whether a value that `resolve` gives is a constant which the module does not declare.
  bool is_computed(Id resolved) const { return facts_[resolved.index].kind == kBits; }
  /// Of a scalar.
  std::optional<uint64_t> bits_of(Id id) const;

  void set_bits(Id id, uint64_t bits);
  void set_equal(Id id, Id other) { facts_[id.index] = {kEquals, resolve(other).index}; }
  /// For a landmark that is neither an effect nor a phi.
  void evaluate(Id id);

 private:
  enum Kind : uint8_t { kUnknown, kEquals, kBits };
  struct Fact {
    uint32_t kind : 2;
    uint32_t index : 30;  ///< Of the equal value, or into `bits_`.
  };

  const Outline& outline_;
  const Module& module_;
  std::vector<Fact> facts_;  ///< By id.
  std::vector<uint64_t> bits_;
};

}  // namespace whittle::spirv
