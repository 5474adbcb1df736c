#include "spirv/simplify/value_numbering.h"

#include "spirv/analysis/speculation.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// Bounds the search for a place, and so how far a live range is stretched.
constexpr uint32_t kMaxHoistedLevels = 8;

/// Out of one arm. What cannot sink back, such as a load of writable memory, has no other bound;
/// see fit_registers.h for the rest.
constexpr uint32_t kMaxHoistedRegisters = 16;

/// Bounds the way from a discarded value to the vector whose lanes it picks.
constexpr uint32_t kMaxDiscardedSteps = 4;

bool has_dependency(Op op) { return op == Op::Load || op == Op::Phi; }

WHITTLE_ALWAYS_INLINE inline uint32_t hash_of(const Inst& inst) {
  uint32_t hash = core::hash_word(static_cast<uint32_t>(inst.op), inst.type.index);
  if (info(inst.op).commutes) {
    const auto [low, high] = std::minmax(Binary(inst).left().index, Binary(inst).right().index);
    return core::hash_word(core::hash_word(hash, low), high);
  }
  for (Id operand : inst.args()) hash = core::hash_word(hash, operand.index);
  return has_dependency(inst.op) ? core::hash_word(hash, inst.get(slot::kDependency).index) : hash;
}

WHITTLE_ALWAYS_INLINE inline bool are_equal(const Inst& a, const Inst& b) {
  if (a.op != b.op || a.type != b.type || a.decorations != b.decorations) return false;
  if (has_dependency(a.op) && a.get(slot::kDependency) != b.get(slot::kDependency)) return false;
  return std::ranges::equal(a.args(), b.args()) ||
         (info(a.op).commutes && Binary(a).left() == Binary(b).right() &&
          Binary(a).right() == Binary(b).left());
}

}  // namespace

void ValueNumbering::reset(size_t expected_values) {
  table_.reset(expected_values);
  arms_.assign(1, Arm{});
  arm_of_block_.assign(1, 0);
  current_ = 0;
  last_escape_ = 0;
  has_passed_over_leader_ = false;
  stays_in_block_ = context_.task().numbers_within_blocks;
}

ValueNumbering::ArmIndex ValueNumbering::open_arm(Id opener, uint32_t opener_block) {
  const auto index = static_cast<ArmIndex>(arms_.size());
  const uint32_t loops = arms_[current_].loops + (module_.op(opener) == Op::Loop ? 1 : 0);
  arms_.push_back({opener, opener_block, current_, index, loops});
  arm_of_block_.push_back(index);
  return current_ = index;
}

void ValueNumbering::close_arm() {
  arms_[current_].is_open = false;
  current_ = arms_[current_].parent;
  arm_of_block_.push_back(current_);
}

ValueNumbering::ArmIndex ValueNumbering::host_of(ArmIndex arm) {
  while (arms_[arm].host != arm) {
    arms_[arm].host = arms_[arms_[arm].host].host;
    arm = arms_[arm].host;
  }
  return arm;
}

Id ValueNumbering::number(Id id) {
  Inst& inst = module_[id];
  inst.is_discarded = false;
  Id& leader =
      table_.leader(hash_of(inst), [&](Id other) { return are_equal(module_[other], inst); });
  if (leader && module_[leader].is_discarded) [[unlikely]] {
    has_passed_over_leader_ = true;
  } else if (leader && (!stays_in_block_ || block_of(leader) == block())) {
    const ArmIndex arm = host_of(arm_of_block_[block_of(leader)]);
    if (arms_[arm].is_open ||
        context_.apply(Transform::Hoist, [&] { return hoist(leader, arm); })) {
      return leader;
    }
  }
  return leader = id;
}

void ValueNumbering::discard(Id value) {
  for (uint32_t count = 0; count < kMaxDiscardedSteps; ++count) {
    Inst& inst = module_[value];
    if (inst.is_global || effect(inst.op) != Effect::Pure) return;
    inst.is_discarded = true;
    if (!is_one_of(inst.op, Op::CompositeExtract, Op::VectorShuffle)) return;
    value = inst.args().front();
  }
}

Id ValueNumbering::find_available(const Inst& wanted) {
  const Id leader =
      table_.find(hash_of(wanted), [&](Id other) { return are_equal(module_[other], wanted); });
  return leader && arms_[host_of(arm_of_block_[block_of(leader)])].is_open ? leader : Id{};
}

bool ValueNumbering::reserve_registers(const Inst& leader, Arm& place) const {
  uint32_t held = place.hoisted_registers + registers_for(module_, leader);
  // In a chain of hoisted instructions, each takes over the registers of the one before.
  const Id before = module_.prev(place.opener);
  bool continues_chain = false;
  leader.for_each_id([&](Id operand) { continues_chain |= operand == before; });
  if (continues_chain) {
    held -= std::min(place.hoisted_registers, registers_for(module_, module_[before]));
  }
  if (held > kMaxHoistedRegisters) return false;
  place.hoisted_registers = held;
  return true;
}

bool ValueNumbering::hoist(Id leader, ArmIndex arm) {
  Inst& inst = module_[leader];
  if (effect(inst.op) == Effect::Derivative || inst.op == Op::Phi) return false;
  ArmIndex outermost = arm;
  for (uint32_t level = 1; !arms_[host_of(arms_[outermost].parent)].is_open; ++level) {
    if (level == kMaxHoistedLevels) return false;
    outermost = host_of(arms_[outermost].parent);
  }
  Arm& place = arms_[outermost];

  bool is_available =
      inst.op != Op::Load || block_of(inst.get(slot::kDependency)) <= place.opener_block;
  inst.for_each_id([&](Id operand) { is_available &= block_of(operand) <= place.opener_block; });
  if (!is_available) return false;

  const bool is_in_other_arm = outermost == arm && arms_[current_].opener == place.opener &&
                               module_.op(place.opener) == Op::If &&
                               !may_rely_on_uniformity(module_, inst);
  const bool is_after_region = current_ == host_of(place.parent);
  const bool runs_anyway =
      (is_in_other_arm || is_after_region) && last_escape_ <= place.opener_block + 1;
  if (!runs_anyway && speculation_cost(module_, inst) > kCheapToSpeculate) return false;

  if (!reserve_registers(inst, place)) return false;

  const uint32_t loops = arms_[host_of(place.parent)].loops;
  inst.has_left_loop |= arms_[arm].loops > loops || arms_[current_].loops > loops;
  inst.is_hoisted = true;
  module_.move_before(place.opener, leader, leader);
  inst.set(slot::kBlock, place.opener_block);
  return true;
}

}  // namespace whittle::spirv
