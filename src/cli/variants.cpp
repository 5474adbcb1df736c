#include "cli/variants.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "cli/json_reader.h"
#include "cli/json_writer.h"
#include "cli/module_files.h"
#include "cli/text.h"
#include "platform/paths.h"
#include "support/ascii.h"
#include "support/decimal.h"

namespace whittle::cli {
namespace {

using Kind = JsonReader::Kind;
using Constants = std::vector<Variants::Constant>;

// Of all that lists make in one file. It admits 16 switches. Entries without a list do not count,
// since each was written out.
constexpr uint64_t kMaxVariantsFromLists = 100'000;
// A file's name has at most 255 bytes, and must hold the input's name too.
constexpr size_t kLongestMadeName = 200;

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

std::optional<std::string> take_scalar(JsonReader& json) {
  switch (json.next_kind()) {
    case Kind::kString: return std::string(trim(json.take_string()));
    case Kind::kNumber: return spell_number(json.take_number());
    case Kind::kBoolean: return json.take_boolean() ? "true" : "false";
    default: return std::nullopt;
  }
}

/// One spelling for equal values, such as 0.5 and 5e-1, or 16 and "0x10".
std::string comparable_value(const std::string& value) {
  if (value == "true" || value == "false") return value == "true" ? "1" : "0";
  const std::string sign = value.starts_with('-') ? "-" : "";
  const std::optional<double> magnitude = parse_magnitude(value.substr(sign.size()));
  // From here on, a double cannot tell all integers apart.
  constexpr double kLeastInexact = 0x1p53;
  return magnitude && *magnitude < kLeastInexact ? sign + shortest_decimal(*magnitude) : value;
}

std::vector<std::string> take_values(JsonReader& json, const std::string& key) {
  if (json.next_kind() != Kind::kArray) {
    if (std::optional<std::string> value = take_scalar(json)) return {std::move(*value)};
    throw Error("the value of '" + key +
                "' must be a number, a boolean, a string or a list of those");
  }
  const auto refuse = [&](const std::string& fault) {
    throw Error("the list of '" + key + "' on line " + std::to_string(json.line()) + " " + fault);
  };
  std::vector<std::string> values;
  std::set<std::string> seen;
  json.take_array([&] {
    if (json.next_kind() == Kind::kArray) refuse("holds another list");
    const std::optional<std::string> value = take_scalar(json);
    if (!value) return refuse("may hold only numbers, booleans and strings");
    if (!seen.insert(comparable_value(*value)).second) refuse("has the value " + *value + " twice");
    values.push_back(*value);
  });
  if (values.empty()) refuse("is empty");
  return values;
}

/// JSON lets a key repeat, but one of the values would be lost.
void take_with_unique_keys(JsonReader& json, const std::function<void(const std::string&)>& take) {
  std::set<std::string> keys;
  json.take_object([&](const std::string& key) {
    if (!keys.insert(key).second) throw Error(json_string(key) + " is given twice");
    take(key);
  });
}

void require_fit_for_file(const std::string& name) {
  if (name.empty() || name.find_first_of("./\n") != std::string::npos || printable(name) != name) {
    throw Error("its name must not be empty, nor hold a dot, a slash or a control character");
  }
  if (const size_t at = name.find_first_of(kForbiddenInNames); at != std::string::npos) {
    throw Error(std::string("its name holds '") + name[at] + "', which no file's name may here");
  }
}

Variants::Entry take_entry(JsonReader& json, size_t index) {
  if (json.next_kind() != Kind::kObject) throw Error("it must be an object");
  Constants own;
  std::optional<Constants> constants;
  bool has_name = false;
  take_with_unique_keys(json, [&](const std::string& key) {
    has_name |= key == "name" && json.next_kind() == Kind::kString;
    if (key != "constants" || json.next_kind() != Kind::kObject) {
      own.push_back({key, take_values(json, key)});
      return;
    }
    constants.emplace();
    take_with_unique_keys(json, [&](const std::string& name) {
      constants->push_back({name, take_values(json, name)});
    });
  });
  if (!constants) return {std::to_string(index), std::move(own)};
  if (!has_name || own.size() != 1) {
    throw Error(R"(beside "constants" it must have a string "name", and nothing else)");
  }
  const std::string& name = own.front().values.front();
  require_fit_for_file(name);
  return {name, std::move(*constants)};
}

/// It stops just above the limit, and so cannot overflow.
uint64_t count_variants(const Variants::Entry& entry) {
  uint64_t count = 1;
  for (const Variants::Constant& constant : entry.constants) {
    count = std::min(count * constant.values.size(), kMaxVariantsFromLists + 1);
  }
  return count;
}

/// Calls `visit(constant, value)` for the variant with this index, from the last constant on.
template <typename Visit>
void for_each_choice(const Variants::Entry& entry, size_t index, const Visit& visit) {
  size_t rest = index - entry.first;
  for (const Variants::Constant& constant : std::views::reverse(entry.constants)) {
    visit(constant, constant.values[rest % constant.values.size()]);
    rest /= constant.values.size();
  }
}

/// "-0.5" and "-5e-1" become "-0p5". The result is fit for a file's name on any system.
std::string part_of_name(std::string value) {
  const std::optional<double> magnitude =
      parse_magnitude(value.substr(value.starts_with('-') ? 1 : 0));
  if (magnitude && *magnitude != std::floor(*magnitude)) value = comparable_value(value);
  for (char& letter : value) {
    letter = ascii_lower(letter);
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (!is_plain) letter = letter == '.' ? 'p' : letter == '+' ? letter : '-';
  }
  return value;
}

Error fault_in_entry(const std::string& path, size_t index, const std::string& cause) {
  return Error(path + ": variant " + std::to_string(index) + ": " + cause);
}

}  // namespace

Variants::Variants(const std::string& path) : size_(0) {
  const std::string text = read_text(path);
  JsonReader json(text);
  uint64_t from_lists = 0;
  const auto add_entry = [&] {
    Entry entry = take_entry(json, entries_.size());
    const uint64_t count = count_variants(entry);
    from_lists += count > 1 ? count : 0;
    if (from_lists > kMaxVariantsFromLists) {
      throw Error("the lists make too many variants; the limit for a file is " +
                  std::to_string(kMaxVariantsFromLists));
    }
    entry.first = std::exchange(size_, size_ + static_cast<size_t>(count));
    entries_.push_back(std::move(entry));
  };
  try {
    const Kind kind = json.next_kind();
    if (kind == Kind::kArray) json.take_array(add_entry);
    if (kind == Kind::kObject) add_entry();
    if (kind == Kind::kArray || kind == Kind::kObject) json.require_end();
    // One entry may stand without a list around it, unless it says nothing.
    if (kind == Kind::kObject && entries_.front().constants.empty()) entries_.clear();
  } catch (const JsonError& error) {
    throw Error(path + ": " + error.what());
  } catch (const Error& error) {
    throw fault_in_entry(path, entries_.size(), error.what());
  }
  if (entries_.empty()) throw Error(path + ": expected a list of variants");
  require_distinct_names(path);
}

void Variants::require_distinct_names(const std::string& path) const {
  std::set<std::string> names;
  for (size_t index = 0; index < size_; ++index) {
    const Entry& entry = entry_of(index);
    const std::string made = name(index);
    const auto refuse = [&](const std::string& cause) {
      throw fault_in_entry(path, &entry - entries_.data(), cause);
    };
    if (made != entry.name && made.size() > kLongestMadeName) {
      refuse("its values make a name of more than " + std::to_string(kLongestMadeName) + " bytes");
    }
    if (!names.insert(made).second) refuse("the name " + made + " is taken");
  }
}

const Variants::Entry& Variants::entry_of(size_t index) const {
  return *std::prev(std::ranges::upper_bound(entries_, index, {}, &Entry::first));
}

std::string Variants::name(size_t index) const {
  if (!are_given()) return "";
  const Entry& entry = entry_of(index);
  std::string chosen;
  for_each_choice(entry, index, [&](const Constant& constant, const std::string& value) {
    if (constant.values.size() > 1) chosen.insert(0, "_" + part_of_name(value));
  });
  return entry.name + chosen;
}

Variant Variants::operator[](size_t index) const {
  Variant variant{name(index), {}};
  if (!are_given()) return variant;
  // They are sorted, so that the order of an object's keys cannot change the result.
  std::map<std::string, std::string> values;
  for_each_choice(entry_of(index), index, [&](const Constant& constant, const std::string& value) {
    values.emplace(constant.key, value);
  });
  for (const auto& [key, value] : values) variant.assignments.push_back(key + "=" + value);
  return variant;
}

std::vector<std::string> Variants::keys() const {
  std::vector<std::string> keys;
  for (const Entry& entry : entries_) {
    for (const Constant& constant : entry.constants) keys.push_back(constant.key);
  }
  return keys;
}

std::string variant_path(const std::string& path, const std::string& variant_name) {
  if (variant_name.empty()) return path;
  const size_t extension = is_module_name(path) ? path.rfind('.') : path.size();
  return std::string(path).insert(extension, "." + variant_name);
}

}  // namespace whittle::cli
