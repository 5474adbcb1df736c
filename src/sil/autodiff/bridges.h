#pragma once

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "sil/autodiff/leaves.h"

namespace whittle::sil::autodiff {

/// Converts between the two forms of a derivative. In generated code it has the type of its value,
/// and for the user it is a `TangentVector`.
///
///   Model(w: [dw], b: db, name: "m")   <=>   Model.TangentVector(w: [dw], b: db)
///
/// A bridge copies each number to the property of the same name, which is swiftc's rule too. A
/// `TangentVector` that does not mirror its type in this way is an error.
class Bridges {
 public:
  Bridges(Module& module, Leaves& leaves);

  /// The type's `TangentVector`. Unknown if it does not conform to `Differentiable`.
  Type tangent_of(Type type) {
    return leaves_.fields().conformances().associated_type(type, "TangentVector");
  }
  /// An owned closure of the type `_Bridge<T, V>`. The two may be tuples of such types.
  Value* closure(Builder& builder, Type type, Type tangent, const SourceLocation& place);

  /// The function behind that closure.
  Function* bridge(Type type, Type tangent, const SourceLocation& place);

 private:
  /// The addresses of a part of a derivative in its two forms.
  struct Pair {
    Value* value;
    Value* tangent;
  };

  void connect(Builder& builder, Pair pair, Value* direction, const SourceLocation& place);
  std::vector<Pair> pair_fields(Builder& builder, Pair whole, const SourceLocation& place);

  Module& module_;
  Leaves& leaves_;
  std::map<std::pair<std::string_view, std::string_view>, Function*> bridges_;
};

/// Whether the function is a conversion to or from a tangent vector, or a member of an array's
/// tangent vector that only moves its elements about.
bool only_moves_tangents(const Function& function);

}  // namespace whittle::sil::autodiff
