#include "spirv/transforms/scopes.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/exits.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

// Each exit that becomes an else costs a merge block; beyond a few, one switch around all is less.
constexpr uint32_t kMaxStructuredExits = 4;
constexpr uint32_t kMaxStructuredDepth = 12;
// Each scope looks at all that it holds, which would take quadratic time in a deep nest of them.
constexpr uint32_t kMaxNestedScopes = 8;
// All rounds together undo only so many levels of scopes, so a deeper nest would use them all up.
constexpr uint32_t kMaxOuterScopes = 64;

/// Calls an If marked if an exit from the scope stands inside it.
class ScopeStructurer {
 public:
  ScopeStructurer(Module& module, Id scope)
      : module_(module), scope_(scope), end_(module[scope].link()) {}

  /// `levels` is how deep the regions in the scope may come to nest, the scope itself included.
  bool can_structure(uint32_t levels) {
    return mark_ifs() && !marked_ifs_.empty() &&
           marked_ifs_.size() <= kMaxLevelsAddedByStructuring &&
           1 + deepest_ + marked_ifs_.size() <= levels &&
           is_feasible(scope_, /*code_follows=*/false);
  }

  /// Makes all paths through the arm that `marker` starts, which lead to the scope's End, lead to
  /// `goal`.
  void structure(Id marker, Id goal) {
    const Id last = module_.prev(next_arm(module_, marker));
    const Id opener = next_marked_if(marker);
    if (!opener) {
      if (leads_to_end(last)) module_[last].link() = goal;
      return;
    }
    const Id end = module_[opener].link();
    const Id else_marker = next_arm(module_, opener);
    const Id exit = falls_through(else_marker, end) ? module_.prev(else_marker) : module_.prev(end);
    if (edge_count(opener) == 0 || leads_to_end(module_.next(end))) {
      module_.unlink(module_.next(end), last);
    } else {
      module_.move_before(exit, module_.next(end), last);
      module_.unlink(exit);
    }
    module_.insert_after(end, module_.create(Op::Exit, goal));
    structure(opener, end);
    structure(else_marker, end);
  }

 private:
  bool mark_ifs() {
    IdList open;
    uint32_t exits = 0;
    uint32_t scopes = 0;
    for (Id id : module_.between(scope_, end_)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::Scope && ++scopes > kMaxNestedScopes) return false;
      if (is_opener(inst.op)) {
        open.push_back(id);
        deepest_ = std::max(deepest_, static_cast<uint32_t>(open.size()));
      } else if (inst.op == Op::End) {
        open.pop_back();
      } else if (is_exit_to(inst, end_)) {
        if (++exits > kMaxStructuredExits || open.size() > kMaxStructuredDepth) return false;
        for (Id opener : open) {
          if (module_.op(opener) != Op::If || has_phis(module_, module_[opener].link()))
            return false;
          if (!is_marked(opener)) marked_ifs_.push_back(opener);
        }
      } else if (inst.op == Op::Exit && has_phis(module_, inst.link())) {
        // Moving code reorders edges, which only labels inside the scope are safe from.
        const Id owner = module_[inst.link()].link();
        if (std::ranges::find(open, owner) == open.end()) return false;
      }
    }
    return true;
  }

  bool is_marked(Id opener) const { return std::ranges::count(marked_ifs_, opener) > 0; }

  /// The next If with an exit that stands directly in the arm.
  Id next_marked_if(Id after) const {
    for (Id id = module_.next(after); !is_terminator(module_.op(id)); id = module_.next(id)) {
      if (!is_opener(module_.op(id))) continue;
      if (is_marked(id)) return id;
      id = module_[id].link();
    }
    return {};
  }

  bool falls_through(Id marker_after_arm, Id end) const {
    return is_exit_to(module_[module_.prev(marker_after_arm)], end);
  }

  uint32_t edge_count(Id opener) const {
    const Id end = module_[opener].link();
    return falls_through(next_arm(module_, opener), end) + falls_through(end, end);
  }

  /// Where nothing follows in the scope, leaving an If is leaving the scope.
  bool leads_to_end(Id id) const {
    const Inst& inst = module_[id];
    return inst.op == Op::Exit &&
           (inst.link() == end_ || module_.op(module_[inst.link()].link()) == Op::If);
  }

  bool is_feasible(Id marker, bool code_follows) const {
    for (Id opener = next_marked_if(marker); opener;
         opener = next_marked_if(module_[opener].link())) {
      const Id end = module_[opener].link();
      const Id else_marker = next_arm(module_, opener);
      const Id after = module_.next(end);
      // An edge to phis gets the stores that stand for them.
      const bool is_last =
          leads_to_end(after) &&
          (module_[after].link() == end_ ? !has_phis(module_, end_) : !code_follows);
      if (!is_last && edge_count(opener) == 2) return false;
      if (!is_feasible(opener, !is_last && falls_through(else_marker, end)) ||
          !is_feasible(else_marker, !is_last && falls_through(end, end))) {
        return false;
      }
    }
    return true;
  }

  Module& module_;
  Id scope_;
  Id end_;
  uint32_t deepest_ = 0;
  /// Each may take in the code that follows it, which then lies one level deeper.
  IdList marked_ifs_;
};

