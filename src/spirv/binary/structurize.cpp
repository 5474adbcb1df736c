#include "spirv/binary/structurize.h"

#include <optional>

#include "spirv/binary/limits.h"
#include "spirv/ir/escaping_values.h"
#include "spirv/ir/regions.h"

// The walk starts at the first block and lays out each block where its edge leads:
//
// - A header opens a region, whose End stands for its merge block.
// - A join is a block with several ways in that no header names. Its immediate dominator opens a
//   Scope, whose End stands for the join. The joins of one dominator nest, the earliest innermost.
// - Any other block has one way in, and follows its predecessor.
//
// A branch to a block that an open region stands for becomes an Exit. In a reducible graph that
// covers every forward edge. Here the arms of H's selection meet at J, before its merge block M:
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

/// Plans first and edits only then, so that a function without regions is left as it was.
class Structurizer {
 public:
  Structurizer(Decoder& decoder, const Blocks& blocks, Function& function)
      : decoder_(decoder),
        module_(decoder.module()),
        blocks_(blocks),
        function_(function),
        is_shader_(module_.declares(spv::Capability::Shader)),
        states_(blocks.size(), State{}) {
    steps_.reserve(4 * size_t{blocks.size()});
    edges_.reserve(2 * size_t{blocks.size()});
  }

  bool plan() {
    find_joins();
    next_ = core::Graph::kEntry;
    while (!failed_) {
      if (next_ != kNone) {
        enter(std::exchange(next_, kNone));
      } else if (!regions_.empty()) {
        open_next_arm();
      } else {
        return (!has_inferred_regions_ && free_exits_ == 0) || can_add_regions();
      }
    }
    return false;
  }

  bool has_free_exits() const { return free_exits_ > 0; }

  void apply() {
    const Id body = function_.body = module_.new_list();
    for (const Step& step : steps_) {
      if (step.marker) module_.append(body, step.marker);
      if (step.phis_of != kNone) place_phis(step);
      if (step.code_of == kNone) continue;
      const Blocks::Block& block = blocks_[step.code_of];
      const Id first = states_[step.code_of].first_code;
      const Id end = block.merge ? block.merge : block.terminator;
      if (first != end) module_.move_before(body, first, module_.prev(end));
      if (first_label_operand(module_[block.terminator]) == module_[block.terminator].count) {
        module_.move_before(body, block.terminator, block.terminator);
      }
    }
    if (has_replaced_phis_) module_.resolve_list(body);
  }

 private:
  /// One of: a marker, perhaps with a block's phis after it; phis that need no label; code.
  struct Step {
    Id marker;
    Node phis_of = kNone;
    Node code_of = kNone;
  };

  struct State {
    Id label;  ///< While its region is open: the marker that a branch to this block exits to.
    uint32_t region = 0;
    bool is_entered = false;
    Id first_code;
    uint32_t first_edge = kNone;
    uint32_t last_edge = kNone;
    Node latch = kNone;
    Node falls_to = kNone;
    bool is_fallen_to = false;
    bool is_declared = false;  ///< A merge block, a continue target or a case.
    Node last_join = kNone;    ///< Of those that this block immediately dominates.
    Node earlier_join = kNone;
    Id incoming;  ///< What the phi in hand takes from this block.
  };

  struct Edge {
    Node from;
    uint32_t next = kNone;
  };

  struct Arm {
    Id marker;
    Node target;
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

  Id marker(Op op, Id link, Node at, Operands operands = {}, LiteralMask literals = 0) {
    const Id id = module_.create(op, link, operands, literals);
    module_[id].location = module_[blocks_[at].terminator].location;
    return id;
  }

  Id opener(Op op, Node at, Operands operands = {}, LiteralMask literals = 0) {
    const Id id = marker(op, {}, at, operands, literals);
    module_[id].link() = module_.create(Op::End, id);
    return id;
  }

  void give_up() { failed_ = true; }

  void refuse_in_shader(Node block, std::string_view cause) {
    if (is_shader_) decoder_.fail_at(module_[blocks_[block].terminator].operands, cause);
    give_up();
  }

