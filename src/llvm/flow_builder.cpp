#include "llvm/flow_builder.h"

namespace whittle::plugin {
namespace {

constexpr uint32_t kMaxFields = 4;

/// The lanes of other vectors are packed, or have no sets.
bool has_plain_lanes(const llvm::FixedVectorType& vector) {
  const llvm::Type* lane = vector.getElementType();
  return lane->isPointerTy() || (lane->isIntegerTy() && lane->getIntegerBitWidth() >= 8 &&
                                 llvm::isPowerOf2_32(lane->getIntegerBitWidth()));
}

}  // namespace

uint32_t field_count(const llvm::Type* type) {
  if (type->isIntOrPtrTy()) return 1;
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const uint64_t count = type->isStructTy()                   ? type->getStructNumElements()
                         : type->isArrayTy()                  ? type->getArrayNumElements()
                         : vector && has_plain_lanes(*vector) ? vector->getNumElements()
                                                              : 0;
  return count <= kMaxFields ? count : 0;
}

llvm::Type* field_type(llvm::Type* type, uint32_t field) {
  return type->isIntOrPtrTy() ? type : llvm::GetElementPtrInst::getTypeAtIndex(type, field);
}

FlowValue FlowBuilder::add_fields(const llvm::Type* type, core::Literal literal) {
  const FlowValue first = code_.literals().size();
  for (uint32_t field = 0; field < field_count(type); ++field) code_.add_literal(literal);
  return first;
}

FlowValue FlowBuilder::define(const llvm::Instruction& instruction) {
  const FlowValue result = add_fields(instruction.getType(), core::Literal::kNothing);
  if (field_count(instruction.getType()) != 0) alias(instruction, result);
  return result;
}

FlowValue FlowBuilder::value(llvm::Value* operand) {
  if (const auto found = names_.values.find(operand); found != names_.values.end()) {
    return found->second;
  }
  llvm::Type* type = operand->getType();
  auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
  const FlowValue first = code_.literals().size();
  for (uint32_t field = 0; field < field_count(type); ++field) {
    llvm::Constant* part = constant == nullptr || type->isIntOrPtrTy()
                               ? constant
                               : constant->getAggregateElement(field);
    if (part == nullptr && constant != nullptr) domain_.objects().escape_all_in(*constant);
    code_.add_literal(part != nullptr ? domain_.set_of(*part)
                                      : domain_.unknown(*field_type(type, field)));
  }
  // What a branch shows of one `undef` says nothing of the next.
  if (constant == nullptr || llvm::isa<llvm::ConstantInt>(constant)) alias(*operand, first);
  return first;
}

bool FlowBuilder::is_unknown(llvm::Value* pointer) {
  ValueSet set = ValueSet::kAnything;
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(pointer)) {
    set = domain_.set_of(*constant);
  } else if (const auto found = names_.values.find(pointer); found != names_.values.end()) {
    set = code_.literals()[found->second];
  }
  return set == ValueSet::kAnything || set == domain_.pointers().outside();
}

void FlowBuilder::append_fields(llvm::Value* operand, FlowValues& values) {
  const uint32_t count = field_count(operand->getType());
  if (count == 0) return;
  const FlowValue first = value(operand);
  llvm::append_range(values, llvm::seq(first, first + count));
}

void FlowBuilder::append_pointers(llvm::Value* operand, FlowValues& values) {
  llvm::Type* type = operand->getType();
  if (type->isPointerTy() && is_unknown(operand)) return;
  for (uint32_t field = 0; field < field_count(type); ++field) {
    if (field_type(type, field)->isPointerTy()) values.push_back(value(operand) + field);
  }
}

void FlowBuilder::effect(Effect effect, llvm::ArrayRef<FlowValue> operands, FlowValue result) {
  code_.effect(result, domain_.effect(std::move(effect)), operands);
}

void FlowBuilder::escape(llvm::Value* operand) {
  FlowValues pointers;
  append_pointers(operand, pointers);
  if (!pointers.empty()) effect(effect::Escape{}, pointers);
}

}  // namespace whittle::plugin
