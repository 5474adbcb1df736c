#include "api/link.h"

#include "api/run.h"
#include "support/error.h"

namespace whittle::api {

std::vector<uint32_t> link(std::span<const spirv::LinkInput> inputs,
                           const spirv::LinkOptions& options, const Request& request) {
  const std::vector<uint32_t> linked = spirv::link(inputs, options);
  // Reading it again checks its ids, types and version, and that calls fit what they now reach.
  try {
    return run(as_bytes(linked), request);
  } catch (const Error& error) {
    throw Error(std::string("the linked module: ") + error.what());
  }
}

}  // namespace whittle::api
