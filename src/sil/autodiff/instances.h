#pragma once

#include <map>
#include <string>
#include <utility>

#include "sil/autodiff/editing.h"

namespace whittle::sil::autodiff {

/// Gives generic code concrete types, so that activity analysis can see its numbers.
///
///   apply @square<Double>(%r, %x)   =>   apply @square_of_Double(%r, %x)
///
/// An instance is the generic body with the types spelled in. It still handles the values in
/// memory, as the generic body must, and that is valid for every type but functions and metatypes.
class Instances {
 public:
  explicit Instances(Module& module) : module_(module) {}

  /// Rewrites the calls in a function that is not generic. Those it cannot stay as they are.
  void make_calls_concrete(Function& function);

 private:
  Function* instantiate(Function& generic, const std::vector<Type>& types);
  void expand_compound_assignment(Instruction& call);

  Module& module_;
  std::map<std::pair<const Function*, std::string>, Function*> instances_;
};

}  // namespace whittle::sil::autodiff
