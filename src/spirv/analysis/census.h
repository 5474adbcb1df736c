#pragma once

#include "spirv/analysis/features.h"
#include "spirv/ir/module.h"
#include "spirv/ir/views.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// What a function holds, so that passes with nothing to do need not look.
struct Census {
  Features features = kAnything;
  uint32_t size = 0;
  /// Openers, by the place of their End from last to first: an If comes before those inside it.
  IdList ifs;
  IdList loops;

  /// Takes a function's instructions from last to first.
  void count(const Module& module, const Inst& inst);
  void count_variables(const Module& module, const Function& function);
  bool has_any(Features wanted) const { return (features & wanted) != 0; }
};

Census take_census(const Module& module, const Function& function);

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

WHITTLE_ALWAYS_INLINE inline void Census::count(const Module& module, const Inst& inst) {
  ++size;
  switch (inst.op) {
    case Op::End:
      if (module.op(inst.link()) == Op::If) ifs.push_back(inst.link());
      if (module.op(inst.link()) == Op::Loop) loops.push_back(inst.link());
      break;
    case Op::If:
      features |= module.op(inst.condition()) == Op::LogicalNot ? kIfs | kNegatedConditions : kIfs;
      break;
    case Op::Cases: features |= kSwitches; break;
    case Op::Scope: features |= kScopes; break;
    case Op::Select: features |= kSelects; break;
    case Op::Phi: features |= kPhis; break;
    case Op::CopyLogical: features |= kLogicalCopies; break;
    case Op::CompositeInsert: features |= kInserts; break;
    case Op::Loop:
      features |= kLoops;
      for (Id id = inst.next; module.op(id) == Op::Phi; id = module.next(id)) {
        features |= has_any(kLoopPhis) ? kSeveralLoopPhis : kLoopPhis;
      }
      break;
    case Op::CompositeExtract:
      if (module.op(Extract(inst).composite()) == Op::Load) features |= kExtractsOfLoads;
      break;
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain: features |= kJoinableChains; break;
    case Op::AccessChain:
    case Op::InBoundsAccessChain: {
      const Inst& base = module[inst.pointer()];
      if (is_access_chain(base.op) || inst.indices().empty()) features |= kJoinableChains;
      if (base.op == Op::Variable && !base.is_global) features |= kChainsOnVariables;
      break;
    }
    case Op::DebugInst: --size; break;
    case Op::CopyObject: features |= kCopies; [[fallthrough]];
    case Op::Load:
    case Op::SampledImage:
    case Op::Image:
      if (is_handle_type(module.op(inst.type))) features |= kHandles;
      break;
    default: break;
  }
}

}  // namespace whittle::spirv
