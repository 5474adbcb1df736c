#include "spirv/transforms/dead_globals.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

/// These have no id, and add to the declaration before them.
bool is_continuation(Op op) {
  return op == Op::TypeStructContinuedINTEL || op == Op::ConstantCompositeContinuedINTEL ||
         op == Op::SpecConstantCompositeContinuedINTEL;
}

bool is_function_or_variable(Op op) {
  return op == Op::Function || op == Op::Variable || op == Op::UntypedVariableKHR;
}

class Marker {
 public:
  Marker(const Context& context, Declarations removed)
      : context_(context),
        module_(context.module),
        removed_(removed),
        states_(module_.id_limit(), kDead) {
    states_[Id{}.index] = kVisited;
  }

  void mark_from_roots() {
    for (Section section : {Section::Capabilities, Section::Extensions, Section::EntryPoints,
                            Section::ExecutionModes, Section::Trailer}) {
      for (Id id : module_.list(section)) visit(id);
    }
    for (Id entry : module_.list(Section::EntryPoints)) {
      for (Id variable : module_[module_[entry].link()].args()) {
        if (removed_ != Declarations::All || must_stay_in_interface(variable)) mark(variable);
      }
    }
    // A graph's inputs and outputs are bound to its interface by position.
    for (Id id : module_.list(Section::Trailer)) {
      if (has_interface(module_.op(id))) visit(module_[id].link());
    }
    for (const Function& function : module_.functions) {
      if (!may_remove(Declarations::Functions) || is_exported(function.id)) mark(function.id);
    }
    // Definitions come before uses, so one backward pass does it unless something refers forward.
    const Id globals = module_.section(Section::Globals);
    do {
      while (!functions_.empty()) {
        const Id id = functions_.back();
        functions_.pop_back();
        visit(id);
      }
      has_forward_reference_ = false;
      passed_.clear();
      for (Id id = module_.prev(globals); id != globals; id = module_.prev(id)) {
        const State state = states_[id.index];
        if ((state & kVisited) == kMarked || (state == kDead && is_root(id))) {
          visit(id);
        } else if ((state & kMarked) == 0) {
          states_[id.index] = kPassed;
          passed_.push_back(id);
        }
      }
    } while (has_forward_reference_ || !functions_.empty());
  }

  bool is_live(Id id) const { return (states_[id.index] & kMarked) != 0; }
  /// The globals that were not marked, from last to first.
  const IdList& unmarked() const { return passed_; }
  bool has_debug_info() const { return has_debug_info_; }

 private:
  /// Not a byte, since the compiler must assume that a store of one changes any other value.
  using State = uint32_t;

  bool has(Id id, Decoration kind) const { return bool(find_decoration(module_, id, kind)); }

  bool may_remove(Declarations kind) const {
    return removed_ == Declarations::All || removed_ == kind;
  }

  bool is_exported(Id id) const {
    return linkage_type(module_, id).value_or(spv::LinkageType::Import) != spv::LinkageType::Import;
  }

  bool is_root(Id id) const {
    const Inst& inst = module_[id];
    if (inst.op == Op::Variable || inst.op == Op::UntypedVariableKHR) return is_root_variable(id);
    if (is_continuation(inst.op) || is_continuation(module_.op(inst.next))) return true;
    switch (info(inst.op).category) {
      case Category::Type: return removed_ != Declarations::All;
      case Category::Constant:
        return !may_remove(Declarations::Constants) || has_trait(module_, inst, kBuiltIn) ||
               (context_.settings.preserve_spec_constants && has(id, Decoration::SpecId));
      default:
        return removed_ != Declarations::All ||
               (inst.op != Op::Undef && !is_debug(inst, DebugOp::InlinedAt));
    }
  }

  bool is_root_variable(Id id) const {
    using enum spv::StorageClass;
    if (!may_remove(Declarations::Variables) || is_exported(id) ||
        (context_.settings.preserve_bindings &&
         (has(id, Decoration::Binding) || has(id, Decoration::DescriptorSet)))) {
      return true;
    }
    switch (VariableDecl(module_[id]).storage()) {
      // Blocks overlap, so the initializer of one also clears the others.
      case Workgroup:
        return context_.has_workgroup_blocks && VariableDecl(module_[id]).initializer();
      case Input:
      case Output:
      case Private:
      case Uniform:
      case UniformConstant:
      case StorageBuffer:
      case PushConstant: return false;
      default: return removed_ == Declarations::All;
    }
  }

  /// The next stage may read an output, and some inputs act by being there: they switch sample
  /// shading on, or pass through a geometry shader.
  bool must_stay_in_interface(Id variable) const {
    const auto storage = VariableDecl(module_[variable]).storage();
    if (context_.settings.preserve_interface || storage == spv::StorageClass::Output) return true;
    if (storage != spv::StorageClass::Input) return false;
    const auto built_in = static_cast<spv::BuiltIn>(
        decoration_value(module_, variable, Decoration::BuiltIn).value_or(~0U));
    if (built_in == spv::BuiltIn::SampleId || built_in == spv::BuiltIn::SamplePosition) return true;
    Id type = pointee(module_, module_.type_of(variable));
    while (module_.op(type) == Op::TypeArray) type = member_type(module_, type, 0);
    return has_acting_decoration(variable) || has_acting_decoration(type);
  }

