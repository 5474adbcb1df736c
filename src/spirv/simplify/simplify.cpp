#include "spirv/simplify/simplify.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/builder.h"
#include "spirv/simplify/memory.h"
#include "spirv/simplify/promote.h"
#include "spirv/transforms/convert_ifs.h"

// The walk goes through a function once, in list order. At each point it knows the value of each
// promoted variable, the last write to each memory, and the values that have been computed. An Exit
// saves the first two in an edge, and a label joins the edges that lead there:
//
//   store v, 1                               v is 1, and the store goes
//   If c                                     the state at entry is saved
//     a = load v;  b = a + 1                 a is 1, so b is 2, and both go
//     store v, b;  Exit                      first edge: v is 2
//   Else                                     back to the state at entry
//     Exit                                   second edge: v is 1
//   End                                      the edges differ, so v is a new phi(2, 1)
//   store out, (load v)                      stores the phi
//
// A replaced instruction leaves a note, which each user reads when the walk comes to it. If c were
// known, the If would become a Scope around the arm that runs, and that Scope would dissolve at
// its End. A loop's back edge is not known at its header, so the promoter's scan tells beforehand
// which variables and memories the loop may write.

namespace whittle::spirv {

/// Each `visit` returns the next instruction to visit.
class Simplifier::Walk {
 public:
  explicit Walk(Context& context)
      : context_(context),
        module_(context.module),
        builder_(context),
        memory_(builder_),
        promoter_(builder_) {}

  bool run(Function& function, bool is_only_for_variables) {
    using enum Transform;
    const TransformSet enabled = context_.enabled();
    tracks_memory_ =
        !(enabled & TransformSet{ForwardLoads, RemoveDeadStores, ResizeLoads, NumberValues})
             .empty();
    rewrites_ =
        !(enabled & TransformSet{CombineChains, Fold, Algebra, KnownBits, Composites, NumberValues})
             .empty();
    const bool promotes = promoter_.prepare(function, is_only_for_variables);
    if (is_only_for_variables && !promotes) return false;

    for (Id parameter : module_.list(function.parameters)) module_[parameter].set(slot::kBlock, 0);
    const size_t expected_values =
        std::max(module_.id_limit() / module_.functions.size() / kIdsPerValue,
                 promoter_.scanned_count() / kInstructionsPerValue);
    builder_.values.reset(context_.is_on(NumberValues) ? expected_values : 0);
    memory_.reset();
    loop_phis_.clear();
    if (is_only_for_variables && !promoter_.removes_variables()) {
      visit_accesses(function);
    } else if (rewrites_ || tracks_memory_) {
      for (Id id = module_.next(function.body); id != function.body;) id = visit(id);
    } else {
      visit_without_rewriting(function, promotes);
    }

    const bool removed_phis = remove_trivial_loop_phis();
    if (removed_phis) module_.resolve_list(function.body);
    return removed_phis || promoter_.may_promote_more() || builder_.values.has_passed_over_leader();
  }

 private:
  /// How many enclosing ifs are asked whether they decide a condition.
  static constexpr size_t kMaxDecidingIfs = 8;
  static constexpr size_t kUsualDepth = 8;
  /// Guesses that size the table of values.
  static constexpr size_t kIdsPerValue = 4;
  static constexpr size_t kInstructionsPerValue = 2;

  struct Edge {
    uint32_t old_index;  ///< Among the operands of the phis that were there before the walk.
    Id source;
    Promoter::Snapshot variables;
    MemoryTracker::State memory;
  };

  struct Label {
    uint32_t old_edges = 0;  ///< Those passed so far, dead ones included.
    SmallVector<Edge, 2> edges;
  };

  struct Region {
    Id opener;
    uint32_t opener_block;
    Edge entry;
    Label end;
    Label next_arm;
    ValueNumbering::ArmIndex first_arm = 0;
    ValueNumbering::ArmIndex arm = 0;
    Id else_marker;
    uint32_t exits_before = 0;  ///< `exit_count_` where the current arm began.
    bool first_arm_exits = false;
    /// For an If or Cases with a known outcome, now a Scope: the marker of the arm that runs.
    Id taken_arm;
    Id first_new_phi;
  };

