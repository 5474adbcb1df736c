#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// What a function holds, so that passes with nothing to do need not look.
struct Census {
  uint32_t size = 0;
  /// Openers, by the place of their End from last to first: an If comes before those inside it.
  IdList ifs;
  IdList loops;
  uint32_t switches = 0;
  uint32_t scopes = 0;
  uint32_t selects = 0;
  uint32_t phis = 0;
  uint32_t loop_phis = 0;
  uint32_t extracts_of_loads = 0;
  uint32_t logical_copies = 0;
  /// Loads of images and samplers, and what combines them.
  uint32_t handles = 0;

  /// Takes a function's instructions from last to first.
  void count(const Module& module, const Inst& inst);
  bool has_regions() const { return ifs.size() + loops.size() + switches + scopes > 0; }
};

inline bool is_handle_type(Op type) {
  return type == Op::TypeImage || type == Op::TypeSampler || type == Op::TypeSampledImage;
}

inline bool is_handle(const Module& module, const Inst& inst) {
  if (inst.op != Op::Load && inst.op != Op::SampledImage && inst.op != Op::Image &&
      inst.op != Op::CopyObject) {
    return false;
  }
  return is_handle_type(module.op(inst.type));
}

[[gnu::always_inline]] inline void Census::count(const Module& module, const Inst& inst) {
  ++size;
  switch (inst.op) {
    case Op::End:
      if (module.op(inst.link()) == Op::If) ifs.push_back(inst.link());
      if (module.op(inst.link()) == Op::Loop) loops.push_back(inst.link());
      break;
    case Op::Cases: ++switches; break;
    case Op::Scope: ++scopes; break;
    case Op::Select: ++selects; break;
    case Op::Phi: ++phis; break;
    case Op::CopyLogical: ++logical_copies; break;
    case Op::Loop:
      for (Id id = inst.next; module.op(id) == Op::Phi; id = module.next(id)) ++loop_phis;
      break;
    case Op::CompositeExtract: extracts_of_loads += module.op(inst[0]) == Op::Load; break;
    case Op::DebugInst: --size; break;
    default: handles += is_handle(module, inst);
  }
}

inline Census take_census(const Module& module, const Function& function) {
  Census census;
  for (Id id = module.prev(function.body); id != function.body; id = module.prev(id)) {
    census.count(module, module[id]);
  }
  return census;
}

}  // namespace whittle::spirv
