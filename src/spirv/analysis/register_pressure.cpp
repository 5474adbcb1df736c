#include "spirv/analysis/register_pressure.h"

namespace whittle::spirv {

/// The backward walk. Each arm counts the values that become live in it, and hands them to the arm
/// around its region when the walk reaches the opener:
///
///   a = …;  b = …                       2 are live
///   If c  { use a }  Else  { use b }    1 in each arm, since b is not needed on the first path
///
/// A value that a loop uses from outside counts for all of the loop, also for what the walk has
/// passed. So loops keep that count apart, and a last forward pass adds it.
class PressureMeter::Counter {
 public:
  explicit Counter(const PressureMeter& meter)
      : meter_(meter),
        module_(meter.module_),
        code_(meter.code_),
        lives_(code_.scalars.size()),
        held_unhoisted_(code_.points.size()) {}

  RegisterPressure run() {
    pressure_.demands.resize(code_.end());
    for (Position at = code_.end(); --at > 0;) {
      const ScalarCode::Point& point = code_.points[at];
      const ScalarCode::Point& next = code_.points[at + 1];
      if (is_marker(point.op)) pass_marker(at, point);
      pressure_.demands[at] = {live_.all, live_.own};
      // Dead code has been removed, so only some lanes of a vector can be unneeded.
      const bool has_scalars = point.first_scalar != next.first_scalar;
      bool is_needed = !has_scalars || effect(point.op) > Effect::Reads;
      for (ScalarIndex scalar = point.first_scalar; scalar < next.first_scalar; ++scalar) {
        is_needed |= define(scalar);
      }
      for (uint32_t i = point.first_use; i < next.first_use && is_needed; ++i) {
        const auto [scalar, result] = code_.uses[i];
        if (result == 0 || !has_scalars || lives_[result].last_use != 0) use(scalar, at);
      }
      if (is_needed && point.is_hoisted) pass_on_uses(point, next);
    }
    finish();
    return std::move(pressure_);
  }

 private:
  using ScalarIndex = ScalarCode::ScalarIndex;

  /// A count of registers, and the part of it that is not for hoisted values. It wraps where a
  /// value is used after the arm that defines it, and later sums make that good.
  struct Load {
    uint32_t all = 0;
    uint32_t own = 0;

    void operator+=(Load other) { *this = {all + other.all, own + other.own}; }
    void operator-=(Load other) { *this = {all - other.all, own - other.own}; }
  };
  struct Life {
    Position last_use = 0;
    Position last_use_unhoisted = 0;  ///< That of the hoisted values that are computed from it.
    uint32_t uses = 0;
    uint32_t arm = 0;  ///< Where the backward walk last found it live.
  };
  struct Arm {
    uint32_t host;   ///< Itself, until its region is passed and the arm around takes its values.
    uint32_t depth;  ///< Of its region in `regions_`.
    bool is_open = true;
  };
  struct Region {
    Position end;
    uint32_t arm = 0;        ///< The one in hand.
    uint32_t other_arm = 0;  ///< Of an If, once the walk has passed the Else.
    Load at_end;             ///< What is live after it, and so in all of it.
    Load needed;    ///< What the other arm needs besides, or what a loop takes from outside.
    Load repeated;  ///< The part of the other arm's need that the one in hand shares.
    Load results;   ///< Of a switch: its phis, which pass through all later cases.
  };
  struct Loop {
    Position start;
    uint32_t depth;
  };

  Load load_of(ScalarIndex index) const {
    const ScalarCode::ScalarValue& scalar = code_.scalars[index];
    return {scalar.registers, scalar.is_hoisted ? 0U : scalar.registers};
  }

  uint32_t host_of(uint32_t arm) {
    while (arms_[arm].host != arm) arm = arms_[arm].host = arms_[arms_[arm].host].host;
    return arm;
  }

  uint32_t open_arm(size_t depth) {
    const auto arm = static_cast<uint32_t>(arms_.size());
    arms_.push_back({arm, static_cast<uint32_t>(depth)});
    return arm;
  }

