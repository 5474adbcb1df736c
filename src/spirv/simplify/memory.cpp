#include "spirv/simplify/memory.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// Bounds the look back over stores to other places.
constexpr uint32_t kMaxStoresPassed = 24;
/// Bounds the look back for other lanes of a vector.
constexpr size_t kMaxLaneLoadsPassed = 32;

}  // namespace

MemorySet written_memories(const Context& context, const Inst& inst) {
  const Module& module = context.module;
  if (inst.op == Op::Store && !inst.is_pinned)
    return memory_bit(memory_of(context, inst.pointer()));
  if (effect(inst.op) == Effect::Barrier) return kAllMemory;
  // Subgroup operations count, since code uses them to order what it shares.
  if (effect(inst.op) != Effect::Shared && effect(inst.op) != Effect::Convergent && !inst.is_pinned)
    return 0;
  MemorySet memories = kAllMemory & ~memory_bit(Memory::Local);
  inst.for_each_id([&](Id operand) {
    if (is_pointer(module, module.type_of(operand)))
      memories |= memory_bit(memory_of(context, operand));
  });
  return memories;
}

void MemoryTracker::join(const State& edge, Id label) {
  for (size_t i = 0; i < state_.size(); ++i) {
    if (state_[i] != edge[i]) state_[i] = label;
  }
}

void MemoryTracker::clobber(MemorySet memories, Id cause) {
  for (size_t i = 0; i < state_.size(); ++i) {
    if ((memories >> i & 1) != 0) state_[i] = cause;
  }
}

WHITTLE_ALWAYS_INLINE inline Id MemoryTracker::visit_read_only_load(Id id) {
  Inst& load = module_[id];
  load.set(slot::kDependency, {});
  if (builder_.context.is_on(Transform::ResizeLoads)) {
    const TimedScope timed = builder_.context.time(Transform::ResizeLoads);
    if (const Id lane = load_through_vector(id)) return lane;
    if (!lane_loads_.empty() && shape(module_, load.type).is_vector() &&
        !MemoryAccess(load).has_memory_operands()) {
      widen_lane_loads(load.pointer(), id);
    }
  }
  return builder_.simplify(id);
}

Id MemoryTracker::visit_load(Id id) {
  Inst& load = module_[id];
  const Context& context = builder_.context;
  const Memory memory = memory_of(context, load.pointer());
  if (memory == Memory::ReadOnly) return visit_read_only_load(id);

  const auto index = static_cast<size_t>(memory);
  Id state = state_[index];
  for (uint32_t passed = 0; passed < kMaxStoresPassed; ++passed) {
    const Inst& store = module_[state];
    if (store.op != Op::Store || store.is_pinned) break;
    if (store.pointer() == load.pointer() || may_alias(context, store.pointer(), load.pointer())) {
      const Id value = context.apply(Transform::ForwardLoads,
                                     [&] { return stored_part(store, load.pointer()); });
      if (value) return value;
      break;
    }
    state = store.get(slot::kDependency);
  }
  load.set(slot::kDependency, state);
  const Id value = builder_.simplify(id);
  if (value == id) last_read_[index] = state_[index];
  return value;
}

/// What a store leaves at `pointer`, if it covers all of it.
Id MemoryTracker::stored_part(const Inst& store, Id pointer) {
  // The result of a conversion with a rounding mode may only be stored.
  if (shape_of(module_, store.stored()).is_storage_only ||
      has_trait(module_, module_[store.stored()], kOpaqueMeaning)) {
    return {};
  }
  if (module_.op(module_.type_of(pointer)) != Op::TypePointer) return {};
  if (store.pointer() == pointer) return store.stored();
  if (root_of(module_, store.pointer()) != root_of(module_, pointer)) return {};

  const IdList written = path_of(module_, store.pointer());
  IdList path = path_of(module_, pointer);
  if (std::ranges::mismatch(written, path).in1 != written.end()) return {};
  path.erase(path.begin(), path.begin() + static_cast<ptrdiff_t>(written.size()));
  Id type = module_.type_of(store.stored());
  for (Id& index : path) {
    const std::optional<uint64_t> value = integer_value(module_, index);
    if (!value || *value >= member_count(module_, type).value_or(0)) return {};
    index = literal(*value);
    type = member_type(module_, type, *value);
  }
  return builder_.extract(store.stored(), path);
}

