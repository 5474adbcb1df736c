// Vulkan's "Built-In Variables": the type of each, and the stages that read or write it.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

struct BuiltInType {
  static constexpr uint8_t kAnyLength = 255;

  Traits traits;
  char wording[46];
  uint8_t length = 0;  ///< Of an array of those; zero where there is none.
};

constexpr Traits kInt32 = kInteger | kWidth32;
constexpr Traits kFloat32 = kFloat | kWidth32;

enum TypeName : uint8_t {
  kBoolean,
  kAnyInt,
  kInt,
  kInt2,
  kInt3,
  kInt4,
  kReal,
  kReal2,
  kReal3,
  kReal4,
  kTransform,
  kInts,
  kInt2s,
  kInt3s,
  kReals,
  kTwoReals,
  kFourReals,
  kTriangle
};

constexpr BuiltInType kBuiltInTypes[] = {
    {kBool | kScalar | kWidths, "a Boolean"},
    {kInteger | kScalar | kWidths, "an integer"},
    {kInt32 | kScalar, "a 32-bit integer"},
    {kInt32 | kVector2, "a vector of 2 32-bit integers"},
    {kInt32 | kVector3, "a vector of 3 32-bit integers"},
    {kInt32 | kVector4, "a vector of 4 32-bit integers"},
    {kFloat32 | kScalar, "a 32-bit float"},
    {kFloat32 | kVector2, "a vector of 2 32-bit floats"},
    {kFloat32 | kVector3, "a vector of 3 32-bit floats"},
    {kFloat32 | kVector4, "a vector of 4 32-bit floats"},
    {kFloat32 | kMatrix, "a matrix of 4 columns of 3 32-bit floats"},
    {kInt32 | kScalar, "an array of 32-bit integers", BuiltInType::kAnyLength},
    {kInt32 | kVector2, "an array of vectors of 2 32-bit integers", BuiltInType::kAnyLength},
    {kInt32 | kVector3, "an array of vectors of 3 32-bit integers", BuiltInType::kAnyLength},
    {kFloat32 | kScalar, "an array of 32-bit floats", BuiltInType::kAnyLength},
    {kFloat32 | kScalar, "an array of 2 32-bit floats", 2},
    {kFloat32 | kScalar, "an array of 4 32-bit floats", 4},
    {kFloat32 | kVector3, "an array of 3 vectors of 3 32-bit floats", 3},
};

/// The numbers end the VUIDs of the built-in's rules.
struct BuiltInRule {
  BuiltIn builtin;
  TypeName type;
  Stages readers;
  Stages writers;
  uint16_t stage_vuid;
  uint16_t input_vuid;   ///< It must be an input.
  uint16_t output_vuid;  ///< It must be an output.
  uint16_t type_vuid;
  /// As a mesh shader's output for each primitive: it needs PerPrimitiveEXT; and the first of three
  /// rules on its type, its array's length and that of its block's array.
  uint16_t primitive_vuid = 0;
  uint16_t mesh_vuid = 0;
};

constexpr BuiltInRule input(BuiltIn builtin, TypeName type, Stages stages, uint16_t first_vuid) {
  const uint16_t second = first_vuid + (stages != kAnyStage);
  return {builtin,    type,   stages, kNoStage,
          first_vuid, second, second, static_cast<uint16_t>(second + 1)};
}

constexpr BuiltInRule output(BuiltIn builtin, TypeName type, Stages stages, uint16_t first_vuid) {
  BuiltInRule rule = input(builtin, type, stages, first_vuid);
  std::swap(rule.readers, rule.writers);
  return rule;
}

constexpr Stages kHits = kAnyHit | kClosestHit;
constexpr Stages kObjects = kHits | kIntersection;
constexpr Stages kRays = kObjects | kMiss;
constexpr Stages kAfterVertex = kTessellation | kGeometry;
constexpr Stages kPositioning = kVertex | kAfterVertex | kMesh;
constexpr Stages kLayering = except(kPositioning, kTessellationControl);

