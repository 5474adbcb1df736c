#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/loops.h"
#include "sil/ir/module.h"
#include "sil/lint/walk/layouts.h"
#include "sil/lint/walk/places.h"

namespace whittle::sil::lint {

/// For each block, the number of edges to some goal, or core::kNone if no path leads there.
using Distances = std::vector<uint32_t>;

Distances distances_to(Function& function, std::span<const Block* const> goals);

/// What all walks through one function share.
struct FunctionFacts {
  /// Its name in Swift, as in `Array.append(_:)`, if it is the standard library's or Foundation's.
  std::string_view library_name;
  bool is_specialized = false;
  bool is_own = false;  ///< The module's sources define it.

  core::Loops loops;
  Distances to_return;

  /// Whether the branch may leave the loop in the normal way, not by a throw or a trap.
  bool may_exit(const Block& header, const Instruction& branch) const;
};

/// A module, and what is known of it before any walk.
class Program {
 public:
  Program(Module& module, std::string_view module_name, std::span<const std::string> sources);

  Module& module() const { return module_; }
  const Places& places() const { return places_; }
  Layouts& layouts() { return layouts_; }

  const FunctionFacts& facts(const Function& function);
  /// The instructions that call the function by name.
  std::span<const Instruction* const> calls_of(const Function& function) const;
  /// The functions that use it as a value, as they do a closure.
  std::span<Function* const> users_of_value(const Function& function) const;
  /// Whether the function is also used as a value, in a table or by other modules.
  bool has_unseen_callers(const Function& function) const;
  /// Whether the instruction, or code that it calls, may test a buffer for a second owner.
  bool may_mutate(const Instruction& instruction, size_t call_depth = 0);

  /// Whether such an instruction may follow before any loop starts its next trip.
  bool leads_to_mutation(const Block& block);

  /// What a method stands for in a class or in a conforming type, or null. An empty `type` will do
  /// for a protocol to which only one type conforms.
  const Function* class_method(std::string_view type, std::string_view member) const;
  const Function* witness_method(std::string_view type, std::string_view member) const;

  /// The function that sets a `let` global on its first use, given its `builtin "once"`; or null.
  const Function* initializer_of_constant(const Instruction& once) const;

 private:
  struct Uses {
    std::vector<const Instruction*> calls;
    std::vector<Function*> users_of_value;
    bool is_in_table = false;
  };

  void note_uses(const Instruction& reference);
  bool may_mutate(const Function& function, size_t call_depth);

  Module& module_;
  std::string_view module_name_;
  Places places_;
  Layouts layouts_;
  std::unordered_map<const Function*, FunctionFacts> facts_;
  std::unordered_map<const Function*, Uses> uses_;
  std::unordered_map<const Function*, bool> may_mutate_;
  std::unordered_map<const Function*, std::vector<bool>> leads_to_mutation_;
};

}  // namespace whittle::sil::lint
