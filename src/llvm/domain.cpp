#include "llvm/domain.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/ConstantRange.h>

#include "llvm/linkage.h"

namespace whittle::plugin {
namespace {

constexpr Domain::Member kNull = 0;

/// Bounds the cost of one load and of one intrinsic.
constexpr size_t kMaxCombinations = 256;

}  // namespace

Domain::Domain(uint32_t threshold, const GlobalSlots& globals, FunctionEscapes& escapes,
               const FunctionIndices& functions)
    : globals_(globals),
      escapes_(escapes),
      functions_(functions),
      wide_(core::WideIntegers::create()),
      sets_({.threshold = threshold, .wide = wide_.get()}),
      addresses_(kNull + 1) {}

core::Operation Domain::custom(Custom operation) {
  customs_.push_back(std::move(operation));
  return {.opcode = core::Opcode::kCustom, .detail = static_cast<uint32_t>(customs_.size() - 1)};
}

Domain::Member Domain::member(const llvm::APInt& integer) {
  return wide_->number(integer.getBitWidth(), {integer.getRawData(), integer.getNumWords()});
}

llvm::APInt Domain::integer(Member member, unsigned width) const {
  if (width <= core::kWordBits) return {width, member};
  return {width, wide_->words(width, member)};
}

Domain::Member Domain::member(const Address& address) {
  const auto [entry, is_new] = address_members_.try_emplace(
      {address.object, address.offsets.offset, address.offsets.stride, address.may_be_twin},
      addresses_.size());
  if (is_new) addresses_.push_back(address);
  return entry->second;
}

ValueSet Domain::allow_twins(ValueSet pointers) {
  if (pointers == ValueSet::kAnything) return pointers;
  Members all = members(pointers);
  for (Member& pointer : all) {
    if (pointer == kNull) continue;
    pointer = member({address(pointer).object, address(pointer).offsets, /*may_be_twin=*/true});
  }
  return sets_.make(all);
}

llvm::Function* Domain::function(Member member) const {
  return llvm::dyn_cast_if_present<llvm::Function>(address(member).object);
}

ValueSet Domain::set_of(llvm::Constant& constant) {
  llvm::Type* type = constant.getType();
  if (auto* number = llvm::dyn_cast<llvm::ConstantInt>(&constant); number && type->isIntegerTy()) {
    return sets_.constant(member(number->getValue()));
  }
  // In other address spaces an object may lie at null.
  if (!type->isPointerTy() || type->getPointerAddressSpace() != 0) return ValueSet::kAnything;
  if (constant.isNullValue()) return sets_.constant(kNull);
  if (auto* function = llvm::dyn_cast<llvm::Function>(&constant)) {
    return sets_.constant(
        member(Address{.object = function, .may_be_twin = may_have_stub(*function)}));
  }

  auto* step = llvm::dyn_cast<llvm::GEPOperator>(&constant);
  auto* table = llvm::dyn_cast<llvm::GlobalVariable>(step ? step->getPointerOperand() : &constant);
  if (table == nullptr || !globals_.is_table(*table)) return ValueSet::kAnything;
  Displacement displacement;
  if (step != nullptr &&
      !(displacement.add(*step, table->getDataLayout()) && displacement.terms.empty())) {
    return ValueSet::kAnything;
  }
  return sets_.constant(member(Address{table, {displacement.constant}}));
}

ValueSet Domain::set_of(const llvm::ConstantRange& range) {
  if (range.isEmptySet() || range.isFullSet() || range.isSizeLargerThan(sets_.threshold())) {
    return ValueSet::kAnything;
  }
  Members all;
  for (llvm::APInt value = range.getLower(); value != range.getUpper(); ++value) {
    all.push_back(member(value));
  }
  return sets_.make(all);
}

ValueSet Domain::initial_values(llvm::GlobalVariable& global, OffsetPattern offsets,
                                llvm::Type* type) {
  ValueSet all = ValueSet::kNothing;
  const bool is_bounded = all_initial_values(global, offsets, type, [&](llvm::Constant& value) {
    all = join(all, set_of(value));
    return all != ValueSet::kAnything;
  });
  return is_bounded ? all : ValueSet::kAnything;
}

ValueSet Domain::evaluate(core::Operation operation, std::span<const ValueSet> operands) {
  if (operation.opcode != core::Opcode::kCustom) return sets_.evaluate(operation, operands);
  const Custom& meaning = customs_[operation.detail];
  if (const auto* indexing = std::get_if<Index>(&meaning)) {
    const ValueSet found = index(*indexing, operands);
    return found == ValueSet::kAnything ? indexing->otherwise : found;
  }
  if (const auto* intrinsic = std::get_if<FoldIntrinsic>(&meaning)) {
    return fold(*intrinsic->call, operands);
  }
  if (std::holds_alternative<AllowTwins>(meaning)) return allow_twins(operands.front());
  if (operands.front() == ValueSet::kAnything) return ValueSet::kAnything;
  return compare(std::get<ComparePointers>(meaning), members(operands.front()), operands.back());
}

/// An unknown pointer that equals a known one may still belong to another object, so a comparison
/// only ever removes members.
ValueSet Domain::narrow(core::Operation operation, std::span<const ValueSet> operands,
                        uint32_t position, ValueSet result) {
  if (operation.opcode != core::Opcode::kCustom) {
    return sets_.narrow(operation, operands, position, result);
  }
  const auto* comparison = std::get_if<ComparePointers>(&customs_[operation.detail]);
  if (comparison == nullptr || operands[position] == ValueSet::kAnything ||
      !sets_.sole_member(result)) {
    return operands[position];
  }
  Members kept = members(operands[position]);
  llvm::erase_if(kept, [&](Member member) {
    const ValueSet outcome = compare(*comparison, member, operands[1 - position]);
    return sets_.sole_member(outcome) && outcome != result;
  });
  return sets_.make(kept);
}

void Domain::resolve(core::Operation site, ValueSet callee, core::Callees& callees) {
  llvm::CallBase& call = *std::get<IndirectCall>(customs_[site.detail]).call;
  if (callee == ValueSet::kAnything) {
    for (llvm::Function* target : escapes_.take_hidden_targets(*call.getCalledOperand())) {
      callees.exposed.push_back(functions_.at(target));
    }
    callees.returns_anything = true;
  }
  for (Member member : members(callee)) {
    if (member == kNull && !call.getFunction()->nullPointerIsDefined()) continue;
    llvm::Function* target = function(member);
    if (target != nullptr && !address(member).may_be_twin && is_transparent(*target) &&
        fits(call, *target)) {
      callees.entered.push_back(functions_.at(target));
      continue;
    }
    if (functions_.contains(target)) callees.exposed.push_back(functions_.at(target));
    callees.returns_anything = true;
  }
}

ValueSet Domain::index(const Index& operation, std::span<const ValueSet> operands) {
  if (operands.front() == ValueSet::kAnything) return ValueSet::kAnything;
  // A set keeps the addresses that it had earlier, so leave room for the pattern that follows them.
  const size_t limit = operation.loaded != nullptr ? kMaxCombinations : sets_.threshold() / 2;
  ValueSet all = ValueSet::kNothing;
  for (Member pointer : members(operands.front())) {
    const Address base = address(pointer);
    if (!llvm::isa_and_present<llvm::GlobalVariable>(base.object)) return ValueSet::kAnything;
    llvm::SmallVector<OffsetPattern> places{base.offsets.shifted(operation.displacement.constant)};
    for (auto [position, term] : llvm::enumerate(operation.displacement.terms)) {
      add_term(term, operands[1 + position], limit, places);
    }
    for (OffsetPattern place : places) {
      if (std::abs(place.offset) >= kMaxOffset) return ValueSet::kAnything;
      const Address target{base.object, place, base.may_be_twin};
      all = join(all, operation.loaded != nullptr ? load(target, operation.loaded)
                                                  : sets_.constant(member(target)));
    }
  }
  return all;
}

void Domain::add_term(const Displacement::Term& term, ValueSet indices, size_t limit,
                      llvm::SmallVectorImpl<OffsetPattern>& places) const {
  llvm::SmallVector<int64_t> distances;
  for (Member member : sets_.members(indices)) {
    const llvm::APInt index = integer(member, term.index->getType()->getIntegerBitWidth());
    if (index.abs().ult(kMaxOffset) && std::abs(index.getSExtValue() * term.scale) < kMaxOffset) {
      distances.push_back(index.getSExtValue() * term.scale);
    }
  }
  if (distances.empty() || distances.size() != sets_.members(indices).size() ||
      distances.size() * places.size() > limit) {
    for (OffsetPattern& place : places) place = place.spread(term.stride);
    return;
  }
  llvm::SmallVector<OffsetPattern> moved;
  for (OffsetPattern place : places) {
    for (int64_t distance : distances) moved.push_back(place.shifted(distance));
  }
  places = std::move(moved);
}

ValueSet Domain::load(const Address& address, llvm::Type* type) {
  const auto [entry, is_new] = loads_.try_emplace({member(address), type});
  if (is_new) {
    auto& table = *llvm::cast<llvm::GlobalVariable>(address.object);
    entry->second = initial_values(table, address.offsets, type);
    if (type->isPointerTy() && (address.may_be_twin || may_be_another_copy(table))) {
      entry->second = allow_twins(entry->second);
    }
  }
  return entry->second;
}

std::optional<bool> Domain::are_equal(Member a, Member b) const {
  const Address& left = address(a);
  const Address& right = address(b);
  if (left.offsets.stride != 0 || right.offsets.stride != 0) return std::nullopt;
  const bool has_null = a == kNull || b == kNull;
  if (!has_null && (left.may_be_twin || right.may_be_twin)) return std::nullopt;
  if (left.object == right.object) return a == b;
  if (left.offsets.offset != 0 || right.offsets.offset != 0) return std::nullopt;
  // Two symbols that another module defines may be aliases of each other there.
  if (!has_null && !left.object->hasExactDefinition() && !right.object->hasExactDefinition()) {
    return std::nullopt;
  }
  // LLVM knows which symbols may be null or be merged.
  llvm::Constant* null =
      llvm::Constant::getNullValue((a == kNull ? right : left).object->getType());
  const llvm::Constant* equal = llvm::ConstantFoldCompareInstruction(
      llvm::CmpInst::ICMP_EQ, a == kNull ? null : left.object, b == kNull ? null : right.object);
  return equal != nullptr && equal->isNullValue() ? std::optional(false) : std::nullopt;
}

ValueSet Domain::compare(ComparePointers operation, llvm::ArrayRef<Member> left, ValueSet right) {
  if (right == ValueSet::kAnything) return ValueSet::kAnything;
  Members outcomes;
  for (Member a : left) {
    for (Member b : sets_.members(right)) {
      const std::optional<bool> equal = are_equal(a, b);
      if (!equal) return ValueSet::kAnything;
      outcomes.push_back(*equal == operation.is_equality);
    }
  }
  return sets_.make(outcomes);
}

ValueSet Domain::fold(llvm::IntrinsicInst& call, std::span<const ValueSet> operands) {
  size_t combinations = 1;
  for (ValueSet operand : operands) combinations *= sets_.members(operand).size();
  if (combinations == 0 || combinations > kMaxCombinations) {
    const std::optional<llvm::ConstantRange> range = call.getRange();
    if (llvm::isa<llvm::CmpIntrinsic>(call)) {
      const unsigned width = call.getType()->getIntegerBitWidth();
      return sets_.make(
          Members{member(llvm::APInt::getAllOnes(width)), member({width, 0}), member({width, 1})});
    }
    return range ? set_of(*range) : ValueSet::kAnything;
  }
  ValueSet all = ValueSet::kNothing;
  for (size_t combination = 0; combination < combinations; ++combination) {
    llvm::SmallVector<llvm::Constant*, 3> arguments;
    size_t rest = combination;
    for (auto [operand, argument] : llvm::zip_equal(operands, call.args())) {
      const std::span<const Member> choices = sets_.members(operand);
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
