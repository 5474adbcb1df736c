#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Operator.h>

#include <span>

#include "llvm/lattice.h"
#include "llvm/memory/array_members.h"
#include "llvm/memory/index_ranges.h"
#include "llvm/memory/subscripts.h"

namespace whittle::plugin {

using Addresses = llvm::SmallVector<Address, 4>;

/// What is known, without solving, of where an index can lead.
struct IndexFacts {
  IndexRanges ranges;
  ArrayMembers arrays;
  SubscriptMarks marks;
};

/// What a chain of `getelementptr` adds to a pointer. The types in it give only the arithmetic.
class Displacement {
 public:
  /// `root` is the pointer that the chain starts from, in `function`.
  Displacement(const llvm::Value& root, const llvm::Function& function)
      : root_(&root), function_(&function) {}

  /// Adds the next step, which gives a single pointer.
  void add(const llvm::GEPOperator& step);
  void add(int64_t distance);
  /// Says that the chain leads straight to this load or store.
  void set_access(const llvm::Instruction& access);

  /// The variable indices, in the order in which `apply` takes their sets.
  llvm::SmallVector<llvm::Value*, 2> indices() const;

  /// Moves each address of `pointers`. Known indices give up to `limit` exact places from each.
  Addresses apply(ValueSet pointers, std::span<const ValueSet> indices, size_t limit,
                  Lattice& lattice, IndexFacts& facts);

 private:
  /// An index times `scale`, and then `distance` more.
  struct Term {
    llvm::Value* index;
    int64_t scale;
    llvm::GEPNoWrapFlags flags;
    /// Whether the index counts the elements of an array, and not the bytes of an object.
    bool selects_element;
    int64_t distance = 0;
    /// Whether its distance has been moved before it.
    bool is_reordered = false;
    /// What the product can be if the index has no set. It is found when first needed.
    std::optional<Offsets> products;
    bool has_loop_bounds = false;
  };

  void declare_member(llvm::StructType& fields, unsigned field);
  void seek_array(IndexFacts& facts);
  void enter_array(Address& address) const;
  bool is_subscript(const Term& term) const;
  void add_term(Term& term, ValueSet index, size_t limit, const Lattice& lattice,
                IndexRanges& ranges, Addresses& places);
  void spread(Term& term, IndexRanges& ranges, Address& address);

  const llvm::Value* root_;
  const llvm::Function* function_;
  /// What is added before the first term.
  int64_t distance_ = 0;
  llvm::SmallVector<Term, 1> terms_;
  /// Whether a step cannot be described, so that it may lead anywhere in the object.
  bool is_opaque_ = false;
  const llvm::Instruction* access_ = nullptr;
  int64_t access_size_ = 0;
  bool is_marked_ = false;
  /// The last array that the types of the steps before the first term select from a struct.
  ByteRange declared_array_;
  bool has_sought_array_ = false;
  /// The array at `distance_` from the root.
  std::optional<ArrayMembers::Member> array_;
};

}  // namespace whittle::plugin
