#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IntrinsicInst.h>

#include <memory>
#include <span>
#include <tuple>
#include <variant>
#include <vector>

#include "core/value_sets.h"
#include "llvm/address_pattern.h"
#include "llvm/function_escapes.h"
#include "llvm/global_slots.h"

namespace whittle::plugin {

using core::ValueSet;

/// Each defined function's index in the FlowProgram.
using FunctionIndices = llvm::DenseMap<const llvm::Function*, uint32_t>;

/// The solver's lattice for LLVM: the core's value sets, and what they mean for pointers.
///
/// A member of a pointer's set numbers an Address: null, a function, or places in a table.
/// `undef` and `poison` are anything. Flags such as `nsw` are ignored, so the sets describe a run
/// in which poison is the wrapped result. That run refines the real one.
class Domain {
 public:
  using Element = ValueSet;
  using Member = core::ValueSets::Member;

  struct Address {
    /// Null for the null pointer.
    llvm::GlobalObject* object = nullptr;
    OffsetPattern offsets;
    /// The pointer may lead to a *twin* of the object, which means the same but lies elsewhere:
    /// another module's copy of it, or a stub that jumps to a function.
    bool may_be_twin = false;
  };

  // The custom operations.
  /// Operands: a pointer and each term's index. Gives the address, or what is `loaded` from it.
  struct Index {
    Displacement displacement;
    llvm::Type* loaded = nullptr;
    /// What a load is declared to give, for when no table tells.
    ValueSet otherwise = ValueSet::kAnything;
  };
  /// Operands: two pointers.
  struct ComparePointers {
    bool is_equality;
  };
  /// Operands: the integer arguments of an intrinsic that LLVM can fold.
  struct FoldIntrinsic {
    llvm::IntrinsicInst* call;
  };
  struct IndirectCall {
    llvm::CallBase* call;
  };
  /// Operand: a pointer that another module's copy of this code may have made.
  struct AllowTwins {};
  using Custom = std::variant<Index, ComparePointers, FoldIntrinsic, IndirectCall, AllowTwins>;

  Domain(uint32_t threshold, const GlobalSlots& globals, FunctionEscapes& escapes,
         const FunctionIndices& functions);

  core::ValueSets& sets() { return sets_; }
  core::Operation custom(Custom operation);

  Member member(const llvm::APInt& integer);
  llvm::APInt integer(Member member, unsigned width) const;
  const Address& address(Member member) const { return addresses_[member]; }
  /// The function that `member` is the address of, or of a twin of; otherwise null.
  llvm::Function* function(Member member) const;

  ValueSet set_of(llvm::Constant& constant);
  ValueSet set_of(const llvm::ConstantRange& range);
  ValueSet initial_values(llvm::GlobalVariable& global, OffsetPattern offsets, llvm::Type* type);

  // The FlowDomain.
  static ValueSet element(core::Literal literal) { return literal; }
  ValueSet join(ValueSet a, ValueSet b) { return sets_.join(a, b); }
  ValueSet evaluate(core::Operation operation, std::span<const ValueSet> operands);
  ValueSet narrow(core::Operation operation, std::span<const ValueSet> operands, uint32_t position,
                  ValueSet result);
  void resolve(core::Operation site, ValueSet callee, core::Callees& callees);

 private:
  using Members = llvm::SmallVector<Member, core::ValueSets::kDefaultThreshold>;

  /// A copy, which stays valid as new sets are made.
  Members members(ValueSet set) const {
    return Members(sets_.members(set).begin(), sets_.members(set).end());
  }
  Member member(const Address& address);
  ValueSet allow_twins(ValueSet pointers);

  ValueSet index(const Index& operation, std::span<const ValueSet> operands);
  void add_term(const Displacement::Term& term, ValueSet indices, size_t limit,
                llvm::SmallVectorImpl<OffsetPattern>& places) const;
  ValueSet load(const Address& address, llvm::Type* type);
  std::optional<bool> are_equal(Member a, Member b) const;
  ValueSet compare(ComparePointers operation, llvm::ArrayRef<Member> left, ValueSet right);
  ValueSet fold(llvm::IntrinsicInst& call, std::span<const ValueSet> operands);

  const GlobalSlots& globals_;
  FunctionEscapes& escapes_;
  const FunctionIndices& functions_;
  std::unique_ptr<core::WideIntegers> wide_;
  core::ValueSets sets_;
  std::vector<Custom> customs_;
  std::vector<Address> addresses_;
  llvm::DenseMap<std::tuple<llvm::GlobalObject*, int64_t, int64_t, unsigned>, Member>
      address_members_;
  llvm::DenseMap<std::pair<Member, llvm::Type*>, ValueSet> loads_;
};

}  // namespace whittle::plugin
