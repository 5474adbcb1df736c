#include "spirv/transforms/rematerialize.h"

#include "spirv/analysis/census.h"
#include "spirv/analysis/pointers.h"
#include "spirv/analysis/speculation.h"
#include "spirv/analysis/use_walk.h"

namespace whittle::spirv {
namespace {

/// Bounds the recursion through operands that sink with their user.
constexpr uint32_t kMaxSunkChain = 64;
/// Each copy stands for an instruction that the input had, but a value that was merged with a later
/// one may have more users now. So their number is bounded too, for each instruction.
constexpr size_t kMaxCopiesPerInstruction = 4;

class Rematerializer {
 public:
  Rematerializer(const Context& context, const PressureMeter& meter,
                 const RegisterPressure& pressure)
      : context_(context),
        module_(context.module),
        meter_(meter),
        pressure_(pressure),
        copies_(module_),
        copies_left_(kMaxCopiesPerInstruction * pressure.demands.size()) {}

  void run(const Function& function, const IdList& values) {
    Position last_use = 0;
    for (Id value : values) {
      copies_[value].is_chosen = true;
      last_use = std::max(last_use, life_of(value)->last_use);
    }
    UseWalk walk(module_);
    const auto is_chosen = [&](Id id) { return copies_.get(id).is_chosen; };
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      if (meter_.position(id) > last_use) return;
      if (inst.is_hoisted && inst.op != Op::DebugInst) {
        // A vector would go on holding a lane that sinks.
        if (only_regroups(inst.op) && inst.any_id(is_chosen) && can_rematerialize(context_, id)) {
          copies_[id].is_chosen = true;
          last_use = std::max(last_use, life_of(id)->last_use);
        }
        // A value that sinks, or that nothing uses, needs no copies of its operands where it
        // stands.
        if (is_chosen(id) || life_of(id)->last_use == 0) continue;
      }
      walk.for_each_use(id, inst, [&](const Id& operand) {
        if (is_chosen(operand)) module_.set(operand, copy_for(operand, {id, depth()}, 0));
      });
      if (is_marker(inst.op)) pass_marker(id, inst);
    }
  }

 private:
  /// The latest copy of a value, and the arm that it stands in.
  struct Copy {
    Id id;
    uint32_t depth = 0;
    Position arm = 0;
    Position before = 0;
    bool is_chosen = false;
  };
  struct Loop {
    Position start;
    Id opener;
    uint32_t depth;  ///< Of the arm around it.
  };
  /// Where a copy may go: before an instruction of the open arm at this depth.
  struct Place {
    Id before;
    uint32_t depth;
  };

  uint32_t depth() const { return static_cast<uint32_t>(arms_.size()) - 1; }

  /// Null for a value that is not hoisted, or is a copy.
  const RegisterPressure::Hoisted* life_of(Id value) const {
    if (!module_[value].is_hoisted) return nullptr;
    const auto found = std::ranges::lower_bound(pressure_.hoisted, meter_.position(value), {},
                                                &RegisterPressure::Hoisted::at);
    return found != pressure_.hoisted.end() && found->id == value ? &*found : nullptr;
  }

  void pass_marker(Id id, const Inst& marker) {
    if (marker.op == Op::Loop) loops_.push_back({meter_.position(id), id, depth()});
    if (marker.op == Op::End && module_.op(marker.link()) == Op::Loop) loops_.pop_back();
    if (!is_opener(marker.op)) arms_.pop_back();
    if (marker.op != Op::End) arms_.push_back(meter_.position(id));
  }

  bool serves(const Copy& copy, Place place) const {
    return copy.id && copy.depth <= place.depth && arms_[copy.depth] == copy.arm &&
           (copy.depth < place.depth || meter_.position(place.before) >= copy.before);
  }

  Id copy_for(Id value, Place place, uint32_t chain_length) {
    if (const Copy known = copies_.get(value); serves(known, place)) return known.id;
    if (copies_left_ == 0) return value;
    --copies_left_;
    if (!module_[value].has_left_loop) {
      const auto loop = std::ranges::upper_bound(loops_, meter_.position(value), {}, &Loop::start);
      if (loop != loops_.end() && loop->depth < place.depth) place = {loop->opener, loop->depth};
    }
    const Position before = meter_.position(place.before);
    const Id copy = module_.clone(value);
    // The operand of a hoisted value may have to follow it later.
    module_[copy].is_hoisted = module_[place.before].is_hoisted;
    module_[copy].for_each_id([&](Id& operand) {
      const RegisterPressure::Hoisted* life = life_of(operand);
      if (life == nullptr || chain_length == kMaxSunkChain || !can_rematerialize(context_, operand))
        return;
      // What takes no register follows too. Without its loads an arm may become so cheap that the
      // driver flattens it, and then merges the copies again.
      if (copies_.get(operand).is_chosen || life->registers == 0 || life->last_use < before) {
        operand = copy_for(operand, place, chain_length + 1);
      }
    });
    Copy& latest = copies_[value];
    latest = {copy, place.depth, arms_[place.depth], before, latest.is_chosen};
    return module_.insert_before(place.before, copy);
  }

  const Context& context_;
  Module& module_;
  const PressureMeter& meter_;
  const RegisterPressure& pressure_;
  SideTable<Copy> copies_;
  size_t copies_left_;
  std::vector<Position> arms_{0};  ///< Where each open arm starts.
  std::vector<Loop> loops_;        ///< The open ones.
};

}  // namespace

bool can_rematerialize(const Context& context, Id value) {
  const Module& module = context.module;
  const Inst& inst = module[value];
  return inst.is_hoisted &&
         (effect(inst.op) <= Effect::Guarded || is_invariant_load(context, inst)) &&
         !is_handle_type(module.op(inst.type)) && !may_rely_on_uniformity(module, inst);
}

void rematerialize(const Context& context, const Function& function, const PressureMeter& meter,
                   const RegisterPressure& pressure, const IdList& values) {
  Rematerializer(context, meter, pressure).run(function, values);
}

}  // namespace whittle::spirv
