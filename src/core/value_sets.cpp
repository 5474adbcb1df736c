#include "core/value_sets.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "core/value_samples.h"

namespace whittle::core {
namespace {

constexpr ValueSet kNothing = ValueSet::kNothing;
constexpr ValueSet kAnything = ValueSet::kAnything;

enum SelectOperand : uint32_t { kCondition, kIfTrue, kIfFalse };

void sort_unique(std::vector<uint64_t>& members) {
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
}

/// The operation that gives the operand at `position` from the result and the other operand.
std::optional<Operation> inverse(Operation operation, uint32_t position) {
  const uint32_t width = operation.width;
  switch (operation.opcode) {
    case Opcode::kAdd: return Operation{Opcode::kSub, width};
    case Opcode::kSub: return Operation{position == 0 ? Opcode::kAdd : Opcode::kSub, width};
    case Opcode::kXor: return operation;
    case Opcode::kZeroExtend:
    case Opcode::kSignExtend:
      if (operation.detail < width) return std::nullopt;
      return Operation{Opcode::kZeroExtend, operation.detail, width};
    default: return std::nullopt;
  }
}

}  // namespace

ValueSets::ValueSets(Options options) : options_(options), starts_(3, 0), memos_(1 << kMemoBits) {
  static constexpr std::array<Member, 4> kSmallest{0, 1, 2, 3};
  const std::span<const Member> smallest = kSmallest;
  table_.reset(0);
  booleans_[0] = intern(smallest.first(1));
  booleans_[1] = intern(smallest.subspan(1, 1));
  all_of_width_[0] = intern(smallest.first(2));
  all_of_width_[1] = intern(smallest);
}

ValueSet ValueSets::intern(std::span<const Member> ascending) {
  if (ascending.empty()) return kNothing;
  uint32_t hash = 1;
  for (Member member : ascending) hash = hash_word(hash_word(hash, member >> 32), member);
  ValueSet& set = table_.leader(
      hash, [&](ValueSet other) { return std::ranges::equal(members(other), ascending); });
  if (set == kNothing) {
    set = static_cast<ValueSet>(starts_.size() - 1);
    pool_.insert(pool_.end(), ascending.begin(), ascending.end());
    starts_.push_back(pool_.size());
  }
  return set;
}

ValueSet ValueSets::bounded(std::span<const Member> ascending) {
  return ascending.size() < threshold() ? intern(ascending) : kAnything;
}

ValueSet ValueSets::constant(Member member) { return bounded({&member, 1}); }

ValueSet ValueSets::make(std::span<const Member> members) {
  results_.assign(members.begin(), members.end());
  sort_unique(results_);
  return bounded(results_);
}

ValueSet ValueSets::intern_cases(std::span<const Member> cases) {
  results_.assign(cases.begin(), cases.end());
  sort_unique(results_);
  return intern(results_);
}

Operation ValueSets::keep(uint32_t width, std::span<const Member> cases) {
  return {Opcode::kKeep, width, static_cast<uint32_t>(intern_cases(cases))};
}

Operation ValueSets::drop(uint32_t width, std::span<const Member> cases) {
  return {Opcode::kDrop, width, static_cast<uint32_t>(intern_cases(cases))};
}

ValueSet ValueSets::unite(ValueSet a, ValueSet b) {
  results_.clear();
  std::ranges::set_union(members(a), members(b), std::back_inserter(results_));
  if (results_.size() == members(a).size()) return a;
  if (results_.size() == members(b).size()) return b;
  return bounded(results_);
}

bool ValueSets::contains(ValueSet set, Member member) const {
  return set == kAnything || std::ranges::binary_search(members(set), member);
}

bool ValueSets::overlap(ValueSet a, ValueSet b) const {
  if (a == kAnything) return b != kNothing;
  return std::ranges::any_of(members(a), [&](Member member) { return contains(b, member); });
}

ValueSet ValueSets::spelled_out(ValueSet set, uint32_t width) const {
  return set == kAnything && width <= std::size(all_of_width_) ? all_of_width_[width - 1] : set;
}

template <typename Answer>
ValueSet ValueSets::memoized(Operation operation, std::span<const ValueSet> operands,
                             uint32_t position, ValueSet result, const Answer& answer) {
  const std::array question{
      uint32_t(operation.opcode), operation.width, operation.detail, uint32_t(operands.front()),
      uint32_t(operands.back()),  position,        uint32_t(result)};
  uint32_t hash = 0;
  for (uint32_t word : question) hash = hash_word(hash, word);
  Memo& memo = memos_[hash >> (32 - kMemoBits)];
  if (memo.question != question) memo = {question, answer()};
  return memo.answer;
}

ValueSet ValueSets::evaluate(Operation operation, std::span<const ValueSet> operands) {
  switch (operation.opcode) {
    case Opcode::kCustom: return kAnything;
    case Opcode::kKeep:
    case Opcode::kDrop: return filter(operation, operands.front());
    case Opcode::kSelect:
      return join(contains(operands[kCondition], 1) ? operands[kIfTrue] : kNothing,
                  contains(operands[kCondition], 0) ? operands[kIfFalse] : kNothing);
    default:
      return memoized(operation, operands, kNone, kNothing, [&] {
        return combine(operation, operands.front(),
                       is_cast(operation.opcode) ? booleans_[0] : operands.back());
      });
  }
}

ValueSet ValueSets::filter(Operation operation, ValueSet operand) {
  const auto cases = static_cast<ValueSet>(operation.detail);
  const bool keeps = operation.opcode == Opcode::kKeep;
  if (operand == kAnything && keeps) return members(cases).size() < threshold() ? cases : kAnything;
  operand = spelled_out(operand, operation.width);
  if (operand == kAnything) return kAnything;
  results_.clear();
  for (Member member : members(operand)) {
    if (contains(cases, member) == keeps) results_.push_back(member);
  }
  return bounded(results_);
}

ValueSet ValueSets::combine(Operation operation, ValueSet left, ValueSet right) {
  left = spelled_out(left, operation.width);
  right = spelled_out(right, operation.width);
  results_.clear();
  if (left != kAnything && right != kAnything) {
    for (Member a : members(left)) {
      for (Member b : members(right)) {
        if (!add_result(operation, a, b)) return kAnything;
      }
    }
    return intern(results_);
  }

  if (left == right || operation.width > kWordBits) return kAnything;
  const uint32_t position = left == kAnything ? 0 : 1;
  for (Member other : members(position == 0 ? right : left)) {
    samples_.clear();
    if (!sample_operand(operation, position, other, threshold(), samples_)) return kAnything;
    for (Member sample : samples_) {
      const bool is_bounded = position == 0 ? add_result(operation, sample, other)
                                            : add_result(operation, other, sample);
      if (!is_bounded) return kAnything;
    }
  }
  return intern(results_);
}

Computed<ValueSets::Member> ValueSets::compute(Operation operation, Member left,
                                               Member right) const {
  if (operation.width <= kWordBits && result_width(operation) <= kWordBits) {
    return Arithmetic<Member>(operation.width).compute(operation, left, right);
  }
  if (options_.wide == nullptr) return {Outcome::kAnything};
  return options_.wide->compute(operation, left, right);
}

/// Adds to `results_`, which stays sorted. Returns false once the result is "anything".
bool ValueSets::add_result(Operation operation, Member left, Member right) {
  const auto [outcome, value] = compute(operation, left, right);
  if (outcome != Outcome::kValue) return outcome == Outcome::kTraps && options_.division_traps;
  const auto place = std::ranges::lower_bound(results_, value);
  if (place != results_.end() && *place == value) return true;
  results_.insert(place, value);
  const bool is_either_boolean = results_.size() == 2 && result_width(operation) == 1;
  return results_.size() < threshold() && !is_either_boolean;
}

ValueSet ValueSets::narrow(Operation operation, std::span<const ValueSet> operands,
                           uint32_t position, ValueSet result) {
  if (result == kAnything || operation.opcode > Opcode::kSelect) return operands[position];
  if (operation.opcode == Opcode::kSelect) return narrow_select(operands, position, result);
  return memoized(operation, operands, position, result,
                  [&] { return narrow_arithmetic(operation, operands, position, result); });
}

ValueSet ValueSets::narrow_arithmetic(Operation operation, std::span<const ValueSet> operands,
                                      uint32_t position, ValueSet result) {
  const ValueSet operand = operands[position];
  const ValueSet other = is_cast(operation.opcode) ? booleans_[0] : operands[1 - position];
  ValueSet possible = spelled_out(operand, operation.width);
  if (possible == kAnything) possible = candidates(operation, position, other, result);
  if (possible == kAnything) return operand;
  kept_.clear();
  for (size_t i = 0; i < members(possible).size(); ++i) {
    const Member member = members(possible)[i];
    const ValueSet alone = intern({&member, 1});
    const ValueSet outcome =
        position == 0 ? combine(operation, alone, other) : combine(operation, other, alone);
    if (overlap(outcome, result)) kept_.push_back(member);
  }
  return bounded(kept_);
}

ValueSet ValueSets::narrow_select(std::span<const ValueSet> operands, uint32_t position,
                                  ValueSet result) {
  const auto may_choose = [&](SelectOperand arm) {
    return contains(operands[kCondition], arm == kIfTrue) && overlap(operands[arm], result);
  };
  if (position == kCondition) {
    return join(may_choose(kIfTrue) ? constant(1) : kNothing,
                may_choose(kIfFalse) ? constant(0) : kNothing);
  }
  if (may_choose(position == kIfTrue ? kIfFalse : kIfTrue)) return operands[position];
  if (operands[position] == kAnything) return result;
  kept_.clear();
  std::ranges::set_intersection(members(operands[position]), members(result),
                                std::back_inserter(kept_));
  return bounded(kept_);
}

/// A set that holds each value of an unknown operand for which the operation can give `result`.
ValueSet ValueSets::candidates(Operation operation, uint32_t position, ValueSet other,
                               ValueSet result) {
  if (other == kAnything) return kAnything;
  if (const std::optional<Operation> undo = inverse(operation, position)) {
    const bool is_subtrahend = operation.opcode == Opcode::kSub && position == 1;
    return is_subtrahend ? combine(*undo, other, result) : combine(*undo, result, other);
  }
  const std::optional<Member> truth = sole_member(result);
  if (!truth) return kAnything;
  switch (operation.opcode) {
    case Opcode::kEqual: return *truth == 1 ? other : kAnything;
    case Opcode::kNotEqual: return *truth == 0 ? other : kAnything;
    case Opcode::kULess:
    case Opcode::kULessEqual:
    case Opcode::kSLess:
    case Opcode::kSLessEqual:
      if (operation.width > kWordBits) return kAnything;
      samples_.clear();
      for (Member bound : members(other)) {
        if (!solve_comparison(operation, position, bound, *truth == 1, threshold(), samples_)) {
          return kAnything;
        }
      }
      return make(samples_);
    default: return kAnything;
  }
}

}  // namespace whittle::core
