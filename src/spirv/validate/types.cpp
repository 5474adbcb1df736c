// The declarations of numbers, vectors, matrices, arrays, structs and function types.

#include "spirv/binary/limits.h"

#include <functional>
#include <iterator>
#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

Traits width_trait(uint32_t width) {
  switch (width) {
    case 8: return kWidth8;
    case 16: return kWidth16;
    case 32: return kWidth32;
    case 64: return kWidth64;
    default: return kOtherWidth;
  }
}

bool has_16_bit_storage(const State& s) {
  return s.has_any(Capability::StorageBuffer16BitAccess, Capability::StoragePushConstant16,
                   Capability::StorageInputOutput16,
                   Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR);
}

/// Returns whether the type is only for storage.
bool check_integer_width(State& s, uint32_t width) {
  using enum Capability;
  constexpr const char* kLacks = "{}-bit integers need the capability {}";
  if (width == 32 || (width != 0 && s.has(ArbitraryPrecisionIntegersALTERA))) return false;
  if (width == 8) {
    s.require(s.has_any(Int8, StorageBuffer8BitAccess, StoragePushConstant8,
                        WorkgroupMemoryExplicitLayout8BitAccessKHR),
              kLacks, width, "Int8, or one for 8-bit storage");
    return !s.has(Int8);
  }
  if (width == 16) {
    s.require(s.has_any(Int16, Extension::AMD_gpu_shader_int16) || has_16_bit_storage(s), kLacks,
              width, "Int16, or one for 16-bit storage");
    return !s.has(Int16);
  }
  s.require(width == 64 || width == 4, "the width is {}, but must be 8, 16, 32 or 64", width);
  s.require(width == 64 ? s.has_any(Int64, Int64ImageEXT) : s.has(Int4TypeINTEL), kLacks, width,
            width == 64 ? Int64 : Int4TypeINTEL);
  return false;
}

/// Likewise.
bool check_float_width(State& s, uint32_t width) {
  using enum Capability;
  s.require(is_any(width, 16U, 32U, 64U),
            "the width is {}, but must be 16, 32 or 64 where there is no encoding", width);
  s.require(width != 64 || s.has(Float64), "64-bit floats need the capability Float64");
  if (width != 16) return false;
  s.require(s.has_any(Float16, Float16Buffer, Extension::AMD_gpu_shader_half_float,
                      Extension::AMD_gpu_shader_half_float_fetch) ||
                has_16_bit_storage(s),
            "16-bit floats need the capability Float16, or one for 16-bit storage");
  return !s.has(Float16);
}

Contents check_encoding(State& s, uint32_t width, uint32_t encoding) {
  const EnumerantName name{OperandKind::FPEncoding, encoding};
  const std::string_view spelt = find_enumerant(name.kind, encoding)->name();
  const uint32_t needed = spelt.starts_with("BFloat16") ? 16
                          : spelt.starts_with("Float6") ? 6
                          : spelt.starts_with("Float4") ? 4
                                                        : 8;
  s.require(width == needed, "the width is {}, but {} has {} bits", width, name, needed);
  return width == 16 ? kHasBFloat16 : width == 8 ? kHasFloat8 : kHasFloat8 | kHasSubByteFloat;
}

void inherit_numbers(State& s, Type& type, const Type& element) {
  type.element = &element;
  type.scalar = element.scalar;
  type.width = element.width;
  add_part(s, type, element);
}

void check_vulkan_struct(State& s, const Type& type) {
  for (uint32_t i = 0; i < type.count && type.holds(kHasRuntimeArray); ++i) {
    if (type.members[i]->op != Op::TypeRuntimeArray) continue;
    s.require(i + 1 == type.count, "member {} is a runtime array, which only the last may be", i,
              Vuid{"OpTypeRuntimeArray-04680"});
    s.require(is_block(s, type) || type.holds(kHasDescriptor),
              "a struct that ends in a runtime array must be decorated Block or BufferBlock",
              Vuid{"OpTypeRuntimeArray-04680"});
  }
  if (s.options.before_hlsl_legalization || s.has(Capability::BindlessTextureNV)) return;
  if (s.has(Capability::DescriptorHeapEXT)) {
    s.require(!type.holds(kHasOtherOpaque), "a struct cannot hold opaque types but descriptors",
              Vuid{"DescriptorHeapEXT-11482"});
  } else {
    s.require(!type.holds(kHasDescriptor | kHasOtherOpaque),
              "a struct cannot hold images, samplers or other opaque types", Vuid{"None-04667"});
  }
}

}  // namespace

