#include "spirv/ir/escaping_values.h"

#include "spirv/ir/debug_info.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

/// No phi may choose a pointer or an image, so these are made again where they are used.
bool must_recompute(const Module& module, const Inst& inst) {
  if (shape(module, inst.type).is_data) return false;
  if (inst.op != Op::Load) return is_mergeable(inst.op);
  return holds_handles(storage_class(module, module.type_of(inst.pointer())));
}

/// An instruction's `scratch` is its position, and its `cache` the innermost of the regions around
/// it.
class EscapeDemoter {
 public:
  EscapeDemoter(Module& module, Function& function, std::span<const Id> regions, Id before,
                Id after)
      : module_(module), function_(function), regions_(regions), before_(before), after_(after) {}

  void run() {
    number();
    // A phi uses its operands on the edges, which is where its temporary's stores go.
    IdList labels;
    Id label;
    for (Id id : module_.between(before_, after_)) {
      const Inst& inst = module_[id];
      if (is_marker(inst.op)) label = id;
      if (inst.op != Op::Phi || (!labels.empty() && labels.back() == label)) continue;
      if (std::ranges::any_of(inst.args(), [&](Id value) { return escapes(value, inst.scratch); }))
        labels.push_back(label);
    }
    demote_phis(module_, function_, Operands(labels), before_, after_);
    if (!labels.empty()) number();

    for (Id id : module_.between(before_, after_)) {
      if (module_.op(id) == Op::DebugInst) {
        drop_if_stale(id);
      } else if (module_.op(id) != Op::Phi) {
        reload_operands(id);
      }
    }
  }

 private:
  void number() {
    members_.assign(1, Id{});
    for (Id id : module_.between(before_, after_)) module_[id].cache = 0;
    for (Id region : regions_) module_[region].cache = 1;
    IdList open{Id{}};
    for (Id id : module_.between(before_, after_)) {
      Inst& inst = module_[id];
      module_.resolve_operands(inst);
      inst.scratch = static_cast<uint32_t>(members_.size());
      members_.push_back(id);
      if (is_opener(inst.op) && inst.cache != 0) open.push_back(id);
      if (inst.op == Op::End && inst.link() == open.back()) open.pop_back();
      inst.cache = open.back().index;
    }
    temporaries_.assign(members_.size(), Id{});
  }

  bool escapes(Id value, uint32_t use_position) const {
    const Inst& inst = module_[value];
    if (inst.scratch >= members_.size() || members_[inst.scratch] != value || inst.cache == 0)
      return false;
    const Inst& opener = module_[Id{inst.cache}];
    return use_position < opener.scratch || use_position > module_[opener.link()].scratch;
  }

  void drop_if_stale(Id id) {
    if (module_[id].any_id([&](Id value) { return escapes(value, module_[id].scratch); }))
      forget_described_value(module_, id);
  }

  void reload_operands(Id user) {
    const uint32_t position = module_[user].scratch;
    IdList pending{user};
    while (!pending.empty()) {
      const Id id = pending.back();
      pending.pop_back();
      module_[id].for_each_id([&](Id& operand) {
        if (!escapes(operand, position)) return;
        if (must_recompute(module_, module_[operand])) {
          operand = module_.insert_before(id, module_.clone(operand));
          pending.push_back(operand);
        } else {
          operand =
              module_.emit_before(id, Op::Load, module_.type_of(operand), {temporary_for(operand)});
        }
      });
    }
  }

  Id temporary_for(Id value) {
    Id& variable = temporaries_[module_[value].scratch];
    if (variable) return variable;
    variable = create_temporary(module_, function_, module_.type_of(value));
    const Id last = module_.op(value) == Op::Phi ? last_phi(module_, value) : value;
    module_.emit_before(module_.next(last), Op::Store, {}, {variable, value});
    return variable;
  }

  Module& module_;
  Function& function_;
  std::span<const Id> regions_;
  Id before_;
  Id after_;
  std::vector<Id> members_;
  std::vector<Id> temporaries_;
};

}  // namespace

void demote_escaping_values(Module& module, Function& function, std::span<const Id> regions,
                            Id before, Id after) {
  EscapeDemoter(module, function, regions, before, after).run();
}

bool is_tied_to_its_place(const Module& module, const Inst& value) {
  if (value.is_global ||
      (value.op != Op::Load && value.op != Op::CopyObject && value.op != Op::FunctionCall)) {
    return false;
  }
  const Shape type = shape(module, value.type);
  return !type.is_data && !is_pointer(module, value.type) &&
         (type.is_storage_only || !must_recompute(module, value));
}

bool can_demote_escaping_values(const Module& module, const Function& function) {
  // The `cache` of a tied value is the region around it, and that of an opener whether it is open.
  const auto is_tied = [&](const Inst& inst) { return is_tied_to_its_place(module, inst); };
  IdList open{Id{}};
  bool has_tied_values = false;
  bool escapes = false;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (has_tied_values && inst.op != Op::Phi && inst.op != Op::DebugInst) {
      inst.for_each_id([&](Id operand) {
        const Inst& value = module[operand];
        escapes |= is_tied(value) && value.cache != 0 && module[Id{value.cache}].cache == 0;
      });
    }
    if (is_opener(inst.op) && inst.op != Op::If) {
      inst.cache = 1;
      open.push_back(id);
    } else if (inst.op == Op::End && inst.link() == open.back()) {
      module[inst.link()].cache = 0;
      open.pop_back();
    } else if (is_tied(inst)) {
      inst.cache = open.back().index;
      has_tied_values |= inst.cache != 0;
    }
  }
  return !escapes;
}

}  // namespace whittle::spirv
