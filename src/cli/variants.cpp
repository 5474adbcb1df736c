#include "cli/variants.h"

#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "cli/json_reader.h"
#include "cli/json_writer.h"
#include "cli/module_files.h"
#include "cli/text.h"
#include "platform/paths.h"
#include "support/decimal.h"

namespace whittle::cli {
namespace {

using Kind = JsonReader::Kind;
using Values = std::map<std::string, std::string>;

/// Some JSON writers spell 8 as 8.0 or 8e0, which an integer constant would refuse.
std::string spell_number(std::string_view number) {
  constexpr double kLeastWithExponent = 1e15;
  if (number == "-0") return "0";
  const bool is_negative = number.starts_with('-');
  const double magnitude = *parse_magnitude(number.substr(is_negative ? 1 : 0));
  if (magnitude != std::floor(magnitude) || magnitude >= kLeastWithExponent) {
    return std::string(number);
  }
  if (is_negative && magnitude == 0) return "-0.0";
  return (is_negative ? "-" : "") + std::to_string(static_cast<uint64_t>(magnitude));
}

std::string take_value(JsonReader& json, const std::string& key) {
  switch (json.next_kind()) {
    case Kind::kString: return std::string(trim(json.take_string()));
    case Kind::kNumber: return spell_number(json.take_number());
    case Kind::kBoolean: return json.take_boolean() ? "true" : "false";
    default: throw Error("the value of '" + key + "' must be a number, a boolean or a string");
  }
}

/// JSON lets a key repeat, but one of the values would be lost.
void take_with_unique_keys(JsonReader& json, const std::function<void(const std::string&)>& take) {
  std::set<std::string> keys;
  json.take_object([&](const std::string& key) {
    if (!keys.insert(key).second) throw Error(json_string(key) + " is given twice");
    take(key);
  });
}

std::vector<std::string> assignments_of(const Values& values) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : values) assignments.push_back(name + "=" + value);
  return assignments;
}

void require_fit_for_file(const std::string& name) {
  if (name.empty() || name.find_first_of("./\n") != std::string::npos || printable(name) != name) {
    throw Error("its name must not be empty, nor hold a dot, a slash or a control character");
  }
  if (const size_t at = name.find_first_of(kForbiddenInNames); at != std::string::npos) {
    throw Error(std::string("its name holds '") + name[at] + "', which no file's name may here");
  }
}

Variant take_variant(JsonReader& json, size_t index) {
  if (json.next_kind() != Kind::kObject) throw Error("it must be an object");
  Values own;
  std::optional<Values> constants;
  bool has_name = false;
  take_with_unique_keys(json, [&](const std::string& key) {
    has_name |= key == "name" && json.next_kind() == Kind::kString;
    if (key != "constants" || json.next_kind() != Kind::kObject) {
      own.emplace(key, take_value(json, key));
      return;
    }
    constants.emplace();
    take_with_unique_keys(
        json, [&](const std::string& name) { constants->emplace(name, take_value(json, name)); });
  });
  if (!constants) return {std::to_string(index), assignments_of(own)};
  if (!has_name || own.size() != 1) {
    throw Error(R"(beside "constants" it must have a string "name", and nothing else)");
  }
  require_fit_for_file(own.at("name"));
  return {own.at("name"), assignments_of(*constants)};
}

}  // namespace

std::vector<Variant> read_variants(const std::string& path) {
  const std::string text = read_text(path);
  JsonReader json(text);
  std::vector<Variant> variants;
  std::set<std::string> names;
  try {
    if (json.next_kind() == Kind::kArray) {
      json.take_array([&] {
        Variant variant = take_variant(json, variants.size());
        if (!names.insert(variant.name).second)
          throw Error("the name " + variant.name + " is taken");
        variants.push_back(std::move(variant));
      });
      json.require_end();
    }
  } catch (const JsonError& error) {
    throw Error(path + ": " + error.what());
  } catch (const Error& error) {
    throw Error(path + ": variant " + std::to_string(variants.size()) + ": " + error.what());
  }
  if (variants.empty()) throw Error(path + ": expected a list of variants");
  return variants;
}

std::string variant_path(const std::string& path, const Variant& variant) {
  const size_t extension = is_module_name(path) ? path.rfind('.') : path.size();
  return std::string(path).insert(extension, "." + variant.name);
}

}  // namespace whittle::cli
