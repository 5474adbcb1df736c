#include "spirv/interface/parts.h"

#include "spirv/analysis/calls.h"
#include "spirv/ir/declarations.h"

namespace whittle::spirv {

bool is_per_vertex(const Module& module, Id variable) {
  using enum spv::ExecutionModel;
  if (!is_array_type(module, value_type(module, variable))) return false;
  if (has_decoration(module, variable, spv::Decoration::PerVertexKHR)) return true;
  const Id element = innermost_element(module, value_type(module, variable));
  if (has_decoration(module, variable, spv::Decoration::Patch) ||
      (module.op(element) == Op::TypeStruct && module[element].count > 0 &&
       member_decorations(module, element, spv::Decoration::Patch)[0])) {
    return false;
  }
  const std::optional<spv::ExecutionModel> stage = only_stage(module);
  return stage == TessellationControl ||
         (storage_of(module, variable) == spv::StorageClass::Input &&
          (stage == TessellationEvaluation || stage == Geometry));
}

Id type_for_one_vertex(const Module& module, Id variable) {
  const Id type = value_type(module, variable);
  return is_per_vertex(module, variable) ? element_type(module, type) : type;
}

std::optional<uint64_t> constant_index(const Module& module, Id chain, uint32_t position) {
  const Inst& inst = module[chain];
  if (!is_access_chain(inst.op) || position >= inst.indices().size()) return std::nullopt;
  return integer_value(module, inst.indices()[position]);
}

Id array_like(Module& module, Id array, Id element) {
  const ArrayType type(module[array]);
  return type.has_length() ? find_or_add_type(module, Op::TypeArray, {element, type.length()})
                           : find_or_add_type(module, Op::TypeRuntimeArray, {element});
}

Id add_part(Module& module, Id variable, Id type, const std::string& suffix) {
  const Id part = add_global_variable(module, storage_of(module, variable), type);
  module[part].decorations = module[variable].decorations;
  const std::string name(name_of(module, variable));
  if (!name.empty()) set_name(module, part, name + suffix);
  return part;
}

void start_from_part(Module& module, Id chain, uint32_t position, Id part) {
  Inst& inst = module[chain];
  if (inst.indices().size() == 1) return module.replace(chain, part);
  inst.pointer() = part;
  const std::span<Id> rest = inst.indices().subspan(position);
  std::shift_left(rest.begin(), rest.end(), 1);
  --inst.count;
}

}  // namespace whittle::spirv
