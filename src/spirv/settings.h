#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::spirv {

class Stopwatch;

/// The parts of the optimizer, as the first rows of the pass table. Each can be switched off alone.
enum class Transform : uint8_t {
  FoldSpecConstants,
  TrimSignatures,
  VersionFunctions,
  Inline,
  LocalizePrivates,
  LocalizeOutputs,
  PassByValue,
  ExposeVariables,
  PropagateCopies,
  CoalesceCopies,
  SplitAggregates,
  Promote,
  PromoteParts,
  CombineChains,
  ForwardLoads,
  RemoveDeadStores,
  ResizeLoads,
  Fold,
  Algebra,
  KnownBits,
  Reassociate,
  Composites,
  Vectorize,
  MergeChoices,
  NumberValues,
  Hoist,
  PruneBranches,
  SimplifyPhis,
  MergePhis,
  FinalValues,
  PropagateValues,
  ConvertIfs,
  MergeArms,
  MergeIfs,
  Unroll,
  StructureScopes,
  RemoveDeadLanes,
  RemoveDeadCode,
  Sink,
  RemoveDeadGlobals,
  RemoveVaryings,
  FoldVaryings,
  MergeVaryings,
  PackVaryings,
};

inline constexpr size_t kTransformCount = static_cast<size_t>(Transform::PackVaryings) + 1;

std::string_view name(Transform transform);
std::optional<Transform> transform_named(std::string_view name);

class TransformSet {
 public:
  constexpr TransformSet() = default;
  constexpr TransformSet(std::initializer_list<Transform> transforms) {
    for (Transform transform : transforms) add(transform);
  }
  static constexpr TransformSet all() { return TransformSet((uint64_t{1} << kTransformCount) - 1); }

  constexpr bool contains(Transform transform) const { return (bits_ & bit(transform)) != 0; }
  constexpr void add(Transform transform) { bits_ |= bit(transform); }
  constexpr TransformSet operator|(TransformSet other) const {
    return TransformSet(bits_ | other.bits_);
  }
  constexpr TransformSet operator&(TransformSet other) const {
    return TransformSet(bits_ & other.bits_);
  }
  constexpr TransformSet operator-(TransformSet other) const {
    return TransformSet(bits_ & ~other.bits_);
  }
  constexpr bool empty() const { return bits_ == 0; }
  friend bool operator==(TransformSet, TransformSet) = default;

  /// In the order of the enumeration.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (uint64_t left = bits_; left != 0; left &= left - 1) {
      visit(static_cast<Transform>(std::countr_zero(left)));
    }
  }

 private:
  constexpr explicit TransformSet(uint64_t bits) : bits_(bits) {}
  static constexpr uint64_t bit(Transform transform) {
    return uint64_t{1} << static_cast<uint8_t>(transform);
  }

  uint64_t bits_ = 0;
};

/// These work between two stages of a graphics pipeline, and all others within one module.
inline constexpr TransformSet kVaryingTransforms{Transform::RemoveVaryings, Transform::FoldVaryings,
                                                 Transform::MergeVaryings, Transform::PackVaryings};
inline constexpr TransformSet kModuleTransforms = TransformSet::all() - kVaryingTransforms;

/// Something that a transform did, or skipped and why.
struct Remark {
  Transform transform;
  bool is_applied;
  std::string message;
  std::string file;  ///< Empty where the module has no line information.
  uint32_t line = 0;
};

/// The sanitizer and fuzz builds define this.
#ifdef WHITTLE_VERIFY_ALWAYS
inline constexpr bool kVerifiesAlways = true;
#else
inline constexpr bool kVerifiesAlways = false;
#endif

/// What holds for every pass of one run.
struct Settings {
  TransformSet disabled;
  bool preserve_bindings = false;
  bool preserve_interface = false;
  bool preserve_spec_constants = false;
  /// Only for the stages of a graphics pipeline.
  bool packs_varyings = false;
  /// If set, it holds for all peeling, wherever its flag stands.
  std::optional<uint32_t> peeling_threshold;
  /// Names of specialization constants that a module may lack, since another of its batch has them.
  std::vector<std::string> optional_spec_names;
  /// Whether the IR is verified after each stage.
  bool verifies_each = kVerifiesAlways;
  /// If set, gets the IR as text after each stage.
  std::function<void(std::string_view stage, const std::string& text)> on_stage;
  std::function<void(const Remark&)> on_remark;
  /// If set, measures each transform.
  Stopwatch* stopwatch = nullptr;
};

}  // namespace whittle::spirv