  void pass_marker(Position at, const ScalarCode::Point& marker) {
    if (marker.op == Op::End) {
      const Id opener = module_[marker.id].link();
      if (module_.op(opener) == Op::Loop)
        loops_.push_back({code_.position(opener), static_cast<uint32_t>(regions_.size())});
      const uint32_t arm = open_arm(regions_.size());
      regions_.push_back({.end = at, .arm = arm, .at_end = live_});
      if (module_.op(opener) == Op::Cases) hold_results(at);
      return;
    }
    Region& region = regions_.back();
    if (marker.op == Op::Else) {
      region.needed = std::exchange(live_, region.at_end);
      region.needed -= region.at_end;
      region.other_arm = std::exchange(region.arm, open_arm(regions_.size() - 1));
      arms_[region.other_arm].is_open = false;
    }
    if (!is_opener(marker.op)) return;
    if (marker.op == Op::Loop) {
      loops_.pop_back();
      carried_.push_back(region.needed);
    }
    live_ += region.needed;
    live_ -= region.repeated;
    live_ -= region.results;
    const uint32_t outer = regions_[regions_.size() - 2].arm;
    arms_[region.arm].host = outer;
    if (region.other_arm != 0) arms_[region.other_arm].host = outer;
    regions_.pop_back();
  }

  void hold_results(Position end) {
    Load& results = regions_.back().results;
    Position after = end + 1;
    while (code_.points[after].op == Op::Phi) ++after;
    for (ScalarIndex scalar = code_.points[end].first_scalar;
         scalar < code_.points[after].first_scalar; ++scalar) {
      if (lives_[scalar].last_use != 0) results += load_of(scalar);
    }
    live_ += results;
  }

  /// Returns whether it is needed.
  bool define(ScalarIndex scalar) {
    const Life& life = lives_[scalar];
    if (life.last_use == 0) return false;
    const Load load = load_of(scalar);
    live_ -= load;
    if (life.last_use_unhoisted > life.last_use) {
      held_unhoisted_[life.last_use] += load.own;
      held_unhoisted_[life.last_use_unhoisted] -= load.own;
    }
    return true;
  }

  /// Had the value not been hoisted, its operands would be held in its place.
  void pass_on_uses(const ScalarCode::Point& point, const ScalarCode::Point& next) {
    const auto last_use_of = [&](ScalarIndex scalar) {
      return std::max(lives_[scalar].last_use, lives_[scalar].last_use_unhoisted);
    };
    Position last_of_all = 0;
    for (ScalarIndex scalar = point.first_scalar; scalar < next.first_scalar; ++scalar) {
      last_of_all = std::max(last_of_all, last_use_of(scalar));
    }
    for (uint32_t i = point.first_use; i < next.first_use; ++i) {
      const auto [scalar, result] = code_.uses[i];
      Position& last = lives_[scalar].last_use_unhoisted;
      last = std::max(last, result == 0 ? last_of_all : last_use_of(result));
    }
  }

  void use(ScalarIndex scalar, Position at) {
    Life& life = lives_[scalar];
    const ScalarCode::ScalarValue& value = code_.scalars[scalar];
    if (life.uses++ != 0) {
      const Arm& arm = arms_[host_of(life.arm)];
      if (arm.is_open) return;
      regions_[arm.depth].repeated += load_of(scalar);
    }
    const bool is_carried = !loops_.empty() && loops_.back().start > value.defined;
    Region& holder =
        is_carried
            ? regions_[std::ranges::upper_bound(loops_, value.defined, {}, &Loop::start)->depth]
            : regions_.back();
    life.last_use = std::max(life.last_use, is_carried ? holder.end : at);
    life.arm = holder.arm;
    (is_carried ? holder.needed : live_) += load_of(scalar);
  }