using B = BuiltIn;
constexpr BuiltInRule kBuiltInRules[] = {
    {B::Position, kReal4, kAfterVertex, kPositioning, 4318, 4320, 4319, 4321},
    {B::PointSize, kReal, kAfterVertex, kPositioning, 4314, 4316, 4315, 4317},
    {B::ClipDistance, kReals, kAfterVertex | kFragment, kPositioning, 4187, 4189, 4188, 4191},
    {B::CullDistance, kReals, kAfterVertex | kFragment, kPositioning, 4196, 4198, 4197, 4200},
    {B::PrimitiveId, kInt, kAfterVertex | kFragment | kObjects, kGeometry | kMesh, 4330, 4334, 4336,
     4337, 7040, 10595},
    {B::Layer, kInt, kFragment, kLayering, 4272, 4275, 4274, 4276, 7039, 10592},
    {B::ViewportIndex, kInt, kFragment, kLayering, 4404, 4407, 4406, 4408, 7060, 10601},
    {B::PrimitiveShadingRateKHR, kInt, kNoStage, kVertex | kGeometry | kMesh, 4484, 4485, 4485,
     4486, 7059, 10598},
    {B::CullPrimitiveEXT, kBoolean, kNoStage, kMeshExt, 7034, 7035, 7035, 7036, 7038, 10588},
    {B::TessLevelOuter, kFourReals, kTessellationEvaluation, kTessellationControl, 4390, 4392, 4391,
     4393},
    {B::TessLevelInner, kTwoReals, kTessellationEvaluation, kTessellationControl, 4394, 4396, 4395,
     4397},
    {B::SampleMask, kInts, kFragment, kFragment, 4357, 4358, 4358, 4359},
    {B::PrimitivePointIndicesEXT, kInts, kNoStage, kMeshExt, 7041, 7043, 7043, 7044},
    {B::PrimitiveLineIndicesEXT, kInt2s, kNoStage, kMeshExt, 7047, 7049, 7049, 7050},
    {B::PrimitiveTriangleIndicesEXT, kInt3s, kNoStage, kMeshExt, 7053, 7055, 7055, 7056},
    output(B::FragDepth, kReal, kFragment, 4213),
    output(B::FragStencilRefEXT, kAnyInt, kFragment, 4223),
    input(B::VertexIndex, kInt, kVertex, 4398),
    input(B::InstanceIndex, kInt, kVertex, 4263),
    input(B::BaseInstance, kInt, kVertex, 4181),
    input(B::BaseVertex, kInt, kVertex, 4184),
    input(B::DrawIndex, kInt, kVertex | kTask | kMesh, 4207),
    input(B::ViewIndex, kInt, except(kAnyStage, kGlCompute | kKernel), 4401),
    input(B::InvocationId, kInt, kTessellationControl | kGeometry, 4257),
    input(B::PatchVertices, kInt, kTessellation, 4308),
    input(B::TessCoord, kReal3, kTessellationEvaluation, 4387),
    input(B::FragCoord, kReal4, kFragment, 4210),
    input(B::FrontFacing, kBoolean, kFragment, 4229),
    input(B::PointCoord, kReal2, kFragment, 4311),
    input(B::HelperInvocation, kBoolean, kFragment, 4239),
    input(B::SampleId, kInt, kFragment, 4354),
    input(B::SamplePosition, kReal2, kFragment, 4360),
    input(B::ShadingRateKHR, kInt, kFragment, 4490),
    input(B::BaryCoordKHR, kReal3, kFragment, 4154),
    input(B::BaryCoordNoPerspKHR, kReal3, kFragment, 4160),
    input(B::FragInvocationCountEXT, kInt, kFragment, 4217),
    input(B::FragSizeEXT, kInt2, kFragment, 4220),
    input(B::FullyCoveredEXT, kBoolean, kFragment, 4232),
    input(B::GlobalInvocationId, kInt3, kWorkgroups, 4236),
    input(B::LocalInvocationId, kInt3, kWorkgroups, 4281),
    input(B::LocalInvocationIndex, kInt, kWorkgroups, 4284),
    input(B::NumWorkgroups, kInt3, kWorkgroups, 4296),
    input(B::WorkgroupId, kInt3, kWorkgroups, 4422),
    input(B::WorkgroupSize, kInt3, kWorkgroups, 4425),
    input(B::NumSubgroups, kInt, kWorkgroups, 4293),
    input(B::SubgroupId, kInt, kWorkgroups, 4367),
    input(B::SubgroupEqMask, kInt4, kAnyStage, 4370),
    input(B::SubgroupGeMask, kInt4, kAnyStage, 4372),
    input(B::SubgroupGtMask, kInt4, kAnyStage, 4374),
    input(B::SubgroupLeMask, kInt4, kAnyStage, 4376),
    input(B::SubgroupLtMask, kInt4, kAnyStage, 4378),
    input(B::SubgroupLocalInvocationId, kInt, kAnyStage, 4380),
    input(B::SubgroupSize, kInt, kAnyStage, 4382),
    input(B::DeviceIndex, kInt, kAnyStage, 4205),
    input(B::SMCountNV, kInt, kAnyStage, 4363),
    input(B::SMIDNV, kInt, kAnyStage, 4365),
    input(B::WarpsPerSMNV, kInt, kAnyStage, 4418),
    input(B::WarpIDNV, kInt, kAnyStage, 4420),
    input(B::CoreCountARM, kInt, kAnyStage, 7595),
    input(B::CoreMaxIDARM, kInt, kAnyStage, 7597),
    input(B::CoreIDARM, kInt, kAnyStage, 7599),
    input(B::WarpMaxIDARM, kInt, kAnyStage, 7601),
    input(B::WarpIDARM, kInt, kAnyStage, 7603),
    input(B::LaunchIdKHR, kInt3, kRayStages, 4266),
    input(B::LaunchSizeKHR, kInt3, kRayStages, 4269),
    input(B::WorldRayOriginKHR, kReal3, kRays, 4431),
    input(B::WorldRayDirectionKHR, kReal3, kRays, 4428),
    input(B::RayTminKHR, kReal, kRays, 4351),
    input(B::RayTmaxKHR, kReal, kRays, 4348),
    input(B::IncomingRayFlagsKHR, kInt, kRays, 4248),
    input(B::CullMaskKHR, kInt, kRays, 6735),
    input(B::ObjectRayOriginKHR, kReal3, kObjects, 4302),
    input(B::ObjectRayDirectionKHR, kReal3, kObjects, 4299),
    input(B::ObjectToWorldKHR, kTransform, kObjects, 4305),
    input(B::WorldToObjectKHR, kTransform, kObjects, 4434),
    input(B::InstanceCustomIndexKHR, kInt, kObjects, 4251),
    input(B::InstanceId, kInt, kObjects, 4254),
    input(B::RayGeometryIndexKHR, kInt, kObjects, 4345),
    input(B::HitKindKHR, kInt, kHits, 4242),
    input(B::HitTNV, kReal, kHits, 4245),
    input(B::HitTriangleVertexPositionsKHR, kTriangle, kHits, 8747),
    input(B::TileOffsetQCOM, kInt2, kFragment | kGlCompute, 10626),
    input(B::TileDimensionQCOM, kInt3, kFragment | kGlCompute, 10629),
    input(B::TileApronSizeQCOM, kInt2, kFragment | kGlCompute, 10632),
};

