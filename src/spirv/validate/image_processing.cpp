// Qualcomm's image processing extensions, whose textures are decorated for one use.

#include "spirv/validate/images.h"

namespace whittle::spirv::validation {
namespace {

void require_decorated(State& s, uint32_t handle, Decoration decoration) {
  const uint32_t variable = s[handle].origin;
  // Of an array, it is the pointer to an element that is decorated.
  s.require(variable == 0 || data_type_of(s, variable).is_array() ||
                (s.decorations_of(variable).set & bit_of(decoration)) != 0,
            "{} must be decorated {}", Named{variable}, decoration);
}

}  // namespace

void forbid_processing_texture(State& s, uint32_t id) {
  const uint32_t variable = s[id].origin;
  s.require(variable == 0 ||
                !s.decorations_of(variable)
                     .has<Decoration::WeightTextureQCOM, Decoration::BlockMatchTextureQCOM>(),
            "{} is decorated for image processing, and only those instructions may use it",
            Named{variable});
}

void check_image_processing(State& s, const Instruction& inst) {
  if (inst.op == Op::ImageSampleWeightedQCOM)
    return require_decorated(s, inst[2], Decoration::WeightTextureQCOM);
  const bool has_window =
      is_any(inst.op, Op::ImageBlockMatchWindowSSDQCOM, Op::ImageBlockMatchWindowSADQCOM);
  for (const uint32_t image : {inst[0], inst[2]}) {
    require_decorated(s, image, Decoration::BlockMatchTextureQCOM);
    if (has_window)
      require_decorated(s, s[image].is(kCombined) ? s.definition_of(image)[1] : image,
                        Decoration::BlockMatchSamplerQCOM);
  }
}

void check_gather_mode(State& s, const Instruction& inst) {
  constexpr uint32_t kModeCount = 4;
  const std::optional<uint64_t> mode = s.integer(inst[3]);
  if (!mode) return;
  s.require(*mode < kModeCount, "there is no gather mode {}", *mode);
  const Capability needed =
      *mode == 0 ? newer::kImageGatherLinearQcom : newer::kImageGatherExtendedModesQcom;
  s.require(s.has(needed), "the gather mode {} needs the capability {}", *mode, needed);
}

}  // namespace whittle::spirv::validation
