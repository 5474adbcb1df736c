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

class EscapeDemoter {
 public:
  EscapeDemoter(Module& module, Function& function, std::span<const Id> regions, Id before,
                Id after)
      : module_(module),
        function_(function),
        before_(before),
        after_(after),
        regions_(module),
        places_(module) {
    for (Id region : regions) regions_.insert(region);
  }

  void run() {
    note_places();
    // A phi uses its operands on the edges, which is where its temporary's stores go.
    IdList labels;
    Id label;
    for (Id id : module_.between(before_, after_)) {
      const Inst& inst = module_[id];
      if (is_marker(inst.op)) label = id;
      if (inst.op == Op::Exit && module_.is_kernel && escapes(id, inst.link()) &&
          has_phis(module_, inst.link())) {
        labels.push_back(inst.link());
      }
      if (inst.op != Op::Phi || (!labels.empty() && labels.back() == label)) continue;
      if (inst.any_id([&](Id value) { return escapes(value, id); })) labels.push_back(label);
    }
    demote_phis(module_, function_, Operands(labels), before_, after_);
    if (!labels.empty()) note_places();

    for (Id id : module_.between(before_, after_)) {
      if (module_.op(id) == Op::DebugInst) {
        drop_if_stale(id);
      } else if (module_.op(id) != Op::Phi) {
        reload_operands(id);
      }
    }
  }

 private:
  struct Place {
    uint32_t position = 0;
    Id region;  ///< The innermost of `regions_` around it.
    Id temporary;
  };

  void note_places() {
    places_.clear();
    IdList open{Id{}};
    uint32_t position = 0;
    for (Id id : module_.between(before_, after_)) {
      Inst& inst = module_[id];
      module_.resolve_operands(inst);
      if (is_opener(inst.op) && regions_.contains(id)) open.push_back(id);
      if (inst.op == Op::End && inst.link() == open.back()) open.pop_back();
      places_[id] = {++position, open.back()};
    }
  }

  /// Whether `user` lies outside the region around `value`.
  bool escapes(Id value, Id user) const {
    const Id region = places_.get(value).region;
    if (!region) return false;
    const uint32_t position = places_.get(user).position;
    return position < places_.get(region).position ||
           position > places_.get(module_[region].link()).position;
  }

  void drop_if_stale(Id id) {
    if (module_[id].any_id([&](Id value) { return escapes(value, id); }))
      forget_described_value(module_, id);
  }

  void reload_operands(Id user) {
    IdList pending{user};
    while (!pending.empty()) {
      const Id id = pending.back();
      pending.pop_back();
      module_[id].for_each_id([&](Id& operand) {
        if (!escapes(operand, user)) return;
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
    Id& variable = places_[value].temporary;
    if (variable) return variable;
    variable = create_temporary(module_, function_, module_.type_of(value));
    const Id last = module_.op(value) == Op::Phi ? last_phi(module_, value) : value;
    module_.emit_before(module_.next(last), Op::Store, {}, {variable, value});
    return variable;
  }

  Module& module_;
  Function& function_;
  Id before_;
  Id after_;
  SparseSet regions_;
  SideTable<Place> places_;
};

}  // namespace

void demote_escaping_values(Module& module, Function& function, std::span<const Id> regions,
                            Id before, Id after) {
  EscapeDemoter(module, function, regions, before, after).run();
}

bool can_demote(const Module& module, const Inst& value) {
  if (value.is_global ||
      (value.op != Op::Load && value.op != Op::CopyObject && value.op != Op::FunctionCall)) {
    return true;
  }
  const Shape type = shape(module, value.type);
  return type.is_data || is_pointer(module, value.type) ||
         (!type.is_storage_only && must_recompute(module, value));
}

bool can_demote_escaping_values(const Module& module, const Function& function) {
  // The innermost region around each value that cannot be demoted.
  SideTable<Id> regions(module);
  SparseSet closed(module);
  const auto escapes = [&](Id value) { return closed.contains(regions.get(value)); };
  IdList open{Id{}};
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (!regions.empty() && inst.op != Op::Phi && inst.op != Op::DebugInst && inst.any_id(escapes))
      return false;
    if (is_opener(inst.op) && inst.op != Op::If) {
      open.push_back(id);
    } else if (inst.op == Op::End && inst.link() == open.back()) {
      if (!regions.empty()) closed.insert(inst.link());
      open.pop_back();
    } else if (open.back() && !can_demote(module, inst)) {
      regions[id] = open.back();
    }
  }
  return true;
}

}  // namespace whittle::spirv
