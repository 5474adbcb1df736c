#pragma once

#include <span>
#include <string>
#include <vector>

namespace whittle::sil {

/// What the user's flags for swiftc mean for the round trip. Response files count too.
class SwiftcFlags {
 public:
  explicit SwiftcFlags(std::span<const std::string> flags);

  /// Flags for a run without optimization that checks what the user's level checks. `assert`,
  /// `precondition` and the library's own checks are settled before the SIL is printed.
  std::vector<std::string> unoptimized() const;

  /// Whether other modules may subclass classes that are not `open`.
  bool exposes_internals() const;

  /// A flag whose product cannot be made from mended SIL, and why; or nothing. Mending keeps what
  /// a program does, but not the declarations and symbols that other modules rely on.
  std::string explain_unsupported() const;

 private:
  std::vector<std::string> compiler_;
  std::vector<std::string> linker_;
};

}  // namespace whittle::sil