  WHITTLE_ALWAYS_INLINE Id visit(Id id) {
    Inst& inst = module_[id];
    if (is_access_chain(inst.op)) note_constant_indices(inst);
    module_.resolve_operands(inst);
    inst.set(slot::kBlock, builder_.values.block());
    if (effect(inst.op) < Effect::Terminator) {
      visit_plain(id, inst);
      return inst.next;
    }
    promoter_.pass_marker();
    switch (inst.op) {
      case Op::If: return visit_if(id);
      case Op::Else: return visit_else(id);
      case Op::Cases: return visit_switch(id);
      case Op::Case: return visit_case(id);
      case Op::Scope: open_region(id); break;
      case Op::Loop: return visit_loop(id);
      case Op::Continuing: return visit_continuing(id);
      case Op::End: return visit_end(id);
      case Op::Exit: visit_exit(id); break;
      case Op::Latch: visit_latch(id); break;
      default: builder_.values.note_escape();
    }
    return inst.next;
  }

  /// For a task on variables or control flow alone, most instructions need only learn their block
  /// and what has replaced their operands.
  void visit_without_rewriting(const Function& function, bool promotes) {
    const uint64_t edits_before = module_.edit_count();
    for (Id id = module_.next(function.body); id != function.body;) {
      Inst& inst = module_[id];
      const bool may_use_variable = is_access_chain(inst.op) || effect(inst.op) >= Effect::Reads;
      if (effect(inst.op) >= Effect::Terminator || inst.op == Op::CopyObject ||
          (promotes && may_use_variable)) {
        id = visit_out_of_line(id);
        continue;
      }
      if (module_.edit_count() != edits_before) module_.resolve_operands(inst);
      inst.set(slot::kBlock, builder_.values.block());
      id = inst.next;
    }
  }

  /// Where variables stay, no value crosses an edge, so regions only separate the blocks.
  void visit_accesses(const Function& function) {
    IdList all_phis;
    for (Id id : module_.list(function.body)) {
      Inst& inst = module_[id];
      module_.resolve_operands(inst);
      if (is_marker(inst.op)) {
        promoter_.pass_marker();
      } else if (inst.op == Op::Phi) {
        all_phis.push_back(id);
      } else if (inst.op == Op::Load || inst.op == Op::Store || inst.op == Op::DebugInst ||
                 is_access_chain(inst.op) || inst.op == Op::CopyObject) {
        visit_plain_out_of_line(id);
      }
    }
    // What comes round a back edge may have been replaced since.
    for (Id phi : all_phis) module_.resolve_operands(module_[phi]);
  }

  WHITTLE_NOINLINE void visit_plain_out_of_line(Id id) { visit_plain(id, module_[id]); }
  WHITTLE_NOINLINE Id visit_out_of_line(Id id) { return visit(id); }

  // Instructions between markers.

  WHITTLE_ALWAYS_INLINE void visit_plain(Id id, Inst& inst) {
    builder_.move_to(id, has_trait(module_, inst, kNoWrap) ? Id{} : inst.decorations);
    if (inst.is_pinned) return visit_effect(id, inst);
    if (inst.op == Op::Load) {
      if (promoter_.rewrites(inst.pointer())) return replace(id, promoter_.load(id));
      if (tracks_memory_) replace(id, memory_.visit_load(id));
    } else if (inst.op == Op::Store) {
      if (promoter_.rewrites(inst.pointer())) return promoter_.store(id);
      if (tracks_memory_) memory_.visit_store(id);
    } else if (promoter_.removes(id)) {
      module_.unlink(id);
    } else if (is_mergeable(inst.op)) {
      if (inst.op == Op::CopyObject) skip_copied_pointer(inst);
      if (inst.op == Op::Select && rewrites_) decide_select(inst);
      if (rewrites_) replace(id, builder_.simplify(id));
    } else if (inst.op == Op::DebugInst) {
      if (inst.any_id([&](Id operand) { return promoter_.removes(operand); })) module_.unlink(id);
    } else {
      visit_effect(id, inst);
    }
  }