const BuiltInRule* rule_for(BuiltIn builtin) {
  const BuiltInRule* found = std::ranges::find(kBuiltInRules, builtin, &BuiltInRule::builtin);
  return found != std::end(kBuiltInRules) ? found : nullptr;
}

template <typename... Parts>
void require_of(State& s, BuiltIn builtin, uint32_t vuid, bool holds, const char* message,
                const Parts&... parts) {
  if (holds) return;
  const std::string name(
      find_enumerant(OperandKind::BuiltIn, static_cast<uint32_t>(builtin))->name());
  const std::string whole =
      "VUID-" + name + "-" + name + "-" + std::to_string(100'000 + vuid).substr(1);
  s.refuse(message, builtin, parts..., Vuid{whole.c_str()});
}

bool fits(const Type& type, const BuiltInType& needed) {
  if (needed.length != 0) {
    if (type.op != Op::TypeArray || !is_any(needed.length, BuiltInType::kAnyLength, type.count))
      return false;
  }
  const Type& inner = needed.length != 0 ? *type.element : type;
  return (inner.traits & ~needed.traits) == 0 &&
         (!inner.is(kMatrix) || (inner.count == 4 && inner.lanes == 3));
}

void check_builtin_type(State& s, BuiltIn builtin, const Type& type, bool is_member) {
  s.require(builtin != BuiltIn::VertexId, "Vulkan has no VertexId; use VertexIndex",
            Vuid{"BuiltIn-04668"});
  const bool is_heap = is_any(builtin, BuiltIn::SamplerHeapEXT, BuiltIn::ResourceHeapEXT);
  const bool is_of_subgroups =
      (builtin >= BuiltIn::SubgroupSize && builtin <= BuiltIn::SubgroupLocalInvocationId) ||
      (builtin >= BuiltIn::SubgroupEqMask && builtin <= BuiltIn::SubgroupLtMask);
  s.require(!is_member || !(is_heap || is_of_subgroups),
            "{} must be a variable of its own, and not a member", builtin);
  const BuiltInRule* rule = rule_for(builtin);
  if (rule == nullptr) return;
  const BuiltInType& needed = kBuiltInTypes[rule->type];
  // Whether there is one for each vertex or primitive depends on the entry point.
  const bool may_be_arrayed =
      !is_member && (builtin <= BuiltIn::CullDistance || rule->mesh_vuid != 0);
  require_of(s, builtin, rule->type_vuid,
             fits(type, needed) || (may_be_arrayed && fits(type.unarrayed(), needed)),
             "{} is {}, but must be {}", type, needed.wording);
}

void check_primitive_count(State& s, const EntryPoint& entry, BuiltIn builtin, uint32_t vuid,
                           const Type& data) {
  const uint32_t count = (*find_mode(s, entry, spv::ExecutionMode::OutputPrimitivesEXT))[2];
  require_of(s, builtin, vuid, data.count == count || data.count == 0,
             "the array of {} has {} elements, but OutputPrimitivesEXT is {}", data.count, count);
}

void check_mesh_output(State& s, const EntryPoint& entry, const BuiltInRule& rule, const Type& data,
                       bool is_member, bool is_per_primitive) {
  using enum spv::ExecutionMode;
  const BuiltIn builtin = rule.builtin;
  if (rule.mesh_vuid != 0) {
    require_of(s, builtin, rule.primitive_vuid, is_per_primitive,
               "in a mesh shader, {} must be decorated PerPrimitiveEXT");
    check_primitive_count(s, entry, builtin, rule.mesh_vuid + 1 + is_member, data);
  } else if (builtin >= BuiltIn::PrimitivePointIndicesEXT &&
             builtin <= BuiltIn::PrimitiveTriangleIndicesEXT) {
    const spv::ExecutionMode mode = rule.type == kInts    ? OutputPoints
                                    : rule.type == kInt2s ? OutputLinesEXT
                                                          : OutputTrianglesEXT;
    require_of(s, builtin, rule.stage_vuid + 1, find_mode(s, entry, mode).has_value(),
               "{} needs the execution mode {}", mode);
    check_primitive_count(s, entry, builtin, rule.stage_vuid + 5, data);
  }
}

void check_stage_needs(State& s, const EntryPoint& entry, BuiltIn builtin) {
  using enum Capability;
  if (builtin == BuiltIn::FragDepth) {
    require_of(s, builtin, 4216,
               find_mode(s, entry, spv::ExecutionMode::DepthReplacing).has_value(),
               "{} needs the execution mode DepthReplacing");
  }
  s.require(builtin != BuiltIn::PrimitiveId || entry.model != kFragment ||
                s.has_any(Geometry, Tessellation, MeshShadingEXT, MeshShadingNV),
            "a fragment shader's PrimitiveId needs the capability Geometry, Tessellation or "
            "MeshShadingEXT",
            Vuid{"VUID-PrimitiveId-Fragment-04333"});
  if (is_any(builtin, BuiltIn::Layer, BuiltIn::ViewportIndex) &&
      share_model(entry.model, kVertex | kTessellationEvaluation)) {
    const Capability own = builtin == BuiltIn::Layer ? ShaderLayer : ShaderViewportIndex;
    require_of(
        s, builtin, rule_for(builtin)->stage_vuid + 1, s.has_any(own, ShaderViewportIndexLayerEXT),
        "before the geometry stage, {} needs the capability {} or ShaderViewportIndexLayerEXT",
        own);
  }
}

void check_one_use(State& s, const EntryPoint& entry, uint32_t variable,
                   const Decorations& decorations, bool is_member) {
  const BuiltIn builtin = decorations.builtin;
  const BuiltInRule* rule = rule_for(builtin);
  if (rule == nullptr) return;
  const bool is_input = s.type_of(variable).storage == StorageClass::Input;
  require_of(s, builtin, rule->stage_vuid, share_model(entry.model, rule->readers | rule->writers),
             "{} is not for {} shaders, but for {}", Models{entry.model},
             Models{rule->readers | rule->writers});
  require_of(s, builtin, is_input ? rule->output_vuid : rule->input_vuid,
             share_model(entry.model, is_input ? rule->readers : rule->writers),
             "{} must be an {} in {} shaders", is_input ? "output" : "input", Models{entry.model});
  check_stage_needs(s, entry, builtin);
  if (entry.model != kMeshExt || is_input) return;
  const bool is_per_primitive = decorations.has<Decoration::PerPrimitiveEXT>() ||
                                s.decorations_of(variable).has<Decoration::PerPrimitiveEXT>();
  check_mesh_output(s, entry, *rule, data_type_of(s, variable), is_member, is_per_primitive);
}

}  // namespace

