#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "support/error.h"

namespace whittle::cli {

/// The text is no JSON. The message begins with the line and column.
class JsonError : public Error {
 public:
  using Error::Error;
};

/// Reads the JSON of RFC 8259, and skips the comments of C++. The caller takes each value in turn,
/// so nothing nests deeper than it wants. Every call may throw JsonError.
class JsonReader {
 public:
  enum class Kind { kObject, kArray, kString, kNumber, kBoolean, kNull };

  explicit JsonReader(std::string_view text) : text_(text), rest_(text) {}

  Kind next_kind();

  /// `take_value` must take the value of the key that it is given.
  void take_object(const std::function<void(const std::string& key)>& take_value);
  void take_array(const std::function<void()>& take_element);
  std::string take_string();
  /// As it is spelt.
  std::string_view take_number();
  bool take_boolean();
  void require_end();
  /// Where the reader stands, counted from 1.
  size_t line() const;

 private:
  void skip_blanks();
  bool take(std::string_view token);
  bool take_after_blanks(std::string_view token);
  void require(std::string_view token, std::string_view wanted);
  void take_digits();
  uint32_t take_escaped();
  uint32_t take_code_unit();
  [[noreturn]] void fail(std::string_view cause) const;

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace whittle::cli
