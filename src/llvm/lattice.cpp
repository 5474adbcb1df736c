#include "llvm/lattice.h"

#include <llvm/IR/Operator.h>

#include "llvm/linkage.h"

namespace whittle::plugin {

Lattice::Lattice(const llvm::DataLayout& layout, uint32_t threshold)
    : layout_(layout),
      wide_(core::WideIntegers::create()),
      sets_({.threshold = threshold, .wide = wide_.get()}),
      pointers_(objects_, threshold) {}

Lattice::Member Lattice::member(const llvm::APInt& integer) {
  return wide_->number(integer.getBitWidth(), {integer.getRawData(), integer.getNumWords()});
}

llvm::APInt Lattice::integer(Member member, unsigned width) const {
  if (width <= core::kWordBits) return {width, member};
  return {width, wide_->words(width, member)};
}

ValueSet Lattice::set_of(llvm::Constant& constant) {
  llvm::Type* type = constant.getType();
  if (auto* number = llvm::dyn_cast<llvm::ConstantInt>(&constant); number && type->isIntegerTy()) {
    return sets_.constant(member(number->getValue()));
  }
  if (llvm::isa<llvm::UndefValue>(constant) && type->isIntOrPtrTy()) return kUndefined;
  // In other address spaces an object may lie at null.
  if (type->isPointerTy() && type->getPointerAddressSpace() == 0) {
    if (const std::optional<Address> address = address_of(constant)) {
      return pointers_.single(*address);
    }
  }
  objects_.escape_all_in(constant);
  return unknown(*type);
}

std::optional<Address> Lattice::address_of(llvm::Constant& pointer) {
  if (pointer.isNullValue()) return Address{};
  if (auto* function = llvm::dyn_cast<llvm::Function>(&pointer)) {
    return Address{.object = objects_.of(*function), .may_be_twin = may_have_stub(*function)};
  }
  auto* step = llvm::dyn_cast<llvm::GEPOperator>(&pointer);
  auto* global = llvm::dyn_cast<llvm::GlobalVariable>(step ? step->getPointerOperand() : &pointer);
  llvm::APInt offset(layout_.getIndexSizeInBits(0), 0);
  if (global == nullptr || (step != nullptr && !step->accumulateConstantOffset(layout_, offset)) ||
      !offset.abs().ult(kFar)) {
    return std::nullopt;
  }
  return Address{objects_.of(*global), Offsets::exactly(offset.getSExtValue())};
}

ValueSet Lattice::set_of(const llvm::ConstantRange& range) {
  if (range.isEmptySet() || range.isFullSet() || range.isSizeLargerThan(sets_.threshold())) {
    return ValueSet::kAnything;
  }
  llvm::SmallVector<Member> all;
  for (llvm::APInt value = range.getLower(); value != range.getUpper(); ++value) {
    all.push_back(member(value));
  }
  return sets_.make(all);
}

/// The twin of a variable would be a second variable, written by code that we do not see.
ValueSet Lattice::allow_twins(ValueSet set) {
  if (!PointerSets::is_pointer_set(set)) return set;
  ValueSet all = ValueSet::kNothing;
  for (Member pointer : pointers_.members(set)) {
    Address address = pointers_.address(pointer);
    const Object& object = objects_[address.object];
    if (object.is_writable()) {
      objects_.escape(address.object);
      address = {ObjectId::kOutside};
    } else {
      address.may_be_twin = object.origin != nullptr;
    }
    all = join(all, pointers_.single(address));
  }
  return all;
}

}  // namespace whittle::plugin
