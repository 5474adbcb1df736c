// The rules of "Structured Control Flow", in time linear in the number of branches.
//
// The specification defines a construct as a set of blocks, and the sets nest, so listing them
// takes quadratic time. Here each block only learns its innermost construct, from its immediate
// structural dominator. A branch is then valid if it stays in that construct, or takes one of the
// few exits that the construct has:
//
//   header:  OpLoopMerge %merge %continue      in the outer construct; opens the loop
//   body:    OpSelectionMerge %join            in the loop; opens the selection
//   then:    OpBranch %merge                   in the selection; leaves the innermost loop
//   join:    OpBranch %continue                a merge block, so where its header is: in the loop

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

class StructureCheck {
 public:
  explicit StructureCheck(State& state)
      : s(state),
        flow_(state.flow),
        graph_(flow_.structural_graph),
        dominators_(flow_.structural_dominators) {
    roles_.resize(flow_.blocks.size());
    constructs_.push_back({});
  }

  void run() {
    for (Node node = 0; node < flow_.blocks.size(); ++node) declare_roles(node);
    for (const Node node : graph_.reverse_postorder()) place(node);
    for (const Node node : graph_.reverse_postorder()) check_branches(node);
    for (const Node node : graph_.reverse_postorder()) {
      if (block(node).merge == kNone) continue;
      if (block(node).is_loop()) check_loop(node);
      if (is_switch(node)) check_case_order(node);
    }
  }

 private:
  using Node = core::Node;
  static constexpr Node kNone = core::kNone;

  struct Construct {
    enum Kind : uint8_t { kFunction, kSelection, kLoop, kContinue, kSwitch, kCase };

    Kind kind = kFunction;
    bool is_in_continue = false;
    Node header = kNone;  ///< For a continue construct or a case, that of its loop or switch.
    Node first = kNone;
    Node loop = kNone;       ///< The header of the innermost loop, which may be this one.
    Node breakable = kNone;  ///< Likewise of the innermost loop or switch.
    uint32_t depth = 0;
  };

  struct Role {
    Node merge_of = kNone;
    Node continue_of = kNone;
    Node case_of = kNone;
    uint32_t outer = 0;  ///< The construct that holds the block, not counting one that it heads.
    uint32_t inner = 0;  ///< The construct that its branches start in.
    Node back_edge_from = kNone;
    Node falls_to = kNone;
    Node first_predecessor = kNone;
    bool is_fallen_into = false;
    bool is_announced =
        false;  ///< A merge instruction or a branch with several targets has named it.
  };

  const ControlFlow::Block& block(Node node) const { return flow_.blocks[node]; }
  Named label(Node node) const { return {block(node).label}; }
  bool is_switch(Node node) const { return s.opcode_at(block(node).exit_word) == Op::Switch; }

  void declare_roles(Node node) {
    const ControlFlow::Block& header = block(node);
    if (header.merge == kNone) return;
    s.at = header.merge_word;
    const Node other = std::exchange(roles_[header.merge].merge_of, node);
    if (other != kNone)
      s.refuse("{} is the merge block of {} already", label(header.merge), label(other));
    if (!graph_.is_reachable(node)) return;
    s.require(dominators_.strictly_dominates(node, header.merge),
              "the merge block {} can be reached without passing this header", label(header.merge));
    if (header.is_loop() && header.continue_target != node) {
      s.require(dominators_.dominates(node, header.continue_target),
                "the continue target {} can be reached without passing this header",
                label(header.continue_target));
      roles_[header.continue_target].continue_of = node;
    }
    if (!is_switch(node)) return;
    s.at = header.exit_word;
    for (const Node target : flow_.successors(node)) {
      if (target == header.merge) continue;
      s.require(dominators_.strictly_dominates(node, target),
                "the case {} can be reached without passing this switch", label(target));
      roles_[target].case_of = node;
    }
  }

  uint32_t open(uint32_t parent, Construct::Kind kind, Node header, Node first) {
    Construct made = constructs_[parent];
    made.kind = kind;
    made.header = header;
    made.first = first;
    made.is_in_continue |= kind == Construct::kContinue;
    if (kind == Construct::kLoop) made.loop = header;
    if (is_any(kind, Construct::kLoop, Construct::kSwitch)) made.breakable = header;
    made.depth += header == first;
    constructs_.push_back(made);
    return constructs_.size() - 1;
  }

  void place(Node node) {
    Role& role = roles_[node];
    const Node parent = dominators_.parent(node);
    if (parent != kNone) {
      const Role& above = roles_[parent];
      role.outer = role.merge_of == parent ? above.outer
                   : role.continue_of == parent
                       ? open(above.inner, Construct::kContinue, parent, node)
                   : role.case_of == parent ? open(above.inner, Construct::kCase, parent, node)
                                            : above.inner;
    }
    role.inner = role.outer;
    if (block(node).merge == kNone) return;
    const auto kind = block(node).is_loop() ? Construct::kLoop
                      : is_switch(node)     ? Construct::kSwitch
                                            : Construct::kSelection;
    role.inner = open(role.outer, kind, node, node);
    s.at = block(node).merge_word;
    s.require(
        constructs_[role.inner].depth <= s.options.limits.control_flow_nesting,
        "control flow nests deeper than the limit of {}; see --max-control-flow-nesting-depth",
        s.options.limits.control_flow_nesting);
  }