Type& declare_type(State& s, const Instruction& inst, Traits traits, Contents contents) {
  Definition& definition = s[inst.result];
  // What was declared before this type may already point to the one of its forward declaration.
  void* place =
      definition.is(kIsType) ? const_cast<Type*>(definition.type) : s.arena.allocate<Type>(1);
  Type& type = *new (place) Type{.traits = traits,
                                 .contents = contents,
                                 .op = inst.op,
                                 .id = inst.result,
                                 .operands = inst.operands};
  definition.type = &type;
  definition.traits = traits | kIsDefined | kIsType;
  if (!type.is_array() && !type.is_struct() && !type.is(kPointer) &&
      inst.op != Op::TypeNodePayloadArrayAMDX) {
    auto hash = static_cast<uint32_t>(inst.op);
    for (const uint32_t word : inst.from(0)) hash = (std::rotl(hash, 13) ^ word) * 0x9E3779B1U;
    s.unique_types.push_back({hash, s.at});
  }
  return type;
}

void add_part(State& s, Type& type, const Type& part) {
  s.require(part.op != Op::TypeFunction, "the function type {} is only for OpFunction",
            Named{part.id});
  s.require(part.depth < kMaxTypeNesting, "types nest deeper than the limit of {}",
            kMaxTypeNesting);
  if (!type.holds(kHasLogicalPointer)) type.first_pointer = part.first_pointer;
  type.contents |= part.contents;
  type.depth = std::max<uint16_t>(type.depth, part.depth + 1);
  type.struct_depth = std::max(type.struct_depth, part.struct_depth);
  type.largest_scalar = std::max(type.largest_scalar, part.largest_scalar);
  if (part.is(kStorageOnly) && !type.is(kCooperativeMatrix)) {
    type.traits |= kStorageOnly;
    s[type.id].traits |= kStorageOnly;
  }
}

void add_members(State& s, Type& type, std::span<const uint32_t> ids) {
  const Type** members = s.arena.allocate<const Type*>(type.count + ids.size());
  std::copy_n(type.members, type.count, members);
  for (const uint32_t id : ids) add_part(s, type, *(members[type.count++] = &s.type_of(id)));
  type.members = members;
  type.has_equal_members = std::adjacent_find(members, members + type.count, std::not_equal_to()) ==
                           members + type.count;
}

void check_unique_types(State& s) {
  if (s.has(Extension::VALIDATOR_ignore_type_decl_unique)) return;
  const auto order = [&](const State::TypeKey& a, const State::TypeKey& b) {
    if (a.hash != b.hash) return a.hash <=> b.hash;
    const Instruction x = s.instruction_at(a.word);
    const Instruction y = s.instruction_at(b.word);
    if (x.op != y.op) return x.op <=> y.op;
    return std::lexicographical_compare_three_way(x.operands, x.operands + x.count, y.operands,
                                                  y.operands + y.count);
  };
  std::ranges::sort(s.unique_types, [&](const auto& a, const auto& b) {
    const auto relation = order(a, b);
    return relation != 0 ? relation < 0 : a.word < b.word;
  });
  for (size_t i = 1; i < s.unique_types.size(); ++i) {
    if (order(s.unique_types[i - 1], s.unique_types[i]) != 0) continue;
    s.at = s.unique_types[i].word;
    s.refuse("%{} is the same type; only structs, arrays and pointers may be declared twice",
             s.instruction_at(s.unique_types[i - 1].word).result);
  }
}

bool is_composite(const Type& type) {
  return type.is(kVectors | kMatrix | kCooperativeMatrix) || type.is_array() || type.is_struct() ||
         type.op == Op::TypeNodePayloadArrayAMDX;
}

const Type* part_of(const Type& composite, uint32_t index) {
  if (composite.is_struct()) return index < composite.count ? composite.members[index] : nullptr;
  const bool is_inside = index < composite.count || composite.count == 0;
  return is_inside && is_composite(composite) ? composite.element : nullptr;
}

bool is_block(State& s, const Type& type) {
  return type.is_struct() &&
         s.decorations_of(type.id).has<Decoration::Block, Decoration::BufferBlock>();
}

