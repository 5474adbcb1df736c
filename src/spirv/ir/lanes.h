#pragma once

// Where the lanes of vectors come from.

#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// Where a lane comes from: a scalar, a lane of a vector, or both where the scalar was extracted.
struct LaneSource {
  Id scalar;
  Id vector;
  uint32_t index = 0;
};

inline uint32_t lanes_of(const Module& module, Id value) { return shape_of(module, value).lanes; }

inline LaneSource from_scalar(const Module& module, Id scalar) {
  const Inst& inst = module[scalar];
  if (inst.op != Op::CompositeExtract) return {scalar};
  const Extract extract(inst);
  if (extract.depth() != 1 || lanes_of(module, extract.composite()) <= 1) return {scalar};
  return {scalar, extract.composite(), extract.first_index()};
}

/// Goes one step back. The result is empty if `inst` computes the lane itself.
WHITTLE_ALWAYS_INLINE inline LaneSource source_in(Module& module, const Inst& inst, uint32_t lane) {
  switch (inst.op) {
    case Op::CompositeInsert:
      if (Insert(inst).first_index() == lane) return from_scalar(module, Insert(inst).object());
      return {{}, Insert(inst).composite(), lane};
    case Op::VectorShuffle: {
      const Shuffle shuffle(inst);
      const uint32_t component = shuffle.component(lane);
      const uint32_t first = lanes_of(module, shuffle.first());
      if (first == 0 || lanes_of(module, shuffle.second()) == 0) return {};
      if (component == kUndefinedLane) return {make_undef(module, lane_type(module, inst.type))};
      return component < first ? LaneSource{{}, shuffle.first(), component}
                               : LaneSource{{}, shuffle.second(), component - first};
    }
    case Op::CompositeConstruct:
      for (Id part : inst.args()) {
        const uint32_t size = lanes_of(module, part);
        if (size == 0) break;
        if (lane < size) return size == 1 ? from_scalar(module, part) : LaneSource{{}, part, lane};
        lane -= size;
      }
      return {};
    default: return {};
  }
}

inline LaneSource trace_from(Module& module, LaneSource at) {
  constexpr uint32_t kMaxLaneSteps = 32;
  for (uint32_t step = 0; step < kMaxLaneSteps && !at.scalar; ++step) {
    const Inst& inst = module[at.vector];
    const LaneSource before = inst.is_global
                                  ? LaneSource{nameable_member(module, at.vector, at.index)}
                                  : source_in(module, inst, at.index);
    if (!before.scalar && !before.vector) break;
    at = before;
  }
  return at;
}

/// Follows a lane back through inserts, constructs and shuffles.
inline LaneSource trace_lane(Module& module, Id vector, uint32_t lane) {
  return trace_from(module, {{}, vector, lane});
}

}  // namespace whittle::spirv
