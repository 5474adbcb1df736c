#include "llvm/memory_lowering.h"

#include <llvm/IR/PatternMatch.h>

#include "llvm/memory/accesses.h"
#include "llvm/memory/allocation.h"

namespace whittle::plugin {
namespace {

constexpr unsigned kMaxFusedSteps = 8;
/// The low bits of an address that tell its alignment, and nothing of where it lies.
constexpr uint64_t kMaxAlignmentMask = 4095;

std::optional<core::Opcode> update_opcode(llvm::AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case llvm::AtomicRMWInst::Add: return core::Opcode::kAdd;
    case llvm::AtomicRMWInst::Sub: return core::Opcode::kSub;
    case llvm::AtomicRMWInst::And: return core::Opcode::kAnd;
    case llvm::AtomicRMWInst::Or: return core::Opcode::kOr;
    case llvm::AtomicRMWInst::Xor: return core::Opcode::kXor;
    default: return std::nullopt;
  }
}

/// Whether the user follows the `getelementptr` before it back to their root.
bool follows_path(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  return is_accessed_address(use) ||
         (llvm::isa<llvm::GetElementPtrInst>(user) && user->getType()->isPointerTy());
}

Length stored_length(llvm::Type* type, const llvm::DataLayout& layout) {
  const llvm::TypeSize size = layout.getTypeStoreSize(type);
  if (size.isScalable() || size.getFixedValue() >= kFar) return Length::unknown();
  return {static_cast<int64_t>(size.getFixedValue())};
}

int64_t field_offset(llvm::Type* type, uint32_t field, const llvm::DataLayout& layout) {
  auto* fields = llvm::dyn_cast<llvm::StructType>(type);
  if (fields != nullptr) return layout.getStructLayout(fields)->getElementOffset(field);
  llvm::Type* element = field_type(type, field);
  return field *
         (type->isVectorTy() ? layout.getTypeStoreSize(element) : layout.getTypeAllocSize(element));
}

/// Whether a value of `type` is loaded and stored a field at a time.
bool has_plain_fields(llvm::Type* type) {
  const auto has_set = [&](uint32_t field) { return field_type(type, field)->isIntOrPtrTy(); };
  return field_count(type) != 0 && llvm::all_of(llvm::seq(field_count(type)), has_set);
}

}  // namespace

void MemoryLowering::lower(llvm::AllocaInst& slot) {
  if (slot.getAddressSpace() != 0) return;
  Domain& domain = builder_.domain();
  builder_.alias(
      slot, builder_.code().add_literal(domain.pointers().single({domain.objects().of(slot)})));
}

void MemoryLowering::lower(llvm::GetElementPtrInst& step) {
  const unsigned depth = fused_depths_.lookup(step.getPointerOperand()) + 1;
  fused_depths_[&step] = depth;
  const bool is_root = depth == kMaxFusedSteps;
  if (is_root || !llvm::all_of(step.uses(), follows_path)) move(step, &step, std::nullopt);
  if (is_root) fused_depths_.erase(&step);
}

void MemoryLowering::lower_identity(llvm::CallBase& call) {
  if (const std::optional<ArrayMember> array = marked_array(call)) {
    return move(call, call.getArgOperand(0), array);
  }
  builder_.alias(call, builder_.value(call.getArgOperand(0)));
}

void MemoryLowering::move(llvm::Instruction& result, llvm::Value* pointer,
                          std::optional<ArrayMember> array) {
  std::optional<Path> path = path_to(pointer, result);
  if (!path) return;
  if (array) path->displacement.end_at_array(array->bytes);
  builder_.effect(effect::Move{std::move(path->displacement)}, path->operands,
                  builder_.define(result));
}

/// An integer can become the pointer again, unless it is only compared, or reduced to the
/// alignment or to a distance.
void MemoryLowering::lower(llvm::PtrToIntInst& cast) {
  namespace match = llvm::PatternMatch;
  llvm::Value* pointer = cast.getPointerOperand();
  if (!pointer->getType()->isPointerTy()) return builder_.escape(pointer);
  for (llvm::User* user : cast.users()) {
    const llvm::APInt* mask = nullptr;
    const bool is_alignment =
        match::match(user, match::m_And(match::m_Value(), match::m_APInt(mask))) &&
        mask->ule(kMaxAlignmentMask);
    if (!is_alignment && !llvm::isa<llvm::ICmpInst>(user) && !is_pointer_distance(*user)) {
      return builder_.escape(pointer);
    }
  }
}

