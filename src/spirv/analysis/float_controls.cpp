#include "spirv/analysis/float_controls.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declaration_views.h"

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
    const ExecutionModeDecl mode(module[id]);
    if (mode.parameters().empty()) continue;
    const spv::ExecutionMode kind = mode.mode();
    if (kind == FPFastMathDefault) restrict_to_fast_math_defaults(mode.function());
    // The first parameter of each of the other float controls is a width.
    const uint32_t bits = mode.parameters().front().index;
    if (bits > 64) continue;
    Width& width = widths_[width_index(bits)];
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
    const ExecutionModeDecl mode(module_[id]);
    if (mode.inst.op != Op::ExecutionModeId || mode.function() != entry_function ||
        mode.mode() != spv::ExecutionMode::FPFastMathDefault || mode.parameters().size() != 2) {
      continue;
    }
    const Id type = mode.parameters().front();
    const Id flags = mode.parameters().back();
    if (module_.op(type) != Op::TypeFloat || !shape(module_, type).is_numeric()) continue;
    given[width_index(shape(module_, type).width)] =
        permissions_of(integer_value(module_, flags).value_or(0));
  }
  for (size_t i = 0; i < widths_.size(); ++i) widths_[i].permissions &= given[i] | ~kFastMath;
}

bool FloatControls::permits(const Inst& inst, uint32_t width, uint32_t permissions) const {
  uint32_t granted = widths_[width_index(width)].permissions;
  if (has_trait(module_, inst, kFastMathMode)) {
    granted &= ~kFastMath;
    for (Id id = inst.decorations; id; id = module_[id].link()) {
      const DecorationNode node(module_[id]);
      if (node.kind() == spv::Decoration::FPFastMathMode && !node.is_on_member()) {
        granted |= permissions_of(node.value().value_or(0));
      }
    }
  }
  if (has_trait(module_, inst, kNoContraction)) granted = 0;
  return (granted & permissions) == permissions;
}

}  // namespace whittle::spirv
