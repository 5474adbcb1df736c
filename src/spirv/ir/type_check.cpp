#include "spirv/ir/type_check.h"

#include "spirv/ir/constants.h"

namespace whittle::spirv {

bool TypeChecker::lanewise_types_agree() const {
  const Shape result = shape(module_, inst_.type);
  const Signature signature = info(inst_.op).signature;
  const bool is_arithmetic =
      signature == (result.scalar == Scalar::Float ? Signature::Float : Signature::Int);
  if (is_arithmetic && result.scalar >= Scalar::Int && inst_.count == 2 && type(0) == inst_.type &&
      type(1) == inst_.type) {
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

bool TypeChecker::is_plainly_no_number(Id type) const {
  const Op op = module_.op(type);
  return op == Op::TypeVoid || op == Op::TypeMatrix || op == Op::TypeFunction ||
         is_aggregate(module_, type) || is_pointer(module_, type);
}

const char* TypeChecker::store_fault() const {
  if (type(1) && points_to(inst_.pointer(), type(1))) return nullptr;
  const Id target = pointee(module_, type(0));
  const bool are_structs = is_aggregate(module_, target) && is_aggregate(module_, type(1));
  return require(target && relaxed_ && (are_structs || is_assignable(target, type(1))),
                 "the pointer does not point to the stored type");
}

const char* TypeChecker::copy_fault() const {
  if (!is_pointer(module_, type(0)) || !is_pointer(module_, type(1)))
    return "an operand is no pointer";
  const Id to = pointee(module_, type(0));
  const Id from = pointee(module_, type(1));
  return require(!to || !from || to == from, "the pointers point to different types");
}

const char* TypeChecker::chain_fault() const {
  Id at = pointee(module_, type(0));
  if (!at || !pointee(module_, inst_.type)) return "the base or the result is no pointer";
  for (uint32_t i = 1; i < inst_.count && at; ++i) {
    if (!is_integer(i)) return "an index is not an integer";
    const bool is_struct = module_.op(at) == Op::TypeStruct;
    at = member_type(module_, at, is_struct ? integer_value(module_, inst_[i]).value_or(~0ULL) : 0);
  }
  if (at != pointee(module_, inst_.type)) return "the indices do not lead to the result's type";
  return require(relaxed_ || storage_class(module_, type(0)) == storage_class(module_, inst_.type),
                 "the result is in another storage class than the base");
}

Id TypeChecker::type_at(Id at, std::span<const Id> indices) const {
  if (indices.empty()) return {};
  for (Id index : indices) {
    if (index.index >= member_count(module_, at).value_or(~0U)) return {};
    at = member_type(module_, at, index.index);
  }
  return at;
}

bool TypeChecker::constituents_agree() const {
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
bool TypeChecker::is_slice(Id part) const {
  return module_.op(inst_.type) == Op::TypeTensorARM && module_.op(part) == Op::TypeTensorARM &&
         member_type(module_, part, 0) == member_type(module_, inst_.type, 0);
}

bool TypeChecker::is_constant_like(Id id) const {
  return module_.op(id) != Op::Variable || module_.declares(spv::Capability::Addresses);
}

bool TypeChecker::replicated_type_agrees() const {
  const uint32_t members = module_.op(inst_.type) == Op::TypeStruct ? module_[inst_.type].count : 1;
  for (uint32_t i = 0; i < members; ++i) {
    if (!type(0) || (member_type(module_, inst_.type, i) != type(0) && !is_slice(type(0)))) {
      return false;
    }
  }
  return true;
}

const char* TypeChecker::shuffle_fault() const {
  const Id lane = member_type(module_, inst_.type, 0);
  for (Id vector : {inst_.type, type(0), type(1)}) {
    if (module_.op(vector) == Op::TypeVectorIdEXT) return nullptr;
    if (module_.op(vector) != Op::TypeVector || lane_type(module_, vector) != lane)
      return kMismatch;
  }
  const uint64_t lanes =
      uint64_t{*member_count(module_, type(0))} + *member_count(module_, type(1));
  for (Id component : Shuffle(inst_).components()) {
    if (component.index >= lanes && component.index != kUndefinedLane) {
      return "a component is out of range";
    }
  }
  return require(Shuffle(inst_).components().size() == *member_count(module_, inst_.type),
                 kMismatch);
}

bool TypeChecker::is_transposed() const {
  if (module_.op(inst_.type) != Op::TypeMatrix || module_.op(type(0)) != Op::TypeMatrix)
    return false;
  const Id column = MatrixType(module_[inst_.type]).column();
  const Id row = MatrixType(module_[type(0)]).column();
  return lane_type(module_, column) == lane_type(module_, row) &&
         member_count(module_, inst_.type) == member_count(module_, row) &&
         member_count(module_, type(0)) == member_count(module_, column);
}

bool TypeChecker::select_types_agree() const {
  if (!is_assignable(inst_.type, type(1)) || !is_assignable(inst_.type, type(2))) return false;
  if (module_.op(type(0)) != Op::TypeVector) {
    return module_.op(type(0)) == Op::TypeBool || module_.op(type(0)) == Op::TypeVectorIdEXT;
  }
  return module_.op(lane_type(module_, type(0))) == Op::TypeBool &&
         module_.op(inst_.type) == Op::TypeVector &&
         member_count(module_, type(0)) == member_count(module_, inst_.type);
}

const char* TypeChecker::call_fault() const {
  if (module_.op(inst_.callee()) != Op::Function) return "the callee is not a function";
  const FunctionType signature(module_[FunctionDecl(module_[inst_.callee()]).signature()]);
  const std::span<const Id> parameters = signature.parameters();
  if (parameters.size() + 1 != inst_.count) return "the callee takes another number of arguments";
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    if (!is_assignable(parameters[i], type(i + 1))) return "an argument has the wrong type";
  }
  return require(signature.result() == inst_.type, "the callee returns another type");
}

const char* TypeChecker::variable_fault() const {
  const auto storage = VariableDecl(inst_).storage();
  if (!pointee(module_, inst_.type) || storage_class(module_, inst_.type) != storage) {
    return "the type is not a pointer into the variable's storage class";
  }
  if ((storage == spv::StorageClass::Function) != (function_ != nullptr)) {
    return "the Function storage class is for a function's own variables, and for all of them";
  }
  return require(!inst_.initializer() || type(1) == pointee(module_, inst_.type),
                 "the initializer has another type than the variable");
}

const char* TypeChecker::number_fault() const {
  const Inst& number = module_[inst_.type];
  if (number.op != Op::TypeInt && number.op != Op::TypeFloat) return "the type is not a number";
  return require(inst_.count == (uint64_t{NumberType(number).width()} + 31) / 32,
                 "the value has another size than its type");
}

const char* TypeChecker::declaration_fault() const {
  switch (inst_.op) {
    case Op::TypeVector: {
      const VectorType vector(inst_);
      const Op lane = module_.op(vector.component());
      const bool is_scalar = lane == Op::TypeBool || lane == Op::TypeInt || lane == Op::TypeFloat;
      return require((is_scalar || is_pointer(module_, vector.component())) && vector.lanes() >= 1,
                     "a vector has one or more scalars");
    }
    case Op::TypeMatrix: {
      const MatrixType matrix(inst_);
      const Inst& column = module_[matrix.column()];
      const auto is_side = [](uint32_t length) { return length >= 2 && length <= 4; };
      return require(column.op == Op::TypeVector && is_side(matrix.columns()) &&
                         is_side(VectorType(column).lanes()),
                     "a matrix has two to four vectors of at most four components");
    }
    case Op::TypeArray: {
      const ArrayType array(inst_);
      return require(is_member_type(array.element()) && is_integer(1) &&
                         module_.op(array.length()) != Op::Undef &&
                         integer_value(module_, array.length()) != 0,
                     "an array needs an element type and a positive constant length");
    }
    case Op::TypeRuntimeArray:
    case Op::TypeStruct:
      return require(std::ranges::all_of(inst_.args(), [&](Id id) { return is_member_type(id); }),
                     "a member is not a type that holds data");
    case Op::TypeFunction:
      return require(std::ranges::all_of(inst_.args(), [&](Id id) { return is_type(id); }),
                     "an operand is not a type");
    case Op::TypePointer:
      return require(is_type(PointerType(inst_).pointee()), "the pointee is not a type");
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV:
    case Op::TypeVectorIdEXT:
    case Op::TypeNodePayloadArrayAMDX:
    case Op::TypeTensorARM: return require(is_member_type(inst_[0]), "the component is not a type");
    default: return nullptr;
  }
}

bool TypeChecker::is_member_type(Id id) const {
  return is_type(id) && module_.op(id) != Op::TypeVoid;
}

const char* type_fault(const Module& module, const Inst& inst, const Function* function,
                       bool relaxed) {
  return TypeChecker(module, inst, function, relaxed).fault(inst.op);
}

}  // namespace whittle::spirv
