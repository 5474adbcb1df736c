// The C interface of whittle.h, with ownership. It needs C++17.

#pragma once

#include <whittle/whittle.h>

#include <initializer_list>
#include <iterator>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace whittle {

using Constant = whittle_constant;
using MapEntry = whittle_map_entry;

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

/// Refers to any contiguous range of uint32_t.
struct ModuleView {
  template <typename Words>
  ModuleView(const Words& words) : module{std::data(words), std::size(words)} {}

  whittle_module module;
};

/// The modules of one graphics pipeline, optimized together; see `whittle_optimize_pipeline`. There
/// is a result for each, and either all are modules or all are the error.
template <typename Modules = std::initializer_list<ModuleView>>
[[nodiscard]] std::vector<Result> optimize_pipeline(const Modules& modules,
                                                    const std::vector<Constant>& constants = {},
                                                    const std::vector<const char*>& flags = {}) {
  std::vector<whittle_module> inputs;
  inputs.reserve(std::size(modules));
  for (const auto& words : modules) inputs.push_back(ModuleView(words).module);
  std::vector<whittle_result> outputs(inputs.size());
  std::vector<Result> results;
  results.reserve(inputs.size());
  whittle_optimize_pipeline(inputs.data(), inputs.size(), constants.data(), constants.size(),
                            flags.data(), flags.size(), outputs.data());
  for (const whittle_result& output : outputs) results.emplace_back(output);
  return results;
}

/// A shader that is validated and optimized once, and then specialized many times from any number
/// of threads; or an error.
class PreparedShader {
 public:
  template <typename Words>
  explicit PreparedShader(const Words& words, const std::vector<const char*>& flags = {}) {
    whittle_shader* shader = nullptr;
    optimized_ = Result(
        whittle_prepare(std::data(words), std::size(words), flags.data(), flags.size(), &shader));
    shader_.reset(shader);
  }

  explicit operator bool() const noexcept { return shader_ != nullptr; }
  /// Empty after success.
  std::string_view error() const noexcept { return optimized_.error(); }
  /// The module with its constants still open, and the warnings.
  const Result& optimized() const noexcept { return optimized_; }

  /// See `whittle_shader_specialize`.
  [[nodiscard]] Result specialize(const whittle_specialization_info& info) const noexcept {
    return Result(whittle_shader_specialize(shader_.get(), &info));
  }

  /// Takes a VkSpecializationInfo, or a vk::SpecializationInfo.
  template <typename Info, typename = decltype(Info::pMapEntries)>
  [[nodiscard]] Result specialize(const Info& info) const noexcept {
    static_assert(sizeof(*info.pMapEntries) == sizeof(MapEntry));
    return specialize(whittle_specialization_info{
        info.mapEntryCount, reinterpret_cast<const MapEntry*>(info.pMapEntries), info.dataSize,
        info.pData});
  }

  /// Takes a pointer to any of these, such as `pSpecializationInfo`. Null gives no values.
  template <typename Info>
  [[nodiscard]] Result specialize(const Info* info) const noexcept {
    return info != nullptr ? specialize(*info) : specialize(whittle_specialization_info{});
  }

 private:
  struct Free {
    void operator()(whittle_shader* shader) const noexcept { whittle_shader_free(shader); }
  };

  Result optimized_{whittle_result{}};
  std::unique_ptr<whittle_shader, Free> shader_;
};

}  // namespace whittle
