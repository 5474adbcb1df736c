#include "spirv/interface/descriptor_switch.h"

#include "spirv/analysis/users.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/branching.h"
#include "spirv/transforms/localize_handles.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxCases = 16'000;

/// Makes a pointer or a handle, and can be repeated anywhere.
bool is_step(const Module& module, Id id) {
  const Inst& inst = module[id];
  const Shape type = shape(module, result_type(inst));
  return !inst.is_global && result_type(inst) && !type.is_data && !type.is_storage_only &&
         is_repeatable(module, inst);
}

/// The length of the array of descriptors that `inst` indexes with a variable, or zero.
uint32_t choices_of(const Module& module, const Inst& inst) {
  if (!is_access_chain(inst.op) || inst.indices().empty() ||
      module[inst.indices().front()].is_constant ||
      !has_decoration(module, inst.pointer(), spv::Decoration::Binding)) {
    return 0;
  }
  const Id type = value_type(module, inst.pointer());
  return module.op(type) == Op::TypeArray ? member_count(module, type).value_or(0) : 0;
}

/// The steps that lead to `user`, each after those that it uses, and `user` last.
IdList steps_to(const Module& module, Id user) {
  IdList steps{user};
  for (size_t i = 0; i < steps.size() && steps.size() <= kMaxRepeatedSteps; ++i) {
    module[steps[i]].for_each_id([&](Id operand) {
      if (is_step(module, operand)) steps.push_back(operand);
    });
  }
  std::ranges::reverse(steps);
  return steps.size() <= kMaxRepeatedSteps ? steps : IdList{};
}

/// Returns the Cases that takes the place of `user`, or none.
Id expand_into_cases(Context& context, Id user) {
  Module& module = context.module;
  const Inst& inst = module[user];
  if (is_step(module, user) || effect(inst.op) == Effect::Inert ||
      effect(inst.op) >= Effect::Terminator) {
    return {};
  }
  const bool has_value = info(inst.op).has_type && module.op(inst.type) != Op::TypeVoid;
  if (has_value && !shape(module, inst.type).is_data) return {};
  const IdList steps = steps_to(module, user);
  const Id* chain =
      std::ranges::find_if(steps, [&](Id id) { return choices_of(module, module[id]); });
  if (chain == steps.end()) return {};
  const Id selector = module[*chain].indices().front();
  const uint32_t count = choices_of(module, module[*chain]);
  const Shape selector_type = shape_of(module, selector);
  if (count > kMaxCases || count > low_bits(selector_type.width) / 2 ||
      !context.may_grow_by(count * (steps.size() + 2))) {
    return {};
  }
  // Without NonUniform, the program promises that all invocations take the same case.
  const auto is_non_uniform = [&](Id id) { return has_trait(module, module[id], kNonUniform); };
  if ((is_non_uniform(selector) || std::ranges::any_of(steps, is_non_uniform)) &&
      !prepare_for_divergence(module, user)) {
    return {};
  }

  const Id cases = emit_selection(module, user, Op::Cases, selector);
  IdList values;
  for (uint32_t i = 0; i < count; ++i) {
    const std::array words{literal(i), literal(0)};
    const Id exit =
        add_arm(module, cases, Operands(words.data(), selector_type.width > 32 ? 2 : 1));
    values.push_back(module.insert_before(exit, module.clone(user)));
    for (Id copy : repeat_steps(module, values.back(), Operands(steps).first(steps.size() - 1))) {
      Inst& step = module[copy];
      if (choices_of(module, step) > 0 && step.indices().front() == selector) {
        step.indices().front() = make_uint(module, i);
      }
    }
  }
  add_arm(module, cases);
  if (has_value) {
    values.push_back(is_pointer(module, inst.type) ? make_undef(module, inst.type)
                                                   : module.intern(Op::ConstantNull, inst.type));
    module.replace(user, module.emit_before(user, Op::Phi, inst.type, values));
  } else {
    erase(module, user);
  }
  return cases;
}

}  // namespace

void switch_on_descriptor_indices(Context& context) {
  Module& module = context.module;
  for (Function& function : module.functions) {
    if (function.keeps_blocks) continue;
    for (Id id = module.next(function.body); id != function.body; id = module.next(id)) {
      module.resolve_operands(module[id]);
      // The cases come next, since they may index a second array.
      if (const Id cases = expand_into_cases(context, id)) id = cases;
    }
    module.resolve_list(function.body);
    localize_handles(module, function);
  }
  std::vector<Id> steps;
  for_each_in_bodies(module, [&](Id id, const Inst&) {
    if (is_step(module, id)) steps.push_back(id);
  });
  erase_unused(module, steps);
  finish_edits(module);
}

}  // namespace whittle::spirv
