#include "spirv/interface/descriptor_switch.h"

#include "spirv/analysis/users.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/branching.h"
#include "spirv/lowering/resource_types.h"
#include "spirv/transforms/localize_handles.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxCases = 16'000;

class SwitchMaker {
 public:
  explicit SwitchMaker(Context& context) : context_(context), module_(context.module) {}

  void run() {
    for (Function& function : module_.functions) {
      if (function.keeps_blocks) continue;
      for (Id id = module_.next(function.body); id != function.body; id = module_.next(id)) {
        module_.resolve_operands(module_[id]);
        // The cases come next, since they may index a second array.
        if (const Id cases = expand(id)) id = cases;
      }
      module_.resolve_list(function.body);
      localize_handles(module_, function);
    }
    std::vector<Id> steps;
    for_each_in_bodies(module_, [&](Id id, const Inst&) {
      if (is_step(id)) steps.push_back(id);
    });
    erase_unused(module_, steps);
    finish_edits(module_);
  }

 private:
  /// Makes a pointer or a handle, and can be repeated anywhere.
  bool is_step(Id id) const {
    const Inst& inst = module_[id];
    const Shape type = shape(module_, result_type(inst));
    return !inst.is_global && result_type(inst) && !type.is_data && !type.is_storage_only &&
           is_repeatable(module_, inst);
  }

  /// The length of the array of descriptors that `inst` indexes with a variable, or zero.
  uint32_t choices_of(const Inst& inst) const {
    if (!is_access_chain(inst.op) || inst.indices().empty() ||
        module_[inst.indices().front()].is_constant ||
        !has_decoration(module_, inst.pointer(), spv::Decoration::Binding)) {
      return 0;
    }
    const Id type = value_type(module_, inst.pointer());
    return module_.op(type) == Op::TypeArray ? member_count(module_, type).value_or(0) : 0;
  }

  /// The steps that lead to `user`, each after those that it uses, and `user` last.
  IdList steps_to(Id user) const {
    IdList steps{user};
    for (size_t i = 0; i < steps.size() && steps.size() <= kMaxRepeatedSteps; ++i) {
      module_[steps[i]].for_each_id([&](Id operand) {
        if (is_step(operand)) steps.push_back(operand);
      });
    }
    std::ranges::reverse(steps);
    return steps.size() <= kMaxRepeatedSteps ? steps : IdList{};
  }

  Id expand(Id user) {
    const Inst& inst = module_[user];
    if (is_step(user) || effect(inst.op) == Effect::Inert ||
        effect(inst.op) >= Effect::Terminator) {
      return {};
    }
    const bool has_value = info(inst.op).has_type && module_.op(inst.type) != Op::TypeVoid;
    if (has_value && !shape(module_, inst.type).is_data) return {};
    const IdList steps = steps_to(user);
    const Id* chain = std::ranges::find_if(steps, [&](Id id) { return choices_of(module_[id]); });
    if (chain == steps.end()) return {};
    const Id selector = module_[*chain].indices().front();
    const uint32_t count = choices_of(module_[*chain]);
    const Shape selector_type = shape_of(module_, selector);
    if (count > kMaxCases || count > low_bits(selector_type.width) / 2 ||
        !context_.may_grow_by(count * (steps.size() + 2))) {
      return {};
    }
    // Without NonUniform, the program promises that all invocations take the same case.
    const auto is_non_uniform = [&](Id id) { return has_trait(module_, module_[id], kNonUniform); };
    if ((is_non_uniform(selector) || std::ranges::any_of(steps, is_non_uniform)) &&
        !prepare_for_divergence(module_, user)) {
      return {};
    }

    const Id cases = emit_selection(module_, user, Op::Cases, selector);
    IdList values;
    for (uint32_t i = 0; i < count; ++i) {
      const std::array words{literal(i), literal(0)};
      const Id exit =
          add_arm(module_, cases, Operands(words.data(), selector_type.width > 32 ? 2 : 1));
      values.push_back(module_.insert_before(exit, module_.clone(user)));
      for (Id copy :
           repeat_steps(module_, values.back(), Operands(steps).first(steps.size() - 1))) {
        Inst& step = module_[copy];
        if (choices_of(step) > 0 && step.indices().front() == selector) {
          step.indices().front() = make_uint(module_, i);
        }
      }
    }
    add_arm(module_, cases);
    if (has_value) {
      values.push_back(is_pointer(module_, inst.type)
                           ? make_undef(module_, inst.type)
                           : module_.intern(Op::ConstantNull, inst.type));
      module_.replace(user, module_.emit_before(user, Op::Phi, inst.type, values));
    } else {
      erase(module_, user);
    }
    return cases;
  }

  Context& context_;
  Module& module_;
};

}  // namespace

void switch_on_descriptor_indices(Context& context) { SwitchMaker(context).run(); }

}  // namespace whittle::spirv
