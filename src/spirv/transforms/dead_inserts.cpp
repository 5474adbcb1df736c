#include "spirv/transforms/dead_inserts.h"

#include "core/buckets.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// Each insert follows its own way, so a long chain would take quadratic time.
constexpr uint32_t kMaxFollowedUses = 256;

bool starts_with(std::span<const Id> path, std::span<const Id> prefix) {
  return prefix.size() <= path.size() && std::ranges::equal(path.first(prefix.size()), prefix);
}

/// Follows an inserted part through the later inserts and phis that hold it.
class InsertedParts {
 public:
  InsertedParts(const Module& module, const Function& function)
      : module_(module), holders_(module), seen_(module) {
    for (Id id : module.list(function.body)) {
      if (module.op(id) == Op::DebugInst) continue;
      module[id].for_each_id([&](Id operand) {
        const Op op = module.op(operand);
        if (op == Op::CompositeInsert || op == Op::Phi) users_.add(holders_.number(operand), id);
      });
    }
    users_.finish(holders_.size());
  }

  bool may_be_read(Id insert) {
    const std::span<const Id> path = Insert(module_[insert]).path();
    seen_.clear();
    seen_.insert(insert);
    uint32_t followed = 0;
    for (uint32_t next = 0; next < seen_.size(); ++next) {
      const Id holder = seen_.members()[next];
      if (!holders_.contains(holder)) continue;
      for (Id id : users_[holders_.find(holder)]) {
        const Inst& user = module_[id];
        if (++followed > kMaxFollowedUses) return true;
        if (user.op == Op::CompositeExtract) {
          const std::span<const Id> read = Extract(user).path();
          if (starts_with(path, read) || starts_with(read, path)) return true;
          continue;
        }
        const bool is_base = user.op == Op::CompositeInsert && Insert(user).object() != holder;
        if (!is_base && user.op != Op::Phi) return true;
        if (!is_base || !starts_with(path, Insert(user).path())) seen_.insert(id);
      }
    }
    return false;
  }

 private:
  const Module& module_;
  SparseSet holders_;  ///< The inserts and phis that have users, numbered for `users_`.
  core::BucketsOf<Id> users_;
  SparseSet seen_;
};

}  // namespace

void remove_dead_inserts(Context& context, Function& function) {
  Module& module = context.module;
  InsertedParts parts(module, function);
  IdList dead;
  for (Id id : module.list(function.body)) {
    if (module.op(id) == Op::CompositeInsert && !has_trait(module, module[id], kIdentityTraits) &&
        !parts.may_be_read(id)) {
      dead.push_back(id);
    }
  }
  if (dead.empty()) return;
  for (Id id : dead) module.replace(id, Insert(module[id]).composite());
  for (Id id : module.list(function.body)) {
    const auto is_replaced = [&](Id operand) { return module.op(operand) == Op::Forward; };
    if (module.op(id) == Op::DebugInst && module[id].any_id(is_replaced)) {
      forget_described_value(module, id);
    }
    module.resolve_operands(module[id]);
  }
}

}  // namespace whittle::spirv
