#include "spirv/simplify/promote.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

/// Whether a phi may choose among the values that so many stores give a variable of this type.
bool may_be_chosen(const Module& module, Id type, uint32_t stores) {
  using enum spv::Capability;
  if (shape(module, type).is_data) return true;
  if (!is_pointer(module, type)) return false;
  // With the lesser capability alone, a variable may hold pointers into several buffers in turn,
  // but a phi must stay within one.
  return stores <= 1 || !module.declares(VariablePointersStorageBuffer) ||
         module.declares(VariablePointers);
}

}  // namespace

bool Promoter::prepare(Function& function, bool is_only_for_variables) {
  const Context& context = builder_.context;
  const TimedScope timed = context.time(Transform::Promote);
  promotion_ = context.task().promotion;
  variables_.clear();
  regions_.assign(1, Region{});
  stores_.clear();
  arms_.assign(1, {time_ = 1, 0});
  phi_operand_bound_ = scanned_count_ = 0;
  loop_variables_.reset();
  table_.clear();
  promotes_pointers_ = removes_variables_ = false;
  bool has_candidates = false;
  for (Id id : module_.list(function.variables)) {
    Inst& inst = module_[id];
    inst.set(slot::kBlock, 0);
    if (inst.op != Op::Variable) continue;
    variables_.push_back({id, pointee(module_, inst.type)});
    Variable& variable = variables_.back();
    inst.set(slot::kVariable, static_cast<uint32_t>(variables_.size()));
    variable.qualifies = inst.is_temporary || (context.is_on(Transform::Promote) &&
                                               !shape(module_, variable.type).is_storage_only);
    variable.stays = (forwards_within_blocks() || promotion_ == Promotion::WholeAccesses) &&
                     (is_only_for_variables || !inst.is_temporary);
    has_candidates |= variable.qualifies;
    // An initializer counts as an access before all others.
    if (inst.initializer()) variable.first_arm = 1;
    table_.add_variable(inst.initializer());
  }
  if (!has_candidates) {
    variables_.clear();
    return false;
  }

  const auto is_ruled_out = [&](const Variable& variable) {
    return !variable.qualifies || (promotion_ == Promotion::WrittenOnce && variable.stores > 1);
  };
  size_t first_candidate = 0;
  for (Id id : module_.list(function.body)) {
    scan(id);
    ++scanned_count_;
    if (!is_only_for_variables) continue;
    while (is_ruled_out(variables_[first_candidate])) {
      if (++first_candidate == variables_.size()) return false;
    }
  }
  for (Variable& variable : variables_) {
    if (variable.last_reading_loop != 0)
      variable.last_read = regions_[variable.last_reading_loop].end_time - 1;
    if (promotion_ != Promotion::Full) apply_filter(variable);
  }
  if (forwards_within_blocks()) in_block_.assign(variables_.size(), {});
  if (phi_operand_bound_ > kBasePhiOperands) limit_phi_operands();
  bool any_qualifies = false;
  for (Variable& variable : variables_) {
    if (variable.qualifies && !variable.stays) {
      variable.qualifies = !may_need_illegal_phi(variable);
      if (variable.qualifies) module_.unlink(variable.id);
      removes_variables_ |= variable.qualifies;
      promotes_pointers_ |= variable.qualifies && is_pointer(module_, variable.type);
    }
    any_qualifies |= variable.qualifies;
  }
  return any_qualifies;
}

bool Promoter::may_promote_more() const {
  // The access that keeps its index may be dead, which is worth another walk only for legality.
  const bool is_eager = builder_.context.goal == Goal::Legalize;
  return promotes_pointers_ || std::ranges::any_of(variables_, [&](const Variable& variable) {
           return variable.has_gained_constant_index && (is_eager || !variable.keeps_dynamic_index);
         });
}

