#include "llvm/function_escapes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

#include "llvm/linkage.h"

namespace whittle::plugin {

FunctionEscapes::FunctionEscapes(llvm::Module& module, const GlobalSlots& globals)
    : globals_(globals) {
  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    if (!is_private(function)) continue;
    function.removeDeadConstantUsers();
    functions.push_back(&function);
    number({&function, false});
  }
  std::vector<unsigned> leaks;
  // Later passes and the code generator make up calls to the likes of memcpy, by name.
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  for (unsigned i = 0; i < functions.size(); ++i) {
    llvm::LibFunc known{};
    if (llvm::TargetLibraryInfo(library).getLibFunc(*functions[i], known)) leaks.push_back(i);
  }

  for (unsigned next = 0; next < holders_.size(); ++next) {
    if (!follow(holders_[next])) leaks.push_back(next);
  }

  classes_.compress();
  class_escapes_.resize(classes_.getNumClasses());
  class_functions_.resize(classes_.getNumClasses());
  for (unsigned leak : leaks) class_escapes_[classes_[leak]] = true;
  for (unsigned i = 0; i < functions.size(); ++i)
    class_functions_[classes_[i]].push_back(functions[i]);
}

unsigned FunctionEscapes::number(Holder holder) {
  const auto [entry, is_new] = numbers_.try_emplace(holder, holders_.size());
  if (is_new) {
    holders_.push_back(holder);
    classes_.grow(holders_.size());
  }
  return entry->second;
}

/// Returns false if an address in `holder` can go where we cannot follow.
bool FunctionEscapes::follow(Holder holder) {
  llvm::Value* value = holder.getPointer();
  if (!holder.getInt()) {
    return llvm::all_of(value->uses(),
                        [&](const llvm::Use& use) { return follow_use(holder, use); });
  }
  if (auto* function = llvm::dyn_cast<llvm::Function>(value)) {
    if (!is_private(*function) || !is_only_called_directly(*function)) return false;
    for (llvm::User* call : function->users()) flow(holder, {call, false});
    return true;
  }
  const auto* accesses = globals_.accesses_if_typed(*llvm::cast<llvm::GlobalVariable>(value));
  if (accesses == nullptr) return false;
  for (const GlobalSlots::Access& access : *accesses) {
    if (llvm::isa<llvm::LoadInst>(access.instruction) && access.type->isPointerTy()) {
      flow(holder, {access.instruction, false});
    }
  }
  return true;
}

bool FunctionEscapes::follow_use(Holder holder, const llvm::Use& use) {
  llvm::User* user = use.getUser();
  if (llvm::isa<llvm::ConstantAggregate, llvm::GlobalVariable>(user)) {
    flow(holder, {user, llvm::isa<llvm::GlobalVariable>(user)});
    return true;
  }
  if (!use->getType()->isPointerTy()) return false;
  if (llvm::isa<llvm::ICmpInst>(user)) return true;
  if (llvm::isa<llvm::PHINode, llvm::SelectInst>(user)) {
    flow(holder, {user, false});
    return true;
  }
  if (auto* leave = llvm::dyn_cast<llvm::ReturnInst>(user)) {
    flow(holder, {leave->getFunction(), true});
    return true;
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
    const std::optional<uint32_t> slot = globals_.slot_of(*store);
    if (slot) flow(holder, {globals_.slots()[*slot].global, true});
    return slot.has_value();
  }
  auto* call = llvm::dyn_cast<llvm::CallBase>(user);
  if (call == nullptr) return false;
  if (call->isCallee(&use)) return true;
  llvm::Function* callee = entered_function(*call);
  if (callee == nullptr || use.getOperandNo() >= callee->arg_size()) return false;
  flow(holder, {callee->getArg(use.getOperandNo()), false});
  return true;
}

bool FunctionEscapes::escapes(llvm::Function& function) const {
  const auto found = numbers_.find({&function, false});
  return found == numbers_.end() || class_escapes_[classes_[found->second]];
}

std::vector<llvm::Function*> FunctionEscapes::take_hidden_targets(llvm::Value& callee) {
  const auto found = numbers_.find({&callee, false});
  if (found == numbers_.end()) return {};
  return std::exchange(class_functions_[classes_[found->second]], {});
}

}  // namespace whittle::plugin