  RegisterPressure::Hoisted describe_hoisted(Position at, bool is_outside_regions) const {
    RegisterPressure::Hoisted hoisted{
        .id = code_.points[at].id, .at = at, .is_outside_regions = is_outside_regions};
    const ScalarCode::Value& value = code_.value(hoisted.id);
    for (uint32_t i = 0; i < value.part_count; ++i) {
      const ScalarIndex scalar = code_.part(value, i);
      const Life& life = lives_[scalar];
      hoisted.last_use = std::max(hoisted.last_use, life.last_use);
      hoisted.uses = std::max(hoisted.uses, life.uses);
      if (!value.is_regrouped && life.last_use != 0)
        hoisted.registers += code_.scalars[scalar].registers;
    }
    return hoisted;
  }

  /// Adds what loops carry and callees need, and finds the variants.
  void finish() {
    struct Outer {
      Load carried;
      uint32_t variant;
      bool has_variants;
    };
    std::vector<RegisterPressure::Variant>& variants = pressure_.variants;
    variants.emplace_back();
    SmallVector<Outer, kUsualDepth> outer;
    Load carried;
    uint32_t variant = 0;
    uint32_t held_unhoisted = 0;
    for (Position at = 1; at < code_.end(); ++at) {
      const ScalarCode::Point& point = code_.points[at];
      Load added = carried;
      if (point.is_hoisted) pressure_.hoisted.push_back(describe_hoisted(at, outer.empty()));
      if (point.op == Op::FunctionCall) {
        pressure_.calls.push_back({module_[point.id].callee(), at});
        const uint32_t peak =
            meter_.callee_peaks[module_.function_index(pressure_.calls.back().callee)];
        added += {peak, peak};
      } else if (point.op == Op::End) {
        added = carried = outer.back().carried;
        variant = outer.back().variant;
        outer.pop_back();
      }
      RegisterPressure::Demand& demand = pressure_.demands[at];
      demand = {demand.registers + added.all, demand.without_hoisted + added.own, variant};
      held_unhoisted += held_unhoisted_[at];
      note_peaks(variants[variant], demand, held_unhoisted);
      if (!is_marker(point.op) || point.op == Op::End) continue;
      if (is_opener(point.op))
        outer.push_back({carried, variant, point.may_be_fixed && point.op != Op::Loop});
      if (point.op == Op::Loop) {
        carried += carried_.back();
        carried_.pop_back();
      } else if (outer.back().has_variants) {
        variant = static_cast<uint32_t>(variants.size());
        variants.push_back({outer.back().variant});
      }
    }
  }

  static void note_peaks(RegisterPressure::Variant& variant, RegisterPressure::Demand demand,
                         uint32_t held_unhoisted) {
    variant.peak = std::max(variant.peak, demand.registers);
    variant.peak_unhoisted =
        std::max(variant.peak_unhoisted, demand.without_hoisted + held_unhoisted);
    if (demand.registers == demand.without_hoisted) return;
    variant.peak_with_hoisted = std::max(variant.peak_with_hoisted, demand.registers);
  }

  static constexpr size_t kUsualDepth = 16;

  const PressureMeter& meter_;
  const Module& module_;
  const ScalarCode& code_;
  RegisterPressure pressure_;
  std::vector<Life> lives_;  ///< By scalar.
  /// By position, the change in what would be held only to compute the hoisted values later.
  std::vector<uint32_t> held_unhoisted_;
  /// Number zero stands for no arm, and one for the function's body.
  SmallVector<Arm, 4 * kUsualDepth> arms_{{0, 0}, {1, 0}};
  SmallVector<Region, kUsualDepth> regions_{{.end = 0, .arm = 1}};
  SmallVector<Loop, kUsualDepth> loops_;    ///< The open ones, outermost first.
  SmallVector<Load, kUsualDepth> carried_;  ///< For the loops that have been passed, last first.
  Load live_;
};

RegisterPressure PressureMeter::measure(const Function& function, uint32_t size) {
  code_.describe(function, size, fixed_parameters);
  return Counter(*this).run();
}

}  // namespace whittle::spirv
