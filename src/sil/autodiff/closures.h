#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sil/autodiff/instances.h"
#include "sil/autodiff/pullbacks.h"

namespace whittle::sil::autodiff {

/// A closure taken apart: calling it calls `function` with `captures` as the last arguments.
struct Closure {
  Function* function = nullptr;
  Values captures;
};

/// Turns calls of closures into direct calls, so that the rest of differentiation sees none.
///
///   %c = partial_apply @f(%k); apply %c(%x)      =>   apply @f(%x, %k)
///   %c = partial_apply @f(%k); apply @g(%c)      =>   apply @g_for_f(%k)
///   %c = partial_apply @f(%k); map(%c, %array)   =>   apply @loop_over_f(%array, %k)
///
/// `g_for_f` is a copy of `g` that makes the closure anew from its captures. Each rewrite calls the
/// same code with the same values, so it is made in the original function.
class Closures {
 public:
  Closures(Module& module, Leaves& leaves)
      : module_(module),
        fields_(leaves.fields()),
        pullbacks_(module, leaves),
        instances_(module, fields_, pullbacks_) {}

  Instances& instances() { return instances_; }
  Pullbacks& pullbacks() { return pullbacks_; }

  /// The captures are copies, held by `temporaries`, and can be used wherever `value` can.
  std::optional<Closure> resolve(Value* value, Temporaries& temporaries);
  /// Rewrites what it can, once for each function.
  void make_calls_direct(Function& function);
  /// Inlines the calls that return closures, such as those behind `model.predict`, once.
  void inline_makers(Function& function);
  /// Where the call or `partial_apply` passes known closures, makes it use a copy of its callee.
  void specialize_use(Instruction& use, Temporaries& temporaries);
  /// Gives the copies that `resolve` has asked for their bodies. No function may be half edited.
  void finish_copies();

 private:
  /// For each argument of a function, the function that it is a closure of and the number of
  /// captures, or null.
  using Bindings = std::vector<std::pair<Function*, size_t>>;
  struct PendingCopy {
    Function* source;
    Function* copy;
    Bindings bindings;
  };
  struct GlobalClosure {
    Function* function = nullptr;
    std::vector<std::string> capture_addresses;  ///< The instructions that find them.
  };

  /// The same as `resolve`, if the result can be called as a function of this type.
  std::optional<Closure> resolve_as(const FunctionType& type, Value* value,
                                    Temporaries& temporaries);
  Function* with_error(Function& function, const Parameter& error);
  Function* with_loaded_captures(Function& function, size_t count);
  std::optional<Closure> resolve_partial_apply(Instruction& binding, Temporaries& temporaries);
  std::optional<Closure> resolve_generic(const Instruction& binding);
  std::optional<Closure> resolve_global(Instruction& reading, Temporaries& temporaries);
  GlobalClosure share_captures(std::string_view global);
  Closure resolve_custom(Instruction& making, Temporaries& temporaries);
  /// Replaces those of a call's last arguments that are known closures with their captures.
  Closure specialize(Closure call, Temporaries& temporaries);
  void rewrite_call(Instruction& call, Temporaries& temporaries);
  bool rewrite_fold(Instruction& call, Temporaries& temporaries);

  Module& module_;
  Fields& fields_;
  Pullbacks pullbacks_;
  Instances instances_;
  std::set<const Function*> rewritten_;
  std::set<const Function*> inlined_into_;
  std::map<std::pair<Function*, Bindings>, Function*> copies_;
  std::map<const Function*, size_t> copy_depths_;
  std::map<std::pair<const Function*, std::string_view>, Function*> throwing_;
  std::map<std::pair<const Function*, size_t>, Function*> loading_;
  std::vector<PendingCopy> pending_;
  std::map<std::string_view, GlobalClosure> globals_;
  size_t nesting_ = 0;
};

/// The name of the global at this address, or nothing. A lazy one is reached through a function.
std::string_view global_at(Value* address);

/// The parameters that a closure's captures are passed to.
std::vector<Parameter> capture_parameters(const Function& function, size_t count);

}  // namespace whittle::sil::autodiff