  /// Inside an If on the same condition, a select has no choice.
  void decide_select(const Inst& select) {
    const Id& condition = select.condition();
    if (module_[condition].is_global) return;
    if (const std::optional<bool> known = known_condition(condition)) {
      module_.set(condition, make_bool(module_, *known));
    }
  }

  /// Each access looks for its root through all the copies that stay, so their chains must be
  /// short.
  void skip_copied_pointer(Inst& copy) {
    const Inst& source = module_[copy.pointer()];
    if (source.op == Op::CopyObject && source.decorations == copy.decorations &&
        source.type == copy.type && is_pointer(module_, copy.type)) {
      copy.pointer() = module_.resolve(source.pointer());
      module_.note_edit();
    }
  }

  void visit_effect(Id id, const Inst& inst) {
    if (!tracks_memory_) return;
    memory_.note_effect();
    memory_.clobber(written_memories(context_, inst), id);
    if (effect(inst.op) > Effect::Reads) builder_.values.note_escape();
  }

  void note_constant_indices(const Inst& chain) {
    if (!promoter_.is_waiting(chain.pointer())) return;
    for (Id index : chain.indices()) {
      const bool is_constant = module_[module_.resolve(index)].is_constant;
      if (!is_constant || module_.op(index) == Op::Forward)
        promoter_.note_index(chain.pointer(), is_constant);
    }
  }

  /// A value that is NonUniform stays so: it becomes a decorated copy of its replacement.
  void replace(Id id, Id value) {
    if (value == id) return;
    Inst& inst = module_[id];
    Inst& replacement = module_[value];
    if (has_trait(module_, inst, kIdentityTraits) && !replacement.is_constant &&
        replacement.op != Op::Undef && replacement.decorations != inst.decorations) {
      return turn_into_copy(id, value);
    }
    if (!replacement.names && !replacement.is_global) replacement.names = inst.names;
    module_.replace(id, value);
  }

  void turn_into_copy(Id id, Id value) {
    Inst& inst = module_[id];
    inst.op = Op::CopyObject;
    inst.literals = 0;
    inst.set(slot::kVariable, 0);
    module_.set_operands(inst, {value});
    if (!has_trait(module_, inst, kNoWrap)) return;
    // Only arithmetic may have these.
    remove_decorations(module_, id, [](const Inst& node) {
      return decoration_kind(node) == spv::Decoration::NoSignedWrap ||
             decoration_kind(node) == spv::Decoration::NoUnsignedWrap;
    });
  }

  // Edges and labels.

  Edge edge_from(Id source, uint32_t old_index) const {
    return {old_index, source, promoter_.snapshot(), memory_.state()};
  }

  void continue_from(const Edge& edge) {
    promoter_.restore(edge.variables);
    memory_.set_state(edge.memory);
  }

  /// Null for a label in code that is being removed.
  Label* state_of(Id label) {
    const Id opener = module_[label].link();
    const uint32_t depth = module_[opener].get(slot::kDepth);
    if (depth >= regions_.size() || regions_[depth].opener != opener) return nullptr;
    return module_.op(label) == Op::End ? &regions_[depth].end : &regions_[depth].next_arm;
  }

  void visit_exit(Id id) {
    Label& label = *state_of(module_[id].link());
    label.edges.push_back(edge_from(id, label.old_edges++));
    if (&label == &regions_.back().end && module_.op(regions_.back().opener) == Op::If) return;
    ++exit_count_;
    builder_.values.note_escape();
  }

  /// Removes from `first` to the terminator of its arm. Returns the marker that follows.
  Id remove_rest_of_arm(Id first) {
    uint32_t depth = 0;
    for (Id id = first;; id = module_.next(id)) {
      const Inst& inst = module_[id];
      if (is_opener(inst.op)) ++depth;
      if (inst.op == Op::End) --depth;
      if (inst.op == Op::Exit) {
        if (Label* label = state_of(inst.link())) ++label->old_edges;
      }
      if (depth == 0 && is_terminator(inst.op)) {
        module_.unlink(first, id);
        return inst.next;
      }
    }
  }

