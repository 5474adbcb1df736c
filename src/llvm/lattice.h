#pragma once

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>

#include <memory>

#include "core/value_sets.h"
#include "llvm/memory/pointer_sets.h"

namespace whittle::plugin {

/// What an LLVM value can be: the core's set for an integer, and a set of addresses for a pointer.
///
///   nothing  <  undefined  <  sets  <  anything
///
/// Flags such as `nsw` are ignored, and `undef` and `poison` take a member of the set that they
/// meet. So the sets describe one of the runs that refine the real one.
///
/// Undefined bits keep whatever value they have at run time. So a set may remove a test that the
/// program makes, but may not justify a new test of bits that the program does not look at.
class Lattice {
 public:
  using Element = ValueSet;
  using Member = core::ValueSets::Member;
  static constexpr ValueSet kUndefined = PointerSets::kUndefined;

  Lattice(const llvm::DataLayout& layout, uint32_t threshold);
  Lattice(const Lattice&) = delete;

  const llvm::DataLayout& layout() const { return layout_; }
  core::ValueSets& sets() { return sets_; }
  PointerSets& pointers() { return pointers_; }
  Objects& objects() { return objects_; }

  Member member(const llvm::APInt& integer);
  llvm::APInt integer(Member member, unsigned width) const;
  /// The members of a set of integers, and none for any other element.
  std::span<const Member> integers(ValueSet set) const {
    return set < kUndefined ? sets_.members(set) : std::span<const Member>();
  }

  /// The objects that `constant` names escape if it has no set.
  ValueSet set_of(llvm::Constant& constant);
  ValueSet set_of(const llvm::ConstantRange& range);
  /// What a value of `type` is if it comes from outside code.
  ValueSet unknown(const llvm::Type& type) const {
    return type.isPointerTy() ? pointers_.outside() : ValueSet::kAnything;
  }
  /// For pointers that another module's copy of some code or table may have made.
  ValueSet allow_twins(ValueSet set);

  static ValueSet element(core::Literal literal) { return literal; }
  ValueSet join(ValueSet a, ValueSet b) {
    if (a < kUndefined && b < kUndefined) return sets_.join(a, b);
    if (a == b || b == ValueSet::kNothing) return a;
    if (a == ValueSet::kNothing || a == kUndefined) return b;
    return b == kUndefined ? a : pointers_.join(a, b);
  }

 private:
  std::optional<Address> address_of(llvm::Constant& pointer);

  const llvm::DataLayout& layout_;
  std::unique_ptr<core::WideIntegers> wide_;
  core::ValueSets sets_;
  Objects objects_;
  PointerSets pointers_;
};

}  // namespace whittle::plugin
