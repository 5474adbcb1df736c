#pragma once

// An estimate of the vector registers that a GPU needs at each point of a function. The more a
// shader needs at its peak, the fewer waves of it run at once.
//
// A scalar takes its registers from its definition to its last use on the path in hand, and through
// the whole of a loop that uses it. What nothing needs takes none. The cases of a switch count as
// one path, since drivers test for them one after another.

#include <vector>

#include "spirv/analysis/scalar_code.h"

namespace whittle::spirv {

struct RegisterPressure {
  /// Code that stays or goes as a whole: an arm of a branch that specialization or a constant
  /// argument may decide, less such arms inside it. Number zero is what always stays. A peak in one
  /// says nothing of what the shader needs without it.
  struct Variant {
    uint32_t parent = 0;  ///< It has a lower number.
    uint32_t peak = 0;
    uint32_t peak_with_hoisted = 0;  ///< Among the points where a hoisted value takes a register.
    /// The peak if each hoisted value were computed where it is used, from operands held till then.
    uint32_t peak_unhoisted = 0;
  };
  struct Demand {
    uint32_t registers = 0;  ///< A callee's among them.
    uint32_t without_hoisted = 0;
    uint32_t variant = 0;
  };
  struct Hoisted {
    Id id;
    Position at = 0;
    /// Of any part of it: the last use, or the End of a loop around that. Zero if there is none.
    Position last_use = 0;
    uint32_t uses = 0;       ///< Of its most used part.
    uint32_t registers = 0;  ///< Of the scalars that it defines, and that are needed.
    bool is_outside_regions = false;
  };
  struct CallPoint {
    Id callee;
    Position at;
  };

  std::vector<Variant> variants;
  std::vector<Demand> demands;   ///< By position.
  std::vector<Hoisted> hoisted;  ///< In order.
  std::vector<CallPoint> calls;
};

class PressureMeter {
 public:
  explicit PressureMeter(const Module& module)
      : callee_peaks(module.functions.size()),
        fixed_parameters(module),
        module_(module),
        code_(module) {}

  /// `size` is a guess at the function's instructions.
  RegisterPressure measure(const Function& function, uint32_t size);
  /// When its function was last measured. Zero if it was not there.
  Position position(Id id) const { return code_.position(id); }

  // What the estimate for one function takes from the others.
  std::vector<uint32_t> callee_peaks;  ///< By the index of the function.
  SparseSet fixed_parameters;          ///< Those that get a constant at some call.

 private:
  class Counter;

  const Module& module_;
  ScalarCode code_;
};

}  // namespace whittle::spirv