struct NestedScope {
  Id opener;
  uint32_t outer_levels;
};

bool is_return(Op op) { return op == Op::Return || op == Op::ReturnValue; }

}  // namespace

bool structure_scope(Module& module, Function& function, Id scope, uint32_t outer_levels) {
  ScopeStructurer structurer(module, scope);
  if (outer_levels > kMaxValidNesting || !structurer.can_structure(kMaxValidNesting - outer_levels))
    return false;
  demote_phis(module, function, module[scope].link());
  structurer.structure(scope, module[scope].link());
  return true;
}

bool structure_scopes(const Context& context, Function& function) {
  Module& module = context.module;
  SmallVector<NestedScope, 8> scopes;
  uint32_t levels = 0;
  uint32_t open_scopes = 0;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (is_opener(inst.op)) ++levels;
    if (inst.op == Op::Scope) ++open_scopes;
    if (inst.op != Op::End) continue;
    --levels;
    if (module.op(inst.link()) == Op::Scope && --open_scopes <= kMaxOuterScopes)
      scopes.push_back({inst.link(), levels});
  }
  bool changed = false;
  for (const auto& [scope, outer_levels] : scopes)
    changed |= structure_scope(module, function, scope, outer_levels);
  return changed;
}

void decide_branch(Module& module, Id opener, bool outcome) {
  module[opener].condition() = make_bool(module, outcome);
  module[opener].is_temporary = true;
}

bool has_early_return(const Module& module, const Function& function) {
  const Id last = module.prev(function.body);
  for (Id id : module.between(function.body, last)) {
    if (is_return(module.op(id))) return true;
  }
  return !is_return(module.op(last));
}

bool merge_returns(const Context& context, Function& function) {
  Module& module = context.module;
  if (!has_early_return(module, function)) return false;
  IdList returns;
  uint32_t levels = 0;
  for (Id id : module.list(function.body)) {
    const Op op = module.op(id);
    if (is_return(op)) returns.push_back(id);
    if (op == Op::End) --levels;
    if (is_opener(op) && ++levels == kMaxValidNesting) return false;
  }

  const Id type = module.type_of(function.id);
  const Id result =
      module.op(type) == Op::TypeVoid ? Id{} : create_temporary(module, function, type);
  const Id scope = create_region(module, Op::Scope);
  const Id end = module.append(function.body, module[scope].link());
  module.insert_after(function.body, scope);
  if (result) module.emit_before(scope, Op::Store, {}, {result, make_undef(module, type)});
  for (Id id : returns) {
    Inst& inst = module[id];
    if (result) module.emit_before(id, Op::Store, {}, {result, Unary(inst).operand()});
    inst.op = Op::Exit;
    inst.count = 0;
    inst.link() = end;
  }
  if (result) {
    module.emit_before(function.body, Op::ReturnValue, {},
                       {module.emit_before(function.body, Op::Load, type, {result})});
  } else {
    module.emit_before(function.body, Op::Return, {});
  }
  // This must stand in the function's first block.
  for (Id id = module.next(scope); effect(module.op(id)) < Effect::Terminator;
       id = module.next(id)) {
    if (!is_debug(module[id], DebugOp::FunctionDefinition)) continue;
    module.move_before(scope, id, id);
    break;
  }
  if (returns.empty()) {
    // Code will follow the End, which therefore needs an edge until the walk removes both.
    emit_guard(module, module.next(scope), make_bool(module, false), end);
    decide_branch(module, module.next(scope), false);
  }

  flag_crossing_exits(module, function, scope, scope);
  if (context.is_on(Transform::StructureScopes)) structure_scope(module, function, scope);
  return true;
}

}  // namespace whittle::spirv
