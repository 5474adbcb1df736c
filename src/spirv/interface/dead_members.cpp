#include "spirv/interface/dead_members.h"

#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/variables.h"

namespace whittle::spirv {
namespace {

using spv::StorageClass;

bool constructs(Op op) {
  return is_one_of(op, Op::CompositeConstruct, Op::ConstantComposite, Op::SpecConstantComposite);
}

/// Whether the instruction handles a struct without depending on which members it has.
bool ignores_members(Op op) {
  using enum Op;
  return is_one_of(op, ConstantNull, Undef, CopyObject, Phi, Select, Function, FunctionParameter,
                   FunctionCall, ReturnValue, DebugInst);
}

class MemberRemover {
 public:
  explicit MemberRemover(Module& module)
      : module_(module), whole_(module), live_(module), new_indices_(module) {}

  void run() {
    for (Id id : module_.list(Section::Globals)) {
      if (module_.op(id) == Op::TypeStruct) live_[id].resize(module_[id].count);
    }
    for_each_instruction(module_, [&](Id id, Inst& inst) { find_live_members(id, inst); });
    for (Id type : live_.keys()) {
      // A struct keeps at least one member.
      std::vector<bool>& is_live = live_[type];
      if (!is_live.empty() && std::ranges::count(is_live, true) == 0) is_live[0] = true;
      uint32_t kept = 0;
      for (const bool stays : is_live) new_indices_[type].push_back(stays ? kept++ : 0);
    }
    for_each_instruction(module_, [&](Id, Inst& inst) { renumber(inst); });
    for (Id type : live_.keys()) {
      if (std::ranges::count(live_[type], false) > 0) keep_members(module_, type, live_[type]);
    }
    finish_edits(module_);
  }

 private:
  /// Calls `visit(struct type, member, operand)` for each member that `inst` selects, and returns
  /// whether it is an instruction that selects.
  template <typename Visit>
  bool for_each_selection(const Inst& inst, const Visit& visit) const {
    const auto follow = [&](Id type, std::span<const Id> path) {
      for (const Id& step : path) {
        const uint64_t index =
            is_access_chain(inst.op) ? integer_value(module_, step).value_or(0) : step.index;
        if (module_.op(type) == Op::TypeStruct && index < module_[type].count)
          visit(type, index, step);
        type = member_type(module_, type, index);
      }
      return true;
    };
    if (inst.op == Op::CompositeInsert) {
      return follow(module_.type_of(Insert(inst).composite()), Insert(inst).path());
    }
    if (inst.op == Op::CompositeExtract) {
      return follow(module_.type_of(Extract(inst).composite()), Extract(inst).path());
    }
    return (is_access_chain(inst.op) || inst.op == Op::ArrayLength) &&
           follow(value_type(module_, inst.pointer()), inst.indices());
  }

  void keep_whole(Id root) {
    IdList pending{root};
    while (!pending.empty()) {
      const Id type = pending.back();
      pending.pop_back();
      if (info(module_.op(type)).category != Category::Type || !whole_.insert(type)) continue;
      if (module_.op(type) == Op::TypeStruct) live_[type].assign(module_[type].count, true);
      module_[type].for_each_id([&](Id part) { pending.push_back(part); });
    }
  }

  bool is_seen_only_in_parts(Id variable) const {
    switch (storage_of(module_, variable)) {
      case StorageClass::Function:
      case StorageClass::Private:
      case StorageClass::PushConstant: return true;
      case StorageClass::Workgroup:
        return !module_.declares(spv::Capability::WorkgroupMemoryExplicitLayoutKHR);
      case StorageClass::Uniform: return is_read_only(module_, variable);
      default: return false;
    }
  }

  void find_live_members(Id id, const Inst& inst) {
    const auto mark = [&](Id type, uint64_t member, Id) { live_[type][member] = true; };
    if (for_each_selection(inst, mark) || constructs(inst.op) || ignores_members(inst.op)) return;
    if (inst.op == Op::TypePointer &&
        storage_class(module_, id) == StorageClass::PhysicalStorageBuffer) {
      keep_whole(id);
    }
    if (info(inst.op).category == Category::Type) return;
    if (inst.op == Op::Variable) {
      if (!is_seen_only_in_parts(id)) keep_whole(inst.type);
      return;
    }
    if (MemoryAccess::matches(inst.op)) {
      const Id value = inst.op == Op::Load ? inst.type : module_.type_of(inst.stored());
      if (value == value_type(module_, inst.pointer())) return;
    }
    if (info(inst.op).has_type) keep_whole(inst.type);
    inst.for_each_id([&](Id operand) {
      keep_whole(info(module_.op(operand)).has_type ? module_.type_of(operand) : operand);
    });
  }

  void renumber(Inst& inst) {
    for_each_selection(inst, [&](Id type, uint64_t member, const Id& step) {
      const uint32_t index = new_indices_[type][member];
      module_.set(step, is_access_chain(inst.op) ? make_splat(module_, module_.type_of(step), index)
                                                 : literal(index));
    });
    if (!constructs(inst.op) || module_.op(inst.type) != Op::TypeStruct) return;
    const std::vector<bool>& is_live = live_[inst.type];
    IdList members;
    for (uint32_t i = 0; i < inst.count && i < is_live.size(); ++i) {
      if (is_live[i]) members.push_back(inst[i]);
    }
    module_.set_operands(inst, members);
  }

  Module& module_;
  SparseSet whole_;                    ///< The types that keep all their members, at any depth.
  SideTable<std::vector<bool>> live_;  ///< For each struct, which members stay.
  SideTable<std::vector<uint32_t>> new_indices_;
};

}  // namespace

void remove_dead_members(Module& module) {
  // In these, code outside the module or the size of a struct can tell.
  for (spv::Capability capability :
       {spv::Capability::Kernel, spv::Capability::Addresses, spv::Capability::Linkage,
        spv::Capability::LongCompositesINTEL}) {
    if (module.declares(capability)) return;
  }
  MemberRemover(module).run();
}

}  // namespace whittle::spirv
