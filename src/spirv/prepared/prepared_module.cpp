#include "spirv/prepared/prepared_module.h"

#include "spirv/binary/reader.h"
#include "spirv/interface/spec_constants.h"
#include "spirv/ir/types.h"
#include "spirv/pipeline.h"
#include "spirv/prepared/choosers.h"
#include "spirv/prepared/survivors.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

/// Of those of the functions that still exist.
void set_controls(Module& module, const IdList& functions, spv::FunctionControlMask control) {
  for (Id id : functions) {
    if (module.op(id) != Op::Function) continue;
    module.set(FunctionDecl(module[id]).control(), static_cast<uint32_t>(control));
  }
}

}  // namespace

std::map<uint32_t, uint32_t> spec_constant_sizes(const Module& module) {
  std::map<uint32_t, uint32_t> sizes;
  for (Id id : module.list(Section::Globals)) {
    const std::optional<uint32_t> spec_id = spec_id_of(module, id);
    if (!spec_id) continue;
    const Inst& type = module[module.type_of(id)];
    const uint32_t size = NumberType::matches(type.op) ? NumberType(type).width() / 8 : 4;
    if (sizes.try_emplace(*spec_id, size).first->second == size) continue;
    throw Error("specialization constants of different sizes have the id " +
                std::to_string(*spec_id));
  }
  return sizes;
}

PreparedModule::PreparedModule(std::string_view optimized, Recipe recipe)
    : recipe_(std::move(recipe)) {
  prepare(general_, optimized, /*inlines_choosers=*/false);
  open_constants_ = spec_constant_sizes(*general_.module);
  if (general_.outline && !find_choosers(*general_.module).empty()) {
    prepare(for_all_constants_, optimized, /*inlines_choosers=*/true);
  }
}

void PreparedModule::prepare(Form& form, std::string_view optimized, bool inlines_choosers) const {
  // Writing has added workarounds for other tools, and reading leaves regions to be tidied. One
  // more run spares each call from undoing both.
  form.module = with_enough_room([&](uint32_t least_room) {
    ReadOptions reading = recipe_.reading;
    reading.least_room = least_room;
    std::unique_ptr<Module> module = read_module(optimized, reading);
    const IdList choosers = inlines_choosers ? find_choosers(*module) : IdList();
    set_controls(*module, choosers, spv::FunctionControlMask::Inline);
    Pipeline pipeline(*module, recipe_.settings);
    for (const Step& step : recipe_.steps) step.pass->run(pipeline, step.value);
    set_controls(*module, choosers, spv::FunctionControlMask::MaskNone);
    return module;
  });
  form.module->has_favoured_size = false;
  // Leaving code out does the work of several transforms, which the user may have switched off.
  if (recipe_.settings.disabled.empty() && Outline::is_possible(*form.module)) {
    form.outline.emplace(*form.module, recipe_.settings);
  }
}

PreparedModule::Specialized PreparedModule::specialize_form(const Form& form, const Recipe& recipe,
                                                            const SpecValues& constants) {
  return with_enough_room([&](uint32_t least_room) {
    const std::unique_ptr<Module> module =
        form.outline ? copy_survivors(*form.outline, constants, least_room)
                     : std::make_unique<Module>(*form.module, least_room);
    specialize_ids(Context(*module, recipe.settings, {}), constants);
    std::vector<uint32_t> words = optimize(*module, recipe);
    return Specialized{std::move(words), module->has_favoured_size};
  });
}

std::vector<uint32_t> PreparedModule::specialize(const SpecValues& constants) const {
  const auto is_given = [&](const auto& constant) { return constants.contains(constant.first); };
  const Form& form = for_all_constants_.module && std::ranges::all_of(open_constants_, is_given)
                         ? for_all_constants_
                         : general_;
  Specialized result = specialize_form(form, recipe_, constants);
  if (!result.has_favoured_size) return std::move(result.words);
  // What -Os keeps may fold away where -O copies it, and only trying tells.
  Recipe for_speed = recipe_;
  for_speed.steps = {{find_pass("-O"), {}}};
  Specialized other = specialize_form(form, for_speed, constants);
  return std::move(other.words.size() < result.words.size() ? other.words : result.words);
}

}  // namespace whittle::spirv
