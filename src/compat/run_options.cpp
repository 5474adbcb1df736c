// The options are made in libSPIRV-Tools.so, have no getters, and change their layout between
// releases. So we give each setter a blank buffer in place of an object, and see where it writes.

#include "compat/run_options.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "support/error.h"

namespace whittle::compat {
namespace {

/// Far larger than either object, which take about 100 bytes in SPIRV-Tools 2026.4.
class Blank {
 public:
  template <typename Pointer>
  Pointer as() {
    return reinterpret_cast<Pointer>(bytes_.data());
  }

  /// The place of a value of `size` bytes, none of them zero, which must be all that was written.
  size_t written_offset(size_t size) const {
    const auto is_written = [](char byte) { return byte != 0; };
    if (static_cast<size_t>(std::ranges::count_if(bytes_, is_written)) != size) {
      throw Error("whittle cannot read the optimizer options of this libSPIRV-Tools.so");
    }
    return std::ranges::find_if(bytes_, is_written) - bytes_.begin();
  }

 private:
  alignas(std::max_align_t) std::array<char, 4096> bytes_{};
};

template <typename Object, typename Value>
size_t offset_set_by(void (*set)(Object, Value)) {
  Blank object;
  set(object.as<Object>(), static_cast<Value>(~0U));
  return object.written_offset(sizeof(Value));
}

size_t offset_of_validator_options() {
  Blank inner;
  Blank outer;
  spvValidatorOptionsSetRelaxStoreStruct(inner.as<spv_validator_options>(), true);
  spvOptimizerOptionsSetValidatorOptions(outer.as<spv_optimizer_options>(),
                                         inner.as<spv_validator_options>());
  return outer.written_offset(1) - inner.written_offset(1);
}

struct Layout {
  size_t run_validator = offset_set_by(spvOptimizerOptionsSetRunValidator);
  size_t preserve_bindings = offset_set_by(spvOptimizerOptionsSetPreserveBindings);
  size_t preserve_spec_constants = offset_set_by(spvOptimizerOptionsSetPreserveSpecConstants);
  size_t max_id_bound = offset_set_by(spvOptimizerOptionsSetMaxIdBound);
  size_t validator = offset_of_validator_options();
  size_t relax_store_struct = validator + offset_set_by(spvValidatorOptionsSetRelaxStoreStruct);
  // Setting "before HLSL legalization" sets this too.
  size_t relax_logical_pointer =
      validator + offset_set_by(spvValidatorOptionsSetRelaxLogicalPointer);
};

}  // namespace

RunOptions read_options(spv_optimizer_options options) {
  static const Layout layout;
  char* bytes = reinterpret_cast<char*>(options);
  RunOptions result{
      .runs_validator = bytes[layout.run_validator] != 0,
      .preserves_bindings = bytes[layout.preserve_bindings] != 0,
      .preserves_spec_constants = bytes[layout.preserve_spec_constants] != 0,
      .relaxes_types =
          bytes[layout.relax_store_struct] != 0 || bytes[layout.relax_logical_pointer] != 0,
      .validator = reinterpret_cast<spv_validator_options>(bytes + layout.validator),
  };
  std::memcpy(&result.max_id_bound, bytes + layout.max_id_bound, sizeof result.max_id_bound);
  return result;
}

}  // namespace whittle::compat
