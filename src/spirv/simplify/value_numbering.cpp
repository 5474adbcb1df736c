#include "spirv/simplify/value_numbering.h"

#include "spirv/analysis/speculation.h"

namespace whittle::spirv {
namespace {

/// Bounds the search for a place, and so how far a live range is stretched.
constexpr uint32_t kMaxHoistedLevels = 4;

/// Out of one arm. With 8, AMD's code for random shaders is larger and needs more registers.
constexpr uint32_t kMaxHoistedRegisters = 16;

bool has_extra_key(Op op) { return op == Op::Load || op == Op::Phi; }

[[gnu::always_inline]] inline uint32_t hash_of(const Inst& inst) {
  uint32_t hash = core::hash_word(static_cast<uint32_t>(inst.op), inst.type.index);
  if (info(inst.op).commutes) {
    const auto [low, high] = std::minmax(inst.operand(0).index, inst.operand(1).index);
    return core::hash_word(core::hash_word(hash, low), high);
  }
  for (Id operand : inst.args()) hash = core::hash_word(hash, operand.index);
  return has_extra_key(inst.op) ? core::hash_word(hash, inst.cache) : hash;
}

[[gnu::always_inline]] inline bool are_twins(const Inst& a, const Inst& b) {
  if (a.op != b.op || a.type != b.type || a.decorations != b.decorations) return false;
  if (has_extra_key(a.op) && a.cache != b.cache) return false;
  return std::ranges::equal(a.args(), b.args()) ||
         (info(a.op).commutes && a[0] == b[1] && a[1] == b[0]);
}

}  // namespace

void ValueNumbering::reset(size_t expected_values) {
  table_.reset(expected_values);
  arms_.assign(1, Arm{});
  arm_of_block_.assign(1, 0);
  current_ = 0;
  last_escape_ = 0;
}

ValueNumbering::ArmIndex ValueNumbering::open_arm(Id opener, uint32_t opener_block) {
  const auto index = static_cast<ArmIndex>(arms_.size());
  arms_.push_back({opener, opener_block, current_, index});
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
  const Inst& inst = module_[id];
  Id& leader =
      table_.leader(hash_of(inst), [&](Id other) { return are_twins(module_[other], inst); });
  if (leader) {
    const ArmIndex arm = host_of(arm_of_block_[module_[leader].scratch]);
    if (arms_[arm].is_open || hoist(leader, arm)) return leader;
  }
  return leader = id;
}

Id ValueNumbering::find_available(const Inst& wanted) {
  const Id twin =
      table_.find(hash_of(wanted), [&](Id other) { return are_twins(module_[other], wanted); });
  return twin && arms_[host_of(arm_of_block_[module_[twin].scratch])].is_open ? twin : Id{};
}

bool ValueNumbering::reserve_registers(const Inst& twin, Arm& place) const {
  uint32_t held = place.hoisted_registers + registers_for(module_, twin);
  // In a chain of hoisted instructions, each takes over the registers of the one before.
  const Id before = module_.prev(place.opener);
  bool continues_chain = false;
  twin.for_each_id([&](Id operand) { continues_chain |= operand == before; });
  if (continues_chain) {
    held -= std::min(place.hoisted_registers, registers_for(module_, module_[before]));
  }
  if (held > kMaxHoistedRegisters) return false;
  place.hoisted_registers = held;
  return true;
}

bool ValueNumbering::hoist(Id twin, ArmIndex arm) {
  Inst& inst = module_[twin];
  if (!context_.is_on(Transform::Hoist) || effect(inst.op) == Effect::Derivative ||
      inst.op == Op::Phi) {
    return false;
  }
  ArmIndex outermost = arm;
  for (uint32_t level = 1; !arms_[host_of(arms_[outermost].parent)].is_open; ++level) {
    if (level == kMaxHoistedLevels) return false;
    outermost = host_of(arms_[outermost].parent);
  }
  Arm& place = arms_[outermost];
  if (!place.opener) return false;

  bool is_available = inst.op != Op::Load || block_of(Id{inst.cache}) <= place.opener_block;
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

  module_.move_before(place.opener, twin, twin);
  inst.scratch = place.opener_block;
  return true;
}

}  // namespace whittle::spirv