  /// Joins the edges at a label of `region` and brings its phis up to date.
  Id enter_label(Id marker, const Label& label, const Region& region) {
    if (label.edges.empty()) {
      if (Inst& rest = module_[module_.next(marker)]; rest.op == Op::Unreachable) {
        rest.location = {};
        return rest.next;
      }
      const Id next = remove_rest_of_arm(module_.next(marker));
      module_.insert_before(next, module_.create(Op::Unreachable, {}));
      return next;
    }
    module_[marker].set(slot::kBlock, builder_.values.block());
    const Id code = module_.next(last_phi(module_, marker));
    for (Id id = module_.next(marker); id != code;) {
      Inst& phi = module_[id];
      const Id current = std::exchange(id, phi.next);
      for (uint32_t i = 0; i < label.edges.size(); ++i)
        phi.operand(i) = module_.resolve(phi[label.edges[i].old_index]);
      phi.count = static_cast<uint16_t>(label.edges.size());
      const Id value = simplify_phi(current, marker, region);
      replace(current, value);
      // A copy that stands for a phi goes after the others.
      if (phi.op == Op::CopyObject) copies_.push_back(current);
    }

    continue_from(label.edges.back());
    if (label.edges.size() > 1) join_edges(marker, label, region, code);
    // They go right after the phis, since the debug information that follows may name them.
    for (Id copy : copies_) module_.unlink(copy);
    const Id after_phis = copies_.empty() ? code : module_.next(last_phi(module_, marker));
    for (Id copy : copies_) module_.insert_before(after_phis, copy);
    copies_.clear();
    return code;
  }

  void join_edges(Id marker, const Label& label, const Region& region, Id code) {
    snapshots_.clear();
    for (const Edge& edge : label.edges) {
      memory_.join(edge.memory, marker);
      snapshots_.push_back(edge.variables);
    }
    promoter_.merge(
        marker, code, snapshots_, [&](Id type, const Inst& variable, const IdList& values) {
          const Id phi = module_.insert_before(code, module_.create(Op::Phi, type, values));
          module_[phi].decorations = precision_of(module_, variable);
          module_[phi].names = variable.names;
          const Id value = simplify_phi(phi, marker, region);
          if (value != phi) module_.unlink(phi);
          return value;
        });
  }

  Id simplify_phi(Id id, Id marker, const Region& region) {
    Inst& phi = module_[id];
    phi.set(slot::kBlock, builder_.values.block());
    phi.set(slot::kDependency, marker);
    if (phi.count == 1) return phi.args().front();
    if (!context_.is_on(Transform::SimplifyPhis)) return id;
    const TimedScope timed = context_.time(Transform::SimplifyPhis);
    if (const Id value = only_value(phi, id, region.opener_block)) return value;
    if (const Id condition = repeated_condition(phi, marker, region)) return condition;
    if (const Id handle = reloaded_handle(phi, id, marker)) return handle;
    return builder_.values.number(id);
  }

  /// A flag that is true in one arm of an If and false in the other is its condition, or the
  /// negation of that.
  Id repeated_condition(const Inst& phi, Id marker, const Region& region) {
    const Inst& opener = module_[region.opener];
    if (opener.op != Op::If || phi.count != 2 || phi.decorations) return {};
    const Op first = module_.op(IfPhi(phi).then_value());
    const Op second = module_.op(IfPhi(phi).else_value());
    if (first == Op::ConstantTrue && second == Op::ConstantFalse) return opener.condition();
    if (first != Op::ConstantFalse || second != Op::ConstantTrue) return {};
    copies_.push_back(module_.emit_before(marker, Op::LogicalNot, phi.type, {opener.condition()}));
    module_[copies_.back()].set(slot::kBlock, builder_.values.block());
    return copies_.back();
  }

