#include "spirv/prepared/outline.h"

#include "spirv/analysis/calls.h"
#include "spirv/interface/spec_constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/variables.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kUnordered = ~0U;

bool is_plain_scalar(const Module& module, Id type) {
  const Shape scalar = shape(module, type);
  return scalar.lanes == 1 && !scalar.is_storage_only;
}

/// Whether `KnownValues` can compute the operation.
bool is_evaluable(Op op, size_t operand_count) {
  const bool is_known = is_lanewise(op) || is_one_of(op, Op::Bitcast, Op::BitFieldUExtract,
                                                     Op::BitFieldSExtract, Op::Select);
  return is_known && operand_count >= 1 && operand_count <= 3;
}

/// Whether -O may keep a global that no code names. Saying so of too many costs only time.
bool may_last(const Module& module, const Settings& settings, Id id) {
  using enum spv::StorageClass;
  const Inst& inst = module[id];
  if (VariableDecl::matches(inst.op)) {
    return settings.preserve_bindings || settings.preserve_interface ||
           has_trait(module, inst, kLinkage) ||
           !is_one_of(VariableDecl(inst).storage(), Private, Uniform, UniformConstant,
                      StorageBuffer, PushConstant);
  }
  if (info(inst.op).category == Category::Constant) {
    return has_trait(module, inst, kBuiltIn) ||
           (settings.preserve_spec_constants && spec_id_of(module, id));
  }
  return !defines_type(inst.op) && inst.op != Op::Undef;
}

}  // namespace

bool Outline::is_possible(const Module& module) {
  const CallGraph calls(module, CallGraph::Roots::Needed);
  const auto is_unfit = [&](const Function& function) {
    return function.keeps_blocks || calls[function.id].is_recursive;
  };
  return !imports_debug_info(module) && std::ranges::none_of(module.functions, is_unfit) &&
         module.is_empty(module.section(Section::Trailer)) &&
         !module.declares(spv::Capability::LongCompositesINTEL);
}

Outline::Outline(const Module& module, const Settings& settings)
    : module(module),
      floats(module),
      place_in_order(module.id_limit(), kUnordered),
      owner_of(module.id_limit(), kNoOwner),
      keeps_all_loops(module.has_workgroup_pointers ||
                      module.declares(spv::Capability::MeshShadingEXT)),
      may_be_known_(module.id_limit()),
      is_pure_(module.functions.size(), true) {
  for_each_instruction(module, [&](Id, const Inst& inst) { add_unlisted(inst); });
  first_in_sections = order.size();
  add_sections(settings);
  first_in_functions = order.size();
  for (const Function& function : module.functions) {
    for_each_in_function(module, function, [&](Id id, const Inst&) { add_to_order(id); });
  }
  const CallGraph calls(module, CallGraph::Roots::Needed);
  for (Id id : calls.callees_first()) {
    add_function(functions.emplace_back(FunctionOutline{&module.function(id), calls[id].is_root}));
  }
}

void Outline::add_to_order(Id id) {
  if (!id || place_in_order[id.index] != kUnordered) return;
  place_in_order[id.index] = order.size();
  order.push_back(id);
}

void Outline::add_unlisted(const Inst& owner) {
  for (Id list : {owner.decorations, owner.names}) {
    for (Id node = list; node && place_in_order[node.index] == kUnordered;
         node = module[node].link()) {
      add_to_order(node);
    }
  }
  add_to_order(owner.location);
  add_to_order(line_of(module, owner.location));
  if (has_interface(owner.op)) add_to_order(owner.link());
}

void Outline::add_sections(const Settings& settings) {
  for (size_t index = 0; index < kSectionCount; ++index) {
    const auto section = static_cast<Section>(index);
    for (Id id : module.list(section)) {
      add_to_order(id);
      section_at.push_back(section);
      if (section != Section::Globals || may_last(module, settings, id)) {
        lasting_declarations.push_back(id);
      }
      const Inst& inst = module[id];
      if (info(inst.op).category != Category::Constant || !is_plain_scalar(module, inst.type))
        continue;
      const bool is_open =
          inst.op == Op::SpecConstantOp ? may_be_fixed(inst) : spec_id_of(module, id).has_value();
      if (is_open) open_scalars.push_back(id);
      may_be_known_[id.index] = is_open || inst.is_constant;
    }
  }
}