  /// The regions and flags that stand for no merge instruction must leave the shader valid.
  bool can_add_regions() const {
    // Each free exit may put one more Scope around an arm.
    return is_shader_ && deepest_ + std::min(deepest_, free_exits_) <= kMaxValidNesting &&
           (free_exits_ == 0 || !blocks_.any_value_across_blocks([&](Id value) {
             return is_tied_to_its_place(module_, module_[value]);
           }));
  }

  void declare_targets(Node header) {
    const Inst& merge = module_[blocks_[header].merge];
    const Inst& branch = module_[blocks_[header].terminator];
    states_[node(merge[0])].is_declared = true;
    if (merge.op == Op::LoopMerge && node(merge[1]) != header) {
      states_[node(merge[1])].is_declared = true;
    }
    if (branch.op != Op::Switch) return;
    for (Id target : branch.args(1)) states_[node(target)].is_declared = true;
  }

  bool has_several_ways_in(Node block) const {
    Node first = kNone;
    for (Node from : blocks_.graph().predecessors(block)) {
      // This also passes over unreachable blocks, which everything dominates.
      if (blocks_.dominators().dominates(block, from) || from == first) continue;
      if (std::exchange(first, from) != kNone) return true;
    }
    return false;
  }

  /// A header comes before the blocks that it names.
  void find_joins() {
    const core::Graph& graph = blocks_.graph();
    for (Node block : graph.reverse_postorder()) {
      State& state = states_[block];
      if (!state.is_declared && graph.predecessors(block).size() > 1 &&
          has_several_ways_in(block)) {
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
      open_region(opener(Op::Scope, dominator), dominator, join);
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
    steps_.push_back({.marker = opener, .phis_of = op == Op::Loop ? header : kNone});
    return regions_.back();
  }

  void add_edge(Node from, Node to) {
    State& state = states_[to];
    const auto index = static_cast<uint32_t>(edges_.size());
    edges_.push_back({from});
    (state.first_edge == kNone ? state.first_edge : edges_[state.last_edge].next) = index;
    state.last_edge = index;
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
    add_edge(from, to);
    steps_.push_back({.marker = marker(Op::Exit, states_[to].label, from)});
  }

  void follow(Node from, Node to) {
    if (can_exit(to, /*at_end_of_arm=*/true)) return exit_to(from, to);
    if (can_exit_freely(to)) {
      ++free_exits_;
      return exit_to(from, to);
    }
    if (states_[to].is_entered && blocks_.dominators().dominates(to, from) && !is_loop_header(to)) {
      return refuse_in_shader(from, "it branches back to a block that has no OpLoopMerge");
    }
    if (states_[to].label || states_[to].is_entered) return give_up();
    add_edge(from, to);
    steps_.push_back({.phis_of = to});
    next_ = to;
  }

  void enter(Node block) {
    State& state = states_[block];
    state.is_entered = true;
    state.first_code = module_.next(blocks_[block].label);
    while (module_.op(state.first_code) == Op::Phi)
      state.first_code = module_.next(state.first_code);

    if (is_loop_header(block)) {
      open_loop(block);
    } else {
      steps_.push_back({.code_of = block});
    }
    const Inst& branch = module_[blocks_[block].terminator];
    if (module_.op(blocks_[block].merge) == Op::SelectionMerge) return open_selection(block);
    if (branch.op == Op::Switch) return refuse_in_shader(block, "OpSelectionMerge is missing");
    if (branch.op != Op::Branch && branch.op != Op::BranchConditional) return;
    open_joins(block);
    if (add_latch(block)) return;
    if (branch.op == Op::Branch) return follow(block, node(branch[0]));
    if (branch[1] == branch[2]) return follow(block, node(branch[1]));
    add_guard(block);
  }

  void open_loop(Node header) {
    const Inst& merge = module_[blocks_[header].merge];
    const Id loop = opener(Op::Loop, header, Operands(merge.args(2)), literals_from(0));
    Region& region = open_region(loop, header, node(merge[0]));
    const Id continuing = module_.create(Op::Continuing, loop);
    steps_.push_back({.code_of = header});
    if (const Node target = node(merge[1]); target != header) {
      region.arms.push_back({continuing, target});
      claim(target, continuing);
    } else {
      steps_.push_back({.marker = marker(Op::Exit, continuing, header)});
      steps_.push_back({.marker = continuing});
    }
  }

  bool add_latch(Node block) {
    if (regions_.empty() || top() != regions_.back().innermost_loop) return false;
    const Region& loop = regions_.back();
    const Inst& branch = module_[blocks_[block].terminator];
    const bool is_conditional = branch.op == Op::BranchConditional;
    const Node on_true = node(branch[is_conditional ? 1 : 0]);
    const Node on_false = node(branch[is_conditional ? 2 : 0]);
    if (!loop.arms.empty() || (on_true != loop.header && on_false != loop.header)) return false;

    states_[loop.header].latch = block;
    if (on_true == on_false) {
      steps_.push_back({.marker = marker(Op::Latch, loop.opener, block)});
      return true;
    }
    if (on_true != loop.merge && on_false != loop.merge) give_up();
    add_edge(block, loop.merge);
    const Id repeats_when = literal(on_true == loop.header);
    steps_.push_back({.marker = marker(Op::Latch, loop.opener, block,
                                       {branch.condition(), repeats_when}, literals_from(1))});
    return true;
  }

  Id if_opener(Node block, Id control) {
    const Inst& branch = module_[blocks_[block].terminator];
    IdList operands{branch.condition(), control};
    operands.insert(operands.end(), branch.operands + 3, branch.operands + branch.count);
    return opener(Op::If, block, operands, literals_from(1));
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
    const Inst& branch = module_[blocks_[block].terminator];
    const Node on_true = node(branch[1]);
    const Node on_false = node(branch[2]);
    if (!is_named_elsewhere(on_true, block) && !is_named_elsewhere(on_false, block)) {
      if (is_loop_header(block)) return give_up();
      return refuse_in_shader(block, "OpSelectionMerge is missing");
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
    const Id guard = if_opener(block, literal(spv::SelectionControlMask::MaskNone));
    const Id end = module_[guard].link();
    const auto add_arm = [&](Id start, bool exits, Node to) {
      steps_.push_back({.marker = start});
      if (exits) return exit_to(block, to);
      steps_.push_back({.marker = marker(Op::Exit, end, block)});
    };
    add_arm(guard, exits_on_true, on_true);
    add_arm(module_.create(Op::Else, guard), !exits_on_true, on_false);
    steps_.push_back({.marker = end});
    follow(block, exits_on_true ? on_false : on_true);
  }

  void open_selection(Node header) {
    const Inst& branch = module_[blocks_[header].terminator];
    const Inst& declaration = module_[blocks_[header].merge];
    const auto targets = branch.args(1).first(branch.op == Op::Switch ? branch.count - 1 : 2);
    const bool chooses =
        !std::ranges::all_of(targets, [&](Id target) { return target == targets[0]; });
    Node merge = node(declaration[0]);
    if (!chooses || states_[header].last_join != kNone) {
      open_region(opener(Op::Scope, header), header, std::exchange(merge, kNone));
      open_joins(header);
    }
    if (!chooses) return follow(header, node(targets[0]));
    if (branch.op == Op::Switch) return open_switch(header, declaration[1], merge);
    open_if(header, declaration[1], merge);
  }

  void open_if(Node header, Id control, Node merge) {
    const Inst& branch = module_[blocks_[header].terminator];
    const Id id = if_opener(header, control);
    open_region(id, header, merge).arms.push_back({module_.create(Op::Else, id), node(branch[2])});
    follow(header, node(branch[1]));
  }

  void open_switch(Node header, Id control, Node merge) {
    const Inst& branch = module_[blocks_[header].terminator];
    const Id id = opener(Op::Cases, header, {branch.condition(), control}, literals_from(1));
    Region& region = open_region(id, header, merge);

    // One arm a target. Literals that lead to the default need no mention.
    const Inst& literals = module_[branch.link()];
    const uint32_t words = literals.count / (branch.count - 2);
    boost::unordered_flat_map<Node, IdList> literals_of;
    std::vector<Node> targets;
    for (uint32_t i = 2; i < branch.count; ++i) {
      if (branch[i] == branch[1]) continue;
      IdList& list = literals_of[node(branch[i])];
      if (list.empty()) targets.push_back(node(branch[i]));
      const std::span<const Id> value = literals.args((i - 2) * words).first(words);
      list.insert(list.end(), value.begin(), value.end());
    }
    targets.push_back(node(branch[1]));

    for (Node target : targets) {
      if (target != region.merge) find_fall_through(header, target);
    }
    for (Node first : targets) {
      if (states_[first].is_fallen_to) continue;
      for (Node target = first; target != kNone && !failed_; target = states_[target].falls_to) {
        const Id label = module_.create(Op::Case, id, literals_of[target], literals_from(0));
        module_[label].is_default = target == node(branch[1]);
        region.arms.push_back({label, target});
        // A target that leaves the switch at once is an arm with nothing but that exit.
        if (states_[target].label) continue;
        claim(target, label);
        add_edge(header, target);
      }
    }
    if (region.arms.size() != targets.size()) give_up();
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
    steps_.push_back({.marker = arm.marker});
    follow(region.header, arm.target);
  }

  void open_label(const Arm& arm) {
    if (arm.target != kNone) {
      State& state = states_[arm.target];
      state.label = {};
      if (state.first_edge != kNone) {
        steps_.push_back({.marker = arm.marker, .phis_of = arm.target});
        next_ = arm.target;
        return;
      }
      state.is_entered = true;
    }
    steps_.push_back({.marker = arm.marker});
    steps_.push_back({.marker = module_.create(Op::Unreachable, {})});
  }

  /// A loop header's phis come here twice: for the edges into the loop, then for the loop itself.
  void place_phis(const Step& step) {
    const State& state = states_[step.phis_of];
    const bool at_loop = module_.op(step.marker) == Op::Loop;
    for (Id id = module_.next(blocks_[step.phis_of].label); id != state.first_code;) {
      const Id phi = std::exchange(id, module_.next(id));
      Inst& inst = module_[phi];
      for (uint32_t i = 0; i < inst.count; i += 2) states_[node(inst[i + 1])].incoming = inst[i];
      IdList values;
      if (at_loop) {
        values.push_back(Id{inst.cache});
        if (state.latch != kNone) values.push_back(states_[state.latch].incoming);
      } else {
        for (uint32_t edge = state.first_edge; edge != kNone; edge = edges_[edge].next) {
          values.push_back(states_[edges_[edge].from].incoming);
        }
      }

      if (is_loop_header(step.phis_of) && !at_loop) {
        inst.cache = (values.size() == 1 ? values[0] : entry_phi(phi, values)).index;
      } else if (step.marker) {
        module_.set_operands(inst, values);
        module_.move_before(function_.body, phi, phi);
      } else if (inst.decorations) {
        inst.op = Op::CopyObject;
        module_.set_operands(inst, values);
        module_.move_before(function_.body, phi, phi);
      } else {
        module_.replace(phi, values[0]);
        has_replaced_phis_ = true;
      }
    }
  }

  Id entry_phi(Id loop_phi, const IdList& values) {
    const Id phi = module_.clone(loop_phi);
    module_.set_operands(module_[phi], values);
    return module_.append(function_.body, phi);
  }

  Decoder& decoder_;
  Module& module_;
  const Blocks& blocks_;
  Function& function_;
  const bool is_shader_;
  SmallVector<State, 24> states_;
  SmallVector<Edge, 32> edges_;
  SmallVector<Step, 64> steps_;
  std::vector<Region> regions_;
  Node next_ = kNone;
  size_t deepest_ = 0;
  /// Exits that SPIR-V cannot write as they stand.
  size_t free_exits_ = 0;
  /// Some region stands for no merge instruction.
  bool has_inferred_regions_ = false;
  bool failed_ = false;
  bool has_replaced_phis_ = false;
};

}  // namespace

bool structurize(Decoder& decoder, const Blocks& blocks, Function& function) {
  if (blocks.size() == 1) {
    decoder.module().unlink(blocks[0].label);
    return false;
  }
  Structurizer structurizer(decoder, blocks, function);
  function.is_graph = !structurizer.plan();
  if (function.is_graph) return false;
  structurizer.apply();
  return structurizer.has_free_exits();
}

}  // namespace whittle::spirv