  /// No phi may choose a handle, so one that is set on some paths only is loaded again.
  Id reloaded_handle(const Inst& phi, Id self, Id marker) {
    if (shape(module_, phi.type).is_data) return {};
    const Id value = only_value(phi, self, /*opener_block=*/~0U);
    const Inst& load = module_[value];
    if (load.op != Op::Load || !module_[load.pointer()].is_global ||
        memory_of(context_, load.pointer()) != Memory::ReadOnly) {
      return {};
    }
    copies_.push_back(module_.insert_before(marker, module_.clone(value)));
    module_[copies_.back()].set(slot::kBlock, builder_.values.block());
    return copies_.back();
  }

  /// The one value that a phi can take, if that value dominates it.
  Id only_value(const Inst& phi, Id self, uint32_t opener_block) const {
    Id value;
    Id undefined;
    for (Id operand : phi.args()) {
      operand = module_.resolve(operand);
      if (operand == self || operand == value) continue;
      if (module_.op(operand) == Op::Undef) {
        undefined = operand;
      } else if (std::exchange(value, operand)) {
        return {};
      }
    }
    if (!value) return undefined;
    return !undefined || builder_.values.block_of(value) <= opener_block ? value : Id{};
  }

  // Regions.

  Region& open_region(Id opener) {
    regions_.reserve(kUsualDepth);
    module_[opener].set(slot::kDepth, static_cast<uint32_t>(regions_.size()));
    Region& region = regions_.emplace_back(opener, builder_.values.block(), edge_from(opener, 0));
    open_arm(region);
    region.first_arm = region.arm;
    return region;
  }

  void open_arm(Region& region) {
    region.arm = builder_.values.open_arm(region.opener, region.opener_block);
    region.exits_before = exit_count_;
  }

  void turn_into_scope(Region& region, Id taken_arm) {
    region.taken_arm = taken_arm;
    module_[region.opener].op = Op::Scope;
    module_[region.opener].count = 0;
  }

  std::optional<bool> known_condition(Id condition) const {
    if (!context_.is_on(Transform::PruneBranches)) return std::nullopt;
    const TimedScope timed = context_.time(Transform::PruneBranches);
    if (module_[condition].is_constant || module_.op(condition) == Op::Undef) {
      return constant_lane(module_, condition) != 0;
    }
    const size_t outermost = regions_.size() - std::min<size_t>(regions_.size(), kMaxDecidingIfs);
    for (size_t i = regions_.size(); i-- > outermost;) {
      const Inst& opener = module_[regions_[i].opener];
      if (opener.op == Op::If && opener.condition() == condition) return !regions_[i].else_marker;
    }
    return std::nullopt;
  }

  Id visit_if(Id id) {
    Inst& inst = module_[id];
    if (module_.op(inst.condition()) == Op::LogicalNot && context_.is_on(Transform::Algebra)) {
      drop_negation(id);
    }
    const std::optional<bool> known = inst.is_temporary && module_[inst.condition()].is_constant
                                          ? constant_lane(module_, inst.condition()) != 0
                                          : known_condition(inst.condition());
    Region& region = open_region(id);
    if (!known) return inst.next;
    turn_into_scope(region, id);
    if (*known) return inst.next;
    const Id else_marker = remove_rest_of_arm(inst.next);
    module_.unlink(else_marker);
    return module_.next(else_marker);
  }

  /// Swaps the arms if one is empty, which leaves the order of all other edges as it is.
  void drop_negation(Id id) {
    Inst& inst = module_[id];
    const Id end = inst.link();
    const auto is_empty_arm = [&](Id exit) {
      return module_.op(exit) == Op::Exit && module_[exit].link() == end;
    };
    const Id last = module_.prev(end);
    if (IfRegion(module_, id).has_weights()) return;
    if (const Id first = inst.next; is_empty_arm(first)) {
      const Id else_marker = module_.next(first);
      module_.move_before(end, else_marker, else_marker);
      module_.move_before(end, first, first);
    } else if (is_empty_arm(last) && module_.op(module_.prev(last)) == Op::Else) {
      const Id else_marker = module_.prev(last);
      module_.move_before(first, last, last);
      module_.move_before(first, else_marker, else_marker);
    } else {
      return;
    }
    inst.condition() = Unary(module_[inst.condition()]).operand();
    for (Id phi : phis(module_, end)) std::ranges::reverse(module_[phi].args());
  }

