#include "llvm/domain.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ConstantFold.h>

namespace whittle::plugin {
namespace {

/// Bounds the cost of one intrinsic.
constexpr size_t kMaxCombinations = 256;

/// The symbol that an address lies in, if it names one place for all time and all threads.
llvm::GlobalObject* fixed_symbol(const Object& object) {
  auto* symbol = llvm::dyn_cast_if_present<llvm::GlobalObject>(object.origin);
  return symbol != nullptr && !symbol->isThreadLocal() ? symbol : nullptr;
}

/// LLVM knows which symbols may be null or be merged.
bool are_distinct(llvm::Constant& a, llvm::Constant& b) {
  const llvm::Constant* equal =
      llvm::ConstantFoldCompareInstruction(llvm::CmpInst::ICMP_EQ, &a, &b);
  return equal != nullptr && equal->isNullValue();
}

bool is_never_null(const Address& address, const Object& object) {
  if (object.origin == nullptr || address.offsets.low() < 0) return false;
  auto* symbol = llvm::dyn_cast<llvm::GlobalObject>(object.origin);
  return symbol == nullptr ||
         are_distinct(*symbol, *llvm::Constant::getNullValue(symbol->getType()));
}

}  // namespace

Domain::Domain(const llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
               uint32_t threshold, const FunctionIndices& functions)
    : Lattice(module.getDataLayout(), threshold),
      functions_(functions),
      memory_(*this),
      ranges_(analyses) {}

core::Operation Domain::custom(Custom operation) {
  customs_.push_back(operation);
  return {.opcode = core::Opcode::kCustom, .detail = static_cast<uint32_t>(customs_.size() - 1)};
}

core::Operation Domain::effect(Effect effect) {
  effects_.push_back(std::move(effect));
  return {.opcode = core::Opcode::kCustom, .detail = static_cast<uint32_t>(effects_.size() - 1)};
}

/// An integer that has met no set by now is free to be the other arm of a select, or else 0.
ValueSet Domain::evaluate(core::Operation operation, std::span<const ValueSet> operands) {
  const Custom* meaning =
      operation.opcode == core::Opcode::kCustom ? &customs_[operation.detail] : nullptr;
  if (const auto* comparison = std::get_if<ComparePointers>(meaning)) {
    return compare(*comparison, pointers().members(operands.front()), operands.back());
  }
  llvm::SmallVector<ValueSet, 3> defined(operands.begin(), operands.end());
  if (operation.opcode == core::Opcode::kSelect &&
      (defined[1] == kUndefined || defined[2] == kUndefined)) {
    return join(defined[1], defined[2]);
  }
  for (ValueSet& operand : defined) {
    if (operand == kUndefined) operand = sets().constant(0);
  }
  if (meaning == nullptr) return sets().evaluate(operation, defined);
  return fold(*std::get<FoldIntrinsic>(*meaning).call, defined);
}

/// An unknown pointer that equals a known one may still belong to another object, so a comparison
/// only ever removes members.
ValueSet Domain::narrow(core::Operation operation, std::span<const ValueSet> operands,
                        uint32_t position, ValueSet result) {
  if (result == kUndefined || llvm::is_contained(operands, kUndefined)) return operands[position];
  if (operation.opcode != core::Opcode::kCustom) {
    return sets().narrow(operation, operands, position, result);
  }
  const auto* comparison = std::get_if<ComparePointers>(&customs_[operation.detail]);
  if (comparison == nullptr || operands[position] == ValueSet::kAnything ||
      !sets().sole_member(result)) {
    return operands[position];
  }
  PointerSets::Members kept = pointers().members(operands[position]);
  llvm::erase_if(kept, [&](Member member) {
    const ValueSet outcome = compare(*comparison, member, operands[1 - position]);
    return sets().sole_member(outcome) && outcome != result;
  });
  return pointers().subset(kept);
}

void Domain::resolve(core::Operation site, ValueSet callee, core::Callees& callees) {
  const llvm::CallBase& call = *std::get<IndirectCall>(customs_[site.detail]).call;
  callees.returns_anything = callee == kUndefined;
  for (const Address& address : usable_addresses(callee, call, *this)) {
    if (const llvm::Function* target = entered_through(address, call, objects())) {
      callees.entered.push_back(functions_.at(target));
    } else {
      objects().escape(address.object);
      callees.returns_anything = true;
    }
  }
}

ValueSet Domain::perform(core::Operation operation, std::span<const ValueSet> operands,
                         std::vector<uint32_t>& watched) {
  return plugin::perform(effects_[operation.detail], operands, *this, memory_, ranges_, watched);
}

void Domain::settle(core::StateChanges& changes) {
  std::vector<llvm::Function*> exposed;
  memory_.settle(changes.signals, exposed);
  for (const llvm::Function* function : exposed) {
    if (!function->isDeclaration()) changes.exposed.push_back(functions_.at(function));
  }
}

std::optional<bool> Domain::are_equal(const Address& left, const Address& right) {
  if (left == Address{} && right == Address{}) return true;
  if (left == Address{} || right == Address{}) {
    const Address& other = left == Address{} ? right : left;
    return is_never_null(other, objects()[other.object]) ? std::optional(false) : std::nullopt;
  }
  llvm::GlobalObject* first = fixed_symbol(objects()[left.object]);
  llvm::GlobalObject* second = fixed_symbol(objects()[right.object]);
  if (first == nullptr || second == nullptr || left.may_be_twin || right.may_be_twin ||
      !left.offsets.is_exact() || !right.offsets.is_exact()) {
    return std::nullopt;
  }
  if (first == second) return left.offsets == right.offsets;
  if (left.offsets != Offsets() || right.offsets != Offsets()) return std::nullopt;
  // Two symbols that another module defines may be aliases of each other there.
  if (!first->hasExactDefinition() && !second->hasExactDefinition()) return std::nullopt;
  return are_distinct(*first, *second) ? std::optional(false) : std::nullopt;
}

ValueSet Domain::compare(ComparePointers operation, llvm::ArrayRef<Member> left, ValueSet right) {
  if (left.empty() || !PointerSets::is_pointer_set(right)) return ValueSet::kAnything;
  Members outcomes;
  for (Member b : pointers().members(right)) {
    for (Member a : left) {
      const std::optional<bool> equal = are_equal(pointers().address(a), pointers().address(b));
      if (!equal) return ValueSet::kAnything;
      outcomes.push_back(*equal == operation.is_equality);
    }
  }
  return sets().make(outcomes);
}

ValueSet Domain::fold(llvm::IntrinsicInst& call, std::span<const ValueSet> operands) {
  size_t combinations = 1;
  for (ValueSet operand : operands) combinations *= sets().members(operand).size();
  if (combinations == 0 || combinations > kMaxCombinations) {
    const std::optional<llvm::ConstantRange> range = call.getRange();
    if (llvm::isa<llvm::CmpIntrinsic>(call)) {
      const unsigned width = call.getType()->getIntegerBitWidth();
      return sets().make(
          Members{member(llvm::APInt::getAllOnes(width)), member({width, 0}), member({width, 1})});
    }
    return range ? set_of(*range) : ValueSet::kAnything;
  }
  ValueSet all = ValueSet::kNothing;
  for (size_t combination = 0; combination < combinations; ++combination) {
    llvm::SmallVector<llvm::Constant*, 3> arguments;
    size_t rest = combination;
    for (auto [operand, argument] : llvm::zip_equal(operands, call.args())) {
      const std::span<const Member> choices = sets().members(operand);
      const unsigned width = argument->getType()->getIntegerBitWidth();
      const llvm::APInt choice = integer(choices[rest % choices.size()], width);
      arguments.push_back(llvm::ConstantInt::get(argument->getType(), choice));
      rest /= choices.size();
    }
    llvm::Constant* result = llvm::ConstantFoldCall(&call, call.getCalledFunction(), arguments);
    all = join(all, result != nullptr ? set_of(*result) : ValueSet::kAnything);
  }
  return all;
}

}  // namespace whittle::plugin
