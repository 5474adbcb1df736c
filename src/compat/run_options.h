#pragma once

#include <spirv-tools/libspirv.h>

#include <cstdint>

#include "api/validation.h"

namespace whittle::compat {

/// What a caller has put into the opaque spv_optimizer_options.
struct RunOptions {
  bool runs_validator;
  bool preserves_bindings;
  bool preserves_spec_constants;

  uint32_t max_id_bound;
  spirv::ValidationOptions validation;
  spv_validator_options validator;  ///< It points into the caller's object.
};

/// Null for an environment whose rules our validator does not have in full.
const spirv::Environment* covered_environment(spv_target_env environment);

/// Throws Error if the loaded libSPIRV-Tools.so does not keep its options as plain values.
RunOptions read_options(spv_optimizer_options options);

}  // namespace whittle::compat
