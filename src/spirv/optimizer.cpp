#include "spirv/optimizer.h"

#include "spirv/binary/prepare.h"

#include "spirv/binary/writer.h"
#include "spirv/ir/verify.h"
#include "spirv/lowering/legalize.h"
#include "spirv/pipeline.h"
#include "spirv/target_env.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

std::string version_text(uint32_t version) { return "1." + std::to_string(version >> 8 & 0xFF); }

}  // namespace

void check_version(uint32_t version, const std::string& environment) {
  if (environment.empty()) return;
  const std::optional<uint32_t> newest = newest_version_in(environment);
  if (!newest || version <= *newest) return;
  throw Error("word 1: the module is SPIR-V " + version_text(version) + ", but " + environment +
              " takes at most " + version_text(*newest));
}

std::vector<uint32_t> optimize(Module& module, const Recipe& recipe, const StepObserver& observer) {
  check_version(module.version, recipe.target_env);
  if (recipe.settings.verifies_each) verify(module, "reading");
  if (observer) observer(nullptr, module);
  Pipeline pipeline(module, recipe.settings);
  for (const Step& step : recipe.steps) {
    if (step.pass->has(kLegalizesFirst) && recipe.reading.relaxed_types &&
        has_resource_variables(module)) {
      legalize_hlsl(module, recipe.settings);
      pipeline.forget();
    }
    pipeline.later_steps = {&step + 1, std::to_address(recipe.steps.end())};
    step.pass->run(pipeline, step.value);
    if (recipe.settings.verifies_each) verify(module, step.pass->name);
    if (observer) observer(&step, module);
  }
  if (!recipe.target_env.empty() &&
      module.version > newest_version_in(recipe.target_env).value_or(~0U)) {
    throw Error("the passes need SPIR-V " + version_text(module.version) + ", which " +
                recipe.target_env + " does not take");
  }
  prepare_for_writing(module);
  if (recipe.settings.verifies_each) verify(module, "preparing to write");
  return write_module(module);
}

}  // namespace whittle::spirv
