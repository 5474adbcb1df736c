#pragma once

// What a module's entry points statically use of the application's side. An engine shrinks its
// layouts by this, so where there is doubt, a thing counts as used.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::api {

struct LiveBinding {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::string_view type;  ///< As VkDescriptorType has it, in lower case, or "unknown".
  /// None if the application chooses it, for a runtime array or by a specialization constant.
  std::optional<uint32_t> count;
  /// In place of `count`: what the default values of the open constants give.
  std::optional<uint32_t> default_count;
  std::string name;
};

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct OpenConstant {
  uint32_t id = 0;
  std::string name;
};

/// Each list is sorted, and is the union over all entry points.
struct Reflection {
  std::vector<std::string> stages;  ///< The names of the execution models.
  /// Variables that share a binding have one entry for each type of descriptor.
  std::vector<LiveBinding> bindings;
  std::vector<uint32_t> inputs;  ///< Every location that a used variable covers.
  std::vector<uint32_t> outputs;
  /// The members that are read, and the whole block that holds them. Both are in whole words.
  std::optional<ByteRange> push_constants;
  std::optional<ByteRange> push_constant_block;
  std::vector<OpenConstant> open_constants;
  /// False if locations or ranges rest on the default of an open constant, or if the module has
  /// instructions or types that whittle does not know.
  bool is_exact = true;
};

/// The binary is a result of `run`. It may be newer than whittle, and of either byte order.
Reflection reflect(std::string_view binary);

}  // namespace whittle::api
