#include "spirv/transforms/loops/fission.h"

#include "core/disjoint_sets.h"
#include "spirv/analysis/loops.h"
#include "spirv/analysis/pointers.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/edits.h"
#include "spirv/transforms/loops/loop_edits.h"

namespace whittle::spirv {
namespace {

/// Every pair of accesses is compared, so their number is bounded.
constexpr size_t kMaxAccesses = 512;
constexpr size_t kMaxCuts = 16;
/// Each round halves a loop.
constexpr uint32_t kMaxFissionRounds = 6;

enum class Half : uint8_t { First, Second, Both };

struct LoopSplit {
  Id loop;
  /// For each instruction in the loop, which of the two new loops keeps it.
  std::vector<Half> halves;
};

/// Sorts a loop's instructions into those that both halves need and groups that depend on nothing
/// but these and themselves. A nested region stays in one piece.
class Partition {
 public:
  Partition(const Context& context, const CountedLoop& counted)
      : context_(context), module_(context.module), counted_(counted), places_(module_) {
    for (Id id : module_.between(counted.loop, module_[counted.loop].link())) places_.insert(id);
    members_ = places_.members();
    halves_.resize(members_.size(), Half::Second);
    groups_ = core::DisjointSets(members_.size());
  }

  std::optional<LoopSplit> divide() {
    if (!find_shared() || !join_dependent()) return std::nullopt;
    std::vector<size_t> leaders;
    std::vector<size_t> ranks(members_.size(), members_.size());
    for (size_t i = 0; i < members_.size(); ++i) {
      const Op op = module_.op(members_[i]);
      const size_t leader = groups_.leader(i);
      if (is_shared(i) || (op != Op::Store && op != Op::Phi) || ranks[leader] < leaders.size())
        continue;
      ranks[leader] = leaders.size();
      leaders.push_back(leader);
    }
    // The cuts between the groups are tried from the middle outward.
    for (size_t tried = 0; tried < std::min(leaders.size(), kMaxCuts); ++tried) {
      const size_t cut =
          tried % 2 == 0 ? leaders.size() / 2 - tried / 2 : leaders.size() / 2 + 1 + tried / 2;
      if (cut == 0 || cut >= leaders.size()) continue;
      for (size_t i = 0; i < members_.size(); ++i) {
        if (!is_shared(i)) halves_[i] = ranks[groups_.leader(i)] < cut ? Half::First : Half::Second;
      }
      const auto is_reversed = [&](Order order) {
        return halves_[order.later] == Half::First && halves_[order.earlier] != Half::First;
      };
      if (std::ranges::none_of(orders_, is_reversed)) return LoopSplit{counted_.loop, halves_};
    }
    return std::nullopt;
  }

 private:
  /// The places of two accesses, in the order in which they touch the same bytes.
  struct Order {
    size_t earlier;
    size_t later;
  };

  bool is_shared(size_t place) const { return halves_[place] == Half::Both; }
  bool is_everywhere(Id id) const { return !places_.contains(id) || is_shared(places_.find(id)); }

  bool find_shared() {
    for (size_t i = 0; i < members_.size(); ++i) {
      const Id id = members_[i];
      const Inst& inst = module_[id];
      if (is_opener(inst.op)) {
        size_t last = places_.find(inst.link());
        while (module_.op(members_[last + 1]) == Op::Phi) ++last;
        for (size_t inner = i; inner <= last; ++inner) {
          groups_.join(i, inner);
          if (id == counted_.guard) halves_[inner] = Half::Both;
        }
        i = last;
        continue;
      }
      const bool is_repeatable =
          effect(inst.op) <= Effect::Guarded || is_invariant_load(context_, inst);
      if (id == counted_.counter || effect(inst.op) >= Effect::Terminator ||
          (is_repeatable && !inst.any_id([&](Id operand) { return !is_everywhere(operand); }))) {
        halves_[i] = Half::Both;
      }
    }
    return is_everywhere(counted_.comparison) && is_everywhere(counted_.next);
  }

  bool join_dependent() {
    std::vector<size_t> accesses;
    for (size_t i = 0; i < members_.size(); ++i) {
      const Inst& inst = module_[members_[i]];
      if (is_shared(i) || inst.op == Op::DebugInst) continue;
      inst.for_each_id([&](Id operand) {
        if (!is_everywhere(operand)) groups_.join(i, places_.find(operand));
      });
      if (inst.op != Op::Load && inst.op != Op::Store) continue;
      if (accesses.size() == kMaxAccesses) return false;
      for (const size_t other : accesses) {
        const Inst& above = module_[members_[other]];
        if (!may_conflict(context_, inst, above)) continue;
        const std::optional<int64_t> distance =
            trip_distance(context_, {counted_, above.pointer()}, {counted_, inst.pointer()});
        if (distance) {
          orders_.push_back(*distance <= 0 ? Order{other, i} : Order{i, other});
        } else {
          groups_.join(i, other);
        }
      }
      accesses.push_back(i);
    }
    return true;
  }

  const Context& context_;
  Module& module_;
  CountedLoop counted_;
  SparseSet places_;
  std::span<const Id> members_;  ///< By place, as are the next two.
  std::vector<Half> halves_;
  core::DisjointSets groups_;
  std::vector<Order> orders_;
};

/// Appends what both halves now compute to `shared`.
void split_loop(Module& module, const LoopSplit& split, std::vector<Id>& shared) {
  forget_trip_hints(module, split.loop);
  // The copy is the first loop, and the original the second.
  Id copy = copy_loop(module, split.loop);
  Id original = split.loop;
  for (const Half half : split.halves) {
    copy = module.next(copy);
    original = module.next(original);
    if (module.op(original) == Op::DebugInst) {
      erase(module, original);
      erase(module, copy);
    } else if (half == Half::First) {
      module.replace(original, copy);
    } else if (half == Half::Second) {
      erase(module, copy);
    } else if (effect(module.op(original)) <= Effect::Reads) {
      shared.insert(shared.end(), {copy, original});
    }
  }
}

}  // namespace

bool split_loops(Context& context, uint32_t max_registers) {
  Module& module = context.module;
  for (uint32_t round = 0; round < kMaxFissionRounds; ++round) {
    std::vector<LoopSplit> splits;
    const auto can_split = [&](Id loop) {
      const std::optional<CountedLoop> counted = as_counted(module, loop);
      if (!counted || !is_plain(module, *counted) ||
          register_pressure(module, loop) <= max_registers) {
        return false;
      }
      std::optional<LoopSplit> split = Partition(context, *counted).divide();
      if (!split || !context.may_grow_by(LoopMembers(module, loop).size())) return false;
      splits.push_back(std::move(*split));
      return true;
    };
    for (const Function& function : module.functions) choose_loops(module, function, can_split);
    if (splits.empty()) return round > 0;
    std::vector<Id> shared;
    for (const LoopSplit& split : splits) split_loop(module, split, shared);
    erase_unused(module, shared);
    finish_edits(module);
  }
  return true;
}

}  // namespace whittle::spirv
