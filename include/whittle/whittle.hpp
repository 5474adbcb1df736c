// The C interface of whittle.h, with ownership. It needs C++17.

#pragma once

#include <whittle/whittle.h>

#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

namespace whittle {

using Constant = whittle_constant;

/// A module, which is a range of words, or an error.
class Result {
 public:
  explicit Result(whittle_result result) noexcept : result_(result) {}
  Result(Result&& other) noexcept : result_(std::exchange(other.result_, {})) {}
  Result& operator=(Result&& other) noexcept {
    std::swap(result_, other.result_);
    return *this;
  }
  ~Result() { whittle_result_free(&result_); }

  explicit operator bool() const noexcept { return result_.words != nullptr; }
  /// Empty after success.
  std::string_view error() const noexcept { return result_.error != nullptr ? result_.error : ""; }
  /// One warning a line; usually empty.
  std::string_view warnings() const noexcept {
    const char* text = whittle_result_warnings(&result_);
    return text != nullptr ? text : "";
  }

  const uint32_t* data() const noexcept { return result_.words; }
  size_t size() const noexcept { return result_.word_count; }
  size_t size_bytes() const noexcept { return size() * sizeof(uint32_t); }
  const uint32_t* begin() const noexcept { return data(); }
  const uint32_t* end() const noexcept { return data() + size(); }

 private:
  whittle_result result_;
};

/// `words` is any contiguous range of uint32_t. With no pass among the flags, "-O" runs.
template <typename Words>
[[nodiscard]] Result optimize(const Words& words, const std::vector<const char*>& flags = {}) {
  return Result(whittle_optimize(std::data(words), std::size(words), flags.data(), flags.size()));
}

/// For a valid module, the result refers to `words`.
template <typename Words>
[[nodiscard]] Result validate(const Words& words, const std::vector<const char*>& flags = {}) {
  return Result(whittle_validate(std::data(words), std::size(words), flags.data(), flags.size()));
}

/// Freezes the given constants, leaves the others open, and goes on as `optimize`.
template <typename Words>
[[nodiscard]] Result specialize(const Words& words, const std::vector<Constant>& constants,
                                const std::vector<const char*>& flags = {}) {
  return Result(whittle_specialize(std::data(words), std::size(words), constants.data(),
                                   constants.size(), flags.data(), flags.size()));
}

}  // namespace whittle