void Promoter::apply_filter(Variable& variable) const {
  const Inst& inst = module_[variable.id];
  if (inst.is_temporary && !variable.stays) return;
  const auto is_written_once = [&](uint32_t stores) {
    return !variable.has_chain && stores + (inst.initializer() ? 1 : 0) == 1;
  };
  if (promotion_ == Promotion::WrittenOnce) {
    variable.qualifies &= is_written_once(variable.stores);
  } else if (promotion_ == Promotion::WholeAccesses) {
    variable.qualifies &= variable.has_chain;
  } else if (promotion_ == Promotion::WithinBlocksAndWrittenOnce &&
             is_written_once(variable.storing_blocks) && !may_need_illegal_phi(variable)) {
    // Forwarding would leave only the block's last store.
    variable.stays = false;
  } else {
    variable.qualifies &= variable.may_forward;
  }
}

/// Climbs from each store through the regions whose labels need a phi for it. Each step is paid for
/// out of the variable's allowance, so this takes linear time too.
void Promoter::limit_phi_operands() {
  core::Buckets stores_of;
  for (const Store& store : stores_) stores_of.add(store.variable, store.region);
  stores_of.finish(variables_.size());
  std::vector<uint32_t> counted_for(regions_.size(), kNoVariable);
  loop_variables_.emplace();
  uint64_t shared = kBasePhiOperands;
  for (uint32_t index = 0; index < variables_.size(); ++index) {
    Variable& variable = variables_[index];
    if (variable.stays) continue;
    // Only promotion makes a variable that holds pointers or handles legal.
    const bool is_required = !shape(module_, variable.type).is_data;
    const uint64_t own = kPhiOperandsPerAccess * (variable.stores + variable.loads);
    uint64_t cost = 0;
    for (uint32_t at : stores_of[index]) {
      for (; at != 0 && counted_for[at] != index && variable.qualifies; at = regions_[at].parent) {
        const Region& region = regions_[at];
        if (!is_live_at(variable, region.start_time, at)) break;
        counted_for[at] = index;
        if (module_.op(region.opener) == Op::Loop) loop_variables_->add(at, index);
        if (is_required) continue;
        const bool outlives = is_live_at(variable, region.end_time, at);
        const uint32_t end_edges = outlives ? region.end_edges : 0;
        cost += 1 + region.inner_edges + end_edges;
        variable.qualifies =
            cost <= own + shared && std::max(region.inner_edges, end_edges) <= kMaxPhiEdges;
        if (!outlives) break;
      }
    }
    shared -= std::min(shared, cost - std::min(cost, own));
  }
  loop_variables_->finish(regions_.size());
}

/// Without variables to promote, nothing is scanned until the walk asks this of a loop.
MemorySet Promoter::memories_written_in(Id loop) {
  const auto number = [&] { return module_[loop].get(slot::kRegionNumber); };
  if (number() >= regions_.size() || regions_[number()].opener != loop) {
    for (Id id : module_.between(module_.prev(loop), module_.next(module_[loop].link()))) {
      module_.resolve_operands(module_[id]);
      scan(id);
    }
  }
  return regions_[number()].written;
}

// Legalization counts on the branches that would need such a phi being pruned.
bool Promoter::may_need_illegal_phi(const Variable& variable) const {
  return !may_be_chosen(module_, variable.type, variable.stores) &&
         builder_.context.goal != Goal::Legalize && !module_[variable.id].is_temporary &&
         !(variable.is_confined && variable.stores == 1);
}

