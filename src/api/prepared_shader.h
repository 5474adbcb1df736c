#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "api/request.h"

namespace whittle::api {

/// Where the value of one constant lies in the data, as in a VkSpecializationMapEntry.
struct MapEntry {
  uint32_t constant_id;
  uint32_t offset;
  size_t size;
};

/// A shader that is validated and optimized once, and then specialized from any number of threads.
class PreparedShader {
 public:
  /// Runs the request, with -O added if it has neither that nor -Os. Puts the result, whose
  /// constants are still open, into `optimized`. Throws Error.
  PreparedShader(std::string_view binary, Request request, std::vector<uint32_t>& optimized);
  ~PreparedShader();

  /// Throws Error.
  std::vector<uint32_t> specialize(std::span<const MapEntry> entries,
                                   std::span<const std::byte> data) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace whittle::api
