#include "spirv/transforms/split_aggregates.h"

#include "spirv/analysis/byte_copies.h"
#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"
#include "support/flat_map.h"

namespace whittle::spirv {
namespace {

/// A load or store of the whole becomes one for each member, which pays only up to a point.
constexpr uint32_t kMaxCopiedMembers = 100;
/// Unrolling and inlining may give a variable any number of DebugDeclares. Each member gets a copy
/// of only the last few.
constexpr size_t kMaxRepeatedDeclarations = 4;

class Splitter {
 public:
  Splitter(Context& context, Function& function)
      : context_(context), module_(context.module), function_(function) {}

  bool run() {
    for (Id id : module_.list(function_.variables)) {
      if (module_.op(id) == Op::Variable) consider(id);
    }
    if (worklist_.empty()) return false;
    for (Id id : module_.list(function_.body)) {
      if (may_use_pointer(module_.op(id))) scan(id);
      if (given_up_ == worklist_.size()) return false;
    }

    bool changed = false;
    while (!worklist_.empty()) {
      const Id variable = worklist_.back();
      worklist_.pop_back();
      if (!is_tracked(variable) || !can_split(variable)) continue;
      split(variable);
      changed = true;
    }
    return changed;
  }

 private:
  /// Whether it is a candidate, or a chain into one.
  bool is_tracked(Id id) const { return list_of_.get(id) != 0; }
  void track(Id pointer) {
    users_.emplace_back();
    list_of_[pointer] = static_cast<uint32_t>(users_.size());
  }
  auto& users(Id pointer) { return users_[list_of_.get(pointer) - 1]; }

  void consider(Id variable) {
    const Id type = value_type(module_, variable);
    if (!is_aggregate(module_, type) || !member_count(module_, type) || exceeds_limit(type)) return;
    track(variable);
    worklist_.push_back(variable);
  }

  bool exceeds_limit(Id type) {
    const uint32_t limit = context_.task().max_split_members;
    if (limit == 0 || !is_aggregate(module_, type)) return false;
    if (const bool* known = exceeds_limit_.find(type)) return *known;
    const bool exceeds = member_count(module_, type).value_or(0) > limit ||
                         module_[type].any_id([&](Id part) { return exceeds_limit(part); });
    return exceeds_limit_[type] = exceeds;
  }

  void scan(Id id) {
    Inst& inst = module_[id];
    if (inst.op == Op::Phi) {
      // Its operands may not have been scanned yet.
      if (is_pointer(module_, inst.type)) worklist_.clear();
      return;
    }
    // An array that is indexed by a varying value is the usual survivor, and needs no further look.
    if (is_access_chain(inst.op) && !inst.indices().empty() &&
        !module_[Chain(inst).first_index()].is_constant &&
        is_local_variable(module_[inst.pointer()]) && !context_.has_physical_addressing) {
      given_up_ += std::exchange(list_of_[inst.pointer()], 0) != 0;
      return;
    }
    if (inst.op == Op::CopyMemory && !inst.is_pinned &&
        (is_tracked(MemoryCopy(inst).target()) || is_tracked(MemoryCopy(inst).source()))) {
      lower_copy(id);
    }
    for_each_possible_pointer(inst, [&](Id operand) {
      if (!is_tracked(operand)) return;
      users(operand).push_back(id);
      if (context_.has_physical_addressing && !stays_in_member(inst, operand))
        users(root_of(module_, operand)).push_back({});
    });
    if (is_access_chain(inst.op) && is_tracked(inst.pointer())) track(id);
  }

  /// Arithmetic on a physical pointer, or an index out of range, steps from one member to the next.
  bool stays_in_member(const Inst& user, Id pointer) const {
    if (is_access_chain(user.op)) {
      return leads_within(module_, value_type(module_, pointer), user.indices());
    }
    return user.op == Op::Load || user.op == Op::DebugInst ||
           (user.op == Op::Store && user.stored() != pointer);
  }

  void lower_copy(Id id) {
    Inst& copy = module_[id];
    const Id source = MemoryCopy(copy).source();
    const Id type = value_type(module_, source);
    if (!type || MemoryCopy(copy).has_memory_operands()) return;
    if (context_.has_physical_addressing && !ByteCopies(module_).can_load_and_store(type)) return;
    const Id load = module_.emit_before(id, Op::Load, type, {source});
    scan(load);
    copy.op = Op::Store;
    copy.stored() = load;
  }

  bool can_split(Id variable) {
    const Inst& inst = module_[variable];
    const Id type = pointee(module_, inst.type);
    const std::optional<uint32_t> size = member_count(module_, type);
    if (!size || (inst.initializer() && !module_[inst.initializer()].is_constant)) return false;
    // The members of a packed struct would get less alignment than their types need.
    if (has_decoration(module_, type, spv::Decoration::CPacked)) return false;
    // Handles cannot pass through a phi inside a struct, so splitting such a struct always pays.
    bool is_worthwhile = !shape(module_, type).is_data;
    uint64_t copies = 0;
    for (Id id : users(variable)) {
      const Inst& user = module_[id];
      if (is_access_chain(user.op) && !user.indices().empty() &&
          !has_trait(module_, user, kOpaqueMeaning)) {
        if (integer_value(module_, Chain(user).first_index()).value_or(*size) >= *size)
          return false;
        is_worthwhile = true;
      } else if (user.op == Op::Load || (user.op == Op::Store && user.stored() != variable)) {
        if (user.is_pinned || MemoryAccess(user).has_memory_operands()) return false;
        ++copies;
      } else if (user.op != Op::DebugInst) {
        return false;
      }
    }
    if (!is_worthwhile || (inst.initializer() && !shape_of(module_, inst.initializer()).is_data))
      return false;
    if (copies > 0 && *size > kMaxCopiedMembers && context_.goal != Goal::Legalize) return false;
    return context_.may_grow_by(copies * *size / 2);
  }

