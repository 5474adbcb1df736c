#include "spirv/binary/write_function.h"

#include <optional>

#include "spirv/binary/write_kernel.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"

// A shader's function is written in one pass. A block is opened only once something must stand in
// it. Until then the branch that leads there has a hole for its target, which an exit or a loop
// header fills directly where SPIR-V's rules allow:
//
//   Loop                                    H: loop merge M, continue C
//     If c  Exit 1  Else  Exit 4  End 1        if c then I else M
//     If d  A; Exit 2  Else  Exit 2         I: merge J; if d then A else J
//     End 2                                 A: goto J
//     B; Exit 3                             J: B; goto C
//   Continuing 3  C; Latch                  C: goto H
//   End 4  M                                M:
//
// The first If is a guard, which needs no merge: it ends the header, and leaves a hole that I
// fills. The empty Else of the second gets no block, since its exit fills the hole with J. The
// loop's merge instruction and its phis are written before C is known, and are patched at the
// Latch. A Scope becomes a switch that has only a default.

namespace whittle::spirv {
namespace {

using Label = uint32_t;

class FunctionWriter {
 public:
  FunctionWriter(const Module& module, Encoder& encoder) : module_(module), out_(encoder) {}

  void write(const Function& function) {
    write_declaration(function.id);
    for (Id parameter : module_.list(function.parameters)) write_declaration(parameter);
    if (!module_.is_empty(function.body)) {
      const Id first = module_.next(function.body);
      open_block(function.keeps_blocks ? out_.number(first) : out_.fresh_id());
      out_.write_run(module_.next(function.variables), /*in_code=*/false);
      if (function.keeps_blocks) {
        write_graph(first, function.body);
      } else if (module_.is_kernel) {
        write_kernel_body(module_, out_, function, block_);
      } else {
        for (Id id = first; id != function.body;) id = module_.next(write_item(id));
      }
    }
    out_.write(Op::FunctionEnd, {});
    out_.forget_location();
  }

 private:
  struct Edge {
    Label from;
    /// Stands for an Unreachable, which a continue construct cannot hold; phis take undef.
    bool is_filler = false;
  };
  using Edges = SmallVector<Edge, 2>;

  /// Target words of a branch that is already written.
  struct Hole {
    Label from;
    size_t at;
    Op branch;  ///< If, Cases or Scope; Exit after a guard; Branch out of a loop header.
    uint32_t count = 1;
    uint32_t stride = 0;
  };

  struct Surroundings {
    uint32_t innermost_loop;  ///< As an index into `regions_`.
    uint32_t innermost_breakable;
    bool in_continuing;
  };

  struct Region {
    Id opener;
    Surroundings inside;
    Label end;
    Label header = 0;
    Label next_arm = 0;   ///< The continue target or the next case, once something branches there.
    size_t operands = 0;  ///< Where the operands of its branch, or of a loop's merge, begin.
    size_t cursor = 0;    ///< The next case's literals, or a loop's first phi.
    bool has_direct_case = false;
    Edges end_edges;
    Edges arm_edges;
  };

  void write_declaration(Id id) {
    out_.locate(module_[id].location, /*in_code=*/false);
    out_.write(id);
  }

  void write_graph(Id entry, Id body) {
    for (Id id : module_.between(entry, body)) {
      const Op op = module_.op(id);
      const Op before = module_.op(module_.prev(id));
      if (op == Op::Label) {
        out_.forget_location();
      } else if (before != Op::SelectionMerge && before != Op::LoopMerge) {
        out_.locate(module_[id].location, /*in_code=*/op != Op::Phi);
      }
      out_.write(id);
    }
  }

  /// Returns the last instruction that it took care of.
  Id write_item(Id id) {
    const Inst& inst = module_[id];
    if (effect(inst.op) < Effect::Terminator) {
      ensure_block();
      return out_.write_run(id, /*in_code=*/true);
    }
    switch (inst.op) {
      case Op::If: return write_if(id);
      case Op::Else: start_else(); return id;
      case Op::Cases: write_switch(id); return id;
      case Op::Scope: write_scope(id); return id;
      case Op::Case: return start_case(id);
      case Op::Loop: return start_loop(id);
      case Op::Continuing: return start_continuing(id);
      case Op::End: return end_region(id);
      case Op::Exit: return write_exit(id);
      case Op::Latch: write_latch(inst); return id;
      default: write_function_exit(id); return id;
    }
  }

