#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// SIL text names a method without its argument labels, and a type without its module or scope.
/// Where two then look alike, swiftc silently reads both as one. The text cannot show this, but the
/// LLVM IR does: that of the SIL lacks something which that of the sources refers to.
namespace whittle::sil {

struct MisreadName {
  enum class Kind : uint8_t { Overload, Type };

  Kind kind = Kind::Overload;
  std::string function;  ///< Its symbol; empty for a key path or a table.
  std::string lost;      ///< The symbol that should be referred to, if there is one.
};

std::optional<MisreadName> find_misread_name(std::string_view llvm_of_sources,
                                             std::string_view llvm_of_sil, std::string_view module);

}  // namespace whittle::sil
