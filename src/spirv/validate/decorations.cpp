// What each decoration may be applied to. A fault is reported at the target's definition.

#include "spirv/validate/images.h"

namespace whittle::spirv::validation {
namespace {

using D = Decoration;

constexpr DecorationSet kForStructs =
    kSetOf<D::Block, D::BufferBlock, D::GLSLShared, D::GLSLPacked, D::CPacked>;
constexpr DecorationSet kForMembers =
    kSetOf<D::RowMajor, D::ColMajor, D::MatrixStride, D::OffsetIdEXT>;
constexpr DecorationSet kInterpolation = kSetOf<D::Flat, D::NoPerspective, D::Centroid, D::Sample>;
constexpr DecorationSet kForMemoryObjects =
    kInterpolation | kSetOf<D::Patch, D::Restrict, D::Aliased, D::Volatile, D::Coherent,
                            D::NonWritable, D::NonReadable, D::XfbBuffer, D::XfbStride,
                            D::Component, D::Stream, D::RestrictPointer, D::AliasedPointer>;
constexpr DecorationSet kForVariables =
    kSetOf<D::Invariant, D::Constant, D::Location, D::Index, D::Binding, D::DescriptorSet,
           D::InputAttachmentIndex>;
constexpr DecorationSet kForResults =
    kSetOf<D::Uniform, D::UniformId, D::FPRoundingMode, D::FPFastMathMode, D::NoContraction,
           D::NoSignedWrap, D::NoUnsignedWrap, newer::kCooperativeMatrixTransposeExt>;

struct Target {
  uint32_t id;
  Op op;
  const Definition& definition;
  const Decorations& decorations;