  // Blocks.

  void open_block(Label label) {
    out_.write(Op::Label, {label});
    out_.forget_location();
    block_ = label;
    block_is_plain_ = false;
  }

  void fill_hole(Label target) {
    for (uint32_t i = 0; i < hole_->count; ++i) out_[hole_->at + i * hole_->stride] = target;
    hole_.reset();
  }

  void ensure_block() {
    if (!hole_) return;
    const Label label = out_.fresh_id();
    fill_hole(label);
    open_block(label);
    block_is_plain_ = true;
  }

  /// Readies the current block for its branch. A loop header's merge instruction waits until now.
  void before_branch(const Inst& source) {
    ensure_block();
    if (source.location) out_.locate(source.location, /*in_code=*/true);
    if (!std::exchange(in_loop_header_, false)) return;
    Region& loop = regions_.back();
    const Inst& opener = module_[loop.opener];
    loop.operands = out_.size() + 1;
    uint32_t* words = out_.begin(Op::LoopMerge, 2 + opener.count);
    *words++ = loop.end;
    *words++ = 0;
    for (Id control : opener.args()) *words++ = control.index;
  }

  /// Likewise, for what a loop header cannot end in.
  void before_own_terminator(const Inst& source) {
    if (in_loop_header_) {
      before_branch(source);
      out_.write(Op::Branch, {0});
      hole_ = Hole{block_, out_.size() - 1, Op::Branch};
    }
    before_branch(source);
  }

  /// Returns the block that the edge comes from.
  Label branch(const Inst& source, Label target, bool may_fill_hole) {
    if (hole_ && may_fill_hole) {
      const Label from = hole_->from;
      fill_hole(target);
      return from;
    }
    before_branch(source);
    out_.write(Op::Branch, {target});
    return block_;
  }

  /// Writes the phis after `label`, and returns the last.
  Id write_phis(Id label, const Edges& edges) {
    Id last = label;
    for (Id phi : phis(module_, label)) {
      const Inst& inst = module_[last = phi];
      out_.define(phi);
      uint32_t* words = out_.begin(Op::Phi, 2 + 2 * edges.size());
      *words++ = out_.number(inst.type);
      *words++ = out_.number(phi);
      uint32_t operand = 0;
      for (const Edge& edge : edges) {
        *words++ = out_.number(edge.is_filler ? module_.find_interned(Op::Undef, inst.type)
                                              : inst[operand++]);
        *words++ = edge.from;
      }
    }
    return last;
  }

  // Regions.

  Region& open_region(Id opener) {
    const auto index = static_cast<uint32_t>(regions_.size());
    const Op op = module_.op(opener);
    const Surroundings outer = regions_.empty() ? Surroundings{} : regions_.back().inside;
    const Surroundings inside{op == Op::Loop ? index : outer.innermost_loop,
                              op == Op::If ? outer.innermost_breakable : index,
                              outer.in_continuing};
    return regions_.emplace_back(Region{opener, inside, out_.fresh_id(), block_});
  }

  /// An exit leads to a label of the innermost region, loop or breakable region.
  Region& region_of(Id label) {
    const Id opener = module_[label].link();
    Region& innermost = regions_.back();
    if (innermost.opener == opener) return innermost;
    return regions_[module_.op(opener) == Op::Loop ? innermost.inside.innermost_loop
                                                   : innermost.inside.innermost_breakable];
  }

  Label target_of(Id label) {
    Region& region = region_of(label);
    if (module_.op(label) == Op::End) return region.end;
    if (region.next_arm == 0) region.next_arm = out_.fresh_id();
    return region.next_arm;
  }

  Edges& edges_of(Id label) {
    return module_.op(label) == Op::End ? region_of(label).end_edges : region_of(label).arm_edges;
  }

  Id end_region(Id end) {
    const Region& region = regions_.back();
    open_block(region.end);
    const Id last = write_phis(end, region.end_edges);
    regions_.pop_back();
    return last;
  }

