#include "spirv/interface/descriptor_switch.h"

#include "spirv/analysis/users.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/divergence.h"
#include "spirv/transforms/localize_handles.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxSteps = 32;
constexpr uint32_t kMaxCases = 16'000;

class SwitchMaker {
 public:
  explicit SwitchMaker(Context& context) : context_(context), module_(context.module) {}

  void run() {
    for (Function& function : module_.functions) {
      if (function.is_graph) continue;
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
    if (inst.is_global || !info(inst.op).has_type || shape(module_, inst.type).is_data)
      return false;
    if (shape(module_, inst.type).is_storage_only) return false;
    return is_mergeable(inst.op) || (inst.op == Op::Load && storage_of(module_, inst.pointer()) ==
                                                                spv::StorageClass::UniformConstant);
  }

  /// The length of the array of descriptors that `inst` indexes with a variable, or zero.
  uint32_t choices_of(const Inst& inst) const {
    if (!is_access_chain(inst.op) || inst.count < 2 || module_[inst[1]].is_constant ||
        !has_decoration(module_, inst.pointer(), spv::Decoration::Binding)) {
      return 0;
    }
    const Id type = value_type(module_, inst.pointer());
    return module_.op(type) == Op::TypeArray ? member_count(module_, type).value_or(0) : 0;
  }

  /// The steps that lead to `user`, each after those that it uses, and `user` last.
  IdList steps_to(Id user) const {
    IdList steps{user};
    for (size_t i = 0; i < steps.size() && steps.size() <= kMaxSteps; ++i) {
      module_[steps[i]].for_each_id([&](Id operand) {
        if (is_step(operand)) steps.push_back(operand);
      });
    }
    std::ranges::reverse(steps);
    return steps.size() <= kMaxSteps ? steps : IdList{};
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
    const Id selector = module_[*chain][1];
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

    const Id cases = create_region(module_, Op::Cases, {selector, literal(0)}, literals_from(1));
    const Id end = module_[cases].link();
    const Emitter emit{module_, user};
    module_.insert_before(user, cases);
    IdList values;
    for (uint32_t i = 0; i < count; ++i) {
      const std::array words{literal(i), literal(0)};
      emit(Op::Case, cases, Operands(words.data(), selector_type.width > 32 ? 2 : 1),
           literals_from(0));
      values.push_back(repeat(steps, selector, make_uint(module_, i)));
      emit(Op::Exit, end);
    }
    module_[emit(Op::Case, cases, {}, literals_from(0))].is_default = true;
    emit(Op::Exit, end);
    module_.insert_before(user, end);
    if (has_value) {
      values.push_back(is_pointer(module_, inst.type)
                           ? make_undef(module_, inst.type)
                           : module_.intern(Op::ConstantNull, inst.type));
      module_.replace(user, emit(Op::Phi, inst.type, values));
    } else {
      erase(module_, user);
    }
    return cases;
  }

  Id repeat(const IdList& steps, Id selector, Id index) {
    const Id user = steps.back();
    IdList copies;
    for (Id step : steps) {
      const Id copy = module_.insert_before(user, module_.clone(step));
      Inst& inst = module_[copy];
      if (choices_of(inst) > 0 && inst[1] == selector) inst.operand(1) = index;
      inst.for_each_id([&](Id& operand) {
        const Id* original = std::ranges::find(steps, operand);
        if (original != steps.end()) operand = copies[original - steps.begin()];
      });
      copies.push_back(copy);
    }
    return copies.back();
  }

  Context& context_;
  Module& module_;
};

}  // namespace

void switch_on_descriptor_indices(Context& context) { SwitchMaker(context).run(); }

}  // namespace whittle::spirv
