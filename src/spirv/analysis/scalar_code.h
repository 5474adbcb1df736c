#pragma once

// A function as a GPU's compiler sees it. Vectors, matrices and structs have fallen apart into
// scalars, and what only regroups them is gone:
//
//   v = a + b;  w = shuffle v, 2, 0;  store w   =>   v0 = a0 + b0;  v2 = a2 + b2;  store v2, v0

#include <span>
#include <vector>

#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {

/// The place of an instruction in its function, from one. Parameters come first. One that neither
/// takes nor frees a register shares the position of the next.
using Position = uint32_t;

class ScalarCode {
 public:
  /// An index into `scalars`. Zero stands for every constant.
  using ScalarIndex = uint32_t;

  struct ScalarValue {
    Position defined;
    /// The vector registers that it takes. Conditions and handles take none, nor do the integers
    /// and loaded values that are the same for all invocations: those live in scalar registers.
    uint8_t registers;
    bool is_hoisted;
  };
  struct Use {
    ScalarIndex scalar;
    ScalarIndex
        result;  ///< The use only counts if this is needed. Zero where all results share it.
  };
  struct Point {
    Id id;
    uint32_t first_use = 0;
    ScalarIndex first_scalar = 0;  ///< Of those that it defines.
    Op op = Op::Nop;
    bool is_hoisted = false;
    /// Specialization, or a constant argument, may yet turn its result or condition into a
    /// constant.
    bool may_be_fixed = false;
  };
  /// What an instruction gives.
  struct Value {
    Position at;
    /// Its first scalar, or where `parts_` lists them if it only regroups those of others.
    uint32_t first;
    uint8_t part_count;  ///< Zero where they take no registers, unless it is hoisted.
    bool is_regrouped;
    uint8_t traits;  ///< None until the value has been looked at.
  };

  explicit ScalarCode(const Module& module) : module_(module), part_counts_(module) {}

  /// `size` is a guess at its instructions. `fixed_parameters` get a constant at some call.
  void describe(const Function& function, uint32_t size, const SparseSet& fixed_parameters);

  /// In the last description of the instruction's own function. Zero if it was in none.
  Position position(Id id) const { return id.index < values_.size() ? values_[id.index].at : 0; }
  /// A last point, of no instruction, bounds the ranges of the one before it.
  Position end() const { return static_cast<Position>(points.size()) - 1; }
  const Value& value(Id id) const { return values_[id.index]; }
  /// One of the scalars of which a value is made.
  ScalarIndex part(const Value& value, uint32_t index) const {
    return value.is_regrouped ? parts_[value.first + index] : value.first + index;
  }

  // Of the function that was described last.
  std::vector<Point> points;
  std::vector<ScalarValue> scalars;
  std::vector<Use> uses;

 private:
  uint32_t part_count(Id type);
  uint32_t count_parts_of_aggregate(Id type);
  uint32_t offset_of(Id type, std::span<const Id> path);
  void add_parts_of(Id whole, uint32_t first, uint32_t count);
  bool regroup(const Inst& inst, Value& result);
  void define(const Inst& inst, Value& result);
  void add_uses(const Inst& user, const Value& operand);
  uint8_t traits_of(Id operand);
  uint8_t traits_of_outer_value(Id id) const;
  bool is_uniform_phi(Id id, const Inst& phi) const;
  Value& add_point(Id id, const Inst& inst);

  const Module& module_;
  std::vector<Value> values_;  ///< By id.
  std::vector<ScalarIndex> parts_;
  SideTable<uint32_t> part_counts_;  ///< For types.
};

/// Whether the instruction only gives scalars another place or another type.
inline bool only_regroups(Op op) {
  return is_one_of(op, Op::CompositeExtract, Op::CompositeInsert, Op::CompositeConstruct,
                   Op::VectorShuffle, Op::CopyObject, Op::CopyLogical, Op::Bitcast);
}

}  // namespace whittle::spirv
