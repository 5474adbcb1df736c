// Conversions between numbers, and between pointers and numbers.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

/// The formats of SPV_EXT_ocp_microscaling_types, which follow the two of SPV_EXT_float8.
bool is_microscaling(const Type& type) {
  return type.is(kEncodedFloat) &&
         type.scalar->operands[1] > static_cast<uint32_t>(spv::FPEncoding::Float8E5M2EXT);
}

bool is_specific(StorageClass storage) {
  using enum StorageClass;
  return is_any(storage, Workgroup, CrossWorkgroup, Function, CodeSectionINTEL);
}

void check_pointer_bits(State& s, const Type& other) {
  const bool takes_vectors = s.minor_version >= 5 || s.has(Extension::KHR_physical_storage_buffer);
  s.require(other.is(kPointer) || other.is(kInteger, kScalar) ||
                (takes_vectors && other.is(kInteger, kVectors, kWidth32)),
            "a pointer cannot be cast to or from {}; that must be a pointer, an integer{}", other,
            takes_vectors ? " or a vector of 32-bit integers" : " or, from SPIR-V 1.5, a vector");
}

}  // namespace

void check_number_conversion(State& s, const Instruction& inst) {
  s.require(!s.is_vulkan() || !(is_microscaling(*inst.type) || is_microscaling(s.type_of(inst[0]))),
            "microscaling formats do not convert to or from integers", Vuid{"OpConvertFToU-12465"});
}

void check_width_conversion(State& s, const Instruction& inst) {
  const Type& from = s.type_of(inst[0]);
  const Type& to = *inst.type;
  const bool changes_encoding =
      from.scalar != to.scalar && (from.is(kEncodedFloat) || to.is(kEncodedFloat));
  s.require(from.width != to.width || changes_encoding,
            "the operand and the result both have {} bits, but must differ in width", to.width);
  s.require(!s.is_vulkan() || !is_microscaling(to), "nothing converts to a microscaling format",
            Vuid{"OpFConvert-12466"});
}

void check_address_conversion(State& s, const Instruction& inst) {
  const bool makes_pointer = inst.op == Op::ConvertUToPtr;
  const Type& pointers = makes_pointer ? *inst.type : s.type_of(inst[0]);
  const Type& number = makes_pointer ? s.type_of(inst[0]) : *inst.type;
  const Type& pointer = *pointers.scalar;
  s.require(pointer.is(kPointer) && number.lanes == (pointers.is(kVectors) ? pointers.lanes : 1),
            "{} does not convert to or from {}; a pointer and an integer are needed", pointers,
            number);
  s.require(!s.is_logical(pointer), "{} has no address in this addressing model", pointer);
  s.require(!s.is_vulkan() || number.width == 64, "the integer has {} bits, but an address has 64",
            number.width, Vuid{"PhysicalStorageBuffer64-04710"});
  if (s.is_vulkan()) check_explicit_layout(s, *pointer.element, pointer.storage, 0);
}

void check_generic_cast(State& s, const Instruction& inst) {
  const Type& from = s.type_of(inst[0]);
  const Type& to = *inst.type;
  const auto [generic, specific] = inst.op == Op::PtrCastToGeneric
                                       ? std::pair(to.storage, from.storage)
                                       : std::pair(from.storage, to.storage);
  s.require(generic == StorageClass::Generic && is_specific(specific),
            "it casts between Generic and Workgroup, CrossWorkgroup or Function, not {} and {}",
            generic, specific);
  s.require(inst.op != Op::GenericCastToPtrExplicit || inst.as<StorageClass>(1) == to.storage,
            "the result points into {}, but must point into the storage class that is named",
            to.storage);
  s.require(from.element == to.element || from.is_untyped_pointer() || to.is_untyped_pointer(),
            "the operand points to {}, so the result cannot point to {}", *from.element,
            *to.element);
}

void check_bitcast(State& s, const Instruction& inst) {
  const Type& from = s.type_of(inst[0]);
  const Type& to = *inst.type;
  if (from.is(kPointer) || to.is(kPointer)) {
    check_pointer_bits(s, from);
    check_pointer_bits(s, to);
    if (from.is(kPointer) && to.is(kPointer) && s.has(Capability::UntypedPointersKHR)) return;
    forbid_logical_pointer(s, from);
    return forbid_logical_pointer(s, to);
  }
  for (const Type* type : {&from, &to}) {
    s.require(type->is(kNumber, kScalar | kVectors | kCooperativeMatrix),
              "{} cannot be cast: only numbers, their vectors and pointers can", *type);
  }
  if (from.is(kCooperativeMatrix) || to.is(kCooperativeMatrix))
    return check_same_shape(s, inst, from, to, "the operand");
  const uint64_t from_bits = uint64_t{from.width} * from.lanes;
  const uint64_t to_bits = uint64_t{to.width} * to.lanes;
  s.require(from_bits == to_bits || from_bits == 0 || to_bits == 0,
            "the operand has {} bits in all, but the result has {}", from_bits, to_bits);
}

void check_bitcast_extract(State& s, const Instruction& inst) {
  const Type& base = s.type_of(inst[0]);
  s.require(base.width > inst.type->width, "Base must be wider than the result's {} bits",
            inst.type->width);
  if (!s.is_vulkan()) return;
  s.require(inst.type->holds(kHasSubByteFloat), "the result must be a float of 4 or 6 bits",
            Vuid{"Result-12468"});
  s.require(base.is(kInteger), "Base must hold integers", Vuid{"Base-12469"});
}

void check_handle_bits(State& s, const Instruction& inst) {
  const Type& bits = s.type_of(inst[0]);
  s.require(bits.width * bits.lanes == 64, "the operand is {}, but must have 64 bits in all", bits);
}

}  // namespace whittle::spirv::validation
