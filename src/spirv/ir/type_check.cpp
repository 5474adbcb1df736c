#include "spirv/ir/type_check.h"

#include "spirv/ir/constants.h"

namespace whittle::spirv {
namespace {

constexpr const char* kMismatch = "the types of the operands and the result do not agree";

class TypeChecker {
 public:
  TypeChecker(const Module& module, const Inst& inst, const Function* function, bool relaxed)
      : module_(module), inst_(inst), function_(function), relaxed_(relaxed) {}

  [[gnu::always_inline]] const char* fault() const {
    if (is_lanewise(inst_.op)) return require(lanewise_types_agree(), kMismatch);
    switch (inst_.op) {
      case Op::Load:
        return require(points_to(inst_.pointer(), inst_.type),
                       "the pointer does not point to the result's type");
      case Op::Store: return store_fault();
      case Op::CopyMemory: return copy_fault();
      case Op::AccessChain:
      case Op::InBoundsAccessChain: return chain_fault();
      case Op::CompositeExtract:
        return require(type_at(type(0), inst_.args(1)) == inst_.type,
                       "the indices do not lead to the result's type");
      case Op::CompositeInsert:
        return require(
            type(1) == inst_.type && type(0) && type_at(inst_.type, inst_.args(2)) == type(0),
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
        return require(
            module_.op(inst_[1]) == Op::TypeFunction && module_[inst_[1]][0] == inst_.type,
            "the function type does not have this result type");
      case Op::ConstantTrue:
      case Op::ConstantFalse:
      case Op::SpecConstantTrue:
      case Op::SpecConstantFalse:
        return require(module_.op(inst_.type) == Op::TypeBool, "the type is not Boolean");
      case Op::Constant:
      case Op::SpecConstant: return number_fault();
      default: return info(inst_.op).category == Category::Type ? declaration_fault() : nullptr;
    }
  }

 private:
  static const char* require(bool holds, const char* fault) { return holds ? nullptr : fault; }

  /// None for what is not a value.
  Id type(uint32_t operand) const { return value_type(inst_[operand]); }
  Id value_type(Id id) const { return module_.op(id) == Op::Function ? Id{} : module_.type_of(id); }
  bool is_type(Id id) const {
    // An undefined global here is a forward pointer.
    return info(module_.op(id)).category == Category::Type || module_.op(id) == Op::Nop;
  }
  bool is_integer(uint32_t operand) const { return module_.op(type(operand)) == Op::TypeInt; }

  bool is_assignable(Id to, Id from) const {
    return to == from || (relaxed_ && is_pointer(module_, to) && is_pointer(module_, from));
  }

  bool points_to(Id pointer, Id type) const {
    const Id pointer_type = value_type(pointer);
    return module_.op(pointer_type) == Op::TypeUntypedPointerKHR ||
           (module_.op(pointer_type) == Op::TypePointer && pointee(module_, pointer_type) == type);
  }

  bool lanewise_types_agree() const {
    const Shape result = shape(module_, inst_.type);
    const Signature signature = info(inst_.op).signature;
    const bool is_arithmetic =
        signature == (result.scalar == Scalar::Float ? Signature::Float : Signature::Int);
    if (is_arithmetic && result.scalar >= Scalar::Int && inst_.count == 2 &&
        type(0) == inst_.type && type(1) == inst_.type) {
      return true;
    }
    const Shape first = shape(module_, type(0));
    for (uint32_t i = 0; i < inst_.count; ++i) {
      if (!type(i)) return false;
      // Transforms leave types that they do not model alone.
      if (!shape(module_, type(i)).is_numeric() && !is_plainly_no_number(type(i))) return true;
    }
    if (!result.is_numeric()) return !is_plainly_no_number(inst_.type);
    if (first.lanes != result.lanes) return false;

    for (uint32_t i = 1; i < inst_.count; ++i) {
      Shape other = shape(module_, type(i));
      if (signature == Signature::Shift) other.width = first.width;
      if (!other.same_bits(first)) return false;
    }
    const auto maps = [&](Scalar from, Scalar to) {
      return first.scalar == from && result.scalar == to;
    };
    using enum Scalar;
    switch (signature) {
      case Signature::Int:
      case Signature::Shift: return maps(Int, Int) && first.width == result.width;
      case Signature::Float: return maps(Float, Float) && first.width == result.width;
      case Signature::Logic: return maps(Bool, Bool);
      case Signature::IntCompare: return maps(Int, Bool);
      case Signature::FloatCompare: return maps(Float, Bool);
      case Signature::IntToInt: return maps(Int, Int);
      case Signature::IntToFloat: return maps(Int, Float);
      case Signature::FloatToInt: return maps(Float, Int);
      default: return maps(Float, Float);
    }
  }

  bool is_plainly_no_number(Id type) const {
    const Op op = module_.op(type);
    return op == Op::TypeVoid || op == Op::TypeMatrix || op == Op::TypeFunction ||
           is_aggregate(module_, type) || is_pointer(module_, type);
  }

  const char* store_fault() const {
    if (type(1) && points_to(inst_.pointer(), type(1))) return nullptr;
    const Id target = pointee(module_, type(0));
    const bool are_structs = is_aggregate(module_, target) && is_aggregate(module_, type(1));
    return require(target && relaxed_ && (are_structs || is_assignable(target, type(1))),
                   "the pointer does not point to the stored type");
  }

  const char* copy_fault() const {
    if (!is_pointer(module_, type(0)) || !is_pointer(module_, type(1)))
      return "an operand is no pointer";
    const Id to = pointee(module_, type(0));
    const Id from = pointee(module_, type(1));
    return require(!to || !from || to == from, "the pointers point to different types");
  }

  const char* chain_fault() const {
    Id at = pointee(module_, type(0));
    if (!at || !pointee(module_, inst_.type)) return "the base or the result is no pointer";
    for (uint32_t i = 1; i < inst_.count && at; ++i) {
      if (!is_integer(i)) return "an index is not an integer";
      const bool is_struct = module_.op(at) == Op::TypeStruct;
      at = member_type(module_, at,
                       is_struct ? integer_value(module_, inst_[i]).value_or(~0ULL) : 0);
    }
    if (at != pointee(module_, inst_.type)) return "the indices do not lead to the result's type";
    return require(
        relaxed_ || storage_class(module_, type(0)) == storage_class(module_, inst_.type),
        "the result is in another storage class than the base");
  }

  Id type_at(Id at, std::span<const Id> indices) const {
    if (indices.empty()) return {};
    for (Id index : indices) {
      if (index.index >= member_count(module_, at).value_or(~0U)) return {};
      at = member_type(module_, at, index.index);
    }
    return at;
  }

  bool constituents_agree() const {
    const bool is_construct = inst_.op == Op::CompositeConstruct;
    const bool takes_vectors = is_construct && (module_.op(inst_.type) == Op::TypeVector ||
                                                module_.op(inst_.type) == Op::TypeVectorIdEXT);
    uint64_t members = 0;
    for (uint32_t i = 0; i < inst_.count; ++i) {
      if (!type(i) || (!is_construct && !is_constant_like(inst_[i]))) return false;
      if (takes_vectors && module_.op(type(i)) == Op::TypeVectorIdEXT) return true;
      const Id given = takes_vectors ? lane_type(module_, type(i)) : type(i);
      if (!is_assignable(member_type(module_, inst_.type, i), given) && !is_slice(given))
        return false;
      members += given == type(i) ? 1 : *member_count(module_, type(i));
    }
    const std::optional<uint32_t> wanted = member_count(module_, inst_.type);
    if (!wanted) return members > 0 || module_.op(inst_.type) == Op::TypeVectorIdEXT;
    return members == *wanted || module_.declares(spv::Capability::LongCompositesINTEL);
  }

  /// A tensor of rank two or more is made of tensors of the same element.
  bool is_slice(Id part) const {
    return module_.op(inst_.type) == Op::TypeTensorARM && module_.op(part) == Op::TypeTensorARM &&
           member_type(module_, part, 0) == member_type(module_, inst_.type, 0);
  }

  bool is_constant_like(Id id) const {
    return module_.op(id) != Op::Variable || module_.declares(spv::Capability::Addresses);
  }

  bool replicated_type_agrees() const {
    const uint32_t members =
        module_.op(inst_.type) == Op::TypeStruct ? module_[inst_.type].count : 1;
    for (uint32_t i = 0; i < members; ++i) {
      if (!type(0) || (member_type(module_, inst_.type, i) != type(0) && !is_slice(type(0)))) {
        return false;
      }
    }
    return true;
  }

  const char* shuffle_fault() const {
    const Id lane = member_type(module_, inst_.type, 0);
    for (Id vector : {inst_.type, type(0), type(1)}) {
      if (module_.op(vector) == Op::TypeVectorIdEXT) return nullptr;
      if (module_.op(vector) != Op::TypeVector || lane_type(module_, vector) != lane)
        return kMismatch;
    }
    const uint64_t lanes =
        uint64_t{*member_count(module_, type(0))} + *member_count(module_, type(1));
    for (Id component : inst_.args(2)) {
      if (component.index >= lanes && component.index != kUndefinedLane) {
        return "a component is out of range";
      }
    }
    return require(inst_.count - 2U == *member_count(module_, inst_.type), kMismatch);
  }

  bool is_transposed() const {
    if (module_.op(inst_.type) != Op::TypeMatrix || module_.op(type(0)) != Op::TypeMatrix)
      return false;
    const Id column = module_[inst_.type][0];
    const Id row = module_[type(0)][0];
    return lane_type(module_, column) == lane_type(module_, row) &&
           member_count(module_, inst_.type) == member_count(module_, row) &&
           member_count(module_, type(0)) == member_count(module_, column);
  }

  bool select_types_agree() const {
    if (!is_assignable(inst_.type, type(1)) || !is_assignable(inst_.type, type(2))) return false;
    if (module_.op(type(0)) != Op::TypeVector) {
      return module_.op(type(0)) == Op::TypeBool || module_.op(type(0)) == Op::TypeVectorIdEXT;
    }
    return module_.op(lane_type(module_, type(0))) == Op::TypeBool &&
           module_.op(inst_.type) == Op::TypeVector &&
           member_count(module_, type(0)) == member_count(module_, inst_.type);
  }

  const char* call_fault() const {
    if (module_.op(inst_.callee()) != Op::Function) return "the callee is not a function";
    const Inst& signature = module_[module_[inst_.callee()][1]];
    if (signature.count != inst_.count) return "the callee takes another number of arguments";
    for (uint32_t i = 1; i < inst_.count; ++i) {
      if (!is_assignable(signature[i], type(i))) return "an argument has the wrong type";
    }
    return require(signature[0] == inst_.type, "the callee returns another type");
  }

  const char* variable_fault() const {
    const auto storage = inst_.enumerant<spv::StorageClass>(0);
    if (!pointee(module_, inst_.type) || storage_class(module_, inst_.type) != storage) {
      return "the type is not a pointer into the variable's storage class";
    }
    if ((storage == spv::StorageClass::Function) != (function_ != nullptr)) {
      return "the Function storage class is for a function's own variables, and for all of them";
    }
    return require(!inst_.initializer() || type(1) == pointee(module_, inst_.type),
                   "the initializer has another type than the variable");
  }

  const char* number_fault() const {
    const Inst& number = module_[inst_.type];
    if (number.op != Op::TypeInt && number.op != Op::TypeFloat) return "the type is not a number";
    return require(inst_.count == (uint64_t{number.word(0)} + 31) / 32,
                   "the value has another size than its type");
  }

  const char* declaration_fault() const {
    switch (inst_.op) {
      case Op::TypeVector: {
        const Op lane = module_.op(inst_[0]);
        const bool is_scalar = lane == Op::TypeBool || lane == Op::TypeInt || lane == Op::TypeFloat;
        return require((is_scalar || is_pointer(module_, inst_[0])) && inst_.word(1) >= 1,
                       "a vector has one or more scalars");
      }
      case Op::TypeMatrix:
        return require(module_.op(inst_[0]) == Op::TypeVector && inst_.word(1) >= 2 &&
                           inst_.word(1) <= 4 && module_[inst_[0]].word(1) >= 2 &&
                           module_[inst_[0]].word(1) <= 4,
                       "a matrix has two to four vectors of at most four components");
      case Op::TypeArray:
        return require(is_member_type(inst_[0]) && is_integer(1) &&
                           module_.op(inst_[1]) != Op::Undef &&
                           integer_value(module_, inst_[1]) != 0,
                       "an array needs an element type and a positive constant length");
      case Op::TypeRuntimeArray:
      case Op::TypeStruct:
        return require(std::ranges::all_of(inst_.args(), [&](Id id) { return is_member_type(id); }),
                       "a member is not a type that holds data");
      case Op::TypeFunction:
        return require(std::ranges::all_of(inst_.args(), [&](Id id) { return is_type(id); }),
                       "an operand is not a type");
      case Op::TypePointer: return require(is_type(inst_[1]), "the pointee is not a type");
      case Op::TypeCooperativeMatrixKHR:
      case Op::TypeCooperativeMatrixNV:
      case Op::TypeVectorIdEXT:
      case Op::TypeNodePayloadArrayAMDX:
      case Op::TypeTensorARM:
        return require(is_member_type(inst_[0]), "the component is not a type");
      default: return nullptr;
    }
  }

  bool is_member_type(Id id) const { return is_type(id) && module_.op(id) != Op::TypeVoid; }

  const Module& module_;
  const Inst& inst_;
  const Function* function_;
  bool relaxed_;
};

}  // namespace

const char* type_fault(const Module& module, const Inst& inst, const Function* function,
                       bool relaxed) {
  return TypeChecker(module, inst, function, relaxed).fault();
}

}  // namespace whittle::spirv
