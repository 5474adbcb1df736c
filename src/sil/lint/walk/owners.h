#pragma once

#include <string_view>
#include <vector>

#include "sil/lint/walk/heap.h"

namespace whittle::sil::lint {

/// The way from one of the source's variables to a buffer.
struct Holder {
  std::string_view variable;
  const Instruction* declaration = nullptr;  ///< Null for a global.
  uint32_t declared_at = 0;                  ///< A time of Heap::now.
  std::vector<Key> path;                     ///< Its indices do not outlive the walk.
  bool is_mutated = false;  ///< It is the very reference that the mutation goes through.
  bool is_in_memory = false;

  bool is_parameter() const;
};

/// Whether the buffer is in the value, or in memory that the value owns.
bool holds(const Term* value, const Term* buffer);

/// The named variables that are alive. Only ownership SSA shows where each of them ends.
class Variables {
 public:
  /// Notes the variable that `debug_value`, `alloc_stack` or `alloc_box` names, if any.
  void declare(const Instruction& instruction, const Value* value, Term* term, uint32_t now);
  void declare_global(std::string_view name, Term* address);
  void end(const Value* value);
  void end_all_of(const Function& function);

  /// In the order of their declarations.
  std::vector<Holder> holders_of(Heap& heap, const Term* buffer, const Term* mutated_address) const;

 private:
  struct Variable {
    Holder holder;
    const Value* value;
    Term* term;
  };

  std::vector<Variable> variables_;
};

}  // namespace whittle::sil::lint
