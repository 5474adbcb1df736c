#pragma once

// What is worked out once about a module, so that each specialization can go straight to the code
// that survives it. Nothing here changes afterwards, so threads may share it.

#include <vector>

#include "spirv/analysis/float_controls.h"
#include "spirv/settings.h"

namespace whittle::spirv {

/// An instruction that decides what survives: a marker or terminator, an effect, a phi, or a scalar
/// that the constants may fix. All others survive only where one of these needs them.
struct Landmark {
  Id id;
  /// Of a marker: the landmark that ends the arm, or the rest of the arm, after it.
  uint32_t terminator = 0;
  uint32_t end = 0;   ///< Of an opener: the landmark of its End.
  uint32_t edge = 0;  ///< Of an Exit or Latch: its place among its label's edges.
  /// Of an effect: the owner of which it is a part, or none for a call that has only a result.
  uint32_t owner = 0;
  /// Of an Exit: how many regions are around the one that it goes to.
  uint32_t target_depth = 0;
};

struct FunctionOutline {
  const Function* function;
  bool is_root;  ///< It is needed, and its arguments are unknown, whatever becomes of its calls.
  std::vector<Landmark> landmarks = {};
};

class Outline {
 public:
  /// That of a declaration.
  static constexpr uint32_t kNoOwner = 0;

  /// Whether a part of the module can be copied. That fails where debug information names code, or
  /// where a function has no regions or is recursive.
  static bool is_possible(const Module& module);

  Outline(const Module& module, const Settings& settings);

  const Module& module;
  const FloatControls floats;

  /// The instructions in the order in which a copy is to have them. Those that are in no list come
  /// first, then the sections, and then the functions.
  std::vector<Id> order;
  std::vector<uint32_t> place_in_order;  ///< By id.
  uint32_t first_in_sections = 0;
  uint32_t first_in_functions = 0;
  std::vector<Section> section_at;  ///< By place in the order, less `first_in_sections`.

  /// An owner is a function, a region or a local variable. It stays if anything in it does, and
  /// then keeps its parts: a function its effects, a region its markers and exits, and a variable
  /// its stores. This gives the number of the innermost owner of each id, which may be the id
  /// itself.
  std::vector<uint32_t> owner_of;
  std::vector<uint32_t> outer_owner = {kNoOwner};  ///< By owner.

  std::vector<Id> lasting_declarations;  ///< They stay even if no code needs them.
  /// The scalar specialization constants and operations, each after its operands.
  std::vector<Id> open_scalars;
  std::vector<FunctionOutline> functions;  ///< Callees first.
  /// A loop without effects may be waiting for another invocation.
  bool keeps_all_loops = false;

 private:
  void add_to_order(Id id);
  void add_unlisted(const Inst& owner);
  void add_sections(const Settings& settings);
  void add_function(FunctionOutline& outline);
  uint32_t add_owner(Id id, uint32_t outer);
  uint32_t owner_of_effect(const Inst& inst, const Function& function);
  bool may_be_fixed(const Inst& inst) const;

  std::vector<bool> may_be_known_;  ///< By id.
  std::vector<bool> is_pure_;       ///< By the index of a function.
};

}  // namespace whittle::spirv