WHITTLE_ALWAYS_INLINE inline void Promoter::scan(Id id) {
  Inst& inst = module_[id];
  if (is_lanewise(inst.op)) return;
  if (inst.op == Op::Load && !inst.is_pinned)
    return scan_access(inst.pointer(), /*is_store=*/false);
  if (inst.op == Op::Store && !inst.is_pinned) {
    scan_access(inst.pointer(), /*is_store=*/true);
    keep_in_memory(inst.stored());
    if (variable_index(inst.pointer()) != kNoVariable && !builder_.context.has_one_memory) {
      regions_[arms_.back().region].written |= memory_bit(Memory::Local);
      return;
    }
  } else if (is_access_chain(inst.op) || inst.op == Op::CopyObject) {
    return scan_chain(inst);
  } else if (inst.op == Op::DebugInst) {
    if (is_debug(inst, DebugOp::Declare) && inst.count > debug_operand::kValue &&
        is_local_variable(module_[inst[debug_operand::kValue]]) && !variables_.empty()) {
      variables_[variable_index(inst[debug_operand::kValue])].debug_declare = id;
    }
    return;
  } else if (inst.op == Op::Phi) {
    // An operand from the back edge has not been scanned yet.
    if (!is_pointer(module_, inst.type)) return;
    for (Id operand : inst.args()) keep_in_memory(root_of(module_, operand));
    return;
  } else if (inst.op == Op::Exit) {
    return scan_exit(inst.link());
  } else if (is_marker(inst.op)) {
    return scan_marker(id);
  } else {
    for_each_possible_pointer(inst, [&](Id operand) { keep_in_memory(operand); });
    if (effect(inst.op) < Effect::Convergent || effect(inst.op) > Effect::Barrier) return;
  }
  if (arms_.size() > 1)
    regions_[arms_.back().region].written |= written_memories(builder_.context, inst);
}

void Promoter::scan_marker(Id id) {
  Inst& inst = module_[id];
  const auto store_count = static_cast<uint32_t>(stores_.size());
  const uint32_t innermost = arms_.back().region;
  inst.set(slot::kTime, ++time_);
  if (is_opener(inst.op)) {
    const auto number = static_cast<uint32_t>(regions_.size());
    inst.set(slot::kRegionNumber, number);
    const uint32_t outer_loop = regions_[innermost].outermost_loop;
    const uint32_t loop = outer_loop == 0 && inst.op == Op::Loop ? number : outer_loop;
    regions_.push_back({id, innermost, loop, time_, store_count});
    arms_.push_back({time_, number});
  } else if (inst.op == Op::End) {
    Region& region = regions_[innermost];
    region.end_time = time_;
    region.end_store = store_count;
    if (module_.op(inst.prev) == Op::Latch) {
      region.inner_edges += 2;
      ++region.end_edges;
    }
    phi_operand_bound_ +=
        uint64_t{1 + region.end_edges + region.inner_edges} * (store_count - region.first_store);
    arms_.pop_back();
    regions_[region.parent].written |= region.written;
  } else {
    arms_.back().number = time_;
  }
}

void Promoter::scan_exit(Id label) {
  // Without variables only loops are scanned, and in a kernel the label may lie outside them.
  if (variables_.empty()) return;
  Region& region = regions_[module_[module_[label].link()].get(slot::kRegionNumber)];
  if (module_.op(label) == Op::End) {
    ++region.end_edges;
  } else {
    // The switch itself is a Case's other edge.
    region.inner_edges += module_.op(label) == Op::Case ? 2 : 1;
  }
}

void Promoter::scan_chain(Inst& chain) {
  const uint32_t index = variable_index(chain.pointer());
  chain.set(slot::kVariable, index + 1);
  if (index == kNoVariable) return;
  Variable& variable = variables_[index];
  if (chain.indices().empty()) return;
  variable.has_chain = true;
  // Within a block, an access through a chain only ends what is known of the variable.
  if (variable.stays && forwards_within_blocks()) return;
  if (!builder_.context.is_on(Transform::PromoteParts)) variable.qualifies = false;
  Id type = pointee(module_, module_.type_of(chain.pointer()));
  for (Id operand : chain.indices()) {
    const std::optional<uint64_t> value = integer_value(module_, operand);
    if (value ? *value >= member_count(module_, type).value_or(0)
              : module_.op(type) != Op::TypeVector || builder_.context.has_physical_addressing ||
                    variable.stays) {
      variable.qualifies = false;
      variable.has_dynamic_index |= !value && !module_[operand].is_global;
    }
    type = member_type(module_, type, value.value_or(0));
  }
}

