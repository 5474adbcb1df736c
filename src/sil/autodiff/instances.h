#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "sil/autodiff/editing.h"
#include "sil/autodiff/fields.h"
#include "sil/autodiff/pullbacks.h"

namespace whittle::sil::autodiff {

/// Gives generic code concrete types, so that activity analysis can see its numbers.
///
///   apply @square<Double>(%r, %x)                   =>   apply @square_of_Double(%r, %x)
///   apply (witness_method #Layer.run)<Dense>(…)     =>   apply @run_of_Dense(…)
///
/// An instance is the generic body with the types spelled in. It still handles the values in
/// memory, as the generic body must, and that is valid for every type but functions and metatypes.
class Instances {
 public:
  Instances(Module& module, Fields& fields, const Pullbacks& pullbacks)
      : module_(module), fields_(fields), pullbacks_(pullbacks) {}

  /// Rewrites the calls in a function that is not generic. Those it cannot stay as they are.
  void make_calls_concrete(Function& function);
  /// The same for one call or `partial_apply`, which stays the same instruction.
  void make_concrete(Instruction& call);

 private:
  std::optional<GenericCall> find_target(const Instruction& call) const;
  /// Null if there is no instance.
  Function* instantiate(const GenericCall& call);
  bool substitute_types(Function& instance, const GenericCall& call);
  void expand_compound_assignment(Instruction& call);
  /// The stored properties, outermost first, whose address is all that a `modify` accessor yields.
  std::optional<std::vector<std::string_view>> projection_of(Function& accessor, size_t depth);
  void inline_projection(Instruction& access);

  Module& module_;
  Fields& fields_;
  const Pullbacks& pullbacks_;
  std::map<const Function*, std::map<std::string, Function*>> instances_;
};

inline bool is_generic(const Function& function) {
  return !function.signature().generic_names.empty();
}

}  // namespace whittle::sil::autodiff
