#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/PointerIntPair.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "llvm/global_slots.h"

namespace whittle::plugin {

/// Follows the address of each private function through phis, selects, arguments, results and
/// closed globals. If it goes nowhere else, only this module's calls can enter the function.
///
/// Holders that an address can pass between form one class, which keeps the work linear.
class FunctionEscapes {
 public:
  FunctionEscapes(llvm::Module& module, const GlobalSlots& globals);

  /// Whether code that we do not see may call `function`.
  bool escapes(llvm::Function& function) const;

  /// The functions that `callee` may be, although they do not escape. Each is returned only once.
  std::vector<llvm::Function*> take_hidden_targets(llvm::Value& callee);

 private:
  /// A value, or with the flag set what a function returns or a global holds.
  using Holder = llvm::PointerIntPair<llvm::Value*, 1, bool>;

  unsigned number(Holder holder);
  void flow(Holder from, Holder to) { classes_.join(number(from), number(to)); }
  bool follow(Holder holder);
  bool follow_use(Holder holder, const llvm::Use& use);

  const GlobalSlots& globals_;
  llvm::DenseMap<Holder, unsigned> numbers_;
  std::vector<Holder> holders_;
  llvm::IntEqClasses classes_;
  std::vector<bool> class_escapes_;
  std::vector<std::vector<llvm::Function*>> class_functions_;
};

}  // namespace whittle::plugin
