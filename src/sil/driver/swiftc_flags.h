#pragma once

#include <span>
#include <string>
#include <vector>

namespace whittle::sil {

/// The words, with those of each `@file` in its place. Throws Error.
std::vector<std::string> with_response_files(std::span<const std::string> flags);

/// What the user's flags for swiftc mean for the round trip. Response files count too.
class SwiftcFlags {
 public:
  explicit SwiftcFlags(std::span<const std::string> flags);

  /// Flags for a run without optimization that checks what the user's level checks. `assert`,
  /// `precondition` and the library's own checks are settled before the SIL is printed.
  std::vector<std::string> unoptimized() const;

  /// Whether other modules may subclass classes that are not `open`.
  bool exposes_internals() const;

  bool is_optimizing() const;

  /// A flag under which Whittle's functions cannot stand in for swiftc's, and why; or nothing.
  std::string explain_unsupported() const;

  /// A flag that asks for more than a program whose symbols no other module uses; or nothing.
  std::string explain_other_product() const;

 private:
  std::vector<std::string> compiler_;
  std::vector<std::string> linker_;
};

}  // namespace whittle::sil