bool Outline::may_be_fixed(const Inst& inst) const {
  const bool is_declared = inst.op == Op::SpecConstantOp;
  const Op op = is_declared ? SpecOperation(inst).opcode() : inst.op;
  const std::span<const Id> operands = inst.args(is_declared ? 1 : 0);
  if (!is_evaluable(op, operands.size()) || has_trait(module, inst, ~kRelaxedPrecision))
    return false;
  const auto may_be_known = [&](Id operand) { return may_be_known_[operand.index]; };
  if (op == Op::Select) return operands.size() == 3 && may_be_known(operands.front());
  if (!is_plain_scalar(module, inst.type)) return false;
  const auto is_open = [&](Id operand) {
    return may_be_known(operand) && !module[operand].is_constant;
  };
  return is_one_of(op, Op::LogicalAnd, Op::LogicalOr, Op::BitwiseAnd)
             ? std::ranges::any_of(operands, is_open)
             : std::ranges::all_of(operands, may_be_known);
}

uint32_t Outline::add_owner(Id id, uint32_t outer) {
  outer_owner.push_back(outer);
  return owner_of[id.index] = outer_owner.size() - 1;
}

/// Also notes whether a caller of the function can see the effect.
uint32_t Outline::owner_of_effect(const Inst& inst, const Function& function) {
  if (inst.op == Op::FunctionCall && is_pure_[module.function_index(inst.callee())] &&
      !inst.is_pinned) {
    return kNoOwner;
  }
  if (inst.op == Op::Store && !inst.is_pinned) {
    const Id root = root_of(module, inst.pointer());
    if (is_local_variable(module[root])) return owner_of[root.index];
  }
  if (!is_one_of(inst.op, Op::Return, Op::ReturnValue, Op::Unreachable)) {
    is_pure_[module.function_index(function.id)] = false;
  }
  return owner_of[function.id.index];
}

void Outline::add_function(FunctionOutline& outline) {
  struct Open {
    uint32_t owner;
    uint32_t opener;                ///< Its landmark.
    std::vector<uint32_t> markers;  ///< Those in the current arm, which has not ended yet.
  };
  const Function& function = *outline.function;
  std::vector<Open> open{{add_owner(function.id, kNoOwner), 0, {}}};
  for (Id id : module.list(function.variables)) add_owner(id, open.back().owner);
  std::vector<Landmark>& landmarks = outline.landmarks;
  SideTable<uint32_t> edge_counts(module);
  SideTable<uint32_t> depths(module);
  const auto next_edge = [&](Id label) {
    return edge_counts[label]++ + (module.op(label) == Op::Case ? 1 : 0);
  };
  for (Id id : module.list(function.parameters)) {
    may_be_known_[id.index] = is_plain_scalar(module, module.type_of(id));
  }
  uint32_t label_owner = kNoOwner;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    const auto here = static_cast<uint32_t>(landmarks.size());
    owner_of[id.index] = inst.op == Op::Phi ? label_owner : open.back().owner;
    if (effect(inst.op) <= Effect::Inert && !inst.is_pinned) {
      if (inst.op != Op::Phi && !may_be_fixed(inst)) continue;
      may_be_known_[id.index] = is_plain_scalar(module, inst.type);
    }
    landmarks.push_back({id});
    if (is_opener(inst.op)) {
      depths[id] = open.size() - 1;
      open.push_back({add_owner(id, open.back().owner), here, {}});
    }
    if (is_marker(inst.op)) label_owner = open.back().owner;
    if (inst.op == Op::End) {
      landmarks[open.back().opener].end = here;
      const bool may_wait = keeps_all_loops || !edge_counts.contains(id);
      if (module.op(inst.link()) == Op::Loop && may_wait) {
        is_pure_[module.function_index(function.id)] = false;
      }
      open.pop_back();
    }
    if (is_marker(inst.op)) open.back().markers.push_back(here);
    const bool is_effect = effect(inst.op) > Effect::Inert || inst.is_pinned;
    if (is_effect && !is_marker(inst.op) && !is_one_of(inst.op, Op::Exit, Op::Latch)) {
      landmarks.back().owner = owner_of_effect(inst, function);
    }
    if (!is_terminator(inst.op)) continue;
    for (const uint32_t marker : std::exchange(open.back().markers, {})) {
      landmarks[marker].terminator = here;
    }
    if (inst.op == Op::Exit) {
      landmarks.back().edge = next_edge(inst.link());
      landmarks.back().target_depth = depths[module[inst.link()].link()];
    } else if (inst.op == Op::Latch && Latch(inst).is_conditional()) {
      landmarks.back().edge = next_edge(module[inst.link()].link());
    }
  }
}

}  // namespace whittle::spirv
