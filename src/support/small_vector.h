#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "support/compiler.h"

namespace whittle {

/// A vector of plain values whose first `N` need no allocation.
///
/// Boost's small_vector serves any element type, and its machinery for that is slow to compile
/// in each of the many files that use it.
template <typename T, uint32_t N>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  SmallVector() {}  // NOLINT(modernize-use-equals-default): leaves the storage uninitialized.
  SmallVector(const T* first, const T* last) { assign(first, last); }
  SmallVector(std::initializer_list<T> values) : SmallVector(values.begin(), values.end()) {}
  explicit SmallVector(std::span<const T> values) { insert(end(), values.begin(), values.end()); }
  SmallVector(size_t count, T value) { resize(count, value); }
  SmallVector(const SmallVector& other) : SmallVector(other.begin(), other.end()) {}
  SmallVector(SmallVector&& other) noexcept { take(other); }
  ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) assign(other.begin(), other.end());
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) take(other);
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) {
    assert(index < size_);
    return data_[index];
  }
  const T& operator[](size_t index) const {
    assert(index < size_);
    return data_[index];
  }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }
  void reserve(size_t count) {
    if (count > capacity_) [[unlikely]] {
      grow(std::max<size_t>(count, 2 * size_t{capacity_}));
    }
  }
  WHITTLE_ALWAYS_INLINE void push_back(T value) {
    if (size_ == capacity_) [[unlikely]] {
      grow(2 * size_t{capacity_});
    }
    data_[size_++] = value;
  }
  void assign(size_t count, T value) {
    clear();
    resize(count, value);
  }
  void resize(size_t count, T value = T{}) {
    reserve(count);
    if (count > size_) std::fill(end(), data_ + count, value);
    size_ = static_cast<uint32_t>(count);
  }

  /// The values must not be this vector's own.
  template <typename Iterator>
  void insert(const T* position, Iterator first, Iterator last) {
    const size_t index = position - data_;
    const size_t count = last - first;
    reserve(size_ + count);
    if (index != size_) std::copy_backward(data_ + index, end(), end() + count);
    for (T* out = data_ + index; first != last;) *out++ = *first++;
    size_ += static_cast<uint32_t>(count);
  }
  void insert(const T* position, T value) { insert(position, &value, &value + 1); }
  void assign(const T* first, const T* last) {
    clear();
    reserve(last - first);
    size_ = static_cast<uint32_t>(last - first);
    for (T* out = data_; first != last;) *out++ = *first++;
  }
  void erase(T* first, T* last) {
    size_ = static_cast<uint32_t>(std::copy(last, end(), first) - data_);
  }
  void erase(T* position) { erase(position, position + 1); }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  T* inline_data() { return reinterpret_cast<T*>(storage_); }

  WHITTLE_NOINLINE void grow(size_t capacity) {
    T* larger = static_cast<T*>(::operator new(capacity * sizeof(T)));
    std::copy(begin(), end(), larger);
    release();
    data_ = larger;
    capacity_ = static_cast<uint32_t>(capacity);
  }

  void release() {
    if (capacity_ > N) ::operator delete(data_);  // NOLINT(*-implicit-pointer-conversion)
  }

  void take(SmallVector& other) {
    if (other.capacity_ == N) return assign(other.begin(), other.end());
    release();
    data_ = other.data_;
    size_ = other.size_;
    capacity_ = other.capacity_;
    other.data_ = other.inline_data();
    other.size_ = 0;
    other.capacity_ = N;
  }

  T* data_ = inline_data();
  uint32_t size_ = 0;
  uint32_t capacity_ = N;
  alignas(T) std::byte storage_[N * sizeof(T)];
};

}  // namespace whittle
