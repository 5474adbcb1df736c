#include "spirv/binary/structurize.h"

#include "spirv/binary/infer_regions.h"
#include "spirv/binary/limits.h"
#include "spirv/binary/region_plan.h"
#include "spirv/ir/escaping_values.h"

// A shader's merge instructions say where its regions are; infer_regions.cpp does without them, for
// kernels. The walk starts at the first block and lays out each block where its edge leads:
//
// - A header opens a region, whose End stands for its merge block.
// - A join is a block with several ways in that no header names. Its immediate dominator opens a
//   Scope, whose End stands for the join. The joins of one dominator nest, the earliest innermost.
// - Any other block has one way in, and follows its predecessor.
//
// A branch to a block that an open region stands for becomes an Exit. In a reducible graph that
// covers every forward edge. This is `while (c) { B }`, whose test T has no merge of its own, and
// so becomes a guard: an If with one arm that leaves and one that is empty.
//
//   H: loop merge M, continue C; goto T   Loop
//   T: if c then B else M                   H;  T;  If c  Exit 1  Else  Exit 3  End 1
//   B: goto C                               B;  Exit 2
//   C: goto H                             Continuing 2  C;  Latch
//   M:                                    End 3  M
//
// Here the arms of H's selection meet at J, before its merge block M:
//
//   H: merge M; if c then A else B        Scope
//   A: goto J                               Scope
//   B: goto J                                 If c  A; Exit 1  Else  B; Exit 1  End  Unreachable
//   J: goto M                               End 1  J; Exit 2
//   M:                                    End 2  M
//
// J must come after the If and before M, so a Scope stands for M in the If's place. Invocations
// meet again at a Scope's End just as they do at an If's.
//
// SPIR-V can write only some of these exits as they stand; ir/exits.h mends the others.

namespace whittle::spirv {
namespace {

using core::kNone;
using core::Node;

class Structurizer {
 public:
  Structurizer(Decoder& decoder, const Blocks& blocks)
      : decoder_(decoder),
        module_(decoder.module()),
        blocks_(blocks),
        plan_(module_, blocks),
        states_(blocks.size(), State{}) {}

  /// Returns false, and changes nothing, if the function cannot have regions.
  bool run(Function& function) {
    find_joins();
    next_ = core::Graph::kEntry;
    while (!failed_) {
      if (next_ != kNone) {
        enter(std::exchange(next_, kNone));
      } else if (!regions_.empty()) {
        open_next_arm();
      } else {
        if ((has_inferred_regions_ || free_exits_ > 0) && !can_add_regions()) return false;
        plan_.apply(function);
        return true;
      }
    }
    return false;
  }

  bool has_free_exits() const { return free_exits_ > 0; }

 private:
  using Arm = RegionPlan::Arm;

  struct State {
    Id label;  ///< While its region is open: the marker that a branch to this block exits to.
    uint32_t region = 0;
    bool is_entered = false;
    bool is_declared = false;  ///< A merge block, a continue target or a case.
    bool is_fallen_to = false;
    Node falls_to = kNone;
    Id case_marker;
    Node last_join = kNone;  ///< Of those that this block immediately dominates.
    Node earlier_join = kNone;
  };

  struct Region {
    Id opener;
    Node header;
    Node merge;  ///< None if no block stands for its End.
    uint32_t innermost_loop;
    uint32_t innermost_breakable;
    SmallVector<Arm, 2> arms;  ///< Those still to come, last first.
  };

  Node node(Id label) const { return blocks_.node_of(label); }
  bool is_loop_header(Node block) const {
    return module_.op(blocks_[block].merge) == Op::LoopMerge;
  }
  uint32_t top() const { return static_cast<uint32_t>(regions_.size()) - 1; }

  void give_up() { failed_ = true; }

  [[noreturn]] void refuse(Node block, std::string_view cause) const {
    decoder_.fail_at(blocks_.terminator(block).inst.operands, cause);
  }

  /// The regions and flags that stand for no merge instruction must leave the shader valid.
  bool can_add_regions() const {
    // Each free exit may put one more Scope around an arm.
    return deepest_ + std::min(deepest_, free_exits_) <= kMaxValidNesting &&
           (free_exits_ == 0 || !blocks_.any_value_across_blocks([&](Id value) {
             return !can_demote(module_, module_[value]);
           }));
  }