  /// Returns the place of the condition.
  size_t write_conditional_branch(const IfRegion& opener) {
    constexpr size_t kConditionAndTargets = 3;
    const size_t at = out_.size() + 1;
    uint32_t* words =
        out_.begin(Op::BranchConditional, kConditionAndTargets + opener.weights().size());
    *words = out_.number(opener.condition());
    words += kConditionAndTargets;
    for (Id weight : opener.weights()) *words++ = weight.index;
    return at;
  }

  Id write_if(Id id) {
    const Inst& inst = module_[id];
    if (const std::optional<Guard> guard = as_guard(module_, id); guard && inst.control() == 0) {
      before_branch(inst);
      const size_t at = write_conditional_branch({module_, id});
      out_[at + (guard->exits_when ? 1 : 2)] = target_of(guard->label);
      edges_of(guard->label).push_back({block_});
      hole_ = Hole{block_, at + (guard->exits_when ? 2 : 1), Op::Exit};
      return inst.link();
    }
    before_own_terminator(inst);
    Region& region = open_region(id);
    out_.write(Op::SelectionMerge, {region.end, inst.control()});
    region.operands = write_conditional_branch({module_, id});
    hole_ = Hole{block_, region.operands + 1, Op::If};
    return id;
  }

  void start_else() { hole_ = Hole{regions_.back().header, regions_.back().operands + 2, Op::If}; }

  void write_scope(Id id) {
    before_own_terminator(module_[id]);
    out_.write(Op::SelectionMerge, {open_region(id).end, 0});
    const uint32_t zero = out_.number(find_uint(module_, 0));
    if (const std::span<const Id> literals = module_[id].args(); literals.empty()) {
      out_.write(Op::Switch, {zero, 0});
      hole_ = Hole{block_, out_.size() - 1, Op::Scope};
    } else {
      out_.write(Op::Switch, {zero, 0, literals.front().index, 0});
      hole_ = Hole{block_, out_.size() - 3, Op::Scope, /*count=*/2, /*stride=*/2};
    }
  }

  void write_switch(Id id) {
    const Inst& inst = module_[id];
    before_own_terminator(inst);
    Region& region = open_region(id);
    out_.write(Op::SelectionMerge, {region.end, inst.control()});
    size_t literal_words = 0;
    for (Id arm = module_.next(id); arm != inst.link(); arm = next_arm(module_, arm)) {
      literal_words += module_[arm].count;
    }
    region.operands = out_.size() + 1;
    region.cursor = region.operands + 2;
    const size_t targets = literal_words / CasesRegion(module_, id).words_per_literal();
    *out_.begin(Op::Switch, 2 + literal_words + targets) = out_.number(inst.condition());
  }

  Id start_case(Id id) {
    const Inst& inst = module_[id];
    Region& region = regions_.back();
    const uint32_t words = CasesRegion(module_, region.opener).words_per_literal();
    hole_ = inst.is_default ? Hole{region.header, region.operands + 1, Op::Cases}
                            : Hole{region.header, region.cursor + words, Op::Cases,
                                   inst.count / words, words + 1};
    for (uint32_t i = 0; i < inst.count; ++i) {
      out_[region.cursor++] = inst.word(i);
      if ((i + 1) % words == 0) ++region.cursor;
    }
    if (region.next_arm == 0 && !has_phis(module_, id)) return id;

    const Label label = target_of(id);
    fill_hole(label);
    open_block(label);
    region.arm_edges.insert(region.arm_edges.begin(), {region.header});
    const Id last = write_phis(id, region.arm_edges);
    region.arm_edges.clear();
    region.next_arm = 0;
    return last;
  }

  Id start_loop(Id id) {
    const Label header = out_.fresh_id();
    const Label from = branch(module_[id], header, /*may_fill_hole=*/true);
    open_block(header);
    open_region(id).cursor = out_.size();
    in_loop_header_ = true;
    const bool repeats = LoopRegion(module_, id).has_latch();
    return write_phis(id, {{from}, {/*set at the latch*/ 0, !repeats}});
  }

  Id start_continuing(Id id) {
    Region& loop = regions_.back();
    loop.inside.in_continuing = true;
    open_block(target_of(id));
    return write_phis(id, loop.arm_edges);
  }

