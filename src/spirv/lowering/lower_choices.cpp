#include "spirv/lowering/lower_choices.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/branching.h"
#include "spirv/lowering/choice.h"
#include "spirv/lowering/descriptor_indexing.h"

namespace whittle::spirv {
namespace {

/// The most cases that SPIR-V allows in a switch.
constexpr size_t kMaxCandidates = 16'383;

/// The image that the same block has stored in the variable of this OpImageTexelPointer; or none.
Id copied_image(const Module& module, const Inst& texel_pointer) {
  if (!is_local_variable(module[texel_pointer.pointer()])) return {};
  Id id = texel_pointer.prev;
  while (effect(module.op(id)) <= Effect::Inert) id = module.prev(id);
  const Inst& store = module[id];
  return store.op == Op::Store && store.pointer() == texel_pointer.pointer() ? store.stored()
                                                                             : Id{};
}

class ChoiceLowering {
 public:
  ChoiceLowering(Context& context, const ResourceTypes& types, Function& function)
      : context_(context),
        module_(context.module),
        types_(types),
        function_(function),
        choices_(module_, function) {}

  bool run() {
    std::vector<Id> texel_pointers;
    for (Id id : module_.list(function_.body)) {
      if (module_.op(id) == Op::ImageTexelPointer) texel_pointers.push_back(id);
      if (is_final_use(id)) pending_.push_back(id);
    }
    bool changed = false;
    while (!pending_.empty()) {
      const Id user = pending_.back();
      pending_.pop_back();
      changed |= lower(user);
    }
    // They are pinned, so dead-code removal would leave them.
    if (changed) erase_unused(module_, texel_pointers);
    return changed;
  }

 private:
  /// How a choice reaches an instruction.
  struct Use {
    Id chosen;
    /// The operand that stands for it: itself, or the variable of an OpImageTexelPointer.
    Id operand;
    /// What lies between, each after the steps that it uses.
    IdList steps;
  };

  /// Makes one resource from another, and gives the same wherever it is repeated.
  bool is_step(Id id) const {
    const Inst& inst = module_[id];
    return !inst.is_global && types_.is_resource(result_type(inst)) && !is_phi_or_select(inst.op) &&
           is_repeatable(module_, inst);
  }

  /// Has an effect, or gives plain data.
  bool is_final_use(Id id) const {
    const Inst& inst = module_[id];
    return effect(inst.op) != Effect::Inert && effect(inst.op) < Effect::Terminator &&
           !types_.holds_resource(result_type(inst)) &&
           (inst.op != Op::Store || !types_.holds_resource(module_.type_of(inst.stored())));
  }

  /// Follows the steps back from `value` until one leads to a chosen resource.
  bool find_resource(Id value, Use& use, size_t depth) {
    const Inst& inst = module_[value];
    if (is_phi_or_select(inst.op) && types_.is_resource(inst.type)) {
      use.chosen = use.operand = value;
      return choices_.trace(value).has_value();
    }
    if (!is_step(value) || depth == kMaxRepeatedSteps) return false;
    const Id image = inst.op == Op::ImageTexelPointer ? copied_image(module_, inst) : Id{};
    if (image) {
      use.chosen = image;
      use.operand = inst.pointer();
      const std::optional<Choice>& choice = choices_.trace(image);
      if (!choice || !std::ranges::all_of(choice->candidates, &Candidate::is_loaded)) return false;
    } else if (!inst.any_id([&](Id operand) { return find_resource(operand, use, depth + 1); })) {
      return false;
    }
    use.steps.push_back(value);
    return true;
  }

  bool may_be_chosen(Id type) const {
    return is_pointer(module_, type) && !types_.holds_fixed_pointer(type) &&
           module_.declares(spv::Capability::VariablePointers);
  }

  /// Whether `value` is computed from constants and from choices among constants alone. The first
  /// of these choices becomes the use's.
  bool find_offset(Id value, Use& use, size_t depth) {
    const Inst& inst = module_[value];
    if (inst.is_constant || std::ranges::count(use.steps, value) > 0) return true;
    if (is_phi_or_select(inst.op) && choices_.trace(value)) {
      if (!use.chosen) use.chosen = use.operand = value;
      return true;
    }
    if (inst.op == Op::Phi || effect(inst.op) != Effect::Pure ||
        depth + use.steps.size() >= kMaxRepeatedSteps) {
      return false;
    }
    const auto varies = [&](Id operand) { return !find_offset(operand, use, depth + 1); };
    // A select becomes a choice among constants once its operands are folded, so its condition may
    // vary.
    if (inst.op == Op::Select ? std::ranges::any_of(Select(inst).choices(), varies)
                              : inst.any_id(varies))
      return false;
    use.steps.push_back(value);
    return true;
  }

  std::optional<Use> find_use(const Inst& user) {
    Use use;
    const auto finds_resource = [&](Id operand) {
      // The length of an array is never taken through a variable pointer.
      const bool may_stay = may_be_chosen(module_.type_of(operand)) && user.op != Op::ArrayLength;
      return !may_stay && find_resource(operand, use, 0);
    };
    if (user.any_id(finds_resource)) return use;
    use = {};
    const Id offset = forbidden_offset(user);
    return offset && find_offset(offset, use, 0) && use.chosen ? std::optional(use) : std::nullopt;
  }