  void declare_targets(Node header) {
    const Merge merge(module_[blocks_[header].merge]);
    const Terminator branch = blocks_.terminator(header);
    states_[node(merge.block())].is_declared = true;
    if (is_loop_header(header) && node(merge.continue_target()) != header) {
      states_[node(merge.continue_target())].is_declared = true;
    }
    if (branch.inst.op != Op::Switch) return;
    for (Id target : branch.targets()) states_[node(target)].is_declared = true;
  }

  /// A header comes before the blocks that it names.
  void find_joins() {
    for (Node block : blocks_.graph().reverse_postorder()) {
      State& state = states_[block];
      if (!state.is_declared && blocks_.has_several_ways_in(block)) {
        State& dominator = states_[blocks_.dominators().parent(block)];
        state.earlier_join = std::exchange(dominator.last_join, block);
        has_inferred_regions_ = true;
      }
      if (blocks_[block].merge) declare_targets(block);
    }
  }

  void open_joins(Node dominator) {
    for (Node join = states_[dominator].last_join; join != kNone;
         join = states_[join].earlier_join) {
      open_region(plan_.make_opener(Op::Scope, dominator), dominator, join);
    }
  }

  void claim(Node block, Id label) {
    State& state = states_[block];
    if (state.label || state.is_entered) give_up();
    state.label = label;
    state.region = top();
  }

  Region& open_region(Id opener, Node header, Node merge) {
    const Op op = module_.op(opener);
    const auto index = static_cast<uint32_t>(regions_.size());
    if (index == kMaxRegionNesting) {
      const Blocks::Block& block = blocks_[header];
      decoder_.fail_at(module_[block.merge ? block.merge : block.terminator].operands,
                       "control flow nests deeper than the limit of " + std::to_string(index));
    }
    const uint32_t loop = regions_.empty() ? kNone : regions_.back().innermost_loop;
    const uint32_t breakable = regions_.empty() ? kNone : regions_.back().innermost_breakable;
    regions_.push_back(
        {opener, header, merge, op == Op::Loop ? index : loop, op == Op::If ? breakable : index});
    deepest_ = std::max(deepest_, regions_.size());
    if (merge != kNone) claim(merge, module_[opener].link());
    if (op == Op::Loop) {
      plan_.add_loop(opener, header);
    } else {
      plan_.add_marker(opener);
    }
    return regions_.back();
  }

  /// Whether SPIR-V can write an exit to `to` anywhere in the current arm, or else at its end.
  bool can_exit(Node to, bool at_end_of_arm) const {
    const State& state = states_[to];
    if (!state.label) return false;
    const Region& owner = regions_[state.region];
    const Op kind = module_.op(owner.opener);
    if (kind == Op::Loop)
      return state.region == regions_.back().innermost_loop && !owner.arms.empty();
    if (kind != Op::If && to == owner.merge) {
      return state.region == regions_.back().innermost_breakable;
    }
    return at_end_of_arm && state.region == top() &&
           (to == owner.merge || (!owner.arms.empty() && owner.arms.back().target == to));
  }

  /// Whether `make_exits_writable` can mend an exit to `to` that SPIR-V cannot write.
  bool can_exit_freely(Node to) const {
    const State& state = states_[to];
    if (!state.label) return false;
    const Region& owner = regions_[state.region];
    const uint32_t loop = regions_.back().innermost_loop;
    if (loop != kNone && state.region <= loop) return false;
    return to == owner.merge || (!owner.arms.empty() && owner.arms.back().target == to);
  }

  void exit_to(Node from, Node to) {
    plan_.add_edge(from, to);
    plan_.add_jump(Op::Exit, states_[to].label, from);
  }

  void follow(Node from, Node to) {
    if (can_exit(to, /*at_end_of_arm=*/true)) return exit_to(from, to);
    if (can_exit_freely(to)) {
      ++free_exits_;
      return exit_to(from, to);
    }
    if (states_[to].is_entered && blocks_.dominators().dominates(to, from) && !is_loop_header(to)) {
      refuse(from, "it branches back to a block that has no OpLoopMerge");
    }
    if (states_[to].label || states_[to].is_entered) return give_up();
    plan_.add_edge(from, to);
    plan_.add_label({}, next_ = to);
  }