WHITTLE_ALWAYS_INLINE inline void Promoter::scan_access(Id pointer, bool is_store) {
  const uint32_t index = variable_index(pointer);
  if (index == kNoVariable) return;
  Variable& variable = variables_[index];
  if (is_store) {
    stores_.push_back({index, arms_.back().region});
    ++variable.stores;
  } else {
    ++variable.loads;
  }
  if (variable.stays && pointer == variable.id) {
    variable.may_forward |= std::exchange(variable.last_whole_access, time_) == time_;
  }
  if (variable.stays && is_store) {
    variable.storing_blocks += std::exchange(variable.last_store, time_) != time_;
  }
  // The DebugValue for a store to one part shows the other parts too.
  if (!is_store || (variable.debug_declare && pointer != variable.id)) {
    variable.last_read = time_;
    variable.last_reading_loop = regions_[arms_.back().region].outermost_loop;
  }
  if (variable.first_arm == 0) {
    variable.is_confined = is_store && pointer == variable.id;
    variable.first_arm = arms_.back().number;
    variable.first_depth = static_cast<uint32_t>(arms_.size()) - 1;
    variable.regions_before = static_cast<uint32_t>(regions_.size());
  } else if (variable.first_depth >= arms_.size() ||
             arms_[variable.first_depth].number != variable.first_arm) {
    variable.is_confined = false;
  }
}

void Promoter::keep_in_memory(Id pointer) {
  const uint32_t index = variable_index(pointer);
  if (index != kNoVariable) variables_[index].qualifies = false;
}

Id Promoter::or_undefined(Id value, const Variable& variable) {
  return value ? value : make_undef(module_, variable.type);
}

Promoter::Path Promoter::path_to(Id pointer) const {
  Path path;
  Id type = variables_[variable_index(pointer)].type;
  for (Id index : path_of(module_, pointer)) {
    const std::optional<uint64_t> value = integer_value(module_, index);
    // A lane index may have become a constant since the scan, even one that is out of range.
    if (!value || *value >= *member_count(module_, type)) {
      path.dynamic_lane = index;
      break;
    }
    path.indices.push_back(literal(*value));
    type = member_type(module_, type, *value);
  }
  return path;
}

/// None where the variable is undefined.
Id Promoter::whole_value(uint32_t index) {
  const Variable& variable = variables_[index];
  if (!variable.stays) return value_of(index);
  builder_.decorate_with(precision_of(module_, module_[variable.id]));
  return builder_.emit(Op::Load, variable.type, {variable.id});
}

Promoter::InBlock& Promoter::in_block(uint32_t index) {
  if (in_block_[index].block != block_) in_block_[index] = {block_};
  return in_block_[index];
}

Id Promoter::load_within_block(Id id, uint32_t index) {
  InBlock& known = in_block(index);
  const bool is_whole = module_[id].pointer() == variables_[index].id;
  if (is_whole && known.value) return known.value;
  known.unread_store = {};
  if (is_whole) known.value = id;
  return id;
}

void Promoter::store_within_block(Id id, uint32_t index) {
  InBlock& known = in_block(index);
  if (module_[id].pointer() != variables_[index].id) {
    known.value = known.unread_store = {};
    return;
  }
  if (known.unread_store) module_.unlink(known.unread_store);
  known.value = module_[id].stored();
  known.unread_store = id;
}

Id Promoter::load(Id id) {
  const TimedScope timed = builder_.context.time(Transform::Promote);
  const Inst& load = module_[id];
  const uint32_t index = variable_index(load.pointer());
  const bool is_whole = load.pointer() == variables_[index].id;
  if (variables_[index].stays) {
    if (forwards_within_blocks()) return load_within_block(id, index);
    if (is_whole) return id;
  }
  const Id decorations = builder_.decorations();
  const Id whole = whole_value(index);
  if (!whole) return make_undef(module_, load.type);
  if (is_whole) return whole;
  const TimedScope timed_part = builder_.context.time(Transform::PromoteParts);
  builder_.decorate_with(decorations);
  const Path path = path_to(load.pointer());
  const Id part = builder_.extract(whole, path.indices);
  if (!path.dynamic_lane) return part;
  return builder_.emit(Op::VectorExtractDynamic, load.type, {part, path.dynamic_lane});
}