  Id visit_else(Id id) {
    Region& region = regions_.back();
    if (region.taken_arm) return remove_rest_of_arm(id);
    region.else_marker = id;
    region.first_arm_exits = exit_count_ != region.exits_before;
    builder_.values.close_arm();
    open_arm(region);
    continue_from(region.entry);
    return module_.next(id);
  }

  Id visit_switch(Id id) {
    const Inst& inst = module_[id];
    const std::optional<uint64_t> selector = integer_value(module_, inst.condition());
    Region& region = open_region(id);
    region.next_arm.old_edges = 1;
    if (!selector || !context_.is_on(Transform::PruneBranches)) return inst.next;

    turn_into_scope(region, case_for(module_, id, *selector));
    return inst.next;
  }

  Id visit_case(Id id) {
    Region& region = regions_.back();
    Label label = std::exchange(region.next_arm, Label{.old_edges = 1});
    if (!region.taken_arm) {
      builder_.values.close_arm();
      open_arm(region);
      label.edges.insert(label.edges.begin(), region.entry);
      return enter_label(id, label, region);
    }
    // The arms that run become one.
    if (region.taken_arm == id) {
      label.edges.push_back(region.entry);
    } else if (label.edges.empty()) {
      return remove_rest_of_arm(id);
    } else {
      module_.unlink(label.edges[0].source);
    }
    const Id code = enter_label(id, label, region);
    module_.unlink(id);
    return code;
  }

  Id visit_loop(Id id) {
    Region& region = open_region(id);
    builder_.values.note_escape();
    region.first_new_phi = promoter_.enter_loop(id);
    if (tracks_memory_) clobber_memory_at_header(id);
    Id code = module_.next(id);
    for (; module_.op(code) == Op::Phi; code = module_.next(code)) {
      Inst& phi = module_[code];
      module_.set(LoopPhi(phi).entry_value(), module_.resolve(LoopPhi(phi).entry_value()));
      phi.set(slot::kBlock, builder_.values.block());
    }
    if (region.first_new_phi == code) region.first_new_phi = {};
    return code;
  }

  void clobber_memory_at_header(Id loop) {
    // A state of memory must know its block, but the opener's slot holds its depth. So another
    // instruction stands for the header.
    const Id header = module_.create(Op::Loop, {});
    module_[header].set(slot::kBlock, builder_.values.block());
    // The loop may be waiting for another invocation to write workgroup memory.
    const Memory shared = context_.has_one_memory ? Memory::External : Memory::Workgroup;
    memory_.clobber(promoter_.memories_written_in(loop) | memory_bit(shared), header);
  }

  Id visit_continuing(Id id) {
    Region& region = regions_.back();
    const Label& label = region.next_arm;
    // What the body computes dominates the continuing part only if nothing skips ahead.
    if (label.edges.size() != 1 || label.edges[0].source != module_.prev(id)) {
      builder_.values.close_arm();
      open_arm(region);
    }
    return enter_label(id, label, region);
  }

  void visit_latch(Id id) {
    const Latch latch(module_[id]);
    Region& region = regions_.back();
    if (latch.is_conditional() && context_.is_on(Transform::Algebra) &&
        module_.op(latch.condition()) == Op::LogicalNot) {
      module_.set(latch.condition(), Unary(module_[latch.condition()]).operand());
      latch.set_repeats_when(module_, !latch.repeats_when());
    }
    if (latch.is_conditional() && known_condition(latch.condition()) == latch.repeats_when()) {
      module_.set_operands(module_[id], {});
    }
    if (latch.is_conditional()) region.end.edges.push_back(edge_from(id, region.end.old_edges++));

    bool is_new = false;
    for (Id phi_id : phis(module_, region.opener)) {
      Inst& phi = module_[phi_id];
      is_new |= phi_id == region.first_new_phi;
      const Id& back_value = LoopPhi(phi).back_value();
      module_.set(back_value, is_new ? promoter_.value_at_latch(phi) : module_.resolve(back_value));
    }
  }

