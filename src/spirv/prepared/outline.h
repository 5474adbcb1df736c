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
  /// Of an opener: the landmark of its End. Of an Exit or Latch: its place among its label's edges.
  uint32_t detail = 0;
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
  /// Stands for a function's body, outside all regions.
  static constexpr uint32_t kNoRegion = 0;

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

  /// By id: the innermost region that must stay if the instruction does.
  std::vector<uint32_t> region_of;
  std::vector<uint32_t> outer_region = {kNoRegion};  ///< By region.

  std::vector<Id> lasting_declarations;  ///< They stay even if no code needs them.
  /// The scalar specialization constants and operations, each after its operands.
  std::vector<Id> open_scalars;
  std::vector<FunctionOutline> functions;  ///< Callers first.
  /// A loop without effects may be waiting for another invocation.
  bool keeps_all_loops = false;

 private:
  void add_to_order(Id id);
  void add_unlisted(const Inst& owner);
  void add_sections(const Settings& settings);
  void add_function(FunctionOutline& outline);
  bool may_be_fixed(const Inst& inst) const;

  std::vector<bool> may_be_known_;  ///< By id.
};

}  // namespace whittle::spirv
