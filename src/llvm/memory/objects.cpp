#include "llvm/memory/objects.h"

#include <llvm/IR/Instructions.h>

#include "llvm/linkage.h"
#include "llvm/memory/allocation.h"

namespace whittle::plugin {
namespace {

int64_t followed_size(std::optional<llvm::TypeSize> size) {
  return size && size->isFixed() && size->getFixedValue() <= kFar ? size->getFixedValue()
                                                                  : kUnbounded;
}

Object describe(llvm::Value& origin) {
  using Kind = Object::Kind;
  if (llvm::isa<llvm::Function>(origin)) return {Kind::kFunction, &origin};
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&origin)) {
    return {is_wrapped(*call) ? Kind::kFresh : Kind::kVariable, &origin};
  }
  if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&origin)) {
    return {Kind::kVariable, &origin,
            followed_size(slot->getAllocationSize(slot->getDataLayout()))};
  }
  const auto& global = llvm::cast<llvm::GlobalVariable>(origin);
  if (!global.hasDefinitiveInitializer()) return {Kind::kVariable, &origin};
  return {global.isConstant() ? Kind::kTable : Kind::kVariable, &origin,
          followed_size(global.getDataLayout().getTypeAllocSize(global.getValueType()))};
}

}  // namespace

Objects::Objects() : objects_{{Object::Kind::kNull}, {Object::Kind::kOutside}} {}

ObjectId Objects::of(llvm::Value& origin) {
  const auto [entry, is_new] = ids_.try_emplace(&origin, static_cast<ObjectId>(objects_.size()));
  if (is_new) {
    objects_.push_back(describe(origin));
    // Code that ran only after the seal has had no chance to write to its objects.
    objects_.back().has_escaped = is_sealed_;
  }
  return entry->second;
}

void Objects::escape(ObjectId id) {
  Object& object = objects_[static_cast<uint32_t>(id)];
  if (is_sealed_ || object.origin == nullptr || object.has_escaped) return;
  object.has_escaped = true;
  newly_escaped_.push_back(id);
}

void Objects::escape_all_in(llvm::Constant& constant) {
  llvm::SmallVector<llvm::Constant*> pending{&constant};
  while (!pending.empty()) {
    llvm::Constant* part = pending.pop_back_val();
    if (llvm::isa<llvm::Function, llvm::GlobalVariable>(part)) {
      escape(of(*part));
    } else if (!llvm::isa<llvm::ConstantData, llvm::BlockAddress>(part) &&
               escaped_constants_.insert(part).second) {
      for (llvm::Value* operand : part->operand_values()) {
        pending.push_back(llvm::cast<llvm::Constant>(operand));
      }
    }
  }
}

std::optional<ObjectId> Objects::take_escaped() {
  if (newly_escaped_.empty()) return std::nullopt;
  const ObjectId id = newly_escaped_.back();
  newly_escaped_.pop_back();
  return id;
}

}  // namespace whittle::plugin
