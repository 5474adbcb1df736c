#include "spirv/lowering/legality.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/variables.h"
#include "spirv/lowering/choice.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {
namespace {

class LegalityCheck {
 public:
  LegalityCheck(const Module& module, std::string_view environment)
      : module_(module),
        types_(module),
        is_vulkan_(environment.empty() || environment.starts_with("vulkan")),
        forbids_handles_in_structs_(is_vulkan_ &&
                                    !module.declares(spv::Capability::DescriptorHeapEXT)) {}

  std::vector<Illegality> run() const {
    std::vector<Illegality> found;
    for (const Function& function : module_.functions) {
      if (const std::optional<Illegality> first = check(function)) found.push_back(*first);
    }
    if (!found.empty()) return found;
    for (Id id : global_variables(module_)) {
      const std::string message = variable_fault(id);
      if (!message.empty()) return {located({}, id, message)};
    }
    for (Id id : module_.list(Section::Globals)) {
      if (is_struct_of_handles(id))
        return {located({}, id, "a struct type holds an image or sampler")};
    }
    return {};
  }

 private:
  std::optional<Illegality> check(const Function& function) const {
    std::optional<Illegality> of_descriptor;
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::DebugInst) continue;
      std::string message = fault(id);
      if (!message.empty()) return located(function.id, blamed(function, id), std::move(message));
      inst.for_each_id([&](Id operand) {
        if (of_descriptor || !is_struct_of_descriptors(operand)) return;
        of_descriptor = located(function.id, blamed(function, id), variable_fault(operand));
        of_descriptor->function = {};
      });
    }
    return of_descriptor;
  }

  Illegality located(Id function, Id at, std::string message) const {
    const Id location = module_[at].location;
    if (const std::string_view name = name_of(module_, function); !name.empty()) {
      message = "in function '" + std::string(name.substr(0, name.find('('))) + "', " + message;
    }
    return {function, std::move(message), std::string(file_name(module_, location)),
            line_number(module_, location)};
  }

  /// The source has no line for a phi or a copy that the optimizer made, so the place to report is
  /// the first instruction that uses the resource.
  Id blamed(const Function& function, Id faulty) const {
    SparseSet tainted(module_);
    for (Id id : module_.between(module_.prev(faulty), function.body)) {
      const Inst& inst = module_[id];
      if (id != faulty && !inst.any_id([&](Id operand) { return tainted.contains(operand); })) {
        continue;
      }
      if (inst.op == Op::Store && types_.holds_resource(module_.type_of(inst.stored()))) {
        tainted.insert(root_of(module_, inst.pointer()));
      } else if (types_.holds_resource(result_type(inst))) {
        tainted.insert(id);
      } else if (inst.op != Op::DebugInst && line_number(module_, inst.location) != 0) {
        return id;
      }
    }
    return faulty;
  }

  /// Empty if the instruction is legal.
  std::string fault(Id id) const {
    const Inst& inst = module_[id];
    if (is_interpolation(inst.op) && !points_to_input(inst.pointer())) {
      return "what is interpolated is not an input of the shader";
    }
    if (is_vulkan_ && forbidden_offset(inst)) {
      return "a texel offset is not a constant, which Vulkan allows only on gathers";
    }
    const Id type = result_type(inst);
    if (is_phi_or_select(inst.op) &&
        (types_.holds_fixed_pointer(type) || (is_vulkan_ && types_.holds_handle(type)) ||
         (types_.is_handle(type) && module_.op(type) != Op::TypeAccelerationStructureKHR))) {
      return resource(id) + " is chosen at run time";
    }
    if (inst.op == Op::Store || inst.op == Op::CopyMemory) {
      const Id stored = value_type(module_, inst.pointer());
      if (types_.holds_fixed_pointer(stored) || (is_vulkan_ && types_.holds_handle(stored))) {
        return resource(root_of(module_, inst.pointer())) + " is chosen at run time";
      }
    }
    std::string message;
    inst.for_each_id([&](Id operand) {
      if (!message.empty() || module_.op(operand) != Op::Variable) return;
      if (!is_struct_of_descriptors(operand)) message = variable_fault(operand);
    });
    if (message.empty() && is_aggregate(module_, type) && types_.holds_fixed_pointer(type)) {
      return resource(id) + " is part of a struct or array that could not be split";
    }
    return message;
  }

  std::string variable_fault(Id variable) const {
    const Id type = value_type(module_, variable);
    if (types_.holds_fixed_pointer(type)) return resource(variable) + " is kept in a variable";
    if (is_struct_of_descriptors(variable)) {
      return resource(variable) +
             " is a struct of descriptors, which Vulkan forbids; "
             "--descriptor-composite-scalar-replacement splits it";
    }
    if (is_struct_of_handles(type)) {
      return resource(variable) + " is part of a struct that could not be split";
    }
    if (is_vulkan_ && is_descriptor_array(module_, variable) &&
        has_decoration(module_, variable, spv::Decoration::Binding) &&
        is_array_type(module_, element_type(module_, type))) {
      return resource(variable) + " is an array of arrays that could not be given one dimension";
    }
    return {};
  }

  /// Also true of an array of such structs.
  bool is_struct_of_handles(Id type) const {
    const Id element = innermost_element(module_, type);
    return forbids_handles_in_structs_ && module_.op(element) == Op::TypeStruct &&
           types_.holds_handle(element);
  }

  bool is_struct_of_descriptors(Id id) const {
    return module_.op(id) == Op::Variable && is_struct_of_handles(value_type(module_, id)) &&
           storage_of(module_, id) == spv::StorageClass::UniformConstant;
  }

  bool points_to_input(Id value) const {
    return is_pointer(module_, module_.type_of(value)) &&
           storage_of(module_, value) == spv::StorageClass::Input;
  }

  std::string resource(Id id) const {
    const std::string_view name = name_of(module_, id);
    return name.empty() ? "a resource" : "the resource '" + std::string(name) + "'";
  }

  const Module& module_;
  const ResourceTypes types_;
  const bool is_vulkan_;
  const bool forbids_handles_in_structs_;
};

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

std::vector<Illegality> find_illegalities(const Module& module, std::string_view environment) {
  return LegalityCheck(module, environment).run();
}

std::string describe(const Illegality& illegality) {
  const std::string text = "cannot legalize: " + illegality.message;
  if (illegality.line == 0) return text + " (compile with line information to see where)";
  return (illegality.file.empty() ? "line " : illegality.file + ":") +
         std::to_string(illegality.line) + ": " + text;
}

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
