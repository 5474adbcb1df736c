#include "llvm/global_slots.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

namespace whittle::plugin {
namespace {

/// The type that is read or written, if `use` is the address of an access that nothing outside the
/// program can see. Otherwise null.
llvm::Type* accessed_type(const llvm::Use& use) {
  const auto* access = llvm::dyn_cast<llvm::Instruction>(use.getUser());
  if (access == nullptr || access->isVolatile()) return nullptr;
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access)) {
    // With an integer for its other operands, the pointer can only be the address.
    return access->getAccessType()->isIntegerTy() ? access->getAccessType() : nullptr;
  }
  const bool is_address = llvm::isa<llvm::LoadInst>(access) ||
                          (llvm::isa<llvm::StoreInst>(access) &&
                           use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex());
  return is_address && !access->getAccessType()->isScalableTy() ? access->getAccessType() : nullptr;
}

/// Whether `use` sets every byte of the global to zero, so that no slot is cleared in part.
bool clears_whole(const llvm::Use& use, const llvm::GlobalVariable& global) {
  const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(use.getUser());
  if (fill == nullptr || &use != &fill->getRawDestUse() || fill->isVolatile()) return false;
  const auto* byte = llvm::dyn_cast<llvm::ConstantInt>(fill->getValue());
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(fill->getLength());
  // A fill of the global's size that began anywhere but at its start would leave it.
  return byte != nullptr && byte->isZero() && length != nullptr &&
         length->equalsInt(global.getDataLayout().getTypeAllocSize(global.getValueType()));
}

bool is_thread_local_address(const llvm::User* user) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(user);
  return intrinsic != nullptr &&
         intrinsic->getIntrinsicID() == llvm::Intrinsic::threadlocal_address;
}

}  // namespace

std::optional<GlobalSlots::Closed> GlobalSlots::find_accesses(llvm::GlobalVariable& global) {
  // The linker's symbols for the bounds of a section lead to all that is in it.
  if (!global.hasLocalLinkage() || !global.hasDefinitiveInitializer() || global.hasSection() ||
      global.hasImplicitSection()) {
    return std::nullopt;
  }
  global.removeDeadConstantUsers();
  Closed closed;
  llvm::SmallVector<std::pair<llvm::Value*, OffsetPattern>> pointers{{&global, {}}};
  while (!pointers.empty()) {
    const auto [pointer, offsets] = pointers.pop_back_val();
    for (const llvm::Use& use : pointer->uses()) {
      llvm::User* user = use.getUser();
      if (llvm::Type* type = accessed_type(use)) {
        closed.accesses.push_back({llvm::cast<llvm::Instruction>(user), offsets, type});
        closed.is_written |= !llvm::isa<llvm::LoadInst>(user);
      } else if (clears_whole(use, global)) {
        closed.is_cleared = closed.is_written = true;
      } else if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(user)) {
        Displacement displacement{.constant = offsets.offset};
        if (!displacement.add(*step, global.getDataLayout())) return std::nullopt;
        OffsetPattern moved = OffsetPattern{0, offsets.stride}.shifted(displacement.constant);
        for (const Displacement::Term& term : displacement.terms) moved = moved.spread(term.stride);
        pointers.emplace_back(user, moved);
      } else if (is_thread_local_address(user)) {
        pointers.emplace_back(user, offsets);
      } else {
        return std::nullopt;
      }
    }
  }
  return closed;
}

GlobalSlots::GlobalSlots(llvm::Module& module) {
  for (llvm::GlobalVariable& global : module.globals()) {
    std::optional<Closed> closed = find_accesses(global);
    if (!closed) continue;
    if (closed->is_written) cut_into_slots(global, *closed);
    closed_[&global] = std::move(*closed);
  }
}

void GlobalSlots::cut_into_slots(llvm::GlobalVariable& global, Closed& closed) {
  std::vector<Access>& accesses = closed.accesses;
  int64_t period = 0;
  for (const Access& access : accesses) period = std::gcd(period, access.offsets.stride);
  for (Access& access : accesses) access.offsets = access.offsets.spread(period);
  std::ranges::stable_sort(accesses, {},
                           [](const Access& access) { return access.offsets.offset; });

  const auto end_of = [&](const Access& access) -> int64_t {
    return access.offsets.offset +
           global.getDataLayout().getTypeStoreSize(access.type).getFixedValue();
  };
  if (period != 0 && llvm::any_of(accesses, [&](const Access& a) { return end_of(a) > period; })) {
    closed.has_overlaps = true;
    return;
  }

  for (auto first = accesses.begin(), next = first; first != accesses.end(); first = next) {
    bool is_uniform = true;
    int64_t end = end_of(*first);
    for (++next; next != accesses.end() && next->offsets.offset < end; ++next) {
      is_uniform &= next->offsets.offset == first->offsets.offset && next->type == first->type;
      end = std::max(end, end_of(*next));
    }
    closed.has_overlaps |= !is_uniform;
    if (!is_uniform || !first->type->isIntOrPtrTy()) continue;
    for (const Access& access : std::span(first, next)) {
      access_slots_[access.instruction] = slots_.size();
    }
    slots_.push_back({&global, first->offsets, first->type, closed.is_cleared});
  }
}

std::optional<uint32_t> GlobalSlots::slot_of(const llvm::Instruction& access) const {
  const auto found = access_slots_.find(&access);
  return found == access_slots_.end() ? std::nullopt : std::optional(found->second);
}

bool GlobalSlots::is_table(const llvm::GlobalVariable& global) const {
  if (global.isConstant()) return global.hasDefinitiveInitializer() && !global.isThreadLocal();
  const auto found = closed_.find(&global);
  return found != closed_.end() && !found->second.is_written && !global.isThreadLocal();
}

const std::vector<GlobalSlots::Access>* GlobalSlots::accesses_if_typed(
    llvm::GlobalVariable& global) const {
  const auto found = closed_.find(&global);
  if (found == closed_.end() || found->second.has_overlaps) return nullptr;
  const auto is_number = [](llvm::Constant& value) { return llvm::isa<llvm::ConstantData>(value); };
  // Many accesses read the same column of a table, which is scanned only once.
  llvm::DenseSet<std::tuple<int64_t, int64_t, llvm::Type*>> scanned;
  const bool is_typed = llvm::all_of(found->second.accesses, [&](const Access& access) {
    return access.type->isPointerTy() ||
           !scanned.insert({access.offsets.offset, access.offsets.stride, access.type}).second ||
           all_initial_values(global, access.offsets, access.type, is_number);
  });
  return is_typed ? &found->second.accesses : nullptr;
}

}  // namespace whittle::plugin