void MemoryLowering::lower(llvm::LoadInst& load) {
  llvm::Type* type = load.getType();
  const llvm::DataLayout& layout = load.getDataLayout();
  const llvm::MDNode* range = load.getMetadata(llvm::LLVMContext::MD_range);
  const ValueSet declared =
      range != nullptr && type->isIntegerTy()
          ? builder_.domain().set_of(llvm::getConstantRangeFromMetadata(*range))
          : ValueSet::kAnything;
  const std::optional<Path> path = path_to(load.getPointerOperand(), load);
  if (!path) {
    if (declared == ValueSet::kAnything) return;
    const FlowValue members = builder_.code().add_literal(declared);
    return builder_.code().copy(builder_.define(load), members);
  }
  if (!has_plain_fields(type)) {
    return builder_.effect(effect::LoadBytes{path->displacement, stored_length(type, layout).most},
                           path->operands);
  }
  const FlowValue result = builder_.define(load);
  for (uint32_t field = 0; field < field_count(type); ++field) {
    Path part = *path;
    part.displacement.add(field_offset(type, field, layout));
    load_field(std::move(part), field_type(type, field), result + field, declared);
  }
}

void MemoryLowering::lower(llvm::StoreInst& store) {
  llvm::Value* stored = store.getValueOperand();
  llvm::Type* type = stored->getType();
  const llvm::DataLayout& layout = store.getDataLayout();
  const std::optional<Path> path = path_to(store.getPointerOperand(), store);
  if (!path) return builder_.escape(stored);
  if (!has_plain_fields(type)) {
    builder_.escape(stored);
    const Length length = stored_length(type, layout);
    auto* constant = length.unit == 0 ? llvm::dyn_cast<llvm::Constant>(stored) : nullptr;
    return builder_.effect(effect::StoreBytes{path->displacement, length, constant},
                           path->operands);
  }
  const FlowValue first = builder_.value(stored);
  for (uint32_t field = 0; field < field_count(type); ++field) {
    Path part = *path;
    part.displacement.add(field_offset(type, field, layout));
    store_field(std::move(part), field_type(type, field), first + field);
  }
}

void MemoryLowering::lower(llvm::AtomicRMWInst& update) {
  llvm::Type* type = update.getType();
  const std::optional<Path> path = path_to(update.getPointerOperand(), update);
  if (!path || !type->isIntOrPtrTy()) {
    for (llvm::Value* operand : update.operand_values()) builder_.escape(operand);
    return;
  }
  const FlowValue before = builder_.define(update);
  FlowValue after = builder_.value(update.getValOperand());
  load_field(*path, type, before);
  if (const std::optional<core::Opcode> opcode = update_opcode(update.getOperation())) {
    const FlowValue operand = std::exchange(after, builder_.code().add_value());
    builder_.code().compute(after, {*opcode, type->getIntegerBitWidth()}, {before, operand});
  } else if (update.getOperation() != llvm::AtomicRMWInst::Xchg) {
    after = builder_.code().add_unknown();
  }
  store_field(*path, type, after);
}

/// The result is the old value and whether the exchange took place.
void MemoryLowering::lower(llvm::AtomicCmpXchgInst& exchange) {
  llvm::Value* stored = exchange.getNewValOperand();
  const std::optional<Path> path = path_to(exchange.getPointerOperand(), exchange);
  if (!path || !stored->getType()->isIntOrPtrTy()) {
    for (llvm::Value* operand : exchange.operand_values()) builder_.escape(operand);
    return;
  }
  const FlowValue result = builder_.define(exchange);
  load_field(*path, stored->getType(), result);
  builder_.code().set_literal(result + 1, core::Literal::kAnything);
  store_field(*path, stored->getType(), builder_.value(stored));
}

/// Something that we do not see may read and write the same bytes, but no others.
void MemoryLowering::lower_volatile(llvm::Instruction& access) {
  const unsigned address =
      llvm::isa<llvm::StoreInst>(access) ? llvm::StoreInst::getPointerOperandIndex() : 0;
  for (const llvm::Use& operand : access.operands()) {
    if (operand.getOperandNo() != address) builder_.escape(operand);
  }
  const std::optional<Path> path = path_to(access.getOperand(address), access);
  if (!path) return;
  const Length length = stored_length(access.getAccessType(), access.getDataLayout());
  builder_.effect(effect::LoadBytes{path->displacement, length.most}, path->operands);
  builder_.effect(effect::StoreBytes{path->displacement, length, nullptr}, path->operands);
}

