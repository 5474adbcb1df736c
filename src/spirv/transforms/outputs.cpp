#include "spirv/transforms/outputs.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/variables.h"

namespace whittle::spirv {
namespace {

struct OutputUse {
  uint32_t accesses = 0;
  bool must_stay = false;
  Id local;
};

bool is_plain_output(const Module& module, Id id) {
  const Inst& variable = module[id];
  if (variable.op != Op::Variable || VariableDecl(variable).storage() != spv::StorageClass::Output)
    return false;
  const Shape type = shape(module, pointee(module, variable.type));
  return type.is_numeric() && !type.is_storage_only &&
         !has_trait(module, variable, kBuiltIn | kVolatile);
}

class OutputLocalizer {
 public:
  OutputLocalizer(Module& module, Function& function)
      : module_(module), function_(function), outputs_(module) {}

  bool run(std::span<const Id> interface) {
    for (Id id : interface) {
      if (is_plain_output(module_, id)) outputs_[id] = {};
    }
    if (outputs_.empty() || !has_repeated_output()) return false;
    find_users();
    const IdList returns = reachable_returns(module_, function_);
    for (Id output : outputs_.keys()) {
      OutputUse& use = outputs_[output];
      // The copies take a load at the start and a store at each return.
      if (!use.must_stay && use.accesses > returns.size()) use.local = make_local(output, returns);
    }
    bool changed = false;
    for (Id id : users_) {
      Inst& user = module_[id];
      const Id local = outputs_.get(user.pointer()).local;
      if (!local) continue;
      module_.set(user.pointer(), local);
      if (is_access_chain(user.op)) user.type = local_pointer_type(user.type);
      changed = true;
    }
    return changed;
  }

 private:
  /// Most shaders store each output once, which this tells quickly.
  bool has_repeated_output() const {
    SparseSet accessed(module_);
    for (Id id : module_.list(function_.body)) {
      const Inst& inst = module_[id];
      if (inst.op != Op::Store) continue;
      const Id root = root_of(module_, inst.pointer());
      if (outputs_.contains(root) && !accessed.insert(root)) return true;
    }
    return false;
  }

  void find_users() {
    for (Id id : module_.list(function_.body)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::DebugInst) continue;
      for_each_possible_pointer(inst, [&](const Id& operand) {
        OutputUse* use = outputs_.find(root_of(module_, operand));
        if (use == nullptr) return;
        users_.push_back(id);
        const bool accesses = is_one_of(inst.op, Op::Load, Op::Store) && !inst.is_pinned;
        const bool names_lane = is_one_of(inst.op, Op::AccessChain, Op::InBoundsAccessChain) &&
                                inst.indices().size() == 1 &&
                                leads_within(module_, value_type(module_, operand), inst.indices());
        use->must_stay |= &operand != &inst.pointer() || (!accesses && !names_lane);
        use->accesses += accesses;
      });
    }
  }

  Id local_pointer_type(Id type) {
    return pointer_type(module_, spv::StorageClass::Function, pointee(module_, type));
  }

  Id make_local(Id output, const IdList& returns) {
    const Id local =
        module_.append(function_.variables,
                       module_.create(Op::Variable, local_pointer_type(module_.type_of(output)),
                                      {literal(spv::StorageClass::Function)}, /*literals=*/0b01));
    const Id precision = module_[local].decorations = precision_of(module_, module_[output]);
    const auto copy = [&](Id from, Id to, Id position) {
      const Id value = module_.emit_before(position, Op::Load, value_type(module_, output), {from});
      module_[value].decorations = precision;
      module_.emit_before(position, Op::Store, {}, {to, value});
    };
    copy(output, local, module_.next(function_.body));
    for (Id exit : returns) copy(local, output, exit);
    return local;
  }

  Module& module_;
  Function& function_;
  SideTable<OutputUse> outputs_;
  IdList users_;
};

}  // namespace

bool localize_outputs(const Context& context, Function& function) {
  using enum spv::ExecutionModel;
  Module& module = context.module;
  const Id entries = module.section(Section::EntryPoints);
  if (module.functions.size() != 1 || module.is_empty(entries) ||
      module.next(entries) != module.prev(entries) || !context.is_on(Transform::Promote)) {
    return false;
  }
  const Inst& entry = module[module.next(entries)];
  return is_one_of(EntryPoint(entry).stage(), Vertex, TessellationEvaluation, Fragment) &&
         OutputLocalizer(module, function).run(module[entry.link()].args());
}

}  // namespace whittle::spirv