  /// Whether SPIRV-Cross's HLSL for the block that ends in `exit` has a declaration. It would write
  /// a continue target as the third clause of a `for`, where none may stand.
  bool declares_in_hlsl(Id exit) const {
    for (Id id = module_.prev(exit); !is_marker(module_.op(id)); id = module_.prev(id)) {
      const Op op = module_.op(id);
      if (is_core_atomic(op) || (op >= Op::ImageQuerySizeLod && op <= Op::ImageQuerySamples)) {
        return true;
      }
    }
    return false;
  }

  /// Lets the body's last block be the continue target, where it is the only way there.
  bool merge_with_continuing(Id exit) {
    const Id continuing = module_[exit].link();
    if (module_.op(continuing) != Op::Continuing || module_.next(exit) != continuing ||
        !edges_of(continuing).empty() || has_phis(module_, continuing)) {
      return false;
    }
    // SPIRV-Cross loses values that leave a loop whose header is its own continue target.
    if (in_loop_header_) return false;
    ensure_block();
    if (!block_is_plain_ || declares_in_hlsl(exit)) return false;
    regions_.back().next_arm = block_;
    regions_.back().inside.in_continuing = true;
    return true;
  }

  void write_latch(const Inst& latch) {
    before_branch(latch);
    Region& loop = regions_.back();
    if (latch.op == Op::Latch && Latch(latch).is_conditional()) {
      const bool repeats = Latch(latch).repeats_when();
      out_.write(Op::BranchConditional,
                 {out_.number(latch.condition()), repeats ? loop.header : loop.end,
                  repeats ? loop.end : loop.header});
      loop.end_edges.push_back({block_});
    } else {
      out_.write(Op::Branch, {loop.header});
    }
    out_[loop.operands + 1] = loop.next_arm;
    constexpr size_t kLoopPhiWords = 7;
    for ([[maybe_unused]] Id phi : phis(module_, loop.opener)) {
      loop.cursor += kLoopPhiWords;
      out_[loop.cursor - 1] = block_;
    }
  }

  // Exits.

  Id write_exit(Id id) {
    const Inst& inst = module_[id];
    const Id label = inst.link();
    if (merge_with_continuing(id)) return label;
    Region& region = region_of(label);
    Edges& edges = edges_of(label);
    const bool is_direct = hole_ && may_fill_hole(label);
    const bool is_direct_case = is_direct && hole_->branch == Op::Cases;
    const Label from = branch(inst, target_of(label), is_direct);
    if (!is_direct_case || !region.has_direct_case) edges.push_back({from});
    region.has_direct_case |= is_direct_case;
    return id;
  }

  bool may_fill_hole(Id label) {
    const Region& region = region_of(label);
    const bool is_own_end = &region == &regions_.back() && module_.op(label) == Op::End;
    if (hole_->branch == Op::Scope) return is_own_end;
    // A phi has one value for each parent block.
    if (hole_->branch == Op::Cases) {
      return is_own_end && (!region.has_direct_case || !has_phis(module_, label));
    }
    if (!edges_of(label).empty() && edges_of(label).back().from == hole_->from) return false;
    return hole_->branch == Op::If ||
           (module_.op(region.opener) != Op::If && module_.op(label) != Op::Case);
  }

  void write_function_exit(Id id) {
    const Inst& inst = module_[id];
    if (inst.op != Op::Unreachable || regions_.empty() || !regions_.back().inside.in_continuing) {
      before_own_terminator(inst);
      out_.write(id);
      return;
    }
    // The back edge must post-dominate the continue target, so dead ends lead on.
    Region& region = regions_.back();
    if (module_.op(region.opener) == Op::Loop &&
        module_.next(id) == module_[region.opener].link()) {
      return write_latch(inst);
    }
    const Label from = branch(inst, region.end, /*may_fill_hole=*/false);
    region.end_edges.push_back({from, /*is_filler=*/true});
  }

  const Module& module_;
  Encoder& out_;
  std::vector<Region> regions_;
  std::optional<Hole> hole_;
  Label block_ = 0;
  /// The current block has one predecessor and is no merge block, header or continue target.
  bool block_is_plain_ = false;
  bool in_loop_header_ = false;
};

}  // namespace

void write_function(const Module& module, Encoder& encoder, const Function& function) {
  FunctionWriter(module, encoder).write(function);
}

}  // namespace whittle::spirv
