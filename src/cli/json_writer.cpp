#include "cli/json_writer.h"

#include <functional>

#include "support/utf8.h"

namespace whittle::cli {
namespace {

template <typename Element, typename Spell>
std::string json_array(std::span<const Element> elements, const Spell& spell) {
  std::string json;
  for (const Element& element : elements) {
    json += (json.empty() ? "" : ",") + std::invoke(spell, element);
  }
  return "[" + json + "]";
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const uint32_t code = take_character(text).value_or(kReplacementCharacter);
    if (code == '\n') {
      json += "\\n";
    } else if (code < ' ') {
      json += {'\\', 'u', '0', '0', "01"[code / 16], "0123456789abcdef"[code % 16]};
    } else {
      if (code == '"' || code == '\\') json += '\\';
      append_character(json, code);
    }
  }
  return json += '"';
}

JsonObject& JsonObject::add_text(std::string_view key, std::string_view text) {
  return add(key, json_string(text));
}

JsonObject& JsonObject::add_texts(std::string_view key, std::span<const std::string> texts) {
  return add(key, json_array(texts, json_string));
}

JsonObject& JsonObject::add_number(std::string_view key, uint64_t number) {
  return add(key, std::to_string(number));
}

JsonObject& JsonObject::add_numbers(std::string_view key, std::span<const uint32_t> numbers) {
  return add(key, json_array(numbers, [](uint32_t number) { return std::to_string(number); }));
}

JsonObject& JsonObject::add_boolean(std::string_view key, bool is_true) {
  return add(key, is_true ? "true" : "false");
}

JsonObject& JsonObject::add_object(std::string_view key, const JsonObject& object) {
  return add(key, object.text());
}

JsonObject& JsonObject::add_objects(std::string_view key, std::span<const JsonObject> objects) {
  return add(key, json_array(objects, &JsonObject::text));
}

JsonObject& JsonObject::add_members_of(const JsonObject& other) {
  if (!members_.empty() && !other.members_.empty()) members_ += ',';
  members_ += other.members_;
  return *this;
}

JsonObject& JsonObject::add(std::string_view key, std::string_view json) {
  if (!members_.empty()) members_ += ',';
  members_.append(json_string(key)).append(":").append(json);
  return *this;
}

}  // namespace whittle::cli