void check_opaque_type(State& s, const Instruction& inst) {
  using enum Op;
  const bool has_null = is_any(inst.op, TypeEvent, TypeDeviceEvent, TypeReserveId, TypeQueue);
  const bool is_descriptor =
      is_any(inst.op, TypeSampler, TypeAccelerationStructureKHR, TypeBufferEXT);
  declare_type(
      s, inst, kNoNumber,
      (has_null ? 0 : kHasNoNullValue) | (is_descriptor ? kHasDescriptor : kHasOtherOpaque));
  s.require(inst.op != TypeBufferEXT || is_any(inst.as<StorageClass>(0), StorageClass::Uniform,
                                               StorageClass::StorageBuffer),
            "the storage class must be Uniform or StorageBuffer");
}

void check_scalar_type(State& s, const Instruction& inst) {
  if (inst.op == Op::TypeVoid) {
    declare_type(s, inst, kVoid | kOtherShape | kOtherWidth, kHasNoNullValue);
    return;
  }
  const uint32_t width = inst.op == Op::TypeBool ? 0 : inst[0];
  Traits kind = kBool;
  Contents contents = inst.op == Op::TypeBool ? kHasBool : 0;
  bool is_storage_only = false;
  if (inst.op == Op::TypeInt) {
    s.require(inst[1] <= 1, "the signedness is {}, but must be 0 or 1", inst[1]);
    s.require(inst[1] == 0 || !s.has(Capability::Kernel), "a kernel's integers have signedness 0");
    kind = inst[1] == 0 ? kUnsigned : kSigned;
    is_storage_only = check_integer_width(s, width);
  } else if (inst.count == 1) {
    kind = kFloat;
    is_storage_only = check_float_width(s, width);
  } else if (inst.op == Op::TypeFloat) {
    kind = kEncodedFloat;
    contents = check_encoding(s, width, inst[1]);
  }
  if (is_storage_only && s.has(Capability::Shader)) {
    kind |= kStorageOnly;
    contents = width == 8 ? kHasStorageOnly8 : kHasStorageOnly16;
  }
  Type& type = declare_type(s, inst, kind | kScalar | width_trait(width), contents);
  type.lanes = 1;
  type.width = width;
  type.largest_scalar = std::clamp(width / 8, 1U, 8U);
}

void check_vector_type(State& s, const Instruction& inst) {
  const Type& component = s.type_of(inst[0]);
  s.require(component.is(kScalar) ||
                (component.is(kPointer) && s.has(Capability::MaskedGatherScatterINTEL)),
            "the component type is {}, but must be a scalar", component);
  uint32_t lanes = inst[1];
  if (inst.op == Op::TypeVectorIdEXT) {
    const std::optional<uint64_t> known = s.integer(inst[1]);
    s.require(known != 0U, "a vector needs at least one component");
    s.require(component.is(kNumber) || s.has(Capability::LongVectorEXT),
              "the components of a cooperative vector must be numbers");
    lanes = known.value_or(0);
  } else if (lanes < 2 || lanes > 4) {
    const bool is_allowed =
        (is_any(lanes, 8U, 16U) && s.has(Capability::Vector16)) ||
        (lanes > 0 && s.has_any(Capability::LongVectorEXT, Capability::VectorAnyINTEL));
    s.require(is_allowed,
              "a vector has 2, 3 or 4 components, not {}; more need Vector16 or LongVectorEXT",
              lanes, Vuid{"None-12295"});
  }
  const Traits shape = lanes >= 2 && lanes <= 4 ? kVector2 << (lanes - 2) : kOtherVector;
  const Traits kind =
      component.is(kPointer) ? kOtherKind | kOtherWidth : component.traits & ~kShapes;
  Type& type = declare_type(s, inst, kind | shape,
                            lanes == 0  ? kHasSpecializedVector
                            : lanes > 4 ? kHasLongVector
                                        : 0);
  type.lanes = type.count = lanes;
  inherit_numbers(s, type, component);
  // A cooperative vector has the same limits on its storage as a cooperative matrix.
  if (inst.op == Op::TypeVectorIdEXT && !s.has(Capability::LongVectorEXT))
    type.contents |= kHasCooperativeMatrix;
}

