#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/flow_program.h"
#include "core/value_table.h"
#include "core/wide_integers.h"

namespace whittle::core {

/// A set is interned, so equal sets have equal names and any set can serve as a Literal.
using ValueSet = Literal;

/// The lattice of the few constants that an integer can hold, for SparseSolver.
///
///   nothing  <  {1}  <  {1, 4}  <  {1, 4, 9}  <  …  <  anything
///
/// A set does not know its width; operations do. Up to 64 bits a member is the integer itself,
/// zero-extended. Beyond, it is a number from `Options::wide`.
class ValueSets {
 public:
  using Element = ValueSet;
  using Member = uint64_t;

  static constexpr uint32_t kDefaultThreshold = 7;

  struct Options {
    /// A set that would have this many members becomes "anything". 2 gives plain constants.
    uint32_t threshold = kDefaultThreshold;
    /// Whether a program never goes on after it divides by zero, or the least value by -1. If so,
    /// such a pair of operands adds nothing to the result; if not, it gives anything.
    bool division_traps = true;
    /// Without it, an operation on more than 64 bits gives anything.
    WideIntegers* wide = nullptr;
  };

  ValueSets() : ValueSets(Options{}) {}
  explicit ValueSets(Options options);

  ValueSet constant(Member member);
  /// Takes members in any order, repeated or not.
  ValueSet make(std::span<const Member> members);

  /// The filters for FlowFunction::branch. The cases may outnumber the threshold.
  Operation keep(uint32_t width, std::span<const Member> cases);
  Operation drop(uint32_t width, std::span<const Member> cases);
  Operation keep_boolean(bool value) const {
    return {Opcode::kKeep, 1, static_cast<uint32_t>(booleans_[value])};
  }

  /// In ascending order; none for "anything". Valid until the next set is made.
  std::span<const Member> members(ValueSet set) const {
    const auto index = static_cast<uint32_t>(set);
    return {pool_.data() + starts_[index], pool_.data() + starts_[index + 1]};
  }
  std::optional<Member> sole_member(ValueSet set) const {
    return members(set).size() == 1 ? std::optional(members(set).front()) : std::nullopt;
  }

  uint32_t threshold() const { return options_.threshold; }

  // The FlowDomain.
  static ValueSet element(Literal literal) { return literal; }
  ValueSet join(ValueSet a, ValueSet b) {
    if (a == b || b == ValueSet::kNothing) return a;
    if (a == ValueSet::kNothing) return b;
    if (a == ValueSet::kAnything || b == ValueSet::kAnything) return ValueSet::kAnything;
    return unite(a, b);
  }
  /// No operand is "nothing". Opcode::kCustom gives anything.
  ValueSet evaluate(Operation operation, std::span<const ValueSet> operands);
  ValueSet narrow(Operation operation, std::span<const ValueSet> operands, uint32_t position,
                  ValueSet result);
  static void resolve(Operation, ValueSet, Callees& callees) { callees.returns_anything = true; }

 private:
  /// A recent question and its answer. Loop counters, above all, pass through the same few sets.
  struct Memo {
    /// The operation, its operands, and what is narrowed and to which result.
    std::array<uint32_t, 7> question;
    ValueSet answer;
  };
  static constexpr int kMemoBits = 8;

  template <typename Answer>
  ValueSet memoized(Operation operation, std::span<const ValueSet> operands, uint32_t position,
                    ValueSet result, const Answer& answer);

  ValueSet intern(std::span<const Member> ascending);
  ValueSet intern_cases(std::span<const Member> cases);
  ValueSet bounded(std::span<const Member> ascending);
  ValueSet unite(ValueSet a, ValueSet b);
  bool contains(ValueSet set, Member member) const;
  bool overlap(ValueSet a, ValueSet b) const;
  ValueSet spelled_out(ValueSet set, uint32_t width) const;

  ValueSet filter(Operation operation, ValueSet operand);
  ValueSet combine(Operation operation, ValueSet left, ValueSet right);
  Computed<Member> compute(Operation operation, Member left, Member right) const;
  bool add_result(Operation operation, Member left, Member right);
  ValueSet narrow_arithmetic(Operation operation, std::span<const ValueSet> operands,
                             uint32_t position, ValueSet result);
  ValueSet narrow_select(std::span<const ValueSet> operands, uint32_t position, ValueSet result);
  ValueSet candidates(Operation operation, uint32_t position, ValueSet other, ValueSet result);

  Options options_;
  std::vector<Member> pool_;
  std::vector<uint32_t> starts_;
  ValueTable<ValueSet> table_;
  std::vector<Memo> memos_;
  ValueSet booleans_[2];
  /// Every integer of one bit, and of two.
  ValueSet all_of_width_[2];

  std::vector<Member> results_;
  std::vector<Member> samples_;
  std::vector<Member> kept_;
};

}  // namespace whittle::core
