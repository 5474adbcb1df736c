#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/admission.h"
#include "api/observer.h"
#include "api/request.h"
#include "spirv/binary/header.h"

namespace whittle::api {

/// A binary to optimize. It does not own the bytes.
class Input {
 public:
  explicit Input(std::string_view binary) : binary_(binary) {}

  /// Validates and reads the binary now, so that several runs can each start from a copy of the
  /// module. Their requests must read it as this one does. Throws Error.
  void read_once(const Request& request);

  std::string_view binary() const { return binary_; }
  /// Null unless `read_once` has read it, which it cannot if it is newer than whittle.
  const spirv::Module* module() const { return module_.get(); }

  /// What `read_once` has found.
  const Admission& admission() const { return admission_; }

 private:
  std::string_view binary_;
  Admission admission_;
  std::shared_ptr<const spirv::Module> module_;
};

/// Validates the input unless that is done or skipped, optimizes, and then keeps three promises
/// about the whole result: its ids stay within the bound, -Os gives no more bytes than the input or
/// -O, and after
/// --legalize-hlsl it is legal. A module that is newer than whittle comes back as it is; see
/// pass_through.h. Throws Error.
std::vector<uint32_t> run(const Input& input, const Request& request, const Watch& watch,
                          Findings& findings);

/// The same, unwatched.
inline std::vector<uint32_t> run(std::string_view binary, const Request& request) {
  Findings unused;
  return run(Input(binary), request, {}, unused);
}

/// Throws Error if the result's id bound is above the limit.
void check_id_bound(std::span<const uint32_t> words, uint32_t limit);

inline std::string_view as_bytes(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

using spirv::host_words;

}  // namespace whittle::api
