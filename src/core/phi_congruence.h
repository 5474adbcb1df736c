#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph.h"
#include "core/value_table.h"

namespace whittle::core {

/// Finds values that are always equal, through cycles too.
///
///   i = phi(0, i + 1);  j = phi(0, j + 1)      =>   j is i
///   a = phi(x, b);      b = phi(a, x)          =>   both are x
///
/// This is Simpson's optimistic value numbering: assume that back edges agree, number the values
/// in order, and repeat until the numbers stand. A value that is not described equals only itself.
class PhiCongruence {
 public:
  using Value = uint32_t;

  /// Values are the numbers below `value_count`.
  void reset(size_t value_count);

  /// Describe values so that each follows its operands, except those that come over a back edge.
  /// All phis of one `block` list their operands in one order; kNone stands for a dead edge.
  void add_phi(Value value, uint32_t block, std::span<const Value> operands) {
    add(value, block, true, operands);
  }
  /// Operations with equal labels must give equal results on equal operands, wherever they stand.
  void add_operation(Value value, uint64_t label, std::span<const Value> operands) {
    add(value, label, false, operands);
  }

  void solve();

  /// The first value of the class. It need not dominate `value`.
  Value leader(Value value) const { return leaders_[value]; }

  /// Calls `replace(value, by)` for each described value that has an equal for which
  /// `dominates(by, value)` holds. No `by` is itself replaced. Call it once, after `solve`.
  template <typename Dominates, typename Replace>
  void propose(const Dominates& dominates, const Replace& replace) {
    latest_ = leaders_;
    for (const Description& description : descriptions_) {
      const Value value = description.value;
      const Value first = leader(value);
      if (first == value) continue;
      if (dominates(first, value)) {
        replace(value, first);
      } else if (latest_[first] != first && dominates(latest_[first], value)) {
        replace(value, latest_[first]);
      } else {
        latest_[first] = value;
      }
    }
  }

 private:
  struct Description {
    uint64_t label;
    Value value;
    uint32_t first_operand;
    uint32_t operand_count;
    bool is_phi;
  };

  void add(Value value, uint64_t label, bool is_phi, std::span<const Value> operands);
  bool number_all();
  Value number(const Description& description);
  std::span<const Value> operand_leaders(const Description& description) const;

  std::vector<Description> descriptions_;
  std::vector<Value> operands_;
  /// The leader that each operand had when its user was last numbered.
  std::vector<Value> operand_leaders_;
  std::vector<Value> leaders_;
  std::vector<Value> latest_;
  ValueTable<const Description*> table_;
};

}  // namespace whittle::core
