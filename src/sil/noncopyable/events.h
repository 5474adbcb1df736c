#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "sil/ir/module.h"

/// What a function does with a noncopyable variable, field by field.
///
/// Raw SIL copies such a variable wherever it is named. A copy that something consumes stands for
/// consuming the variable; any other copy only borrows it.
namespace whittle::sil {

/// The fields that lead from a variable to a part of it, outermost first.
struct Part {
  std::vector<std::string_view> fields;
  bool is_exact = true;  ///< False inside an enum or an existential, which count as one part.
  bool is_inside_deinit_type = false;  ///< Whether a value around it needs to stay whole.

  bool contains(const Part& other) const;
  bool overlaps(const Part& other) const { return contains(other) || other.contains(*this); }
};

struct Event {
  /// In the order in which one instruction does them.
  enum class Kind : uint8_t { Consume, Use, Initialize };

  Kind kind = Kind::Use;
  const Instruction* at = nullptr;
  Part part;
};

/// Tells the types that are certainly noncopyable.
class Copyability {
 public:
  explicit Copyability(const Module& module);
  bool is_noncopyable(Type type, const Function& context) const;

 private:
  std::set<std::string_view> sometimes_copyable_;
};

/// For a `mark_unresolved_non_copyable_value` of an address or a value.
std::vector<Event> find_events(const Instruction& mark, const Copyability& copyability);

}  // namespace whittle::sil
