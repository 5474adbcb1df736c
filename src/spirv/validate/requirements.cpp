// Capabilities, extensions and versions: what a module declares, and what its instructions need.

#include "spirv/binary/header.h"
#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

using enum Capability;

bool has_capability_for(const State& s, const Requirement& needs) {
  return needs.capability_count == 0 ||
         std::ranges::any_of(needs.capabilities(),
                             [&](uint16_t each) { return s.capabilities[each]; });
}

void require_capability(State& s, const Requirement& needs, std::string_view subject) {
  if (has_capability_for(s, needs)) return;
  std::vector<std::string_view> names;
  for (const uint16_t each : needs.capabilities()) {
    names.push_back(find_enumerant(OperandKind::Capability, each)->name());
  }
  s.refuse("{} needs the capability {}, which the module does not declare", subject,
           alternatives(names));
}

bool meets_version(const State& s, const Requirement& needs) {
  const bool needs_only_capability =
      needs.first_minor == Requirement::kNever && needs.extension_count == 0;
  return s.minor_version >= needs.first_minor || needs_only_capability ||
         std::ranges::any_of(needs.extensions(), [&](uint16_t each) { return s.extensions[each]; });
}

void require_version(State& s, const Requirement& needs, std::string_view subject) {
  s.require(s.minor_version <= needs.last_minor, "{} was removed after SPIR-V 1.{}; this is 1.{}",
            subject, needs.last_minor, s.minor_version);
  if (meets_version(s, needs)) return;
  const std::string version = "SPIR-V 1." + std::to_string(needs.first_minor);
  std::vector<std::string_view> names;
  if (needs.first_minor != Requirement::kNever) names.push_back(version);
  for (const uint16_t each : needs.extensions())
    names.push_back(name(static_cast<Extension>(each)));
  s.refuse("{} needs {}; the module is SPIR-V 1.{}{}", subject, alternatives(names),
           s.minor_version, needs.extension_count == 0 ? "" : " and lacks that OpExtension");
}

/// The cases in which an enumerant is allowed without the capability that the grammar gives it.
bool needs_no_capability(const State& s, OperandKind kind, uint32_t value) {
  if (kind == OperandKind::BuiltIn) {
    // A compiler may declare all of gl_PerVertex, whichever members the shader uses.
    return is_any(static_cast<BuiltIn>(value), BuiltIn::PointSize, BuiltIn::ClipDistance,
                  BuiltIn::CullDistance);
  }
  return kind == OperandKind::GroupOperation && s.has(Extension::AMD_shader_ballot) &&
         value <= static_cast<uint32_t>(spv::GroupOperation::ExclusiveScan);
}

void add_capability(State& s, uint32_t capability) {
  if (s.capabilities[capability]) return;
  s.capabilities[capability] = true;
  const Enumerant& enumerant = *find_enumerant(OperandKind::Capability, capability);
  for (const uint16_t implied : requirement(enumerant.requirement).capabilities()) {
    add_capability(s, implied);
  }
}

/// Vulkan's table of capabilities has all that a shader can use, so this lists the others.
bool is_in_vulkan(const State& s, Capability capability) {
  if (capability == Groups) return s.has(Extension::AMD_shader_ballot);
  if (capability == Float16Buffer) return s.has(Extension::AMD_gpu_shader_half_float_fetch);
  return !is_any(capability, Addresses, Linkage, Kernel, Vector16, ImageBasic, ImageReadWrite,
                 ImageMipmap, Pipes, DeviceEnqueue, LiteralSampler, AtomicStorage, ImageRect,
                 SampledRect, GenericPointer, SubgroupDispatch, NamedBarrier, PipeStorage);
}

bool is_in_opencl(const State& s, Capability capability) {
  if (is_any(capability, Pipes, DeviceEnqueue, GenericPointer)) {
    return s.environment.api_version >= 20;
  }
  if (capability == Int64) {
    return std::string_view(s.environment.name).find("embedded") == std::string_view::npos;
  }
  return !is_any(capability, Matrix, Shader, Geometry, Tessellation);
}