  const Type& type() const { return *definition.type; }
  bool is_variable() const { return is_any(op, Op::Variable, Op::UntypedVariableKHR); }
};

void allow(State& s, DecorationSet set, DecorationSet limited, bool is_allowed, const char* targets,
           const char* vuid = nullptr) {
  if ((set & limited) != 0 && !is_allowed)
    s.refuse("it is decorated {}, which is only for {}", first_of(set & limited), targets,
             Vuid{vuid});
}

void check_component(State& s, const Decorations& decorations, const Type& data) {
  if (!s.is_vulkan()) return;
  const Type& type = *data.innermost;
  const uint32_t first = decorations.component;
  s.require(type.is(kNumber, kScalar | kVectors),
            "Component is for scalars, vectors and arrays of them, not for {}", data,
            Vuid{"Component-10583"});
  s.require(first <= 3, "Component is {}, but a location has components 0 to 3", first,
            Vuid{"Component-04920"});
  const bool is_wide = type.width == 64;
  s.require(!is_wide || type.lanes <= 2,
            "{} fills more than one location, and cannot have a Component", type,
            Vuid{"Component-07703"});
  s.require(!is_wide || first % 2 == 0, "a 64-bit number must begin at Component 0 or 2",
            Vuid{"Component-04923"});
  s.require(first + uint64_t{type.lanes} * (is_wide ? 2 : 1) <= 4,
            "from Component {} on, {} does not fit into the location", first, type,
            Vuid{is_wide ? "Component-04922" : "Component-04921"});
}

void check_memory_model_decorations(State& s, DecorationSet set) {
  allow(s, set, kSetOf<D::Coherent, D::Volatile>, s.memory_model != spv::MemoryModel::Vulkan,
        "other memory models than Vulkan's, which has memory operands for that");
}

void check_members(State& s, const Target& target) {
  if (target.op != Op::TypeStruct) {
    s.at = s.member_decorations[target.decorations.last_of_members].word;
    s.refuse("{} is not a struct type", Named{target.id});
  }
  const Type& type = target.type();
  check_memory_model_decorations(s, type.of_any_member);
  s.require(!type.has_member<D::OffsetIdEXT>() || type.holds(kHasDescriptor),
            "OffsetIdEXT is only for structs that hold descriptors");
  if (!type.has_member<D::BuiltIn, D::Component>()) return;
  for (uint32_t i = 0; i < type.count; ++i) {
    const Decorations& member = type.of_member(i);
    s.require(member.has<D::BuiltIn>() == type.has_member<D::BuiltIn>(),
              "member {} is no built-in, but a struct holds only built-ins or none", i);
    if (member.has<D::Component>()) check_component(s, member, *type.members[i]);
  }
  if (type.has_member<D::BuiltIn>()) check_builtin_declaration(s, target.id);
}

void check_access_decorations(State& s, const Target& target) {
  using enum StorageClass;
  const StorageClass storage = target.type().storage;
  const bool only_reads = !target.decorations.has<D::NonReadable>();
  if (target.op == Op::BufferPointerEXT) {
    s.require(storage != Uniform || !target.decorations.has<D::NonWritable>(),
              "a uniform buffer is read-only, and cannot be NonWritable");
    return;
  }
  const Type& data = *target.type().element->innermost;
  const bool is_storage_image =
      is_any(storage, UniformConstant, TileAttachmentQCOM) && data.op == Op::TypeImage &&
      validation::Image::of(data).sampled == validation::Image::kAsStorage;
  const bool is_buffer = storage == StorageBuffer || (storage == Uniform && is_block(s, data));
  const bool is_constant_table = only_reads && target.is_variable() &&
                                 is_any(storage, Function, Private) && s.minor_version >= 4;
  allow(s, target.decorations.set, kSetOf<D::NonWritable, D::NonReadable>,
        is_storage_image || is_buffer || is_constant_table || data.op == Op::TypeTensorARM ||
            target.op == Op::RawAccessChainNV || target.type().is_untyped_pointer(),
        "buffers and storage images; from SPIR-V 1.4 on, Function and Private variables can be "
        "NonWritable too");
}

void check_vulkan_storage(State& s, const Target& target) {
  using enum StorageClass;
  const DecorationSet set = target.decorations.set;
  const StorageClass storage = target.type().storage;
  const bool is_interface = is_any(storage, Input, Output);
  const bool has_locations =
      is_interface || is_any(storage, RayPayloadKHR, IncomingRayPayloadKHR, HitAttributeKHR,
                             HitObjectAttributeNV, HitObjectAttributeEXT, CallableDataKHR,
                             IncomingCallableDataKHR, ShaderRecordBufferKHR, TileImageEXT);
  allow(s, set, kSetOf<D::Location, D::Component>, has_locations,
        "inputs, outputs and the data of rays", "Location-06672");
  s.require(!target.decorations.has<D::Location, D::Component>() ||
                !(target.decorations.has<D::BuiltIn>() ||
                  target.type().element->has_member<D::BuiltIn>()),
            "a built-in cannot have a Location or a Component", Vuid{"Location-04915"});
  allow(s, set, kSetOf<D::Index>, storage == Output, "outputs");
  allow(s, set, kSetOf<D::Binding, D::DescriptorSet>,
        is_any(storage, Uniform, UniformConstant, StorageBuffer, TileAttachmentQCOM),
        "Uniform, UniformConstant and StorageBuffer variables", "DescriptorSet-06491");
  allow(s, set, kSetOf<D::InputAttachmentIndex>, storage == UniformConstant,
        "UniformConstant variables", "InputAttachmentIndex-06678");
  allow(s, set, kInterpolation, is_interface, "inputs and outputs", "Flat-04670");
  allow(s, set, kSetOf<D::PerVertexKHR>, storage == Input, "inputs", "PerVertexKHR-06777");
}

void check_memory_object(State& s, const Target& target) {
  const Decorations& decorations = target.decorations;
  if (decorations.has<D::NonWritable, D::NonReadable>()) check_access_decorations(s, target);
  if (s.is_vulkan()) check_vulkan_storage(s, target);
  if (decorations.has<D::Component>()) {
    allow(s, decorations.set, kSetOf<D::Component>,
          !target.is_variable() ||
              is_any(target.type().storage, StorageClass::Input, StorageClass::Output),
          "inputs and outputs");
    check_component(s, decorations, *target.type().element);
  }
  check_memory_model_decorations(s, decorations.set);
}

void check_rounding(State& s, const Target& target) {
  const bool converts = target.op >= Op::ConvertFToU && target.op <= Op::FConvert &&
                        !is_any(target.op, Op::UConvert, Op::SConvert);
  const bool divides =
      is_any(target.op, Op::FDiv, Op::ExtInst) && s.has(newer::kRoundedDivideSqrtIntel);
  allow(s, target.decorations.set, kSetOf<D::FPRoundingMode>,
        s.has(Capability::Shader) ? target.op == Op::FConvert && target.type().width <= 16
                                  : converts || divides,
        s.has(Capability::Shader) ? "conversions to narrow floats" : "conversions of floats");
}

void check_result(State& s, const Target& target) {
  using enum Op;
  const Decorations& decorations = target.decorations;
  const DecorationSet set = decorations.set;
  allow(s, set, kSetOf<D::Uniform, D::UniformId>,
        target.definition.is(kIsValue) && !target.type().is(kVoid), "values");
  allow(s, set, kSetOf<D::NoSignedWrap, D::NoUnsignedWrap>,
        is_any(target.op, IAdd, ISub, IMul, ShiftLeftLogical, SNegate, ExtInst),
        "integer sums, differences, products, left shifts and negations");
  allow(
      s, set, kSetOf<newer::kCooperativeMatrixTransposeExt>,
      target.type().is(kCooperativeMatrix) && (target.op == CooperativeMatrixConvertNV ||
                                               (target.op >= ConvertFToU && target.op <= FConvert)),
      "conversions of cooperative matrices");
  if (decorations.has<D::FPRoundingMode>()) check_rounding(s, target);
  if (!decorations.has<D::NoContraction>() && !decorations.has_fast_flag) return;
  if (target.definition.block == 0 || target.definition.block == Definition::kGlobalVariable ||
      !s.has(Capability::FloatControls2))
    return;
  const auto* after =
      std::ranges::upper_bound(s.functions, target.definition.word, {},
                               [&](const FunctionFacts& each) { return s[each.id].word; });
  s.limit_stages_of(after - s.functions.begin() - 1, ~kWithFastMathDefault,
                    decorations.has_fast_flag ? "the flag Fast" : "NoContraction", nullptr);
}

void check_target(State& s, const Target& target) {
  using enum Op;
  const DecorationSet set = target.decorations.set;
  if (target.decorations.last_of_members != 0) check_members(s, target);
  if (target.op == DecorationGroup) return;
  const bool is_memory_object =
      target.is_variable() ||
      (is_any(target.op, FunctionParameter, RawAccessChainNV, BufferPointerEXT) &&
       target.type().is(kPointer));
  const bool is_type = target.definition.is(kIsType);
  allow(s, set, kForVariables, target.is_variable(), "variables");
  allow(s, set, kForMemoryObjects, is_memory_object, "variables, and parameters that are pointers");
  // A group may bring decorations that mean nothing for some of its targets.
  allow(s, set, kForStructs, target.op == TypeStruct || target.decorations.is_in_group,
        "struct types");
  allow(s, set, kForMembers, target.decorations.is_in_group, "the members of a struct");
  allow(s, set, kSetOf<D::SpecId>,
        is_any(target.op, SpecConstant, SpecConstantTrue, SpecConstantFalse, SpecConstantDataKHR),
        "scalar specialization constants");
  allow(s, set, kSetOf<D::ArrayStride>,
        is_type && (target.type().is_array() || target.type().is(kPointer)),
        "array and pointer types");
  allow(s, set, kSetOf<D::ArrayStrideIdEXT>,
        is_type && target.type().is_array() && target.type().holds(kHasDescriptor),
        "array types that hold descriptors");
  allow(s, set, kSetOf<D::RelaxedPrecision>, !is_type, "values and members");
  if (is_memory_object) check_memory_object(s, target);
  if ((set & kForResults) != 0) check_result(s, target);
  if (!target.decorations.has<D::BuiltIn>()) return;
  const bool is_size =
      target.decorations.builtin == BuiltIn::WorkgroupSize && s.has(Capability::Shader);
  allow(s, set, kSetOf<D::BuiltIn>,
        is_size ? target.definition.is(kIsConstant) ||
                      (target.is_variable() && s.has(Capability::TileShadingQCOM))
                : target.is_variable(),
        is_size ? "a constant, as WorkgroupSize" : "variables and members");
  // An input or output is checked if an entry point lists it.
  if (!target.is_variable() || is_size ||
      !is_any(target.type().storage, StorageClass::Input, StorageClass::Output))
    check_builtin_declaration(s, target.id);
}

}  // namespace

void check_decoration_targets(State& s) {
  for (const Decorations& decorations : std::span(s.decorated).subspan(1)) {
    const Definition& definition = s[decorations.target];
    s.at = definition.word;
    check_target(s, {decorations.target, s.opcode_at(s.at), definition, decorations});
  }
}

}  // namespace whittle::spirv::validation