void check_matrix_type(State& s, const Instruction& inst) {
  const Type& column = s.type_of(inst[0]);
  s.require(inst[1] >= 2 && inst[1] <= 4, "a matrix has 2, 3 or 4 columns, not {}", inst[1]);
  Type& type = declare_type(s, inst, (column.traits & ~kShapes) | kMatrix, kHasMatrix);
  type.lanes = column.lanes;
  type.count = inst[1];
  inherit_numbers(s, type, column);
}

void check_array_type(State& s, const Instruction& inst) {
  const Type& element = s.type_of(inst[0]);
  const bool is_runtime = inst.op == Op::TypeRuntimeArray;
  Type& type =
      declare_type(s, inst, kNoNumber, is_runtime ? kHasRuntimeArray | kHasNoNullValue : 0);
  type.element = &element;
  type.innermost = element.innermost;
  add_part(s, type, element);
  s.require(!s.is_vulkan() || element.op != Op::TypeRuntimeArray,
            "the elements of an array cannot be runtime arrays", Vuid{"OpTypeRuntimeArray-04680"});
  if (s.decorations_of(type.id).has<Decoration::ArrayStride, Decoration::ArrayStrideIdEXT>()) {
    type.contents |= kHasLayout;
    s.require(!s.has(Capability::Shader) || !is_block(s, element),
              "an array of Block or BufferBlock structs is one of descriptors, and has no stride");
  }
  if (inst.op != Op::TypeArray) return;
  const Instruction length = s.definition_of(inst[1]);
  if (!is_any(length.op, Op::Constant, Op::ConstantNull)) return;
  const bool is_zero = std::ranges::all_of(length.from(0), std::logical_not());
  const bool is_negative =
      !is_zero && length.type->is(kSigned) && length[length.count - 1] >> 31 != 0;
  s.require(!is_zero && !is_negative, "the length {} must be at least 1", Named{inst[1]});
  type.count = std::min<uint64_t>(s.integer(inst[1]).value_or(0), UINT32_MAX);
}

void check_struct_type(State& s, const Instruction& inst) {
  const ValidationLimits& limits = s.options.limits;
  s.require(inst.count <= limits.struct_members,
            "it has {} members, above the limit of {}; see --max-struct-members", inst.count,
            limits.struct_members);
  Type& type = declare_type(s, inst, kNoNumber);
  add_members(s, type, inst.from(0));
  s.require(++type.struct_depth <= limits.struct_depth,
            "structs nest deeper than the limit of {}; see --max-struct-depth",
            limits.struct_depth);
  if (is_block(s, type)) {
    s.require(!type.holds(kHasBlock), "a Block or BufferBlock struct cannot hold another");
    type.contents |= kHasBlock | kHasLayout;
  }
  for (uint32_t i = 0; i < type.count; ++i) {
    s.require(!type.members[i]->has_member<Decoration::BuiltIn>(),
              "member {} is a struct of built-ins, which cannot lie in another struct", i);
  }
  // The members of a long struct are not all there yet.
  if (s.next_opcode() == Op::TypeStructContinuedINTEL) return;
  attach_member_decorations(s, type);
  if (s.is_vulkan()) check_vulkan_struct(s, type);
}

void check_continued_struct(State& s, const Instruction& /*inst*/) {
  const Op before = s.opcode_at(s.previous);
  s.require(is_any(before, Op::TypeStruct, Op::TypeStructContinuedINTEL),
            "it must follow the OpTypeStruct that it continues");
  if (before == Op::TypeStruct) s.continued_struct = s.instruction_at(s.previous).result;
  if (s.next_opcode() == Op::TypeStructContinuedINTEL) return;
  const Definition& definition = s[s.continued_struct];
  std::vector<uint32_t> ids;
  for (uint32_t word = definition.word; word != s.at;) {
    word = s.word_after(word);
    std::ranges::copy(s.instruction_at(word).from(0), std::back_inserter(ids));
  }
  Type& type = *const_cast<Type*>(definition.type);
  add_members(s, type, ids);
  attach_member_decorations(s, type);
}

void check_function_type(State& s, const Instruction& inst) {
  const uint32_t limit = s.options.limits.function_arguments;
  s.require(inst.count - 1 <= limit,
            "it has {} parameters, above the limit of {}; see --max-function-args", inst.count - 1,
            limit);
  Type& type = declare_type(s, inst, kNoNumber, kHasNoNullValue);
  type.element = &s.type_of(inst[0]);
  add_part(s, type, *type.element);
  add_members(s, type, inst.from(1));
}

}  // namespace whittle::spirv::validation
