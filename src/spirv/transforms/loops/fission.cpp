#include "spirv/transforms/loops/fission.h"

#include <boost/pending/disjoint_sets.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include "spirv/analysis/loops.h"
#include "spirv/analysis/pointers.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/edits.h"

namespace whittle::spirv {
namespace {

/// Every pair of them is compared.
constexpr size_t kMaxAccesses = 512;
constexpr size_t kMaxCuts = 16;
/// Each round halves a loop.
constexpr uint32_t kMaxFissionRounds = 6;

/// Sorts a loop's instructions into those that both halves need and groups that depend on nothing
/// but these and themselves. A nested region stays in one piece.
class Partition {
 public:
  Partition(const Context& context, const CountedLoop& counted)
      : context_(context), module_(context.module), counted_(counted) {
    for (Id id : module_.between(counted.loop, module_[counted.loop].link())) {
      places_[id.index] = members_.size();
      members_.push_back(id);
    }
    is_shared_.resize(members_.size());
    is_first_.resize(members_.size());
  }

  /// Returns whether there are two halves.
  bool divide() {
    boost::disjoint_sets_with_storage<> groups(members_.size());
    if (!find_shared(groups) || !join_dependent(groups)) return false;
    std::vector<size_t> leaders;
    std::vector<size_t> ranks(members_.size(), members_.size());
    for (size_t i = 0; i < members_.size(); ++i) {
      const Op op = module_.op(members_[i]);
      const size_t leader = groups.find_set(i);
      if (is_shared_[i] || (op != Op::Store && op != Op::Phi) || ranks[leader] < leaders.size())
        continue;
      ranks[leader] = leaders.size();
      leaders.push_back(leader);
    }
    // Each cut, the most even first.
    for (size_t tried = 0; tried < std::min(leaders.size(), kMaxCuts); ++tried) {
      const size_t cut =
          tried % 2 == 0 ? leaders.size() / 2 - tried / 2 : leaders.size() / 2 + 1 + tried / 2;
      if (cut == 0 || cut >= leaders.size()) continue;
      for (size_t i = 0; i < members_.size(); ++i) {
        is_first_[i] = !is_shared_[i] && ranks[groups.find_set(i)] < cut;
      }
      const auto is_reversed = [&](Order order) {
        return is_first_[order.later] && !is_first_[order.earlier];
      };
      if (std::ranges::none_of(orders_, is_reversed)) return true;
    }
    return false;
  }

  /// Appends what both halves now compute to `shared`.
  void split(std::vector<Id>& shared) {
    forget_trip_hints(module_[counted_.loop]);
    Id copy = module_.next(copy_loop(module_, counted_.loop));
    for (size_t i = 0; i < members_.size(); ++i) {
      const Id twin = std::exchange(copy, module_.next(copy));
      const Id original = members_[i];
      if (module_.op(original) == Op::DebugInst) {
        erase(module_, original);
        erase(module_, twin);
      } else if (is_first_[i]) {
        module_.replace(original, twin);
      } else if (!is_shared_[i]) {
        erase(module_, twin);
      } else if (effect(module_.op(original)) <= Effect::Reads) {
        shared.insert(shared.end(), {twin, original});
      }
    }
  }

 private:
  /// The places of two accesses, in the order in which they touch the same bytes.
  struct Order {
    size_t earlier;
    size_t later;
  };

  std::optional<size_t> place_of(Id id) const {
    const auto found = places_.find(id.index);
    return found == places_.end() ? std::nullopt : std::optional(found->second);
  }

  bool is_everywhere(Id id) const { return !place_of(id) || is_shared_[*place_of(id)]; }

  template <typename Groups>
  bool find_shared(Groups& groups) {
    for (size_t i = 0; i < members_.size(); ++i) {
      const Id id = members_[i];
      const Inst& inst = module_[id];
      if (is_opener(inst.op)) {
        size_t last = *place_of(inst.link());
        while (module_.op(members_[last + 1]) == Op::Phi) ++last;
        for (size_t inner = i; inner <= last; ++inner) {
          groups.union_set(i, inner);
          is_shared_[inner] = id == counted_.guard;
        }
        i = last;
        continue;
      }
      bool is_shared =
          effect(inst.op) <= Effect::Guarded ||
          (inst.op == Op::Load && memory_of(context_, inst.pointer()) == Memory::ReadOnly);
      inst.for_each_id([&](Id operand) { is_shared &= is_everywhere(operand); });
      is_shared_[i] = is_shared || id == counted_.counter || effect(inst.op) >= Effect::Terminator;
    }
    return is_everywhere(counted_.comparison) && is_everywhere(counted_.next);
  }

  template <typename Groups>
  bool join_dependent(Groups& groups) {
    std::vector<size_t> accesses;
    for (size_t i = 0; i < members_.size(); ++i) {
      const Inst& inst = module_[members_[i]];
      if (is_shared_[i] || inst.op == Op::DebugInst) continue;
      inst.for_each_id([&](Id operand) {
        if (!is_everywhere(operand)) groups.union_set(i, *place_of(operand));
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
          groups.union_set(i, other);
        }
      }
      accesses.push_back(i);
    }
    return true;
  }

  const Context& context_;
  Module& module_;
  CountedLoop counted_;
  std::vector<Id> members_;
  boost::unordered_flat_map<uint32_t, size_t> places_;
  std::vector<bool> is_shared_;
  std::vector<bool> is_first_;
  std::vector<Order> orders_;
};

}  // namespace

void split_loops(Context& context, uint32_t max_registers) {
  Module& module = context.module;
  pin_volatile_accesses(context);
  for (uint32_t round = 0; round < kMaxFissionRounds; ++round) {
    std::vector<Partition> partitions;
    const auto can_split = [&](Id loop) {
      const std::optional<CountedLoop> counted = as_counted(module, loop);
      if (!counted || !is_plain(module, *counted) ||
          register_pressure(module, loop) <= max_registers) {
        return false;
      }
      Partition partition(context, *counted);
      if (!partition.divide() || !context.may_grow_by(LoopMembers(module, loop).size()))
        return false;
      partitions.push_back(std::move(partition));
      return true;
    };
    for (const Function& function : module.functions) choose_loops(module, function, can_split);
    if (partitions.empty()) return;
    std::vector<Id> shared;
    for (Partition& partition : partitions) partition.split(shared);
    erase_unused(module, shared);
    finish_edits(module);
  }
}

}  // namespace whittle::spirv
