// Constants, specialization constants and undefined values.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

void forbid_storage_only_value(State& s, const Type& type) {
  s.require(
      !type.is(kStorageOnly),
      "{} is only for storage without the capability {}, and has no constant or undefined value",
      type, type.holds(kHasStorageOnly8) ? "Int8" : "Int16 or Float16");
}

void require_constants(State& s, std::span<const uint32_t> ids) {
  for (const uint32_t id : ids)
    s.require(s[id].is(kIsConstant | kIsUndef), "{} must be a constant", Named{id});
}

bool is_specialized(Op op) {
  return (op >= Op::SpecConstantTrue && op <= Op::SpecConstantOp) ||
         op == Op::SpecConstantCompositeReplicateEXT;
}

bool is_shader_operation(Op op) {
  using enum Op;
  return is_any(op, SConvert, FConvert, SNegate, Not, IAdd, ISub, IMul, UDiv, SDiv, UMod, SRem,
                SMod, VectorShuffle, CompositeExtract, CompositeInsert, CooperativeMatrixLengthNV,
                CooperativeMatrixLengthKHR) ||
         (op >= ShiftRightLogical && op <= BitwiseAnd) ||
         (op >= LogicalEqual && op <= SLessThanEqual);
}

bool is_kernel_operation(Op op) {
  using enum Op;
  return (op >= ConvertFToU && op <= UConvert) ||
         is_any(op, ConvertPtrToU, ConvertUToPtr, GenericCastToPtr, PtrCastToGeneric, Bitcast,
                FNegate, FAdd, FSub, FMul, FDiv, FRem, FMod, AccessChain, InBoundsAccessChain,
                PtrAccessChain, InBoundsPtrAccessChain, UntypedAccessChainKHR,
                UntypedInBoundsAccessChainKHR, UntypedPtrAccessChainKHR,
                UntypedInBoundsPtrAccessChainKHR);
}

}  // namespace

void check_other_constant(State& s, const Instruction& inst) {
  if (inst.result == 0) return;
  forbid_storage_only_value(s, *inst.type);
  s[inst.result].traits |= kIsConstant;
}

void check_number_constant(State& s, const Instruction& inst) {
  const Type& type = *inst.type;
  const uint64_t words = (uint64_t{type.width} + 31) / 32;
  s.require(inst.count == words, "the value has {} words, but {} takes {}", inst.count, type,
            words);
  if (const uint32_t spare = -type.width % 32; spare != 0) {
    const uint32_t last = inst[inst.count - 1];
    const uint32_t extended =
        type.is(kSigned) ? static_cast<int32_t>(last << spare) >> spare : last << spare >> spare;
    s.require(last == extended, "the {} unused bits of the value must {}", spare,
              type.is(kSigned) ? "repeat its sign" : "be zero");
  }
  check_other_constant(s, inst);
}

void check_composite_constant(State& s, const Instruction& inst) {
  check_other_constant(s, inst);
  // A kernel's constants may hold the addresses of global variables.
  if (!s.has(Capability::Addresses)) require_constants(s, inst.from(0));
  if (is_any(inst.op, Op::ConstantComposite, Op::ConstantCompositeReplicateEXT)) {
    for (const uint32_t id : inst.from(0)) {
      s.require(!is_specialized(s.op_of(id)),
                "{} is a specialization constant, so this must be an OpSpecConstantComposite",
                Named{id});
    }
  }
  check_constituents(s, inst);
}

void check_null_constant(State& s, const Instruction& inst) {
  s.require(!inst.type->holds(kHasNoNullValue), "{} has no null value", *inst.type);
  check_other_constant(s, inst);
  check_pointer_result(s, inst);
}

void check_size_constant(State& s, const Instruction& inst) {
  const Type& type = s.type_of(inst[0]);
  s.require(type.holds(kHasDescriptor) && !is_composite(type), "{} is not a descriptor", type);
  check_other_constant(s, inst);
}

void check_data_constant(State& s, const Instruction& inst) {
  const Type& type = *inst.type;
  s.require(type.element->is(kInteger, kScalar), "the result must be an array of integers");
  const uint64_t words = (uint64_t{type.count} * type.element->width + 31) / 32;
  s.require(inst.count != 0 && (type.count == 0 || inst.count == words),
            "the data has {} words, but the array takes {}", inst.count,
            std::max<uint64_t>(words, 1));
  s[inst.result].traits |= kIsConstant;
}

void check_constant_operation(State& s, const Instruction& inst) {
  const Form* form = core_form(inst[0]);
  s.require(form != nullptr, "opcode {} is unknown", inst[0]);
  const auto op = static_cast<Op>(inst[0]);
  const bool converts_unsigned =
      op == Op::UConvert && (s.minor_version >= 4 || s.has(Extension::AMD_gpu_shader_int16));
  if (op == Op::QuantizeToF16) {
    s.require(s.has(Capability::Shader), "{} makes a constant only with the capability Shader", op);
  } else if (!is_shader_operation(op) && !converts_unsigned) {
    s.require(is_kernel_operation(op),
              "the operation cannot make a constant: {} is not among those that can", op);
    s.require(s.has(Capability::Kernel), "{} makes a constant only with the capability Kernel{}",
              op, op == Op::UConvert ? ", or from SPIR-V 1.4 on" : "");
  }
  Instruction inner = inst;
  inner.op = op;
  ++inner.operands;
  --inner.count;
  check_inner_instruction(s, inner, *form);
  check_other_constant(s, inst);
}

void check_undef(State& s, const Instruction& inst) {
  if (s.in_function()) {
    if (s.phase != Phase::kCode) enter_code(s, inst.op);
  } else if (s.section != Place::kGlobals) {
    enter_section(s, Place::kGlobals, inst.op);
  }
  s.require(inst.type->op != Op::TypeFunction, "a function type has no values");
  forbid_storage_only_value(s, *inst.type);
  s[inst.result].traits |= kIsUndef;
}

}  // namespace whittle::spirv::validation
