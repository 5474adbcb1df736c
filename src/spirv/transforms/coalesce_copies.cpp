#include "spirv/transforms/coalesce_copies.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

/// One forward walk. Positions count instructions, from one.
class CopyCoalescer {
 public:
  explicit CopyCoalescer(Module& module)
      : module_(module), variables_(module), opened_at_(module) {}

  bool run(Function& function) {
    for (Id id : module_.list(function.variables)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::Variable && is_aggregate(module_, value_type(module_, id))) {
        variables_[id].last_use = inst.initializer() ? ++position_ : 0;
      }
    }
    if (variables_.keys().size() < 2) return false;
    for (Id id : module_.list(function.body)) visit(id, module_[id]);

    bool changed = false;
    for (Id copy : variables_.keys()) {
      const Variable& state = variables_[copy];
      if (!state.copy_out || state.last_use != state.copied_out_at) continue;
      module_.unlink(state.copy_in);
      module_.unlink(state.copy_out);
      module_.replace(copy, state.source);
      changed = true;
    }
    if (changed) module_.resolve_list(function.body);
    return changed;
  }

 private:
  struct Variable {
    uint32_t last_use = 0;
    // Where its first use copies another variable into it.
    Id source;
    Id copy_in;
    uint32_t copied_in_at = 0;  ///< The position of the load.
    uint32_t arm = 0;
    // Where it has been copied back.
    Id copy_out;
    uint32_t copied_out_at = 0;
  };
  struct Arm {
    uint32_t start;
    /// The position of the last exit that leaves it, from any depth.
    uint32_t last_exit = 0;
  };

  /// The variable that the store copies whole, right after loading it, or none.
  Id copied_variable(const Inst& store) const {
    const Inst& load = module_[store.stored()];
    Id before = store.prev;
    while (module_.op(before) == Op::DebugInst) before = module_.prev(before);
    const bool is_copy =
        load.op == Op::Load && before == store.stored() && !load.is_pinned && !store.is_pinned &&
        variables_.contains(load.pointer()) && variables_.contains(store.pointer()) &&
        module_.type_of(load.pointer()) == module_.type_of(store.pointer()) &&
        module_[load.pointer()].decorations == module_[store.pointer()].decorations;
    return is_copy && load.pointer() != store.pointer() ? load.pointer() : Id{};
  }

  void note_copy(Id store, Id to, Id from) {
    Variable& target = variables_[to];
    Variable& origin = variables_[from];
    if (target.last_use == 0) {
      target = {.source = from,
                .copy_in = store,
                .copied_in_at = origin.last_use,
                .arm = arms_.back().start};
    } else if (origin.source == to && !origin.copy_out && origin.arm == arms_.back().start &&
               target.last_use == origin.copied_in_at &&
               arms_.back().last_exit < origin.copied_in_at) {
      origin.copy_out = store;
      origin.copied_out_at = origin.last_use;
    }
  }

  void visit(Id id, const Inst& inst) {
    ++position_;
    if (is_marker(inst.op)) {
      if (!is_opener(inst.op)) arms_.pop_back();
      if (is_opener(inst.op)) opened_at_[id] = position_;
      if (inst.op != Op::End) arms_.push_back({position_});
    } else if (inst.op == Op::Exit) {
      const uint32_t left = opened_at_.get(module_[inst.link()].link());
      for (size_t i = arms_.size(); arms_[--i].start >= left;) arms_[i].last_exit = position_;
    } else if (inst.op == Op::Store) {
      if (const Id from = copied_variable(inst)) note_copy(id, inst.pointer(), from);
    }
    // A chain accesses nothing. What uses it counts for its root.
    if (inst.op == Op::DebugInst || is_access_chain(inst.op)) return;
    for_each_possible_pointer(inst, [&](Id operand) {
      if (Variable* used = variables_.find(root_of(module_, operand))) used->last_use = position_;
    });
  }

  Module& module_;
  SideTable<Variable> variables_;
  SideTable<uint32_t> opened_at_;
  std::vector<Arm> arms_{Arm{0}};
  uint32_t position_ = 0;
};

}  // namespace

bool coalesce_copies(const Context& context, Function& function) {
  // Where pointers can be stored, a variable has uses that do not name it.
  return !context.has_one_memory && CopyCoalescer(context.module).run(function);
}

}  // namespace whittle::spirv
