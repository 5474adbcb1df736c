#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sil/autodiff/bridges.h"
#include "sil/autodiff/hand_written.h"

namespace whittle::sil::autodiff {

/// Has differentiation use the pullbacks that `@derivative(of:)` gives to functions.
///
///   apply @f<Double>(%x)   =>   apply @stub(%x)
///
/// The stub only calls `f`, so the program does what it did. Where the arguments vary, the analysis
/// looks at a stand-in instead, which has the stub's type and calls the hand-written function.
class Pullbacks {
 public:
  Pullbacks(Module& module, Leaves& leaves);

  Bridges& bridges() { return bridges_; }
  /// Whether a copy of the function would lose a hand-written pullback.
  bool is_bound_to(const Function& function) const;
  /// Whether the call or `partial_apply` must keep its callee until `redirect_calls` has seen it.
  bool awaits_stub(const Instruction& call) const;
  /// Puts stubs in the calls of a function that is not generic.
  void redirect_calls(Function& function);
  /// What to differentiate in place of `callee`, of whose arguments those marked vary.
  Function& stand_in(Function& callee, const std::vector<bool>& varies,
                     const SourceLocation& place);
  /// Replaces the operators' calls of `_needsTape` with the answers, and drops the other branch.
  void choose_modes();

 private:
  struct Stub {
    const Function* original;
    std::vector<Type> substitutions;
    std::map<const Function*, Function*> stand_ins;  ///< By hand-written function.
  };

  void read_witnesses(std::string_view text);
  /// The pullbacks whose constraints hold for the stub's types.
  std::vector<const HandWritten*> candidates(const Stub& stub, const FunctionType& signature);
  Function* find_stub(const Instruction& call);
  bool may_need_tape(Value* closure) const;

  Module& module_;
  Leaves& leaves_;
  Bridges bridges_;
  std::multimap<const Function*, HandWritten> written_;  ///< By original.
  /// The originals that do not suit forward mode, which calls a pullback once for each number of
  /// the result, with the weight 1.
  std::set<const Function*> taped_;
  std::map<std::pair<const Function*, std::string>, Function*> stubs_by_call_;
  std::map<const Function*, Stub> stubs_;
};

}  // namespace whittle::sil::autodiff