void check_builtin_declaration(State& s, uint32_t id) {
  const Definition& definition = s[id];
  const Decorations& decorations = s.decorations_of(id);
  if (decorations.builtin == BuiltIn::WorkgroupSize) s.workgroup_size = id;
  if (!s.is_vulkan()) return;
  const Type& type = *definition.type;
  if (definition.is(kIsType)) {
    for (uint32_t i = 0; i < type.count; ++i)
      check_builtin_type(s, type.of_member(i).builtin, *type.members[i], true);
    return;
  }
  const BuiltIn builtin = decorations.builtin;
  if (definition.is(kIsConstant)) return check_builtin_type(s, builtin, type, false);
  check_builtin_type(s, builtin, data_type_of(s, id), false);
  if (is_any(builtin, BuiltIn::SamplerHeapEXT, BuiltIn::ResourceHeapEXT)) {
    require_of(s, builtin, builtin == BuiltIn::SamplerHeapEXT ? 11239 : 11241,
               type.storage == StorageClass::UniformConstant, "{} must lie in UniformConstant");
  }
  s.require(!is_any(builtin, BuiltIn::TessLevelInner, BuiltIn::TessLevelOuter) ||
                decorations.has<Decoration::Patch>(),
            "{} must be decorated Patch", builtin, Vuid{"TessLevelInner-10880"});
  const BuiltInRule* rule = rule_for(builtin);
  if (rule == nullptr) return;
  const bool is_read = rule->readers != kNoStage;
  const bool is_written = rule->writers != kNoStage;
  require_of(s, builtin, rule->input_vuid,
             (is_read && type.storage == StorageClass::Input) ||
                 (is_written && type.storage == StorageClass::Output),
             "{} lies in {}, but must be an {}", type.storage,
             !is_written ? "input"
             : is_read   ? "input or output"
                         : "output");
}

void check_builtin_use(State& s, const EntryPoint& entry, uint32_t variable) {
  const Decorations& decorations = s.decorations_of(variable);
  if (decorations.has<Decoration::BuiltIn>()) check_one_use(s, entry, variable, decorations, false);
  const Type& block = *data_type_of(s, variable).innermost;
  for (uint32_t i = 0; i < block.count && block.has_member<Decoration::BuiltIn>(); ++i)
    check_one_use(s, entry, variable, block.of_member(i), true);
}

}  // namespace whittle::spirv::validation
