#include "spirv/transforms/local_memory.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/pipeline.h"
#include "spirv/transforms/localize_handles.h"
#include "spirv/transforms/split_aggregates.h"

namespace whittle::spirv {
namespace {

bool is_plain_access(const Inst& inst, Id pointer) {
  if (inst.is_pinned) return false;
  return inst.op == Op::Load || (inst.op == Op::Store && inst.stored() != pointer);
}

bool is_plain_variable(const Module& module, Id id) {
  const Shape type = shape(module, value_type(module, id));
  return module.op(id) == Op::Variable && !has_trait(module, module[id], kVolatile) &&
         !type.has_volatile_member && !type.is_storage_only;
}

bool escapes(const Module& module, const Users& users, Id variable) {
  IdList pointers{variable};
  for (size_t i = 0; i < pointers.size(); ++i) {
    const Id pointer = pointers[i];
    for (Id id : users.of(pointer)) {
      const Inst& user = module[id];
      // With variable pointers, a callee could keep the address.
      const bool is_lent = user.op == Op::FunctionCall && !is_pointer(module, user.type) &&
                           !module.declares(spv::Capability::Addresses) &&
                           !module.declares(spv::Capability::VariablePointers);
      if (is_access_chain(user.op)) {
        pointers.push_back(id);
      } else if (!is_lent && !is_plain_access(user, pointer)) {
        return true;
      }
    }
  }
  return false;
}

/// A variable's `scratch` is its place in `states_`, where zero is for those left alone.
class BlockForwarder {
 public:
  explicit BlockForwarder(Module& module) : module_(module) {}

  void run(const Function& function, const Users& users) {
    states_.assign(1, {});
    for (Id id : module_.list(function.variables)) {
      const bool is_tracked = is_plain_variable(module_, id) && !escapes(module_, users, id);
      module_[id].scratch = is_tracked ? states_.size() : 0;
      states_.emplace_back();
    }
    for (Id id : module_.list(function.body)) visit(id, module_[id]);
    module_.resolve_list(function.body);
  }

 private:
  struct State {
    uint32_t block = 0;
    Id value;
    Id unread_store;
  };

  State* state_of(Id variable) {
    if (!is_local_variable(module_[variable]) || module_[variable].scratch == 0) return nullptr;
    State& state = states_[module_[variable].scratch];
    if (state.block != block_) state = {block_};
    return &state;
  }

  void visit(Id id, Inst& inst) {
    module_.resolve_operands(inst);
    if (is_marker(inst.op)) ++block_;
    if (is_access_chain(inst.op) || effect(inst.op) == Effect::Inert) return;
    State* whole = inst.op == Op::Load || inst.op == Op::Store ? state_of(inst.pointer()) : nullptr;
    if (whole == nullptr) {
      inst.for_each_id([&](Id operand) {
        State* state = state_of(root_of(module_, operand));
        if (state != nullptr) *state = {block_, inst.op == Op::Load ? state->value : Id{}};
      });
    } else if (inst.op == Op::Store) {
      if (whole->unread_store) module_.unlink(whole->unread_store);
      *whole = {block_, inst.stored(), id};
    } else if (whole->value && !has_trait(module_, inst, kStickyTraits)) {
      module_.replace(id, whole->value);
    } else {
      *whole = {block_, id};
    }
  }