  void enter(Node block) {
    states_[block].is_entered = true;
    if (is_loop_header(block)) {
      open_loop(block);
    } else {
      plan_.add_code(block);
    }
    const Terminator branch = blocks_.terminator(block);
    if (module_.op(blocks_[block].merge) == Op::SelectionMerge) return open_selection(block);
    if (branch.inst.op == Op::Switch) refuse(block, "OpSelectionMerge is missing");
    if (branch.targets().empty()) return;
    open_joins(block);
    if (add_latch(block)) return;
    if (!branch.chooses()) return follow(block, node(branch.on_true()));
    add_guard(block);
  }

  void open_loop(Node header) {
    const Merge merge(module_[blocks_[header].merge]);
    const Id loop =
        plan_.make_opener(Op::Loop, header, Operands(merge.loop_control()), literals_from(0));
    Region& region = open_region(loop, header, node(merge.block()));
    const Id continuing = module_.create(Op::Continuing, loop);
    plan_.add_code(header);
    if (const Node target = node(merge.continue_target()); target != header) {
      region.arms.push_back({continuing, target});
      claim(target, continuing);
    } else {
      plan_.add_jump(Op::Exit, continuing, header);
      plan_.add_marker(continuing);
    }
  }

  bool add_latch(Node block) {
    if (regions_.empty() || top() != regions_.back().innermost_loop) return false;
    const Region& loop = regions_.back();
    const Terminator branch = blocks_.terminator(block);
    const Node on_true = node(branch.on_true());
    const Node on_false = node(branch.on_false());
    if (!loop.arms.empty() || (on_true != loop.header && on_false != loop.header)) return false;

    plan_.add_back_edge(block, loop.header);
    if (on_true == on_false) {
      plan_.add_jump(Op::Latch, loop.opener, block);
    } else if (on_true == loop.merge || on_false == loop.merge) {
      plan_.add_edge(block, loop.merge);
      const Id repeats_when = literal(on_true == loop.header);
      plan_.add_jump(Op::Latch, loop.opener, block, {branch.condition(), repeats_when},
                     literals_from(1));
    } else {
      give_up();
    }
    return true;
  }

  /// A conditional branch needs no merge of its own if a target is declared, or is also the target
  /// of another conditional branch.
  bool is_named_elsewhere(Node target, Node block) const {
    return states_[target].is_declared || states_[target].is_entered ||
           std::ranges::any_of(blocks_.graph().predecessors(target), [&](Node from) {
             return from != block && module_.op(blocks_[from].terminator) != Op::Branch;
           });
  }

  /// A conditional branch without a merge becomes an If in which one arm exits, where one does.
  void add_guard(Node block) {
    const Node on_true = node(blocks_.terminator(block).on_true());
    const Node on_false = node(blocks_.terminator(block).on_false());
    if (!is_named_elsewhere(on_true, block) && !is_named_elsewhere(on_false, block)) {
      if (is_loop_header(block)) return give_up();
      refuse(block, "OpSelectionMerge is missing");
    }
    const bool can_exit_on_false = can_exit(on_false, /*at_end_of_arm=*/false);
    // Between a break and a continue the break is the guard, which is where a loop's test is
    // sought.
    bool exits_on_true =
        can_exit(on_true, /*at_end_of_arm=*/false) &&
        !(can_exit_on_false && module_.op(states_[on_true].label) == Op::Continuing);
    if (!exits_on_true && !can_exit_on_false) {
      exits_on_true = can_exit_freely(on_true);
      if (!exits_on_true && !can_exit_freely(on_false)) {
        has_inferred_regions_ = true;
        return open_if(block, literal(spv::SelectionControlMask::MaskNone), /*merge=*/kNone);
      }
      ++free_exits_;
    }
    const Id guard = plan_.make_selection(block, literal(spv::SelectionControlMask::MaskNone));
    const Id end = module_[guard].link();
    const auto add_arm = [&](Id start, bool exits, Node to) {
      plan_.add_marker(start);
      if (exits) return exit_to(block, to);
      plan_.add_jump(Op::Exit, end, block);
    };
    add_arm(guard, exits_on_true, on_true);
    add_arm(module_.create(Op::Else, guard), !exits_on_true, on_false);
    plan_.add_marker(end);
    follow(block, exits_on_true ? on_false : on_true);
  }