  void check_branches(Node node) {
    const ControlFlow::Block& from = block(node);
    const Construct& here = constructs_[roles_[node].inner];
    s.at = from.exit_word;
    s.require(from.target_count != 0 || !here.is_in_continue,
              "it ends the function inside a continue construct, where all paths must reach the "
              "back edge");
    if (from.merge != kNone) roles_[from.merge].is_announced = true;
    if (from.is_loop()) roles_[from.continue_target].is_announced = true;
    uint32_t new_targets = 0;
    for (const Node target : flow_.successors(node)) {
      if (from.target_count > 1) new_targets += !std::exchange(roles_[target].is_announced, true);
      if (graph_.is_retreating(node, target)) {
        check_back_edge(node, here, target);
      } else {
        check_forward_edge(node, here, target);
      }
    }
    if (from.merge != kNone && !from.is_loop()) return;
    s.require(!is_switch(node), "an OpSelectionMerge must come before it");
    s.require(new_targets < 2,
              "an OpSelectionMerge must come before it, since neither target is a merge block or "
              "continue target");
  }

  void check_back_edge(Node node, const Construct& here, Node header) {
    s.require(block(header).is_loop(), "it branches back to {}, which is not the header of a loop",
              label(header));
    const Node other = std::exchange(roles_[header].back_edge_from, node);
    if (other != kNone && other != node) {
      s.refuse("the loop of {} has a back edge from {} already, and may have only one",
               label(header), label(other));
    }
    const bool is_single_block = node == header && block(header).continue_target == header;
    s.require(is_single_block || (here.kind == Construct::kContinue && here.header == header),
              "the back edge to {} must end the continue construct of {}, outside any construct "
              "nested there",
              label(header), label(block(header).continue_target));
    for (const Node target : flow_.successors(node)) {
      s.require(is_any(target, header, block(header).merge),
                "a block with a back edge can otherwise only leave its loop, and not go to {}",
                label(target));
    }
  }

  void check_forward_edge(Node node, const Construct& here, Node target) {
    Role& role = roles_[target];
    if (role.merge_of != kNone && graph_.is_reachable(role.merge_of)) {
      check_break(node, here, role.merge_of);
    } else if (role.continue_of != kNone) {
      s.require(role.continue_of == here.loop,
                "it branches to {}, which is not the continue target of the innermost loop",
                label(target));
    } else if (role.case_of != kNone) {
      if (node != role.case_of) check_fall_through(here, target);
    } else {
      if (role.outer != roles_[node].inner) refuse_exit(here, target);
      const Node other = std::exchange(role.first_predecessor, node);
      if (other != kNone && other != node && !block(target).is_loop()) {
        s.limit_stages(~kWithMaximalReconvergence,
                       "a join of branches that is no merge block, continue target or case");
      }
    }
  }

  void check_break(Node node, const Construct& here, Node header) {
    s.require(is_any(header, here.header, here.loop, here.breakable),
              "it branches to {}, the merge block of {}, but can only leave its own construct, or "
              "the innermost loop or switch",
              label(block(header).merge), label(header));
    const Node latch = block(header).continue_target;
    if (!here.is_in_continue || latch == kNone || !dominators_.dominates(latch, node)) return;
    s.require(
        block(node).target_count == 2 && std::ranges::count(flow_.successors(node), header) != 0,
        "only the block with the back edge can leave a continue construct");
  }

  [[noreturn]] void refuse_exit(const Construct& here, Node target) {
    if (here.first != kNone && !dominators_.dominates(here.first, target)) {
      s.refuse(
          "it leaves the construct of {} for {}, which is neither a merge block nor a continue "
          "target",
          label(here.first), label(target));
    }
    s.refuse("it branches to {}, inside another construct, which can only be entered at its header",
             label(target));
  }

  void check_fall_through(const Construct& here, Node target) {
    s.require(here.kind == Construct::kCase && here.header == roles_[target].case_of,
              "it branches to the case {}, which only its switch and another of its cases may",
              label(target));
    const Node other = std::exchange(roles_[here.first].falls_to, target);
    if (other == target) return;
    if (other != kNone)
      s.refuse("the case {} falls through to {} already", label(here.first), label(other));
    s.require(!std::exchange(roles_[target].is_fallen_into, true),
              "another case falls through to {} already", label(target));
  }

  void check_loop(Node header) {
    s.at = block(header).merge_word;
    s.require(roles_[header].back_edge_from != kNone,
              "the loop has no back edge: no block branches back to {}", label(header));
  }

  /// A case must stand directly before the one that it falls through to, perhaps by way of the
  /// default.
  void check_case_order(Node header) {
    const std::span<const Node> cases = flow_.successors(header).subspan(1);
    const Node fallback = flow_.successors(header).front();
    const bool is_default_listed = std::ranges::count(cases, fallback) != 0;
    s.at = block(header).exit_word;
    for (size_t i = 0; i < cases.size(); ++i) {
      const Node next = i + 1 < cases.size() ? cases[i + 1] : kNone;
      if (next == cases[i] || roles_[cases[i]].case_of != header) continue;
      Node target = roles_[cases[i]].falls_to;
      if (target == fallback && !is_default_listed) target = roles_[fallback].falls_to;
      if (target == kNone || target == next) continue;
      s.refuse("the case {} falls through to {}, so it must be listed directly before it",
               label(cases[i]), label(target));
    }
  }

  State& s;
  const ControlFlow& flow_;
  const core::Graph& graph_;
  const core::Dominators& dominators_;
  SmallVector<Role, 24> roles_;
  SmallVector<Construct, 16> constructs_;
};

}  // namespace

void check_structure(State& s) { StructureCheck(s).run(); }

}  // namespace whittle::spirv::validation
