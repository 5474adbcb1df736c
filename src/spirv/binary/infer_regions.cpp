#include "spirv/binary/infer_regions.h"

#include "core/loops.h"
#include "spirv/binary/limits.h"
#include "spirv/binary/region_plan.h"

// Each natural loop becomes a Loop, and all its back edges become exits to its Continuing. Where
// any other block goes depends on its immediate dominator:
//
// - If the dominator lies in a loop that the block is not in, the block is a follower of the
//   outermost such loop, and comes after it.
// - Otherwise, if it has several ways in, it is a join, and comes after the dominator's selection.
// - Otherwise it stands where its one edge leads.
//
// The first follower or join, in reverse postorder, comes at the End of the Loop, If or Cases
// itself. Each later one gets a Scope around that, so every forward edge is an exit to an open
// region. Here a search of a table leaves both its loops at once, for F:
//
//   O: if more then I else N       Scope
//   I: if hit then F else J          Loop  O;  If more  Else  Exit 2  End
//   J: if more then I else K           Loop  I;  If hit  Exit 1  Else  End
//   K: goto O                            J;  If more  Else  Exit 3  End;  Exit 4
//   N: goto F                          Continuing 4  Latch  End 3
//   F: return                          K;  Exit 5
//                                    Continuing 5  Latch  End 2
//                                    N;  Exit 1
//                                  End 1  F
//
// An arm that is shown empty exits to its If's End. `Exit 1` crosses two loops, which only a kernel
// allows; see inst.h.

namespace whittle::spirv {
namespace {

using core::kNone;
using core::Node;

class RegionInference {
 public:
  RegionInference(Module& module, const Blocks& blocks)
      : module_(module),
        blocks_(blocks),
        loops_(blocks.graph()),
        plan_(module, blocks),
        states_(blocks.size()) {}

  bool run(Function& function) {
    if (!find_places()) return false;
    next_ = core::Graph::kEntry;
    while (next_ != kNone || !regions_.empty()) {
      if (regions_.size() > kMaxRegionNesting) return false;
      if (next_ != kNone) {
        enter(std::exchange(next_, kNone));
      } else if (regions_.back().arms.empty()) {
        close_region();
      } else {
        open_next_arm();
      }
    }
    for (Id control : loop_controls_) module_.unlink(control);
    plan_.apply(function);
    return true;
  }

 private:
  using Arm = RegionPlan::Arm;

  struct State {
    /// While its region is open, the marker that an edge to this block exits to. For a header that
    /// has been entered it is the loop's Continuing.
    Id label;
    uint32_t region = 0;
    // Two lists through `earlier`, each from the last in reverse postorder.
    Node last_join = kNone;
    Node last_follower = kNone;
    Node earlier = kNone;
    uint32_t dominated = 1;  ///< How many blocks it dominates.
    std::span<const Id> loop_control;
  };

  struct Edge {
    Node from = kNone;
    Node to = kNone;
  };

  struct Region {
    Id opener;
    Node header;
    Node merge;  ///< The join or follower that comes at its End, if any.
    uint32_t innermost_loop;
    std::vector<Arm> arms;  ///< Those still to come, last first.
    /// Without a merge, one edge may run through the End and go on from there.
    Edge through_end;
    size_t place_for_scope;
    Id scope;  ///< The Scope that has taken over an If's End.
  };

  uint32_t top() const { return static_cast<uint32_t>(regions_.size()) - 1; }