  void open_selection(Node header) {
    const Terminator branch = blocks_.terminator(header);
    const Merge declared(module_[blocks_[header].merge]);
    const bool chooses = branch.chooses();
    Node merge = node(declared.block());
    if (!chooses || states_[header].last_join != kNone) {
      open_region(plan_.make_opener(Op::Scope, header), header, std::exchange(merge, kNone));
      open_joins(header);
    }
    if (!chooses) return follow(header, node(branch.targets().front()));
    if (!branch.is_conditional()) return open_switch(header, declared.selection_control(), merge);
    open_if(header, declared.selection_control(), merge);
  }

  void open_if(Node header, Id control, Node merge) {
    const Terminator branch = blocks_.terminator(header);
    const Id id = plan_.make_selection(header, control);
    Region& region = open_region(id, header, merge);
    region.arms.push_back({module_.create(Op::Else, id), node(branch.on_false())});
    follow(header, node(branch.on_true()));
  }

  /// Puts each case right before the one that it falls into.
  void open_switch(Node header, Id control, Node merge) {
    const Id id = plan_.make_selection(header, control);
    Region& region = open_region(id, header, merge);
    const std::vector<Arm> cases = plan_.make_cases(id, header);
    for (const auto& [marker, target] : cases) {
      states_[target].case_marker = marker;
      if (target != region.merge) find_fall_through(header, target);
    }
    for (const Arm& first : cases) {
      if (states_[first.target].is_fallen_to) continue;
      for (Node target = first.target; target != kNone && !failed_;
           target = states_[target].falls_to) {
        const Id label = states_[target].case_marker;
        if (module_[label].link() != id) return give_up();
        region.arms.push_back({label, target});
        // A target that leaves the switch at once is an arm with nothing but that exit.
        if (states_[target].label) continue;
        claim(target, label);
        plan_.add_edge(header, target);
      }
    }
    if (region.arms.size() != cases.size()) give_up();
    std::ranges::reverse(region.arms);
  }

  void find_fall_through(Node header, Node target) {
    const core::Dominators& dominators = blocks_.dominators();
    if (states_[target].label) return;
    for (Node from : blocks_.graph().predecessors(target)) {
      if (from == header || dominators.dominates(target, from)) continue;
      while (from != kNone && dominators.parent(from) != header) from = dominators.parent(from);
      if (from == kNone) return give_up();
      // With two ways in, a chain of cases could run into a cycle.
      if (states_[target].is_fallen_to && states_[from].falls_to != target) return give_up();
      states_[from].falls_to = target;
      states_[target].is_fallen_to = true;
    }
  }

  void open_next_arm() {
    Region& region = regions_.back();
    if (region.arms.empty()) {
      const Arm end{module_[region.opener].link(), region.merge};
      regions_.pop_back();
      return open_label(end);
    }
    const Arm arm = region.arms.back();
    region.arms.pop_back();
    if (states_[arm.target].label == arm.marker) return open_label(arm);
    plan_.add_marker(arm.marker);
    follow(region.header, arm.target);
  }

  void open_label(const Arm& arm) {
    if (arm.target != kNone) {
      State& state = states_[arm.target];
      state.label = {};
      if (plan_.has_edges(arm.target)) return plan_.add_label(arm.marker, next_ = arm.target);
      state.is_entered = true;
    }
    plan_.add_marker(arm.marker);
    plan_.add_unreachable();
  }

  Decoder& decoder_;
  Module& module_;
  const Blocks& blocks_;
  RegionPlan plan_;
  SmallVector<State, 24> states_;
  std::vector<Region> regions_;
  Node next_ = kNone;
  size_t deepest_ = 0;
  /// Exits that SPIR-V cannot write as they stand.
  size_t free_exits_ = 0;
  /// Some region stands for no merge instruction.
  bool has_inferred_regions_ = false;
  bool failed_ = false;
};

}  // namespace

bool structurize(Decoder& decoder, const Blocks& blocks, Function& function) {
  if (blocks.size() == 1) {
    decoder.module().unlink(blocks[0].label);
    return false;
  }
  if (decoder.module().is_kernel) {
    function.keeps_blocks = !infer_regions(decoder.module(), blocks, function);
    return false;
  }
  Structurizer structurizer(decoder, blocks);
  function.keeps_blocks = !structurizer.run(function);
  return !function.keeps_blocks && structurizer.has_free_exits();
}

}  // namespace whittle::spirv
