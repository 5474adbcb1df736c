#include "spirv/transforms/logical_copies.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/types.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/composites.h"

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

}  // namespace

bool can_expand_logical_copy(const Module& module, Id from, Id to) {
  uint32_t members = 0;
  return shape(module, to).is_data && count_members(module, from, to, members);
}

void expand_logical_copy(Module& module, Id id) {
  Inst& copy = module[id];
  const Id source = Unary(copy).operand();
  const Emitter emit{module, id};
  IdList members;
  for (uint32_t i = 0; i < *member_count(module, copy.type); ++i) {
    Id member = emit.extract(source, i);
    if (const Id type = member_type(module, copy.type, i); type != module.type_of(member)) {
      member = emit(Op::CopyLogical, type, {member});
      expand_logical_copy(module, member);
    }
    members.push_back(member);
  }
  rewrite(module, copy, Op::CompositeConstruct, members);
}

bool expand_logical_copies(Context& context, Function& function) {
  Module& module = context.module;
  bool changed = false;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    uint32_t members = 0;
    if (inst.op != Op::CopyLogical || !shape(module, inst.type).is_data ||
        has_trait(module, inst, kOpaqueMeaning) ||
        !count_members(module, module.type_of(Unary(inst).operand()), inst.type, members) ||
        members == 0 || !context.may_grow_by(uint64_t{2} * members)) {
      continue;
    }
    expand_logical_copy(module, id);
    changed = true;
  }
  return changed;
}

}  // namespace whittle::spirv
