#pragma once

#include "spirv/settings.h"

namespace whittle::spirv {

enum class Goal : uint8_t {
  Speed,
  Size,
  /// As Speed, but inline whatever it costs.
  InlineAll,
  /// Inline and unroll all that can be: invalid HLSL output only becomes valid that way.
  Legalize,
};

/// How far Transform::Promote goes. All but the first are single steps towards SSA form.
enum class Promotion : uint8_t {
  Full,
  /// Only variables that are accessed whole, and written once.
  WrittenOnce,
  /// Variables stay. A load takes what the same block stored or loaded before.
  WithinBlocks,
  /// WithinBlocks and then WrittenOnce, in one walk.
  WithinBlocksAndWrittenOnce,
  /// Variables stay, but are accessed whole, with extracts and inserts in place of chains.
  WholeAccesses,
};

/// What the pipeline is asked to do. `-O` is every transform; most other flags are a few, with a
/// filter on what those may touch.
struct Task {
  TransformSet transforms;
  Goal goal = Goal::Speed;
  Promotion promotion = Promotion::Full;
  /// Once the functions are optimized, the transforms that look across them run, and what those
  /// change is optimized again.
  bool revisits_module = false;
  /// Transform::NumberValues looks no further than the block.
  bool numbers_within_blocks = false;
  /// Transform::Inline takes only functions that are passed, or return, an image or a sampler.
  bool inlines_only_opaque = false;
  /// Transform::Inline removes what it has inlined, as it does beside Transform::RemoveDeadGlobals.
  bool removes_inlined_functions = false;
  /// Transform::RemoveDeadCode searches the module for unread stores only if it has never done so.
  bool leaves_globals_for_later = false;
  /// Transform::SplitAggregates leaves what has more members, at any depth. Zero is no limit.
  uint32_t max_split_members = 0;

  friend bool operator==(const Task&, const Task&) = default;

  /// Whether it does all that `other` does.
  bool includes(Task other) const {
    other.transforms = other.transforms | transforms;
    if (promotion == Promotion::WithinBlocksAndWrittenOnce &&
        other.promotion == Promotion::WrittenOnce) {
      other.promotion = promotion;
    }
    return other == *this;
  }
};

}  // namespace whittle::spirv