  Module& module_;
  std::vector<State> states_;
  uint32_t block_ = 1;
};

/// The chain's indices as literals, if all are constant and in range.
std::optional<IdList> literal_path(const Module& module, const Inst& chain) {
  IdList path;
  Id type = value_type(module, chain.pointer());
  for (Id operand : chain.indices()) {
    const std::optional<uint64_t> index = integer_value(module, operand);
    if (!index || *index >= member_count(module, type).value_or(0)) return std::nullopt;
    path.push_back(literal(*index));
    type = member_type(module, type, *index);
  }
  return path.empty() ? std::nullopt : std::optional(path);
}

void convert_chain(Module& module, const Users& users, Id chain) {
  const Id variable = module[chain].pointer();
  const Id type = value_type(module, variable);
  const IdList path = *literal_path(module, module[chain]);
  for (Id id : users.of(chain)) {
    Inst& access = module[id];
    const Emitter emit{module, id};
    const auto relaxed_like_variable = [&](Id value) {
      module[value].decorations = precision_of(module, module[variable]);
      return value;
    };
    IdList operands{relaxed_like_variable(emit(Op::Load, type, {variable}))};
    operands.insert(operands.end(), path.begin(), path.end());
    if (access.op == Op::Load) {
      rewrite(module, access, Op::CompositeExtract, operands, literals_from(1));
    } else {
      operands.insert(operands.begin(), access.stored());
      const Id whole = emit(Op::CompositeInsert, type, operands, literals_from(2));
      rewrite(module, access, Op::Store, {variable, relaxed_like_variable(whole)});
    }
  }
  erase(module, chain);
}

}  // namespace

void forward_within_blocks(Module& module) {
  const Users users(module);
  for (Function& function : module.functions) {
    BlockForwarder(module).run(function, users);
    localize_handles(module, function);
  }
}

void promote_single_stores(Module& module, const Settings& settings) {
  const Users users(module);
  for (const Function& function : module.functions) {
    if (function.is_graph) continue;
    for (Id variable : module.list(function.variables)) {
      if (!is_plain_variable(module, variable)) continue;
      uint32_t stores = module[variable].initializer() ? 1 : 0;
      bool is_whole = true;
      for (Id id : users.of(variable)) {
        stores += module.op(id) == Op::Store;
        is_whole &= is_plain_access(module[id], variable);
      }
      module[variable].is_temporary = is_whole && stores == 1;
    }
  }
  run_transforms(module, settings, {Transform::SimplifyPhis});
}

void convert_local_chains(Module& module) {
  const Users users(module);
  const auto is_convertible = [&](Id id) {
    const auto accesses = [&](Id user) { return is_plain_access(module[user], id); };
    return is_access_chain(module.op(id)) && literal_path(module, module[id]) &&
           std::ranges::all_of(users.of(id), accesses);
  };
  for (const Function& function : module.functions) {
    for (Id variable : module.list(function.variables)) {
      const auto fits = [&](Id id) {
        return is_plain_access(module[id], variable) || is_convertible(id);
      };
      if (!is_plain_variable(module, variable) || !std::ranges::all_of(users.of(variable), fits)) {
        continue;
      }
      for (Id id : users.of(variable)) {
        if (is_access_chain(module.op(id))) convert_chain(module, users, id);
      }
    }
  }
  finish_edits(module);
}

void split_local_aggregates(Module& module, const Settings& settings, uint32_t limit) {
  if (limit == 0) return run_transforms(module, settings, {Transform::SplitAggregates});
  Context context(module, settings, {Transform::SplitAggregates}, Goal::Speed);
  if (!context.is_on(Transform::SplitAggregates)) return;
  pin_volatile_accesses(context);
  std::vector<bool> is_too_large(module.id_limit());
  for (Id id : module.list(Section::Globals)) {
    if (!is_aggregate(module, id)) continue;
    bool exceeds = member_count(module, id).value_or(0) > limit;
    module[id].for_each_id([&](Id part) { exceeds |= is_too_large[part.index]; });
    is_too_large[id.index] = exceeds;
  }
  for (Function& function : module.functions) {
    // The transform takes no notice of a variable that is not listed and has no place in it.
    IdList held_back;
    for (Id id : module.list(function.variables)) {
      if (!is_too_large[value_type(module, id).index]) continue;
      module[id].cache = 0;
      module.unlink(id);
      held_back.push_back(id);
    }
    split_aggregates(context, function);
    for (Id id : held_back) module.append(function.variables, id);
  }
  run_transforms(module, settings, {});
}

}  // namespace whittle::spirv
