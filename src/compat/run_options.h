#pragma once

#include <spirv-tools/libspirv.h>

#include <cstdint>

namespace whittle::compat {

/// What a caller has put into the opaque spv_optimizer_options.
struct RunOptions {
  bool runs_validator;
  bool preserves_bindings;
  bool preserves_spec_constants;
  bool relaxes_types;  ///< One of the validator's options for HLSL is set.
  uint32_t max_id_bound;
  spv_validator_options validator;  ///< It points into the caller's object.
};

/// Throws Error if the loaded libSPIRV-Tools.so does not keep its options as plain values.
RunOptions read_options(spv_optimizer_options options);

}  // namespace whittle::compat