  /// Returns whether the graph is reducible.
  bool find_places() {
    const std::span<const Node> order = blocks_.graph().reverse_postorder();
    for (Node block : order.subspan(1)) {
      if (loops_.is_irreducible(block)) return false;
      const Node dominator = blocks_.dominators().parent(block);
      Node left_loop = kNone;
      for (Node loop = loops_.innermost(dominator); loop != kNone && !loops_.contains(loop, block);
           loop = loops_.parent(loop)) {
        left_loop = loop;
      }
      if (left_loop != kNone) {
        states_[block].earlier = std::exchange(states_[left_loop].last_follower, block);
      } else if (blocks_.has_several_ways_in(block)) {
        states_[block].earlier = std::exchange(states_[dominator].last_join, block);
      }
    }
    for (size_t i = order.size(); i-- > 0;) {
      const Node block = order[i];
      if (i > 0) states_[blocks_.dominators().parent(block)].dominated += states_[block].dominated;
      note_loop_control(block);
    }
    return true;
  }

  /// A hint is for the loop around its block. That of the header comes last here, and so prevails.
  void note_loop_control(Node node) {
    const Blocks::Block& block = blocks_[node];
    std::span<const Id> control;
    if (const Id last = module_.prev(block.terminator); module_.op(last) == Op::LoopControlINTEL) {
      control = module_[last].args();
      loop_controls_.push_back(last);
    } else if (module_.op(block.merge) == Op::LoopMerge && loops_.is_header(node)) {
      control = Merge(module_[block.merge]).loop_control();
    }
    const Node loop = loops_.innermost(node);
    if (loop != kNone && !control.empty()) states_[loop].loop_control = control;
  }

  Region& open_region(Id opener, Node header, Node merge) {
    const auto index = static_cast<uint32_t>(regions_.size());
    const bool is_loop = module_.op(opener) == Op::Loop;
    const uint32_t outer_loop = regions_.empty() ? kNone : regions_.back().innermost_loop;
    regions_.push_back({.opener = opener,
                        .header = header,
                        .merge = merge,
                        .innermost_loop = is_loop ? index : outer_loop,
                        .place_for_scope = plan_.reserve_marker()});
    if (merge != kNone) claim(merge, module_[opener].link());
    if (is_loop) {
      plan_.add_loop(opener, header);
    } else {
      plan_.add_marker(opener);
    }
    return regions_.back();
  }

  void claim(Node block, Id label) {
    states_[block].label = label;
    states_[block].region = top();
  }

  /// Opens a Scope for each block of a list but the earliest, which it returns.
  Node open_scopes(Node header, Node last) {
    for (; last != kNone && states_[last].earlier != kNone; last = states_[last].earlier) {
      open_region(plan_.make_opener(Op::Scope, header), header, last);
    }
    return last;
  }

  void enter(Node block) {
    if (loops_.is_header(block)) open_loop(block);
    plan_.add_code(block);
    const Terminator branch = blocks_.terminator(block);
    if (branch.chooses()) return open_selection(block);
    if (!branch.targets().empty()) follow(block, blocks_.node_of(branch.targets().front()));
  }

  void open_loop(Node header) {
    const Node follower = open_scopes(header, states_[header].last_follower);
    const Id none = literal(spv::LoopControlMask::MaskNone);
    const std::span<const Id> control = states_[header].loop_control;
    const Id loop = plan_.make_opener(Op::Loop, header,
                                      control.empty() ? Operands(&none, 1) : Operands(control),
                                      literals_from(0));
    const Id continuing = module_.create(Op::Continuing, loop);
    open_region(loop, header, follower).arms.push_back({continuing});
    claim(header, continuing);
  }

  void open_selection(Node header) {
    const Node join = open_scopes(header, states_[header].last_join);
    const Id declared = blocks_[header].merge;
    const Id opener =
        plan_.make_selection(header, module_.op(declared) == Op::SelectionMerge
                                         ? Merge(module_[declared]).selection_control()
                                         : literal(spv::SelectionControlMask::MaskNone));
    Region& region = open_region(opener, header, join);
    const Terminator branch = blocks_.terminator(header);
    if (!branch.is_conditional()) {
      region.arms = plan_.make_cases(opener, header);
      std::ranges::reverse(region.arms);
      return;
    }
    const Node on_true = blocks_.node_of(branch.on_true());
    const Node on_false = blocks_.node_of(branch.on_false());
    // Arms that never meet need not both stand inside the If.
    if (join == kNone) {
      region.through_end = {header, nearness(on_true) > nearness(on_false) ? on_true : on_false};
    }
    region.arms.push_back({module_.create(Op::Else, opener), on_false});
    start_arm(on_true);
  }

