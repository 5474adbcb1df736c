#pragma once

// JSON on one line. Whittle has its own, so that a compiler alone can build the program.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace whittle::cli {

/// Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

class JsonObject {
 public:
  JsonObject& add_text(std::string_view key, std::string_view text);
  JsonObject& add_texts(std::string_view key, std::span<const std::string> texts);
  JsonObject& add_number(std::string_view key, uint64_t number);
  JsonObject& add_numbers(std::string_view key, std::span<const uint32_t> numbers);
  JsonObject& add_boolean(std::string_view key, bool is_true);
  JsonObject& add_object(std::string_view key, const JsonObject& object);
  JsonObject& add_objects(std::string_view key, std::span<const JsonObject> objects);
  /// For a value that is JSON already.
  JsonObject& add(std::string_view key, std::string_view json);
  JsonObject& add_members_of(const JsonObject& other);

  std::string text() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

}  // namespace whittle::cli
