#include "spirv/analysis/float_controls.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kFastMath = kNoNan | kNoInfinity | kNoSignedZero;

uint32_t permissions_of(uint64_t mode) {
  return has_bit(mode, spv::FPFastMathModeMask::Fast) ? kFastMath : mode & kFastMath;
}

bool has_invariant_output(const Module& module) {
  if ((module.traits_seen & kInvariant) == 0) return false;
  for (Id id : module.list(Section::Globals)) {
    if (has_trait(module, module[id], kInvariant)) return true;
  }
  return false;
}

}  // namespace

FloatControls::FloatControls(const Module& module) : module_(module) {
  // Vulkan lets shaders ignore NaNs, infinities and the sign of zero unless they say otherwise.
  // Kernels may not, and a library does not know its caller. An invariant output must not depend
  // on which constants happen to be known in this shader.
  if (!module.declares(spv::Capability::Shader) || module.declares(spv::Capability::Linkage) ||
      has_invariant_output(module)) {
    for (Width& width : widths_) width.permissions &= ~kFastMath;
  }
  for (Id id : module.list(Section::ExecutionModes)) {
    using enum spv::ExecutionMode;
    const Inst& mode = module[id];
    if (mode.count < 3) continue;
    const auto kind = mode.enumerant<spv::ExecutionMode>(1);
    if (kind == FPFastMathDefault) restrict_to_fast_math_defaults(mode[0]);
    if (mode.word(2) > 64) continue;
    Width& width = widths_[slot(mode.word(2))];
    if (kind == SignedZeroInfNanPreserve) width.permissions &= ~kFastMath;
    if (kind == DenormFlushToZero) width.permissions &= ~kNoFlush;
    if (kind == RoundingModeRTZ || kind == RoundingModeRTPINTEL || kind == RoundingModeRTNINTEL) {
      width.rounds_to_zero = true;
    }
  }
}

// Once an entry point gives a default for one type, a type without one gets no permission.
void FloatControls::restrict_to_fast_math_defaults(Id entry_function) {
  std::array<uint32_t, 3> given{};
  for (Id id : module_.list(Section::ExecutionModes)) {
    const Inst& mode = module_[id];
    if (mode.op != Op::ExecutionModeId || mode.count != 4 || mode[0] != entry_function ||
        mode.enumerant<spv::ExecutionMode>(1) != spv::ExecutionMode::FPFastMathDefault ||
        module_.op(mode[2]) != Op::TypeFloat || !shape(module_, mode[2]).is_numeric()) {
      continue;
    }
    given[slot(shape(module_, mode[2]).width)] =
        permissions_of(integer_value(module_, mode[3]).value_or(0));
  }
  for (size_t i = 0; i < widths_.size(); ++i) widths_[i].permissions &= given[i] | ~kFastMath;
}

bool FloatControls::permits(const Inst& inst, uint32_t width, uint32_t permissions) const {
  uint32_t granted = widths_[slot(width)].permissions;
  if (has_trait(module_, inst, kFastMathMode)) {
    granted &= ~kFastMath;
    for (Id id = inst.decorations; id; id = module_[id].link()) {
      const Inst& node = module_[id];
      if (decoration_kind(node) == spv::Decoration::FPFastMathMode && node.count == 2) {
        granted |= permissions_of(node.word(1));
      }
    }
  }
  if (has_trait(module_, inst, kNoContraction)) granted = 0;
  return (granted & permissions) == permissions;
}

}  // namespace whittle::spirv
