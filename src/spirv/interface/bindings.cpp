#include "spirv/interface/bindings.h"

#include <map>
#include "core/buckets.h"
#include "spirv/analysis/calls.h"
#include "spirv/ir/declarations.h"

namespace whittle::spirv {

using spv::Decoration;

void switch_descriptor_set(Module& module, uint32_t from, uint32_t to) {
  for (Id id : module.list(Section::Globals)) {
    if (decoration_value(module, id, Decoration::DescriptorSet) == from) {
      set_decoration(module, id, Decoration::DescriptorSet, to);
    }
  }
}

void resolve_binding_conflicts(Module& module) {
  struct Place {
    uint32_t set;
    uint32_t binding;
    bool is_sampler;
    auto operator<=>(const Place&) const = default;
  };
  std::multimap<Place, Id> variables;
  for (Id id : module.list(Section::Globals)) {
    if (!VariableDecl::matches(module.op(id))) continue;
    const VariableDecl variable(module[id]);
    const std::optional<uint32_t> set = decoration_value(module, id, Decoration::DescriptorSet);
    const std::optional<uint32_t> binding = decoration_value(module, id, Decoration::Binding);
    const Id held = variable.is_untyped() ? variable.data_type() : value_type(module, id);
    const Op type = module.op(innermost_element(module, held));
    if (set && binding) variables.emplace(Place{*set, *binding, type == Op::TypeSampler}, id);
  }

  // Each entry point's first free binding, by set.
  std::vector<std::map<uint32_t, uint32_t>> first_free;
  core::Buckets entries_using;
  for (Id id : module.list(Section::EntryPoints)) {
    for (const auto& [global, unused] : globals_used_by(module, module[id])) {
      entries_using.add(global, static_cast<uint32_t>(first_free.size()));
    }
    first_free.emplace_back();
  }
  entries_using.finish(module.id_limit());
  for (const auto& [place, id] : variables) {
    uint32_t binding = place.binding;
    for (uint32_t entry : entries_using[id.index]) {
      binding = std::max(binding, first_free[entry][place.set]);
    }
    for (uint32_t entry : entries_using[id.index]) first_free[entry][place.set] = binding + 1;
    if (binding != place.binding) set_decoration(module, id, Decoration::Binding, binding);
  }
}

}  // namespace whittle::spirv