  void split(Id variable) {
    members_.clear();
    declarations_.clear();
    const auto old_users = std::move(users(variable));
    for (Id id : old_users) {
      // Only in this set can a declaration name a member.
      if (is_debug(module_[id], DebugOp::Declare) &&
          module_.instruction_set(module_[id][debug_operand::kSet]) == InstructionSet::ShaderDebug)
        declarations_.push_back(id);
    }
    for (Id id : old_users) {
      const Op op = module_.op(id);
      if (op == Op::Load) split_load(id, variable);
      if (op == Op::Store) split_store(id, variable);
      if (is_access_chain(op)) shorten_chain(id, variable);
    }
    for (Id id : old_users) {
      if (module_.op(id) == Op::DebugInst) module_.unlink(id);
    }
    module_.unlink(variable);
  }

  Id member_variable(Id whole, uint32_t index) {
    if (const Id* found = members_.find(index)) return *found;
    const Id type = member_type(module_, value_type(module_, whole), index);
    const Id id = members_[index] = module_.insert_before(whole, module_.clone(whole));
    Inst& variable = module_[id];
    variable.type = pointer_type(module_, spv::StorageClass::Function, type);
    variable.decorations = precision_of(module_, variable);
    // An access to the member may count on the alignment of the whole.
    if (const Id alignment = find_decoration(module_, whole, spv::Decoration::Alignment)) {
      add_decoration(module_, id, alignment);
    }
    if (const Id initializer = variable.initializer()) {
      const Id part = constant_member(module_, initializer, index);
      variable.operand(1) = part ? part : module_.intern(Op::ConstantNull, type);
      if (module_.op(part) == Op::Undef) variable.count = 1;
    }
    if (has_addresses_ && holds_addresses(type))
      decorate(module_, id, spv::Decoration::AliasedPointer);
    track(id);
    if (is_aggregate(module_, type)) worklist_.push_back(id);

    const size_t repeated = std::min(declarations_.size(), kMaxRepeatedDeclarations);
    for (Id declaration : std::span(declarations_.end() - repeated, repeated)) {
      const Id part = module_.insert_before(declaration, module_.clone(declaration));
      IdList operands(module_[declaration].args());
      std::ranges::replace(operands, whole, id);
      operands.push_back(make_uint(module_, index));
      module_.set_operands(module_[part], operands);
      users(id).push_back(part);
    }
    return id;
  }

  bool holds_addresses(Id type) const {
    type = innermost_element(module_, type);
    return is_pointer(module_, type) &&
           storage_class(module_, type) == spv::StorageClass::PhysicalStorageBuffer;
  }

  void split_load(Id id, Id whole) {
    Inst& load = module_[id];
    IdList parts;
    for (uint32_t i = 0; i < *member_count(module_, load.type); ++i) {
      const Id member = member_variable(whole, i);
      parts.push_back(
          module_.emit_before(id, Op::Load, member_type(module_, load.type, i), {member}));
      users(member).push_back(parts.back());
    }
    rewrite(module_, load, Op::CompositeConstruct, parts);
  }

  void split_store(Id id, Id whole) {
    const Id value = module_[id].stored();
    const Emitter emit{module_, id};
    for (uint32_t i = 0; i < *member_count(module_, module_.type_of(value)); ++i) {
      const Id member = member_variable(whole, i);
      users(member).push_back(emit(Op::Store, {}, {member, emit.extract(value, i)}));
    }
    module_.unlink(id);
  }

  void shorten_chain(Id id, Id whole) {
    Inst& chain = module_[id];
    const Id member = member_variable(
        whole, static_cast<uint32_t>(*integer_value(module_, Chain(chain).first_index())));
    ++chain.operands;
    --chain.count;
    chain.pointer() = member;
    if (!chain.indices().empty()) return users(member).push_back(id);
    for (Id user : users(id)) {
      module_[user].for_each_id([&](Id& operand) {
        if (operand == id) operand = member;
      });
      users(member).push_back(user);
    }
    module_.unlink(id);
  }

  Context& context_;
  Module& module_;
  Function& function_;
  const bool has_addresses_ = module_.declares(spv::Capability::PhysicalStorageBufferAddresses);
  std::vector<Id> worklist_;
  size_t given_up_ = 0;                   ///< Of the variables in `worklist_`, during the scan.
  SideTable<uint32_t> list_of_{module_};  ///< A tracked pointer's place in `users_`, from one.
  std::vector<SmallVector<Id, 6>> users_;
  SideTable<bool> exceeds_limit_{module_};
  FlatMap<uint32_t, Id> members_;
  IdList declarations_;
};

}  // namespace

bool split_aggregates(Context& context, Function& function) {
  const Module& module = context.module;
  for (Id id : module.list(function.variables)) {
    if (is_aggregate(module, value_type(module, id))) return Splitter(context, function).run();
  }
  return false;
}

}  // namespace whittle::spirv
