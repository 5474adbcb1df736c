#include "cli/variants.h"

#include <nlohmann/json.hpp>
#include <set>

#include "cli/module_files.h"
#include "cli/text.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

using Json = nlohmann::json;

/// Some JSON writers spell 8 as 8.0. The ".0" is dropped, since an integer constant would refuse
/// it.
std::string spelling(const Json& value) {
  if (value.is_string()) return std::string(trim(value.get_ref<const std::string&>()));
  const std::string text = value.dump();
  return text.ends_with(".0") && text != "-0.0" ? text.substr(0, text.find('.')) : text;
}

std::vector<std::string> assignments_in(const Json& constants) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : constants.items()) {
    if (!value.is_number() && !value.is_boolean() && !value.is_string()) {
      throw Error("the value of '" + name + "' must be a number, a boolean or a string");
    }
    assignments.push_back(name + "=" + spelling(value));
  }
  return assignments;
}

Variant variant_from(const Json& entry, size_t index) {
  if (!entry.is_object()) throw Error("it must be an object");
  const auto constants = entry.find("constants");
  if (constants == entry.end() || !constants->is_object()) {
    return {std::to_string(index), assignments_in(entry)};
  }
  const auto name = entry.find("name");
  if (entry.size() != 2 || name == entry.end() || !name->is_string()) {
    throw Error(R"(beside "constants" it must have a string "name", and nothing else)");
  }
  const std::string text = spelling(*name);
  if (text.empty() || text.find_first_of("./\n") != std::string::npos || printable(text) != text) {
    throw Error("its name must not be empty, nor hold a dot, a slash or a control character");
  }
  return {text, assignments_in(*constants)};
}

/// JSON lets a key repeat, and the parser would silently keep the last value.
Json parse_with_unique_keys(const std::string& text, const std::string& path) {
  using enum Json::parse_event_t;
  std::vector<std::set<std::string>> open_objects;
  size_t variants_begun = 0;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth == 1 && (event == object_start || event == array_start || event == value))
      ++variants_begun;
    if (event == object_start) open_objects.emplace_back();
    if (event == object_end) open_objects.pop_back();
    if (event == key && depth > 1 &&
        !open_objects.back().insert(parsed.get<std::string>()).second) {
      throw Error(path + ": variant " + std::to_string(variants_begun - 1) + ": " + parsed.dump() +
                  " is given twice");
    }
    return true;
  };
  return Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

}  // namespace

std::vector<Variant> read_variants(const std::string& path) {
  Json list;
  try {
    list = parse_with_unique_keys(read_text(path), path);
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    throw Error(path + ": " + message.substr(message.find("] ") + 2));
  }
  if (!list.is_array() || list.empty()) throw Error(path + ": expected a list of variants");
  std::vector<Variant> variants;
  std::set<std::string> names;
  for (const Json& entry : list) {
    try {
      Variant variant = variant_from(entry, variants.size());
      if (!names.insert(variant.name).second) throw Error("the name " + variant.name + " is taken");
      variants.push_back(std::move(variant));
    } catch (const Error& error) {
      throw Error(path + ": variant " + std::to_string(variants.size()) + ": " + error.what());
    }
  }
  return variants;
}

std::string variant_path(const std::string& path, const Variant& variant) {
  const size_t extension = is_module_name(path) ? path.rfind('.') : path.size();
  return std::string(path).insert(extension, "." + variant.name);
}

}  // namespace whittle::cli
