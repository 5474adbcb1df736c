#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

/// LLVM IR as swiftc prints it, taken apart just far enough to move definitions between modules.
/// The toolchain has no library or tool that could do so.
namespace whittle::sil {

/// `@name`, `%name`, `#7` or `!7`.
struct LlvmToken {
  char sigil = 0;
  std::string_view name;  ///< Without the sigil and any quotes.
  size_t start = 0;
  size_t end = 0;
};

/// Those of `text`, outside its strings and comments.
std::vector<LlvmToken> llvm_tokens(std::string_view text);

/// A function, a variable or an alias.
struct LlvmSymbol {
  std::string_view name;
  std::string_view text;
  std::string_view linkage;  ///< A part of `text`, maybe empty: `linkonce_odr hidden `.
  bool is_function = false;
  bool is_defined = false;

  bool is_local() const;
  /// Whether a symbol of this name in another compilation of the same Swift module means the same.
  /// A string or a closure's forwarder has its name only from the order in which it was made.
  bool has_identity() const;
  /// The names of the other symbols that it refers to.
  std::vector<std::string_view> references() const;
};

class LlvmModule {
 public:
  explicit LlvmModule(std::string text = {});
  LlvmModule(const LlvmModule&) = delete;
  LlvmModule& operator=(const LlvmModule&) = delete;

  const LlvmSymbol* find(std::string_view name) const;

  std::vector<LlvmSymbol> symbols;
  std::vector<std::string_view> preamble;  ///< The target, assembly text and comdats.
  std::vector<std::string_view> types;
  std::vector<std::string_view> attribute_groups;
  std::vector<std::string_view> named_metadata;
  std::vector<std::string_view> metadata;

 private:
  std::string text_;
  std::unordered_map<std::string_view, size_t> positions_;
};

/// The lines that define named types, by those names.
using LlvmTypes = std::unordered_map<std::string_view, std::string>;

LlvmTypes types_of(const LlvmModule& module);

/// The types of `module` that have the name of a known one, but another layout.
std::unordered_set<std::string_view> find_clashing_types(const LlvmTypes& known,
                                                         const LlvmModule& module);

}  // namespace whittle::sil
