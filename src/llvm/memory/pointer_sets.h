#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>

#include "core/value_sets.h"
#include "llvm/memory/objects.h"

namespace whittle::plugin {

using core::ValueSet;

/// The lattice of pointers: small sets of addresses, interned under names that no integer set has.
///
/// A set that grows too large becomes "anything", and its objects escape. That bounds the height of
/// the lattice, which is what keeps the cost of the points-to analysis near to linear.
class PointerSets {
 public:
  using Member = core::ValueSets::Member;
  using Members = llvm::SmallVector<Member, 8>;

  /// More offsets than this in one object are merged into one strided interval.
  static constexpr size_t kMaxExactOffsets = 4;

  /// A set has fewer functions than `threshold`.
  PointerSets(Objects& objects, uint32_t threshold);

  /// The least element above "nothing", for integers too: `undef`, `poison` or uninitialized
  /// memory. It is free to take any member of a set that it meets.
  static constexpr auto kUndefined = static_cast<ValueSet>(uint32_t{1} << 31);
  static bool is_pointer_set(ValueSet set) { return set > kUndefined; }

  Member member(const Address& address);
  const Address& address(Member member) const { return addresses_[member]; }
  /// A copy, which stays valid as new sets are made. It is empty for all but a set of pointers.
  Members members(ValueSet set) const;

  ValueSet single(const Address& address);
  /// `members` are taken from one set.
  ValueSet subset(const Members& members);
  ValueSet null() const { return null_; }
  /// A pointer to escaped memory. Unlike "anything", it lets other members stand beside it.
  ValueSet outside() const { return outside_; }

  /// Each is a set of pointers or "anything". Bounds that `later` moves are given up.
  ValueSet join(ValueSet earlier, ValueSet later);
  void escape(ValueSet set);

 private:
  bool is_lost(const Address& address) const;
  bool covers(const Members& members, const Address& address) const;
  void add(Members& members, Address address);
  ValueSet bounded(const Members& members);

  Objects& objects_;
  uint32_t threshold_;
  /// Only interns: its own threshold is never reached.
  core::ValueSets sets_;
  /// A deque, so that references to addresses stay valid.
  std::deque<Address> addresses_;
  /// Each address's member plus one.
  core::ValueTable<uint32_t> address_members_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, ValueSet> joins_;
  ValueSet null_;
  ValueSet outside_;
};

}  // namespace whittle::plugin
