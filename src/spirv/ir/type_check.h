#pragma once

#include "spirv/ir/declaration_views.h"
#include "spirv/ir/types.h"
#include "spirv/ir/views.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// Checks the types of an instruction whose operands are defined. It covers the instructions that
/// transforms look into; the others are only ever copied.
///
/// `function` is the one that holds the instruction, if any. For `relaxed`, see ReadOptions.
class TypeChecker {
 public:
  TypeChecker(const Module& module, const Inst& inst, const Function* function, bool relaxed)
      : module_(module), inst_(inst), function_(function), relaxed_(relaxed) {}

  /// What is wrong, or null. `op` is the instruction's; the reader passes it as a constant.
  WHITTLE_ALWAYS_INLINE const char* fault(Op op) const {
    if (is_lanewise(op)) return require(lanewise_types_agree(), kMismatch);
    switch (op) {
      case Op::Load:
        return require(points_to(inst_.pointer(), inst_.type),
                       "the pointer does not point to the result's type");
      case Op::Store: return store_fault();
      case Op::CopyMemory: return copy_fault();
      case Op::AccessChain:
      case Op::InBoundsAccessChain: return chain_fault();
      case Op::CompositeExtract:
        return require(type_at(type(0), Extract(inst_).path()) == inst_.type,
                       "the indices do not lead to the result's type");
      case Op::CompositeInsert:
        return require(type(1) == inst_.type && type(0) &&
                           type_at(inst_.type, Insert(inst_).path()) == type(0),
                       "the indices do not lead to the object's type");
      case Op::CompositeConstruct:
      case Op::ConstantComposite:
      case Op::SpecConstantComposite:
        return require(constituents_agree(), "the constituents do not make up the result's type");
      case Op::CompositeConstructReplicateEXT:
      case Op::ConstantCompositeReplicateEXT:
      case Op::SpecConstantCompositeReplicateEXT:
        return require(replicated_type_agrees(), kMismatch);
      case Op::VectorShuffle: return shuffle_fault();
      case Op::VectorExtractDynamic:
        return require(member_type(module_, type(0), 0) == inst_.type && is_integer(1), kMismatch);
      case Op::VectorInsertDynamic:
        return require(type(0) == inst_.type && type(1) &&
                           member_type(module_, inst_.type, 0) == type(1) && is_integer(2),
                       kMismatch);
      case Op::CopyObject: return require(is_assignable(inst_.type, type(0)), kMismatch);
      case Op::CopyLogical:
        return require(is_aggregate(module_, inst_.type) &&
                           module_.op(type(0)) == module_.op(inst_.type) &&
                           member_count(module_, type(0)) == member_count(module_, inst_.type),
                       kMismatch);
      case Op::Transpose: return require(is_transposed(), kMismatch);
      case Op::Select: return require(select_types_agree(), kMismatch);
      case Op::BranchConditional:
        return require(
            module_.op(type(0)) == Op::TypeBool && (inst_.count == 3 || inst_.count == 5),
            "the condition is not a Boolean, or the weights are not two");
      case Op::Return:
        return require(module_.op(module_.type_of(function_->id)) == Op::TypeVoid,
                       "the function must return a value");
      case Op::ReturnValue:
        return require(is_assignable(module_.type_of(function_->id), type(0)) &&
                           module_.op(type(0)) != Op::TypeVoid,
                       "the function returns another type");
      case Op::FunctionCall: return call_fault();
      case Op::Variable: return variable_fault();
      case Op::UntypedVariableKHR:
        return require(is_pointer(module_, inst_.type), "the type is not a pointer");
      case Op::Function:
        return require(returns(module_[FunctionDecl(inst_).signature()], inst_.type),
                       "the function type does not have this result type");
      case Op::ConstantTrue:
      case Op::ConstantFalse:
      case Op::SpecConstantTrue:
      case Op::SpecConstantFalse:
        return require(module_.op(inst_.type) == Op::TypeBool, "the type is not Boolean");
      case Op::Constant:
      case Op::SpecConstant: return number_fault();
      default: return info(op).category == Category::Type ? declaration_fault() : nullptr;
    }
  }

 private:
  static constexpr const char* kMismatch = "the types of the operands and the result do not agree";

  static const char* require(bool holds, const char* fault) { return holds ? nullptr : fault; }

  /// None for what is not a value.
  WHITTLE_ALWAYS_INLINE Id type(uint32_t operand) const { return value_type(inst_[operand]); }
  WHITTLE_ALWAYS_INLINE Id value_type(Id id) const {
    return module_.op(id) == Op::Function ? Id{} : module_.type_of(id);
  }
  bool is_type(Id id) const {
    // An undefined global here is a forward pointer.
    return info(module_.op(id)).category == Category::Type || module_.op(id) == Op::Nop;
  }
  bool is_integer(uint32_t operand) const { return module_.op(type(operand)) == Op::TypeInt; }

  static bool returns(const Inst& signature, Id type) {
    return signature.op == Op::TypeFunction && FunctionType(signature).result() == type;
  }

  bool is_assignable(Id to, Id from) const {
    return to == from || (relaxed_ && is_pointer(module_, to) && is_pointer(module_, from));
  }

  WHITTLE_ALWAYS_INLINE bool points_to(Id pointer, Id type) const {
    const Id pointer_type = value_type(pointer);
    return module_.op(pointer_type) == Op::TypeUntypedPointerKHR ||
           (module_.op(pointer_type) == Op::TypePointer && pointee(module_, pointer_type) == type);
  }

  bool lanewise_types_agree() const;
  bool is_plainly_no_number(Id type) const;
  const char* store_fault() const;
  const char* copy_fault() const;
  const char* chain_fault() const;
  Id type_at(Id at, std::span<const Id> indices) const;
  bool constituents_agree() const;
  bool is_slice(Id part) const;
  bool is_constant_like(Id id) const;
  bool replicated_type_agrees() const;
  const char* shuffle_fault() const;
  bool is_transposed() const;
  bool select_types_agree() const;
  const char* call_fault() const;
  const char* variable_fault() const;
  const char* number_fault() const;
  const char* declaration_fault() const;
  bool is_member_type(Id id) const;

  const Module& module_;
  const Inst& inst_;
  const Function* function_;
  bool relaxed_;
};

/// What `TypeChecker` finds wrong, or null.
const char* type_fault(const Module& module, const Inst& inst, const Function* function,
                       bool relaxed);

}  // namespace whittle::spirv
