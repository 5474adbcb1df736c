#include "spirv/transforms/dead_inserts.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "spirv/analysis/users.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

/// Each insert follows its own way, so a long chain would take quadratic time.
constexpr uint32_t kMaxFollowedUses = 256;

bool starts_with(std::span<const Id> path, std::span<const Id> prefix) {
  return prefix.size() <= path.size() && std::ranges::equal(path.first(prefix.size()), prefix);
}

bool may_be_read(const Module& module, const Users& users, Id insert) {
  const std::span<const Id> path = module[insert].args(2);
  IdList holders{insert};
  boost::unordered_flat_set<uint32_t> seen{insert.index};
  uint32_t followed = 0;
  for (size_t i = 0; i < holders.size(); ++i) {
    const Id holder = holders[i];
    for (Id id : users.of(holder)) {
      const Inst& user = module[id];
      if (++followed > kMaxFollowedUses) return true;
      if (user.op == Op::CompositeExtract) {
        if (starts_with(path, user.args(1)) || starts_with(user.args(1), path)) return true;
        continue;
      }
      const bool is_base = user.op == Op::CompositeInsert && user[0] != holder;
      if (!is_base && user.op != Op::Phi) return true;
      const bool overwrites = is_base && starts_with(path, user.args(2));
      if (!overwrites && seen.insert(id.index).second) holders.push_back(id);
    }
  }
  return false;
}

}  // namespace

void remove_dead_inserts(Module& module) {
  const Users users(module);
  std::vector<Id> dead;
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (inst.op == Op::CompositeInsert && !has_trait(module, inst, kStickyTraits) &&
        !may_be_read(module, users, id)) {
      dead.push_back(id);
    }
  });
  for (Id id : dead) {
    for (Id description : users.describing(id)) {
      if (module.op(description) != Op::Nop) erase(module, description);
    }
    module.replace(id, module[id][1]);
  }
  finish_edits(module);
}

}  // namespace whittle::spirv