void Promoter::store(Id id) {
  const TimedScope timed = builder_.context.time(Transform::Promote);
  Inst& store = module_[id];
  const uint32_t index = variable_index(store.pointer());
  const Variable& variable = variables_[index];
  if (variable.stays && forwards_within_blocks()) return store_within_block(id, index);
  Id value = store.stored();
  if (variable.loads == 0) builder_.values.discard(value);
  if (store.pointer() != variable.id) {
    const TimedScope timed_part = builder_.context.time(Transform::PromoteParts);
    const Path path = path_to(store.pointer());
    const Id whole = or_undefined(whole_value(index), variable);
    if (path.dynamic_lane) {
      const Id vector = builder_.extract(whole, path.indices);
      value = builder_.emit(Op::VectorInsertDynamic, module_.type_of(vector),
                            {vector, value, path.dynamic_lane});
    }
    value = builder_.insert(value, whole, path.indices);
    if (variable.stays) module_.set_operands(store, {variable.id, value});
  }
  if (variable.stays) return;
  table_.set(index, value);
  if (variable.debug_declare) describe(variable, value, id);
  module_.unlink(id);
}

void Promoter::describe(const Variable& variable, Id value, Id position) {
  const Id id = module_.insert_before(position, module_.clone(variable.debug_declare));
  Inst& inst = module_[id];
  inst.operand(debug_operand::kNumber) = literal(DebugOp::Value);
  inst.operand(debug_operand::kValue) = value;
  const Id scope = scope_of(module_, inst.location);
  inst.location = make_location(module_, line_of(module_, module_[position].location), scope);
}

Id Promoter::enter_loop(Id loop) {
  const Id last_own = last_phi(module_, loop);
  const Id position = module_.next(last_own);
  if (variables_.empty()) return position;
  const uint32_t number = module_[loop].get(slot::kRegionNumber);
  const Region& region = regions_[number];
  if (loop_variables_) {
    for (uint32_t index : (*loop_variables_)[number]) {
      if (variables_[index].qualifies) add_loop_phi(index, position);
    }
    return module_.next(last_own);
  }
  for (uint32_t i = region.first_store; i < region.end_store; ++i) {
    const uint32_t index = stores_[i].variable;
    Variable& variable = variables_[index];
    if (variable.qualifies && !variable.stays &&
        std::exchange(variable.entered_loop, number) != number &&
        is_live_at(variable, region.start_time, number)) {
      add_loop_phi(index, position);
    }
  }
  return module_.next(last_own);
}

void Promoter::add_loop_phi(uint32_t index, Id position) {
  const Variable& variable = variables_[index];
  const Id entry = or_undefined(value_of(index), variable);
  const Id phi =
      module_.insert_before(position, module_.create(Op::Phi, variable.type, {entry, entry}));
  module_[phi].decorations = precision_of(module_, module_[variable.id]);
  module_[phi].names = module_[variable.id].names;
  module_[phi].set(slot::kVariable, index + 1);
  table_.set(index, phi);
}

void report_remaining_variables(const Context& context, const Function& function) {
  const Module& module = context.module;
  SparseSet reported(module);
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    const bool has_dynamic_index =
        is_access_chain(inst.op) &&
        !std::ranges::all_of(inst.indices(), [&](Id index) { return module[index].is_constant; });
    const bool is_access = is_access_chain(inst.op) || inst.op == Op::Load ||
                           inst.op == Op::Store || inst.op == Op::DebugInst;
    if (is_access && !has_dynamic_index && !inst.is_pinned) continue;
    for_each_possible_pointer(inst, [&](Id pointer) {
      const Id variable = root_of(module, pointer);
      if (!is_local_variable(module[variable]) || !reported.insert(variable)) return;
      context.remark(Transform::Promote, false, id, [&] {
        const std::string cause =
            has_dynamic_index ? "it is indexed with a value that is not constant"
            : inst.is_pinned  ? "it is volatile"
                              : "its address goes to Op" + std::string(name(inst.op));
        return "left " + context.describe("variable", variable) + " in memory: " + cause;
      });
    });
  }
}

}  // namespace whittle::spirv
