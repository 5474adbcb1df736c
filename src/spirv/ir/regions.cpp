#include "spirv/ir/regions.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/types.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// The marker that starts the arm before the one that `marker` starts, or else the opener.
Id previous_arm(const Module& module, Id marker) {
  Id id = module.prev(marker);
  for (; !is_marker(module.op(id)) || module.op(id) == Op::End; id = module.prev(id)) {
    if (module.op(id) == Op::End) id = module[id].link();
  }
  return id;
}

/// The edge from the opener, for the labels that have one.
IdList entry_edge(const Module& module, Id label) {
  if (module.op(label) == Op::Loop) return {label};
  return module.op(label) == Op::Case ? IdList{module[label].link()} : IdList{};
}

/// Calls `visit(label, source)` for each Exit, and for both ways on from a Latch.
template <typename Visit>
void for_each_jump(const Module& module, Id before, Id after, const Visit& visit) {
  for (Id id : module.between(before, after)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Exit || inst.op == Op::Latch) visit(inst.link(), id);
    if (inst.op == Op::Latch && Latch(inst).is_conditional()) visit(module[inst.link()].link(), id);
  }
}

/// All loads stand before any store of the next trip, so phis that swap values stay correct.
void store_on_edges(Module& module, Function& function, Id label, const IdList& edges) {
  for (Id id : phis(module, label)) {
    Inst& phi = module[id];
    const Id variable = create_temporary(module, function, phi.type);
    module[variable].decorations = precision_of(module, phi);
    module[variable].names = phi.names;
    for (uint32_t edge = 0; edge < edges.size(); ++edge) {
      module.emit_before(edges[edge], Op::Store, {}, {variable, phi[edge]});
    }
    phi.op = Op::Load;
    module.set_operands(phi, {variable});
  }
}

}  // namespace

Id next_arm(const Module& module, Id marker) {
  Id id = module.next(marker);
  for (; !is_terminator(module.op(id)); id = module.next(id)) {
    if (is_opener(module.op(id))) id = module[id].link();
  }
  return module.next(id);
}

Id case_for(const Module& module, Id cases, uint64_t selector) {
  const Inst& inst = module[cases];
  const uint32_t width = shape_of(module, inst.condition()).width;
  Id taken;
  for (Id arm = inst.next; arm != inst.link(); arm = next_arm(module, arm)) {
    const Inst& label = module[arm];
    if (label.is_default && !taken) taken = arm;
    for (uint64_t value : case_literals(label, width)) {
      if (value == selector) taken = arm;
    }
  }
  return taken;
}

std::optional<Guard> as_guard(const Module& module, Id opener) {
  const Id end = module[opener].link();
  const Inst& on_true = module[module.next(opener)];
  const Inst& on_false = module[module.prev(end)];
  if (on_true.op != Op::Exit || on_false.op != Op::Exit || on_true.next != on_false.prev ||
      (on_true.link() == end) == (on_false.link() == end) || has_phis(module, end)) {
    return std::nullopt;
  }
  return on_true.link() == end ? Guard{on_false.link(), false} : Guard{on_true.link(), true};
}

Id create_region(Module& module, Op op, Operands operands, LiteralMask literals) {
  const Id opener = module.create(op, {}, operands, literals);
  module[opener].link() = module.create(Op::End, opener);
  return opener;
}

void emit_guard(Module& module, Id position, Id condition, Id label) {
  const Id guard = create_region(module, Op::If, {condition, literal(0)}, literals_from(1));
  const Id end = module[guard].link();
  module.insert_before(position, guard);
  module.emit_before(position, Op::Exit, label);
  module.emit_before(position, Op::Else, guard);
  module.emit_before(position, Op::Exit, end);
  module.insert_before(position, end);
}

void Cloner::copy(Id before, Id after, Id position) {
  for (Id id : module_.between(before, after)) {
    const Id copy = module_.insert_before(position, module_.clone(id));
    substitute(id, copy);
    copies_.push_back(copy);
  }
}

Id Cloner::mapped(Id id) const {
  const Id* image = images_.find(id);
  return image != nullptr ? *image : id;
}

void Cloner::finish() {
  for (Id id : copies_) {
    Inst& inst = module_[id];
    inst.for_each_id([&](Id& operand) { operand = mapped(module_.resolve(operand)); });
    if (effect(inst.op) >= Effect::Terminator) inst.link() = mapped(inst.link());
  }
  images_.clear();
  copies_.clear();
}

Id create_temporary(Module& module, Function& function, Id type) {
  constexpr auto kStorage = spv::StorageClass::Function;
  const Id variable = module.create(Op::Variable, pointer_type(module, kStorage, type),
                                    {literal(kStorage)}, /*literals=*/0b01);
  module[variable].is_temporary = true;
  return module.append(function.variables, variable);
}

void demote_phis(Module& module, Function& function, Id label) {
  if (!has_phis(module, label)) return;
  const bool is_loop = module.op(label) == Op::Loop;
  const Id opener = is_loop ? label : module[label].link();
  const Id start = module.op(label) == Op::Case ? previous_arm(module, label) : opener;
  IdList edges = entry_edge(module, label);
  for_each_jump(module, start, is_loop ? module[label].link() : label, [&](Id target, Id source) {
    if (target == label) edges.push_back(source);
  });
  store_on_edges(module, function, label, edges);
}

void demote_phis(Module& module, Function& function, std::span<const Id> labels, Id before,
                 Id after) {
  SideTable<IdList> edges(module);
  for (Id label : labels) {
    if (has_phis(module, label)) edges[label] = entry_edge(module, label);
  }
  if (edges.empty()) return;
  for_each_jump(module, before, after, [&](Id target, Id source) {
    if (IdList* sources = edges.find(target)) sources->push_back(source);
  });
  for (Id label : edges.keys()) store_on_edges(module, function, label, edges[label]);
}

IdList reachable_returns(const Module& module, const Function& function) {
  IdList returns;
  SparseSet reached_labels(module);
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Exit) reached_labels.insert(Exit(inst).label());
    if (inst.op == Op::Latch && Latch(inst).is_conditional()) reached_labels.insert(inst.next);
    if (inst.op != Op::Return && inst.op != Op::ReturnValue) continue;
    if (!is_one_of(module.op(inst.prev), Op::End, Op::Continuing) ||
        reached_labels.contains(inst.prev)) {
      returns.push_back(id);
    }
  }
  return returns;
}

}  // namespace whittle::spirv
