#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Operator.h>

#include <span>

#include "llvm/lattice.h"
#include "llvm/memory/index_ranges.h"

namespace whittle::plugin {

using Addresses = llvm::SmallVector<Address, 4>;

/// What a chain of `getelementptr` adds to a pointer. The types in it give only the arithmetic.
class Displacement {
 public:
  /// `is_subscript` says that the chain starts from an array that is only subscripted.
  Displacement(const llvm::Function& function, bool is_subscript)
      : function_(&function), is_subscript_(is_subscript) {}

  /// Adds the next step, which gives a single pointer.
  void add(const llvm::GEPOperator& step);
  void add(int64_t distance);
  /// Says that the chain leads to the start of an array member, or straight to a load or store.
  void end_at_array(ByteRange bytes) { array_ = bytes; }
  void end_at_access() { is_accessed_ = true; }

  /// The variable indices, in the order in which `apply` takes their sets.
  llvm::SmallVector<llvm::Value*, 2> indices() const;

  /// Moves each address of `pointers`. Known indices give up to `limit` exact places from each.
  Addresses apply(ValueSet pointers, std::span<const ValueSet> indices, size_t limit,
                  Lattice& lattice, IndexRanges& ranges);

 private:
  /// An index times `scale`.
  struct Term {
    llvm::Value* index;
    int64_t scale;
    llvm::GEPNoWrapFlags flags;
    /// Whether the index counts the elements of an array, and not the bytes of an object.
    bool selects_element;
    /// What the product can be if the index has no set. It is found when first needed.
    std::optional<Offsets> products;
    bool has_loop_bounds = false;
  };
  using Moves = llvm::SmallVector<Offsets, 4>;

  Moves moves(const Address& base, std::span<const ValueSet> indices, size_t limit,
              const Lattice& lattice, IndexRanges& ranges);
  Offsets products(Term& term, const Address& base, IndexRanges& ranges);
  Address moved(const Address& base, const Offsets& move) const;
  std::optional<ByteRange> promised_range(const Address& base) const;

  const llvm::Function* function_;
  bool is_subscript_;
  /// The sum of the constant steps.
  int64_t distance_ = 0;
  llvm::SmallVector<Term, 1> terms_;
  /// Whether a step cannot be described, so that it may lead anywhere in the object.
  bool is_opaque_ = false;
  bool is_accessed_ = false;
  /// Counted from the end of the chain.
  std::optional<ByteRange> array_;
};

}  // namespace whittle::plugin
