#pragma once

// The pass table. Its first rows are the transforms, in the order of `Transform`, and say when the
// pipeline runs each. The other rows are the flags.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "spirv/analysis/calls.h"
#include "spirv/analysis/features.h"
#include "spirv/flag_values.h"
#include "spirv/settings.h"

namespace whittle::spirv {

struct Census;
class Context;
struct Function;
struct Id;
class Module;
class Pipeline;
struct Recipe;

/// When a transform's own function runs. Within a stage, the order is that of the table.
enum class Stage : uint8_t {
  None,   ///< It is part of the forward walk or of dead-code removal, or only `across_functions`.
  First,  ///< On the whole module, before the functions are optimized.
  Variables,  ///< In each round, after the walk and dead-code removal, until one has had effect.
  Reshape,    ///< In each round, after those.
  Solve,      ///< Once, on code that the rounds have made small. More rounds may follow.
  Finish,     ///< After the last walk, which would undo it.
  Last,       ///< On the whole module, after its functions.
};
inline constexpr size_t kStageCount = static_cast<size_t>(Stage::Last) + 1;

/// What a transform of the whole module may ask of the pipeline. When it is run again after the
/// functions have been optimized, it must name each function that it changes.
class FunctionOptimizer {
 public:
  /// Returns how many instructions are left.
  virtual uint32_t optimize(Function& function) = 0;
  /// Valid until the function changes. Only for a transform that is run again.
  virtual const Census& census_of(const Function& function) = 0;
  /// It takes little time once the functions have been optimized.
  virtual CallGraph needed_functions() = 0;
  /// False if the function is as it was when the transform last ran.
  virtual bool is_fresh(const Function& function) = 0;
  /// Whether the functions have been optimized, and the transform is run again.
  virtual bool is_revisiting() const = 0;
  virtual void note_change(const Function& function) = 0;
  /// For a function that has only lost uses of its values.
  virtual void note_dead_code(const Function& function) = 0;

 protected:
  ~FunctionOptimizer() = default;
};

struct Schedule {
  Stage stage = Stage::None;
  /// `on_function` is skipped for a function with none of these.
  Features needs = kAnything;
  /// Returns whether it has left work for the walk or for dead-code removal.
  bool (*on_function)(Context& context, Function& function, const Census& census) = nullptr;
  bool takes_census = false;  ///< If not, `on_function` must not look at the census.
  void (*on_module)(Context& context, FunctionOptimizer& optimizer) = nullptr;
  /// Its part of each round over the whole module; see `Task::revisits_module`.
  void (*across_functions)(Context& context, FunctionOptimizer& optimizer) = nullptr;
  /// Its part of the forward walk has work in a function with one of these.
  Features walk_needs = 0;
};

/// The value that a flag takes after "=".
struct Argument {
  /// A required value may also be the next word of a command line.
  enum Need : uint8_t { kNone, kOptional, kRequired } need = kNone;
  std::string_view syntax = {};  ///< For help texts.
  std::optional<FlagValue> (*read)(std::string_view text) = nullptr;
};

/// What the rest of the program must know of a flag.
enum PassTrait : uint16_t {
  kNoTraits = 0,
  /// Its result means what its input did, so a module that whittle cannot read may go without it.
  kOnlyOptimizes = 1U << 0,
  /// Its input need not be valid yet; see `ReadOptions::relaxed_types`.
  kNeedsRelaxedTypes = 1U << 1,
  /// It promises a module that is legal for Vulkan.
  kLegalizes = 1U << 2,
  /// Where the input is said not to be valid yet, and keeps resources in variables, legalization
  /// runs before this pass. Callers count on -O to remove such variables.
  kLegalizesFirst = 1U << 3,
  /// Its result is never larger than its input.
  kNeverGrows = 1U << 4,
  /// It runs before all others, and alone it implies -O.
  kSpecializes = 1U << 5,
  /// It changes the values of specialization constants.
  kSetsSpecValues = 1U << 6,
  /// Its result can no longer be specialized.
  kFreezesSpecValues = 1U << 7,
  /// Its value is `Settings::peeling_threshold`.
  kSetsPeelingThreshold = 1U << 8,
  /// What it does is the same with and without unused types, constants and global variables.
  kIgnoresDeadGlobals = 1U << 9,
  kRemovesDeadFunctions = 1U << 10,
  kRemovesDeadGlobals = 1U << 11,
  /// A part of its job can be done on a module that whittle cannot read; see `strip_newer_module`.
  kStripsDebugInfo = 1U << 12,
  /// It mends a fault that the validator would refuse; see api/admission.h.
  kRepairsInput = 1U << 13,

  kOptimizesCode = kOnlyOptimizes | kIgnoresDeadGlobals,
};

struct Pass {
  std::string_view name;  ///< A flag's has its dashes.
  std::string_view summary;

  // Of a flag. Flags run in the order given.

  /// Throws Error.
  void (*run)(Pipeline& pipeline, const FlagValue& value) = nullptr;
  uint16_t traits = kNoTraits;
  Argument argument = {};

  // Of a transform.

  Schedule schedule = {};

  bool has(PassTrait trait) const { return (traits & trait) == trait; }
};

struct Step {
  const Pass* pass;
  FlagValue value;
};

std::span<const Pass> transform_table();
std::span<const Pass> flag_table();
inline const Pass& row_of(Transform transform) {
  return transform_table()[static_cast<size_t>(transform)];
}
/// Null if there is none.
const Pass* find_pass(std::string_view flag);

/// The value that `text` spells, which is empty if none was given. Throws an Error if `pass` does
/// not take it.
FlagValue read_value(const Pass& pass, std::string_view text);

/// Appends the step, and sets what the pass needs of the rest of the recipe.
void add_step(Recipe& recipe, const Pass& pass, FlagValue value = {});

}  // namespace whittle::spirv
