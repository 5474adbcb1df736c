#include "spirv/interface/combine_samplers.h"

#include <string>

#include "spirv/analysis/users.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

std::vector<Id> variables_at(const Module& module, NumberPair place, Op type) {
  std::vector<Id> variables = global_variables(module);
  std::erase_if(variables, [&](Id id) {
    return decoration_value(module, id, spv::Decoration::DescriptorSet) != place.first ||
           decoration_value(module, id, spv::Decoration::Binding) != place.second ||
           module.op(value_type(module, id)) != type;
  });
  return variables;
}

void combine_at(Module& module, NumberPair place) {
  const auto require = [&](bool holds, const char* otherwise) {
    if (holds) return;
    throw Error("set " + std::to_string(place.first) + ", binding " + std::to_string(place.second) +
                " cannot become a sampled image: " + otherwise);
  };
  const std::vector<Id> images = variables_at(module, place, Op::TypeImage);
  const std::vector<Id> samplers = variables_at(module, place, Op::TypeSampler);
  if (images.empty() && samplers.empty()) return;
  require(images.size() == 1 && samplers.size() <= 1, "it needs one image and at most one sampler");

  const Id variable = images[0];
  const Id image_type = value_type(module, variable);
  require(!ImageType(module[image_type]).is_storage(), "it is a storage image");
  const Id combined_type = find_or_add_type(module, Op::TypeSampledImage, {image_type});
  set_value_type(module, variable, combined_type);

  const Users users(module);
  std::vector<Id> leftovers;
  for (Id load : users.of(variable)) {
    require(module.op(load) == Op::Load, "the image is passed on; inline its users first");
    const Id combined = module.emit_before(load, Op::Load, combined_type, {variable});
    module[combined].decorations = module[load].decorations;
    rewrite(module, module[load], Op::Image, {combined});
    leftovers.push_back(combined);
    leftovers.push_back(load);
    for (Id id : users.of(load)) {
      Inst& user = module[id];
      if (user.op != Op::SampledImage || samplers.empty()) continue;
      const Inst& sampler = module[SampledImage(user).sampler()];
      if (sampler.op == Op::Load && sampler.pointer() == samplers[0]) {
        rewrite(module, user, Op::Load, {variable});
      }
    }
  }
  for (Id sampler : samplers) {
    for (Id load : users.of(sampler)) {
      const auto is_combined = [&](Id user) { return module.op(user) == Op::Load; };
      require(module.op(load) == Op::Load && std::ranges::all_of(users.of(load), is_combined),
              "the sampler has other uses");
      erase(module, load);
    }
    erase(module, sampler);
  }
  erase_unused(module, leftovers);
  finish_edits(module);
}

}  // namespace

void combine_samplers(Module& module, std::span<const NumberPair> bindings) {
  for (const NumberPair& place : bindings) combine_at(module, place);
}

}  // namespace whittle::spirv