  /// Of an If's two targets the nearer goes on after its End. So a break is a guard, which is where
  /// a loop's test is sought, and a long row of early returns does not nest.
  uint64_t nearness(Node target) const {
    const State& state = states_[target];
    if (!state.label) return 2 * regions_.size() + state.dominated;
    return 2 * uint64_t{state.region} + (module_.op(state.label) == Op::Continuing ? 1 : 0);
  }

  void start_arm(Node target) {
    const Region& region = regions_.back();
    if (target != region.through_end.to) return follow(region.header, target);
    plan_.add_jump(Op::Exit, module_[region.opener].link(), region.header);
  }

  void follow(Node from, Node to) {
    const State& state = states_[to];
    if (!state.label) {
      plan_.add_edge(from, to);
      plan_.add_label({}, next_ = to);
      return;
    }
    // A loop without followers lends its End to the first edge that leaves it. Transforms take a
    // loop whose End is never reached for one that may run for ever.
    if (const uint32_t index = regions_.back().innermost_loop;
        index != kNone && index > state.region) {
      Region& loop = regions_[index];
      if (loop.merge == kNone && loop.through_end.to == kNone) {
        loop.through_end = {from, to};
        return plan_.add_jump(Op::Exit, module_[loop.opener].link(), from);
      }
    }
    if (state.region != top() && module_.op(module_[state.label].link()) == Op::If) {
      hand_end_to_scope(regions_[state.region]);
    }
    if (module_.op(state.label) == Op::Continuing) {
      plan_.add_back_edge(from, to);
    } else {
      plan_.add_edge(from, to);
    }
    plan_.add_jump(Op::Exit, state.label, from);
  }

  /// Only the last instruction of an arm may exit to an If's End. For an earlier exit a Scope
  /// around the If takes the End over, and the If gets one that nothing reaches.
  void hand_end_to_scope(Region& region) {
    region.scope = plan_.make_opener(Op::Scope, region.header);
    std::swap(module_[region.scope].link(), module_[region.opener].link());
    for (Id opener : {region.scope, region.opener}) module_[module_[opener].link()].link() = opener;
    plan_.set_marker(region.place_for_scope, region.scope);
  }

  void open_next_arm() {
    Region& region = regions_.back();
    const Arm arm = region.arms.back();
    region.arms.pop_back();
    if (module_.op(arm.marker) == Op::Continuing) {
      plan_.add_continuing(arm.marker, region.header);
      plan_.add_jump(Op::Latch, region.opener, region.header);
    } else {
      plan_.add_marker(arm.marker);
      start_arm(arm.target);
    }
  }

  void close_region() {
    const Region region = std::move(regions_.back());
    regions_.pop_back();
    const Id end = module_[region.opener].link();
    if (region.merge != kNone && !region.scope) return enter_at(end, region.merge);
    plan_.add_marker(end);
    if (region.through_end.to != kNone)
      return follow(region.through_end.from, region.through_end.to);
    plan_.add_unreachable();
    if (region.scope) enter_at(module_[region.scope].link(), region.merge);
  }

  void enter_at(Id end, Node block) {
    states_[block].label = {};
    plan_.add_label(end, next_ = block);
  }

  Module& module_;
  const Blocks& blocks_;
  const core::Loops loops_;
  RegionPlan plan_;
  std::vector<State> states_;
  std::vector<Region> regions_;
  IdList loop_controls_;
  Node next_ = kNone;
};

}  // namespace

bool infer_regions(Module& module, const Blocks& blocks, Function& function) {
  return RegionInference(module, blocks).run(function);
}

}  // namespace whittle::spirv