uint32_t first_minor_of(Extension extension) {
  using enum Extension;
  if (is_any(extension, KHR_vulkan_memory_model, QCOM_cooperative_matrix_conversion)) return 3;
  const bool needs_whole_interfaces =
      is_any(extension, KHR_workgroup_memory_explicit_layout, EXT_mesh_shader,
             NV_shader_invocation_reorder, EXT_shader_invocation_reorder, KHR_opacity_micromap,
             NV_cluster_acceleration_structure, NV_linear_swept_spheres, QCOM_image_processing,
             QCOM_image_processing2);
  return needs_whole_interfaces ? 4 : 0;
}

}  // namespace

void check_requirement(State& s, uint32_t index, Op op, const char* name) {
  const Requirement& needs = requirement(index);
  // SPV_AMD_shader_ballot enables these without the capability Groups.
  if (s.has(Extension::AMD_shader_ballot) && op >= Op::GroupIAddNonUniformAMD &&
      op <= Op::GroupSMaxNonUniformAMD) {
    return;
  }
  require_capability(s, needs, name);
  // A capability that comes with the instruction is what needs the version or extension.
  const bool has_own_capability = needs.capability_count != 0 && op != Op::TerminateInvocation;
  if (!has_own_capability || needs.last_minor != Requirement::kNever)
    require_version(s, needs, name);
  // An enumerant with the same requirement has to meet all of it.
  s.met_requirements[index] = meets_version(s, needs);
}

void check_enumerant_requirement(State& s, Op op, OperandKind kind, const Enumerant& enumerant) {
  // The extensions that enable a capability come after it.
  if (is_any(op, Op::Capability, Op::ConditionalCapabilityINTEL)) return;
  const Requirement& needs = requirement(enumerant.requirement);
  if (needs_no_capability(s, kind, enumerant.value)) return;
  require_capability(s, needs, enumerant.name());
  require_version(s, needs, enumerant.name());
  s.met_requirements[enumerant.requirement] = true;
}

void check_capability(State& s, const Instruction& inst) {
  const uint32_t capability = inst[inst.count - 1];
  add_capability(s, capability);
  if (!is_covered(static_cast<Capability>(capability))) {
    s.leave_coverage("capability", find_enumerant(OperandKind::Capability, capability)->name());
  }
}

void check_extension(State& s, const Instruction& inst) {
  const std::string_view text = inst.text(inst.op == Op::Extension ? 0 : 1);
  const std::optional<Extension> extension = extension_named(text);
  if (!extension) return s.leave_coverage("extension", printable(text));
  s.extensions[static_cast<uint32_t>(*extension)] = true;
  s.require(s.minor_version >= first_minor_of(*extension), "{} needs SPIR-V 1.{}; this is 1.{}",
            text, first_minor_of(*extension), s.minor_version);
}

void check_declared_capabilities(State& s) {
  const uint32_t end = s.at;
  for (uint32_t word = kHeaderWords; word < end; word = s.word_after(word)) {
    if (s.opcode_at(word) != Op::Capability) continue;
    const auto capability = s.look_at(word).as<Capability>(0);
    const Enumerant& enumerant =
        *find_enumerant(OperandKind::Capability, static_cast<uint32_t>(capability));
    const Requirement& needs = requirement(enumerant.requirement);
    if (s.minor_version < needs.first_minor) require_version(s, needs, enumerant.name());
    s.require((!s.is_vulkan() || is_in_vulkan(s, capability)) &&
                  (!s.is_opencl() || is_in_opencl(s, capability)),
              "{} does not have the capability {}", s.environment.name, capability);
    s.require(capability != CooperativeMatrixKHR || !s.has(Shader) || s.has(VulkanMemoryModel),
              "a shader with cooperative matrices needs the capability VulkanMemoryModel too");
  }
}

}  // namespace whittle::spirv::validation
