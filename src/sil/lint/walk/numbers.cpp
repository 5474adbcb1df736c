#include "sil/lint/walk/numbers.h"

#include <algorithm>
#include <array>
#include <bit>

#include "sil/ir/scan.h"

namespace whittle::sil::lint {
namespace {

/// A moving counter has passed this, and a remainder by at most this comes back often.
constexpr int64_t kSmallNumber = 1024;

template <typename T>
T* base_of(T* number) {
  return number->kind == Term::Kind::Integer ? number->base : number;
}

int64_t offset_of(const Term* number) {
  return number->kind == Term::Kind::Integer ? number->offset : 0;
}

bool is_small(const Term* number) {
  return number->is_constant() && number->offset >= -kSmallNumber && number->offset <= kSmallNumber;
}

bool is_count(Term* number) { return base_of(number) && base_of(number)->is_count; }

int64_t wrapping_sum(int64_t left, uint64_t right) {
  return static_cast<int64_t>(static_cast<uint64_t>(left) + right);
}

std::optional<uint64_t> fold(std::string_view operation, uint64_t left, uint64_t right) {
  const bool can_divide = static_cast<int64_t>(left) >= 0 && static_cast<int64_t>(right) > 0;
  if (operation.ends_with("mul")) return left * right;
  if (operation == "and") return left & right;
  if (operation == "or") return left | right;
  if (operation == "xor") return left ^ right;
  if (operation == "shl" && right < 64) return left << right;
  if (operation == "lshr" && right < 64) return left >> right;
  if (operation == "ashr" && right < 64) return static_cast<int64_t>(left) >> right;
  if (operation.ends_with("div") && can_divide) return left / right;
  if (operation.ends_with("rem") && can_divide) return left % right;
  return {};
}

bool is_conversion(std::string_view operation) {
  for (const std::string_view start :
       {"trunc", "zext", "sext", "assumeNonNegative", "ptrtoint", "inttoptr"}) {
    if (operation.starts_with(start)) return true;
  }
  return false;
}

bool is_arithmetic(std::string_view operation) {
  for (const std::string_view name : {"mul", "smul", "umul", "sdiv", "udiv", "srem", "urem", "and",
                                      "or", "xor", "shl", "lshr", "ashr"}) {
    if (operation == name) return true;
  }
  return false;
}

}  // namespace

Term* Numbers::offset_from(Term* base, int64_t offset) {
  if (base && offset == 0) return base;
  Term*& sum = sums_[{base, offset}];
  if (!sum) {
    sum = heap_.make(Term::Kind::Integer);
    sum->base = base;
    sum->offset = offset;
    sum->is_counted = false;
    sum->lineage.size = Size::Small;
  }
  return sum;
}

Term* Numbers::apply(std::string_view operation, Term* left, Term* right) {
  Term*& result = applications_[{operation, left, right}];
  if (result) return result;
  result = heap_.uncounted();
  result->is_count = (left && is_count(left)) || (right && is_count(right));
  return result;
}

bool Numbers::is_moving(const Term* number) {
  return base_of(number) && base_of(number)->is_moving;
}

std::optional<int64_t> Numbers::difference(const Term* left, const Term* right) {
  if (base_of(left) != base_of(right)) return {};
  return wrapping_sum(offset_of(left), -static_cast<uint64_t>(offset_of(right)));
}

Term* Numbers::moving() {
  Term* number = heap_.uncounted();
  number->is_moving = true;
  return number;
}

Term* Numbers::add(Term* left, Term* right) {
  Term* base = base_of(left) ? base_of(left) : base_of(right);
  if (base_of(left) && base_of(right)) {
    const auto [first, second] = std::minmax({base_of(left), base_of(right)}, std::less());
    base = apply("add", first, second);
    base->is_moving |= first->is_moving || second->is_moving;
  }
  return offset_from(base, wrapping_sum(offset_of(left), offset_of(right)));
}

Term* Numbers::subtract(Term* left, Term* right) {
  Term* base = base_of(left);
  if (base == base_of(right)) {
    base = nullptr;
  } else if (base_of(right)) {
    base = apply("sub", base, base_of(right));
    base->is_moving |= is_moving(left) != is_moving(right);
  }
  return offset_from(base, wrapping_sum(offset_of(left), -static_cast<uint64_t>(offset_of(right))));
}

Term* Numbers::identity(Term* key) {
  if (key->kind != Term::Kind::Aggregate) return key;
  if (key->parts.size() == 1 && !key->base) return identity(key->parts.front().term);
  Term* combined = apply(key->tag, key->base);
  for (const Part& part : key->parts) {
    Term* next = identity(part.term);
    const bool moves = combined->is_moving || is_moving(next);
    combined = apply("pair", combined, next);
    combined->is_moving = moves;
  }
  return combined;
}

std::optional<bool> Numbers::truth(const Term* condition) {
  if (condition->is_constant()) return condition->offset != 0;
  if (!condition->negation_of) return condition->truth;
  const std::optional<bool> opposite = truth(condition->negation_of);
  return opposite ? std::optional(!*opposite) : std::nullopt;
}

std::optional<bool> Numbers::likelihood(const Term* condition) {
  if (!condition->negation_of) return condition->likely;
  const std::optional<bool> opposite = likelihood(condition->negation_of);
  return opposite ? std::optional(!*opposite) : std::nullopt;
}

void Numbers::assume(Term* condition, bool value) {
  if (truth(condition)) return;
  if (condition->negation_of) {
    assume(condition->negation_of, !value);
  } else {
    condition->truth = value;
  }
}

Term* Numbers::negate(Term* condition) {
  if (const auto known = truth(condition)) return constant(!*known);
  if (condition->negation_of) return condition->negation_of;
  Term* negation = apply("not", condition);
  negation->negation_of = condition;
  return negation;
}

Term* Numbers::are_equal(Term* left, Term* right) {
  if (base_of(left) == base_of(right)) return constant(left == right);
  // A counter meets a fixed number only once, but may equal what each trip reads anew.
  const auto is_fixed = [&](Term* number) {
    return !base_of(number) || base_of(number)->seen_at < navigator_.long_trip();
  };
  if ((is_moving(left) && is_fixed(right)) || (is_fixed(left) && is_moving(right)))
    return constant(false);
  const auto [first, second] = std::minmax({left, right}, std::less());
  Term* condition = apply("eq", first, second);
  condition->likely = false;
  return condition;
}

Term* Numbers::is_less(Term* left, Term* right, bool is_signed) {
  if (left->is_constant() && right->is_constant() && !is_signed)
    return constant(static_cast<uint64_t>(left->offset) < static_cast<uint64_t>(right->offset));
  if (base_of(left) == base_of(right)) return constant(offset_of(left) < offset_of(right));
  if (is_moving(left) && is_small(right)) return constant(false);
  if (is_small(left) && is_moving(right)) return constant(true);
  Term* condition = apply(is_signed ? "slt" : "ult", left, right);
  if (left->is_constant() != right->is_constant()) condition->likely = left->is_constant();
  return condition;
}

Term* Numbers::compare(std::string_view predicate, Term* left, Term* right) {
  if (predicate == "eq") return are_equal(left, right);
  if (predicate == "ne") return negate(are_equal(left, right));
  const bool is_signed = predicate.starts_with('s');
  if (predicate.ends_with("lt")) return is_less(left, right, is_signed);
  if (predicate.ends_with("gt")) return is_less(right, left, is_signed);
  if (predicate.ends_with("ge")) return negate(is_less(left, right, is_signed));
  return negate(is_less(right, left, is_signed));
}

Term* Numbers::logic(std::string_view operation, Term* left, Term* right) {
  if (truth(left)) std::swap(left, right);
  const std::optional<bool> known = truth(right);
  if (!known) return apply(operation, left, right);
  if (operation == "xor") return *known ? negate(left) : left;
  return *known == (operation == "and") ? left : constant(*known);
}

Term* Numbers::small_remainder(Term* dividend, int64_t divisor) {
  has_guessed_ = true;
  // Within one trip, `i` and `i + 1` have to stay apart.
  const int64_t first =
      first_offsets_.try_emplace(base_of(dividend), offset_of(dividend)).first->second;
  const int64_t step = wrapping_sum(offset_of(dividend), -static_cast<uint64_t>(first)) % divisor;
  // Code mostly asks for the remainder 0, so that meets more of the other guesses.
  constexpr std::array kTurns = {0, 0, -1, 1, 0, 2, -2};
  const int64_t turn = kTurns[walk_number_ % kTurns.size()];
  return constant(((turn + step) % divisor + divisor) % divisor);
}

Term* Numbers::arithmetic(std::string_view operation, Term* left, Term* right) {
  if (left->is_constant() && right->is_constant()) {
    if (const auto folded = fold(operation, left->offset, right->offset))
      return constant(static_cast<int64_t>(*folded));
  }
  if (is_small(right) && right->offset > 0) {
    if (operation.ends_with("rem")) return small_remainder(left, right->offset);
    if (operation == "and" && is_moving(left) && std::has_single_bit(uint64_t(right->offset) + 1))
      return small_remainder(left, right->offset + 1);
  }
  Term* result = apply(operation, left, right);
  const bool scales = operation.ends_with("mul") || operation.ends_with("div") ||
                      operation.ends_with("shr") || operation == "shl" ||
                      (operation == "and" && right->is_constant() && (right->offset & 1) != 0);
  // `i & (i - 1)` is zero only at the powers of two.
  const bool clears_a_bit = operation == "and" && base_of(left) == base_of(right);
  result->is_moving |= (scales || clears_a_bit) &&
                       (is_moving(left) || (operation.ends_with("mul") && is_moving(right)));
  return result;
}

Term* Numbers::widen(Term* sum) {
  // One function may count for two containers, so each chain of calls has its own record.
  size_t site = 0;
  for (const Site* at = &heap_.here; at; at = at->caller)
    boost::hash_combine(site, at->instruction);
  FirstSum& first = first_sums_[site];
  const uint32_t trip = navigator_.long_trip();
  if (trip == 0 || first.trip == trip) return sum;
  if (navigator_.is_in_earlier_trip(first.trip) && first.sum != sum &&
      base_of(first.sum) == base_of(sum) && !is_moving(sum))
    sum = moving();
  first = {trip, sum};
  return sum;
}

Term* Numbers::evaluate(const Instruction& builtin, std::span<Term* const> operands) {
  if (operands.empty()) return nullptr;
  const std::string_view name = builtin.quoted();
  const std::string_view operation =
      name.starts_with("stringObjectOr") ? "or" : name.substr(0, name.find('_'));
  const auto unchecked = [&](Term* result) {
    return heap_.aggregate({{Key::position(0), result}, {Key::position(1), constant(false)}});
  };
  Term* left = operands.front();
  if (is_conversion(operation) || name.starts_with("int_expect")) return left;
  if (name.find("_checked_trunc") != npos) return unchecked(left);
  if (operands.size() < 2) return nullptr;

  Term* right = operands[1];
  Term* result = nullptr;
  if (operation == "cmp") {
    const std::string_view rest = name.substr(operation.size() + 1);
    result = compare(rest.substr(0, rest.find('_')), left, right);
  } else if (name.ends_with("_Int1") && is_arithmetic(operation)) {
    result = logic(operation, left, right);
  } else if (operation == "add" || operation == "sadd" || operation == "uadd") {
    result = widen(add(left, right));
  } else if (operation == "sub" || operation == "ssub" || operation == "usub") {
    result = widen(subtract(left, right));
  } else if (is_arithmetic(operation)) {
    result = arithmetic(operation, left, right);
  }
  return result && name.find("_with_overflow") != npos ? unchecked(result) : result;
}

}  // namespace whittle::sil::lint