  /// On the target itself or on a member.
  bool has_acting_decoration(Id target) const {
    for (Id node = module_[target].decorations; node; node = module_[node].link()) {
      const Decoration kind = decoration_kind(module_[node]);
      if (kind == Decoration::Sample || kind == Decoration::PassthroughNV) return true;
    }
    return false;
  }

  void mark(Id id) {
    State& state = states_[id.index];
    if ((state & kMarked) != 0) return;
    has_forward_reference_ |= state == kPassed;
    state = kMarked;
    if (module_.op(id) == Op::Function) functions_.push_back(id);
  }

  void mark_annotations(const Inst& inst) {
    if (has_trait(module_, inst, kNamesIds)) {
      for (Id node = inst.decorations; node; node = module_[node].link()) {
        module_[node].for_each_id([&](Id operand) { mark(operand); });
      }
    }
    if (!inst.location || std::exchange(states_[inst.location.index], kVisited) == kVisited) return;
    for (Id part : {line_of(module_, inst.location), scope_of(module_, inst.location)}) {
      if (part) visit(part);
    }
  }

  void visit(Id id) {
    states_[id.index] = kVisited;
    const Inst& inst = module_[id];
    const bool is_debug_info =
        info(inst.op).category == Category::Other && describes_source(module_, inst);
    has_debug_info_ |= is_debug_info;
    if (info(inst.op).has_type) mark(inst.type);
    inst.for_each_id([&](Id operand) {
      if (!is_debug_info || !is_function_or_variable(module_.op(operand))) mark(operand);
    });
    if (inst.decorations || inst.location) mark_annotations(inst);
    if (inst.op == Op::Function) visit_function(module_.function(id));
  }

  /// Most operands are local values, and marking those too is cheaper than telling them apart.
  void visit_function(const Function& function) {
    State* const states = states_.data();
    for (Id list : {function.parameters, function.variables, function.body}) {
      for (Id id : module_.list(list)) {
        const Inst& inst = module_[id];
        if (effect(inst.op) == Effect::Barrier) {
          inst.for_each_id([&](Id operand) { mark(operand); });
        }
        inst.for_each_id([&](Id operand) { states[operand.index] |= kMarked; });
        states[inst.type.index] |= kMarked;
        if (inst.decorations || inst.location) mark_annotations(inst);
      }
    }
  }

  static constexpr State kDead = 0;
  static constexpr State kPassed = 1;  ///< Still dead when a backward pass came by.
  static constexpr State kMarked = 2;
  static constexpr State kVisited = kMarked | 4;

  const Context& context_;
  Module& module_;
  const Declarations removed_;
  SmallVector<State, 512> states_;
  IdList functions_;
  IdList passed_;
  bool has_debug_info_ = false;
  bool has_forward_reference_ = false;
};

void report_removal(const Context& context, Id id) {
  const Module& module = context.module;
  if (!context.settings.on_remark || module.op(id) != Op::Variable) return;
  if (const auto binding = decoration_value(module, id, Decoration::Binding)) {
    context.remark(Transform::RemoveDeadGlobals, true, id, [&] {
      const uint32_t set = decoration_value(module, id, Decoration::DescriptorSet).value_or(0);
      return "removed " + context.describe("variable", id) + " at set " + std::to_string(set) +
             ", binding " + std::to_string(*binding) + ": nothing uses it";
    });
  }
}

}  // namespace

void remove_dead_globals(const Context& context, Declarations removed) {
  Module& module = context.module;
  const bool has_only_entry_point =
      module.functions.size() == 1 && !module.is_empty(module.section(Section::EntryPoints));
  if (removed == Declarations::Functions && has_only_entry_point) return;
  Marker marker(context, removed);
  marker.mark_from_roots();

  for (size_t i = marker.unmarked().size(); i-- > 0;) {
    const Id id = marker.unmarked()[i];
    const Inst& inst = module[id];
    if (marker.is_live(inst.op == Op::TypeForwardPointer ? ForwardPointer(inst).pointer_type()
                                                         : id))
      continue;
    report_removal(context, id);
    module.remove_global(id);
  }
  for (Id entry : module.list(Section::EntryPoints)) {
    Inst& interface = module[module[entry].link()];
    const auto dead =
        std::ranges::remove_if(interface.args(), [&](Id id) { return !marker.is_live(id); });
    interface.count -= dead.size();
  }
  remove_functions(module, [&](Id id) { return !marker.is_live(id); });
  if (marker.has_debug_info()) forget_removed_globals(module);
}

}  // namespace whittle::spirv
