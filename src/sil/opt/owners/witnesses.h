#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sil/ir/module.h"

namespace whittle::sil::owners {

/// Which of the program's functions the standard library can call, given values of some type.
///
/// It reaches them only through conformances to its own protocols, such as `hash(into:)` and
/// `description`, unless a value holds a closure, an object or a pointer.
class Witnesses {
 public:
  explicit Witnesses(Module& module);

  /// Adds those for `type`, as `function` spells it. Fails if the library may run other code too.
  /// Types that start with one of `generic_names` are left to the caller.
  bool collect(Type type, const Function& function, std::span<const std::string_view> generic_names,
               std::vector<Function*>& found) const;

 private:
  struct Conformance {
    std::string_view type;
    std::vector<Function*> witnesses;
    std::vector<Type> associated_types;
  };

  Conformance read_conformance(std::string_view type, std::string_view table) const;

  Module& module_;
  std::vector<Conformance> conformances_;
};

}  // namespace whittle::sil::owners
