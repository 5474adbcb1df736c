#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>

#include <boost/unordered/unordered_flat_map.hpp>

#include "sil/lint/walk/heap.h"
#include "sil/lint/walk/navigator.h"

namespace whittle::sil::lint {

/// The integers and conditions of a walk. Equal expressions give the same term, so that two uses of
/// `rows[i + 1]` meet in one cell and one question gets one answer.
///
/// A walk makes only a few trips, but must show what the late ones do. So a number that changes
/// from trip to trip becomes *moving*: `i < 3` and `i == n / 2` are then false, since they hold on
/// few trips, while `i % 8` is the same on each, since its values come back.
class Numbers {
 public:
  /// Each walk to one goal has another `walk_number`, and takes other remainders.
  Numbers(Heap& heap, const Navigator& navigator, size_t walk_number)
      : heap_(heap), navigator_(navigator), walk_number_(walk_number) {}

  Term* constant(int64_t value) { return offset_from(nullptr, value); }
  /// The address of a string literal.
  Term* literal(std::string_view text) { return apply(text, nullptr); }
  /// A number that is moving from the start.
  Term* moving();
  Term* add(Term* left, Term* right);
  /// One term for all keys of a dictionary that are made of the same parts.
  Term* identity(Term* key);

  /// The result of an integer builtin such as `cmp_slt_Int64`, or null for any other.

  Term* evaluate(const Instruction& builtin, std::span<Term* const> operands);
  /// Tells that the loop in question starts a trip.
  void start_trip() { first_offsets_.clear(); }
  bool has_guessed() const { return has_guessed_; }

  static std::optional<bool> truth(const Term* condition);
  static std::optional<bool> likelihood(const Term* condition);
  static void assume(Term* condition, bool value);
  static bool is_moving(const Term* number);
  static std::optional<int64_t> difference(const Term* left, const Term* right);

 private:
  Term* offset_from(Term* base, int64_t offset);
  Term* apply(std::string_view operation, Term* left, Term* right = nullptr);
  Term* negate(Term* condition);
  Term* subtract(Term* left, Term* right);
  Term* are_equal(Term* left, Term* right);
  Term* is_less(Term* left, Term* right, bool is_signed);
  Term* compare(std::string_view predicate, Term* left, Term* right);
  Term* logic(std::string_view operation, Term* left, Term* right);
  Term* arithmetic(std::string_view operation, Term* left, Term* right);
  Term* small_remainder(Term* dividend, int64_t divisor);
  Term* widen(Term* sum);

  struct FirstSum {
    uint32_t trip = 0;
    Term* sum = nullptr;
  };

  template <typename K, typename V>
  using Map = boost::unordered_flat_map<K, V>;

  Heap& heap_;
  const Navigator& navigator_;
  size_t walk_number_;
  bool has_guessed_ = false;

  Map<std::pair<Term*, int64_t>, Term*> sums_;
  Map<std::tuple<std::string_view, Term*, Term*>, Term*> applications_;
  Map<size_t, FirstSum> first_sums_;
  Map<Term*, int64_t> first_offsets_;
};

}  // namespace whittle::sil::lint