  Id visit_end(Id id) {
    builder_.values.close_arm();
    const Id next = leave_region(id, regions_.back());
    regions_.pop_back();
    return next;
  }

  Id leave_region(Id id, const Region& region) {
    const Op kind = module_.op(region.opener);
    const auto& edges = region.end.edges;
    if (kind == Op::Loop) close_loop(region);
    if (kind == Op::Scope &&
        (region.taken_arm || module_[region.opener].is_temporary ||
         context_.is_on(Transform::PruneBranches)) &&
        (edges.empty() || (edges.size() == 1 && edges[0].source == module_.prev(id)))) {
      return dissolve_scope(id, region);
    }
    const Id code = enter_label(id, region.end, region);
    if (kind == Op::If && edges.size() == 1 && context_.is_on(Transform::PruneBranches)) {
      move_surviving_arm_out(id, region);
    }
    if (kind != Op::If || edges.size() != 2 || !rewrites_) return code;
    const Id selects =
        context_.apply(Transform::ConvertIfs, [&] { return convert_if(id, region); });
    return selects ? selects : code;
  }

  /// Returns where the selects start, which the walk has yet to visit, or none.
  Id convert_if(Id end, const Region& region) {
    if (!is_worth_converting(module_, region.opener)) return {};
    for (Id phi : phis(module_, end)) module_[phi].set(slot::kVariable, 0);
    builder_.values.adopt(region.first_arm);
    builder_.values.adopt(region.arm);
    return convert_to_selects(context_, region.opener);
  }

  Id dissolve_scope(Id end, const Region& region) {
    builder_.values.adopt(region.arm);
    module_.unlink(region.opener);
    const Id code = region.end.edges.empty() ? remove_rest_of_arm(module_.next(end))
                                             : enter_label(end, region.end, region);
    if (!region.end.edges.empty()) module_.unlink(region.end.edges[0].source);
    module_.unlink(end);
    return code;
  }

  ///   if c { return } else { a }   =>   if c { return };  a
  void move_surviving_arm_out(Id end, const Region& region) {
    const Id exit = region.end.edges[0].source;
    const bool is_second = exit == module_.prev(end);
    // Moving the first arm past the second must not reorder the edges of outer labels.
    if (!is_second && region.first_arm_exits && exit_count_ != region.exits_before) return;
    const Id first = module_.next(is_second ? region.else_marker : region.opener);
    if (first != exit) module_.move_before(module_.next(end), first, module_.prev(exit));
    builder_.values.adopt(is_second ? region.arm : region.first_arm);
  }

  void close_loop(const Region& region) {
    const bool repeats = LoopRegion(module_, region.opener).has_latch();
    for (Id phi : phis(module_, region.opener)) {
      if (!repeats) module_[phi].count = 1;
      loop_phis_.push_back({phi, region.opener_block});
    }
  }

  /// Waits for the end of the walk, because the loop's body already uses these phis.
  bool remove_trivial_loop_phis() {
    if (!context_.is_on(Transform::SimplifyPhis)) return false;
    bool removed_any = false;
    for (const auto& [id, opener_block] : loop_phis_) {
      const Id value = only_value(module_[id], id, opener_block);
      if (!value || has_trait(module_, module_[id], kIdentityTraits)) continue;
      module_.replace(id, value);
      removed_any = true;
    }
    return removed_any;
  }

  Context& context_;
  Module& module_;
  Builder builder_;
  MemoryTracker memory_;
  Promoter promoter_;
  std::vector<Region> regions_;
  std::vector<std::pair<Id, uint32_t>> loop_phis_;
  SmallVector<Promoter::Snapshot, 8> snapshots_;
  IdList copies_;
  uint32_t exit_count_ = 0;
  bool tracks_memory_ = false;
  bool rewrites_ = false;
};

Simplifier::Simplifier(Context& context) : walk_(std::make_unique<Walk>(context)) {}
Simplifier::~Simplifier() = default;

bool Simplifier::run(Function& function, bool is_only_for_variables) {
  return walk_->run(function, is_only_for_variables);
}

}  // namespace whittle::spirv
