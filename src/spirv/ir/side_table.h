#pragma once

// What a pass notes about instructions. Making a set or a table takes constant time however large
// the module is, so a pass may make one for each function or loop. Each one that is alive holds a
// word for every id of the module, so a pass keeps only a few at a time.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// A set of ids that numbers its members from zero, in the order in which they came.
///
/// It borrows from the module an array of numbers by id, and never clears that: a stale number
/// leads to another member, or to none.
class SparseSet {
 public:
  explicit SparseSet(const Module& module) : module_(module), numbers_(module.borrow_index()) {}
  SparseSet(const SparseSet&) = delete;
  SparseSet& operator=(const SparseSet&) = delete;
  ~SparseSet() { module_.return_index(numbers_); }

  static constexpr uint32_t kAbsent = ~0U;

  /// The number of `id`, or `kAbsent`.
  uint32_t find(Id id) const {
    if (id.index >= numbers_.size()) return kAbsent;
    const uint32_t number = numbers_[id.index];
    return number < members_.size() && members_[number] == id ? number : kAbsent;
  }
  bool contains(Id id) const { return find(id) != kAbsent; }

  /// Returns whether `id` is new.
  bool insert(Id id) {
    if (contains(id)) return false;
    if (id.index >= numbers_.size()) [[unlikely]] {
      numbers_ = module_.enlarged(numbers_);
    }
    numbers_[id.index] = size();
    members_.push_back(id);
    return true;
  }
  /// The number of `id`, which joins the set if it must.
  uint32_t number(Id id) {
    insert(id);
    return numbers_[id.index];
  }

  void clear() { members_.clear(); }
  bool empty() const { return members_.empty(); }
  uint32_t size() const { return static_cast<uint32_t>(members_.size()); }
  /// By number.
  std::span<const Id> members() const { return {members_.data(), members_.size()}; }

 private:
  const Module& module_;
  Module::Index numbers_;
  SmallVector<Id, 32> members_;
};

/// A value for some ids. Adding an id may move the values of the others.
template <typename T>
class SideTable {
 public:
  explicit SideTable(const Module& module) : keys_(module) {}

  bool contains(Id id) const { return keys_.contains(id); }
  /// Null if `id` has no value.
  T* find(Id id) {
    const uint32_t number = keys_.find(id);
    return number == SparseSet::kAbsent ? nullptr : &values_[number];
  }
  const T* find(Id id) const { return const_cast<SideTable*>(this)->find(id); }
  /// A copy of the value, or else `T{}`.
  T get(Id id) const {
    const T* value = find(id);
    return value != nullptr ? *value : T{};
  }
  /// The value, which starts as `T{}`.
  T& operator[](Id id) {
    const uint32_t number = keys_.number(id);
    if (number == values_.size()) values_.push_back(T{});
    return values_[number];
  }

  void clear() {
    keys_.clear();
    values_.clear();
  }
  bool empty() const { return keys_.empty(); }
  /// In the order in which they came.
  std::span<const Id> keys() const { return keys_.members(); }

 private:
  SparseSet keys_;
  std::conditional_t<std::is_trivially_copyable_v<T>, SmallVector<T, 16>, std::vector<T>> values_;
};

}  // namespace whittle::spirv
