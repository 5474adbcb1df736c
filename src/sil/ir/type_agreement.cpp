#include "sil/ir/type_agreement.h"

#include <algorithm>
#include <utility>

#include "sil/ir/hidden_types.h"
#include "sil/ir/module.h"
#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

/// Bounds the comparison of function types, whose results can nest without brackets.
constexpr size_t kMaxPairs = 256;

bool have_same_conventions(const FunctionType& first, const FunctionType& second) {
  const auto agree = [](const std::vector<Parameter>& left, const std::vector<Parameter>& right) {
    return std::ranges::equal(left, right, {}, &Parameter::convention, &Parameter::convention);
  };
  return agree(first.arguments, second.arguments) && agree(first.results, second.results) &&
         agree(first.yields, second.yields) && first.error.has_value() == second.error.has_value();
}

class TypeComparer {
 public:
  explicit TypeComparer(const Function& context) : context_(context) {}

  bool may_be_same(Type first, Type second) {
    pending_ = {{first, second}};
    for (size_t next = 0; next < std::min(pending_.size(), kMaxPairs); ++next) {
      if (!compare(pending_[next].first, pending_[next].second)) return false;
    }
    return true;
  }

 private:
  bool compare(Type first, Type second) {
    if (first == second) return true;
    if (!may_be_handled_alike(first, second, context_)) return false;
    if (first.is_address()) {
      pending_.emplace_back(first.object(), second.object());
      return true;
    }
    if (!is_evident(first, context_) || !is_evident(second, context_)) return true;
    if (first.kind() != second.kind() || first.name() != second.name()) return false;
    if (first.function()) return compare_functions(first, second);
    if (first.elements().size() != second.elements().size()) return false;
    for (size_t index = 0; index < first.elements().size(); ++index) {
      pending_.emplace_back(first.elements()[index], second.elements()[index]);
    }
    return true;
  }

  bool compare_functions(Type first, Type second) {
    const FunctionType& left = *first.function();
    const FunctionType& right = *second.function();
    if (!have_same_conventions(left, right)) return false;
    if (!is_concrete_function(first) || !is_concrete_function(second)) return true;
    for (const auto list : {&FunctionType::arguments, &FunctionType::results}) {
      for (size_t index = 0; index < (left.*list).size(); ++index) {
        pending_.emplace_back((left.*list)[index].type, (right.*list)[index].type);
      }
    }
    if (left.error && right.error) pending_.emplace_back(left.error->type, right.error->type);
    return true;
  }

  const Function& context_;
  std::vector<std::pair<Type, Type>> pending_;
};

}  // namespace

bool is_evident(Type type, const Function& context) {
  type = type.object();
  switch (type.kind()) {
    case TypeKind::Other: return false;
    // `(T)` is `T`, and `AnyObject` has other spellings.
    case TypeKind::Tuple: return type.elements().size() != 1;
    case TypeKind::Existential: return type.text().starts_with("any ");
    case TypeKind::Nominal:
      return (type.is_deduced() || type.name() == "Optional") &&
             !mentions_hidden_type(type, context);
    default: return true;
  }
}

bool may_be_handled_alike(Type first, Type second, const Function& context) {
  if (!first || !second || first == second) return true;
  if (first.is_address() != second.is_address()) return false;
  const Triviality left = triviality_in(context, first.object());
  const Triviality right = triviality_in(context, second.object());
  return left == right || left == Triviality::Unknown || right == Triviality::Unknown;
}

bool may_be_same(Type first, Type second, const Function& context) {
  return first == second || TypeComparer(context).may_be_same(first, second);
}

bool is_concrete_function(Type type) {
  return type.function()->generic_names.empty() && type.text().find("@substituted") == npos;
}

}  // namespace whittle::sil
