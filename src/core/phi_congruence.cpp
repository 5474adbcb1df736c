#include "core/phi_congruence.h"

#include <algorithm>
#include <numeric>

namespace whittle::core {
namespace {

/// A difference crosses one back edge a round, so a chain of n phis could take n rounds.
constexpr int kMaxRounds = 24;

/// The one value among `values`, less kNone; kNone if there are several or none.
uint32_t sole_value(std::span<const uint32_t> values) {
  uint32_t sole = kNone;
  for (uint32_t value : values) {
    if (value == kNone || value == sole) continue;
    if (sole != kNone) return kNone;
    sole = value;
  }
  return sole;
}

}  // namespace

void PhiCongruence::reset(size_t value_count) {
  descriptions_.clear();
  operands_.clear();
  leaders_.resize(value_count);
  std::iota(leaders_.begin(), leaders_.end(), 0);
}

void PhiCongruence::add(Value value, uint64_t label, bool is_phi, std::span<const Value> operands) {
  descriptions_.push_back({label, value, static_cast<uint32_t>(operands_.size()),
                           static_cast<uint32_t>(operands.size()), is_phi});
  operands_.insert(operands_.end(), operands.begin(), operands.end());
  leaders_[value] = kNone;
}

void PhiCongruence::solve() {
  operand_leaders_.resize(operands_.size());
  for (int round = 0; round < kMaxRounds; ++round) {
    if (!number_all()) return;
  }
  // One round that assumes nothing of back edges is always right.
  for (const Description& description : descriptions_) {
    leaders_[description.value] = description.value;
  }
  number_all();
}

bool PhiCongruence::number_all() {
  table_.reset(descriptions_.size());
  bool changed = false;
  for (const Description& description : descriptions_) {
    const Value leader = number(description);
    changed |= leader != leaders_[description.value];
    leaders_[description.value] = leader;
  }
  return changed;
}

PhiCongruence::Value PhiCongruence::number(const Description& description) {
  uint32_t hash = hash_word(description.label >> 32, description.label);
  const uint32_t end = description.first_operand + description.operand_count;
  for (uint32_t i = description.first_operand; i < end; ++i) {
    operand_leaders_[i] = operands_[i] == kNone ? kNone : leaders_[operands_[i]];
    hash = hash_word(hash, operand_leaders_[i]);
  }
  const std::span<const Value> operands = operand_leaders(description);
  if (description.is_phi) {
    if (const Value sole = sole_value(operands); sole != kNone) return sole;
  }
  const Description*& first = table_.leader(hash, [&](const Description* other) {
    return other->label == description.label && other->is_phi == description.is_phi &&
           std::ranges::equal(operand_leaders(*other), operands);
  });
  if (first == nullptr) first = &description;
  return first->value;
}

std::span<const PhiCongruence::Value> PhiCongruence::operand_leaders(
    const Description& description) const {
  return std::span(operand_leaders_).subspan(description.first_operand, description.operand_count);
}

}  // namespace whittle::core