  bool lower(Id user) {
    Inst& inst = module_[user];
    const std::optional<Use> use = find_use(inst);
    if (!use) return false;
    const Choice& choice = choices_.trace(use->chosen).value();
    if (choice.candidates.size() == 1) {
      substitute(user, *use, choice, choice.candidates[0]);
      return true;
    }
    const bool has_value = result_type(inst) && module_.op(inst.type) != Op::TypeVoid;
    if ((has_value && !shape(module_, inst.type).is_data) ||
        choice.candidates.size() > kMaxCandidates ||
        !context_.may_grow_by(choice.candidates.size() * (use->steps.size() + 4))) {
      return false;
    }
    if (choice.diverges && !prepare_for_divergence(module_, user)) return false;

    const IdList copies = branch(user, *use, choice);
    if (!has_value) {
      erase(module_, user);
      return true;
    }
    rewrite(module_, inst, Op::Phi, copies);
    inst.decorations = precision_of(module_, inst);
    inst.is_pinned = false;
    return true;
  }

  /// Puts a region before `user` that has a copy of it for each candidate. Returns the copies.
  IdList branch(Id user, const Use& use, const Choice& choice) {
    const bool is_if = choice.candidates.size() == 2;
    Id selector = choices_.chosen_number(use.chosen);
    if (is_if) {
      const Id first = make_uint(module_, choice.candidates[0].number);
      selector = module_.emit_before(user, Op::IEqual, bool_type(module_), {selector, first});
    }
    const Id opener = emit_selection(module_, user, is_if ? Op::If : Op::Cases, selector);
    module_[opener].location = module_[user].location;
    IdList copies;
    for (const Candidate& candidate : choice.candidates) {
      const bool is_default = &candidate == &choice.candidates.back();
      const Id exit = is_default ? add_arm(module_, opener)
                                 : add_arm(module_, opener, {literal(candidate.number)});
      copies.push_back(module_.insert_before(exit, module_.clone(user)));
      substitute(copies.back(), use, choice, candidate);
    }
    return copies;
  }

  /// Makes `user` take one candidate, through copies of the steps. It may use other choices too.
  void substitute(Id user, const Use& use, const Choice& choice, const Candidate& candidate) {
    const Id value = materialize(user, use, choice, candidate);
    for (Id copy : repeat_steps(module_, user, use.steps, use.operand, value)) {
      module_[copy].is_pinned = false;
    }
    pending_.push_back(user);
  }

  Id materialize(Id position, const Use& use, const Choice& choice, const Candidate& candidate) {
    const Emitter emit{module_, position};
    const Id root = candidate.root;
    Id value = root;
    if (!candidate.path.empty()) {
      IdList indices;
      Id type = value_type(module_, root);
      bool is_in_descriptor = !is_descriptor_array(module_, root);
      bool picks_descriptor = false;
      for (uint32_t at = 0; at < candidate.path.size(); ++at) {
        const Id fixed = candidate.path[at];
        is_in_descriptor |= !is_array_type(module_, type);
        picks_descriptor |= !fixed && !is_in_descriptor;
        indices.push_back(fixed ? fixed : choices_.chosen_index(use.chosen, at));
        type = indexed_type(module_, type, fixed);
      }
      value = emit.chain(root, indices, type);
      if (picks_descriptor) allow_dynamic_index(module_, root);
      if (picks_descriptor && choice.diverges)
        decorate(module_, value, spv::Decoration::NonUniform);
    }
    if (!candidate.is_loaded || use.operand != use.chosen) return value;
    const Id handle = emit(Op::Load, module_.type_of(use.chosen), {value});
    module_[handle].decorations = precision_of(module_, module_[root]);
    return handle;
  }

  Context& context_;
  Module& module_;
  const ResourceTypes& types_;
  Function& function_;
  Choices choices_;
  std::vector<Id> pending_;
};

}  // namespace

bool lower_choices(Context& context, const ResourceTypes& types, Function& function) {
  return ChoiceLowering(context, types, function).run();
}

void isolate_texel_pointers(Module& module, const ResourceTypes& types, Function& function) {
  if (function.keeps_blocks) return;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (inst.op != Op::ImageTexelPointer || !types.points_to_copy(inst.pointer()) ||
        (inst.is_pinned && copied_image(module, inst))) {
      continue;
    }
    const Emitter emit{module, id};
    const Id type = value_type(module, inst.pointer());
    const Id own = create_temporary(module, function, type);
    module[own].is_temporary = false;
    module[own].names = module[root_of(module, inst.pointer())].names;
    emit(Op::Store, {}, {own, emit(Op::Load, type, {inst.pointer()})});
    inst.pointer() = own;
    // Unrolling makes copies that share the variable but not its image, so they must not be merged.
    inst.is_pinned = true;
  }
}

}  // namespace whittle::spirv
