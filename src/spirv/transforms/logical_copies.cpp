#include "spirv/transforms/logical_copies.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

/// docs/optimizer.md states this bound.
constexpr uint32_t kMaxExpandedMembers = 64;

/// Adds to `members` those that the copy takes one by one. False if they are too many, or the types
/// do not match.
bool count_members(const Module& module, Id from, Id to, uint32_t& members) {
  if (from == to) return true;
  const uint32_t count = member_count(module, from).value_or(~0U);
  if (!match_logically(module, from, to) || count > kMaxExpandedMembers - members) return false;
  members += count;
  for (uint32_t i = 0; i < count; ++i) {
    if (!count_members(module, member_type(module, from, i), member_type(module, to, i), members)) {
      return false;
    }
  }
  return true;
}

void expand_copy(Module& module, Id id) {
  Inst& copy = module[id];
  const Id source = copy[0];
  IdList members;
  for (uint32_t i = 0; i < *member_count(module, copy.type); ++i) {
    const Id from = member_type(module, module.type_of(source), i);
    const Id to = member_type(module, copy.type, i);
    Id member =
        module.emit_before(id, Op::CompositeExtract, from, {source, literal(i)}, literals_from(1));
    if (from != to)
      expand_copy(module, member = module.emit_before(id, Op::CopyLogical, to, {member}));
    members.push_back(member);
  }
  copy.op = Op::CompositeConstruct;
  module.set_operands(copy, members);
}

}  // namespace

bool match_logically(const Module& module, Id type, Id other) {
  return is_aggregate(module, type) && module.op(type) == module.op(other) &&
         member_count(module, type) == member_count(module, other);
}

bool expand_logical_copies(Context& context, Function& function) {
  Module& module = context.module;
  bool changed = false;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    uint32_t members = 0;
    if (inst.op != Op::CopyLogical || !shape(module, inst.type).is_data ||
        has_trait(module, inst, kOpaqueMeaning) ||
        !count_members(module, module.type_of(inst[0]), inst.type, members) || members == 0 ||
        !context.may_grow_by(uint64_t{2} * members)) {
      continue;
    }
    expand_copy(module, id);
    changed = true;
  }
  return changed;
}

bool can_expand_logical_copy(const Module& module, Id from, Id to) {
  uint32_t members = 0;
  return shape(module, to).is_data && count_members(module, from, to, members);
}

void expand_logical_copy(Module& module, Id id) { expand_copy(module, id); }

}  // namespace whittle::spirv