void MemoryLowering::lower_outside_call(llvm::CallBase& call) {
  if (lower_library_call(call)) return;
  for (const llvm::Use& operand : call.data_ops()) {
    const unsigned position = operand.getOperandNo();
    if (!operand->getType()->isPointerTy() || !call.isArgOperand(&operand) ||
        !call.doesNotCapture(position) || call.isInlineAsm() || call.isVolatile()) {
      builder_.escape(operand);
    } else if (!builder_.is_unknown(operand)) {
      const effect::Lend loan{.may_write = !call.onlyReadsMemory(position),
                              .goes_forward = library_function(call).has_value()};
      builder_.effect(loan, builder_.value(operand));
    }
  }
}

bool MemoryLowering::lower_library_call(llvm::CallBase& call) {
  const std::optional<LibraryCall> kind = classify(call);
  if (!kind) return false;
  const auto argument = [&](unsigned position) {
    return builder_.value(call.getArgOperand(position));
  };
  switch (*kind) {
    case LibraryCall::kAllocate:
    case LibraryCall::kAllocateZeroed:
      builder_.effect(effect::Allocate{&call, kind == LibraryCall::kAllocateZeroed}, {},
                      builder_.define(call));
      break;
    case LibraryCall::kReallocate: {
      const FlowValue old = argument(0);
      builder_.effect(effect::Allocate{&call, /*is_zeroed=*/false}, old, builder_.define(call));
      break;
    }
    case LibraryCall::kCopy:
    case LibraryCall::kFill:
      builder_.effect(
          kind == LibraryCall::kCopy ? Effect(effect::Copy{&call}) : effect::Fill{&call},
          {argument(0), argument(1), argument(2)});
      if (call.getType()->isPointerTy()) builder_.alias(call, argument(0));
      break;
    case LibraryCall::kFree:
    case LibraryCall::kCompare: break;
  }
  return true;
}

std::optional<MemoryLowering::Path> MemoryLowering::path_to(llvm::Value* pointer,
                                                            const llvm::Instruction& user) {
  llvm::SmallVector<const llvm::GEPOperator*, kMaxFusedSteps> steps;
  while (auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
    if (!llvm::isa<llvm::Constant>(step) && !fused_depths_.contains(step)) break;
    steps.push_back(step);
    pointer = step->getPointerOperand();
  }
  if (builder_.is_unknown(pointer)) return std::nullopt;
  const std::optional<ArrayMember> array = marked_array(*pointer);
  Path path{{*user.getFunction(), array && array->is_only_subscripted}, {builder_.value(pointer)}};
  for (const llvm::GEPOperator* step : llvm::reverse(steps)) path.displacement.add(*step);
  for (llvm::Value* index : path.displacement.indices())
    path.operands.push_back(builder_.value(index));
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(user)) path.displacement.end_at_access();
  return path;
}

void MemoryLowering::load_field(Path path, llvm::Type* type, FlowValue result, ValueSet otherwise) {
  builder_.effect(effect::Load{std::move(path.displacement), type, otherwise}, path.operands,
                  result);
}

void MemoryLowering::store_field(Path path, llvm::Type* type, FlowValue value) {
  path.operands.push_back(value);
  builder_.effect(effect::Store{std::move(path.displacement), type}, path.operands);
}

bool is_pointer_distance(const llvm::Value& value) {
  const auto* difference = llvm::dyn_cast<llvm::BinaryOperator>(&value);
  return difference != nullptr && difference->getOpcode() == llvm::Instruction::Sub &&
         difference->getType()->isIntegerTy() &&
         llvm::all_of(difference->operand_values(), llvm::IsaPred<llvm::PtrToIntInst>);
}

void MemoryLowering::lower_distance(llvm::BinaryOperator& difference) {
  const auto pointer = [&](unsigned side) {
    return builder_.value(
        llvm::cast<llvm::PtrToIntInst>(difference.getOperand(side))->getOperand(0));
  };
  builder_.effect(effect::Subtract{}, {pointer(0), pointer(1)});
}

}  // namespace whittle::plugin
