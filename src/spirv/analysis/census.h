#pragma once

#include "spirv/analysis/features.h"
#include "spirv/ir/module.h"
#include "spirv/ir/variables.h"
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
  IdList calls;  ///< From last to first.
  /// From last to first: operations on two results whose operands could be gathered, vectors that
  /// are built from alike operations, and choices among such.
  IdList gatherable;
  IdList vectorizable;
  IdList alike_choices;

  /// Takes a function's instructions from last to first.
  void count(const Module& module, Id id, const Inst& inst);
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

/// Whether the operands are operations of the same kind with a constant each, or for a sum or
/// difference, products with a common factor.
WHITTLE_ALWAYS_INLINE inline bool has_gatherable_operands(const Module& module, const Inst& inst) {
  const Inst& a = module[Binary(inst).left()];
  const Inst& b = module[Binary(inst).right()];
  if (a.op != b.op) return false;
  if (a.op == inst.op && inst.op != Op::ISub) {
    return module[Binary(a).right()].is_constant && module[Binary(b).right()].is_constant;
  }
  return a.op == Op::IMul && (inst.op == Op::IAdd || inst.op == Op::ISub) &&
         std::ranges::find_first_of(a.args(), b.args()) != a.args().end();
}

/// Whether an operation on scalars has a form for vectors. Some translators lack that of the
/// logical operations.
inline bool can_work_on_vectors(Op op) {
  return is_lanewise(op) ? info(op).signature != Signature::Logic
                         : op == Op::Select || op == Op::Bitcast;
}

inline bool has_alike_neighbours(const Module& module, const Inst& construct) {
  const auto are_alike = [&](Id a, Id b) {
    return a != b && module.op(a) == module.op(b) && can_work_on_vectors(module.op(a));
  };
  return std::ranges::adjacent_find(construct.args(), are_alike) != construct.args().end();
}

/// For a choice whose first candidate is a constant. A counter or a sum soon has too many values.
inline bool may_have_few_values(const Module& module, Id id, const Inst& choice) {
  const Inst& last = module[choice.args().back()];
  const bool counts = (last.op == Op::IAdd || last.op == Op::ISub) && Binary(last).left() == id;
  return !counts && shape(module, choice.type).scalar != Scalar::Float;
}

WHITTLE_ALWAYS_INLINE inline void Census::count(const Module& module, Id id, const Inst& inst) {
  ++size;
  if (inst.is_hoisted) features |= kHoistedValues;
  switch (inst.op) {
    case Op::End:
      if (module.op(inst.link()) == Op::If) ifs.push_back(inst.link());
      if (module.op(inst.link()) == Op::Loop) loops.push_back(inst.link());
      break;
    case Op::If:
      features |= module.op(inst.condition()) == Op::LogicalNot ? kIfs | kNegatedConditions : kIfs;
      break;
    case Op::Cases: features |= kSwitches | kChoicesOfConstants; break;
    case Op::Scope: features |= kScopes; break;
    case Op::Select:
    case Op::Phi: {
      features |= inst.op == Op::Phi ? kPhis : kSelects;
      const Inst& first = module[candidates_of(inst).front()];
      const Op op = first.op;
      if (first.is_constant && may_have_few_values(module, id, inst))
        features |= kChoicesOfConstants;
      if (effect(op) != Effect::Pure || op != module.op(inst.args().back())) break;
      features |= kAlikeChoices;
      alike_choices.push_back(id);
      break;
    }
    case Op::CopyLogical: features |= kLogicalCopies; break;
    case Op::CompositeInsert: features |= kInserts; break;
    case Op::Loop:
      features |= kLoops;
      for (Id phi = inst.next; module.op(phi) == Op::Phi; phi = module.next(phi)) {
        features |= has_any(kLoopPhis) ? kSeveralLoopPhis : kLoopPhis;
      }
      break;
    case Op::CompositeExtract:
      if (module.op(Extract(inst).composite()) == Op::Load) features |= kExtractsOfLoads;
      break;
    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
    case Op::BitwiseAnd:
    case Op::BitwiseOr:
    case Op::BitwiseXor:
      if (!has_gatherable_operands(module, inst)) break;
      features |= kGatherableOperands;
      gatherable.push_back(id);
      break;
    case Op::CompositeConstruct:
      if (!has_alike_neighbours(module, inst)) break;
      features |= kAlikeLanes;
      vectorizable.push_back(id);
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
    case Op::Store:
      if (const Inst& value = module[inst.stored()];
          value.op == Op::Load && is_local_variable(module[value.pointer()])) {
        features |= kCopiedVariables;
      }
      break;
    case Op::FunctionCall: calls.push_back(id); break;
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
