#include "spirv/lowering/needed_inlining.h"

#include "spirv/ir/variables.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {
namespace {

class CallRules {
 public:
  explicit CallRules(const Module& module) : module_(module), types_(module) {}

  bool has_legal_signature(const Function& function) const {
    const Id result = module_.type_of(function.id);
    if (types_.holds_fixed_pointer(result) || is_resource_aggregate(result)) return false;
    for (Id parameter : module_.list(function.parameters)) {
      if (!is_legal_parameter(parameter)) return false;
    }
    return true;
  }

  bool has_legal_arguments(const Inst& call) const {
    const FunctionType signature(module_[FunctionDecl(module_[call.callee()]).signature()]);
    auto parameter = signature.parameters().begin();
    for (Id argument : Call(call).arguments()) {
      if (module_.type_of(argument) != *parameter++ || !can_pass(call, argument)) return false;
    }
    return true;
  }

  /// Whether the instruction can only be repaired once its function is part of an entry point.
  bool needs_caller(const Inst& inst) const {
    if (is_interpolation(inst.op) && !module_[root_of(module_, inst.pointer())].is_global)
      return true;
    return inst.op != Op::DebugInst && inst.any_id([&](Id operand) {
      const bool is_static = module_[operand].is_global && module_.op(operand) == Op::Variable;
      return is_static && types_.points_to_copy(operand);
    });
  }

 private:
  bool is_resource_aggregate(Id type) const {
    return types_.holds_resource(type) && !types_.is_resource(type);
  }

  bool is_legal_parameter(Id parameter) const {
    using enum spv::StorageClass;
    const Id type = module_.type_of(parameter);
    if (is_resource_aggregate(type) || types_.points_to_copy(parameter)) return false;
    if (!types_.holds_fixed_pointer(type)) return true;
    constexpr std::array kPassable{
        UniformConstant,      Function, Private, Workgroup, AtomicCounter, TileImageEXT,
        ShaderRecordBufferKHR};
    return std::ranges::count(kPassable, storage_class(module_, type)) > 0;
  }

  /// Most pointers must name a whole variable. A copy can stand in for a part of a local one, as
  /// long as the callee has no second way to that variable.
  bool can_pass(const Inst& call, Id id) const {
    const Inst& argument = module_[id];
    if (!types_.holds_fixed_pointer(argument.type) || argument.op == Op::Variable ||
        argument.op == Op::FunctionParameter ||
        storage_class(module_, argument.type) == spv::StorageClass::UniformConstant) {
      return true;
    }
    const Id root = root_of(module_, id);
    const auto shares_root = [&](Id other) { return root_of(module_, other) == root; };
    return is_access_chain(argument.op) && is_local_variable(module_[root]) &&
           std::ranges::count_if(Call(call).arguments(), shares_root) == 1;
  }

  const Module& module_;
  const ResourceTypes types_;
};

}  // namespace

std::vector<Id> functions_to_inline(const Module& module) {
  if (module.functions.size() < 2) return {};
  const CallRules rules(module);
  std::vector<Id> found;
  for (const Function& function : module.functions) {
    bool is_legal = rules.has_legal_signature(function);
    for (Id id : module.list(function.body)) {
      const Inst& inst = module[id];
      is_legal = is_legal && !rules.needs_caller(inst);
      if (inst.op == Op::FunctionCall && !rules.has_legal_arguments(inst)) {
        found.push_back(inst.callee());
      }
    }
    if (!is_legal) found.push_back(function.id);
  }
  return found;
}

}  // namespace whittle::spirv