/// Reads a lane through its vector, so that the loads of its lanes become one. narrow_loads.h
/// narrows the load again if it stays the only one.
///
/// A bound range may end inside a vector, and a robust access that reaches past it may give zero in
/// every lane. So only where the source reads the last lane may the whole be read. Inputs have no
/// such range.
Id MemoryTracker::load_through_vector(Id id) {
  const Inst& load = module_[id];
  const Inst& chain = module_[load.pointer()];
  const Shape lane_shape = shape(module_, load.type);
  if (!is_access_chain(chain.op) || chain.indices().empty() ||
      MemoryAccess(load).has_memory_operands() || lane_shape.lanes != 1 ||
      lane_shape.is_storage_only || chain.decorations ||
      module_.op(chain.pointer()) != Op::Variable) {
    return {};
  }
  Id type = pointee(module_, module_.type_of(chain.pointer()));
  for (Id index : chain.indices().first(chain.indices().size() - 1)) {
    type = member_type(module_, type, integer_value(module_, index).value_or(0));
  }
  const std::optional<uint64_t> lane = integer_value(module_, chain.indices().back());
  if (!shape(module_, type).is_vector() || !lane || *lane >= shape(module_, type).lanes) return {};

  Id pointer = chain.pointer();
  if (chain.indices().size() > 1) {
    builder_.decorate_with({});
    const Id chain_type = pointer_type(module_, storage_class(module_, chain.type), type);
    pointer = builder_.emit(chain.op, chain_type, chain.args().first(chain.count - 1));
    builder_.decorate_with(load.decorations);
  }
  Id whole;
  if (storage_class(module_, chain.type) == spv::StorageClass::Input ||
      *lane + 1 == shape(module_, type).lanes) {
    widen_lane_loads(pointer, id);
    whole = builder_.emit(Op::Load, type, {pointer});
  } else {
    whole = builder_.values.find_available({.op = Op::Load,
                                            .count = 1,
                                            .operands = &pointer,
                                            .type = type,
                                            .decorations = load.decorations});
  }
  if (whole) return builder_.extract(whole, {literal(*lane)});
  lane_loads_.push_back({id, pointer, static_cast<uint32_t>(*lane)});
  return {};
}

/// `reader` reads the vector's last lane, so the earlier loads of its lanes in this block, which
/// never run without `reader`, can share one load of the whole.
void MemoryTracker::widen_lane_loads(Id vector, Id reader) {
  const Id decorations = module_[reader].decorations;
  const size_t count = std::min(lane_loads_.size(), kMaxLaneLoadsPassed);
  Id whole;
  for (const LaneLoad& earlier : std::span(lane_loads_.end() - count, count)) {
    Inst& load = module_[earlier.load];
    if (earlier.vector != vector || load.op != Op::Load || load.decorations != decorations ||
        load.get(slot::kBlock) != builder_.values.block()) {
      continue;
    }
    if (!whole) {
      builder_.move_to(earlier.load, decorations);
      whole = builder_.emit(Op::Load, pointee(module_, module_.type_of(vector)), {vector});
      builder_.move_to(reader, decorations);
    }
    load.op = Op::CompositeExtract;
    load.literals = literals_from(1);
    module_.set_operands(load, {whole, literal(earlier.lane)});
    builder_.values.number(earlier.load);
  }
}

void MemoryTracker::visit_store(Id id) {
  Inst& store = module_[id];
  const Memory memory = memory_of(builder_.context, store.pointer());
  if (memory == Memory::ReadOnly) return;
  // What the variable holds will do for an undefined value.
  if (module_.op(store.stored()) == Op::Undef && memory == Memory::Local &&
      builder_.context.is_on(Transform::RemoveDeadStores)) {
    return module_.unlink(id);
  }
  const auto index = static_cast<size_t>(memory);
  builder_.context.apply(Transform::RemoveDeadStores,
                         [&] { remove_overwritten_store(store, index); });
  store.set(slot::kDependency, state_[index]);
  state_[index] = id;
}

/// It stays in the chain of states, behind the store that hides it, and may be met there again.
void MemoryTracker::remove_hidden_store(Id id) {
  if (module_.next(module_.prev(id)) != id) return;
  module_.unlink(id);
  module_[id].prev = id;
}

void MemoryTracker::remove_overwritten_store(const Inst& store, size_t memory) {
  Id state = state_[memory];
  for (uint32_t passed = 0; passed < kMaxStoresPassed && state != last_read_[memory]; ++passed) {
    const Inst& earlier = module_[state];
    if (earlier.op != Op::Store || earlier.is_pinned ||
        earlier.get(slot::kBlock) != store.get(slot::kBlock))
      return;
    if (earlier.pointer() == store.pointer()) {
      if (module_.type_of(earlier.stored()) == module_.type_of(store.stored())) {
        remove_hidden_store(state);
      }
      return;
    }
    const Inst& part = module_[earlier.pointer()];
    const Id type = module_.type_of(store.stored());
    if (is_access_chain(part.op) && part.pointer() == store.pointer() &&
        pointee(module_, module_.type_of(store.pointer())) == type &&
        (!is_physical(builder_.context, store.pointer()) ||
         leads_within(module_, type, part.indices()))) {
      remove_hidden_store(state);
    }
    state = earlier.get(slot::kDependency);
  }
}

}  // namespace whittle::spirv
